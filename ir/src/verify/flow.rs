//! Checking the types along region flow and branches.

use crate::interfaces::{Branch, Edge, Place, RegionFlow};
use crate::{HandleMap, HandleSet, Ir, Op, Region, Result, Traits, Type, Values};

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
    let edges = flow.edges(ir);
    if edges.iter().any(Edge::is_restricted) {
        check_named_terminators(ir, op, &edges)?;
        check_exits_have_edges(ir, op, &edges)?;
    }
    for edge in edges {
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
                let mut from = name(edge.from, "its operands");
                if edge.is_restricted() {
                    from = format!("'{}' in {from}", source.name(ir));
                }
                let to = name(edge.to, "its results");
                return Err(op.error(ir, format_args!("passes {problem}, from {from} to {to}")));
            }
        }
    }
    Ok(())
}

/// Checks that each declared op that an edge names is a terminator with declared parents.
///
/// Otherwise a `break` could end the region of a nested `if`. It would look like an exit of the
/// loop, and every analysis would take it for an exit of the `if`.
fn check_named_terminators(ir: &Ir, op: Op, edges: &[Edge]) -> Result<()> {
    let names = edges.iter().flat_map(|edge| &edge.terminators).map(|name| ir.op_name(name));
    for name in names.collect::<HandleSet<_>>() {
        let Some(schema) = name.schema(ir) else { continue };
        let name = schema.name;
        let problem = if !schema.traits.contains(Traits::TERMINATOR) {
            "is not a terminator"
        } else if schema.parents.is_empty() {
            "must declare its `parent` ops, so that it cannot end a nested region"
        } else {
            if schema.parents.len() > 1 {
                check_nested_exits(ir, op, name)?;
            }
            continue;
        };
        return Err(op.error(ir, format_args!("has an edge from '{name}', which {problem}")));
    }
    Ok(())
}

/// Checks that `terminator` ends a region nested in `op` only if the op of that region names it too,
/// in an edge or with `ends_in`. Any other such exit is likely meant to leave `op`.
///
/// The walk skips the ops that make this check themselves, so a nest takes linear time.
fn check_nested_exits(ir: &Ir, op: Op, terminator: &str) -> Result<()> {
    let names_terminator = |edge: &Edge| edge.terminators.contains(&terminator);
    let mut walk = op.walk(ir);
    while let Some(inner) = walk.next() {
        if inner == op || inner.regions(ir).len() == 0 {
            continue;
        }
        let flow = inner.interface::<dyn RegionFlow>(ir);
        if inner.has(ir, Traits::ISOLATED)
            || flow.is_some_and(|flow| flow.edges(ir).iter().any(names_terminator))
        {
            walk.skip_regions();
            continue;
        }
        for (index, region) in inner.regions(ir).enumerate() {
            let field = inner.schema(ir).and_then(|schema| schema.region_field(index));
            if field.and_then(|field| field.terminator) != Some(terminator)
                && let Some(exit) = region.exits(ir).find(|exit| exit.name(ir) == terminator)
            {
                let outer = op.name(ir);
                let inner = inner.name(ir);
                let message = format!(
                    "cannot leave '{outer}' from a region of '{inner}'; if it is to leave \
                     '{inner}', that op must name it in an edge or with `ends_in`"
                );
                return Err(exit.error(ir, message));
            }
        }
    }
    Ok(())
}

/// Checks that in each region with a restricted edge, every exit that returns takes some edge.
fn check_exits_have_edges(ir: &Ir, op: Op, edges: &[Edge]) -> Result<()> {
    let mut outgoing = HandleMap::<Region, Vec<&Edge>>::new();
    for edge in edges {
        if let Place::Region(region) = edge.from {
            outgoing.entry(region).or_default().push(edge);
        }
    }
    for (region, edges) in outgoing {
        let is_stranded = |&exit: &Op| {
            !exit.has(ir, Traits::NO_RETURN) && !edges.iter().any(|edge| edge.applies_to(ir, exit))
        };
        if let Some(exit) = region.exits(ir).find(is_stranded) {
            let index = region.index(ir);
            let owner = op.name(ir);
            return Err(exit.error(
                ir,
                format_args!("ends region #{index} of '{owner}', which has no edge from it"),
            ));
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
