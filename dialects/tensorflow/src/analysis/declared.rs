//! The handles and effects that the table of ops declares, in terms of resources.

use std::ops::BitOrAssign;

use regionir::prelude::*;

use super::resources::{Instance, Key, handles};
use crate::tf::facts::{self, HandleKind, Instances, ListedEffect, ListedTarget};
use crate::tf::variables::{self, PlacedName};
use crate::tf_type;

/// The ways in which an op uses one resource. Freeing counts as writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Uses {
    reads: bool,
    writes: bool,
    allocates: bool,
}

impl Uses {
    const NONE: Self = Self { reads: false, writes: false, allocates: false };
    pub(super) const READ: Self = Self { reads: true, ..Self::NONE };
    pub(super) const WRITE: Self = Self { writes: true, ..Self::NONE };
    pub(super) const ALLOCATE: Self = Self { allocates: true, ..Self::NONE };
    pub(super) const ALL: Self = Self { reads: true, writes: true, allocates: true };
}

impl BitOrAssign for Uses {
    fn bitor_assign(&mut self, other: Self) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.allocates |= other.allocates;
    }
}

/// The target of an effect.
pub(super) enum Target {
    Handle(Value),
    Global(Key),
}

/// A collective op has this many operands before its ordering tokens.
const COLLECTIVE_OPERANDS: usize = 4;

/// The instance of a kind of state that is not split into several.
const ONLY_INSTANCE: Instance = [None; 4];

/// The resource that `op` makes for its result `handle`, if it makes one.
pub(super) fn made_key(ir: &Ir, op: Op, handle: Value) -> Option<Key> {
    match facts::row(op.name(ir))?.handle {
        Some(HandleKind::Named) if !variables::is_anonymous(ir, op) => {
            Some(Key::Named(PlacedName::of(ir, op)))
        }
        Some(_) => Some(Key::Own(handle)),
        None => {
            let kind = resource_kind(ir, op, handle)?;
            let allocation = Effect::new(EffectKind::Allocate, handle);
            op.own_effects(ir)?.contains(&allocation).then_some(Key::Allocated(kind))
        }
    }
}

/// The resources that `op` makes for its results.
pub(super) fn made_keys(ir: &Ir, op: Op) -> impl Iterator<Item = Key> {
    handles(ir, op.results(ir)).filter_map(move |(_, handle)| made_key(ir, op, handle))
}

/// The kind of resource that the row of `op` names for `value`, an operand or a result.
fn resource_kind(ir: &Ir, op: Op, value: Value) -> Option<&'static str> {
    let is_result = value.defining_op(ir) == Some(op);
    let is_on_same_side = |effect: &&ListedEffect| match effect.target {
        ListedTarget::Global => false,
        ListedTarget::Operand(_) | ListedTarget::OperandList => !is_result,
        ListedTarget::Result(_) => is_result,
    };
    let effect = facts::row(op.name(ir))?.effects.iter().find(is_on_same_side)?;
    Some(effect.resource)
}

/// The effects of `op` that constrain the order of ops, or `None` if its effects are unknown.
pub(super) fn effects(ir: &Ir, op: Op) -> Option<Vec<(Target, Uses)>> {
    let whole = |kind: &str| Key::Global(ir.ident(kind), ONLY_INSTANCE);
    let mut found = Vec::new();
    for effect in op.own_effects(ir)? {
        let target = match effect.target {
            EffectTarget::Value(value) if variables::is_handle(ir, value) => Target::Handle(value),
            EffectTarget::Value(value) if tf_type::is_ref(ir, value.ty(ir)) => {
                found.push((Target::Global(Key::References), Uses::READ));
                // Only the ops of TensorFlow 1 on tables take their handle as a reference.
                let Some(kind @ "LookupTable") = resource_kind(ir, op, value) else { continue };
                Target::Global(whole(kind))
            }
            EffectTarget::Value(value) => {
                Target::Global(resource_kind(ir, op, value).map_or(Key::Unknown, whole))
            }
            EffectTarget::Resource(kind) => {
                let Some(key) = instance(ir, op, kind) else { continue };
                Target::Global(key)
            }
            _ => Target::Global(Key::Unknown),
        };
        let uses = match effect.kind {
            EffectKind::Read => Uses::READ,
            EffectKind::Allocate => Uses::ALLOCATE,
            _ => Uses::WRITE,
        };
        found.push((target, uses));
    }
    Some(found)
}

/// The instance of `kind` that `op` has an effect on, or `None` if that effect constrains no order.
fn instance(ir: &Ir, op: Op, kind: Ident) -> Option<Key> {
    if kind.as_bytes(ir) == b"MustExecute" {
        return None;
    }
    let attr = |name| op.attr(ir, name);
    let device = || attr("device").filter(|device| device.as_str(ir) != Some(""));
    let instance = match facts::row(op.name(ir)).map_or(Instances::One, |row| row.instances) {
        Instances::Unordered => return None,
        Instances::Collective if op.operands(ir).len() > COLLECTIVE_OPERANDS => return None,
        Instances::One | Instances::Collective => ONLY_INSTANCE,
        Instances::PerOp => return Some(Key::Private(op)),
        Instances::PerDevice => [device(), None, None, None],
        Instances::PerDeviceAndOrdinal => {
            let default = || ir.int_attr(ir.int_type(64), -1);
            [device(), Some(attr("device_ordinal").unwrap_or_else(default)), None, None]
        }
        Instances::PerKey => [attr("key"), None, None, None],
        Instances::PerRendezvous => {
            ["send_device", "send_device_incarnation", "recv_device", "tensor_name"].map(attr)
        }
    };
    let is_channel = matches!(kind.as_bytes(ir), b"Send" | b"Recv");
    Some(if is_channel { Key::Channel(kind, instance) } else { Key::Global(kind, instance) })
}
