//! Writing the functions of a large module on several threads.

use super::state::{Names, OpPrinter, Printer};
use crate::walk::threads::Units;
use crate::{Block, Op};

impl OpPrinter<'_> {
    /// The ops of `block`, if threads can share the work of writing them. Each op's naming must
    /// have been postponed, so that a thread can name the values of its own ops.
    #[inline]
    pub(super) fn parallel_ops(&self, block: Block) -> Option<Units> {
        let is_postponed = |op: Op| self.names.postponed.contains_key(op);
        // The first op rules out nearly all blocks cheaply.
        if !self.may_use_threads || !block.first_op(self.ir).is_some_and(is_postponed) {
            return None;
        }
        Units::of(self.ir, block).filter(|units| units.ops().iter().copied().all(is_postponed))
    }

    /// Writes the ops of `units`, each on a new line.
    pub(super) fn ops_on_threads(&mut self, units: &Units) {
        let &mut Self { ir, options, indent, default_dialect, .. } = self;
        let postponed = &self.names.postponed;
        let text_of_part = |ops: &[Op]| {
            let mut text = Vec::new();
            let mut append = |bytes: &[u8]| {
                text.extend_from_slice(bytes);
                Ok(())
            };
            let mut p =
                OpPrinter::new(Printer::new(ir, &mut append), ir, options, Names::default());
            p.indent = indent;
            p.default_dialect = default_dialect;
            for &op in ops {
                let counters = *postponed.get(op).expect("the naming of a unit is postponed");
                p.names = Names::new(ir, op, options, counters);
                p.newline().op(op);
            }
            p.printer.finish().expect("writing to a `Vec` cannot fail");
            text
        };

        let printer = &mut self.printer;
        printer.flush();
        if printer.status.is_ok() {
            printer.status = units.try_each_part(text_of_part, |text| (printer.sink)(&text));
        }
    }
}
