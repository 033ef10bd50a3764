//! The ops of scf and cf. Parallel loops run in order, as `convert-scf-to-cf` makes them.
//!
//! As in LLVM, poison in a condition, a flag or a bound is undefined.

use regionir::dialects::{cf, scf};
use regionir::prelude::*;

use crate::interpret::datum::int_width;
use crate::interpret::machine::Data;
use crate::interpret::repetition::LoopWatch;
use crate::interpret::{Datum, Halt, Step};

/// The position of the successor that a branch of cf takes.
pub(in crate::interpret) fn successor(step: &Step<'_, '_>) -> Result<Option<usize>, Halt> {
    let ir = step.ir();
    let op = step.op();
    if op.is::<cf::CondBranchOp>(ir) {
        return Ok(Some(usize::from(step.defined_int(0)?.is_zero())));
    }
    let Some(switch) = op.cast::<cf::SwitchOp>(ir) else { return Ok(None) };
    let flag = Datum::Int(step.defined_int(0)?.clone());
    let is_flag = |case: cf::Case| Datum::int(ir, step.operand_type(0), case.value) == flag;
    Ok(Some(switch.cases(ir).into_iter().position(is_flag).map_or(0, |case| case + 1)))
}

pub(super) fn evaluate(step: &mut Step<'_, '_>) -> Option<Data> {
    let ir = step.ir();
    let op = step.op();
    Some(match op.name(ir) {
        "cf.assert" => assert(step, op.cast(ir)?),
        "scf.if" => step
            .defined_int(0)
            .and_then(|flag| step.run_region(op.region_at(ir, flag.is_zero().into()), &[])),
        "scf.index_switch" => index_switch(step, op.cast(ir)?),
        "scf.execute_region" => step.run_region(op.region_at(ir, 0), &[]),
        "scf.for" => for_loop(step, op.cast(ir)?),
        "scf.while" => while_loop(step, op.cast(ir)?),
        "scf.parallel" => parallel(step, op.cast(ir)?),
        "scf.forall" if op.results(ir).is_empty() => forall(step, op.cast(ir)?),
        _ => return None,
    })
}

fn assert(step: &Step<'_, '_>, op: cf::AssertOp) -> Data {
    if step.defined_int(0)?.is_zero() {
        return Err(Halt::Trap(op.message(step.ir()).to_str_lossy(step.ir()).into_owned()));
    }
    Ok(Vec::new())
}

fn index_switch(step: &mut Step<'_, '_>, op: scf::IndexSwitchOp) -> Data {
    let ir = step.ir();
    let flag = step.defined_int(0)?;
    let case = op.cases(ir).into_iter().position(|case| Int::from(case) == *flag);
    step.run_region(op.region_at(ir, case.map_or(0, |case| case + 1)), &[])
}

fn for_loop(step: &mut Step<'_, '_>, op: scf::ForOp) -> Data {
    let ir = step.ir();
    let ty = step.operand_type(0);
    let width = int_width(ir, ty).unwrap_or(0);
    let wrap = if op.is_unsigned(ir) { Int::wrap_unsigned } else { Int::wrap_signed };
    let bound = |index| step.defined_int(index).map(|it| wrap(it, width));
    let stride = bound(2)?;
    let mut carried = step.operands()[3..].to_vec();
    check_stride(step, &stride)?;
    let mut counter = bound(0)?;
    let upper = bound(1)?;
    while counter < upper {
        carried.insert(0, Datum::int(ir, ty, counter.clone()));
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

fn while_loop(step: &mut Step<'_, '_>, op: scf::WhileOp) -> Data {
    let ir = step.ir();
    let mut carried = step.operands().to_vec();
    let mut watch = LoopWatch::new();
    loop {
        watch.turn(step.machine, (), &carried)?;
        let mut forwarded = step.run_region(op.before(ir), &carried)?;
        match forwarded.remove(0) {
            Datum::Int(flag) if flag.is_zero() => return Ok(forwarded),
            Datum::Int(_) => carried = step.run_region(op.after(ir), &forwarded)?,
            _ => return Err(step.machine.poisoned(*op)),
        }
    }
}

fn parallel(step: &mut Step<'_, '_>, op: scf::ParallelOp) -> Data {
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

fn forall(step: &mut Step<'_, '_>, op: scf::ForallOp) -> Data {
    let bounds = op.bounds(step.ir());
    let body = op.body(step.ir());
    for_each_point(step, &bounds, |step, point| step.run_region(body, point).map(drop))?;
    Ok(Vec::new())
}

/// Visits a grid with the last dimension varying fastest.
fn for_each_point(
    step: &mut Step<'_, '_>,
    bounds: &[Vec<scf::Bound>; 3],
    mut visit: impl FnMut(&mut Step<'_, '_>, &[Datum]) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let number = |bound: &scf::Bound| match *bound {
        scf::Bound::Static(number) => Ok(Int::from(number)),
        scf::Bound::Dynamic(value) => (step.machine.datum(value).and_then(Datum::as_int).cloned())
            .ok_or_else(|| step.machine.poisoned(step.op())),
    };
    let [lower, upper, strides] =
        bounds.each_ref().map(|it| it.iter().map(number).collect::<Result<Vec<_>, _>>());
    let lower = lower?;
    let upper = upper?;
    let strides = strides?;
    if lower.len() != strides.len() || upper.len() != strides.len() {
        return Err(step.machine.unsupported(step.op(), "lacks a bound or a step"));
    }
    strides.iter().try_for_each(|stride| check_stride(step, stride))?;
    if lower.iter().zip(&upper).any(|(lower, upper)| lower >= upper) {
        return Ok(());
    }
    let mut point = lower.clone();
    'points: loop {
        visit(step, &point.iter().cloned().map(Datum::Int).collect::<Vec<_>>())?;
        for dimension in (0..point.len()).rev() {
            let next = &point[dimension] + &strides[dimension];
            if next.wrap_signed(64) != next {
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
