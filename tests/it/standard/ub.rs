//! Poison as a constant, and text that was written before its dialect was registered.

use regionir::dialects::{self, arith, scf};
use regionir::prelude::*;
use regionir::transforms::{canonicalize, sccp};

use super::folding::simplified;
use crate::support::{checked_text, parse, parse_in};

#[test]
fn folds_propagate_poison() {
    for (op, ty) in [
        ("arith.addi %x, %p : index", "index"),
        ("arith.divsi %p, %x : index", "index"),
        ("arith.cmpi slt, %x, %p : index", "i1"),
        ("arith.index_cast %p : index to i8", "i8"),
        ("arith.mulf %f, %f : f32", "f32"),
        ("index.mul %p, %x", "index"),
        ("index.cmp eq(%x, %p)", "i1"),
        ("math.exp %f : f32", "f32"),
        ("math.isnan %f : f32", "i1"),
    ] {
        let body = format!("%p = ub.poison : index  %f = ub.poison : f32  %r = {op}");
        assert_eq!(simplified(None, &body, ty), format!("ub.poison : {ty}"), "{op}");
    }
}

#[test]
fn a_select_is_poison_only_if_its_condition_is() {
    let select = |operands| {
        let constants = "%p = ub.poison : i1  %t = arith.constant true";
        simplified(None, &format!("{constants}  %r = arith.select {operands} : i1"), "i1")
    };
    assert_eq!(select("%c, %p, %t"), "arith.constant true");
    assert_eq!(select("%c, %t, %p"), "arith.constant true");
    assert_eq!(select("%p, %c, %t"), "ub.poison : i1");
}

#[test]
fn poison_decides_no_branch_and_makes_nothing_speculatable() {
    let (mut ir, module) = parse(
        r#"func.func @f(%x: index) {
          %flag = ub.poison : i1
          %bound = ub.poison : index
          scf.if %flag { "t.use"() : () -> () }
          scf.for %i = %x to %bound step %x { "t.use"() : () -> () }
          %0 = arith.divui %x, %bound : index
          return
        }"#,
    );
    let division = module.walk_of::<arith::DivUIOp>(&ir).next().unwrap();
    assert!(!Speculation::is_speculatable(&division, &ir));
    sccp::run(&mut ir, module);
    canonicalize::run(&mut ir, module);
    let conditional = module.walk_of::<scf::IfOp>(&ir).next().unwrap();
    assert!(!Speculation::is_speculatable(&conditional, &ir));
    assert_eq!(module.walk_of::<scf::ForOp>(&ir).next().unwrap().trip_count(&ir), None);
}

#[test]
fn sccp_does_not_take_a_value_that_is_only_sometimes_poison_for_poison() {
    let (mut ir, module) = parse(
        "func.func @f(%c: i1) -> i8 {
          %p = ub.poison : i8
          %one = arith.constant 1 : i8
          cf.br ^loop(%p : i8)
        ^loop(%x: i8):
          %next = arith.addi %x, %one : i8
          cf.cond_br %c, ^loop(%one : i8), ^exit
        ^exit:
          return %next : i8
        }",
    );
    sccp::run(&mut ir, module);
    assert!(module.walk_of::<arith::AddIOp>(&ir).next().unwrap().is_used(&ir));
}

/// Gives its operand.
#[op("toy.copy", pure, same_type, implements(Fold))]
struct CopyOp {
    input: Operand,
    result: OpResult,
}

impl Fold for CopyOp {
    fn fold(&self, _: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        Some(vec![operands[0]?.into()])
    }
}

#[test]
fn a_hook_that_expects_numbers_is_not_asked_to_make_poison() {
    let toy = Dialect::new("toy").op::<CopyOp>().constants(|ir, loc, value, _| {
        Some(OperationState::of::<arith::ConstantOp>(ir, loc, value))
    });
    let text = r#"func.func @f() -> i8 { %p = ub.poison : i8  %0 = "toy.copy"(%p) : (i8) -> i8  return %0 : i8 }"#;
    let transforms: [fn(&mut Ir, ModuleOp) -> bool; 2] = [sccp::run, canonicalize::run];
    for transform in transforms {
        let (mut ir, module) = parse_in(dialects::standard().with(toy.clone()), text);
        transform(&mut ir, module);
        assert!(!checked_text(&ir, module).contains("toy.copy"));
    }
}

#[test]
fn text_from_before_the_dialects_were_registered_still_reads() {
    let (ir, module) = parse(
        r#"%0 = "ub.poison"() {value = #ub<poison>} : () -> index
           %1 = "ub.poison"() <{value = #ub.poison<> : f32}> : () -> f32
           %2 = "index.cmp"(%0, %0) {pred = #index<cmp_predicate "ult">} : (index, index) -> i1
           %3 = "math.exp"(%1) {fastmath = #arith.fastmath<afn>} : (f32) -> f32
           %4 = "math.gamma"(%1) {a = #math.mode<up>, b = #dlti.dl_spec<any text>} : (f32) -> !index.wide
           "t.op"() {spec = #dlti.dl_spec<#dlti.dl_entry<!t.ptr, 32>>} : () -> ()"#,
    );
    let expected = expect_test::expect![[r#"
        module {
          %0 = ub.poison : index
          %1 = ub.poison : f32
          %2 = index.cmp ult(%0, %0)
          %3 = math.exp %1 fastmath<afn> : f32
          %4 = "math.gamma"(%1) {a = #math.mode<up>, b = #dlti.dl_spec<any text>} : (f32) -> !index.wide
          "t.op"() {spec = #dlti.dl_spec<!t.ptr = 32 : i64>} : () -> ()
        }
    "#]];
    expected.assert_eq(&checked_text(&ir, module));
}

#[test]
fn unknown_text_of_these_dialects_needs_unregistered_dialects() {
    let mut options = ParseOptions::default();
    options.allow_unregistered_dialects = false;
    let mut ir = Ir::new(&Context::new(dialects::standard()));
    for (text, expected) in [
        (r#""math.gamma"() : () -> ()"#, "is not an op of its dialect"),
        ("ub.poison {a = #math.mode<up>} : i1", "is not declared"),
        (r#"ub.poison {a = #dlti.map<"k" = 1, "k" = 2>} : i1"#, "is repeated"),
        (r#"ub.poison {a = #dlti.dl_spec<"" = 1>} : i1"#, "must not be empty"),
        ("ub.poison {a = #dlti.target_device_spec<>} : i1", "must have an entry"),
        ("ub.poison {a = #dlti.target_device_spec<i8 = 1>} : i1", "must be a string"),
        (r#"ub.poison {a = #dlti.target_system_spec<"CPU" = 1>} : i1"#, "each value must be"),
    ] {
        let error = ir.parse_with(text, &options).unwrap_err();
        assert!(error.message().contains(expected), "{text}: {error}");
    }
}
