//! Which interfaces an op implements, and how one is looked up.

use std::any::{Any, TypeId};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use crate::{Context, DeclaredOp, Ir, Op, OpName};

/// For each interface `I` that it has, the [`Provider<I>`].
#[derive(Clone, Default)]
pub(crate) struct InterfaceTable(Vec<(TypeId, Arc<dyn Any + Send + Sync>)>);

type Provider<I> = Box<dyn Fn(&Ir, Op) -> Option<Box<I>> + Send + Sync>;

/// The bit of an interface in a [mask](InterfaceTable::mask). It is a constant once this is inlined.
#[inline]
fn bit(id: TypeId) -> u64 {
    struct Word(u64);
    impl Hasher for Word {
        #[inline]
        fn write(&mut self, bytes: &[u8]) {
            self.0 ^= bytes.first().map_or(0, |&byte| byte.into());
        }

        #[inline]
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut word = Word(0);
    id.hash(&mut word);
    1 << (word.finish() % 64)
}

impl InterfaceTable {
    pub(super) fn insert<I: ?Sized + 'static>(&mut self, provider: Provider<I>) {
        self.0.insert(0, (TypeId::of::<I>(), Arc::new(provider)));
    }

    /// Adds those of `other`, in place of any that it has.
    pub(crate) fn extend(&mut self, other: Self) {
        self.0.splice(0..0, other.0);
    }

    /// One bit for each interface, which a few others share.
    pub(crate) fn mask(&self) -> u64 {
        self.0.iter().fold(0, |mask, &(id, _)| mask | bit(id))
    }

    #[inline]
    fn get<I: ?Sized + 'static>(&self) -> Option<&Provider<I>> {
        self.0.iter().find(|(id, _)| *id == TypeId::of::<I>())?.1.downcast_ref()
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
    pub fn add<I: ?Sized + 'static>(&mut self, wrap: fn(O) -> Box<I>) -> &mut Self {
        self.table.insert::<I>(Box::new(move |_, op| Some(wrap(O::from_op_unchecked(op)))));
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
    #[inline]
    #[track_caller]
    pub fn interface<I: ?Sized + 'static>(self, ir: &Ir) -> Option<Box<I>> {
        self.op_name(ir).provider::<I>(ir)?(ir, self)
    }
}

impl OpName {
    #[inline]
    fn provider<I: ?Sized + 'static>(self, ctx: &Context) -> Option<&Provider<I>> {
        // Most questions get a no, which takes no search.
        if self.info(ctx).interface_mask & bit(TypeId::of::<I>()) == 0 {
            return None;
        }
        self.find_provider(ctx)
    }

    #[inline(never)]
    fn find_provider<I: ?Sized + 'static>(self, ctx: &Context) -> Option<&Provider<I>> {
        self.info(ctx).interfaces.get::<I>().or_else(|| self.dialect(ctx)?.answers.get::<I>())
    }

    /// Whether any op of this name may have the interface `I`.
    pub(crate) fn may_implement<I: ?Sized + 'static>(self, ctx: &Context) -> bool {
        self.provider::<I>(ctx).is_some()
    }
}
