//! `lift-variables` on generated programs.

use regionir::prelude::*;
use regionir::transforms::lift;
use regionir_testkit::{Checker, Datum, Feature, Generator, Interpreter, Site};

use super::dialect::{GetOp, NewOp, SetOp, dialects};

/// Mostly one of two variables at the start of the function, so that loads meet stores. Otherwise
/// any variable in scope.
fn variable(site: &mut Site<'_>) -> Value {
    let entry = site.function().region_at(site, 0).entry(site).unwrap();
    let outer = entry.ops(site).filter_map(|op| op.cast::<NewOp>(site)).take(2);
    let mut known: Vec<Value> = outer.map(|op| op.handle(site)).collect();
    if known.len() < 2 {
        let loc = site.function().loc(site);
        let mut b = site.builder();
        b.set_insertion_point_to_start(entry);
        known.push(b.create::<NewOp>(loc, ()).handle(&b));
    }
    if site.chance(1, 4) {
        let in_scope = site.values_in_scope().into_iter();
        known.extend(in_scope.filter(|value| value.defined_by::<NewOp>(site).is_some()));
    }
    site.choose(&known)
}

/// Prints the variable after the ops that enclose `store`, so that they must carry its value.
fn print_after_nest(site: &mut Site<'_>, store: SetOp) {
    let handle = store.handle(site);
    let region = handle.parent_region(site).unwrap();
    let Some(nest) = store.ancestor_in(site, region).filter(|&nest| nest != *store) else { return };
    let mut print = site.state("t.print");
    let mut b = site.builder();
    b.set_insertion_point_after(nest);
    let value = b.create::<GetOp>(nest.loc(&b), (b.int_type(32), handle)).value(&b);
    print.add_operands([value]);
    b.create_op(&print);
}

fn generator() -> Generator {
    // A program is often focused on the ops with raised weights. Those must include ops with regions.
    generator_of(dialects()).weight("scf.if", 60).weight("scf.for", 30)
}

fn generator_of(dialects: Dialects) -> Generator {
    let ctx = Context::new(dialects);
    Generator::new(&ctx)
        .types([ctx.int_type(32), ctx.bool_type()])
        .without(Feature::EndlessLoops)
        .without(Feature::GuardedPoison)
        .weight("var", 0)
        .hook("new", |site| _ = site.add::<NewOp>(()))
        .hook("get", |site| {
            let handle = variable(site);
            let ty = site.int_type(32);
            let value = site.add::<GetOp>((ty, handle)).value(site);
            // A load that nothing uses would need no slot.
            site.add_op("t.print", &[value], &[]);
        })
        .hook("set", |site| {
            let handle = variable(site);
            let ty = site.int_type(32);
            let value = site.value(ty);
            let store = site.add::<SetOp>((handle, value));
            print_after_nest(site, store);
        })
        .weight("new", 15)
        .weight("get", 60)
        .weight("set", 60)
        .max_functions(1)
}

pub(super) fn interpreter() -> Interpreter {
    Interpreter::new()
        .op("var.new", |step| {
            let handle = step.allocate();
            let ty = step.ir().int_type(32);
            step.store(&handle, ty, Datum::int(step.ir(), ty, 0))?;
            Ok(vec![handle])
        })
        .op("var.get", |step| Ok(vec![step.load(&step.operands()[0], step.result_type(0))?]))
        .op("var.set", |step| {
            step.store(&step.operands()[0], step.operand_type(1), step.operands()[1].clone())?;
            Ok(vec![])
        })
}

#[test]
fn lifting_keeps_the_meaning_of_programs() {
    let summary =
        Checker::new(generator()).interpreter(interpreter()).cases(100).seed(0).check(lift::pass());
    assert!(summary.changed > summary.programs / 2, "{summary:?}");
    assert!(summary.compared_runs > summary.skipped_runs, "{summary:?}");
}

#[test]
fn lifting_through_break_and_continue_keeps_the_meaning_of_programs() {
    let generator = generator_of(crate::edges_by_terminator::dialects())
        .weight("sl", 0)
        .weight("sl.loop", 150)
        .weight("sl.break", 1)
        .weight("sl.continue", 1);
    let gains_slots = |seed: u64| {
        let mut program = generator.generate_seeded(seed);
        let carried = |ir: &Ir, module: Op| -> usize {
            let exits = module.walk(ir).filter(|op| op.name(ir) == "sl.continue");
            exits.map(|exit| exit.operands(ir).len()).sum()
        };
        let before = carried(&program.ir, program.module);
        lift::variables(&mut program.ir, program.module);
        carried(&program.ir, program.module) > before
    };
    assert!((0..100).any(gains_slots));

    let checker = Checker::new(generator).interpreter(interpreter());
    let summary = checker.cases(50).seed(0).check(lift::pass());
    assert!(summary.compared_runs > summary.skipped_runs, "{summary:?}");
}

#[test]
fn the_programs_make_ops_carry_variables() {
    let generator = generator();
    let results = |ir: &Ir, module: Op| -> usize {
        let nests = module.walk(ir).filter(|op| op.regions(ir).len() > 0);
        nests.map(|op| op.results(ir).len()).sum()
    };
    let gains_slots = |&seed: &u64| {
        let mut program = generator.generate_seeded(seed);
        let before = results(&program.ir, program.module);
        lift::variables(&mut program.ir, program.module);
        results(&program.ir, program.module) > before
    };
    let count = (0..50).filter(gains_slots).count();
    assert!(count >= 15, "{count}");
}
