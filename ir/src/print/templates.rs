//! Writing a plain op from the text of an earlier one with the same signature.

use smallvec::SmallVec;

use super::ops::OpPrinter;
use crate::schema::Syntax;
use crate::signature::{MAX_OPERANDS, OpSignature};
use crate::{Block, Op, Value};

/// The text of an op without its operands and successors, and in custom form without its name.
pub(super) struct Template {
    text: Box<[u8]>,
    /// Where in `text` something goes, and its position among the operands and then the successors.
    holes: SmallVec<[(usize, usize); MAX_OPERANDS]>,
}

/// What a hole is left for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Filling {
    Operand(Value),
    Successor(Block),
}

/// Longer text is not worth keeping.
const MAX_BYTES: usize = 512;

impl OpPrinter<'_> {
    /// Writes `op` as `write` does in `syntax`.
    #[inline]
    pub(super) fn through_template(
        &mut self,
        op: Op,
        syntax: Syntax,
        write: impl FnOnce(&mut Self),
    ) {
        let ir = self.ir;
        let data = &self.ir.ops[op];
        let Some(signature) =
            OpSignature::of(ir, data, |_| {}).filter(|_| !self.definitions.is_surveying())
        else {
            return write(self);
        };
        if let Some(template) = self.templates.get(&signature) {
            let out = &mut self.printer;
            let operands = &ir.operands.links[data.operands];
            let mut done = 0;
            for &(end, position) in &template.holes {
                out.bytes(&template.text[done..end]);
                match operands.get(position) {
                    Some(operand) => self.names.write_value(ir, operand.target, out),
                    None => {
                        let block = op.successor_at(ir, position - operands.len());
                        self.names.write_block(ir, block, out);
                    }
                }
                done = end;
            }
            out.bytes(&template.text[done..]);
            return;
        }
        if !matches!(syntax, Syntax::Generic)
            && !matches!(syntax, Syntax::Format(it) if it.is_fixed())
        {
            return write(self);
        }
        let start = self.out.len();
        self.fillings = Some(SmallVec::new());
        write(self);
        let written = self.fillings.take();
        if let Some(template) = written.and_then(|written| self.template(op, start, &written)) {
            self.templates.insert(signature, template);
        }
    }

    fn template(
        &self,
        op: Op,
        mut done: usize,
        written: &[(usize, usize, Filling)],
    ) -> Option<Template> {
        let capacity = Some(self.out.len() - done).filter(|&len| len <= MAX_BYTES)?;
        let mut text = Vec::with_capacity(capacity);
        let mut holes = SmallVec::new();
        let operands = op.operands(self.ir).map(Filling::Operand);
        let fillings = operands.chain(op.successors(self.ir).map(Filling::Successor));
        for &(start, end, filling) in written {
            // An op that uses something twice does not show which hole is for which use.
            let mut places = fillings.clone().enumerate().filter(|it| it.1 == filling);
            let (position, _) = places.next().filter(|_| places.next().is_none())?;
            text.extend_from_slice(&self.out[std::mem::replace(&mut done, end)..start]);
            holes.push((text.len(), position));
        }
        text.extend_from_slice(&self.out[done..]);
        Some(Template { text: text.into(), holes })
    }
}
