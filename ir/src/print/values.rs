//! Writing values, block arguments and successors.

use super::naming::needs_no_number;
use super::state::{Names, OpPrinter, Printer, Reference};
use crate::{Block, Ir, Value, Values};

impl Names {
    /// Writes `%name` or `%name#1`.
    #[inline(always)]
    pub(super) fn write_value(&self, ir: &Ir, value: Value, p: &mut Printer<'_>) {
        let Some(name) = self.values.get(value) else {
            p.text("<<UNKNOWN SSA VALUE>>");
            return;
        };
        name.write(&self.texts, &mut p.out);
        if name.is_group {
            p.text("#").number(value.index(ir) - name.first_result as usize);
        }
    }

    /// Writes `^bb1`.
    pub(super) fn write_block(&self, ir: &Ir, block: Block, p: &mut Printer<'_>) {
        match self.blocks.get(block) {
            Some(&number) => p.text("^bb").number(number),
            None if ir.contains(block) && needs_no_number(ir, block) => p.text("^bb0"),
            None => p.text("^INVALIDBLOCK"),
        };
    }
}

/// # Values and successors
impl OpPrinter<'_> {
    /// Writes `%name`.
    #[doc(alias = "printOperand")]
    pub fn value(&mut self, value: Value) -> &mut Self {
        let start = self.out.len();
        self.names.write_value(self.ir, value, &mut self.printer);
        self.record_reference(Reference::Operand(value), start);
        self
    }

    /// Writes values, with commas between.
    #[doc(alias = "printOperands")]
    pub fn values(&mut self, values: impl IntoIterator<Item = Value>) -> &mut Self {
        self.list(values, |p, value| {
            p.value(value);
        })
    }

    /// Writes a block argument as `%name: type`, with its location if those are written.
    #[doc(alias = "printRegionArgument")]
    pub fn argument(&mut self, argument: Value) -> &mut Self {
        self.argument_with(argument, |_| {})
    }

    /// Like [`argument`](Self::argument), with `more` written between the type and the location.
    pub fn argument_with(&mut self, argument: Value, more: impl FnOnce(&mut Self)) -> &mut Self {
        let ir = self.ir;
        self.value(argument).text(": ").ty(argument.ty(ir));
        more(self);
        if self.options.debug_info {
            self.argument_loc(argument.loc(ir));
        }
        self
    }

    /// Writes `^name`.
    #[doc(alias = "printSuccessor")]
    pub fn successor(&mut self, block: Block) -> &mut Self {
        let start = self.out.len();
        self.names.write_block(self.ir, block, &mut self.printer);
        self.record_reference(Reference::Successor(block), start);
        self
    }

    /// Writes `^name`, and then `(%a, %b : i32, i32)` if there are operands.
    #[doc(alias = "printSuccessorAndUseList")]
    pub fn successor_with_operands(&mut self, block: Block, operands: Values<'_>) -> &mut Self {
        self.successor(block);
        if !operands.is_empty() {
            let types = operands.clone().types(self.ir);
            self.text("(").values(operands).text(" : ").types(types).text(")");
        }
        self
    }
}
