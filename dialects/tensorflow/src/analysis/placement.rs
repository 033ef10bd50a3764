//! Handles of one name whose devices are written differently, and may still be the same.

use regionir::prelude::*;

use super::declared;
use super::functions::Functions;
use super::resources::{Key, MAX_RESOURCES};
use crate::devices::Device;
use crate::tf::variables::{PlacedName, ResourceName};

/// The names that have handles on devices which are written differently, and may be one device.
pub(super) fn loosely_placed(ir: &Ir, functions: &Functions) -> HandleSet<ResourceName> {
    let mut devices = HandleMap::<ResourceName, HandleSet<Option<Ident>>>::new();
    let mut loose = HandleSet::new();
    for key in functions.ops().flat_map(|op| declared::made_keys(ir, op)) {
        let Key::Named(PlacedName { name, device }) = key else { continue };
        let seen = devices.get_or_insert_with(name, HandleSet::new);
        if seen.contains(device) {
            continue;
        }
        if seen.len() == MAX_RESOURCES || seen.iter().any(|other| may_be_same(ir, other, device)) {
            loose.insert(name);
        } else {
            seen.insert(device);
        }
    }
    loose
}

/// Whether two devices that are written differently may be the same. `None` may be any device.
fn may_be_same(ir: &Ir, left: Option<Ident>, right: Option<Ident>) -> bool {
    fn agree<T: PartialEq>(left: Option<T>, right: Option<T>) -> bool {
        left.zip(right).is_none_or(|(left, right)| left == right)
    }
    let (Some(left), Some(right)) = (left, right) else { return true };
    let parse = |device: Ident| Device::parse(device.as_str(ir)?);
    let (Some(left), Some(right)) = (parse(left), parse(right)) else { return false };
    agree(left.job, right.job)
        && agree(left.replica, right.replica)
        && agree(left.task, right.task)
        && agree(left.kind, right.kind)
        && agree(left.id, right.id)
}
