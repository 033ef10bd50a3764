//! Building `tf` ops by name, constants and casts among them.

use regionir::prelude::*;

/// The name of the op that holds a constant tensor.
pub(crate) const CONST: &str = "tf.Const";

/// The name of the op that converts a tensor to another type.
pub(crate) const CAST: &str = "tf.Cast";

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
/// let loc = b.here();
/// let ty = b.parse_type("tensor<f32>")?;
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

/// Describes the constant that the general transforms make of a folded `value`, if it is a tensor.
pub(super) fn make_constant(ir: &Ir, loc: Loc, value: Attr, ty: Type) -> Option<OperationState> {
    if !AnyTensor::accepts(ir, value.ty(ir)?) {
        return None;
    }
    Some(state(ir, CONST, loc, [], [ty], &[("value", value)]))
}

/// Describes a cast for the general transforms, if TensorFlow would accept one.
pub(crate) fn make_cast(ir: &Ir, loc: Loc, value: Value, ty: Type) -> Option<OperationState> {
    let are_tensors = AnyTensor::accepts(ir, value.ty(ir)) && AnyTensor::accepts(ir, ty);
    if !are_tensors || !value.ty(ir).is_shape_compatible(ir, ty) {
        return None;
    }
    Some(cast_state(ir, loc, value, ty))
}
