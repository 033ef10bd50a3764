//! The reducer as proptest's shrinker.

use proptest::strategy::ValueTree;

use super::Reducer;
use crate::Program;

/// proptest simplifies after a failure, which accepts the candidate, and complicates after a pass.
impl ValueTree for Reducer {
    type Value = Program;

    fn current(&self) -> Program {
        self.candidate.as_ref().unwrap_or(&self.best).program.clone()
    }

    fn simplify(&mut self) -> bool {
        if self.candidate.is_some() {
            self.accept();
        }
        self.next_candidate().is_some()
    }

    fn complicate(&mut self) -> bool {
        // After the last candidate, going back to the best program is a change too.
        let has_candidate = self.candidate.is_some();
        if has_candidate {
            self.next_candidate();
        }
        has_candidate
    }
}
