//! Running a script of edits within random nested transactions.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use regionir_ir::*;

use super::edits::STEPS;
use super::naive::Naive;
use super::pair::Pair;
use crate::support::new_ir;

/// For each step, a byte that picks its kind and the bytes that decide the rest.
type Script = std::vec::IntoIter<(u8, [u8; 24])>;

/// The payload of the panic that ends a transaction on purpose.
struct Abort;

/// What the naive model does not know of an `Ir`, and a rollback must restore too.
#[derive(Debug, PartialEq)]
struct Details {
    revision: u64,
    value_uses: Vec<Vec<Use>>,
    block_uses: Vec<Vec<(Op, usize)>>,
    value_locs: Vec<Loc>,
}

impl Details {
    fn of(ir: &Ir, naive: &Naive) -> Self {
        Self {
            revision: ir.revision(),
            value_uses: naive.types.keys().map(|value| value.uses(ir).collect()).collect(),
            block_uses: naive.blocks.keys().map(|block| block.uses(ir).collect()).collect(),
            value_locs: naive.types.keys().map(|value| value.loc(ir)).collect(),
        }
    }
}

impl Pair {
    /// Runs the steps of `script`, until it runs out or ends the innermost of `depth` transactions.
    pub(super) fn run(&mut self, script: &mut Script, depth: usize) {
        while let Some((kind, choices)) = script.next() {
            self.choices = choices.into_iter();
            match kind {
                0..16 => self.transaction(script, depth),
                16..32 if depth > 0 => return,
                _ => {
                    let (name, step) = STEPS[usize::from(kind) % STEPS.len()];
                    let outcome = step(self);
                    self.outcomes.extend(outcome.map(|is_allowed| (name, is_allowed)));
                }
            }
            self.naive.compare(&self.ir);
        }
    }

    /// Runs the next steps in a transaction, which commits, fails or panics.
    fn transaction(&mut self, script: &mut Script, depth: usize) {
        let ending = ["commit", "commit", "fail", "panic"][self.below(4)];
        let before = self.naive.clone();
        let details = Details::of(&self.ir, &before);
        let snapshot = self.ir.clone();
        before.compare(&snapshot);

        // The steps work on `self.ir`, so the transaction lends its `Ir` to that field.
        let mut owned = std::mem::replace(&mut self.ir, new_ir());
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            owned.transaction(|ir| {
                std::mem::swap(ir, &mut self.ir);
                self.run(script, depth + 1);
                std::mem::swap(ir, &mut self.ir);
                if ending == "panic" {
                    resume_unwind(Box::new(Abort));
                }
                ending == "commit"
            })
        }));
        self.ir = owned;
        if let Err(payload) = outcome
            && !payload.is::<Abort>()
        {
            resume_unwind(payload);
        }
        self.outcomes.insert((ending, true));
        if ending == "commit" {
            return;
        }

        let undone = std::mem::replace(&mut self.naive, before);
        let Self { ir, naive, .. } = self;
        assert_eq!(Details::of(ir, naive), details);
        assert_eq!(Details::of(&snapshot, naive), details);
        assert!(undone.ops.keys().all(|op| ir.contains(op) == naive.ops.contains_key(op)));
        assert!(undone.types.keys().all(|key| ir.contains(key) == naive.types.contains_key(key)));
        assert!(undone.blocks.keys().all(|key| ir.contains(key) == naive.blocks.contains_key(key)));
        assert!(
            undone.regions.keys().all(|key| ir.contains(key) == naive.regions.contains_key(key))
        );
    }
}
