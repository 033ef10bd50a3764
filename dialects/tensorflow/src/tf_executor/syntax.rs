//! The `: T` or `: (types) -> (types)` that ends the custom form of a node.

use regionir::OperandName;
use regionir::prelude::*;

use super::ControlType;

/// The types that one type T stands for: those of the data operands, then those of the results
/// before the control.
pub(super) type Expansion = (Vec<Type>, Vec<Type>);

/// The values of `names`: the first have the types `data`, and the rest are controls.
pub(super) fn resolve_controls(
    p: &mut OpParser<'_>,
    names: &[OperandName],
    data: &[Type],
) -> Result<Vec<Value>> {
    let mut types = data.to_vec();
    types.resize(names.len().max(data.len()), ControlType.to_type(p.context()));
    p.resolve_all(names, &types)
}

/// Reads the types and attributes of a node whose operands are `names`.
pub(super) fn parse_types(
    p: &mut OpParser<'_>,
    state: &mut OperationState,
    names: &[OperandName],
    expand: impl FnOnce(&Context, Type) -> Expansion,
) -> Result<()> {
    p.expect(":")?;
    let (ty, ctx) = (p.ty()?, p.context());
    let (inputs, results) = match ty.signature(ctx) {
        Some((inputs, results)) => (inputs.to_vec(), results.to_vec()),
        None => {
            let (inputs, mut results) = expand(ctx, ty);
            results.push(ControlType.to_type(ctx));
            (inputs, results)
        }
    };
    state.add_operands(resolve_controls(p, names, &inputs)?).add_results(results);
    p.attr_dict(state)
}

/// Writes the types of `op`, as one type if that reads back the same, and then its attributes.
pub(super) fn print_types(
    p: &mut OpPrinter<'_>,
    op: Op,
    elided: &[&str],
    expand: impl FnOnce(&Context, Type) -> Expansion,
) {
    let ir = p.ir();
    let ty = op.result_at(ir, 0).ty(ir);
    let (inputs, results) = expand(ir, ty);
    let is_short = super::data_operands(ir, op).types(ir).eq(inputs)
        && op.result_types(ir).take(op.results(ir).len() - 1).eq(results);
    if is_short {
        p.text(" : ").ty(ty);
    } else {
        p.text(" : ").function_type(op.operand_types(ir), op.result_types(ir));
    }
    p.attr_dict(op, elided);
}
