//! Moving invariant ops out of the bodies of TensorFlow's loops.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::analysis::reachable_symbols;
use regionir::transforms::hoist;

use crate::tf::variables::{HANDLE, PlacedName, READ, ResourceName, is_handle};
use crate::{tf, tfl};

/// `tf-hoist-loop-invariant`: moves pure ops that cannot fail, and reads of variables that nothing
/// writes, out of the bodies of `tf.WhileRegion` and `tfl.while` in each function within `root`, or
/// in `root` itself if it is a function. Returns whether any op moved.
///
/// A read fails if its variable is not initialized, so it leaves a loop only if another read is
/// sure to have run. A function that takes a resource is left alone. The time is linear, except
/// that each loop with a read to hoist also searches all the functions that it may call.
#[doc(alias = "tf-hoist-loop-invariant")]
pub fn hoist_loop_invariant(ir: &mut Ir, root: impl Into<Op>) -> bool {
    hoist_within(ir, root.into(), &mut SymbolTables::new())
}

pub(super) fn hoist_within(ir: &mut Ir, root: Op, tables: &mut SymbolTables) -> bool {
    let mut has_changed = false;
    let mut walker = root.walker();
    while let Some(function) = walker.next_of::<FuncOp>(ir) {
        walker.skip_regions();
        if function.body(ir).arguments(ir).any(|argument| is_handle(ir, argument)) {
            continue;
        }
        let mut policy = Policy::new(ir, function, tables);
        has_changed |= hoist::invariant_ops_with(ir, function, is_loop_body, |ir, op, loops| {
            policy.loops_to_leave(ir, op, loops)
        });
    }
    has_changed
}

fn is_loop_body(ir: &Ir, region: Region) -> bool {
    let is_loop = |op: Op| op.is::<tf::WhileRegionOp>(ir) || op.is::<tfl::WhileOp>(ir);
    region.parent_op(ir).is_some_and(|op| is_loop(op) && op.region_at(ir, 1) == region)
}

/// Decides how far the ops of one function move. The facts about variables are computed lazily,
/// when the first read needs them.
struct Policy<'a> {
    function: FuncOp,
    tables: &'a mut SymbolTables,
    has_lite_loop: bool,
    written_in_function: Option<Written>,
    /// For each loop, the variables that its callees write.
    written_in_callees: HandleMap<Op, Written>,
    first_reads: Option<FirstReads>,
}

impl<'a> Policy<'a> {
    fn new(ir: &Ir, function: FuncOp, tables: &'a mut SymbolTables) -> Self {
        Self {
            function,
            tables,
            has_lite_loop: function.walk_of::<tfl::WhileOp>(ir).next().is_some(),
            written_in_function: None,
            written_in_callees: HandleMap::new(),
            first_reads: None,
        }
    }

    /// How many of the enclosing `loops` to hoist the invariant `op` out of. The innermost loop is
    /// last in `loops`, and is left first.
    fn loops_to_leave(&mut self, ir: &Ir, op: Op, mut loops: &[Op]) -> usize {
        // An op with operands never leaves a `tfl.while`, since TensorFlow treats no value as
        // defined outside one.
        if self.has_lite_loop
            && !op.operands(ir).is_empty()
            && let Some(index) = loops.iter().rposition(|scope| scope.is::<tfl::WhileOp>(ir))
        {
            loops = &loops[index + 1..];
        }
        if let Some(variable) = read_variable(ir, op) {
            return self.loops_that_read_leaves(ir, op, variable, loops);
        }
        let is_pure = op.regions(ir).len() == 0 && op.is_effect_free(ir) && op.is_speculatable(ir);
        if is_pure { loops.len() } else { 0 }
    }

    fn loops_that_read_leaves(
        &mut self,
        ir: &Ir,
        read: Op,
        variable: PlacedName,
        loops: &[Op],
    ) -> usize {
        let function = self.function;
        let written = self.written_in_function.get_or_insert_with(|| Written::by(ir, [*function]));
        if written.includes(variable.name) {
            return 0;
        }
        let first_reads = self.first_reads.get_or_insert_with(|| FirstReads::of(ir, function));
        let count = first_reads.loops_after_a_read(ir, read, variable, loops);
        let loops = &loops[loops.len() - count..];

        // TensorFlow overlooks what callees write. A loop calls all that the loops within it do, so
        // the loops that call a writer are the outermost ones.
        let calls_writer = |&scope: &Op| {
            let find = || Written::by(ir, called_from(ir, scope, self.tables));
            self.written_in_callees.get_or_insert_with(scope, find).includes(variable.name)
        };
        loops.len() - loops.partition_point(calls_writer)
    }
}

