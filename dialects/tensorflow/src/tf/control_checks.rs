//! The rules of branches and loops that their declarations do not state.

use regionir::prelude::*;

use super::{CaseOp, CaseRegionOp, IfOp, WhileOp, WhileRegionOp};
use crate::checks::{ensure, signature_of};
use crate::tf_type::{self, BoolScalar};

/// A list of types, and what a message calls one of them.
type Named<'a> = (&'a str, &'a [Type]);

fn compatible(ir: &Ir, op: Op, (first, a): Named<'_>, (second, b): Named<'_>) -> Result<()> {
    let ours = a.len();
    let theirs = b.len();
    ensure!(ours == theirs, op, ir, "has {ours} {first}s, but {theirs} {second}s");
    for (index, (&a, &b)) in a.iter().zip(b).enumerate() {
        if !tf_type::are_compatible(ir, a, b) {
            let a = a.display(ir);
            let b = b.display(ir);
            let problem = format!(
                "has '{a}' as {first} #{index}, which is incompatible with '{b}' as {second}"
            );
            return Err(op.error(ir, problem));
        }
    }
    Ok(())
}

fn scalar_index(ir: &Ir, op: Op) -> Result<()> {
    let ty = op.operand_at(ir, 0).ty(ir);
    let is_scalar = ty.shape(ir).is_none_or(<[_]>::is_empty);
    ensure!(is_scalar, op, ir, "must have a scalar index, not '{}'", ty.display(ir));
    Ok(())
}

pub(super) fn case(op: CaseOp, ir: &Ir) -> Result<()> {
    ensure!(!op.branches(ir).is_empty(), op, ir, "must have at least one branch");
    scalar_index(ir, *op)
}

pub(super) fn case_region(op: CaseRegionOp, ir: &Ir) -> Result<()> {
    ensure!(op.regions(ir).len() > 0, op, ir, "must have at least one region");
    scalar_index(ir, *op)
}

fn branches(ir: &Ir, op: Op, names: &[Attr], tables: &mut SymbolTables) -> Result<()> {
    let inputs: Vec<Type> = op.operand_types(ir).skip(1).collect();
    let results: Vec<Type> = op.result_types(ir).collect();
    // What the branches so far, taken together, know of each input.
    let mut common: Option<Vec<Type>> = None;
    for (index, &name) in names.iter().enumerate() {
        let (takes, gives) = signature_of(ir, op, name, tables)?;
        let argument = format!("branch #{index} argument");
        compatible(ir, op, (&argument, takes), ("input", &inputs))?;
        compatible(ir, op, (&format!("branch #{index} result"), gives), ("result", &results))?;
        let common = common.get_or_insert_with(|| takes.to_vec());
        compatible(ir, op, (&argument, takes), ("argument of the earlier branches", common))?;
        for (known, &ty) in common.iter_mut().zip(takes) {
            *known = tf_type::refine(ir, *known, ty).unwrap_or(*known);
        }
    }
    Ok(())
}

impl SymbolUser for IfOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let names = [self.then_branch(ir), self.else_branch(ir)].map(|it| it.to_attr(ir));
        branches(ir, **self, &names, tables)
    }
}

impl SymbolUser for CaseOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let names: Vec<Attr> = self.branches(ir).into_iter().map(|it| it.0).collect();
        branches(ir, **self, &names, tables)
    }
}

pub(super) fn while_attrs(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let count = op.attr(ir, "parallel_iterations").and_then(|it| i64::from_attr(ir, it));
    ensure!(
        count.is_none_or(|it| it >= 1),
        op,
        ir,
        "must have 'parallel_iterations' of at least 1"
    );
    Ok(())
}

/// Compares the five lists of types in the slots of a loop, wherever a value goes from one to
/// another or to both.
fn slots(ir: &Ir, op: Op, cond: &[Type], body: &[Type], yielded: &[Type]) -> Result<()> {
    let inputs: Vec<Type> = op.operand_types(ir).collect();
    let results: Vec<Type> = op.result_types(ir).collect();
    let inputs = ("input", &inputs[..]);
    let results = ("result", &results[..]);
    let cond = ("condition argument", cond);
    let body = ("body argument", body);
    let yielded = ("body result", yielded);
    if op.attr(ir, "shape_invariant").is_none() {
        compatible(ir, op, inputs, results)?;
    }
    let pairs = [
        (inputs, cond),
        (inputs, body),
        (results, yielded),
        (results, cond),
        (results, body),
        (yielded, cond),
        (yielded, body),
        (cond, body),
    ];
    pairs.into_iter().try_for_each(|(a, b)| compatible(ir, op, a, b))
}

impl SymbolUser for WhileOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let (cond, flags) = signature_of(ir, **self, self.cond(ir).to_attr(ir), tables)?;
        let (body, yielded) = signature_of(ir, **self, self.body(ir).to_attr(ir), tables)?;
        ensure!(flags.len() == 1, self, ir, "must have a condition with exactly one result");
        slots(ir, **self, cond, body, yielded)
    }
}

pub(super) fn while_region(op: WhileRegionOp, ir: &Ir) -> Result<()> {
    while_attrs(op, ir)?;
    let cond = op.cond(ir);
    let body = op.body(ir);
    for exit in cond.exits(ir) {
        let has_flag = exit.operand_types(ir).next().is_some_and(|it| BoolScalar::accepts(ir, it));
        ensure!(has_flag, op, ir, "must have a condition that yields a tensor<i1> first");
        let rest = exit.operands(ir).slice(1..);
        let is_forwarded = rest.is_empty() || rest.eq(cond.arguments(ir));
        ensure!(
            is_forwarded,
            op,
            ir,
            "must have a condition that forwards all its arguments in order, or none"
        );
    }
    let yielded: Vec<Type> = body.exits(ir).flat_map(|exit| exit.operand_types(ir)).collect();
    let [cond, body] = [cond, body].map(|it| it.arguments(ir).types(ir).collect::<Vec<_>>());
    slots(ir, *op, &cond, &body, &yielded)
}
