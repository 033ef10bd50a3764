//! Replacing an op with the ops in its regions.

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{Edge, Place};
use regionir_ir::{HandleMap, InsertionPoint, Ir, Op, Region, Result, Traits, Value};

use super::order::forward_use;
use crate::flow::{has_restricted_edge, plain_edges};

/// Replaces `op` with the ops of its one region, as if the region ran once. Each result of `op` and
/// each argument of the region is replaced by the value that an
/// [edge](regionir_ir::interfaces::RegionFlow) carries to it.
///
/// Any other behaviour of `op` is lost; [`inline_certain_path`] checks that there is none. The
/// time is linear in the moved ops and the uses of the results.
///
/// [`inline_certain_path`]: crate::patterns::region_flow::inline_certain_path
///
/// # Errors
///
/// Fails if:
///
/// - `op` has no region flow, or does not have exactly one region, of one block, that returns;
/// - the region ends in a terminator that does not lead to the results, such as a `continue`;
/// - a result or argument differs in type from the value that reaches it;
/// - a result or argument is used, but no edge feeds it;
/// - the region yields a result of `op` itself;
/// - the ops would not be valid in the parent of `op`.
///
/// # Panics
///
/// If `op` is in no block.
#[track_caller]
pub fn dissolve(ir: &mut Ir, op: impl Into<Op>) -> Result<()> {
    let op = op.into();
    assert!(op.parent_block(ir).is_some(), "the op to dissolve is in no block");
    let outcome = match op.regions(ir).len() {
        1 => {
            let region = op.region_at(ir, 0);
            inline_path(&mut OpBuilder::new(ir), op, &[region])
        }
        _ => Err("it does not have exactly one region"),
    };
    outcome.map_err(|why| op.error(ir, format!("cannot be dissolved: {why}")))
}

/// Replaces `op` with the ops of the regions in `path`, or says why not.
pub(crate) fn inline_path(
    b: &mut OpBuilder<'_>,
    op: Op,
    path: &[Region],
) -> Result<(), &'static str> {
    let returns = |region: &Region| {
        let exit = region.only_block(b).and_then(|block| block.terminator(b));
        exit.is_some_and(|exit| !exit.has(b, Traits::NO_RETURN) && exit.regions(b).len() == 0)
    };
    if !path.iter().all(returns) {
        return Err("its region is not one block that returns");
    }
    check_destination(b, op, path)?;
    let edges = plain_edges(b, op).ok_or("what flows through it is not known")?;
    if !terminators_follow(b, path, &edges) {
        return Err("its region ends in a terminator that leads elsewhere");
    }
    let sources = sources_along(b, op, path, &edges);
    for target in path.iter().flat_map(|region| region.arguments(b)).chain(op.results(b)) {
        match sources.get(target) {
            Some(value) if value.ty(b) != target.ty(b) => return Err("a value changes its type"),
            Some(value) if value.defining_op(b) == Some(op) && target.defining_op(b).is_some() => {
                return Err("its region yields a result of the op itself");
            }
            None if target.is_used(b) => return Err("a value that no edge feeds is used"),
            _ => {}
        }
    }
    for (target, value) in sources {
        b.replace_all_uses(target, value);
    }
    for region in path {
        let body: Vec<Op> = region.ops(b).collect();
        for &inner in &body[..body.len() - 1] {
            b.move_op(inner, InsertionPoint::Before(op));
        }
    }
    b.erase_op(op);
    Ok(())
}

/// Whether control can go on from each region of `path` to the next, and from the last to the
/// results, as far as that depends on their terminators.
fn terminators_follow(ir: &Ir, path: &[Region], edges: &[Edge]) -> bool {
    let next_places = path.iter().skip(1).copied().map(Place::Region).chain([Place::Op]);
    path.iter().zip(next_places).all(|(&region, to)| {
        let leads_on = |edge: &Edge| {
            edge.from == Place::Region(region) && edge.to == to && !edge.is_never_taken(ir)
        };
        !has_restricted_edge(edges, region) || edges.iter().any(leads_on)
    })
}

/// The value that reaches each argument of the regions in `path`, and each result of `op`, when
/// control goes through those regions in order.
fn sources_along(ir: &Ir, op: Op, path: &[Region], edges: &[Edge]) -> HandleMap<Value, Value> {
    let mut sources: HandleMap<Value, Value> = HandleMap::new();
    let mut from = Place::Op;
    for to in path.iter().copied().map(Place::Region).chain([Place::Op]) {
        for edge in
            edges.iter().filter(|edge| edge.from == from && edge.to == to && !edge.is_pinned)
        {
            for (_, values) in edge.source_values(ir, op) {
                for (target, value) in edge.target_values(ir, op).zip(values) {
                    let source = sources.get(value).copied().unwrap_or(value);
                    sources.insert(target, source);
                }
            }
        }
        from = to;
    }
    sources
}

/// Checks that the IR still verifies with the ops of `path` in the place of `op`.
fn check_destination(ir: &Ir, op: Op, path: &[Region]) -> Result<(), &'static str> {
    let (Some(destination), Some(parent)) = (op.parent_region(ir), op.parent_op(ir)) else {
        return Ok(());
    };
    let has_forward_use = |region: &Region| {
        region.is_graph(ir) && region.blocks(ir).any(|block| forward_use(ir, block).is_some())
    };
    if !destination.is_graph(ir) && path.iter().any(has_forward_use) {
        return Err("one of its ops uses a value of a later one");
    }
    let mut moved = path.iter().flat_map(|region| region.ops(ir));
    if parent.might_have(ir, Traits::SYMBOL_TABLE) && moved.any(|op| op.symbol_name(ir).is_some()) {
        return Err("one of its ops would become a symbol of the enclosing table");
    }
    Ok(())
}
