//! Moving invariant ops out of the bodies of TensorFlow's loops.

use std::collections::HashSet;

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::hoist;

use crate::{tf, tf_type, tfl};

const HANDLE: &str = "tf.VarHandleOp";

/// `tf-hoist-loop-invariant`: moves pure ops, and reads of variables that nothing writes, out of
/// the bodies of `tf.WhileRegion` and `tfl.while` in each function of `root`, which may be one.
///
/// A function that takes a resource is left alone. It is linear, except that a loop with a read
/// to move also costs all that it may call.
#[doc(alias = "tf-hoist-loop-invariant")]
pub fn hoist_loop_invariant(ir: &mut Ir, root: impl Into<Op>) {
    hoist_within(ir, root.into(), &mut SymbolTables::new());
}

pub(super) fn hoist_within(ir: &mut Ir, root: Op, tables: &mut SymbolTables) {
    let mut walker = root.walker();
    while let Some(function) = walker.next_of::<FuncOp>(ir) {
        walker.skip_regions();
        if !function.body(ir).arguments(ir).any(|it| tf_type::is_resource(ir, it.ty(ir))) {
            hoist_in(ir, function, tables);
        }
    }
}

fn hoist_in(ir: &mut Ir, function: FuncOp, tables: &mut SymbolTables) {
    let has_lite_loop = function.walk_of::<tfl::WhileOp>(ir).next().is_some();
    let (mut written, mut written_in_calls) = (None, HandleMap::new());
    hoist::invariant_ops_with(ir, function, is_loop_body, |ir, op, mut loops| {
        // TensorFlow takes no value to be defined outside a `tfl.while`.
        if has_lite_loop && !op.operands(ir).is_empty() {
            let last = loops.iter().rposition(|it| it.is::<tfl::WhileOp>(ir));
            loops = &loops[last.map_or(0, |index| index + 1)..];
        }
        let Some(variable) = read_variable(ir, op) else {
            let is_pure = op.has(ir, Traits::NO_EFFECTS) && op.is_speculatable(ir);
            return if is_pure { loops.len() } else { 0 };
        };
        if written.get_or_insert_with(|| written_variables(ir, [*function])).contains(&variable) {
            return 0;
        }
        // TensorFlow overlooks what callees write. A loop calls all that those within it do.
        let calls_writer = |&scope: &Op| {
            let find = || written_variables(ir, called_from(ir, scope, tables));
            written_in_calls.get_or_insert_with(scope, find).contains(&variable)
        };
        loops.len() - loops.partition_point(calls_writer)
    });
}

fn is_loop_body(ir: &Ir, region: Region) -> bool {
    let is_loop = |op: Op| op.is::<tf::WhileRegionOp>(ir) || op.is::<tfl::WhileOp>(ir);
    region.parent_op(ir).is_some_and(|op| is_loop(op) && op.region_at(ir, 1) == region)
}

/// The `container`, `shared_name` and `device` of a handle. An empty one is `None`.
type Variable = [Option<Ident>; 3];

fn variable(ir: &Ir, handle: Op) -> Variable {
    ["container", "shared_name", "device"]
        .map(|key| handle.attr(ir, key)?.as_ident(ir).filter(|text| !text.as_bytes(ir).is_empty()))
}

/// The variable that `op` reads, if it is a read straight from a handle.
fn read_variable(ir: &Ir, op: Op) -> Option<Variable> {
    let resource = op.operands(ir).get(0).filter(|_| op.name(ir) == "tf.ReadVariableOp")?;
    resource.defining_op(ir).filter(|it| it.name(ir) == HANDLE).map(|it| variable(ir, it))
}

/// The variables with a handle in `functions` that goes to an op not known to do nothing but read.
fn written_variables(ir: &Ir, functions: impl IntoIterator<Item = Op>) -> HashSet<Variable> {
    let only_reads = |user: Op| {
        let effects = user.own_effects(ir).unwrap_or_default();
        !effects.is_empty() && effects.iter().all(|effect| effect.kind == EffectKind::Read)
    };
    let is_written = |op: &Op| !op.results(ir).flat_map(|it| it.users(ir)).all(only_reads);
    let handles =
        functions.into_iter().flat_map(|it| it.walk(ir)).filter(|op| op.name(ir) == HANDLE);
    handles.filter(is_written).map(|handle| variable(ir, handle)).collect()
}

/// The functions that may run while `scope` does.
fn called_from(ir: &Ir, scope: Op, tables: &mut SymbolTables) -> Vec<Op> {
    let (mut pending, mut called) = (vec![scope], HandleSet::new());
    while let Some(scope) = pending.pop() {
        for op in scope.walk(ir) {
            op.for_each_symbol_ref(ir, |reference| {
                pending.extend(tables.resolve(ir, op, reference).filter(|&it| called.insert(it)));
            });
        }
    }
    called.to_vec()
}
