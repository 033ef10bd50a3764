//! The edits that only the parser makes.
//!
//! The parser created every handle that it passes, so these edits check nothing. They only change
//! ops that were just created, so they record no edit other than `Edit::OpCreated`.

use crate::{Attr, Block, Ir, Loc, Op, OpName, Type, Value};

/// The text of an op is seldom shorter than this.
const MIN_BYTES_PER_OP: usize = 16;
/// A block seldom has fewer ops than this.
const MIN_OPS_PER_BLOCK: usize = 4;
/// The most ops that room is reserved for in advance.
const MAX_RESERVED_OPS: usize = 1 << 20;

/// The parts of an op without regions or successors, in the form in which they are stored.
pub(crate) struct PlainOp<'a> {
    pub(crate) name: OpName,
    pub(crate) loc: Loc,
    pub(crate) properties: Option<Attr>,
    /// A dictionary that is not empty.
    pub(crate) discardable_attrs: Option<Attr>,
    pub(crate) operands: &'a [Value],
    pub(crate) result_types: &'a [Type],
}

impl Ir {
    /// Makes room for one op on each line. Untouched memory is nearly free, but regrowing copies.
    pub(crate) fn reserve_for_text(&mut self, text: &[u8]) {
        let lines = memchr::memchr_iter(b'\n', text).count();
        let ops = lines.min(text.len() / MIN_BYTES_PER_OP).min(MAX_RESERVED_OPS);
        self.reserve(ops);
        // Each block has a branch, which has extras.
        let blocks = ops.saturating_sub(self.op_count()) / MIN_OPS_PER_BLOCK;
        self.blocks.reserve(blocks);
        self.extras.reserve(blocks);
        self.successors.links.reserve(blocks);
    }

    /// Creates a detached op. Unlike [`create_op`](Self::create_op), it has no attributes to sort
    /// or intern.
    #[inline]
    pub(crate) fn create_plain_op(&mut self, parts: PlainOp<'_>) -> Op {
        let op = self.allocate_op(parts.name, parts.loc, parts.properties, parts.result_types);
        self.ops[op].operands = self.operands.store(op, parts.operands, &mut self.values);
        if parts.discardable_attrs.is_some() {
            self.update_extras(op, |extras| extras.attrs = parts.discardable_attrs);
        }
        op
    }

    /// Puts `op`, which is new and detached, at the end of `block`.
    #[inline]
    pub(crate) fn append_new_op(&mut self, block: Block, op: Op) {
        self.link_op(op, block, None);
    }

    /// Gives `op`, which is new, the location that follows it in the text.
    #[inline]
    pub(crate) fn set_loc_of_new_op(&mut self, op: Op, loc: Loc) {
        self.ops[op].loc = loc;
    }

    /// Gives the top op of a file its [resources](Op::file_resources), each as an attribute.
    pub(crate) fn set_resources(&mut self, op: Op, entries: &[Attr]) {
        let array = self.array_attr(entries);
        self.update_extras(op, |extras| extras.resources = Some(array));
    }
}
