//! Passing more operands to a given successor of a branch.
//!
//! An index does not say which successor gets an operand, since empty lists of operands all lie at
//! the same index. So these edits first find out which variadic [`Part`] feeds each successor.

use std::ops::Range;

use super::Branch;
use crate::collections::bounds::check_index;
use crate::edit::groups::Part;
use crate::{Ir, Op, Result, Value};

impl Ir {
    /// Makes the [`Branch`] `op` pass `values` to its successor at `index`, after the operands that
    /// it passes already. The caller adds the block's arguments.
    ///
    /// It takes time linear in the operands and successors of `op`. To extend many successors, call
    /// [`extend_successor_operands`](Self::extend_successor_operands) once.
    ///
    /// ```
    /// use regionir::dialects::{self, cf};
    /// use regionir::prelude::*;
    ///
    /// let mut ir = Ir::new(&Context::new(dialects::standard()));
    /// let module =
    ///     ir.parse("func.func @f(%c: i1) { cf.cond_br %c, ^a, ^b  ^a: return  ^b: return }")?;
    /// let branch = module.walk_of::<cf::CondBranchOp>(&ir).next().unwrap();
    /// let condition = branch.condition(&ir);
    /// ir.add_successor_operands(branch, 1, &[condition])?;
    /// ir.add_argument(branch.false_target(&ir), branch.loc(&ir), condition.ty(&ir));
    /// module.verify(&ir)?;
    /// # Ok::<(), Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If `op` is not a [`Branch`], or if the successor's operands cannot grow on their own. They can
    /// if they end with a variadic field, or a part of a `#[split_by]` field, that feeds no other
    /// successor. After an error, nothing has changed.
    ///
    /// # Panics
    ///
    /// If `op` has no such successor.
    #[doc(alias = "SuccessorOperands")]
    #[track_caller]
    pub fn add_successor_operands(
        &mut self,
        op: impl Into<Op>,
        index: usize,
        values: &[Value],
    ) -> Result<()> {
        self.extend_successor_operands(op, &[(index, values.to_vec())])
    }

    /// [`add_successor_operands`](Self::add_successor_operands) for each successor index and list of
    /// values, in one pass over the operands.
    #[track_caller]
    pub fn extend_successor_operands(
        &mut self,
        op: impl Into<Op>,
        additions: &[(usize, Vec<Value>)],
    ) -> Result<()> {
        let op = op.into();
        let mut by_successor = vec![Vec::new(); op.successors(self).len()];
        for (index, values) in additions {
            check_index(*index, by_successor.len(), "successor");
            self.check_values(values);
            by_successor[*index].extend_from_slice(values);
        }
        let Some(branch) = op.interface::<dyn Branch>(self) else {
            return Err(op.error(self, "does not say which operands it passes to its successors"));
        };
        let Some(&any_value) = by_successor.iter().flatten().next() else { return Ok(()) };

        let parts = op.variadic_operand_parts(self);
        let feeding_parts = self.feeding_parts(op, &*branch, &parts, any_value);
        let mut successors_fed = vec![0; parts.len()];
        for &part in feeding_parts.iter().flatten() {
            successors_fed[part] += 1;
        }

        let mut by_part: Vec<&[Value]> = vec![&[]; parts.len()];
        for (index, values) in by_successor.iter().enumerate() {
            match feeding_parts.get(index) {
                _ if values.is_empty() => {}
                Some(&Some(part)) if successors_fed[part] == 1 => by_part[part] = values,
                _ => {
                    let problem = format_args!("cannot pass more operands to successor #{index}");
                    return Err(op.error(self, problem));
                }
            }
        }
        self.extend_parts(op, &parts, &by_part);
        Ok(())
    }

    /// For each successor, the index of the one of `parts` that its operands end with.
    ///
    /// It appends `marker` to every part, so that no two parts end at the same index, asks `branch`
    /// where the operands of each successor end, and undoes the change.
    fn feeding_parts(
        &mut self,
        op: Op,
        branch: &dyn Branch,
        parts: &[Part],
        marker: Value,
    ) -> Vec<Option<usize>> {
        let marker = [marker];
        let mut ranges = Vec::new();
        self.transaction(|ir| {
            ir.extend_parts(op, parts, &vec![marker.as_slice(); parts.len()]);
            ranges = branch.successor_operands(ir);
            false
        });

        // The part at index `k` has moved by `k` markers, and has one itself.
        let ends: Vec<usize> = parts.iter().zip(1..).map(|(part, n)| part.range.end + n).collect();
        let part_of =
            |range: Range<usize>| ends.binary_search(&range.end).ok().filter(|_| !range.is_empty());
        ranges.into_iter().map(part_of).collect()
    }
}
