//! TensorFlow's ops. Those of control flow are declared; a table answers for all the others.

mod control;
mod facts;

use regionir::prelude::*;

pub(crate) use self::control::loop_edges;
pub use self::control::{CaseOp, CaseRegionOp, IfOp, IfRegionOp, WhileOp, WhileRegionOp, YieldOp};

/// The name of the op that holds a constant tensor.
pub const CONST: &str = "tf.Const";

/// The `tf` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("tf")
        .op::<CaseOp>()
        .op::<CaseRegionOp>()
        .op::<IfOp>()
        .op::<IfRegionOp>()
        .op::<WhileOp>()
        .op::<WhileRegionOp>()
        .op::<YieldOp>()
        .undeclared_ops(facts::traits)
        .undeclared_types()
        .answer::<dyn Effects>(facts::effects)
        .constants(|ir, loc, value, ty| {
            value.as_elements(ir).map(|_| with_property(ir, loc, CONST, ty, "value", value))
        })
        .casts(make_cast)
}

/// A `tf.Cast` that does not truncate.
pub(crate) fn make_cast(ir: &Ir, loc: Loc, value: Value, ty: Type) -> Option<OperationState> {
    let mut state = with_property(ir, loc, "tf.Cast", ty, "Truncate", ir.bool_attr(false));
    state.add_operands([value]);
    (AnyTensor::accepts(ir, value.ty(ir)) && AnyTensor::accepts(ir, ty)).then_some(state)
}

fn with_property(ir: &Ir, loc: Loc, op: &str, ty: Type, key: &str, value: Attr) -> OperationState {
    let mut state = OperationState::new(ir.op_name(op), loc);
    state.add_results([ty]).set_properties(ir.dict_attr(&[ir.named_attr(key, value)]));
    state
}
