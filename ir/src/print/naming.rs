//! Naming values and blocks as MLIR does.
//!
//! A value gets a number, unless it is an argument of an entry block or its op gives a *hint*, such
//! as `cst`. All the values of a region are named before those of the regions nested in it. In
//! custom form, sibling regions reuse each other's names. In generic form there are no hints, and
//! no name is reused.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::state::{Counters, Name, Names, PrintOptions, TextSpan};
use crate::lexical::is_suffix;
use crate::suffix::add_suffix_until_claimed;
use crate::walk::threads::stands_alone;
use crate::{Block, Ir, Op, Region, Value};

/// Longer hints are cut, so that the length of a name fits in a `u16`.
const MAX_HINT_BYTES: usize = 4096;

/// Room for the names of a typical function, which is reserved at once.
const USUAL_TEXT_COUNT: usize = 28;
const USUAL_TEXT_BYTES: usize = 256;

/// Whether `block` is left out of [`Names::blocks`], as most are. It is alone in its region, and
/// nothing branches to it.
#[inline]
pub(super) fn needs_no_number(ir: &Ir, block: Block) -> bool {
    block.is_entry(ir) && block.next_block(ir).is_none() && !block.is_used(ir)
}

/// A region that is yet to be named, with the state at the end of the region that encloses it.
struct PendingRegion {
    region: Region,
    counters: Counters,
    taken_count: usize,
}

impl Names {
    /// Names the results of `root` and all values and blocks nested in it, starting from
    /// `counters`.
    pub(super) fn new(ir: &Ir, root: Op, options: PrintOptions, counters: Counters) -> Self {
        let mut namer = Namer {
            ir,
            is_generic: options.generic,
            names: Self { texts: Vec::with_capacity(USUAL_TEXT_BYTES), ..Self::default() },
            counters,
            taken: TakenTexts::new(),
            nested_regions: Vec::new(),
        };
        let mut pending = Vec::new();
        namer.name_results(root);
        namer.queue_nested_regions(&mut pending);

        // As in MLIR, the last region is named first. The order is visible only in the generic
        // form, which reuses no names.
        while let Some(PendingRegion { region, counters, taken_count }) = pending.pop() {
            if !namer.is_generic {
                namer.counters = counters;
                namer.taken.truncate(taken_count);
            }
            namer.name_region(region);
            namer.postpone_isolated_ops();
            namer.queue_nested_regions(&mut pending);
        }
        namer.names
    }
}

struct Namer<'a> {
    ir: &'a Ir,
    is_generic: bool,
    names: Names,
    counters: Counters,
    taken: TakenTexts,
    /// The regions of the ops that have just been named.
    nested_regions: Vec<Region>,
}

