//! A dialect whose regions end in several kinds of terminator, through the generator, the
//! interpreter, the reducer and every general pass.

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir::transforms::patterns::region_flow;
use regionir::transforms::{capture, slots};
use regionir_testkit::{Checker, Feature, Generator, Halt, Interpreter, Program, reduce};

use crate::generate::run_main;

/// Runs its body until it is left. The results are independent of the arguments.
#[op("sl.loop", recursive_effects, implements(RegionFlow, Loop))]
struct LoopOp {
    inits: Vec<Operand>,
    #[ty(= I1)]
    flag: OpResult,
    values: Vec<OpResult>,
    body: Region,
}

impl RegionFlow for LoopOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        vec![
            Edge::enter(body),
            Edge::between(body, body).from_terminator::<ContinueOp>(),
            Edge::exit(body).from_terminator::<BreakOp>(),
        ]
    }

    fn next(&self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Option<Place> {
        (from == Place::Op).then(|| Place::Region(self.body(ir)))
    }
}

impl Loop for LoopOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body(ir)]
    }
}

/// A loop in which all terminators pass the same types, so that only their names tell them apart.
#[op("sl.cycle", recursive_effects, implements(RegionFlow))]
struct CycleOp {
    inits: Vec<Operand>,
    #[ty(= inits)]
    results: Vec<OpResult>,
    body: Region,
}

impl RegionFlow for CycleOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        vec![
            Edge::enter(body),
            Edge::between(body, body).from_terminator::<ContinueOp>(),
            Edge::exit(body).from_terminator::<BreakOp>(),
            Edge::between(body, body).operands(1..).from_terminator::<BreakIfOp>(),
            Edge::exit(body).operands(1..).from_terminator::<BreakIfOp>(),
        ]
    }

    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        let leaves = from != Place::Op && operands[0]?.as_bool(ir)?;
        Some(if leaves { Place::Op } else { Place::Region(self.body(ir)) })
    }
}

#[op("sl.break", pure, terminator, parent(LoopOp, CycleOp))]
struct BreakOp {
    values: Vec<Operand>,
}

#[op("sl.continue", pure, terminator, parent(LoopOp, CycleOp))]
struct ContinueOp {
    values: Vec<Operand>,
}

/// Is a `break` if the condition holds, and otherwise a `continue`.
#[op("sl.break_if", pure, terminator, parent(CycleOp))]
struct BreakIfOp {
    #[ty(= I1)]
    condition: Operand,
    values: Vec<Operand>,
}

fn generator() -> Generator {
    let loops = Dialect::new("sl").op::<LoopOp>().op::<CycleOp>();
    let sl = loops.op::<BreakOp>().op::<ContinueOp>().op::<BreakIfOp>();
    Generator::new(&Context::new(dialects::standard().with(sl))).weight("sl", 60)
}

fn loops(ir: &Ir, root: Op) -> Vec<Op> {
    root.walk(ir).filter(|op| op.is::<LoopOp>(ir) || op.is::<CycleOp>(ir)).collect()
}

#[track_caller]
fn check(generator: Generator, pipeline: impl Into<Pipeline>) {
    let summary = Checker::new(generator).cases(30).seed(0).check(pipeline.into());
    println!("{summary:?}");
    assert!(summary.changed * 10 > summary.programs, "the pass has little to do: {summary:?}");
    assert!(summary.compared_runs > summary.skipped_runs, "most runs show nothing: {summary:?}");
}

fn pipeline(passes: &str) -> Pipeline {
    let registry = pass::builtin().with(dialects::passes());
    Pipeline::parse(&format!("builtin.module({passes})"), &registry).unwrap()
}

macro_rules! passes {
    ($($name:ident: $passes:literal,)*) => {$(
        #[test]
        fn $name() {
            check(generator(), pipeline($passes));
        }
    )*};
}

