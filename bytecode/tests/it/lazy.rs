//! Loading symbols on demand.

use regionir::prelude::*;
use regionir_bytecode::LazyModule;

use crate::stored::stored_file;
use crate::support::*;

const CALLS: &str = r#"
    func.func @main() { call @helper() : () -> ()  return }
    func.func @helper() { call @main() : () -> ()  call @external() : () -> ()  return }
    %x = "t.value"() {sym_name = "value", user = @inner::@nested} : () -> i8
    func.func private @external()
    func.func @unrelated() { "t.op"() {a = #t.breakable<1>} : () -> ()  return }
    module @inner { func.func @nested() { return } }
    "t.captures"() ({ "t.use"(%x) : (i8) -> () }) {sym_name = "captures"} : () -> ()
    memref.global @data : memref<i8> = dense<1>"#;

fn open<'a>(ir: &mut Ir, bytes: &'a [u8]) -> LazyModule<'a> {
    LazyModule::open(ir, bytes, &ParseOptions::default()).unwrap()
}

fn names_in(ir: &Ir, module: ModuleOp) -> Vec<String> {
    let names = module.body(ir).ops(ir).filter_map(|op| op.symbol_name(ir));
    names.map(|name| name.display(ir).to_string()).collect()
}

#[test]
fn only_what_is_asked_for_is_loaded_and_it_keeps_its_place() {
    let ctx = standard_context();
    let bytes = bytecode_of(&ctx, CALLS);
    let mut ir = Ir::new(&ctx);
    let mut lazy = open(&mut ir, &bytes);
    let all = ["main", "helper", "value", "external", "unrelated", "inner", "captures", "data"];
    assert!(lazy.symbols().eq(all.map(|name| ir.ident(name))));
    assert_eq!(names_in(&ir, lazy.module()), ["value", "captures"]);

    for name in ["data", "helper", "external", "main", "main", "value"] {
        let symbol = lazy.load(&mut ir, name).unwrap();
        assert_eq!(symbol.symbol_name(&ir), Some(ir.ident(name)));
    }
    let loaded = ["main", "helper", "value", "external", "captures", "data"];
    assert_eq!(names_in(&ir, lazy.module()), loaded);
    let error = lazy.load(&mut ir, "nested").unwrap_err();
    assert_eq!(error.message(), "<input> has no symbol 'nested'");

    let module = lazy.load_all(&mut ir).unwrap();
    let expected = ir.parse(CALLS).unwrap();
    assert_eq!(text_of(&ir, module), text_of(&ir, expected));
}

#[test]
fn finishing_loads_what_is_referred_to() {
    let ctx = standard_context();
    let bytes = bytecode_of(&ctx, CALLS);
    let mut ir = Ir::new(&ctx);
    let mut lazy = open(&mut ir, &bytes);
    lazy.load(&mut ir, "main").unwrap();
    let module = lazy.finish(&mut ir).unwrap();
    assert_eq!(names_in(&ir, module), ["main", "helper", "value", "external", "inner", "captures"]);
}

#[test]
fn a_loaded_symbol_may_be_erased() {
    let ctx = standard_context();
    let bytes = bytecode_of(&ctx, CALLS);
    let mut ir = Ir::new(&ctx);
    let mut lazy = open(&mut ir, &bytes);
    let unrelated = lazy.load(&mut ir, "unrelated").unwrap();
    ir.erase_op(unrelated);
    assert!(lazy.load(&mut ir, "unrelated").is_err());
    let module = lazy.load_all(&mut ir).unwrap();
    let rest = ["main", "helper", "value", "external", "inner", "captures", "data"];
    assert_eq!(names_in(&ir, module), rest);
}

