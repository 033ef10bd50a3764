//! The ops of scf and cf, and `ub.unreachable`. Parallel loops run in order, as
//! `convert-scf-to-cf` makes them.
//!
//! As in LLVM, poison in a condition, a flag or a bound is undefined.

use regionir::dialects::{cf, scf};
use regionir::prelude::*;

use crate::interpret::machine::Evaluation;
use crate::interpret::repetition::LoopWatch;
use crate::interpret::{Datum, Halt, Step};

/// The index of the successor that the op takes, if it is a conditional branch of cf.
pub(in crate::interpret) fn successor(step: &Step<'_, '_>) -> Result<Option<usize>, Halt> {
    let ir = step.ir();
    let op = step.op();
    if op.is::<cf::CondBranchOp>(ir) {
        return Ok(Some(taken_side(step)?));
    }
    let Some(switch) = op.cast::<cf::SwitchOp>(ir) else { return Ok(None) };
    let flag = Datum::Int(step.defined_int(0)?.clone());
    let is_flag = |case: cf::Case| Datum::int(ir, step.operand_type(0), case.value) == flag;
    Ok(Some(default_or_case(switch.cases(ir).into_iter().position(is_flag))))
}

/// Which of two successors or regions the first operand selects. The one for true comes first.
fn taken_side(step: &Step<'_, '_>) -> Result<usize, Halt> {
    Ok(if step.defined_int(0)?.is_zero() { 1 } else { 0 })
}

/// The successor or region of a switch for the matching case. The default comes before the cases.
fn default_or_case(matching_case: Option<usize>) -> usize {
    matching_case.map_or(0, |case| case + 1)
}

pub(super) fn evaluate(step: &mut Step<'_, '_>) -> Option<Evaluation> {
    let ir = step.ir();
    let op = step.op();
    Some(match op.name(ir) {
        "ub.unreachable" => Err(step.machine.undefined(op, "is reached")),
        "cf.assert" => assert(step, op.cast(ir)?),
        "scf.if" => taken_side(step).and_then(|side| step.run_region(op.region_at(ir, side), &[])),
        "scf.index_switch" => index_switch(step, op.cast(ir)?),
        "scf.execute_region" => step.run_region(op.region_at(ir, 0), &[]),
        "scf.for" => for_loop(step, op.cast(ir)?),
        "scf.while" => while_loop(step, op.cast(ir)?),
        "scf.parallel" => parallel(step, op.cast(ir)?),
        "scf.forall" if !writes_outputs(ir, op) => forall(step, op.cast(ir)?),
        _ => return None,
    })
}

fn assert(step: &Step<'_, '_>, op: cf::AssertOp) -> Evaluation {
    if step.defined_int(0)?.is_zero() {
        return Err(Halt::Trap(op.message(step.ir()).display(step.ir()).to_string()));
    }
    Ok(Vec::new())
}

fn index_switch(step: &mut Step<'_, '_>, op: scf::IndexSwitchOp) -> Evaluation {
    let ir = step.ir();
    let flag = step.defined_int(0)?;
    // A case is not wrapped to the width of `index`, so one beyond that range is never taken.
    let case = op.cases(ir).into_iter().position(|case| Int::from(case) == *flag);
    step.run_region(op.region_at(ir, default_or_case(case)), &[])
}

fn for_loop(step: &mut Step<'_, '_>, op: scf::ForOp) -> Evaluation {
    let ir = step.ir();
    let ty = step.operand_type(0);
    let width = step.width(ty).unwrap_or(0);
    let wrap = if op.is_unsigned(ir) { Int::wrap_unsigned } else { Int::wrap_signed };
    let bound = |index| step.defined_int(index).map(|int| wrap(int, width));
    let stride = bound(2)?;
    check_stride(step, &stride)?;
    let mut counter = bound(0)?;
    let upper = bound(1)?;

    let mut carried = step.operands()[3..].to_vec();
    while counter < upper {
        carried.insert(0, step.int(ty, counter.clone()));
        carried = step.run_region(op.body(ir), &carried)?;
        counter = &counter + &stride;
        if wrap(&counter, width) != counter {
            return Err(step.machine.undefined(*op, "overflows its counter"));
        }
    }
    Ok(carried)
}

fn check_stride(step: &Step<'_, '_>, stride: &Int) -> Result<(), Halt> {
    if *stride <= Int::ZERO {
        return Err(step.machine.undefined(step.op(), "has a step that is not positive"));
    }
    Ok(())
}