/// The variable that `op` reads, if it is a read straight from a `tf.VarHandleOp`.
fn read_variable(ir: &Ir, op: Op) -> Option<PlacedName> {
    if op.name(ir) != READ {
        return None;
    }
    let source = op.operands(ir).get(0)?.defining_op(ir)?;
    (source.name(ir) == HANDLE).then(|| PlacedName::of(ir, source))
}

/// The first read of each variable in each block, which shows that it is initialized from there on.
struct FirstReads {
    reads: HandleMap<(Block, PlacedName), Op>,
}

impl FirstReads {
    fn of(ir: &Ir, function: FuncOp) -> Self {
        let mut reads = HandleMap::new();
        for op in function.walk(ir) {
            if let Some(variable) = read_variable(ir, op)
                && let Some(block) = op.parent_block(ir)
            {
                reads.get_or_insert_with((block, variable), || op);
            }
        }
        Self { reads }
    }

    /// How many of `loops`, from the innermost, are entered only if `variable` is read before their
    /// bodies. The loops enclose `read`. The time is O(nesting depth of `read`).
    fn loops_after_a_read(&self, ir: &Ir, read: Op, variable: PlacedName, loops: &[Op]) -> usize {
        let first_in = |block: Option<Block>| self.reads.get((block?, variable)).copied();
        let follows_a_read = |op: Op| {
            let block = op.parent_block(ir);
            // The first read may have been hoisted since, which leaves it before `op` all the same.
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

/// The variables whose reads must stay where they are. Devices do not count, as the runtime may
/// place handles whose devices are written differently on the same one.
///
/// As in TensorFlow, a handle is not followed: a variable counts as written as soon as its handle
/// goes to an op that is not known only to read.
#[derive(Default)]
struct Written {
    named: HandleSet<ResourceName>,
    /// Whether there is a write through a handle that may name any variable.
    has_unknown: bool,
}

impl Written {
    fn by(ir: &Ir, functions: impl IntoIterator<Item = Op>) -> Self {
        let only_reads = |user: Op| {
            let effects = user.own_effects(ir).unwrap_or_default();
            !effects.is_empty() && effects.iter().all(|effect| effect.kind == EffectKind::Read)
        };
        let mut written = Self::default();
        for op in functions.into_iter().flat_map(|function| function.walk(ir)) {
            // Assume unknown writes for a function without a body, and for the functions of a
            // dataset: they might find any variable by name.
            let is_declaration =
                op.cast::<FuncOp>(ir).is_some_and(|function| function.body(ir).is_empty(ir));
            written.has_unknown |= is_declaration || tf::effects::steps_iterator(ir, op);

            let mut handles = op.results(ir).filter(|&value| is_handle(ir, value));
            if handles.all(|handle| handle.users(ir).all(only_reads)) {
                continue;
            }
            if op.name(ir) == HANDLE {
                written.named.insert(PlacedName::of(ir, op).name);
            } else {
                written.has_unknown |= !has_known_handles(ir, op);
            }
        }
        written
    }

    fn includes(&self, name: ResourceName) -> bool {
        self.has_unknown || self.named.contains(name)
    }
}

/// Whether the handles that `op` gives are new, or have come from ops that the search sees too.
fn has_known_handles(ir: &Ir, op: Op) -> bool {
    op.own_effects(ir).is_some()
        || op.interface::<dyn RegionFlow>(ir).is_some()
        || op.interface::<dyn Call>(ir).is_some()
}

/// The functions that may run while `scope` does.
fn called_from(ir: &Ir, scope: Op, tables: &mut SymbolTables) -> Vec<Op> {
    // A reference such as `@library::@f` runs only `@f`, and not all of the module.
    let may_run = |symbol: Op| !symbol.has(ir, Traits::SYMBOL_TABLE);
    let reached = reachable_symbols(ir, [scope], tables, |symbol, users| {
        if may_run(symbol) {
            users.extend(symbol.walk(ir));
        }
    });
    reached.iter().filter(|&symbol| symbol != scope && may_run(symbol)).collect()
}
