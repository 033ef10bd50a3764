//! Making an op from the line cache, and filling that cache. `state/line_cache.rs` explains it.

use smallvec::SmallVec;

use super::state::OpParser;
use crate::edit::parsing::PlainOp;
use crate::{Loc, Op, OpSchema, Value};

impl OpParser<'_> {
    /// Reads and creates the op that starts here, if the cache has one with the same text.
    #[inline]
    pub(super) fn op_from_line_cache(&mut self, loc: Loc) -> Option<Op> {
        let text = self.parser.text;
        self.line_cache.begin_op(text, self.parser.pos, self.parser.line_end());
        let cached = self.line_cache.get()?;
        if cached.default_dialect != self.default_dialect {
            return None;
        }

        // A forward use or a wrong type counts as a miss, and is dealt with by the full parser.
        let mut values = SmallVec::<[Value; 4]>::new();
        for operand in &cached.operands {
            let value = self.values.find(self.ir, text, self.line_cache.name_of(operand))?;
            if value.ty(self.ir) != operand.ty {
                return None;
            }
            values.push(value);
        }

        let op = self.ir.create_plain_op(PlainOp {
            name: cached.name,
            loc,
            properties: cached.properties,
            discardable_attrs: cached.discardable_attrs,
            operands: &values,
            result_types: &cached.result_types,
        });
        let end = self.line_cache.finish_hit();
        self.advance_to(end);
        Some(op)
    }

    /// Caches `op`, which has just been read from `start` on, if its text fully determines it.
    pub(super) fn offer_to_line_cache(&mut self, op: Op, start: usize) {
        if !self.line_cache.finish_miss(self.parser.prev_end) {
            return;
        }
        let ir = &*self.ir;
        if op.regions(ir).len() > 0 || op.successors(ir).len() > 0 {
            return;
        }
        let is_generic = self.parser.byte_at(start) == b'"';
        if is_generic || op.schema(ir).is_some_and(OpSchema::has_self_contained_syntax) {
            self.line_cache.insert(ir, op, self.default_dialect);
        }
    }
}
