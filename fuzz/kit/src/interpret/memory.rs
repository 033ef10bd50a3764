//! Buffers: the memory of memrefs and of variables.
//!
//! A buffer holds the elements that the program has stored, over a *background* that gives all the
//! others. Storing an element's background value erases the element, so a store that changes
//! nothing cannot be observed.
//!
//! A load or a store is not an event. Instead, an op without semantics depends on the elements that
//! it can reach, and gives a new background to the buffers that it can write.

use std::collections::{BTreeMap, HashMap, HashSet};

use regionir::prelude::*;

use super::data_model::DataModel;
use super::datum::Datum;
use super::digest::Digest;
use super::digester::Digester;
use super::run::MemoryChange;

/// Who provides a buffer, which decides how long it lives.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    /// It lives until its frame ends.
    Stack,
    /// It lives until it is freed.
    Heap,
    Global,
    ConstantGlobal,
    /// It comes from the caller, or from an op without semantics.
    External,
}

/// The content of the elements that the program has not stored.
pub(super) enum Background {
    Poison,
    #[cfg(feature = "llvm")]
    Unspecified,
    /// These elements, and then unspecified ones.
    #[cfg(feature = "llvm")]
    Listed(Vec<Datum>),
    /// The elements of this dense attribute.
    Initializer(Attr),
    /// Arbitrary data that depend on this digest.
    Unknown(Digest),
}

pub(super) struct Buffer {
    pub storage: Storage,
    pub element: Type,
    /// The number of elements, if that is known.
    pub len: Option<i64>,
    pub background: Background,
    is_live: bool,
    /// Identifies the buffer in any run. An allocation gets a name when it escapes.
    name: Option<Digest>,
    stored: BTreeMap<i64, Datum>,
}

impl Buffer {
    pub(super) fn new(storage: Storage, element: Type, len: Option<i64>) -> Self {
        Self {
            storage,
            element,
            len,
            background: Background::Poison,
            is_live: true,
            name: None,
            stored: BTreeMap::new(),
        }
    }

    /// The error says why an access to `position` is undefined.
    fn check_access(&self, position: i64) -> Result<(), &'static str> {
        if !self.is_live {
            return Err("accesses memory whose lifetime has ended");
        }
        if self.len.is_some_and(|len| !(0..len).contains(&position)) {
            return Err("is out of bounds");
        }
        Ok(())
    }

    fn background_at(&self, ctx: &Context, data_model: &DataModel, position: i64) -> Datum {
        let arbitrary = |digest: Digest| {
            data_model.arbitrary(ctx, self.element, digest.with_word(position as u64).bits)
        };
        match self.background {
            Background::Poison => Datum::Poison,
            #[cfg(feature = "llvm")]
            Background::Unspecified => Datum::Unspecified,
            #[cfg(feature = "llvm")]
            Background::Listed(ref elements) => {
                elements.get(position as usize).cloned().unwrap_or(Datum::Unspecified)
            }
            Background::Unknown(digest) => arbitrary(digest),
            Background::Initializer(attr) => initial_element(ctx, attr, position)
                .unwrap_or_else(|| arbitrary(self.name.unwrap_or_default())),
        }
    }

    pub(super) fn load(
        &self,
        ctx: &Context,
        data_model: &DataModel,
        position: i64,
    ) -> Result<Datum, &'static str> {
        self.check_access(position)?;
        let stored = self.stored.get(&position).cloned();
        Ok(stored.unwrap_or_else(|| self.background_at(ctx, data_model, position)))
    }

    /// Returns whether the store changed the buffer.
    pub(super) fn store(
        &mut self,
        ctx: &Context,
        data_model: &DataModel,
        index_width: u32,
        position: i64,
        datum: Datum,
    ) -> Result<bool, &'static str> {
        self.check_access(position)?;
        if self.storage == Storage::ConstantGlobal {
            return Err("writes to a constant");
        }
        let mut background = self.background_at(ctx, data_model, position);
        // A background has 64 bits of an `index`, of which a load keeps only `index_width`.
        if let Datum::Int(int) = &mut background
            && self.element == ctx.index_type()
        {
            *int = int.wrap_signed(index_width);
        }
        if !background.is_indefinite() && datum.refines(&background) {
            return Ok(self.stored.remove(&position).is_some());
        }
        Ok(self.stored.insert(position, datum.clone()) != Some(datum))
    }

    pub(super) fn free(&mut self) -> Result<(), &'static str> {
        if !self.is_live {
            return Err("frees memory whose lifetime has ended");
        }
        self.end_lifetime();
        Ok(())
    }

    fn end_lifetime(&mut self) {
        self.is_live = false;
        self.stored.clear();
    }

    fn clobber(&mut self, cause: Digest) {
        if self.storage != Storage::ConstantGlobal {
            self.background = Background::Unknown(cause.with(self.name.unwrap_or_default()));
            self.stored.clear();
        }
    }
}