fn while_loop(step: &mut Step<'_, '_>, op: scf::WhileOp) -> Evaluation {
    let ir = step.ir();
    let mut carried = step.operands().to_vec();
    let mut watch = LoopWatch::new();
    loop {
        step.machine.check_progress(&mut watch, (), &carried)?;
        let mut forwarded = step.run_region(op.before(ir), &carried)?;
        match forwarded.remove(0) {
            Datum::Int(flag) if flag.is_zero() => return Ok(forwarded),
            Datum::Int(_) => carried = step.run_region(op.after(ir), &forwarded)?,
            _ => return Err(step.machine.poisoned(*op)),
        }
    }
}

fn parallel(step: &mut Step<'_, '_>, op: scf::ParallelOp) -> Evaluation {
    let ir = step.ir();
    let body = op.body(step.ir());
    let dynamic = |values: Values<'_>| values.map(scf::Bound::Dynamic).collect();
    let bounds = [op.lower(ir), op.upper(ir), op.steps(ir)].map(dynamic);
    let reductions: Vec<_> = body.exits(ir).flat_map(|exit| exit.regions(ir)).collect();
    let mut totals = step.operands()[step.operands().len() - op.inits(ir).len()..].to_vec();
    for_each_point(step, &bounds, |step, point| {
        let parts = step.run_region(body, point)?;
        for ((total, part), &reduction) in totals.iter_mut().zip(parts).zip(&reductions) {
            *total = step.run_region(reduction, &[total.clone(), part])?.remove(0);
        }
        Ok(())
    })?;
    Ok(totals)
}

/// Whether the `scf.forall` has results, and ops of other dialects that write to them.
fn writes_outputs(ir: &Ir, op: Op) -> bool {
    let has_writes = |in_parallel: Op| in_parallel.walk(ir).nth(1).is_some();
    !op.results(ir).is_empty() && op.region_at(ir, 0).exits(ir).any(has_writes)
}

/// Runs a loop that leaves its shared outputs as they are.
fn forall(step: &mut Step<'_, '_>, op: scf::ForallOp) -> Evaluation {
    let bounds = op.bounds(step.ir());
    let body = op.body(step.ir());
    let outputs = step.operands()[step.operands().len() - op.outputs(step.ir()).len()..].to_vec();
    for_each_point(step, &bounds, |step, point| {
        step.run_region(body, &[point, &outputs].concat()).map(drop)
    })?;
    Ok(outputs)
}

/// Visits each point of a grid, with the last dimension varying fastest. `bounds` has the lower
/// bounds, the upper bounds and the steps.
fn for_each_point(
    step: &mut Step<'_, '_>,
    bounds: &[Vec<scf::Bound>; 3],
    mut visit: impl FnMut(&mut Step<'_, '_>, &[Datum]) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let [lower, upper, strides] = bounds;
    let lower = evaluate_bounds(step, lower)?;
    let upper = evaluate_bounds(step, upper)?;
    let strides = evaluate_bounds(step, strides)?;
    if lower.len() != strides.len() || upper.len() != strides.len() {
        return Err(step.machine.unsupported(step.op(), "is missing a bound or a step"));
    }
    for stride in &strides {
        check_stride(step, stride)?;
    }
    if lower.iter().zip(&upper).any(|(lower, upper)| lower >= upper) {
        return Ok(());
    }

    let mut point = lower.clone();
    'points: loop {
        visit(step, &point.iter().cloned().map(Datum::Int).collect::<Vec<_>>())?;
        for dimension in (0..point.len()).rev() {
            let next = &point[dimension] + &strides[dimension];
            if next.wrap_signed(step.op().index_width(step.ir())) != next {
                return Err(step.machine.undefined(step.op(), "overflows its counter"));
            }
            if next < upper[dimension] {
                point[dimension] = next;
                continue 'points;
            }
            point[dimension] = lower[dimension].clone();
        }
        return Ok(());
    }
}

fn evaluate_bounds(step: &Step<'_, '_>, bounds: &[scf::Bound]) -> Result<Vec<Int>, Halt> {
    let evaluate = |bound: &scf::Bound| match *bound {
        scf::Bound::Static(number) => {
            Ok(Int::from(number).wrap_signed(step.op().index_width(step.ir())))
        }
        scf::Bound::Dynamic(value) => match step.datum(value) {
            Some(Datum::Int(int)) => Ok(int.clone()),
            _ => Err(step.machine.poisoned(step.op())),
        },
    };
    bounds.iter().map(evaluate).collect()
}
