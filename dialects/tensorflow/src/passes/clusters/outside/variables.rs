//! Refusing a cluster whose two sides would race on a variable. Only transfers order them.

use std::collections::HashSet;

use regionir::prelude::*;

use crate::analysis::{Aliases, ResourceId};
use crate::tf_device::ClusterOp;
use crate::tf_type;

/// Checks that neither side of `cluster` writes a variable that the other one accesses.
pub(super) fn check_apart(
    ir: &Ir,
    aliases: &Aliases,
    cluster: ClusterOp,
    host_ops: &HandleSet<Op>,
) -> Result<()> {
    let mut accessed = Variables::default();
    let mut written = Variables::default();
    let device_ops = cluster.walk(ir).filter(|&op| !host_ops.contains(op));
    for access in device_ops.flat_map(|op| accesses(ir, op)) {
        let variables = aliases.resources(access.handle);
        accessed.add(variables);
        if access.is_write {
            written.add(variables);
        }
    }

    for op in host_ops.iter() {
        for access in accesses(ir, op) {
            let rivals = if access.is_write { &accessed } else { &written };
            if rivals.may_include(aliases.resources(access.handle)) {
                let why = "cannot move to the host: it would race with the device on a variable";
                return Err(op.error(ir, why));
            }
        }
    }
    Ok(())
}

/// A set of variables. Its methods take `None` for a handle that may name any.
#[derive(Default)]
struct Variables {
    known: HashSet<ResourceId>,
    has_unknown: bool,
}

impl Variables {
    fn add(&mut self, variables: Option<&[ResourceId]>) {
        self.has_unknown |= variables.is_none();
        self.known.extend(variables.unwrap_or_default());
    }

    fn may_include(&self, variables: Option<&[ResourceId]>) -> bool {
        match variables {
            _ if self.has_unknown => true,
            Some(variables) => variables.iter().any(|variable| self.known.contains(variable)),
            None => !self.known.is_empty(),
        }
    }
}

struct Access {
    handle: Value,
    is_write: bool,
}

/// What `op` itself does through its handles. One whose effects are unknown may write them all.
fn accesses(ir: &Ir, op: Op) -> Vec<Access> {
    // An op with regions only hands its operands to the ops within, which count for themselves.
    let is_accessed =
        |value: &Value| op.regions(ir).len() == 0 && tf_type::is_resource(ir, value.ty(ir));
    let handles: HandleSet<Value> = op.operands(ir).filter(is_accessed).collect();
    if handles.is_empty() {
        return Vec::new();
    }
    let Some(effects) = op.own_effects(ir) else {
        return handles.iter().map(|handle| Access { handle, is_write: true }).collect();
    };
    let access = |effect: Effect| match effect.target {
        EffectTarget::Value(handle) if handles.contains(handle) => {
            Some(Access { handle, is_write: effect.kind != EffectKind::Read })
        }
        _ => None,
    };
    effects.into_iter().filter_map(access).collect()
}