#[cfg(feature = "llvm")]
impl Buffer {
    pub(super) fn is_live(&self) -> bool {
        self.is_live
    }

    /// Whether the element at `position` comes from outside the program.
    pub(super) fn is_unknown_at(&self, position: i64) -> bool {
        matches!(self.background, Background::Unknown(_)) && !self.stored.contains_key(&position)
    }

    /// Returns the stored elements, which the buffer no longer has afterwards.
    pub(super) fn change_element_type(&mut self, element: Type) -> BTreeMap<i64, Datum> {
        self.element = element;
        std::mem::take(&mut self.stored)
    }
}

/// The number at `position` in the dense attribute `attr`.
fn initial_element(ctx: &Context, attr: Attr, position: i64) -> Option<Datum> {
    let elements = attr.as_elements(ctx)?;
    let position = if elements.is_splat() { 0 } else { position as usize };
    match elements.floats() {
        Some(mut floats) => floats.nth(position).map(Datum::Float),
        None => Some(Datum::int(ctx, elements.element_type(), elements.ints()?.nth(position)?)),
    }
}

/// All the buffers of a run, by their handles.
#[derive(Default)]
pub(super) struct Memory {
    buffers: HashMap<Datum, Buffer>,
    /// The stack buffers of the frames that have not ended, oldest first.
    stack: Vec<Datum>,
    /// The buffers that code outside the program can access, by their names.
    shared: BTreeMap<Digest, Datum>,
    escape_count: u64,
    /// The digest of the last op that could write to all shared buffers.
    last_clobber: Option<Digest>,
}

impl Memory {
    pub(super) fn buffer(&mut self, handle: &Datum) -> Option<&mut Buffer> {
        self.buffers.get_mut(handle)
    }

    /// Adds a buffer that only the program knows of.
    pub(super) fn add_private(&mut self, handle: Datum, buffer: Buffer) {
        if buffer.storage == Storage::Stack {
            self.stack.push(handle.clone());
        }
        self.buffers.insert(handle, buffer);
    }

    /// Adds a buffer that has existed since before the run. It makes no difference when the
    /// program first refers to the buffer, so a pass may move or erase that reference.
    pub(super) fn add_shared(&mut self, handle: Datum, name: Digest, mut buffer: Buffer) {
        buffer.name = Some(name);
        if let Some(cause) = self.last_clobber {
            buffer.clobber(cause);
        }
        self.shared.insert(name, handle.clone());
        self.buffers.insert(handle, buffer);
    }

    /// Starts a frame. Give the result to `end_frame`.
    pub(super) fn start_frame(&self) -> usize {
        self.stack.len()
    }

    pub(super) fn end_frame(&mut self, start: usize) {
        for handle in self.stack.split_off(start) {
            let buffer = self.buffers.get_mut(&handle).expect("a buffer is never removed");
            buffer.end_lifetime();
            if let Some(name) = buffer.name {
                self.shared.remove(&name);
            }
        }
    }

    /// The handles of the buffers that `roots` refer to, directly or through other buffers.
    fn reachable<'d>(&'d self, roots: impl IntoIterator<Item = &'d Datum>) -> Vec<&'d Datum> {
        let mut handles = Vec::new();
        let mut seen = HashSet::new();
        let mut worklist: Vec<_> = roots.into_iter().collect();
        while let Some(datum) = worklist.pop() {
            if let Datum::List(items) = datum {
                worklist.extend(items.iter());
            } else if let Some((handle, buffer)) = self.buffers.get_key_value(datum.handle())
                && seen.insert(handle)
            {
                handles.push(handle);
                worklist.extend(buffer.stored.values());
            }
        }
        handles
    }

