//! Patterns on `cf.switch`.

use std::collections::HashSet;

use regionir::OpBuilder;
use regionir_ir::{Block, Ir};
use regionir_transforms::patterns::Canonicalize;
use regionir_transforms::patterns::branches::{Edge, collapse_edges, only_edge_into};

use super::edges::replace_branch;
use super::known_successor::{fold_known_branch, known_successor};
use crate::cf::{BranchOp, Case, SwitchOp};

impl Canonicalize for SwitchOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        fold_known_branch(b, *self)
            || drop_redundant_cases(b, *self)
            || collapse_switch(b, *self)
            || drop_excluded_cases(b, *self)
    }
}

fn default_edge(ir: &Ir, op: SwitchOp) -> Edge {
    Edge { target: op.default_target(ir), arguments: op.default_arguments(ir).to_vec() }
}

/// Replaces `op` with a switch on the same flag.
fn replace_switch(b: &mut OpBuilder<'_>, op: SwitchOp, default: Edge, cases: &[Case]) {
    let args = (op.flag(b), default.target, default.arguments, cases);
    let replacement = b.create::<SwitchOp>(op.loc(b), args);
    replace_branch(b, *op, *replacement);
}

/// Replaces `op` with a switch that has only the `kept` cases. Returns false if no case would be
/// dropped.
fn keep_cases(b: &mut OpBuilder<'_>, op: SwitchOp, kept: &[Case]) -> bool {
    if kept.len() == op.case_count(b) {
        return false;
    }
    replace_switch(b, op, default_edge(b, op), kept);
    true
}

/// Drops each case that repeats an earlier value, or has the same edge as the default.
fn drop_redundant_cases(b: &mut OpBuilder<'_>, op: SwitchOp) -> bool {
    let default = default_edge(b, op);
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for case in op.cases(b) {
        let is_first = seen.insert(case.value.clone());
        let is_like_default = case.target == default.target && case.arguments == default.arguments;
        if is_first && !is_like_default {
            kept.push(case);
        }
    }
    keep_cases(b, op, &kept)
}

/// Redirects a `cf.switch` past blocks that hold only a `cf.br`.
fn collapse_switch(b: &mut OpBuilder<'_>, op: SwitchOp) -> bool {
    let Some(mut edges) = collapse_edges::<BranchOp>(b, *op) else { return false };
    let default = edges.remove(0);
    let cases: Vec<Case> = (op.values(b).zip(edges))
        .map(|(value, edge)| Case { value, target: edge.target, arguments: edge.arguments })
        .collect();
    replace_switch(b, op, default, &cases);
    true
}

/// The switch on the same flag whose default edge is the only edge into the block of `op`.
fn preceding_switch(ir: &Ir, op: SwitchOp) -> Option<SwitchOp> {
    let (previous, index) = only_edge_into(ir, op.parent_block(ir)?)?;
    let previous = previous.cast::<SwitchOp>(ir)?;
    let is_default_edge = index == 0;
    (is_default_edge && previous.flag(ir) == op.flag(ir)).then_some(previous)
}

/// If `op` is reached only by the default edge of an earlier switch on the same flag, drops the
/// cases that the earlier switch has already ruled out.
///
/// If `op` has no case left, this continues with the next switch on that flag. A chain of switches
/// then reads the earlier switch's cases only once.
fn drop_excluded_cases(b: &mut OpBuilder<'_>, op: SwitchOp) -> bool {
    let Some(previous) = preceding_switch(b, op) else { return false };
    let excluded: HashSet<_> = previous.values(b).collect();

    let mut changed = false;
    let mut next = Some(op);
    while let Some(switch) = next {
        let default_target = switch.default_target(b);
        let mut kept = switch.cases(b);
        kept.retain(|case| !excluded.contains(&case.value));
        b.set_insertion_point_before(switch);
        changed |= keep_cases(b, switch, &kept);
        next = if kept.is_empty() { next_switch(b, default_target, previous) } else { None };
    }
    changed
}

/// The first switch on the flag of `previous` that control is certain to reach from `block`,
/// through blocks that have a single incoming edge.
fn next_switch(ir: &Ir, mut block: Block, previous: SwitchOp) -> Option<SwitchOp> {
    loop {
        only_edge_into(ir, block)?;
        let terminator = block.last_op(ir)?;
        // Stop at `previous`: unreachable blocks may form a cycle.
        if terminator == *previous {
            return None;
        }
        if let Some(switch) = terminator.cast::<SwitchOp>(ir)
            && switch.flag(ir) == previous.flag(ir)
        {
            return Some(switch);
        }
        block = terminator.successor_at(ir, known_successor(ir, terminator)?);
    }
}
