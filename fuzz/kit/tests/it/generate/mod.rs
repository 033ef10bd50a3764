//! The generator, on the standard dialects.

mod custom_constants;
mod features;
mod own_dialect;

use std::collections::BTreeSet;

use regionir::dialects::{self, func::FuncOp};
use regionir::prelude::*;
use regionir::transforms::lift::{Load, Store};
use regionir_testkit::{Datum, Feature, Generator, Halt, Interpreter, Program, Run};

fn standard() -> Generator {
    Generator::new(&Context::new(dialects::standard()))
}

#[track_caller]
fn verified(program: Program) -> Program {
    if let Err(error) = program.module.verify(&program.ir) {
        panic!("{error}\n{program}");
    }
    program
}

fn programs(generator: &Generator, count: u64) -> impl Iterator<Item = Program> {
    (0..count).map(|seed| verified(generator.generate_seeded(seed)))
}

fn op_names(generator: &Generator, count: u64) -> BTreeSet<String> {
    let names = |program: Program| {
        program
            .module
            .walk(&program.ir)
            .map(|op| op.name(&program.ir).to_owned())
            .collect::<Vec<_>>()
    };
    programs(generator, count).flat_map(names).collect()
}

pub(crate) fn run_main(interpreter: &Interpreter, program: &Program, seed: u64) -> Run {
    let ir = &program.ir;
    let main = program.module.walk_of::<FuncOp>(ir).next().unwrap();
    let (inputs, _) = main.signature(ir);
    let inputs = inputs.iter().zip(seed * 100..);
    let arguments: Vec<_> = inputs.map(|(&ty, seed)| Datum::argument(ir, ty, seed)).collect();
    interpreter.run(ir, main, &arguments)
}

#[test]
fn programs_verify_and_have_every_op() {
    let generator = standard();
    let found = op_names(&generator, 2000);
    let without_weight = ["builtin", "index", "math", "memref", "ub"];
    let dialects =
        generator.context().dialects().filter(|dialect| !without_weight.contains(&dialect.name()));
    let missing: Vec<_> = dialects
        .flat_map(Dialect::ops)
        .map(|schema| schema.name)
        .filter(|&name| !found.contains(name))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
    assert!(!found.contains("builtin.unrealized_conversion_cast"));
}

#[test]
#[ignore = "takes half a minute in a release build"]
fn a_hundred_thousand_programs_verify() {
    assert_eq!(programs(&standard(), 100_000).count(), 100_000);
}

#[test]
fn any_bytes_give_a_program_and_few_give_a_small_one() {
    let generator = standard();
    assert!(verified(generator.generate(&[])).op_count() <= 3);
    let mut state = 1u32;
    for length in (0..40).chain((40..800).step_by(7)) {
        let mut bytes = Vec::new();
        for _ in 0..length {
            // A linear congruential generator.
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            bytes.push((state >> 24) as u8);
        }
        let program = verified(generator.generate(&bytes));
        assert!(length > 20 || program.op_count() < 20, "{program}");
    }
    for byte in (0..=255).step_by(5) {
        verified(generator.generate(&[byte; 2000]));
    }
}

#[test]
fn a_seed_gives_one_program_in_any_context() {
    let texts = || programs(&standard(), 30).map(|program| program.to_string()).collect::<Vec<_>>();
    assert_eq!(texts(), texts());
    assert_eq!(texts().into_iter().collect::<BTreeSet<_>>().len(), 30);
}

#[test]
fn sizes_follow_the_options() {
    let sizes = |generator: Generator, count| {
        let mut sizes: Vec<_> =
            programs(&generator, count).map(|program| program.op_count()).collect();
        sizes.sort();
        sizes
    };
    let default = sizes(standard(), 200);
    assert!(default[10] >= 18 && default[190] <= 90, "{default:?}");
    let large = sizes(standard().ops(2000..=2000), 3);
    assert!(large[0] > 1500 && large[2] < 2500, "{large:?}");

    for program in programs(&standard().max_depth(1).max_functions(2).max_slots(1), 200) {
        let ir = &program.ir;
        let defined =
            program.module.walk_of::<FuncOp>(ir).filter(|function| !function.body(ir).is_empty(ir));
        assert!(defined.count() <= 2, "{program}");
        for op in program.module.walk(ir).filter(|op| op.name(ir) == "scf.for") {
            assert!(op.parent_op(ir).unwrap().is::<FuncOp>(ir), "{program}");
            assert!(op.results(ir).len() <= 1, "{program}");
        }
    }
}

