//! Counting the references to symbols while ops are added and erased.

use regionir_ir::{HandleMap, Ir, Op, SymbolTables};

use super::references::{References, Target};

/// How many references each symbol has from the ops that were counted.
///
/// Each call counts. A reference within a larger attribute counts once, however many ops share that
/// attribute. So a function that has a call and a count of one has no other reference.
#[derive(Default)]
pub(crate) struct UseCounts {
    references: References,
    counts: HandleMap<Target, isize>,
}

impl UseCounts {
    /// The number of references to `symbol`.
    pub(crate) fn of(&self, symbol: Op) -> isize {
        self.counts.get(Target::Symbol(symbol)).copied().unwrap_or(0)
    }

    /// Whether an attribute of `op` holds a symbol reference.
    pub(crate) fn is_user(&mut self, ir: &Ir, op: Op) -> bool {
        self.references.is_user(ir, op)
    }

    /// Counts the references of `op` if `change` is 1, and subtracts them if it is -1.
    pub(crate) fn update(&mut self, ir: &Ir, tables: &mut SymbolTables, op: Op, change: isize) {
        let targets = self.references.targets(ir, tables, op);
        for call in targets.calls {
            *self.counts.get_or_insert_with(Target::Symbol(call.function), || 0) += change;
        }

        let mut pending = targets.mentions;
        // An op can gain block arguments after it is counted, so types are never subtracted.
        if change > 0 {
            pending.extend(targets.type_mentions);
        }
        while let Some(target) = pending.pop() {
            let count = self.counts.get_or_insert_with(target, || 0);
            let was_unused = *count == 0;
            *count += change;
            // A group refers to its members for as long as anything refers to the group.
            if let Target::Group(group) = target
                && (was_unused || *count == 0)
            {
                pending.extend(&self.references.members()[group]);
            }
        }
    }
}
