//! Moving invariant ops out of the bodies of TensorFlow's loops.

use std::collections::HashSet;

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::hoist;

use crate::{tf, tf_type, tfl};

const HANDLE: &str = "tf.VarHandleOp";

/// `tf-hoist-loop-invariant`: moves pure ops that cannot fail, and reads of variables that nothing
/// writes, out of the bodies of `tf.WhileRegion` and `tfl.while` in each function of `root`, which
/// may be one.
///
/// A read fails if its variable is not initialized, so it leaves a loop only if another read is
/// sure to have run. A function that takes a resource is left alone. It is linear, except that a
/// loop with a read to move also costs all that it may call.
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
    let mut written = None;
    let mut written_in_calls = HandleMap::new();
    let mut first_reads = None;
    hoist::invariant_ops_with(ir, function, is_loop_body, |ir, op, mut loops| {
        // TensorFlow takes no value to be defined outside a `tfl.while`.
        if has_lite_loop && !op.operands(ir).is_empty() {
            let last = loops.iter().rposition(|it| it.is::<tfl::WhileOp>(ir));
            loops = &loops[last.map_or(0, |index| index + 1)..];
        }
        let Some(variable) = read_variable(ir, op) else {
            let is_pure =
                op.regions(ir).len() == 0 && op.is_effect_free(ir) && op.is_speculatable(ir);
            return if is_pure { loops.len() } else { 0 };
        };
        if written.get_or_insert_with(|| written_variables(ir, [*function])).includes(variable) {
            return 0;
        }
        let first_reads = first_reads.get_or_insert_with(|| FirstReads::of(ir, function));
        loops = &loops[loops.len() - first_reads.loops_after_a_read(ir, op, loops)..];
        // TensorFlow overlooks what callees write. A loop calls all that those within it do.
        let calls_writer = |&scope: &Op| {
            let find = || written_variables(ir, called_from(ir, scope, tables));
            written_in_calls.get_or_insert_with(scope, find).includes(variable)
        };
        loops.len() - loops.partition_point(calls_writer)
    });
}

fn is_loop_body(ir: &Ir, region: Region) -> bool {
    let is_loop = |op: Op| op.is::<tf::WhileRegionOp>(ir) || op.is::<tfl::WhileOp>(ir);
    region.parent_op(ir).is_some_and(|op| is_loop(op) && op.region_at(ir, 1) == region)
}

/// The `container` and `shared_name` of a handle. An empty one is `None`. The device does not count,
/// as the runtime may place handles whose devices are written differently on the same one.
type Variable = [Option<Ident>; 2];

fn variable(ir: &Ir, handle: Op) -> Variable {
    ["container", "shared_name"]
        .map(|key| handle.attr(ir, key)?.as_ident(ir).filter(|text| !text.as_bytes(ir).is_empty()))
}

/// The variable that `op` reads, if it is a read straight from a handle.
fn read_variable(ir: &Ir, op: Op) -> Option<Variable> {
    let resource = op.operands(ir).get(0).filter(|_| op.name(ir) == "tf.ReadVariableOp")?;
    resource.defining_op(ir).filter(|it| it.name(ir) == HANDLE).map(|it| variable(ir, it))
}

/// A variable, with the device that its handle names.
type PlacedVariable = (Variable, Option<Attr>);

fn placed_variable(ir: &Ir, read: Op) -> Option<PlacedVariable> {
    let variable = read_variable(ir, read)?;
    Some((variable, read.operand_at(ir, 0).defining_op(ir)?.attr(ir, "device")))
}

/// The first read of each variable in each block, which shows that it is initialized from there on.
struct FirstReads(HandleMap<(Block, PlacedVariable), Op>);

impl FirstReads {
    fn of(ir: &Ir, function: FuncOp) -> Self {
        let mut reads = HandleMap::new();
        for op in function.walk(ir) {
            if let Some(key) = op.parent_block(ir).zip(placed_variable(ir, op)) {
                reads.get_or_insert_with(key, || op);
            }
        }
        Self(reads)
    }

    /// How many of `loops`, from the innermost, are entered only if the variable of `read` is read
    /// before their bodies. It costs the depth of `read`.
    fn loops_after_a_read(&self, ir: &Ir, read: Op, loops: &[Op]) -> usize {
        let Some(variable) = placed_variable(ir, read) else { return 0 };
        let first_in = |block: Option<Block>| self.0.get((block?, variable)).copied();
        let follows_a_read = |op: Op| {
            let block = op.parent_block(ir);
            // That read may have been hoisted since, which leaves it before `op` all the same.
            first_in(block)
                .is_some_and(|first| first.parent_block(ir) != block || first.is_before(ir, op))
        };
        let mut unvisited = loops.iter().rev().peekable();
        let mut count = 0;
        for ancestor in read.ancestors(ir) {
            let is_loop = unvisited.next_if_eq(&&ancestor).is_some();
            let condition_reads =
                is_loop && first_in(ancestor.region_at(ir, 0).entry(ir)).is_some();
            if condition_reads || follows_a_read(ancestor) {
                count = loops.len() - unvisited.len();
            }
        }
        count
    }
}

/// The variables whose reads must stay where they are.
#[derive(Default)]
struct Written {
    named: HashSet<Variable>,
    /// Whether there is a write through a handle that may name any variable.
    has_unknown: bool,
}

impl Written {
    fn includes(&self, variable: Variable) -> bool {
        self.has_unknown || self.named.contains(&variable)
    }
}

/// The variables with a handle in `functions` that goes to an op not known to do nothing but read.
fn written_variables(ir: &Ir, functions: impl IntoIterator<Item = Op>) -> Written {
    let only_reads = |user: Op| {
        let effects = user.own_effects(ir).unwrap_or_default();
        let is_read = |effect: &Effect| effect.kind == EffectKind::Read;
        !effects.is_empty() && effects.iter().all(is_read)
    };
    let mut written = Written::default();
    for op in functions.into_iter().flat_map(|function| function.walk(ir)) {
        // A function without a body, or one of a data set, may find any variable by its name.
        written.has_unknown |= op.cast::<FuncOp>(ir).is_some_and(|it| it.body(ir).is_empty(ir))
            || tf::effects::steps_iterator(ir, op);
        let mut handles = op.results(ir).filter(|&value| tf::variables::is_handle(ir, value));
        if handles.all(|handle| handle.users(ir).all(only_reads)) {
            continue;
        }
        if op.name(ir) == HANDLE {
            written.named.insert(variable(ir, op));
        } else {
            written.has_unknown |= !has_known_handles(ir, op);
        }
    }
    written
}

/// Whether the handles that `op` gives are new, or have come from ops that the search sees too.
fn has_known_handles(ir: &Ir, op: Op) -> bool {
    op.own_effects(ir).is_some()
        || op.interface::<dyn RegionFlow>(ir).is_some()
        || op.interface::<dyn Call>(ir).is_some()
}

/// The functions that may run while `scope` does.
fn called_from(ir: &Ir, scope: Op, tables: &mut SymbolTables) -> Vec<Op> {
    let mut pending = vec![scope];
    let mut called = HandleSet::new();
    while let Some(scope) = pending.pop() {
        for op in scope.walk(ir) {
            op.for_each_symbol_ref(ir, |reference| {
                pending.extend(tables.resolve(ir, op, reference).filter(|&it| called.insert(it)));
            });
        }
    }
    called.to_vec()
}
