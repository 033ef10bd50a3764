//! A cache from the text of an op to the parsed op.
//!
//! Apart from the names of values, programs have few distinct lines. Suppose that an op has no
//! regions or successors, ends with its line, and has a self-contained syntax. Then its text and the
//! token after it decide everything about the op except its operands. So the *key* of an op is that
//! text without the names of values, and that token:
//!
//! ```text
//! %2 = arith.addi %0, %1#1 : i32      the key is "arith.addi %, %\n : i32\n%"
//! %3 = ...
//! ```
//!
//! For each op, the parser calls [`LineCache::begin_op`] and [`LineCache::get`]. After a miss it
//! reads the op by its syntax, and offers the result to [`LineCache::insert`].

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::operands::OperandName;
use crate::lexical::{decimal, is_bare, scan, scan_digits, scan_suffix};
use crate::{Attr, Ir, Op, OpName, Type, Value};

/// Longer lines are seldom repeated.
const MAX_LINE_BYTES: usize = 400;
/// The table is emptied at this size, so that it stays in the processor's cache.
const MAX_ENTRIES: usize = 7168;

pub(crate) struct CachedOp {
    pub(crate) name: OpName,
    pub(crate) properties: Option<Attr>,
    pub(crate) discardable_attrs: Option<Attr>,
    /// The default dialect of the region in which the op was read.
    pub(crate) default_dialect: Option<&'static str>,
    pub(crate) operands: SmallVec<[CachedOperand; 4]>,
    pub(crate) result_types: SmallVec<[Type; 4]>,
}

pub(crate) struct CachedOperand {
    /// The position of its name among the value names in the op's text.
    pub(crate) name_position: u32,
    pub(crate) ty: Type,
}

#[derive(Default)]
pub(crate) struct LineCache {
    by_key: HashMap<Box<[u8]>, CachedOp>,
    /// Whether keys stop before a trailing `loc(...)`.
    skips_locs: bool,
    /// The key of the current op.
    key: Vec<u8>,
    /// Where the text of the current op should end, if it has a key.
    expected_end: Option<usize>,
    /// The value names of the current op, in the order of its text.
    names: Vec<OperandName>,
    /// The names that the parser has resolved so far, each with its value.
    resolved: Vec<(OperandName, Value)>,
}

impl LineCache {
    /// Makes the op at `start` the current one. Its line ends at `line_end`.
    #[inline]
    pub(crate) fn begin_op(&mut self, text: &[u8], start: usize, line_end: usize) {
        self.resolved.clear();
        self.expected_end = None;
        if line_end - start > MAX_LINE_BYTES || text[..line_end].ends_with(b"{") {
            return;
        }
        let end = if text[..line_end].ends_with(b"\r") { line_end - 1 } else { line_end };
        let end = if self.skips_locs { start_of_loc(text, start, end) } else { end };
        if start < end && self.make_key(text, start, end) && self.add_next_token(text, end) {
            self.expected_end = Some(end);
        }
    }

    /// The earlier op that has the key of the current one.
    #[inline]
    pub(crate) fn get(&self) -> Option<&CachedOp> {
        self.expected_end.and_then(|_| self.by_key.get(&self.key[..]))
    }

    /// The name that the current op has for `operand`.
    #[inline]
    pub(crate) fn name_of(&self, operand: &CachedOperand) -> OperandName {
        self.names[operand.name_position as usize]
    }

    /// Finishes the current op after a hit, and returns where its text ends.
    #[inline]
    pub(crate) fn finish_hit(&mut self) -> usize {
        self.expected_end.take().expect("an op that was found has a key")
    }

    /// Notes that the parser has resolved `name` to `value`, for the current op.
    #[inline]
    pub(crate) fn note_operand(&mut self, name: OperandName, value: Value) {
        if self.expected_end.is_some() {
            self.resolved.push((name, value));
        }
    }

    /// Notes that the text has locations. From now on keys leave out the trailing location, since
    /// locations seldom repeat.
    #[inline]
    pub(crate) fn note_loc(&mut self) {
        self.skips_locs = true;
    }

