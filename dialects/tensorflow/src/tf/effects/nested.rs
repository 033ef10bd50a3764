//! Proving that the functions and regions of one op terminate and write nothing.
//!
//! The general passes query one op at a time and keep no tables, so each search is cut short after
//! a fixed number of steps. The limit also stops a search of recursive functions.

use regionir::dialects::func::{self, FuncOp};
use regionir::prelude::*;

use super::own;
use crate::tf;

/// How many ops one search may visit, including those that it passes to find a function.
const MAX_STEPS: usize = 1024;

/// The [`Effects`] of any op of the dialect.
pub(crate) fn answer(_: &Ir, op: Op) -> Option<Box<dyn Effects>> {
    Some(Box::new(AllEffects(op)))
}

struct AllEffects(Op);

impl Effects for AllEffects {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        let Self(op) = *self;
        let mut effects = if own::is_stateless_call(ir, op) {
            own::reference_reads(ir, op)
        } else {
            own::direct(ir, op)?
        };
        if own::runs_functions(ir, op) && Behaviour::of(ir, op)?.reads {
            effects.push(Effect::new(EffectKind::Read, EffectTarget::Anything));
        }
        Some(effects)
    }
}

/// The [`Termination`] of `op`, if it is a stateless call.
pub(crate) fn termination(ir: &Ir, op: Op) -> Option<Box<dyn Termination>> {
    own::is_stateless_call(ir, op).then(|| Box::new(StatelessCall(op)) as _)
}

struct StatelessCall(Op);

impl Termination for StatelessCall {
    fn terminates(&self, ir: &Ir) -> bool {
        let Self(call) = *self;
        Behaviour::of(ir, call).is_some()
    }
}

/// Whether the functions and regions of `op` are known to terminate and to have no effects.
pub(crate) fn runs_only_pure_code(ir: &Ir, op: Op) -> bool {
    Behaviour::of(ir, op).is_some_and(|behaviour| !behaviour.reads)
}

/// Whether anything that `call` runs might fail, write or not terminate. `is_safe` says whether an
/// op of the `tf` dialect cannot fail.
pub(crate) fn call_may_fail(ir: &Ir, call: Op, is_safe: impl Fn(&Ir, Op) -> bool) -> bool {
    let Some(behaviour) = Behaviour::of(ir, call) else { return true };
    let may_fail = |&op: &Op| match op.dialect_name(ir) {
        _ if only_runs(ir, op) => false,
        "tf" => !is_safe(ir, op),
        _ => !op.is_speculatable(ir),
    };
    behaviour.has_other_types || behaviour.ops.iter().any(may_fail)
}

/// A summary of some ops that are known to terminate and to write nothing.
#[derive(Default)]
struct Behaviour {
    reads: bool,
    /// Whether a call has other types than its callee. Most calls do not check them, and the callee
    /// relies on the shapes that it declares.
    has_other_types: bool,
    ops: Vec<Op>,
}

impl Behaviour {
    /// Summarizes `root` and all that it runs. Returns `None` if they might write or not terminate,
    /// or if the search exceeds [`MAX_STEPS`].
    fn of(ir: &Ir, root: Op) -> Option<Self> {
        let mut search = Search { ir, steps_left: MAX_STEPS };
        let mut behaviour = Self::default();
        let mut pending = vec![root];
        while let Some(op) = pending.pop() {
            if is_exit(ir, op) {
                continue;
            }
            let effects = direct_effects(ir, op)?;
            // The caller accounts for the effects of `root` itself.
            if op != root {
                if effects.iter().any(|effect| effect.kind != EffectKind::Read) {
                    return None;
                }
                behaviour.reads |= !effects.is_empty();
            }

            let mut references = Vec::new();
            op.for_each_symbol_ref(ir, |reference| references.push(reference));
            for reference in references {
                let body = search.symbol(op, reference)?.cast::<FuncOp>(ir)?.body(ir);
                behaviour.has_other_types |= !body.arguments(ir).types(ir).eq(op.operand_types(ir))
                    || body.exits(ir).any(|exit| !exit.operand_types(ir).eq(op.result_types(ir)));
                pending.extend(search.ops_of(body)?);
            }
            for region in op.regions(ir) {
                pending.extend(search.ops_of(region)?);
            }
            behaviour.ops.push(op);
        }
        Some(behaviour)
    }
}

fn is_exit(ir: &Ir, op: Op) -> bool {
    op.is::<func::ReturnOp>(ir)
        || op.is::<tf::YieldOp>(ir)
        || matches!(op.name(ir), "tf_device.return" | "tf_executor.yield" | "tf_executor.fetch")
}

/// Whether `op` just runs its one function or region.
fn only_runs(ir: &Ir, op: Op) -> bool {
    own::is_stateless_call(ir, op)
        || op.is::<tf::StatefulPartitionedCallOp>(ir)
        || op.is::<func::CallOp>(ir)
        || matches!(op.name(ir), "tf_executor.graph" | "tf_executor.island")
}

fn is_branch(ir: &Ir, op: Op) -> bool {
    op.is::<tf::IfOp>(ir)
        || op.is::<tf::CaseOp>(ir)
        || op.is::<tf::IfRegionOp>(ir)
        || op.is::<tf::CaseRegionOp>(ir)
}

/// The effects of `op` apart from those of its regions and callees. Returns `None` if they are
/// unknown, as they are for a loop.
fn direct_effects(ir: &Ir, op: Op) -> Option<Vec<Effect>> {
    if only_runs(ir, op) || is_branch(ir, op) {
        return Some(own::reference_reads(ir, op));
    }
    match op.dialect_name(ir) {
        "tf" => own::direct(ir, op),
        "arith" | "quantization" | "tfl" if op.regions(ir).len() == 0 => op.own_effects(ir),
        _ => None,
    }
}

/// Counts the steps of a search. Each method returns `None` once there have been too many.
struct Search<'a> {
    ir: &'a Ir,
    steps_left: usize,
}

impl Search<'_> {
    /// Counts a visit of `op`, and returns that op.
    fn visit(&mut self, op: Op) -> Option<Op> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(op)
    }

    /// The ops of `region`, if it has one block. Several blocks might form a loop.
    fn ops_of(&mut self, region: Region) -> Option<Vec<Op>> {
        region.only_block(self.ir)?.ops(self.ir).map(|op| self.visit(op)).collect()
    }

    /// The symbol that the flat reference `name` means to `user`. The search goes outwards from
    /// the function that holds `user`, since a callee is usually near.
    fn symbol(&mut self, user: Op, name: Attr) -> Option<Op> {
        let ir = self.ir;
        let &[name] = name.as_symbol_ref(ir)? else { return None };
        let mut enclosing = user;
        loop {
            let parent = enclosing.parent_op(ir)?;
            let is_declared = parent.schema(ir).is_some();
            if !is_declared {
                // Give up, since an undeclared op might be a symbol table.
                return None;
            }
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
