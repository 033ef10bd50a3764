use regionir::prelude::*;

#[op("t.add", same_type)]
pub struct AddOp {
    lhs: Operand,
    rhs: Operand,
    sum: OpResult,
}

pub fn build(b: &mut OpBuilder<'_>, lhs: Value, ty: Type) {
    b.create::<AddOp>(b.here(), (lhs, ty));
}

fn main() {}
