//! The traits and interfaces of the ops, the table of intrinsics, and differences from MLIR.

use expect_test::expect;
use regionir::prelude::*;
use regionir_llvm::intrinsics::Intrinsic;
use regionir_llvm::{self as llvm, PointerType};

use crate::dialects_of_cases;
use crate::support::{checked_text, parse_in};

fn parse(text: &str) -> (Ir, ModuleOp) {
    parse_in(dialects_of_cases(), text)
}

#[test]
fn the_table_has_each_intrinsic_once_with_properties_that_exist() {
    let dialect = llvm::dialect();
    let declared: Vec<_> = dialect.ops().filter(|op| op.name.starts_with("llvm.intr.")).collect();
    assert_eq!(declared.len(), Intrinsic::ALL.len());
    for schema in declared {
        let row = Intrinsic::from_op_name(schema.name).unwrap().row();
        assert_eq!(row.schema.name, schema.name);
        let argument_count = schema.operands.len() + row.immediates.len();
        assert!(row.overloaded_operands.iter().all(|&position| position < argument_count));
        for immediate in row.immediates {
            assert!(immediate.position < argument_count);
            assert!(schema.properties.iter().any(|property| property.name == immediate.property));
        }
    }
    assert_eq!(Intrinsic::from_op_name("llvm.add"), None);
}

#[test]
fn ops_that_can_trap_are_not_speculated() {
    for schema in llvm::dialect().ops() {
        let can_trap = ["udiv", "sdiv", "urem", "srem", "load", "call", "alloca", "intr.trap"];
        if can_trap.contains(&&schema.name["llvm.".len()..]) {
            assert!(!schema.traits.contains(Traits::SPECULATABLE), "{}", schema.name);
        }
    }
}

#[test]
fn each_constant_is_made_again_from_its_value() {
    let (mut ir, module) = parse(
        "llvm.func @f() {
           llvm.blocktag <id = 0>
           %0 = llvm.mlir.constant(1 : index) : i64
           %1 = llvm.mlir.zero : !llvm.ptr
           %2 = llvm.mlir.undef : i8
           %3 = llvm.mlir.poison : f32
           %4 = llvm.mlir.addressof @f : !llvm.ptr
           %5 = llvm.blockaddress <function = @f, tag = <id = 0>> : !llvm.ptr
           llvm.return
         }",
    );
    let constants: Vec<Op> = module.walk(&ir).filter(|op| op.has(&ir, Traits::CONSTANT)).collect();
    assert_eq!(constants.len(), 6);
    let dialect = llvm::dialect();
    for op in constants {
        let value = op.constant_value(&ir).unwrap();
        let ty = op.result_at(&ir, 0).ty(&ir);
        let copy = ir.create_op(&dialect.make_constant(&ir, op.loc(&ir), value, ty).unwrap());
        assert!(copy.is_equivalent(&ir, &ir, op), "{}", op.name(&ir));
    }
    let pointer = PointerType::get(&ir);
    assert!(dialect.make_constant(&ir, module.loc(&ir), ir.bool_attr(true), pointer).is_none());
}

#[test]
fn a_block_address_follows_edits_of_the_tags() {
    let (mut ir, module) = parse(
        "llvm.func @f() {
           %0 = llvm.blockaddress <function = @f, tag = <id = 0>> : !llvm.ptr
           llvm.br ^a
         ^a: llvm.blocktag <id = 0>  llvm.br ^b
         ^b: llvm.blocktag <id = 1>  llvm.return
         }",
    );
    let address = module.walk_of::<llvm::BlockAddressOp>(&ir).next().unwrap();
    let tags: Vec<llvm::BlockTagOp> = module.walk_of(&ir).collect();
    let mut tables = SymbolTables::new();
    assert_eq!(address.resolve(&ir, &mut tables), Some(tags[0]));
    let tag = tags[0].tag(&ir);
    ir.erase_op(tags[0]);
    assert_eq!(address.resolve(&ir, &mut tables), None);
    ir.set_property(tags[1], llvm::BlockTagOp::TAG, tag);
    assert_eq!(address.resolve(&ir, &mut tables), Some(tags[1]));
}

#[test]
fn a_switch_compares_at_the_width_of_its_value() {
    let (ir, module) =
        parse("llvm.func @f(%x: i8) { llvm.switch %x : i8, ^a [1: ^a, 255: ^a]  ^a: llvm.return }");
    let switch = module.walk_of::<llvm::SwitchOp>(&ir).next().unwrap();
    let taken = |value: i64| switch.taken(&ir, &[Some(ir.int_attr(ir.index_type(), value))]);
    assert_eq!([0, 1, -1, 255].map(taken), [0, 1, 2, 2].map(Some));
}

