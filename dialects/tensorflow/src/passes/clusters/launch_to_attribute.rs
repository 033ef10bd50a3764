//! Replacing each launch by its ops, which take its device as an attribute.

use regionir::prelude::*;
use regionir::transforms::pass::{Pass, PassContext, PassOption};
use regionir::transforms::{graph, nest};

use super::launches::adopt_returned_types;
use crate::passes::islands;
use crate::tf_device::LaunchOp;
use crate::tf_executor::{FetchOp, IslandOp};

/// The attribute that says in which branches of parallel groups an op runs.
const BRANCH_IDS: &str = "_parallel_execution_ids";

/// `tf-launch-to-device-attribute`: replaces each launch within `root` by its ops, and gives the
/// `tf` ops among them, at any depth, its `device` and `_parallel_execution_ids`. Returns whether
/// anything changed.
///
/// # Errors
///
/// Fails if:
///
/// - a `tf` op in a launch has a different device, or a device that is not a string;
/// - a launch does not return one value for each result.
#[doc(alias = "tf-launch-to-device-attribute")]
pub fn dissolve_launches(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    dissolve_all(ir, root.into(), &mut SymbolTables::new())
}

/// [`dissolve_launches`], with symbol tables that a pass can share among functions.
fn dissolve_all(ir: &mut Ir, root: Op, tables: &mut SymbolTables) -> Result<bool> {
    let revision = ir.revision();
    graph::preserve_edges(ir, root, |ir| {
        for (op, scope) in launched_ops(ir, root)? {
            scope.apply_to(ir, op);
        }

        // An outer launch may return the results of an inner one, whose types must be final.
        let inner_first: Vec<Op> =
            root.walk_post_order(ir).filter(|op| op.is::<LaunchOp>(ir)).collect();
        for launch in inner_first {
            adopt_returned_types(ir, launch, tables)?;
        }

        // In this order each op moves only once.
        let outer_first: Vec<Op> =
            root.walk(ir).skip(1).filter(|op| op.is::<LaunchOp>(ir)).collect();
        for launch in outer_first {
            nest::dissolve(ir, launch)?;
        }
        Ok(ir.revision() != revision)
    })
}

/// Each `tf` op that is in a launch within `root`, with its scope. It is an error if an op has a
/// device that conflicts with its scope.
fn launched_ops(ir: &Ir, root: Op) -> Result<Vec<(Op, Scope)>> {
    let mut launched = Vec::new();
    // The scope within each op that has regions. This takes one walk, however deep launches nest.
    let mut scopes = HandleMap::<Op, Scope>::new();
    for op in root.walk(ir).skip(1) {
        let outer = op.parent_op(ir).and_then(|parent| scopes.get(parent)).copied();
        if let Some(launch) = op.cast::<LaunchOp>(ir) {
            scopes.insert(op, Scope::new(ir, launch, outer));
            continue;
        }
        let Some(scope) = outer else { continue };
        if op.dialect_name(ir) == "tf" {
            scope.check(ir, op)?;
            launched.push((op, scope));
        }
        if op.regions(ir).len() > 0 {
            scopes.insert(op, scope);
        }
    }
    Ok(launched)
}

/// The attributes that the enclosing launches give an op.
#[derive(Clone, Copy)]
struct Scope {
    innermost: LaunchOp,
    /// The device of the innermost launch whose device is not empty.
    device: Option<Ident>,
    /// A launch further out whose device differs from that of a launch within it.
    conflicting: Option<LaunchOp>,
    /// The `_parallel_execution_ids` of the outermost launch that has any.
    branch_ids: Option<Attr>,
}

impl Scope {
    /// The scope within `launch`, which is in the scope `outer`.
    fn new(ir: &Ir, launch: LaunchOp, outer: Option<Self>) -> Self {
        let empty = Self { innermost: launch, device: None, conflicting: None, branch_ids: None };
        let mut scope = Self { innermost: launch, ..outer.unwrap_or(empty) };
        if scope.branch_ids.is_none() {
            scope.branch_ids = launch.attr(ir, BRANCH_IDS).filter(|ids| ids.as_ident(ir).is_some());
        }

        let device = launch.device(ir);
        if !device.as_bytes(ir).is_empty() {
            scope.device = Some(device);
            if let Some(outer) = outer
                && outer.innermost.device(ir) != device
            {
                scope.conflicting = Some(outer.innermost);
            }
        }
        scope
    }

