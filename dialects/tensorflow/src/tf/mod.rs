//! TensorFlow's ops. Those of control flow and calls are declared; a table answers for the others.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::tf;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#"func.func @f(%x: tensor<f32>) {
//!          %y = "tf.Neg"(%x) : (tensor<f32>) -> tensor<f32>
//!          "tf.PrintV2"(%y) : (tensor<f32>) -> ()
//!          return
//!        }"#,
//! )?;
//! let ops: Vec<Op> = module.walk(&ir).filter(|op| op.dialect_name(&ir) == "tf").collect();
//! assert!(tf::is_effect_free(&ir, ops[0]) && !tf::is_effect_free(&ir, ops[1]));
//! # Ok::<(), Diagnostic>(())
//! ```

mod callees;
mod calls;
mod control;
mod control_checks;
mod dataset;
pub(crate) mod effects;
pub(crate) mod facts;
mod fold;
mod operand_types;
pub(crate) mod speculation;
mod static_shapes;
pub(crate) mod variables;

use regionir::prelude::*;
use regionir::transforms::lift::{Load, Store};

pub(crate) use self::calls::with_noinline;
pub use self::calls::{
    LegacyCallOp, PartitionedCallOp, RemoteCallOp, StatefulPartitionedCallOp, TPUPartitionedCallOp,
};
pub(crate) use self::control::loop_edges;
pub use self::control::{CaseOp, CaseRegionOp, IfOp, IfRegionOp, WhileOp, WhileRegionOp, YieldOp};
pub use self::dataset::{GeneratorDatasetOp, GeneratorDatasetRegionOp};
pub(crate) use self::operand_types::takes_type;

/// The name of the op that holds a constant tensor.
pub(crate) const CONST: &str = "tf.Const";

/// The name of the op that converts a tensor to another type.
pub(crate) const CAST: &str = "tf.Cast";

/// The `tf` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("tf")
        .op::<CaseOp>()
        .op::<CaseRegionOp>()
        .op::<GeneratorDatasetOp>()
        .op::<GeneratorDatasetRegionOp>()
        .op::<IfOp>()
        .op::<IfRegionOp>()
        .op::<LegacyCallOp>()
        .op::<PartitionedCallOp>()
        .op::<RemoteCallOp>()
        .op::<StatefulPartitionedCallOp>()
        .op::<TPUPartitionedCallOp>()
        .op::<WhileOp>()
        .op::<WhileRegionOp>()
        .op::<YieldOp>()
        .undeclared_ops(facts::traits)
        .undeclared_properties(facts::properties)
        .answer::<dyn Effects>(effects::answer)
        .answer::<dyn Fold>(fold::answer)
        .answer::<dyn Load>(variables::load)
        .answer::<dyn Speculation>(speculation::answer)
        .answer::<dyn Store>(variables::store)
        .answer::<dyn SymbolUser>(calls::symbol_user)
        .answer::<dyn Termination>(callees::termination)
        .constants(|ir, loc, value, ty| {
            let is_tensor = value.ty(ir).is_some_and(|it| AnyTensor::accepts(ir, it));
            is_tensor.then(|| state(ir, CONST, loc, [], [ty], &[("value", value)]))
        })
        .casts(make_cast)
}

fn state(
    ir: &Ir,
    name: &str,
    loc: Loc,
    operands: impl IntoIterator<Item = Value>,
    results: impl IntoIterator<Item = Type>,
    attrs: &[(&str, Attr)],
) -> OperationState {
    let mut state = OperationState::new(ir.op_name(name), loc);
    state.add_operands(operands).add_results(results);
    state.add_attrs(attrs.iter().map(|&(name, value)| ir.named_attr(name, value)));
    state
}