    /// The buffers that outside code can read if it is given `roots`, each with a name that is the
    /// same in any run.
    ///
    /// A stack buffer that escaped earlier is left out unless it is reachable: inlining extends its
    /// lifetime, which must not make a difference.
    fn observable<'d>(&'d self, roots: &'d [Datum]) -> Vec<(Digest, &'d Datum)> {
        let outlives_frames = |handle: &&Datum| self.buffers[*handle].storage != Storage::Stack;
        let shared = self.shared.values().filter(outlives_frames);
        let mut unnamed_count = 0;
        let name = |handle: &'d Datum| {
            let name = self.buffers[handle].name.unwrap_or_else(|| {
                unnamed_count += 1;
                Digest::of_bytes("unnamed").with_word(unnamed_count)
            });
            (name, handle)
        };
        self.reachable(shared.chain(roots)).into_iter().map(name).collect()
    }

    /// The digest of what the program has stored in the buffer of `handle`, if there is one. It is
    /// `None` if an element is poison.
    pub(super) fn content(
        &self,
        ctx: &Context,
        digester: &mut Digester,
        name: Digest,
        handle: &Datum,
    ) -> Option<u64> {
        let Some(buffer) = self.buffers.get(handle) else { return Some(0) };
        let is_freed = !buffer.is_live && buffer.storage != Storage::Stack;
        let mut sum = if is_freed { name.bits } else { 0 };
        for (&position, datum) in &buffer.stored {
            let element = name.with_word(position as u64).with(digester.datum(ctx, datum)?);
            sum = sum.wrapping_add(element.bits);
        }
        Some(sum)
    }

    /// The sum of the [`content`](Self::content) of each buffer that outside code can read if it is
    /// given `roots`.
    pub(super) fn observable_content(
        &self,
        ctx: &Context,
        digester: &mut Digester,
        roots: &[Datum],
    ) -> Option<u64> {
        let mut sum = 0u64;
        for (name, handle) in self.observable(roots) {
            sum = sum.wrapping_add(self.content(ctx, digester, name, handle)?);
        }
        Some(sum)
    }

    /// Gives the buffer of `handle`, if there is one, an unknown content that depends on `cause`.
    pub(super) fn clobber(&mut self, handle: &Datum, cause: Digest) {
        if let Some(buffer) = self.buffers.get_mut(handle) {
            buffer.clobber(cause);
        }
    }

    /// Lets the buffers that `roots` reach escape, and clobbers every shared buffer.
    pub(super) fn clobber_shared(&mut self, roots: &[Datum], cause: Digest) {
        let reached = self.reachable(self.shared.values().chain(roots));
        for handle in reached.into_iter().cloned().collect::<Vec<_>>() {
            let buffer = self.buffers.get_mut(&handle).expect("it was just found");
            if buffer.name.is_none() {
                self.escape_count += 1;
                let name = Digest::of_bytes("escaped").with_word(self.escape_count);
                buffer.name = Some(name);
                self.shared.insert(name, handle);
            }
            buffer.clobber(cause);
        }
        self.last_clobber = Some(cause);
    }

    /// What the caller can find in memory after a run that returned `results`, by keys that are the
    /// same in any run.
    pub(super) fn left_behind(&self, results: &[Datum]) -> Vec<(Digest, MemoryChange)> {
        let mut left = Vec::new();
        for (name, handle) in self.observable(results) {
            let buffer = &self.buffers[handle];
            if !buffer.is_live && buffer.storage != Storage::Stack {
                left.push((name, MemoryChange::Freed { handle: handle.clone() }));
            }
            for (&position, content) in &buffer.stored {
                let handle = handle.clone();
                let element = MemoryChange::Element { handle, position, content: content.clone() };
                left.push((name.with_word(position as u64), element));
            }
        }
        left
    }
}

#[cfg(feature = "llvm")]
impl Memory {
    /// Makes the buffer of `handle` like a new one of unspecified `element`s, which has not escaped.
    pub(super) fn renew(&mut self, handle: &Datum, element: Type) {
        let Some(buffer) = self.buffers.get_mut(handle) else { return };
        buffer.change_element_type(element);
        buffer.background = Background::Unspecified;
        if let Some(name) = buffer.name.take() {
            self.shared.remove(&name);
        }
    }

    /// The stored elements of each buffer that is shared, or that `roots` or a shared buffer refer
    /// to. A buffer that is not shared comes after one that refers to it.
    pub(super) fn stored_in_reach(&self, roots: &[Datum]) -> Vec<(Datum, BTreeMap<i64, Datum>)> {
        let handles = self.reachable(self.shared.values().chain(roots));
        handles
            .into_iter()
            .map(|handle| (handle.clone(), self.buffers[handle].stored.clone()))
            .collect()
    }
}
