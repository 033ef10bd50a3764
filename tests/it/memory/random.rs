//! The transforms keep the behaviour of random programs. `PROPTEST_CASES` sets how many.

use regionir::dialects::{self, scf_to_cf};
use regionir::prelude::*;
use regionir::transforms::{hoist, memory};

use super::{evaluator, generator};

type Transform = fn(&mut Ir, ModuleOp) -> bool;

/// Checks `transforms`, and that each has something to do in a tenth of the programs.
fn check(transforms: &[Transform]) {
    let case_count = std::env::var("PROPTEST_CASES").map_or(60, |cases| cases.parse().unwrap());
    let context = Context::new(dialects::standard());
    let mut changed_counts = vec![0; transforms.len()];
    let mut compared_count = 0;
    for seed in 0..case_count {
        let mut ir = Ir::new(&context);
        let text = generator::program(seed);
        let module = ir.parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        if seed % 3 == 0 {
            scf_to_cf::run(&mut ir, module).unwrap();
        }
        let expected: Vec<_> = (0..9).map(|input| evaluator::run(&ir, module, input)).collect();
        let accesses = |ir: &Ir| -> Vec<_> {
            let ops = module.walk(ir).filter(|op| op.dialect_name(ir) == "memref");
            ops.filter(|op| !op.is_effect_free(ir)).map(|op| op.parent_block(ir)).collect()
        };
        for (transform, changed_count) in transforms.iter().zip(&mut changed_counts) {
            let before = accesses(&ir);
            transform(&mut ir, module);
            module.verify(&ir).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{text}"));
            *changed_count += u64::from(accesses(&ir) != before);
        }
        for (input, expected) in (0..).zip(expected).filter(|(_, outcome)| outcome.is_ok()) {
            compared_count += 1;
            let is_same = evaluator::run(&ir, module, input) == expected;
            assert!(is_same, "seed {seed}, input {input}:\n{text}\n{}", module.display(&ir));
        }
    }
    assert!(compared_count > case_count * 4, "most runs are undefined: {compared_count}");
    assert!(changed_counts.iter().all(|&count| count * 10 > case_count), "{changed_counts:?}");
}

#[test]
fn forwarding() {
    check(&[memory::forward_stores]);
}

#[test]
fn dead_stores() {
    check(&[memory::remove_dead_stores]);
}

#[test]
fn hoisting() {
    check(&[hoist::invariant_ops]);
}

#[test]
fn all_in_turn() {
    check(&[
        hoist::invariant_ops,
        memory::forward_stores,
        memory::remove_dead_stores,
        memory::remove_dead_allocations,
    ]);
}
