//! Changing the order of a value's uses.

use crate::collections::sort::sort;
use crate::{Edit, Ir, Use, Value};

impl Ir {
    /// Makes [`value.uses`](Value::uses) yield `order`. It takes time O(n log n) for n uses.
    ///
    /// The order of uses has no meaning, but it can decide what a pass rewrites first. So a stored
    /// format that is to reproduce a pass's output must keep it.
    ///
    /// ```
    /// # use regionir::{Context, Dialects, Ir, Use};
    /// let mut ir = Ir::new(&Context::new(Dialects::new()));
    /// let module = ir.parse(r#"%x = "t.x"() : () -> i8  "t.use"(%x, %x) : (i8, i8) -> ()"#)?;
    /// let op = module.body(&ir).last_op(&ir).unwrap();
    /// let x = op.operand_at(&ir, 0);
    /// let order = [Use { op, index: 0 }, Use { op, index: 1 }];
    /// ir.set_use_order(x, &order);
    /// assert!(x.uses(&ir).eq(order));
    /// # Ok::<(), regionir::Diagnostic>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If `order` does not list each use of `value` exactly once.
    #[doc(alias = "shuffleUseList")]
    #[track_caller]
    pub fn set_use_order(&mut self, value: Value, order: &[Use]) {
        let mut positions = Vec::with_capacity(order.len());
        for &listed in order {
            assert!(listed.value(self) == value, "the order lists a use of another value");
            positions.push(self.ops[listed.op].operands.start + listed.index as u32);
        }
        let mut unique = positions.clone();
        sort(&mut unique);
        unique.dedup();
        let is_complete = unique.len() == order.len() && order.len() == value.users(self).count();
        assert!(is_complete, "the order must list each use of the value once");
        if value.uses(self).eq(order.iter().copied()) {
            return;
        }

        // Each use moves to the start of the chain, so the first one must move last.
        for &position in positions.iter().rev() {
            self.operands.retarget(position, value, &mut self.values);
        }
        for listed in order {
            self.record.note(Edit::OpChanged(listed.op));
        }
    }
}
