//! Constants of a custom type, for which the generator knows no attribute.

use regionir::dialects::func;
use regionir::prelude::*;
use regionir_testkit::{Generator, Program};

use super::programs;

#[derive(DialectType)]
#[dialect_type("calc.num")]
struct NumType;

#[op("calc.const", pure, constant)]
struct ConstOp {
    value: i64,
    #[ty(= NumType)]
    result: OpResult,
}

#[op("calc.mul", pure, same_type)]
struct MulOp {
    #[ty(NumType)]
    lhs: Operand,
    rhs: Operand,
    result: OpResult,
}

#[test]
fn some_programs_have_mostly_constant_operands() {
    let calc = Dialect::new("calc").ty::<NumType>().op::<ConstOp>().op::<MulOp>();
    let ctx = Context::new(Dialects::new().with(func::dialect()).with(calc));
    let generator = Generator::new(&ctx).only(["calc"]).types([NumType.to_type(&ctx)]);
    // Most products look like `(x * 2) * 3`.
    let has_the_habit = |Program { ir, module, .. }: &Program| {
        let is_scaled = |op: MulOp| op.rhs(ir).constant(ir).is_some();
        let is_scaled_twice =
            |&op: &MulOp| is_scaled(op) && op.lhs(ir).defined_by(ir).is_some_and(is_scaled);
        let products: Vec<_> = module.walk_of::<MulOp>(ir).collect();
        products.iter().filter(|op| is_scaled_twice(op)).count() * 2 > products.len()
    };
    let count = programs(&generator, 60).filter(has_the_habit).count();
    assert!(count >= 3, "{count} of 60");
}
