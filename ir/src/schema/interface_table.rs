//! Which interfaces an op implements, and how one is looked up.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::Arc;

use crate::{Context, DeclaredOp, Ir, Op, OpName};

/// The interfaces of an op or a dialect. Of two entries for one interface, the first counts.
#[derive(Clone, Default)]
pub(crate) struct InterfaceTable {
    entries: Vec<Entry>,
}

#[derive(Clone)]
struct Entry {
    /// The id of the interface `I`.
    interface: TypeId,
    /// A [`Provider<I>`].
    provider: Arc<dyn Any + Send + Sync>,
    /// The line of Rust that added the entry.
    origin: &'static Location<'static>,
}

/// Gives an op as the interface `I`, if it implements that.
type Provider<I> = Box<dyn Provide<I>>;

/// A function that gives an op as the interface `I`. A `dyn Fn` would need three compiled functions
/// for each op and interface, and this trait needs one.
pub(super) trait Provide<I: ?Sized>: Send + Sync {
    fn provide(&self, ir: &Ir, op: Op) -> Option<Box<I>>;
}

impl<I: ?Sized> Provide<I> for fn(&Ir, Op) -> Option<Box<I>> {
    fn provide(&self, ir: &Ir, op: Op) -> Option<Box<I>> {
        self(ir, op)
    }
}

/// Gives an `O` as an interface, by calling the function `F` on it.
struct Wrap<O, F>(F, PhantomData<fn(O)>);

impl<O: DeclaredOp, I: ?Sized, F: Fn(O) -> Box<I> + Send + Sync> Provide<I> for Wrap<O, F> {
    fn provide(&self, _: &Ir, op: Op) -> Option<Box<I>> {
        Some(self.0(O::from_op_unchecked(op)))
    }
}

/// Takes one byte from what it hashes. A `TypeId` is a hash already, and hashing it is the only way
/// to read its bits.
struct OneByteHasher(u8);

impl Hasher for OneByteHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 ^= bytes.first().copied().unwrap_or(0);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0.into()
    }
}

/// The bit of an interface in a [mask](InterfaceTable::mask). It is a constant once this is
/// inlined.
#[inline]
fn mask_bit(id: TypeId) -> u64 {
    let mut hasher = OneByteHasher(0);
    id.hash(&mut hasher);
    1 << (hasher.finish() % u64::from(u64::BITS))
}

impl InterfaceTable {
    /// The interfaces that `O` declares.
    pub(super) fn of<O: DeclaredOp>() -> Self {
        let mut interfaces = Interfaces::new();
        O::interfaces(&mut interfaces);
        interfaces.table
    }

    #[inline(never)]
    #[track_caller]
    pub(super) fn insert<I: ?Sized + 'static>(&mut self, provider: Provider<I>) {
        self.insert_erased(TypeId::of::<I>(), Arc::new(provider));
    }

    /// The part of `insert` that is not generic.
    #[inline(never)]
    #[track_caller]
    fn insert_erased(&mut self, interface: TypeId, provider: Arc<dyn Any + Send + Sync>) {
        self.entries.insert(0, Entry { interface, provider, origin: Location::caller() });
    }

    /// Adds the interfaces of `other`, which override the ones that are here.
    pub(crate) fn extend(&mut self, other: Self) {
        let older = std::mem::replace(&mut self.entries, other.entries);
        self.entries.extend(older);
    }

    /// A filter with one bit set for each interface. Different interfaces may share a bit.
    pub(crate) fn mask(&self) -> u64 {
        self.entries.iter().fold(0, |mask, entry| mask | mask_bit(entry.interface))
    }

    fn get(&self, interface: TypeId) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.interface == interface)
    }
}

/// The interfaces of the op `O`, as [`DeclaredOp::interfaces`] lists them.
pub struct Interfaces<O> {
    pub(super) table: InterfaceTable,
    op: PhantomData<O>,
}

impl<O: DeclaredOp> Interfaces<O> {
    pub(super) fn new() -> Self {
        Self { table: InterfaceTable::default(), op: PhantomData }
    }

    /// Says that `O` implements `I`, a `dyn Trait`. `wrap` is usually `|op| Box::new(op)`.
    #[track_caller]
    pub fn add<I: ?Sized + 'static>(
        &mut self,
        wrap: impl Fn(O) -> Box<I> + Send + Sync + 'static,
    ) -> &mut Self {
        self.table.insert::<I>(Box::new(Wrap(wrap, PhantomData)));
        self
    }
}

impl<O> fmt::Debug for Interfaces<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interfaces").finish_non_exhaustive()
    }
}

impl Op {
    /// This op as the interface `I`, if it implements that. The look-up is O(1).
    ///
    /// An interface is any Rust trait that can be a `dyn Trait`. An op gets one from `implements`
    /// in its declaration, from [`Dialects::attach`](crate::Dialects::attach), or from
    /// [`Dialect::answer`](crate::Dialect::answer).
    #[doc(alias = "dyn_cast")]
    #[inline(never)]
    #[track_caller]
    pub fn interface<I: ?Sized + 'static>(self, ir: &Ir) -> Option<Box<I>> {
        let provider = self.op_name(ir).provider::<I>(ir)?;
        provider.provide(ir, self)
    }
}

impl OpName {
    fn provider<I: ?Sized + 'static>(self, ctx: &Context) -> Option<&Provider<I>> {
        // Most ops lack most interfaces, and the mask shows that without a search.
        if self.info(ctx).interface_mask & mask_bit(TypeId::of::<I>()) == 0 {
            return None;
        }
        self.find_provider(ctx)
    }

    fn find_provider<I: ?Sized + 'static>(self, ctx: &Context) -> Option<&Provider<I>> {
        self.find_entry(ctx, TypeId::of::<I>())?.provider.downcast_ref()
    }

    /// The op's own entry, or else its dialect's.
    #[inline(never)]
    fn find_entry(self, ctx: &Context, interface: TypeId) -> Option<&Entry> {
        let own = self.info(ctx).interfaces.get(interface);
        own.or_else(|| self.dialect(ctx)?.answers.get(interface))
    }

    /// The line of Rust that gives ops of this name the interface `I`: the `implements` of their
    /// declaration, or a call of [`Dialects::attach`](crate::Dialects::attach) or
    /// [`Dialect::answer`](crate::Dialect::answer).
    pub fn interface_origin<I: ?Sized + 'static>(
        self,
        ctx: &Context,
    ) -> Option<&'static Location<'static>> {
        Some(self.find_entry(ctx, TypeId::of::<I>())?.origin)
    }

    /// Whether an op of this name might have the interface `I`.
    pub(crate) fn may_implement<I: ?Sized + 'static>(self, ctx: &Context) -> bool {
        self.provider::<I>(ctx).is_some()
    }
}
