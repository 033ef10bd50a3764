//! A whole dialect: a constant, an add, a loop of two regions, and its yield.

use regionir::prelude::*;

/// A number.
#[op("toy.const", pure, constant, format = "$value attr-dict")]
pub struct ConstOp {
    value: TypedAttr,
    #[ty(= value)]
    result: OpResult,
}

/// Adds two numbers.
#[op("toy.add", pure, same_type, format = "$lhs `,` $rhs attr-dict `:` type($sum)")]
pub struct AddOp {
    lhs: Operand,
    rhs: Operand,
    sum: OpResult,
}

/// Runs `body` on its values for as long as `cond` yields other than zero for them.
#[op("toy.while", recursive_effects, implements(RegionFlow, Loop))]
pub struct WhileOp {
    inits: Vec<Operand>,
    #[ty(= inits)]
    results: Vec<OpResult>,
    cond: Region,
    body: Region,
}

impl RegionFlow for WhileOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let cond = self.cond(ir);
        let body = self.body(ir);
        vec![
            Edge::enter(cond),
            Edge::between(body, cond),
            Edge::between(cond, body).arguments(..),
            Edge::exit(cond).arguments(..),
        ]
    }
}

impl Loop for WhileOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
    }
}

/// Ends a region of a loop.
#[op("toy.yield", pure, terminator, format = "attr-dict ($values^ `:` type($values))?")]
pub struct YieldOp {
    values: Vec<Operand>,
}

/// The dialect `toy`.
pub fn dialect() -> Dialect {
    let toy = Dialect::new("toy").op::<ConstOp>().op::<AddOp>().op::<WhileOp>().op::<YieldOp>();
    toy.constants(|ir, loc, value, _| Some(OperationState::of::<ConstOp>(ir, loc, value)))
}
