//! Poison as a constant.

use regionir::dialects::{self, arith, scf};
use regionir::prelude::*;
use regionir::transforms::{canonicalize, sccp};

use crate::support::{checked_text, parse, parse_in};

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