#[test]
fn the_functions_of_an_unknown_dialect_load_lazily() {
    let ctx = standard_context();
    let bytes =
        bytecode_of(&ctx, r#""t.f"() ({ "t.end"() : () -> () }) {sym_name = "f"} : () -> ()"#);
    let mut ir = Ir::new(&ctx);
    let mut lazy = open(&mut ir, &bytes);
    assert_eq!(ir.op_count(), 1);
    lazy.load(&mut ir, "f").unwrap();
    assert_eq!(ir.op_count(), 3);
}

#[test]
fn a_damaged_function_does_not_harm_the_others() {
    let ctx = standard_context();
    let mut bytes = bytecode_of(&ctx, CALLS);
    let offset = position_of(&bytes, b"#t.breakable<1>");
    bytes[offset] = b'>';
    let mut ir = Ir::new(&ctx);
    let mut lazy = open(&mut ir, &bytes);
    let op_count = ir.op_count();
    for _ in 0..2 {
        let error = lazy.load(&mut ir, "unrelated").unwrap_err();
        assert!(
            error.message().starts_with(&format!("<input>, byte {offset}: expected")),
            "{error}"
        );
        assert_eq!(ir.op_count(), op_count);
    }
    lazy.load(&mut ir, "main").unwrap();
    assert!(lazy.load_all(&mut ir).is_err());
    assert_eq!(names_in(&ir, lazy.module()), ["main", "value", "captures"]);
    let module = lazy.finish(&mut ir).unwrap();
    assert_eq!(names_in(&ir, module), ["main", "helper", "value", "external", "inner", "captures"]);
    ir.check_integrity().unwrap();
}

fn unverified_bytecode(ir: &mut Ir, text: &str) -> Vec<u8> {
    let mut options = ParseOptions::default();
    options.verify = false;
    let module = ir.parse_with(text, &options).unwrap();
    let bytes = regionir_bytecode::write(ir, module).unwrap();
    ir.erase_op(module);
    bytes
}

#[test]
fn an_invalid_function_stays_unloaded() {
    let mut ir = Ir::new(&standard_context());
    let text = "func.func @f() -> i8 { return }  func.func @g() { call @f() : () -> i8  return }";
    let bytes = unverified_bytecode(&mut ir, text);
    let mut lazy = open(&mut ir, &bytes);
    lazy.load(&mut ir, "g").unwrap();
    let errors = [
        lazy.load(&mut ir, "f").unwrap_err(),
        lazy.finish(&mut ir).unwrap_err(),
        lazy.load_all(&mut ir).unwrap_err(),
    ];
    for error in errors {
        assert!(error.notes().last().unwrap().message().starts_with("<input>, byte "), "{error}");
    }
    assert_eq!(names_in(&ir, lazy.module()), ["g"]);
}

#[test]
fn what_opening_reads_is_verified() {
    let mut ir = Ir::new(&standard_context());
    for text in [
        r#""builtin.module"() : () -> ()"#,
        r#"func.func private @f()  %x = "arith.addi"() : () -> i8"#,
    ] {
        let bytes = unverified_bytecode(&mut ir, text);
        assert!(LazyModule::open(&mut ir, &bytes, &ParseOptions::default()).is_err());
        assert_eq!(ir.op_count(), 0);
    }
}

#[test]
fn opening_decodes_only_the_names_of_symbols() {
    let ctx = standard_context();
    let mut bytes = bytecode_of(&ctx, "func.func private @f(!t.breakable)");
    let offset = position_of(&bytes, b"!t.breakable");
    bytes[offset] = b'>';
    let mut ir = Ir::new(&ctx);
    assert!(open(&mut ir, &bytes).load(&mut ir, "f").is_err());
}

#[test]
fn functions_load_lazily_from_version_2_on() {
    for version in 0..=6 {
        let bytes = stored_file(&format!("standard.mlir-22.v{version}.mlirbc"));
        let mut ir = Ir::new(&standard_context());
        let mut lazy = open(&mut ir, &bytes);
        assert!(lazy.symbols().eq(["table", "external", "count"].map(|name| ir.ident(name))));
        assert_eq!(names_in(&ir, lazy.module()).is_empty(), version >= 2);
        lazy.load_all(&mut ir).unwrap();
    }
}
