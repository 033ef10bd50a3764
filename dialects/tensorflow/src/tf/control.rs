//! Branches and loops, with regions or with functions.

use regionir::prelude::*;

use crate::{ensure, tf_type};

/// Ends a region of a `tf` op.
#[op("tf.Yield", pure, terminator)]
pub struct YieldOp {
    values: Vec<Operand>,
}

/// Runs one of two regions.
#[op("tf.IfRegion", no_region_arguments, implements(RegionFlow))]
pub struct IfRegionOp {
    #[ty(AnyTensor)]
    condition: Operand,
    results: Vec<OpResult>,
    is_stateless: bool,
    #[rename("_then_func_name")]
    then_func_name: Option<Ident>,
    #[rename("_else_func_name")]
    else_func_name: Option<Ident>,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    then_region: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    else_region: Region,
}

/// Runs the region that an index picks, or else the last one.
#[op("tf.CaseRegion", no_region_arguments, implements(RegionFlow))]
pub struct CaseRegionOp {
    #[ty(AnyTensor)]
    branch_index: Operand,
    results: Vec<OpResult>,
    is_stateless: bool,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    branches: Vec<Region>,
}

/// Runs `body` while `cond` yields true. After that flag, `cond` may yield all its arguments.
#[op("tf.WhileRegion", verify_regions = Self::check, implements(RegionFlow))]
pub struct WhileRegionOp {
    inits: Vec<Operand>,
    results: Vec<OpResult>,
    is_stateless: bool,
    #[fallback(10)]
    parallel_iterations: Option<i64>,
    shape_invariant: Unit,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    cond: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

/// Calls one of two functions.
#[op("tf.If", implements(RegionFlow))]
pub struct IfOp {
    #[ty(AnyTensor)]
    condition: Operand,
    inputs: Vec<Operand>,
    results: Vec<OpResult>,
    then_branch: FlatSymbolRef,
    else_branch: FlatSymbolRef,
    is_stateless: bool,
}

/// Calls the function that an index picks, or else the last one.
#[op("tf.Case", implements(RegionFlow))]
pub struct CaseOp {
    #[ty(AnyTensor)]
    branch_index: Operand,
    inputs: Vec<Operand>,
    results: Vec<OpResult>,
    branches: Vec<regionir::SymbolRef>,
    is_stateless: bool,
}

/// Calls `body` while `cond` returns true.
#[op("tf.While", implements(RegionFlow))]
pub struct WhileOp {
    inits: Vec<Operand>,
    results: Vec<OpResult>,
    cond: FlatSymbolRef,
    body: FlatSymbolRef,
    is_stateless: bool,
    #[fallback(10)]
    parallel_iterations: Option<i64>,
    shape_invariant: Unit,
}

impl WhileRegionOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let cond = self.cond(ir);
        for exit in cond.exits(ir) {
            let rest = exit.operands(ir).slice(1..);
            let is_right =
                !exit.operands(ir).is_empty() && (rest.is_empty() || rest.eq(cond.arguments(ir)));
            ensure!(is_right, exit, ir, "must yield a flag, alone or before all the arguments");
        }
        Ok(())
    }
}

/// The edges of a loop whose `cond` passes the first `count` values on as it got them.
pub(crate) fn loop_edges(cond: Place, body: Place, count: usize) -> Vec<Edge> {
    vec![
        Edge::new(Place::Op, cond).operands(..count),
        Edge::new(cond, body).arguments(..),
        Edge::new(body, cond).operands(..count),
        Edge::new(cond, Place::Op).arguments(..).targets(..count),
    ]
}

fn region_choices(ir: &Ir, op: Op) -> Vec<Edge> {
    op.regions(ir).flat_map(|it| [Edge::enter(it).without_values(), Edge::exit(it)]).collect()
}

fn function_choices(functions: impl IntoIterator<Item = Attr>) -> Vec<Edge> {
    let edges = |it| [Edge::new(Place::Op, it).operands(1..), Edge::new(it, Place::Op)];
    functions.into_iter().map(Place::Function).flat_map(edges).collect()
}

/// Implements `RegionFlow` with TensorFlow's rule for types.
macro_rules! flows {
    ($($name:ident: |$op:ident, $ir:ident| $edges:expr;)*) => {$(
        impl RegionFlow for $name {
            fn edges(&self, $ir: &Ir) -> Vec<Edge> {
                let $op = *self;
                $edges
            }

            fn are_compatible(&self, ir: &Ir, from: Type, to: Type) -> bool {
                tf_type::are_compatible(ir, from, to)
            }
        }
    )*};
}

flows! {
    IfRegionOp: |op, ir| region_choices(ir, *op);
    CaseRegionOp: |op, ir| region_choices(ir, *op);
    IfOp: |op, ir| function_choices([op.then_branch(ir), op.else_branch(ir)].map(|it| it.to_attr(ir)));
    CaseOp: |op, ir| function_choices(op.branches(ir).into_iter().map(|it| it.0));
    WhileOp: |op, ir| {
        let [cond, body] = [op.cond(ir), op.body(ir)].map(|it| Place::Function(it.to_attr(ir)));
        loop_edges(cond, body, usize::MAX)
    };
    WhileRegionOp: |op, ir| {
        let (cond, body) = (op.cond(ir), op.body(ir));
        let mut edges = loop_edges(Place::Region(cond), Place::Region(body), usize::MAX);
        if cond.exits(ir).any(|exit| exit.operands(ir).len() > 1) {
            edges.push(Edge::between(cond, body).operands(1..));
        }
        edges
    };
}
