//! What file tests cannot say about the export: modules that only the API can make, long chains,
//! and a session in a debugger.

use std::fmt::Write;
use std::process::Command;

use regionir::LocKind;
use regionir::dialects::arith;
use regionir::prelude::*;
use regionir_llvm::convert::{LowerToLlvm, Lowering};
use regionir_llvm::{self as llvm, Linkage, StructType, export, line_tables};

use crate::dialects_of_cases;

/// Longer than a recursive algorithm could follow on the stack of a test.
const CHAIN_LENGTH: usize = 10_000;

/// The LLVM IR of `text`.
fn exported(text: &str) -> Result<String> {
    let mut ir = Ir::new(&Context::new(dialects_of_cases()));
    let module = ir.parse(text)?;
    export::to_string(&ir, module)
}

/// The aliases `name0` to `name{length}`. The first is `first`, and each other is `link` with the
/// one before it in the place of `$`.
fn chain(name: &str, length: usize, first: &str, link: &str) -> String {
    let mut text = format!("{name}0 = {first}\n");
    for index in 0..length {
        let link = link.replace('$', &format!("{name}{index}"));
        writeln!(text, "{name}{} = {link}", index + 1).unwrap();
    }
    text
}

#[test]
fn structs_of_one_name_are_renamed() {
    let mut ir = Ir::new(&Context::new(dialects_of_cases()));
    let module = ir.parse("").unwrap();
    let mut b = OpBuilder::new(&mut ir);
    b.set_insertion_point_to_end(module.body(&b));
    for (global, name, width) in [("a", "s", 8), ("b", "s", 16), ("c", "s.0", 32), ("d", "", 64)] {
        let ty = StructType::identified(&b, name, &[b.int_type(width)]);
        b.create::<llvm::GlobalOp>(b.here(), (global, ty, Linkage::External));
    }
    expect_test::expect![[r#"
        %.2 = type { i64 }
        %s = type { i8 }
        %s.0 = type { i32 }
        %s.1 = type { i16 }

        @a = external global %s
        @b = external global %s.1
        @c = external global %s.0
        @d = external global %.2

    "#]]
    .assert_eq(&export::to_string(&ir, module).unwrap());
}

#[test]
fn a_nested_module_has_the_layout_of_the_modules_around_it() {
    let layout_of_inner = |attributes: &str| {
        let mut ir = Ir::new(&Context::new(dialects_of_cases()));
        let text = format!(
            r#"module attributes {{llvm.data_layout = "p:32:32"}} {{ module {attributes} {{}} }}"#
        );
        let outer = ir.parse(text.as_str()).unwrap();
        let inner = outer.body(&ir).first_op(&ir).unwrap().cast(&ir).unwrap();
        export::to_string(&ir, inner).unwrap()
    };
    assert_eq!(layout_of_inner(""), "target datalayout = \"p:32:32\"\n\n");
    // A string also states what it leaves out.
    let own = layout_of_inner(r#"attributes {llvm.data_layout = "E"}"#);
    assert!(own.contains("\"p:32:32-e-p:64:64-") && own.contains("-E\""), "{own}");
}

#[test]
fn an_invalid_module_is_an_error() {
    let mut ir = Ir::new(&Context::new(dialects_of_cases()));
    let module = ir.parse("llvm.func @f() { llvm.return }").unwrap();
    let exit = module.walk_of::<llvm::ReturnOp>(&ir).next().unwrap();
    ir.erase_op(exit);
    assert!(export::run(&ir, module).unwrap_err().position().is_some());
}

#[test]
fn a_long_chain_of_inlined_calls() {
    let mut ir = Ir::new(&Context::new(dialects_of_cases()));
    let module = ir.parse("llvm.func @f() { llvm.return }").unwrap();
    let exit = module.walk_of::<llvm::ReturnOp>(&ir).next().unwrap();
    let callee = ir.file_loc("a.toy", 1, 1);
    let calls =
        (0..CHAIN_LENGTH).fold(callee, |caller, _| ir.loc(LocKind::CallSite { callee, caller }));
    ir.set_loc(exit, calls);
    line_tables::add(&mut ir, module);
    assert_eq!(export::to_string(&ir, module).unwrap().matches("inlinedAt").count(), CHAIN_LENGTH);
}

#[test]
fn a_long_chain_of_debug_types_that_share_their_parts() {
    let link =
        "#llvm.di_composite_type<tag = DW_TAG_structure_type, baseType = $, elements = $, $>";
    let types = chain("#t", CHAIN_LENGTH, r#"#llvm.di_basic_type<name = "int">"#, link);
    let text = exported(&format!(
        r#"{types} #v = #llvm.di_global_variable<file = <"a" in "">, line = 1, type = #t{CHAIN_LENGTH}>
        llvm.mlir.global @g() {{dbg_exprs = [#llvm.di_global_variable_expression<var = #v>]}} : i8"#
    ));
    assert_eq!(text.unwrap().matches("!DICompositeType").count(), CHAIN_LENGTH);
}

#[test]
fn a_long_chain_of_insertions() {
    let ty = format!("!llvm.array<{CHAIN_LENGTH} x i8>");
    let mut text = format!("llvm.mlir.global @g() : {ty} {{\n%v0 = llvm.mlir.undef : {ty}\n");
    text += "%one = llvm.mlir.constant(1 : i8) : i8\n";
    for index in 0..CHAIN_LENGTH {
        writeln!(text, "%v{} = llvm.insertvalue %one, %v{index}[{index}] : {ty}", index + 1)
            .unwrap();
    }
    writeln!(text, "llvm.return %v{CHAIN_LENGTH} : {ty} }}").unwrap();
    assert_eq!(exported(&text).unwrap().matches("i8 1").count(), CHAIN_LENGTH);
}

#[test]
fn a_type_whose_text_is_exponential_is_an_error() {
    let types = chain("!t", 60, "i8", "!llvm.struct<($, $)>");
    let error = exported(&format!("{types} llvm.mlir.global @g() : !t60")).unwrap_err();
    assert!(error.message().contains("longer than 16 MiB"), "{error}");
}

#[op(
    "toy.square",
    pure,
    same_type,
    implements(LowerToLlvm),
    format = "$input attr-dict `:` type($input)"
)]
struct SquareOp {
    input: Operand,
    result: OpResult,
}

impl LowerToLlvm for SquareOp {
    fn lower(&self, l: &mut Lowering<'_>) -> Result<()> {
        let loc = l.loc();
        let input = self.input(l);
        let square = l.create::<arith::MulIOp>(loc, (input, input)).result(l);
        l.replace(&[square])
    }
}

const TOY_SOURCE: &str = "\
fn fourth(x) {
  let y = square x
  square y
}
fn main() {
  fourth(3)
}
";

/// What a front end makes of [`TOY_SOURCE`].
const TOY_IR: &str = r#"
func.func @fourth(%x: i32) -> i32 {
  %y = toy.square %x : i32 loc("power.toy":2:11)
  %z = toy.square %y : i32 loc("power.toy":3:3)
  return %z : i32 loc("power.toy":4:1)
} loc("power.toy":1:1)
func.func @main() -> i32 {
  %three = arith.constant 3 : i32 loc("power.toy":6:10)
  %r = func.call @fourth(%three) : (i32) -> i32 loc("power.toy":6:3)
  return %r : i32 loc("power.toy":7:1)
} loc("power.toy":5:1)"#;

#[test]
#[ignore = "it needs clang-22 and gdb"]
fn gdb_stops_on_the_line_of_the_source() {
    let dialects = dialects_of_cases().with(Dialect::new("toy").op::<SquareOp>());
    let mut ir = Ir::new(&Context::new(dialects));
    let module = ir.parse(TOY_IR).unwrap();
    llvm::lower(&mut ir, module).unwrap();
    line_tables::add(&mut ir, module);

    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("debugger");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("power.toy"), TOY_SOURCE).unwrap();
    std::fs::write(folder.join("power.ll"), export::to_string(&ir, module).unwrap()).unwrap();
    let run = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run(Command::new("clang-22").args(["power.ll", "-o", "power"]));
    let steps = ["break power.toy:2", "run", "backtrace", "next", "continue"];
    let steps = steps.into_iter().flat_map(|step| ["-ex", step]);
    let session = run(Command::new("gdb").args(["-nx", "-batch"]).args(steps).arg("./power"));

    let mut rest = session.as_str();
    let expected_in_order = [
        "fourth () at power.toy:2\n2\t  let y = square x\n",
        "main () at power.toy:6\n",
        "3\t  square y\n",
        // gdb gives the status, which is 81, in octal.
        "exited with code 0121",
    ];
    for expected in expected_in_order {
        rest =
            rest.split_once(expected).unwrap_or_else(|| panic!("no {expected:?} in\n{session}")).1;
    }
}

#[test]
fn threads_export_the_same() {
    // The functions have structs and intrinsics whose names clash, and metadata in common.
    let function = |number: usize| {
        let width = 8 << (number % 4);
        let loads: String =
            (0..50).map(|k| format!("%v{k} = llvm.load %slot : !llvm.ptr -> i8\n")).collect();
        format!(
            r#"llvm.func @f{number}(%x: i{width}) {{
                 %slot = llvm.alloca %x x !llvm.struct<"s{}", (i{width})> : (i{width}) -> !llvm.ptr
                 llvm.call_intrinsic "llvm.made.up"(%x) : (i{width}) -> ()
                 {loads} llvm.br ^loop
               ^loop:
                 llvm.br ^loop {{loop_annotation = #llvm.loop_annotation<mustProgress = true>}}
               }}"#,
            number / 10
        )
    };
    let mut ir = Ir::new(&Context::new(dialects_of_cases()));
    let module = ir.parse("").unwrap();
    // One text could not give a struct's name several bodies.
    for number in 0..100 {
        let part = ir.parse(function(number)).unwrap();
        ir.move_op(part.body(&ir).first_op(&ir).unwrap(), InsertionPoint::End(module.body(&ir)));
    }

    let alone = export::to_string(&ir, module).unwrap();
    assert_eq!(alone.matches(" = type ").count(), 40);
    assert_eq!(alone.matches("declare ").count(), 4);
    ir.set_threads(3.try_into().unwrap());
    assert_eq!(ir.threads().count(), 3);
    assert_eq!(export::to_string(&ir, module).unwrap(), alone);
}