    /// Finishes the current op after a miss, and says whether its key covers exactly its text,
    /// which ended at `end`.
    #[inline]
    pub(crate) fn finish_miss(&mut self, end: usize) -> bool {
        self.expected_end.take() == Some(end)
    }

    /// Caches `op` under the current key, if each of its value names stands for exactly one operand.
    pub(crate) fn insert(&mut self, ir: &Ir, op: Op, default_dialect: Option<&'static str>) {
        let operand_count = op.operands(ir).len();
        if self.names.len() != operand_count || self.resolved.len() != operand_count {
            return;
        }
        let mut operands = SmallVec::new();
        for value in op.operands(ir) {
            let Some(position) = self.only_name_position(value) else { return };
            operands.push(CachedOperand { name_position: position as u32, ty: value.ty(ir) });
        }

        if self.by_key.len() == MAX_ENTRIES {
            self.by_key.clear();
        }
        let cached = CachedOp {
            name: op.op_name(ir),
            properties: op.properties(ir),
            discardable_attrs: ir.extras_of(&ir.ops[op]).attrs,
            default_dialect,
            operands,
            result_types: op.result_types(ir).collect(),
        };
        self.by_key.insert(self.key[..].into(), cached);
    }

    /// The position of the only name that was resolved to `value`. A parser may resolve the names in
    /// any order, so with two names for one value it is unknown which operand has which.
    fn only_name_position(&self, value: Value) -> Option<usize> {
        let mut names = self.resolved.iter().filter(|&&(_, resolved)| resolved == value);
        let (name, _) = names.next()?;
        let position = self.names.iter().position(|other| other == name);
        position.filter(|_| names.next().is_none())
    }

    /// Empties the cache. Call it when the same text may come to mean something else.
    pub(crate) fn clear(&mut self) {
        // Replace the table: clearing it in place is O(capacity), and a file can have many aliases.
        self.by_key = HashMap::new();
    }

    /// Divides `text[start..end]` into the key and the value names, and says whether that worked.
    #[inline]
    fn make_key(&mut self, text: &[u8], start: usize, end: usize) -> bool {
        self.key.clear();
        self.names.clear();
        let mut at = start;
        while let Some(length) = memchr::memchr(b'%', &text[at..end]) {
            let sigil = at + length;
            self.key.extend_from_slice(&text[at..=sigil]);
            at = scan_suffix(text, sigil + 1);
            if at == sigil + 1 || at > end {
                return false;
            }
            let mut name = OperandName { start: sigil, len: (at - sigil) as u32, index: 0 };

            if let [b'#', b'0'..=b'9', ..] = text[at..] {
                let digits_start = at + 1;
                at = scan_digits(text, digits_start);
                let Some(index) = decimal(&text[digits_start..at]) else { return false };
                name.index = index;
                // A line break, which cannot occur within a line, keeps the key of `%a#0 #1` apart
                // from `%a #1`.
                self.key.push(b'\n');
            }
            self.names.push(name);
        }
        self.key.extend_from_slice(&text[at..end]);
        self.key.push(b'\n');
        true
    }

    /// Adds the start of the token after `end` to the key, because an optional part of the op might
    /// begin with that token. It says whether the token is one that can follow an op.
    #[inline]
    fn add_next_token(&mut self, text: &[u8], end: usize) -> bool {
        let start = scan(text, end, |byte| byte.is_ascii_whitespace());
        if let Some(&first @ (b'%' | b'"' | b'}' | b'^')) = text.get(start) {
            self.key.push(first);
            return true;
        }
        let word = &text[start..scan(text, start, is_bare)];
        if word.is_empty() || word.len() >= MAX_LINE_BYTES {
            return false;
        }
        self.key.extend_from_slice(word);
        true
    }
}

/// Where the trailing location of the op in `text[start..end]` seems to start, or else `end`.
#[inline]
fn start_of_loc(text: &[u8], start: usize, end: usize) -> usize {
    let line = &text[start..end.max(start)];
    if !line.ends_with(b")") {
        return end;
    }
    memchr::memmem::find(line, b" loc(").map_or(end, |offset| start + offset)
}
