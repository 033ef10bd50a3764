//! Patterns on `cf.switch`.

use std::collections::HashSet;

use regionir::OpBuilder;
use regionir_ir::Ir;
use regionir_transforms::patterns::Canonicalize;

use super::edges::{Edge, fold_constant_branch, only_edge_into, replace_branch, take_successor};
use super::pass_through::collapse_edges;
use crate::cf::{Case, SwitchOp};

impl Canonicalize for SwitchOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        fold_constant_branch(b, *self)
            || drop_redundant_cases(b, *self)
            || collapse_switch(b, *self)
            || fold_repeated_switch(b, *self)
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

/// Replaces `op` with a switch that has only the `kept` cases, unless those are all of them.
fn keep_cases(b: &mut OpBuilder<'_>, op: SwitchOp, kept: &[Case]) -> bool {
    if kept.len() == op.case_count(b) {
        return false;
    }
    replace_switch(b, op, default_edge(b, op), kept);
    true
}

/// Drops the cases that an earlier case hides, and those that do what the default does.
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

/// Takes a `cf.switch` past blocks that only branch on.
fn collapse_switch(b: &mut OpBuilder<'_>, op: SwitchOp) -> bool {
    let Some(mut edges) = collapse_edges(b, *op) else { return false };
    let default = edges.remove(0);
    let cases: Vec<Case> = (op.values(b).zip(edges))
        .map(|(value, edge)| Case { value, target: edge.target, arguments: edge.arguments })
        .collect();
    replace_switch(b, op, default, &cases);
    true
}

/// The switch on the same flag whose successor at the returned index is the only edge into the block
/// of `op`.
fn preceding_switch(ir: &Ir, op: SwitchOp) -> Option<(SwitchOp, usize)> {
    let (previous, index) = only_edge_into(ir, op.parent_block(ir)?)?;
    let previous = previous.cast::<SwitchOp>(ir)?;
    (previous.flag(ir) == op.flag(ir)).then_some((previous, index))
}

/// If the only edge into the block comes from a switch on the same flag, a case edge shows what the
/// flag is, and the default edge shows which values it does not have.
fn fold_repeated_switch(b: &mut OpBuilder<'_>, op: SwitchOp) -> bool {
    let Some((previous, index)) = preceding_switch(b, op) else { return false };
    // The default is the first successor.
    let Some(case) = index.checked_sub(1) else {
        let excluded: HashSet<_> = previous.values(b).collect();
        let mut kept = op.cases(b);
        kept.retain(|case| !excluded.contains(&case.value));
        return keep_cases(b, op, &kept);
    };
    let Some(flag) = previous.values(b).nth(case) else { return false };
    take_successor(b, *op, op.successor_for(b, &flag));
    true
}
