//! Proving that the functions and regions of one op end, and change nothing.
//!
//! The general passes ask about one op at a time and keep no tables, so each search is cut short
//! after a fixed number of steps. That also ends it on recursion.

use regionir::dialects::func::{self, FuncOp};
use regionir::prelude::*;

use super::{effects, speculation};
use crate::tf_executor::{self, FetchOp, GraphOp, IslandOp};
use crate::{tf, tf_device};

/// How many ops one search may visit, including those that it passes to find a function.
const MAX_STEPS: usize = 1024;

/// What some ops do, given that they end and change nothing.
#[derive(Default)]
pub(super) struct Behaviour {
    pub(super) reads: bool,
    /// Whether a call has other types than its callee. Most calls do not check them, and the callee
    /// relies on the shapes that it declares.
    has_other_types: bool,
    ops: Vec<Op>,
}

impl Behaviour {
    pub(super) fn may_fail(&self, ir: &Ir) -> bool {
        self.has_other_types || self.ops.iter().any(|&op| may_fail(ir, op))
    }
}

/// What `op` and all that it runs do. It is `None` if they may change something or never end, or if
/// they are too many to tell.
pub(super) fn behaviour(ir: &Ir, op: Op) -> Option<Behaviour> {
    let mut search = Search { ir, pending: vec![op], steps_left: MAX_STEPS };
    let mut behaviour = Behaviour::default();
    while let Some(next) = search.pending.pop() {
        if is_exit(ir, next) {
            continue;
        }
        let effects = direct_effects(ir, next)?;
        // The caller answers for what `op` itself does.
        if next != op {
            if effects.iter().any(|effect| effect.kind != EffectKind::Read) {
                return None;
            }
            behaviour.reads |= !effects.is_empty();
        }
        let mut names = Vec::new();
        next.for_each_symbol_ref(ir, |name| names.push(name));
        for name in names {
            let body = search.symbol(next, name)?.cast::<FuncOp>(ir)?.body(ir);
            behaviour.has_other_types |= !body.arguments(ir).types(ir).eq(next.operand_types(ir))
                || body.exits(ir).any(|exit| !exit.operand_types(ir).eq(next.result_types(ir)));
            search.enter(body)?;
        }
        for region in next.regions(ir) {
            search.enter(region)?;
        }
        behaviour.ops.push(next);
    }
    Some(behaviour)
}

pub(super) fn termination(ir: &Ir, op: Op) -> Option<Box<dyn Termination>> {
    effects::is_stateless_call(ir, op).then(|| Box::new(StatelessCall(op)) as _)
}

struct StatelessCall(Op);

impl Termination for StatelessCall {
    fn terminates(&self, ir: &Ir) -> bool {
        behaviour(ir, self.0).is_some()
    }
}

fn is_exit(ir: &Ir, op: Op) -> bool {
    op.is::<func::ReturnOp>(ir)
        || op.is::<tf::YieldOp>(ir)
        || op.is::<tf_device::ReturnOp>(ir)
        || op.is::<tf_executor::YieldOp>(ir)
        || op.is::<FetchOp>(ir)
}

/// Whether `op` just runs its one function or region.
fn only_runs(ir: &Ir, op: Op) -> bool {
    effects::is_stateless_call(ir, op)
        || op.is::<tf::StatefulPartitionedCallOp>(ir)
        || op.is::<func::CallOp>(ir)
        || op.is::<GraphOp>(ir)
        || op.is::<IslandOp>(ir)
}

fn is_branch(ir: &Ir, op: Op) -> bool {
    op.is::<tf::IfOp>(ir)
        || op.is::<tf::CaseOp>(ir)
        || op.is::<tf::IfRegionOp>(ir)
        || op.is::<tf::CaseRegionOp>(ir)
}

/// The effects of `op` apart from those of what it runs. A loop has none that are known.
fn direct_effects(ir: &Ir, op: Op) -> Option<Vec<Effect>> {
    if only_runs(ir, op) || is_branch(ir, op) {
        return Some(effects::reference_reads(ir, op));
    }
    match op.dialect_name(ir) {
        "tf" => effects::direct(ir, op),
        "arith" | "quantization" | "tfl" if op.regions(ir).len() == 0 => op.own_effects(ir),
        _ => None,
    }
}

fn may_fail(ir: &Ir, op: Op) -> bool {
    match op.dialect_name(ir) {
        _ if only_runs(ir, op) => false,
        "tf" => !speculation::is_safe(ir, op),
        _ => !op.is_speculatable(ir),
    }
}

struct Search<'a> {
    ir: &'a Ir,
    pending: Vec<Op>,
    steps_left: usize,
}

impl Search<'_> {
    /// Counts a visit of `op`, unless the search has gone on for too long.
    fn visit(&mut self, op: Op) -> Option<Op> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(op)
    }

    /// Queues the ops of `region`, and gives its block. Several blocks might form a loop.
    fn enter(&mut self, region: Region) -> Option<Block> {
        let block = region.only_block(self.ir)?;
        for op in block.ops(self.ir) {
            let op = self.visit(op)?;
            self.pending.push(op);
        }
        Some(block)
    }

    /// The symbol that the flat reference `name` means to `user`. Its neighbours come first.
    fn symbol(&mut self, user: Op, name: Attr) -> Option<Op> {
        let ir = self.ir;
        let &[name] = name.as_symbol_ref(ir)? else { return None };
        let mut enclosing = user;
        loop {
            // An undeclared op might be a symbol table.
            let parent = enclosing.parent_op(ir).filter(|parent| parent.schema(ir).is_some())?;
            if parent.has(ir, Traits::SYMBOL_TABLE) {
                break;
            }
            enclosing = self.visit(parent)?;
        }
        let mut before = Some(enclosing);
        let mut after = enclosing.next_op(ir);
        while before.is_some() || after.is_some() {
            for candidate in [before, after].into_iter().flatten() {
                if self.visit(candidate)?.symbol_name(ir) == Some(name) {
                    return Some(candidate);
                }
            }
            before = before.and_then(|op| op.prev_op(ir));
            after = after.and_then(|op| op.next_op(ir));
        }
        None
    }
}
