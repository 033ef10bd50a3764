//! What must hold before code moves into a function. Nothing here changes the IR.

use regionir_ir::interfaces::{Function, RegionFlow};
use regionir_ir::{
    Diagnostic, Dominance, DominatorTree, HandleSet, Ir, Op, Region, Result, SymbolTables, Traits,
    Value,
};

use super::frame;
use super::refusal::refusal;
use super::target::Target;
use crate::capture::values_defined_above;
use crate::flow::{has_declared_terminators, has_restricted_edge, returning_exits};
use crate::nest::forward_user_of;

/// The results of earlier calls of [`body`], so that a nest is not checked again at each level.
#[derive(Default)]
pub(super) struct Checked {
    /// The regions that have passed.
    regions: HandleSet<Region>,
    /// The ops whose regions see the symbols of the table that a function would go into.
    owners: HandleSet<Op>,
}

/// Checks that the blocks of `region` can become a function.
pub(super) fn body(
    ir: &Ir,
    region: Region,
    checked: &mut Checked,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<()> {
    let Some(owner) = region.parent_op(ir) else {
        return Err(Diagnostic::new("a detached region cannot be outlined"));
    };

    if region.is_empty(ir) || !has_declared_terminators(ir, region) {
        let why = "has a region that does not end in a known terminator, so it cannot be outlined";
        return Err(owner.error(ir, why));
    }
    let first = region.ops(ir).next().expect("each block has a terminator");
    let exits: HandleSet<Op> = returning_exits(ir, region).collect();
    if let Some(other) = exits.iter().find(|exit| exit.op_name(ir) != exits[0].op_name(ir))
        && let Some(flow) = owner.interface::<dyn RegionFlow>(ir)
        && has_restricted_edge(&flow.edges(ir), region)
    {
        let why = "the region's first exit is another terminator, and a return cannot say which";
        return Err(refusal(ir, other, why));
    }
    for exit in exits.iter() {
        if exit.regions(ir).len() > 0 || !exit.results(ir).is_empty() {
            return Err(refusal(ir, exit, "it has regions or results, and a return has none"));
        }
        if !exit.operand_types(ir).eq(exits[0].operand_types(ir)) {
            return Err(refusal(ir, exit, "the region's first exit has other types"));
        }
    }
    if !checked.owners.contains(owner) {
        check_symbol_table(ir, owner, first, tables)?;
        for op in first.ancestors(ir).take_while(|op| !op.has(ir, Traits::SYMBOL_TABLE)) {
            if !checked.owners.insert(op) {
                break;
            }
            check_allows_call(ir, op, first)?;
        }
    }
    let moved = || region.ops(ir).filter(|&op| !exits.contains(op));
    for op in moved() {
        check_movable(ir, op, target)?;
        if region.is_graph(ir) {
            check_in_order(ir, op)?;
        }
    }
    let all = with_nested_ops(ir, moved(), &checked.regions);
    if has_unreachable_block(ir, all.iter().flat_map(|op| op.regions(ir)).chain([region])) {
        check_available(ir, values_defined_above(ir, [region]), first)?;
    }
    let is_new = checked.regions.insert(region);
    assert!(is_new, "a region to outline is given twice");
    frame::check(ir, &all, &HandleSet::new())
}

/// Checks that one exit, after a call, can replace all the exits of `region`.
pub(super) fn one_kind_of_exit(ir: &Ir, region: Region) -> Result<()> {
    let exits: HandleSet<Op> = returning_exits(ir, region).collect();
    let Some(first) = exits.get(0) else {
        let owner = region.parent_op(ir).expect("the body was checked");
        return Err(owner.error(ir, "has a region that never returns, so it cannot be outlined"));
    };
    let is_alike = |op: Op| op.op_name(ir) == first.op_name(ir) && op.attrs(ir).eq(first.attrs(ir));
    match exits.iter().find(|&exit| !is_alike(exit)) {
        Some(other) => Err(refusal(ir, other, "it differs from the region's first exit")),
        None => Ok(()),
    }
}

/// Checks that `run`, some adjacent ops of one block, can become a function that returns
/// `escaping`.
pub(super) fn ops(
    ir: &Ir,
    run: &[Op],
    escaping: &HandleSet<Value>,
    target: &impl Target,
    tables: &mut SymbolTables,
) -> Result<()> {
    let first = run[0];
    let last = run[run.len() - 1];
    check_symbol_table(ir, first, first, tables)?;
    first.ancestors(ir).try_for_each(|ancestor| check_allows_call(ir, ancestor, first))?;
    let block = first.parent_block(ir).expect("the op is in a symbol table");
    if block.terminator(ir) == Some(last) {
        return Err(refusal(ir, last, "it ends its block"));
    }
    for &op in run {
        check_movable(ir, op, target)?;
        check_in_order(ir, op)?;
        // Refuse uses of later ops: in a graph region, the call could end up depending on its own
        // result.
        let mut sources = op.walk(ir).flat_map(|inner| inner.operands(ir));
        let is_later =
            |source: Op| source.parent_block(ir) == Some(block) && last.is_before(ir, source);
        if sources.any(|value| value.defining_op(ir).is_some_and(is_later)) {
            return Err(refusal(ir, op, USES_LATER_OP));
        }
    }
    let all = with_nested_ops(ir, run.iter().copied(), &HandleSet::new());
    if has_unreachable_block(ir, all.iter().flat_map(|op| op.regions(ir))) {
        for &op in run {
            check_available(ir, values_defined_above(ir, op.regions(ir)), op)?;
        }
    }
    frame::check(ir, &all, escaping)
}

/// `ops` and the ops within them, but not those within a function or a region in `skipped`.
fn with_nested_ops(ir: &Ir, ops: impl Iterator<Item = Op>, skipped: &HandleSet<Region>) -> Vec<Op> {
    let mut all: Vec<Op> = ops.collect();
    let mut done = 0;
    while let Some(&op) = all.get(done) {
        if op.regions(ir).len() > 0 && op.interface::<dyn Function>(ir).is_none() {
            let regions = op.regions(ir).filter(|&region| !skipped.contains(region));
            all.extend(regions.flat_map(|region| region.ops(ir)));
        }
        done += 1;
    }
    all
}

fn has_unreachable_block(ir: &Ir, regions: impl Iterator<Item = Region>) -> bool {
    regions.filter(|region| region.blocks(ir).nth(1).is_some()).any(|region| {
        let tree = DominatorTree::new(ir, region);
        region.blocks(ir).any(|block| !tree.is_reachable(block))
    })
}

/// Checks that a call in the place of `op` could pass `captures`. An unreachable block may use
/// values that are not available there.
fn check_available(ir: &Ir, captures: HandleSet<Value>, op: Op) -> Result<()> {
    let mut dominance = Dominance::new();
    if captures.iter().all(|value| dominance.is_available(ir, value, op)) {
        return Ok(());
    }
    Err(refusal(ir, op, "unreachable code with it uses a value that is not available here"))
}

const USES_LATER_OP: &str = "it uses a value of a later op";

/// Checks that a name resolves from `moved` as it does in the symbol table that encloses `origin`,
/// where the function goes.
fn check_symbol_table(ir: &Ir, origin: Op, moved: Op, tables: &mut SymbolTables) -> Result<()> {
    let Some(table) = origin.parent_symbol_table(ir) else {
        return Err(refusal(ir, origin, "it is in no symbol table"));
    };
    match tables.nearest_possible_table(ir, moved) {
        Some(nearest) if nearest != table => {
            let why = format!("its ops would leave '{}', which holds symbols", nearest.name(ir));
            Err(refusal(ir, origin, &why))
        }
        _ => Ok(()),
    }
}

/// Checks that `ancestor` allows a call in the place of `moved`, which lies within it.
fn check_allows_call(ir: &Ir, ancestor: Op, moved: Op) -> Result<()> {
    if ancestor.has(ir, Traits::EFFECT_FREE_REGIONS) {
        let why = format!("a call is not allowed within '{}'", ancestor.name(ir));
        return Err(refusal(ir, moved, &why));
    }
    Ok(())
}

/// Checks that `op` is allowed directly in a function of `target`.
fn check_movable(ir: &Ir, op: Op, target: &impl Target) -> Result<()> {
    let parents = op.schema(ir).map_or(&[][..], |schema| schema.parents);
    let is_symbol = op.has(ir, Traits::SYMBOL) || op.symbol_name(ir).is_some();
    if parents.is_empty() && !is_symbol {
        return Ok(());
    }
    let function = target.function(ir, op.loc(ir), ir.ident(""), ir.function_type(&[], &[]));
    let function = function.name().as_str(ir);
    if is_symbol || !parents.contains(&function) {
        return Err(refusal(ir, op, &format!("it may not move into a '{function}'")));
    }
    Ok(())
}

/// Checks that the results of `op` are used only after it, as a function's body requires.
fn check_in_order(ir: &Ir, op: Op) -> Result<()> {
    match forward_user_of(ir, op) {
        Some(user) => Err(refusal(ir, user, USES_LATER_OP)),
        None => Ok(()),
    }
}
