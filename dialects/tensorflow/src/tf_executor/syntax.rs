//! The `: T` or `: (types) -> (types)` that ends the custom form of a node.

use regionir::OperandName;
use regionir::prelude::*;

use super::types::{ControlType, data_operands};

/// The types that the single type of a node's short form stands for. Controls are left out.
pub(super) struct Expansion {
    pub(super) operands: Vec<Type>,
    pub(super) results: Vec<Type>,
}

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

/// Reads the one type and the attributes of a node whose operands are `names`.
pub(super) fn parse_short(
    p: &mut OpParser<'_>,
    state: &mut OperationState,
    names: &[OperandName],
    expand: impl FnOnce(&Context, Type) -> Expansion,
) -> Result<()> {
    p.expect(":")?;
    let ty = p.ty()?;
    let ctx = p.context();
    let Expansion { operands, results } = expand(ctx, ty);
    state.add_operands(resolve_controls(p, names, &operands)?);
    state.add_results(results).add_results([ControlType.to_type(ctx)]);
    p.attr_dict(state)
}

/// Like [`parse_short`], but a function type may list all the types.
pub(super) fn parse_types(
    p: &mut OpParser<'_>,
    state: &mut OperationState,
    names: &[OperandName],
    expand: impl FnOnce(&Context, Type) -> Expansion,
) -> Result<()> {
    let start = p.mark();
    if !(p.eat(":") && p.is_next("(")) {
        p.rewind(start);
        return parse_short(p, state, names, expand);
    }
    let (inputs, results) = p.function_type()?;
    state.add_operands(p.resolve_all(names, &inputs)?).add_results(results);
    p.attr_dict(state)
}

/// Whether the type of the first result of `op` stands for all its types.
pub(super) fn is_short(ir: &Ir, op: Op, expand: impl FnOnce(&Context, Type) -> Expansion) -> bool {
    let ty = op.result_at(ir, 0).ty(ir);
    let Expansion { operands, results } = expand(ir, ty);
    ty.signature(ir).is_none()
        && data_operands(ir, op).types(ir).eq(operands)
        && op.result_types(ir).take(op.results(ir).len() - 1).eq(results)
}

/// Writes the types of `op`, as one type if that reads back the same, and then its attributes.
pub(super) fn print_types(
    p: &mut OpPrinter<'_>,
    op: Op,
    elided: &[&str],
    expand: impl FnOnce(&Context, Type) -> Expansion,
) {
    let ir = p.ir();
    if is_short(ir, op, expand) {
        p.text(" : ").ty(op.result_at(ir, 0).ty(ir));
    } else {
        p.text(" : ").function_type(op.operand_types(ir), op.result_types(ir));
    }
    p.attr_dict(op, elided);
}
