//! Checking the types along region flow and branches.

use crate::interfaces::{Branch, Place, RegionFlow};
use crate::{Ir, Op, Result, Traits, Type, Values};

/// What is wrong with passing `sources` to `targets`, if anything is.
fn mismatch(
    ir: &Ir,
    sources: Values<'_>,
    targets: Values<'_>,
    fits: impl Fn(Type, Type) -> bool,
) -> Option<String> {
    if sources.len() != targets.len() {
        let plural = if sources.len() == 1 { "" } else { "s" };
        return Some(format!("{} value{plural} where {} should be", sources.len(), targets.len()));
    }
    let (index, (from, to)) =
        sources.types(ir).zip(targets.types(ir)).enumerate().find(|&(_, (a, b))| !fits(a, b))?;
    Some(format!("'{}' as value #{index}, where '{}' should be", from.display(ir), to.display(ir)))
}

pub(super) fn check_region_flow(ir: &Ir, op: Op) -> Result<()> {
    let Some(flow) = op.interface::<dyn RegionFlow>(ir) else { return Ok(()) };
    for edge in flow.edges(ir) {
        if !edge.is_checked || edge.is_control_only() || matches!(edge.to, Place::Function(_)) {
            continue;
        }
        let known = edge
            .source_values(ir, op)
            .filter(|(it, _)| *it == op || it.has(ir, Traits::TERMINATOR));
        for (_, sources) in known {
            let fits = |from, to| flow.are_compatible(ir, from, to);
            if let Some(problem) = mismatch(ir, sources, edge.target_values(ir, op), fits) {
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

pub(super) fn check_branch(ir: &Ir, op: Op) -> Result<()> {
    let Some(branch) = op.interface::<dyn Branch>(ir) else { return Ok(()) };
    for (index, (block, range)) in op.successors(ir).zip(branch.successor_operands(ir)).enumerate()
    {
        if let Some(problem) =
            mismatch(ir, op.operands(ir).slice(range), block.arguments(ir), |a, b| a == b)
        {
            return Err(op.error(ir, format_args!("passes {problem}, to successor #{index}")));
        }
    }
    Ok(())
}
