//! Finding conflicts. Two accesses conflict if they might be to the same variable, and at least one
//! writes.

use std::hash::Hash;

use regionir::prelude::*;
use regionir::transforms::analysis::Access;

use crate::analysis::ResourceId;

/// The variable that an access is to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Resource {
    /// It is unknown, so it might be any variable.
    Any,
    Id(ResourceId),
}

/// A read or a write of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct VariableAccess {
    pub(super) resource: Resource,
    pub(super) is_write: bool,
}

impl VariableAccess {
    pub(super) const WRITE_ANY: Self = Self { resource: Resource::Any, is_write: true };
}

impl From<VariableAccess> for Access<ResourceId> {
    fn from(access: VariableAccess) -> Self {
        match access.resource {
            Resource::Any if access.is_write => Self::WriteAny,
            Resource::Any => Self::ReadAny,
            Resource::Id(id) if access.is_write => Self::Write(id),
            Resource::Id(id) => Self::Read(id),
        }
    }
}

/// The owners of some accesses: none, exactly one, or several.
#[derive(Clone, Copy, PartialEq)]
enum Owners<T> {
    Nobody,
    Only(T),
    Several,
}

impl<T: Copy + PartialEq> Owners<T> {
    fn add(&mut self, owner: T) {
        *self = if self.has_other_than(owner) { Self::Several } else { Self::Only(owner) };
    }

    fn has_other_than(self, owner: T) -> bool {
        self != Self::Nobody && self != Self::Only(owner)
    }
}

/// The owners of the reads, and the owners of the writes, among some accesses.
#[derive(Clone, Copy)]
struct Accessors<T> {
    readers: Owners<T>,
    writers: Owners<T>,
}

impl<T: Copy + PartialEq> Accessors<T> {
    const NONE: Self = Self { readers: Owners::Nobody, writers: Owners::Nobody };

    fn add(&mut self, owner: T, access: VariableAccess) {
        let owners = if access.is_write { &mut self.writers } else { &mut self.readers };
        owners.add(owner);
    }

    fn conflict_with(self, owner: T, access: VariableAccess) -> bool {
        self.writers.has_other_than(owner)
            || (access.is_write && self.readers.has_other_than(owner))
    }
}

/// The owners whose accesses conflict with an access of another owner. `accesses` holds pairs of an
/// owner and an access.
pub(super) fn conflicting_owners<T: Copy + Eq + Hash>(
    accesses: &[(T, VariableAccess)],
) -> HandleSet<T> {
    let mut all = Accessors::NONE;
    let mut by_resource = HandleMap::new();
    for &(owner, access) in accesses {
        all.add(owner, access);
        by_resource.get_or_insert_with(access.resource, || Accessors::NONE).add(owner, access);
    }

    let of_unknown = by_resource.get(Resource::Any).copied().unwrap_or(Accessors::NONE);
    let mut conflicting = HandleSet::new();
    for &(owner, access) in accesses {
        let of_same = match access.resource {
            Resource::Any => all,
            resource => by_resource[resource],
        };
        if of_same.conflict_with(owner, access) || of_unknown.conflict_with(owner, access) {
            conflicting.insert(owner);
        }
    }
    conflicting
}
