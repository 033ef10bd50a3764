//! A dialect of variables.

use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::lift::{Allocate, Free, Load, Store};

/// Makes a variable that holds an `i32`, at first zero.
#[op("var.new", implements(Allocate), format = "attr-dict")]
pub(crate) struct NewOp {
    #[ty(= IndexType)]
    handle: OpResult,
}

impl Allocate for NewOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.handle(ir)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        ir.int_type(32)
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        let zero = b.int_attr(b.int_type(32), 0);
        b.create::<arith::ConstantOp>(self.loc(b), zero).result_at(b, 0)
    }
}

/// Reads a variable.
#[op("var.get", implements(Load), format = "$handle attr-dict `:` type($value)")]
pub(crate) struct GetOp {
    #[ty(= IndexType)]
    handle: Operand,
    value: OpResult,
}

impl Load for GetOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.handle(ir)
    }
}

/// Writes a variable.
#[op("var.set", implements(Store), format = "$handle `,` $value attr-dict `:` type($value)")]
pub(crate) struct SetOp {
    #[ty(= IndexType)]
    handle: Operand,
    value: Operand,
}

impl Store for SetOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.handle(ir)
    }

    fn stored(&self, ir: &Ir) -> Value {
        self.value(ir)
    }
}

/// Ends a variable.
#[op("var.drop", implements(Free), format = "$handle attr-dict")]
pub(crate) struct DropOp {
    #[ty(= IndexType)]
    handle: Operand,
}

impl Free for DropOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.handle(ir)
    }
}

/// A loop whose `cond` forwards its block arguments.
#[op("var.loop", implements(RegionFlow))]
pub(crate) struct LoopOp {
    inits: Vec<Operand>,
    results: Vec<OpResult>,
    cond: Region,
    body: Region,
}

impl RegionFlow for LoopOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let cond = self.cond(ir);
        let body = self.body(ir);
        let onward = [Edge::between(cond, body), Edge::exit(cond)].map(|edge| edge.arguments(..));
        [Edge::enter(cond), Edge::between(body, cond)].into_iter().chain(onward).collect()
    }
}

/// A loop that has a result for each operand. Its `test` yields a condition, and then the values that
/// go on to the `body` or to the results.
#[op("var.while", implements(RegionFlow))]
pub(crate) struct WhileOp {
    inits: Vec<Operand>,
    #[ty(= inits)]
    results: Vec<OpResult>,
    test: Region,
    body: Region,
}

impl RegionFlow for WhileOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let test = self.test(ir);
        let body = self.body(ir);
        let onward = [Edge::between(test, body), Edge::exit(test)].map(|edge| edge.operands(1..));
        [Edge::enter(test), Edge::between(body, test)].into_iter().chain(onward).collect()
    }
}

/// Ends a region of a [`LoopOp`] or a [`WhileOp`].
#[op("var.yield", pure, terminator)]
pub(crate) struct YieldOp {
    values: Vec<Operand>,
}

pub(crate) fn dialects() -> Dialects {
    let accesses = Dialect::new("var").op::<NewOp>().op::<GetOp>().op::<SetOp>().op::<DropOp>();
    dialects::standard().with(accesses.op::<LoopOp>().op::<WhileOp>().op::<YieldOp>())
}
