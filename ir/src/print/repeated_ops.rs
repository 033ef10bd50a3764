//! The printer's cache of ops.
//!
//! Two ops with the same signature (name, properties and types) have the same text, apart from the
//! names of values and blocks. So the text of the first is kept as a *template*, with a *hole* for
//! each operand and successor, and later ones are written by filling the holes.

use smallvec::SmallVec;

use super::state::{Hole, OpPrinter, Reference, Survey, Surveyed, Template, WrittenReference};
use crate::analysis::signature_cache::OpSignature;
use crate::{Ir, Op};

/// Longer text is not worth keeping.
const MAX_TEMPLATE_BYTES: usize = 4096;

impl OpPrinter<'_> {
    /// Runs `survey` on an op, unless two ops with its `signature` have been surveyed. By then each of
    /// its nodes counts as used several times, and a further use only adds to the weight.
    pub(super) fn survey_unless_repeated(
        &mut self,
        signature: Option<OpSignature>,
        survey: impl FnOnce(&mut Self),
    ) {
        let Some(signature) = signature else { return survey(self) };
        let state = self.survey_state();
        let earlier = state.surveyed_ops.get(&signature).copied();
        if let Some(Surveyed::Twice { weight }) = earlier {
            state.heavy_weight += weight;
            return;
        }

        let weight_before = state.heavy_weight;
        survey(self);
        let state = self.survey_state();
        let weight = state.heavy_weight - weight_before;
        let surveyed = if earlier.is_some() { Surveyed::Twice { weight } } else { Surveyed::Once };
        state.surveyed_ops.insert(signature, surveyed);
    }

    fn survey_state(&mut self) -> &mut Survey {
        self.printer.survey.as_mut().expect("a survey has begun")
    }

    /// Writes `op` from its name up to its location, if its signature has a template, and says
    /// whether it did.
    #[inline]
    pub(super) fn op_from_cache(&mut self, op: Op, signature: &OpSignature) -> bool {
        let ir = self.ir;
        let Some(template) = self.templates.get(signature) else { return false };
        let p = &mut self.printer;
        if let Some(name) = template.custom_name {
            p.op_name(name, self.default_dialect);
        }

        let operands = &ir.operands.links[ir.ops[op].operands];
        let mut written = 0;
        for &Hole { offset, position } in &template.holes {
            p.bytes(&template.text[written..offset]);
            match operands.get(position) {
                Some(operand) => self.names.write_value(ir, operand.target, p),
                None => {
                    self.names.write_block(ir, op.successor_at(ir, position - operands.len()), p)
                }
            }
            written = offset;
        }
        p.bytes(&template.text[written..]);
        true
    }

    /// Runs `write`, which writes `op` in generic form, or else all that follows its `custom_name`.
    /// With a `signature`, it keeps that text as a template.
    #[inline]
    pub(super) fn cache_text(
        &mut self,
        op: Op,
        signature: Option<OpSignature>,
        custom_name: Option<&'static str>,
        write: impl FnOnce(&mut Self),
    ) {
        let Some(signature) = signature else { return write(self) };
        let start = self.out.len();
        self.recording = Some(SmallVec::new());
        write(self);
        if let Some(references) = self.recording.take()
            && let Some(template) = self.make_template(op, custom_name, start, &references)
        {
            self.templates.insert(signature, template);
        }
    }

    /// Notes that `reference` has been written from `start` on, if a template is being recorded.
    #[inline]
    pub(super) fn record_reference(&mut self, reference: Reference, start: usize) {
        if let Some(references) = &mut self.recording {
            references.push(WrittenReference { reference, span: start..self.printer.out.len() });
        }
    }

    /// The buffer from `start` on, with a hole in place of each of `references`.
    fn make_template(
        &self,
        op: Op,
        custom_name: Option<&'static str>,
        start: usize,
        references: &[WrittenReference],
    ) -> Option<Template> {
        let len = self.out.len() - start;
        if len > MAX_TEMPLATE_BYTES {
            return None;
        }
        let mut text = Vec::with_capacity(len);
        let mut holes = SmallVec::new();
        let mut copied = start;
        for WrittenReference { reference, span } in references {
            let position = only_position(self.ir, op, *reference)?;
            text.extend_from_slice(&self.out[copied..span.start]);
            holes.push(Hole { offset: text.len(), position });
            copied = span.end;
        }
        text.extend_from_slice(&self.out[copied..]);
        Some(Template { custom_name, text: text.into(), holes })
    }
}

/// The position of `reference` among the operands and then the successors of `op`. It is `None` if
/// `op` has it twice, because the text then does not show which use is which.
fn only_position(ir: &Ir, op: Op, reference: Reference) -> Option<usize> {
    let operands = op.operands(ir).map(Reference::Operand);
    let mut all = operands.chain(op.successors(ir).map(Reference::Successor));
    let position = all.position(|other| other == reference)?;
    let is_repeated = all.any(|later| later == reference);
    if is_repeated { None } else { Some(position) }
}