impl Namer<'_> {
    fn queue_nested_regions(&mut self, pending: &mut Vec<PendingRegion>) {
        let counters = self.counters;
        let taken_count = self.taken.len();
        for region in self.nested_regions.drain(..) {
            pending.push(PendingRegion { region, counters, taken_count });
        }
    }

    /// Takes the regions of isolated ops out of `nested_regions`, to be named when their op is
    /// written. Only the counters are saved for later, so nothing is postponed once a textual name
    /// is taken.
    fn postpone_isolated_ops(&mut self) {
        if self.is_generic || self.taken.len() > 0 {
            return;
        }
        let ir = self.ir;
        let isolated_owner =
            |region: Region| region.parent_op(ir).filter(|&op| stands_alone(ir, op));
        for op in self.nested_regions.iter().copied().filter_map(isolated_owner) {
            self.names.postponed.insert(op, self.counters);
        }
        self.nested_regions.retain(|&region| isolated_owner(region).is_none());
    }

    /// Names the blocks of `region`, their arguments, and the results of their ops.
    fn name_region(&mut self, region: Region) {
        let ir = self.ir;
        if let Some(owner) = region.parent_op(ir) {
            let is_argument_here = |value: Value| {
                value.defining_op(ir).is_none() && value.parent_region(ir) == Some(region)
            };
            self.apply_hints(owner, is_argument_here);
        }
        for (number, block) in (0..).zip(region.blocks(ir)) {
            if !needs_no_number(ir, block) {
                self.names.blocks.insert(block, number);
            }
            for argument in block.arguments(ir) {
                if !self.names.values.contains_key(argument) {
                    let is_entry = number == 0;
                    let name =
                        if is_entry { self.next_argument_name() } else { self.next_number() };
                    self.names.values.insert(argument, name);
                }
            }
            for op in block.ops(ir) {
                self.name_results(op);
            }
        }
    }

    /// Names the results of `op`, and adds its regions to `nested_regions`.
    #[inline]
    fn name_results(&mut self, op: Op) {
        let ir = self.ir;
        let data = &ir.ops[op];
        for &region in ir.regions_of(data) {
            self.nested_regions.push(region);
        }
        let has_hints = self.apply_hints(op, |value| value.defining_op(ir) == Some(op));
        match *ir.results_of(data) {
            [only] if !has_hints => {
                let name = self.next_number();
                self.names.values.insert(only, name);
            }
            ref results => self.name_result_groups(results),
        }
    }

    /// Names `results` in groups. A group starts at the first result and at each result that has a
    /// hint, and extends over the unnamed results that follow.
    fn name_result_groups(&mut self, results: &[Value]) {
        let mut first = 0;
        while first < results.len() {
            let later = results[first + 1..].iter();
            let joining =
                later.take_while(|&&result| !self.names.values.contains_key(result)).count();
            let mut name = match self.names.values.get(results[first]) {
                Some(&hinted) => hinted,
                None => self.next_number(),
            };
            name.is_group = joining > 0;
            name.first_result = first as u32;
            for &result in &results[first..=first + joining] {
                self.names.values.insert(result, name);
            }
            first += 1 + joining;
        }
    }

    /// Names the values that `op` has hints for and that `is_wanted` accepts. Returns whether `op`
    /// has a hook for hints.
    #[inline]
    fn apply_hints(&mut self, op: Op, is_wanted: impl Fn(Value) -> bool) -> bool {
        if self.is_generic {
            return false;
        }
        let Some(give_hints) = op.schema(self.ir).and_then(|schema| schema.hooks.value_names)
        else {
            return false;
        };
        give_hints(op, self.ir, &mut |value, hint| {
            if is_wanted(value) {
                let name =
                    if hint.is_empty() { self.next_number() } else { self.hinted_name(hint) };
                self.names.values.insert(value, name);
            }
        });
        true
    }

    #[inline]
    fn next_number(&mut self) -> Name {
        let name = Name::of_number(self.counters.value);
        self.counters.value += 1;
        name
    }

    fn next_argument_name(&mut self) -> Name {
        let texts = &mut self.names.texts;
        let start = texts.len();
        texts.extend_from_slice(b"%arg");
        texts.extend(itoa::Buffer::new().format(self.counters.argument).bytes());
        self.counters.argument += 1;
        self.claim_last_text(start)
    }

    /// A name made from `hint`, with invalid characters replaced as in MLIR.
    fn hinted_name(&mut self, hint: &str) -> Name {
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
        self.claim_last_text(start)
    }

    /// Makes a name of the last text, which begins at `start`. If that is taken, it gets a suffix.
    fn claim_last_text(&mut self, start: usize) -> Name {
        let last_span =
            |texts: &[u8]| TextSpan { start: start as u32, len: (texts.len() - start) as u16 };
        let texts = &mut self.names.texts;
        let claim = |texts: &[u8]| self.taken.insert(texts, last_span(texts));
        add_suffix_until_claimed(texts, "_", &mut self.counters.conflict, claim);
        Name::of_text(texts, last_span(texts))
    }
}

/// The names that the current region and the enclosing regions have taken, as spans of
/// [`Names::texts`].
struct TakenTexts {
    set: HashTable<TextSpan>,
    /// The same spans in the order in which they were taken, each with the hash of its text.
    in_order: Vec<(u64, TextSpan)>,
    hasher: DefaultHashBuilder,
}

impl TakenTexts {
    fn new() -> Self {
        Self {
            set: HashTable::with_capacity(USUAL_TEXT_COUNT),
            in_order: Vec::with_capacity(USUAL_TEXT_COUNT),
            hasher: DefaultHashBuilder::default(),
        }
    }

    fn len(&self) -> usize {
        self.in_order.len()
    }

    /// Takes the text of `span`, and says whether it was free.
    fn insert(&mut self, texts: &[u8], span: TextSpan) -> bool {
        let text = span.of(texts);
        let hash = self.hasher.hash_one(text);
        if self.set.find(hash, |other| other.of(texts) == text).is_some() {
            return false;
        }
        self.set.insert_unique(hash, span, |other| self.hasher.hash_one(other.of(texts)));
        self.in_order.push((hash, span));
        true
    }

    /// Frees all but the first `count` texts.
    fn truncate(&mut self, count: usize) {
        for (hash, span) in self.in_order.drain(count..) {
            if let Ok(entry) = self.set.find_entry(hash, |&other| other == span) {
                entry.remove();
            }
        }
    }
}
