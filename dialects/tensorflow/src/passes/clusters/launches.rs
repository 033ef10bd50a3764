//! Making launches, and dissolving them.

use regionir::prelude::*;
use regionir::transforms::graph;
use regionir::transforms::nest::{self, Wrapper};
use regionir::transforms::pass::{Pass, PassContext, PassOption};

use crate::checks::ensure;
use crate::passes::islands;
use crate::tf;
use crate::tf_device::{LaunchOp, ReturnOp, returns_any_type};
use crate::tf_executor::{FetchOp, IslandOp};

const BRANCH_IDS: &str = "_parallel_execution_ids";

/// A launch on `device` to put round `ops`.
pub(super) fn wrapper(ir: &Ir, ops: &[Op], device: Ident) -> Wrapper {
    let loc = ops.last().map_or(ir.unknown_loc(), |op| op.loc(ir));
    let mut wrapper = Wrapper::of::<LaunchOp, ReturnOp>(ir, loc);
    wrapper.op.add_attr(ir.named_attr("device", device.to_attr(ir)));
    wrapper
}

/// Checks that a launch or cluster returns a value for each result, which TensorFlow does not verify.
pub(super) fn check_result_count(ir: &Ir, op: Op) -> Result<()> {
    let found = op.region_at(ir, 0).exits(ir).flat_map(|exit| exit.operands(ir)).count();
    let wanted = op.results(ir).len();
    ensure!(found == wanted, op, ir, "has {wanted} results, but returns {found} values");
    Ok(())
}

/// Gives the results of a launch or cluster the types of what it returns, which TensorFlow does not
/// verify. Users that may insist on the old type get a cast.
pub(super) fn adopt_returned_types(ir: &mut Ir, op: Op, tables: &mut SymbolTables) -> Result<()> {
    check_result_count(ir, op)?;
    let exits = op.region_at(ir, 0).exits(ir);
    let returned: Vec<Type> = exits.flat_map(|exit| exit.operand_types(ir)).collect();
    for (result, ty) in op.results(ir).to_vec().into_iter().zip(returned) {
        let old = result.ty(ir);
        if old == ty {
            continue;
        }
        let is_strict =
            |&it: &Use| !tf::takes_type(ir, it, ty, tables) && !returns_any_type(ir, it.op);
        let strict: Vec<Use> = result.uses(ir).filter(is_strict).collect();
        ir.set_type(result, ty);
        if !strict.is_empty() {
            let loc = op.loc(ir);
            let cast = tf::cast(&mut OpBuilder::after(ir, op), loc, result, old);
            strict.into_iter().for_each(|it| ir.set_operand(it.op, it.index, cast));
        }
    }
    Ok(())
}

/// `tf-launch-to-device-attribute`: replaces each launch within `root` by its ops, and gives the
/// `tf` ops among them, at any depth, its `device` and `_parallel_execution_ids`.
///
/// # Errors
///
/// If such an op has another device, or one that is not a string.
#[doc(alias = "tf-launch-to-device-attribute")]
pub fn dissolve_launches(ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
    dissolve_with(ir, root.into(), &mut SymbolTables::new())
}

fn dissolve_with(ir: &mut Ir, root: Op, tables: &mut SymbolTables) -> Result<()> {
    graph::preserve_edges(ir, root, |ir| dissolve_within(ir, root, tables))
}

fn dissolve_within(ir: &mut Ir, root: Op, tables: &mut SymbolTables) -> Result<()> {
    let mut launches = Vec::new();
    let mut marks = Vec::new();
    // Walking each launch in turn would visit an op once for each launch round it.
    let mut scopes = HandleMap::<Op, Scope>::new();
    for op in root.walk(ir).skip(1) {
        let mut scope = op.parent_op(ir).and_then(|parent| scopes.get(parent)).copied();
        if let Some(launch) = op.cast::<LaunchOp>(ir) {
            launches.push(op);
            scope = Some(Scope::new(ir, launch, scope));
        } else if let Some(scope) = scope.filter(|_| op.dialect_name(ir) == "tf") {
            scope.check(ir, op)?;
            marks.push((op, scope));
        }
        if let Some(scope) = scope.filter(|_| op.regions(ir).len() > 0) {
            scopes.insert(op, scope);
        }
    }
    for (op, scope) in marks {
        let device = scope.placer.map_or(ir.ident(""), |it| it.device(ir));
        ir.set_attr(op, "device", device.to_attr(ir));
        if let Some(ids) = scope.branch_ids {
            ir.set_attr(op, BRANCH_IDS, ids);
        }
    }
    // The types settle from the inside out, and each op moves once from the outside in.
    let inner_first: Vec<Op> =
        root.walk_post_order(ir).filter(|it| it.is::<LaunchOp>(ir)).collect();
    inner_first.into_iter().try_for_each(|op| adopt_returned_types(ir, op, tables))?;
    launches.into_iter().try_for_each(|op| nest::dissolve(ir, op))
}

