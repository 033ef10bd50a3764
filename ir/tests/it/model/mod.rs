//! Random sequences of every edit, on the real `Ir` and on a naive model of it.
//!
//! Where the model says that an edit is misuse, the real one must panic and change nothing.
//! The edits run within random nested transactions, and a rollback must restore the earlier model.

mod edits;
mod naive;
mod pair;
mod transactions;

use std::cell::RefCell;

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::TestRunner;
use regionir_ir::*;

use self::edits::STEPS;
use self::naive::Naive;
use self::pair::Pair;
use crate::support::{new_ir, seeded};

#[test]
fn every_edit_does_what_a_naive_model_does() {
    let outcomes = RefCell::new(HandleSet::new());
    let run = |script: Vec<(u8, [u8; 24])>| {
        let mut pair = Pair {
            ir: new_ir(),
            naive: Naive::default(),
            choices: [0; 24].into_iter(),
            outcomes: HandleSet::new(),
        };
        pair.run(&mut script.into_iter(), 0);
        outcomes.borrow_mut().extend(pair.outcomes.iter());
        // Whatever state that left, printing it is safe.
        assert!(
            pair.naive.ops.keys().all(|op| op.display(&pair.ir).to_string().contains("\"t.op\"("))
        );
        Ok(())
    };
    TestRunner::new(seeded(200)).run(&vec(any::<(u8, [u8; 24])>(), 0..200), run).unwrap();
    let outcomes = outcomes.into_inner();
    assert!(STEPS.iter().all(|&(name, _)| outcomes.contains((name, true))), "{outcomes:?}");
    assert!(["commit", "fail", "panic"].iter().all(|&ending| outcomes.contains((ending, true))));
    assert_eq!(outcomes.iter().filter(|(_, is_allowed)| !is_allowed).count(), 12, "{outcomes:?}");
}