/// Builds an op without regions by its name. Its inherent attributes become properties.
///
/// ```
/// use regionir::prelude::*;
/// use regionir_tensorflow::tf;
///
/// let mut ir = Ir::new(&Context::new(regionir_tensorflow::dialects()));
/// let mut b = OpBuilder::new(&mut ir);
/// let (loc, ty) = (b.here(), b.parse_type("tensor<f32>")?);
/// let two = b.parse_attr("dense<2.0> : tensor<f32>")?;
/// let x = tf::constant(&mut b, loc, two);
/// let attrs = [("alpha", b.float_attr(b.f32_type(), 0.5)), ("device", b.string_attr("cpu"))];
/// let op = tf::create(&mut b, "tf.LeakyRelu", loc, [x], [ty], &attrs);
/// assert_eq!(op.discardable_attrs(&ir).len(), 1);
/// # Ok::<(), Diagnostic>(())
/// ```
pub fn create(
    b: &mut OpBuilder<'_>,
    name: &str,
    loc: Loc,
    operands: impl IntoIterator<Item = Value>,
    results: impl IntoIterator<Item = Type>,
    attrs: &[(&str, Attr)],
) -> Op {
    let state = state(b, name, loc, operands, results, attrs);
    b.create_op(&state)
}

/// Builds a `tf.Const` of the type of `value`.
///
/// # Panics
///
/// If `value` has no type.
#[track_caller]
pub fn constant(b: &mut OpBuilder<'_>, loc: Loc, value: Attr) -> Value {
    let ty = value.ty(b).expect("the value of a constant must have a type");
    create(b, CONST, loc, [], [ty], &[("value", value)]).result_at(b, 0)
}

/// Builds a `tf.Cast` that does not truncate, even if `value` has the type `ty` already.
pub fn cast(b: &mut OpBuilder<'_>, loc: Loc, value: Value, ty: Type) -> Value {
    let state = cast_state(b, loc, value, ty);
    b.create_op(&state).result_at(b, 0)
}

fn cast_state(ir: &Ir, loc: Loc, value: Value, ty: Type) -> OperationState {
    state(ir, CAST, loc, [value], [ty], &[("Truncate", ir.bool_attr(false))])
}

/// The cast for the general transforms, where TensorFlow would accept one.
pub(crate) fn make_cast(ir: &Ir, loc: Loc, value: Value, ty: Type) -> Option<OperationState> {
    let are_tensors = AnyTensor::accepts(ir, value.ty(ir)) && AnyTensor::accepts(ir, ty);
    (are_tensors && value.ty(ir).is_shape_compatible(ir, ty))
        .then(|| cast_state(ir, loc, value, ty))
}

/// Whether `op` is sure to end and to have no effects, or is a terminator of `tf`.
///
/// A branch counts if it says `is_stateless = true` and what it runs bears that out. A loop never
/// does. An op of which nothing else is known is taken at its word, unless it takes a reference.
#[doc(alias = "CanHaveSideEffects")]
pub fn is_effect_free(ir: &Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    if op.is_effect_free(ir) {
        return op.always_terminates(ir);
    }
    if op.dialect_name(ir) != "tf" {
        return false;
    }
    if op.has(ir, Traits::TERMINATOR) {
        return true;
    }
    if !says_stateless(ir, op) || effects::takes_reference(ir, op) {
        return false;
    }
    if op.regions(ir).len() > 0 || effects::runs_functions(ir, op) {
        return effects::runs_only_pure_code(ir, op);
    }
    let has_no_row = facts::row(op.name(ir)).is_none();
    has_no_row || facts::of(op.name(ir)).any(|fact| fact == ".is_stateless")
}

/// Whether `op` says `is_stateless = true`, which may be false.
pub(crate) fn says_stateless(ir: &Ir, op: Op) -> bool {
    op.attr(ir, "is_stateless").and_then(|flag| flag.as_bool(ir)) == Some(true)
}

/// The attributes that TensorFlow copies from an op to one that replaces it: `device`, and those
/// whose names start with `_`.
#[doc(alias = "CopyDeviceAndUnderscoredAttributes")]
pub fn private_attrs(ir: &Ir, op: impl Into<Op>) -> impl Iterator<Item = NamedAttr> {
    op.into().attrs(ir).filter(|attr| matches!(attr.name.as_bytes(ir), b"device" | [b'_', ..]))
}