    /// Checks that `op` and the launches that enclose it agree on its device.
    fn check(self, ir: &Ir, op: Op) -> Result<()> {
        let launch = self.innermost;
        if let Some(attr) = op.attr(ir, "device") {
            let Some(own) = attr.as_ident(ir) else {
                return Err(launch.error(ir, "inner op has bad 'device' attribute"));
            };
            if !own.as_bytes(ir).is_empty() && own != launch.device(ir) {
                return Err(conflict(ir, launch, own));
            }
        }
        match (self.conflicting, self.device) {
            (Some(outer), Some(device)) => Err(conflict(ir, outer, device)),
            _ => Ok(()),
        }
    }

    /// Gives `op` the device and the branch ids of this scope.
    fn apply_to(self, ir: &mut Ir, op: Op) {
        let device = self.device.unwrap_or_else(|| ir.ident(""));
        ir.set_attr(op, "device", device.to_attr(ir));
        if let Some(ids) = self.branch_ids {
            ir.set_attr(op, BRANCH_IDS, ids);
        }
    }
}

/// The error for an op within `launch` that has the device `found`.
fn conflict(ir: &Ir, launch: LaunchOp, found: Ident) -> Diagnostic {
    let found = found.display(ir);
    let wanted = launch.device(ir).display(ir);
    let problem = "inner op has conflicting 'device' attribute";
    launch.error(ir, format!("{problem}, got '{found}' but expected '{wanted}'"))
}

/// [`dissolve_launches`], and then gives each op of each island within `root` an island of its own,
/// as `legacy-graph-export=false` does. The control edges of those islands are dropped. Returns
/// whether anything changed.
///
/// # Errors
///
/// Fails if:
///
/// - [`dissolve_launches`] fails;
/// - the control result of an island to split has a use other than one operand of a `fetch`.
pub fn dissolve_launches_into_islands(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    let root = root.into();
    let revision = ir.revision();
    dissolve_launches(ir, root)?;
    split_islands(ir, root)?;
    Ok(ir.revision() != revision)
}

/// Gives each op of each island within `root` an island of its own.
fn split_islands(ir: &mut Ir, root: Op) -> Result<()> {
    for fetch in root.walk_of::<FetchOp>(ir).collect::<Vec<_>>() {
        // As in TensorFlow, only the first use of each such control is dropped.
        let mut seen = HandleSet::new();
        let mut dropped = Vec::new();
        for (index, value) in fetch.operands(ir).enumerate() {
            if is_control_of_island_to_split(ir, value) && seen.insert(value) {
                dropped.push(index);
            }
        }
        if !dropped.is_empty() {
            ir.remove_operands(fetch, dropped);
        }
    }

    // Last first, so that an island which is split no longer waits for an earlier one.
    let all: Vec<IslandOp> = root.walk_of(ir).collect();
    for island in all.into_iter().rev() {
        islands::split(ir, island)?;
    }
    Ok(())
}

fn is_control_of_island_to_split(ir: &Ir, value: Value) -> bool {
    let Some(island) = value.defined_by::<IslandOp>(ir) else { return false };
    let has_only_yield = island.body(ir).ops(ir).nth(1).is_none();
    value == island.control(ir) && !has_only_yield && island.wrapped(ir).is_none()
}

/// The pass `tf-launch-to-device-attribute`.
#[derive(Clone)]
pub(super) struct LaunchToDeviceAttribute {
    pub(super) is_legacy: bool,
}

impl Pass for LaunchToDeviceAttribute {
    fn name(&self) -> &'static str {
        "tf-launch-to-device-attribute"
    }

    fn summary(&self) -> &'static str {
        "Replaces each tf_device.launch by its ops, which take its device"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("func.func")
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        let summary = "If false, each op of an island then gets an island of its own";
        vec![PassOption::new("legacy-graph-export", summary, &mut self.is_legacy)]
    }

    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        dissolve_all(ir, op, cx.outer_symbols())?;
        if self.is_legacy { Ok(()) } else { split_islands(ir, op) }
    }
}
