//! A generator as a proptest strategy.

use proptest::prelude::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::reducer::Reducer;
use crate::{Generator, Program};

/// A generator is a proptest strategy, whose failing programs shrink as [`Reducer`] says.
///
/// ```
/// use proptest::prelude::*;
/// use regionir::{Context, dialects, transforms::cse};
/// use regionir_testkit::Generator;
///
/// let programs = Generator::new(&Context::new(dialects::standard()));
/// proptest!(ProptestConfig::with_cases(10), |(mut program in programs)| {
///     let before = program.op_count();
///     cse::run(&mut program.ir, program.module);
///     prop_assert!(program.op_count() <= before);
/// });
/// ```
///
/// proptest stops shrinking after four candidates for each case that it was to run, unless you set
/// `max_shrink_iters`. A program may need a few hundred.
impl Strategy for Generator {
    type Tree = Reducer;
    type Value = Program;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let seed = any::<u64>().new_tree(runner)?.current();
        Ok(Reducer::new(self.generate_seeded(seed)))
    }
}