passes! {
    canonicalize: "canonicalize{region-simplify=aggressive}",
    cse: "cse",
    hoist: "loop-invariant-code-motion",
    sccp: "sccp",
    inline: "inline",
    prune_dead_results: "prune-dead-results",
    remove_dead_values: "remove-dead-values",
    all_in_turn: "sccp,inline,cse,loop-invariant-code-motion,control-flow-sink,remove-dead-values,\
                  convert-scf-to-cf,canonicalize,symbol-dce",
}

/// Ops sink into conditionals, which the loops would otherwise crowd out.
#[test]
fn sink() {
    let generator = generator().weight("memref", 0).weight("arith", 12).weight("scf.if", 120);
    check(generator, pipeline("control-flow-sink"));
}

/// Checks a pass that calls `edit` on each loop, from the inside out.
#[track_caller]
fn check_each_loop(edit: fn(&mut Ir, Op)) {
    check(
        generator(),
        pass::from_fn("edit-loops", "Edits each loop", move |ir, root, _| {
            for op in loops(ir, root).into_iter().rev() {
                if ir.contains(op) {
                    edit(ir, op);
                }
            }
            Ok(())
        }),
    );
}

#[test]
fn simplifying_values_and_inlining_certain_paths() {
    check_each_loop(|ir, op| {
        region_flow::simplify_values(ir, op);
        region_flow::inline_certain_path(&mut OpBuilder::new(ir), op);
    });
}

#[test]
fn adding_slots() {
    check_each_loop(|ir, op| {
        let inits = op.operands(ir).to_vec();
        slots::add_slots(ir, op, &inits).unwrap();
        capture::into_slots(ir, op).unwrap();
    });
}

#[test]
fn outlining_takes_only_regions_with_one_kind_of_terminator() {
    check_each_loop(|ir, op| {
        let body = op.region_at(ir, 0);
        let kinds: HandleSet<_> = body.exits(ir).map(|exit| exit.op_name(ir)).collect();
        let target = &dialects::func::Outlining;
        let outlined = regionir::transforms::outline::region(
            ir,
            body,
            "body",
            target,
            &mut SymbolTables::new(),
        );
        assert!(outlined.is_err() || kinds.len() == 1);
    });
}

/// Whether one loop of `program` has `count` kinds of terminator.
fn has_loop_with_kinds(program: &Program, count: usize) -> bool {
    let ir = &program.ir;
    loops(ir, program.module).into_iter().any(|op| {
        let kinds: HandleSet<_> = op.region_at(ir, 0).exits(ir).map(|op| op.op_name(ir)).collect();
        kinds.len() == count
    })
}

#[test]
fn loops_are_made_with_one_terminator_and_with_all() {
    let generator = generator();
    let programs: Vec<Program> = (0..60).map(|seed| generator.generate_seeded(seed)).collect();
    for program in &programs {
        program.module.verify(&program.ir).unwrap();
    }
    for count in 1..=3 {
        let found = programs.iter().filter(|program| has_loop_with_kinds(program, count)).count();
        assert!(found >= 3, "{found} programs have a loop with {count} kinds of terminator");
    }
}

#[test]
fn most_loops_end() {
    let generator = generator().without(Feature::EndlessLoops);
    let is_endless = |program: &Program| {
        let outcome = run_main(&Interpreter::new(), program, 0).outcome;
        matches!(outcome, Err(Halt::NeverEnds | Halt::OutOfFuel))
    };
    let endless = (0..100).map(|seed| generator.generate_seeded(seed)).filter(is_endless).count();
    assert!(endless <= 5, "{endless} of 100 programs do not end");
}

#[test]
fn the_reducer_keeps_the_terminator_that_matters() {
    let generator = generator();
    let mut programs = (0..).map(|seed| generator.generate_seeded(seed));
    let program = programs.find(|program| has_loop_with_kinds(program, 3)).unwrap();
    for name in [BreakOp::NAME, ContinueOp::NAME, BreakIfOp::NAME] {
        let small = reduce(program.clone(), |candidate| {
            candidate.module.verify(&candidate.ir).unwrap();
            candidate.module.walk(&candidate.ir).any(|op| op.name(&candidate.ir) == name)
        });
        assert!(small.module.walk(&small.ir).count() <= 8, "{small}");
    }
}