#[test]
fn a_variadic_call_follows_the_signature_of_its_callee() {
    let (mut ir, module) = parse(
        "llvm.func @f(i8 {llvm.zeroext}, i32 {llvm.signext}, ...)
         llvm.func @g(%a: i8, %b: i32) {
           llvm.call @f(%a, %b, %a) vararg(!llvm.func<void (i8, i32, ...)>)
             : (i8 {llvm.zeroext}, i32 {llvm.signext}, i8 {llvm.noundef}) -> ()
           llvm.return
         }",
    );
    let callee = module.walk_of::<llvm::FuncOp>(&ir).next().unwrap();
    let call = module.walk_of::<llvm::CallOp>(&ir).next().unwrap();
    assert_eq!(call.argument_range(&ir), 0..2);
    assert_eq!(Function::function_type(&callee, &ir), ir.parse_type("(i8, i32) -> ()").unwrap());

    let signature = Signature { inputs: vec![(ir.int_type(32), Some(1))], results: vec![] };
    callee.set_signature(&mut ir, &signature);
    ir.remove_operands(call, [0]);
    call.signature_changed(&mut ir, &signature);
    expect![[r#"
        module {
          llvm.func @f(i32 {llvm.signext}, ...)
          llvm.func @g(%arg0: i8, %arg1: i32) {
            llvm.call @f(%arg1, %arg0) vararg(!llvm.func<void (i32, ...)>) : (i32 {llvm.signext}, i8 {llvm.noundef}) -> ()
            llvm.return
          }
        }
    "#]].assert_eq(&checked_text(&ir, module));
}

#[test]
fn what_mlir_could_not_read_back_is_printed_in_generic_form() {
    let (ir, module) = parse(
        r#"llvm.func @f(%x: i128) attributes {personality = @f} {
             "llvm.invoke"(%x, %x, %x)[^b, ^pad] <{callee = @f, op_bundle_sizes = array<i32: 1>,
               op_bundle_tags = ["tag"], operandSegmentSizes = array<i32: 1, 1, 0, 1>}>
               : (i128, i128, i128) -> ()
           ^b(%y: i128):
             "llvm.switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>,
               case_values = dense<18446744073709551616> : vector<1xi128>,
               operandSegmentSizes = array<i32: 1, 0, 0>}> : (i128) -> ()
           ^pad:
             %0 = "llvm.landingpad"() <{cleanup}> {note} : () -> i32
             llvm.br ^a
           ^a:
             llvm.return
           }"#,
    );
    let text = checked_text(&ir, module);
    for name in ["invoke", "landingpad", "switch"] {
        assert!(text.contains(&format!("\"llvm.{name}\"")), "{text}");
    }
}

#[test]
fn an_intrinsic_must_have_the_result_type_that_llvm_gives_it() {
    let message = |body: &str| {
        let text = format!("llvm.func @f(%x: i32) {{ {body} }}");
        let error = Ir::new(&Context::new(dialects_of_cases())).parse(text).unwrap_err();
        format!("{}\n", error.message())
    };
    let bodies = [
        r#"%0 = "llvm.intr.abs"(%x) <{is_int_min_poison = true}> : (i32) -> i64  llvm.return"#,
        r#"%0 = "llvm.intr.sadd.with.overflow"(%x, %x) : (i32, i32) -> i32  llvm.return"#,
    ];
    expect![[r#"
        'llvm.intr.abs' op 'res' must have type 'i32', going by 'input', but has 'i64'
        'llvm.intr.sadd.with.overflow' op 'res' must have type '!llvm.struct<(i32, i1)>', going by 'a', but has 'i32'
    "#]].assert_eq(&bodies.map(message).concat());
}

#[test]
fn a_call_between_functions_with_debug_information_needs_a_location() {
    let text = r#"#file = #llvm.di_file<"a.c" in "">
        #subprogram = #llvm.di_subprogram<scope = #file, name = "f">
        llvm.func @f() {
          llvm.call @f() : () -> () loc(unknown)
          llvm.return
        } loc(fused<#subprogram>["a.c":1:1])"#;
    let mut ir = Ir::new(&Context::new(dialects_of_cases()));
    assert!(ir.parse(text).unwrap_err().message().contains("needs a location"));
    assert!(ir.parse(text.replace("loc(unknown)", "")).is_ok());
}