/// What the launches round an op ask of it.
#[derive(Clone, Copy)]
struct Scope {
    innermost: LaunchOp,
    /// The innermost launch whose device is not empty.
    placer: Option<LaunchOp>,
    /// A launch further out that contradicts the `placer`.
    objector: Option<LaunchOp>,
    /// Those of the outermost launch that has any.
    branch_ids: Option<Attr>,
}

impl Scope {
    fn new(ir: &Ir, launch: LaunchOp, outer: Option<Self>) -> Self {
        let own_ids = launch.attr(ir, BRANCH_IDS).filter(|it| it.as_ident(ir).is_some());
        let branch_ids = outer.and_then(|it| it.branch_ids).or(own_ids);
        let (mut placer, mut objector) = outer.map_or((None, None), |it| (it.placer, it.objector));
        if !launch.device(ir).as_bytes(ir).is_empty() {
            let next = outer.map(|it| it.innermost);
            objector = next.filter(|it| it.device(ir) != launch.device(ir)).or(objector);
            placer = Some(launch);
        }
        Self { innermost: launch, placer, objector, branch_ids }
    }

    fn check(self, ir: &Ir, op: Op) -> Result<()> {
        let launch = self.innermost;
        let own = match op.attr(ir, "device").map(|it| it.as_ident(ir)) {
            Some(None) => return Err(launch.error(ir, "inner op has bad 'device' attribute")),
            own => own.flatten().filter(|it| !it.as_bytes(ir).is_empty()),
        };
        let conflict = match own {
            Some(own) if own != launch.device(ir) => Some((launch, own)),
            _ => self.objector.zip(self.placer.map(|it| it.device(ir))),
        };
        conflict.map_or(Ok(()), |(launch, found)| {
            let found = found.to_str_lossy(ir);
            let wanted = launch.device(ir).to_str_lossy(ir);
            let problem = "inner op has conflicting 'device' attribute";
            Err(launch.error(ir, format!("{problem}, got '{found}' but expected '{wanted}'")))
        })
    }
}

/// [`dissolve_launches`], and then gives each op of each island within `root` an island of its own,
/// as `legacy-graph-export=false` does. The control edges of those islands are dropped.
///
/// # Errors
///
/// Also if anything but one operand of a `fetch` needs the control result of such an island.
pub fn dissolve_launches_into_islands(ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
    let root = root.into();
    dissolve_launches(ir, root)?;
    split_islands(ir, root)
}

fn split_islands(ir: &mut Ir, root: Op) -> Result<()> {
    for fetch in root.walk_of::<FetchOp>(ir).collect::<Vec<_>>() {
        let is_replaced = |value: Value| {
            value.defined_by::<IslandOp>(ir).is_some_and(|island| {
                let is_empty = island.body(ir).ops(ir).nth(1).is_none();
                value == island.control(ir) && !is_empty && island.wrapped(ir).is_none()
            })
        };
        let mut seen = HandleSet::new();
        let operands = fetch.operands(ir).enumerate();
        let dropped = operands.filter(|&(_, value)| is_replaced(value) && seen.insert(value));
        let dropped: Vec<usize> = dropped.map(|it| it.0).collect();
        ir.remove_operands(fetch, dropped);
    }
    // Last first, so that an island which is split no longer waits for an earlier one.
    let all: Vec<IslandOp> = root.walk_of(ir).collect();
    all.into_iter().rev().try_for_each(|island| islands::split(ir, island))
}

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
        dissolve_with(ir, op, cx.outer_symbols())?;
        if self.is_legacy { Ok(()) } else { split_islands(ir, op) }
    }
}
