//! The resources that the analyses tell apart.

use regionir::prelude::*;

use crate::tf::variables::{PlacedName, ResourceName, is_handle};

/// The most resources that a handle or a function is tracked for. Beyond it they count as unknown,
/// which keeps long chains of handles or of calls linear.
pub(crate) const MAX_RESOURCES: usize = 256;

/// One resource. Different ids of one [`Aliases`](super::Aliases) are different resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId(u32);

impl ResourceId {
    /// The id of [`Key::Unknown`], which sorts before all others.
    pub(super) const UNKNOWN: Self = Self(0);
}

/// The values of the attributes that pick one instance of a kind of global state.
pub(super) type Instance = [Option<Attr>; 4];

/// The identity of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// Any resource.
    Unknown,
    /// The resource that this argument or result names.
    Own(Value),
    /// The resource of those arguments of a function that have this `tf._resource_arg_unique_id`.
    Numbered(Op, i64),
    /// A resource that some caller passes as two arguments.
    PassedTwice,
    /// A resource that ops find by its name.
    Named(PlacedName),
    /// All other handles that are made for a kind of resource.
    Allocated(&'static str),
    /// An instance of a kind of state that has no handle.
    Global(Ident, Instance),
    /// A channel for sending or receiving. Even an op with unknown effects does not access it.
    Channel(Ident, Instance),
    /// State that only this op has.
    Private(Op),
    /// The state behind all reference-typed values. Only ops with unknown effects write it.
    References,
    /// A pseudo-resource that an op reads if it might not terminate. That keeps the op in order
    /// with the ops whose effects are unknown.
    Progress,
}

impl Key {
    /// Whether two functions can reach the resource without passing each other its handle.
    pub(super) fn is_shared(self) -> bool {
        matches!(self, Key::Unknown | Key::Named(_) | Key::Allocated(_))
            && self != Key::Allocated("Variable")
    }
}

/// Gives each [`Key`] an id.
#[derive(Clone, Debug)]
pub(super) struct Resources {
    keys: HandleSet<Key>,
    /// The names that are one resource on all their devices.
    loosely_placed: HandleSet<ResourceName>,
}

impl Resources {
    pub(super) fn new(loosely_placed: HandleSet<ResourceName>) -> Self {
        Self { keys: [Key::Unknown].into_iter().collect(), loosely_placed }
    }

    pub(super) fn id(&mut self, mut key: Key) -> ResourceId {
        if let Key::Named(placed) = &mut key
            && self.loosely_placed.contains(placed.name)
        {
            placed.device = None;
        }
        ResourceId(self.keys.index_or_insert(key) as u32)
    }

    pub(super) fn key(&self, ResourceId(index): ResourceId) -> Key {
        self.keys[index as usize]
    }

    /// Whether even an op that may do anything leaves the resource alone.
    pub(super) fn is_isolated(&self, id: ResourceId) -> bool {
        matches!(self.key(id), Key::Channel(..))
    }
}

/// The handles among `values`, as pairs of a position and a handle.
pub(super) fn handles(
    ir: &Ir,
    values: impl Iterator<Item = Value>,
) -> impl Iterator<Item = (usize, Value)> {
    values.enumerate().filter(|&(_, value)| is_handle(ir, value))
}
