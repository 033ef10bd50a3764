//! Naming values and blocks as MLIR does.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::{PrintOptions, Printer};
use crate::parse::tokens::is_suffix;
use crate::storage::paged::PagedMap;
use crate::threads::stands_alone;
use crate::{Block, Ir, Op, Region, Value};

/// `%name`, then `#index` if it is in a group.
#[derive(Clone, Copy)]
pub(super) struct Name {
    /// The text with its `%`. If that is too long, its start in [`Names::texts`].
    bytes: [u8; 12],
    len: u16,
    /// Whether results share the name. A value's index in its group is found from `first`.
    pub(super) is_group: bool,
    pub(super) first: u32,
}

impl Name {
    #[inline]
    fn of_number(mut number: u32) -> Self {
        let mut bytes = [b'%'; 12];
        let len = number.checked_ilog10().unwrap_or(0) as usize + 2;
        for digit in bytes[1..len].iter_mut().rev() {
            (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
        }
        Self { bytes, len: len as u16, is_group: false, first: 0 }
    }

    fn of_span(texts: &[u8], (start, len): (u32, u16)) -> Self {
        let mut bytes = [0; 12];
        match bytes.get_mut(..len.into()) {
            Some(short) => short.copy_from_slice(&texts[start as usize..][..len.into()]),
            None => bytes[..4].copy_from_slice(&start.to_le_bytes()),
        }
        Self { bytes, len, is_group: false, first: 0 }
    }

    #[inline]
    pub(super) fn write(self, names: &Names, out: &mut Vec<u8>) {
        let [a, b, c, d, ..] = self.bytes;
        let len = usize::from(self.len);
        if len > self.bytes.len() {
            return out.extend_from_slice(
                &names.texts[u32::from_le_bytes([a, b, c, d]) as usize..][..len],
            );
        }
        let end = out.len() + len;
        out.extend_from_slice(&self.bytes);
        out.truncate(end);
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

#[derive(Default)]
pub(super) struct Names {
    pub(super) values: PagedMap<Value, Name>,
    pub(super) blocks: PagedMap<Block, u32>,
    texts: Vec<u8>,
    /// The isolated ops whose regions are named only when they are written, while they are in the
    /// cache, with the counters to start from.
    pub(super) postponed: PagedMap<Op, Counters>,
}

struct Namer<'a> {
    ir: &'a Ir,
    options: PrintOptions,
    names: Names,
    counters: Counters,
    /// The spans of the texts that the regions round the current one use, as a set and in order.
    used: HashTable<(u32, u16)>,
    used_in_order: Vec<(u64, u32)>,
    hasher: DefaultHashBuilder,
}

/// Longer hints are cut.
const MAX_HINT_BYTES: usize = 4096;

impl Names {
    #[inline(always)]
    pub(super) fn write_value(&self, ir: &Ir, value: Value, p: &mut Printer<'_>) {
        let Some(name) = self.values.get(value) else {
            p.text("<<UNKNOWN SSA VALUE>>");
            return;
        };
        name.write(self, &mut p.out);
        if name.is_group {
            p.text("#").number(value.index(ir) - name.first as usize);
        }
    }

    pub(super) fn write_block(&self, ir: &Ir, block: Block, p: &mut Printer<'_>) {
        let lone = || (ir.contains(block) && has_no_number(ir, block)).then_some(0);
        match self.blocks.get(block).or_else(lone) {
            Some(number) => p.text("^bb").number(number),
            None => p.text("^INVALIDBLOCK"),
        };
    }

    pub(super) fn new(ir: &Ir, root: Op, options: PrintOptions, counters: Counters) -> Self {
        let mut namer = Namer {
            ir,
            options,
            names: Self { texts: Vec::with_capacity(256), ..Self::default() },
            counters,
            used: HashTable::with_capacity(28),
            used_in_order: Vec::with_capacity(28),
            hasher: DefaultHashBuilder::default(),
        };
        let mut inner = Vec::new();
        namer.op(root, &mut inner);
        // A region's names follow all those of the region round it. In custom form, siblings reuse
        // names; in generic form they do not, and the last is named first.
        let mut pending = Vec::new();
        loop {
            pending.extend(
                inner.drain(..).map(|region| (region, namer.counters, namer.used_in_order.len())),
            );
            let Some((region, counters, used)) = pending.pop() else { return namer.names };
            if !options.generic {
                namer.counters = counters;
                namer.forget_texts_from(used);
            }
            namer.region(region, &mut inner);
            if !options.generic && namer.used_in_order.is_empty() {
                inner.retain(|&region| !namer.postpone(region));
            }
        }
    }
}

/// Whether `block` is left out of [`Names::blocks`], as most are: it can only be `^bb0`.
#[inline]
fn has_no_number(ir: &Ir, block: Block) -> bool {
    block.is_entry(ir) && block.next_block(ir).is_none() && !block.is_used(ir)
}

impl Namer<'_> {
    /// Leaves the op of `region` for later, if its text has none of the names round it.
    fn postpone(&mut self, region: Region) -> bool {
        let ir = self.ir;
        region
            .parent_op(ir)
            .filter(|&op| stands_alone(ir, op))
            .inspect(|&op| self.names.postponed.insert(op, self.counters))
            .is_some()
    }

    fn forget_texts_from(&mut self, count: usize) {
        for (hash, start) in self.used_in_order.drain(count..) {
            if let Ok(entry) = self.used.find_entry(hash, |span| span.0 == start) {
                entry.remove();
            }
        }
    }

    fn region(&mut self, region: Region, inner: &mut Vec<Region>) {
        let ir = self.ir;
        if let Some(op) = region.parent_op(ir) {
            self.hints(op, |value| {
                value.defining_op(ir).is_none() && value.parent_region(ir) == Some(region)
            });
        }
        for (number, block) in (0..).zip(region.blocks(ir)) {
            if !has_no_number(ir, block) {
                self.names.blocks.insert(block, number);
            }
            for argument in block.arguments(ir) {
                if self.names.values.get(argument).is_some() {
                    continue;
                }
                let name = if number == 0 { self.next_argument_name() } else { self.next_number() };
                self.names.values.insert(argument, name);
            }
            block.ops(ir).for_each(|op| self.op(op, inner));
        }
    }

    #[inline]
    fn op(&mut self, op: Op, inner: &mut Vec<Region>) {
        let ir = self.ir;
        let data = &self.ir.ops[op];
        ir.regions_of(data).iter().for_each(|&region| inner.push(region));
        let results = ir.results_of(data);
        let has_hints = self.hints(op, |value| value.defining_op(ir) == Some(op));
        if let (&[only], false) = (results, has_hints) {
            let name = self.next_number();
            return self.names.values.insert(only, name);
        }
        // Each result with a name of its own starts a group.
        let mut group = None;
        for (index, &result) in (0..).zip(results) {
            let own = self.names.values.get(result);
            let name = match (own, group) {
                (None, Some(group)) => group,
                _ => {
                    let is_group = results
                        .get(index as usize + 1)
                        .is_some_and(|&next| self.names.values.get(next).is_none());
                    Name { is_group, first: index, ..own.unwrap_or_else(|| self.next_number()) }
                }
            };
            group = Some(name);
            self.names.values.insert(result, name);
        }
    }

    /// Names the values that `op` has hints for and `is_wanted` accepts, and says if there were any.
    #[inline]
    fn hints(&mut self, op: Op, is_wanted: impl Fn(Value) -> bool) -> bool {
        let hints = op
            .schema(self.ir)
            .filter(|_| !self.options.generic)
            .and_then(|schema| schema.hooks.value_names);
        let Some(hints) = hints else { return false };
        hints(op, self.ir, &mut |value, hint| {
            if is_wanted(value) {
                let name =
                    if hint.is_empty() { self.next_number() } else { self.unique_name(hint) };
                self.names.values.insert(value, name);
            }
        });
        true
    }

    #[inline]
    fn next_number(&mut self) -> Name {
        self.counters.value += 1;
        Name::of_number(self.counters.value - 1)
    }

    fn next_argument_name(&mut self) -> Name {
        let start = self.names.texts.len();
        self.names.texts.extend_from_slice(b"%arg");
        self.names.texts.extend(itoa::Buffer::new().format(self.counters.argument).bytes());
        self.counters.argument += 1;
        self.make_unique(start)
    }

    fn unique_name(&mut self, hint: &str) -> Name {
        let texts = &mut self.names.texts;
        let start = texts.len();
        texts.push(b'%');
        if hint.as_bytes()[0].is_ascii_digit() {
            texts.push(b'_');
        }
        for byte in hint.bytes().take(MAX_HINT_BYTES) {
            match byte {
                _ if is_suffix(byte) => texts.push(byte),
                b' ' => texts.push(b'_'),
                _ => texts.extend(format!("{byte:X}").bytes()),
            }
        }
        self.make_unique(start)
    }

    /// Claims the last text, which begins at `start`, with a suffix if it needs one.
    fn make_unique(&mut self, start: usize) -> Name {
        let texts = &mut self.names.texts;
        let base_end = texts.len();
        loop {
            let text_of = |&(start, len): &(u32, u16)| &texts[start as usize..][..len.into()];
            let span = (start as u32, (texts.len() - start) as u16);
            let hash = self.hasher.hash_one(text_of(&span));
            if self.used.find(hash, |other| text_of(other) == text_of(&span)).is_none() {
                self.used.insert_unique(hash, span, |other| self.hasher.hash_one(text_of(other)));
                self.used_in_order.push((hash, span.0));
                return Name::of_span(texts, span);
            }
            texts.truncate(base_end);
            texts.push(b'_');
            texts.extend(itoa::Buffer::new().format(self.counters.conflict).bytes());
            self.counters.conflict += 1;
        }
    }
}
