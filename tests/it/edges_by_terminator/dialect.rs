//! The dialect `sl`: a loop whose body ends in a break or a continue.

use regionir::prelude::*;

/// Runs its body until a terminator leaves it.
#[op(
    "sl.loop",
    recursive_effects,
    implements(RegionFlow),
    format = "`(` $inits `)` $body attr-dict `:` functional-type($inits, $results)"
)]
pub(super) struct LoopOp {
    inits: Vec<Operand>,
    results: Vec<OpResult>,
    body: Region,
}

impl RegionFlow for LoopOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        let conditional =
            |edge: Edge| edge.from_terminator::<BreakIfOp>().from_terminator::<ContinueIfOp>();
        let mut edges = vec![
            Edge::enter(body),
            Edge::between(body, body).from_terminator::<ContinueOp>(),
            Edge::exit(body).from_terminator_named("sl.break"),
            conditional(Edge::between(body, body).operands(1..)),
            conditional(Edge::exit(body).operands(1..)),
            Edge::between(body, body).without_values().from_terminator::<RetryOp>(),
        ];
        if let Some(name) = self.attr(ir, "also").and_then(|name| name.as_str(ir)) {
            let name = ["sl.anywhere", "sl.loop"].into_iter().find(|&known| known == name);
            edges.push(Edge::exit(body).from_terminator_named(name.unwrap()));
        }
        edges
    }

    fn next(&self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Option<Place> {
        (from == Place::Op).then(|| Place::Region(self.body(ir)))
    }

    fn next_from_exit(&self, ir: &Ir, exit: Op, operands: &[Option<Attr>]) -> Option<Place> {
        let leaves = operands[0]?.as_bool(ir)? == exit.is::<BreakIfOp>(ir);
        Some(if leaves { Place::Op } else { Place::Region(self.body(ir)) })
    }
}

/// Leaves the loop.
#[op(
    "sl.break",
    pure,
    terminator,
    parent(LoopOp),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub(super) struct BreakOp {
    values: Vec<Operand>,
}

/// Starts the next iteration.
#[op(
    "sl.continue",
    pure,
    terminator,
    parent(LoopOp, ScopeOp, BlockOp),
    format = "attr-dict ($values^ `:` type($values))?"
)]
struct ContinueOp {
    values: Vec<Operand>,
}

/// Is a `break` if the condition holds, and otherwise a `continue`.
#[op("sl.break_if", pure, terminator, parent(LoopOp))]
struct BreakIfOp {
    condition: Operand,
    values: Vec<Operand>,
}

/// Is a `continue` if the condition holds, and otherwise a `break`.
#[op("sl.continue_if", pure, terminator, parent(LoopOp))]
struct ContinueIfOp {
    condition: Operand,
    values: Vec<Operand>,
}

/// Starts the next iteration, with arguments that the loop makes up.
#[op("sl.retry", pure, terminator, parent(LoopOp), format = "attr-dict")]
struct RetryOp {}

/// A terminator that declares no parents.
#[op("sl.anywhere", pure, terminator, format = "attr-dict")]
struct AnywhereOp {}

/// Runs its region once.
#[op("sl.scope", recursive_effects, implements(RegionFlow), format = "$body attr-dict")]
struct ScopeOp {
    body: Region,
}

impl RegionFlow for ScopeOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        vec![Edge::enter(self.body(ir)), Edge::exit(self.body(ir))]
    }
}

/// Has a region that ends in the same terminator as an iteration of a loop.
#[op("sl.block", format = "$body attr-dict")]
struct BlockOp {
    #[ends_in(ContinueOp)]
    body: Region,
}

/// Ends the program.
#[op("sl.abort", terminator, no_return, format = "attr-dict")]
struct AbortOp {}

pub(crate) fn dialects() -> Dialects {
    let sl = (Dialect::new("sl").op::<LoopOp>().op::<BreakOp>().op::<ContinueOp>())
        .op::<BreakIfOp>()
        .op::<ContinueIfOp>()
        .op::<RetryOp>()
        .op::<AnywhereOp>()
        .op::<ScopeOp>()
        .op::<BlockOp>()
        .op::<AbortOp>();
    crate::lift::dialects().with(sl)
}