#[test]
fn weights_and_types_choose_the_ops() {
    let names = op_names(&standard().weight("scf", 0).weight("scf.while", 9).weight("cf", 0), 100);
    assert!(names.contains("scf.while") && names.contains("func.call"));
    assert!(!names.iter().any(|name| name == "scf.if" || name.starts_with("cf.")));

    let names = op_names(
        &standard().weight("arith.sitofp", 0).weight("arith.xori", 0).weight("scf.parallel", 0),
        100,
    );
    assert!(!names.contains("arith.sitofp") && !names.contains("arith.xori"));

    let ctx = Context::new(dialects::standard());
    let generator = Generator::new(&ctx).only(["arith.mulf", "arith.muli"]).types([ctx.f32_type()]);
    let expected = ["arith.mulf", "builtin.module", "func.func", "func.return"];
    assert_eq!(op_names(&generator, 50), expected.map(String::from).into());
}

#[test]
fn shaped_types_and_few_dialects_work_too() {
    let ctx = Context::new(dialects::standard());
    let types = [
        "vector<4xi8>",
        "vector<4xf32>",
        "tensor<?xi32>",
        "i128",
        "i3",
        "f16",
        "ui8",
        "vector<[2]xi32>",
        "i0",
        "f4E2M1FN",
        "f8E8M0FNU",
    ];
    let generator = Generator::new(&ctx).types(types.map(|text| ctx.parse_type(text).unwrap()));
    assert!(op_names(&generator, 200).contains("arith.divsi"));

    let no_arith = Dialects::new().with(dialects::func::dialect()).with(dialects::cf::dialect());
    let ctx = Context::new(no_arith.with(dialects::scf::dialect()));
    assert!(op_names(&Generator::new(&ctx), 100).contains("scf.if"));
}

#[test]
fn runs_end_and_most_are_defined() {
    let interpreter = Interpreter::new();
    let count_clean = |generator: Generator| {
        let is_clean = |(program, seed): &(Program, u64)| {
            let run = run_main(&interpreter, program, *seed);
            assert_ne!(run.outcome, Err(Halt::OutOfFuel), "{program}");
            match run.outcome {
                Ok(results) => !results.contains(&Datum::Poison),
                Err(halt) => matches!(halt, Halt::Trap(_)),
            }
        };
        programs(&generator, 300).zip(0..).filter(is_clean).count()
    };
    let standard = || standard().without(Feature::EndlessLoops);
    let clean = count_clean(standard());
    assert!((255..300).contains(&clean), "{clean}");
    assert_eq!(count_clean(standard().without(Feature::Undefined)), 300);
}

#[test]
fn some_runs_provably_never_end() {
    let count = |generator: Generator| {
        let runs =
            programs(&generator, 200).map(|program| run_main(&Interpreter::new(), &program, 0));
        runs.filter(|run| run.outcome == Err(Halt::NeverEnds)).count()
    };
    let endless = count(standard());
    assert!((5..50).contains(&endless), "{endless}");
    assert_eq!(count(standard().without(Feature::EndlessLoops)), 0);
}

#[test]
fn ops_are_added_to_a_region_whose_op_is_incomplete() {
    let generator = standard().only(["scf.while", "arith.divf", "arith.constant"]);
    let has_one = |Program { ir, module, .. }: Program| {
        module
            .walk_of::<dialects::scf::WhileOp>(&ir)
            .any(|while_op| while_op.before(&ir).ops(&ir).any(|op| op.name(&ir) == "arith.divf"))
    };
    assert!(programs(&generator, 30).any(has_one));
}

/// Whether the program uses a load of a variable that another block stores to.
pub(crate) fn crosses_blocks(Program { ir, module, .. }: &Program) -> bool {
    module.walk(ir).any(|op| {
        let Some(load) = op.interface::<dyn Load>(ir) else { return false };
        let is_store_elsewhere = |user: Op| {
            user.interface::<dyn Store>(ir).is_some()
                && user.parent_block(ir) != op.parent_block(ir)
        };
        op.is_used(ir) && load.variable(ir).users(ir).any(is_store_elsewhere)
    })
}

#[test]
fn variables_cross_blocks() {
    let count = programs(&standard(), 300).filter(crosses_blocks).count();
    assert!(count >= 120, "{count} of 300");
}

#[test]
fn most_results_are_used() {
    let mut used = 0;
    let mut all = 0;
    for Program { ir, module, .. } in programs(&standard(), 200) {
        for op in module.walk(&ir).filter(|op| !op.has(&ir, Traits::CONSTANT)) {
            used += op.results(&ir).filter(|result| result.is_used(&ir)).count();
            all += op.results(&ir).len();
        }
    }
    assert!(used * 100 > all * 85, "{used} of {all}");
}
