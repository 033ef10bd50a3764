//! The effects that the table of ops declares, in terms of resources.

use regionir::prelude::*;

use super::aliases::Key;
use crate::{tf, tf_type};

/// What an op does to one resource. Freeing counts as writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Uses(u8);

impl Uses {
    pub(super) const READ: Self = Self(1);
    pub(super) const WRITE: Self = Self(2);
    pub(super) const ALLOCATE: Self = Self(4);
    pub(super) const ALL: Self = Self(7);

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What an effect is on.
pub(super) enum Target {
    Handle(Value),
    Global(Key),
}

/// A collective op has this many operands before its ordering tokens.
const COLLECTIVE_OPERANDS: usize = 4;

/// The kind of resource that the row of `op` names for an operand or a result.
fn kind_of_value(ir: &Ir, op: Op, value: Value) -> Option<&'static str> {
    let side = if value.defining_op(ir) == Some(op) { ":=" } else { ":%" };
    let mut facts = tf::facts::of(op.name(ir)).filter(|fact| fact.contains(side));
    facts.find_map(|fact| fact.split_once('/')).map(|(_, kind)| kind)
}

/// The kind of resource that `op` allocates for its result `handle`.
pub(super) fn allocated_kind(ir: &Ir, op: Op, handle: Value) -> Option<&'static str> {
    let kind = kind_of_value(ir, op, handle)?;
    op.own_effects(ir)?.contains(&Effect::new(EffectKind::Allocate, handle)).then_some(kind)
}

/// Calls `visit` on the effects of `op` that order ops. Returns whether its effects are known.
pub(super) fn for_each(ir: &Ir, op: Op, mut visit: impl FnMut(Target, Uses)) -> bool {
    let Some(effects) = op.own_effects(ir) else { return false };
    for effect in effects {
        let target = match effect.target {
            EffectTarget::Value(it) if tf_type::is_resource(ir, it.ty(ir)) => Target::Handle(it),
            EffectTarget::Value(it) if tf_type::is_ref(ir, it.ty(ir)) => {
                visit(Target::Global(Key::References), Uses::READ);
                // Only the ops of TensorFlow 1 on tables take their handle as a reference.
                let Some(kind @ "LookupTable") = kind_of_value(ir, op, it) else { continue };
                Target::Global(Key::Global(ir.ident(kind), [None; 4]))
            }
            EffectTarget::Value(it) => {
                let whole = |kind| Key::Global(ir.ident(kind), [None; 4]);
                Target::Global(kind_of_value(ir, op, it).map_or(Key::Unknown, whole))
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
        visit(target, uses);
    }
    true
}

/// The instance of `kind` that `op` has an effect on, unless that effect orders nothing.
fn instance(ir: &Ir, op: Op, kind: Ident) -> Option<Key> {
    let attr = |name| op.attr(ir, name);
    let device = || attr("device").filter(|device| device.as_str(ir) != Some(""));
    let picked = match tf::facts::of(op.name(ir)).find_map(|fact| fact.strip_prefix("per=")) {
        _ if kind.as_bytes(ir) == b"MustExecute" => return None,
        Some("none") => return None,
        Some("collective") if op.operands(ir).len() > COLLECTIVE_OPERANDS => return None,
        Some("unique") => return Some(Key::Private(op)),
        Some("device") => [device(), None, None, None],
        Some("device+ordinal") => {
            let ordinal =
                attr("device_ordinal").unwrap_or_else(|| ir.int_attr(ir.int_type(64), -1));
            [device(), Some(ordinal), None, None]
        }
        Some("key") => [attr("key"), None, None, None],
        Some("rendezvous") => {
            ["send_device", "send_device_incarnation", "recv_device", "tensor_name"].map(attr)
        }
        _ => [None; 4],
    };
    let is_channel = matches!(kind.as_bytes(ir), b"Send" | b"Recv");
    Some(if is_channel { Key::Channel(kind, picked) } else { Key::Global(kind, picked) })
}
