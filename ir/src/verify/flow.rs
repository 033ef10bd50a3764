//! Checking the types along region flow and branches.

use crate::interfaces::{Branch, Place, RegionFlow};
use crate::{Ir, Op, Result, Traits, Type, Values};

/// Describes how `sources` differ from `targets` in number or type, if they do.
fn mismatch(
    ir: &Ir,
    sources: Values<'_>,
    targets: Values<'_>,
    are_compatible: impl Fn(Type, Type) -> bool,
) -> Option<String> {
    if sources.len() != targets.len() {
        let plural = if sources.len() == 1 { "" } else { "s" };
        return Some(format!("{} value{plural} where {} should be", sources.len(), targets.len()));
    }
    let mut pairs = sources.types(ir).zip(targets.types(ir)).enumerate();
    let (index, (from, to)) = pairs.find(|&(_, (from, to))| !are_compatible(from, to))?;
    Some(format!("'{}' as value #{index}, where '{}' should be", from.display(ir), to.display(ir)))
}

/// Checks the number and types of the values along each edge of `op`.
pub(super) fn check_region_flow(ir: &Ir, op: Op) -> Result<()> {
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return Ok(()) };
    for edge in flow.edges(ir) {
        if !edge.is_checked || edge.is_control_only() || matches!(edge.to, Place::Function(_)) {
            continue;
        }
        for (source, sources) in edge.source_values(ir, op) {
            // Skip an undeclared exit, which might not forward its operands.
            if source != op && !source.has(ir, Traits::TERMINATOR) {
                continue;
            }
            let are_compatible = |from, to| flow.are_compatible(ir, from, to);
            if let Some(problem) = mismatch(ir, sources, edge.target_values(ir, op), are_compatible)
            {
                let name = |place, own: &str| match place {
                    Place::Region(region) => format!("region #{}", region.index(ir)),
                    _ => own.to_owned(),
                };
                let from = name(edge.from, "its operands");
                let to = name(edge.to, "its results");
                return Err(op.error(ir, format_args!("passes {problem}, from {from} to {to}")));
            }
        }
    }
    Ok(())
}

/// Checks the number and types of the values that `op` passes to each successor.
pub(super) fn check_branch(ir: &Ir, op: Op) -> Result<()> {
    let Some(branch) = op.interface::<dyn Branch>(ir) else { return Ok(()) };
    let edges = op.successors(ir).zip(branch.successor_operands(ir));
    for (index, (block, range)) in edges.enumerate() {
        let operands = op.operands(ir).slice(range);
        if let Some(problem) = mismatch(ir, operands, block.arguments(ir), |from, to| from == to) {
            return Err(op.error(ir, format_args!("passes {problem}, to successor #{index}")));
        }
    }
    Ok(())
}
