//! Which accesses conflict: two do if they may be to one variable, and one of them writes.

use std::hash::Hash;

use regionir::prelude::*;
use regionir::transforms::analysis::Access;

use crate::analysis::ResourceId;

/// A read or a write of a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct VariableAccess {
    /// The variable, or `None` if it may be any.
    pub(super) resource: Option<ResourceId>,
    pub(super) is_write: bool,
}

impl VariableAccess {
    pub(super) const WRITE_ANY: Self = Self { resource: None, is_write: true };
}

impl From<VariableAccess> for Access<ResourceId> {
    fn from(access: VariableAccess) -> Self {
        if access.is_write {
            access.resource.map_or(Self::WriteAny, Self::Write)
        } else {
            access.resource.map_or(Self::ReadAny, Self::Read)
        }
    }
}

/// Who makes some accesses.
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

/// Who reads and who writes among some accesses.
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
        self.writers.has_other_than(owner) || access.is_write && self.readers.has_other_than(owner)
    }
}

/// The owners that have an access which conflicts with that of another owner. Each of `accesses`
/// follows its owner.
pub(super) fn conflicting_owners<T: Copy + Eq + Hash>(
    accesses: &[(T, VariableAccess)],
) -> HandleSet<T> {
    let mut all = Accessors::NONE;
    let mut by_resource = HandleMap::new();
    for &(owner, access) in accesses {
        all.add(owner, access);
        by_resource.get_or_insert_with(access.resource, || Accessors::NONE).add(owner, access);
    }

    let of_unknown = by_resource.get(None).copied().unwrap_or(Accessors::NONE);
    let mut conflicting = HandleSet::new();
    for &(owner, access) in accesses {
        let of_same = if access.resource.is_some() { by_resource[access.resource] } else { all };
        if of_same.conflict_with(owner, access) || of_unknown.conflict_with(owner, access) {
            conflicting.insert(owner);
        }
    }
    conflicting
}
