//! Reading an op by its likeness to an earlier one.
//!
//! Programs repeat few lines, but for the names of values. If an op without regions ends with its
//! line, and only the parser's own code read it, then the rest of that text and the token after it
//! decide all about the op but its operands. So the text is the key to what was made of it.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::ops::{OpParser, OperandName};
use super::tokens::{is_bare, scan, scan_suffix};
use crate::schema::Syntax;
use crate::{Attr, Loc, Op, OpName, OpSchema, Type, Value};

/// Longer lines are seldom repeated.
const MAX_BYTES: usize = 400;
/// Starting afresh at this size keeps the table in the cache.
const MAX_TEMPLATES: usize = 2048;

struct Template {
    name: OpName,
    default_dialect: Option<&'static str>,
    properties: Option<Attr>,
    attrs: Option<Attr>,
    /// For each operand, which name in the text is its own, and its type.
    operands: SmallVec<[(u32, Type); 4]>,
    results: SmallVec<[Type; 4]>,
}

#[derive(Default)]
pub(super) struct Templates {
    known: HashMap<Box<[u8]>, Template>,
    /// The key and the value names of the op that is being read.
    key: Vec<u8>,
    names: Vec<OperandName>,
    /// The names that it has resolved, in the order of its operands.
    pub(super) resolved: Vec<OperandName>,
    /// Where its text ends, if it has a key.
    pub(super) end: Option<usize>,
}

impl Templates {
    /// Call it when the same text may come to mean something else.
    pub(super) fn forget(&mut self) {
        self.known = HashMap::new();
    }
}

/// Appends `text[at..end]` to `key`, or only up to and with its first `%`, whose offset it gives.
/// The stretches are too short for `memchr`, so it goes a word at a time.
#[inline]
fn copy_to_sigil(
    text: &[u8],
    mut at: usize,
    end: usize,
    key: &mut Vec<u8>,
) -> Option<Option<usize>> {
    const ONES: u64 = u64::MAX / 255;
    while at < end {
        let word: &[u8; 8] = text.get(at..)?.first_chunk()?;
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'%'));
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        let found = zeros.trailing_zeros() as usize / 8;
        let room = (end - at).min(8);
        let len = key.len() + room.min(found + 1);
        key.extend_from_slice(word);
        key.truncate(len);
        if found < room {
            return Some(Some(at + found));
        }
        at += room;
    }
    (at == end).then_some(None)
}

impl OpParser<'_> {
    /// Makes the key of the op that starts here, and returns where its text should end.
    #[inline]
    fn make_key(&mut self) -> Option<usize> {
        let text = self.parser.text;
        let mut at = self.parser.pos;
        let mut end = self.parser.line.end;
        if end - at > MAX_BYTES || text[..end].ends_with(b"{") {
            return None;
        }
        end -= usize::from(text[..end].ends_with(b"\r"));
        if !self.relocated.is_empty() && text[..end].ends_with(b")") {
            end =
                memchr::memmem::find(text.get(at..end)?, b" loc(").map_or(end, |found| at + found);
        }
        let Templates { key, names, .. } = &mut self.templates;
        key.clear();
        names.clear();
        while let Some(start) = copy_to_sigil(text, at, end, key)? {
            at = scan_suffix(text, start + 1);
            let len = u32::try_from(at - start).ok().filter(|&len| len > 1)?;
            let mut index = 0;
            if let [b'#', b'0'..=b'9', ..] = text[at..] {
                let digits = &text[at + 1..scan(text, at + 1, |byte| byte.is_ascii_digit())];
                (index, at) = (str::from_utf8(digits).ok()?.parse().ok()?, at + 1 + digits.len());
                // No other key has a line break before its end.
                key.push(b'\n');
            }
            names.push(OperandName { start, len, index });
        }
        key.push(b'\n');
        // An optional part of the op might start with what follows.
        let next = scan(text, end, |byte| byte.is_ascii_whitespace());
        match *text.get(next)? {
            byte @ (b'%' | b'"' | b'}' | b'^') => key.push(byte),
            _ => {
                let word = &text[next..scan(text, next, is_bare)];
                key.extend_from_slice(Some(word).filter(|it| (1..MAX_BYTES).contains(&it.len()))?);
            }
        }
        Some(end)
    }

    /// Reads and creates the op that starts here, if one like it has been read.
    #[inline]
    pub(super) fn op_by_template(&mut self, loc: Loc) -> Option<Op> {
        self.templates.resolved.clear();
        self.templates.end = self.make_key();
        let end = self.templates.end?;
        let template = self.templates.known.get(&self.templates.key[..])?;
        if template.default_dialect != self.default_dialect {
            return None;
        }
        let mut operands = SmallVec::<[Value; 4]>::new();
        for &(hole, ty) in &template.operands {
            let name = self.templates.names[hole as usize];
            // The long way makes stand-ins and reports errors.
            let value = self.names.find(self.ir, self.parser.text, name)?;
            operands.push(Some(value).filter(|it| it.ty(self.ir) == ty)?);
        }
        let ir = &mut *self.ir;
        let op = ir.allocate_op(template.name, loc, template.properties, &template.results);
        ir.ops[op].operands = ir.operands.store(op, &operands, &mut ir.values);
        if template.attrs.is_some() {
            ir.update_extras(op, |extras| extras.attrs = template.attrs);
        }
        self.parser.advance_to(end);
        self.templates.end = None;
        Some(op)
    }

    /// Keeps what `op`, which has just been read the long way and ended at `end`, was made of.
    pub(super) fn keep_template(&mut self, op: Op, is_generic: bool, end: usize) -> Option<()> {
        let ir = &*self.ir;
        let Templates { known, key, names, resolved, end: expected } = &mut self.templates;
        let is_plain = expected.take() == Some(end)
            && op.regions(ir).len() + op.successors(ir).len() == 0
            && [names.len(), resolved.len()] == [op.operands(ir).len(); 2];
        let is_fixed =
            |it: &OpSchema| matches!(it.hooks.syntax, Syntax::Format(it) if it.is_fixed());
        if !is_plain || !(is_generic || op.schema(ir).is_some_and(is_fixed)) {
            return None;
        }
        let mut operands = SmallVec::new();
        for (name, ty) in resolved.iter().zip(op.operand_types(ir)) {
            let whole = |it: &OperandName| (it.start, it.len, it.index);
            operands.push((names.iter().position(|it| whole(it) == whole(name))? as u32, ty));
        }
        let template = Template {
            name: op.op_name(ir),
            default_dialect: self.default_dialect,
            properties: op.properties(ir),
            attrs: ir.extras_of(&ir.ops[op]).attrs,
            operands,
            results: op.result_types(ir).collect(),
        };
        if known.len() == MAX_TEMPLATES {
            known.clear();
        }
        known.insert(key[..].into(), template);
        Some(())
    }
}
