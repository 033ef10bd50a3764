//! Editing ops on threads, and applying the results that one thread would have given too.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::scratch::{Change, Outcome, Scratch, Subject};
use crate::walk::threads::Units;
use crate::{Block, Diagnostic, Edit, HandleSet, Ir, Op, Result, SymbolTables, Threads};

/// What [`Ir::edit_on_threads`] has done.
#[derive(Debug, Default)]
#[must_use]
#[non_exhaustive]
pub struct Edited {
    /// How many of the ops, from the first on, are edited. The others are unchanged.
    pub count: usize,
    /// What those edits have returned, in order.
    pub warnings: Vec<Diagnostic>,
}

/// The outcomes of the first ops of a part.
struct Attempts {
    outcomes: Vec<Outcome>,
    /// Whether there is one for each op.
    are_complete: bool,
}

impl Ir {
    /// Runs `edit` on as many of `ops` as it can, on the [threads](Self::threads) of
    /// the context. The caller then runs `edit` on the other ops, in order. The IR and the order of
    /// its uses end up as if one thread had done all of it, and whatever is not erased keeps its handle.
    ///
    /// `edit` gets a copy of the op in another `Ir`, with tables in which to look up the symbols of
    /// the module, and returns its warnings. It must have no other effect and use no handle of this
    /// `Ir`, because an attempt may be discarded.
    ///
    /// This stops before the first op that repeats or is in another block, or for which `edit`:
    ///
    /// - fails or panics;
    /// - reads a region of another op of the module;
    /// - changes anything but the contents of its op's regions, or leaves something detached.
    ///
    /// It edits nothing in these cases:
    ///
    /// - The first op is not directly in a large top module.
    /// - An op of that module has operands, results or successors.
    /// - An op of that module has regions, and is not isolated from above.
    /// - An [`EditCursor`](crate::EditCursor) or a [`RewriteLog`](crate::RewriteLog) is in use.
    /// - The program aborts on a panic.
    ///
    /// ```
    /// use regionir::dialects;
    /// use regionir::prelude::*;
    /// use regionir::transforms::cse;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// ir.set_threads(4.try_into().unwrap());
    /// let module = ir.parse("func.func @f() { %unused = arith.constant true  return }")?;
    /// let functions = Vec::from_iter(module.body(&ir).ops(&ir));
    /// let edited = ir.edit_on_threads(&functions, |ir, function, _| {
    ///     cse::run(ir, function);
    ///     Ok(Vec::new())
    /// });
    /// for &function in &functions[edited.count..] {
    ///     cse::run(&mut ir, function);
    /// }
    /// assert_eq!(module.walk(&ir).count(), 3);
    /// # Ok::<(), Diagnostic>(())
    /// ```
    #[doc(alias = "parallelForEach")]
    pub fn edit_on_threads(
        &mut self,
        ops: &[Op],
        edit: impl Fn(&mut Ir, Op, &mut SymbolTables) -> Result<Vec<Diagnostic>> + Sync,
    ) -> Edited {
        self.edit_units(ops, &edit)
    }

    /// The body of `edit_on_threads`. It is not generic, so it is compiled once.
    fn edit_units(&mut self, ops: &[Op], edit: EditFn<'_>) -> Edited {
        let mut edited = Edited::default();
        if !Threads::ARE_ENABLED {
            return edited;
        }
        let Some((block, units)) = self.units_to_edit(ops) else { return edited };

        let mut outcomes = Vec::with_capacity(ops.len());
        // The error only stops the threads: `outcomes` says how far they came.
        let _ = units.try_each_part(
            || None,
            |scratch, part| attempt_part(scratch, || Scratch::new(self, block), part, edit),
            |attempts| {
                outcomes.extend(attempts.outcomes);
                if attempts.are_complete { Ok(()) } else { Err(()) }
            },
        );
        edited.count = outcomes.len();
        for outcome in outcomes {
            self.apply(outcome, &mut edited.warnings);
        }
        edited
    }

    /// The first of `ops` as units, with the block that holds them, if threads can edit them.
    fn units_to_edit(&self, ops: &[Op]) -> Option<(Block, Units)> {
        // Reading a hidden region unwinds.
        if ops.len() < 2 || !cfg!(panic = "unwind") {
            return None;
        }
        if self.record.has_readers() || self.rewrite_log.is_some() {
            return None;
        }
        let block = ops[0].parent_block(self)?;
        let units = Units::of(self, block)?;
        let module = block.parent_op(self)?;
        let is_only_block = module.regions(self).len() == 1
            && module.region_at(self, 0).only_block(self).is_some()
            && block.arguments(self).is_empty();
        let mut seen = HandleSet::new();
        let is_new_sibling = |op: &&Op| op.parent_block(self) == Some(block) && seen.insert(**op);
        let siblings = &ops[..ops.iter().take_while(is_new_sibling).count()];
        (is_only_block && siblings.len() > 1).then(|| (block, units.limited_to(siblings)))
    }

    fn apply(&mut self, outcome: Outcome, warnings: &mut Vec<Diagnostic>) {
        let mut new_ops = Vec::new();
        if let Some(Change { body, reused, erased }) = outcome.change {
            let regions = Vec::from_iter(outcome.op.regions(self));
            self.clear_body(&regions, &erased, &reused);
            new_ops = body.write(self, &regions, &reused).ops;
            // This advances the revision.
            self.record.note(Edit::OpChanged(outcome.op));
        }
        for mut warning in outcome.warnings {
            for (op, subject) in warning.diagnostic.ops_mut().into_iter().zip(warning.subjects) {
                *op = match subject {
                    Subject::Nothing => None,
                    Subject::Existing(op) => Some(op),
                    Subject::Created(position) => Some(new_ops[position]),
                };
            }
            warnings.push(warning.diagnostic);
        }
    }
}

type EditFn<'a> = &'a (dyn Fn(&mut Ir, Op, &mut SymbolTables) -> Result<Vec<Diagnostic>> + Sync);

/// Attempts the ops of `part` in order. `kept` holds the thread's `Scratch` while that is usable.
fn attempt_part<'a>(
    kept: &mut Option<Scratch<'a>>,
    new_scratch: impl FnOnce() -> Scratch<'a>,
    part: &[Op],
    edit: EditFn<'_>,
) -> Attempts {
    let mut scratch = kept.take().unwrap_or_else(new_scratch);
    let mut outcomes = Vec::with_capacity(part.len());
    for &op in part {
        let attempt = catch_unwind(AssertUnwindSafe(|| scratch.attempt(op, edit)));
        let Ok(Some(outcome)) = attempt else { break };
        outcomes.push(outcome);
    }

    // Checking after each op would be quadratic. So if any op has changed the module, the whole part
    // is discarded.
    if !scratch.is_module_unchanged() {
        outcomes.clear();
    }
    let are_complete = outcomes.len() == part.len();
    if are_complete {
        *kept = Some(scratch);
    }
    Attempts { outcomes, are_complete }
}
