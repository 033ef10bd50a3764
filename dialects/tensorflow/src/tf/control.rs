//! Branches and loops, with regions or with functions.

use regionir::prelude::*;

use super::GeneratorDatasetRegionOp;
use super::control_checks as checks;
use crate::tf_type::{self, BoolScalar, I32Tensor, TfTensor};

/// Ends a region of a `tf` op.
#[op(
    "tf.Yield",
    pure,
    terminator,
    parent(CaseRegionOp, IfRegionOp, WhileRegionOp, GeneratorDatasetRegionOp)
)]
pub struct YieldOp {
    values: Vec<Operand>,
}

/// Runs one of two regions.
#[op("tf.IfRegion", no_region_arguments, implements(RegionFlow))]
pub struct IfRegionOp {
    #[ty(BoolScalar)]
    condition: Operand,
    #[ty(AnyTensor)]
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
#[op("tf.CaseRegion", no_region_arguments, verify = checks::case_region, implements(RegionFlow))]
pub struct CaseRegionOp {
    #[ty(I32Tensor)]
    branch_index: Operand,
    #[ty(TfTensor)]
    results: Vec<OpResult>,
    is_stateless: bool,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    branches: Vec<Region>,
}

/// Runs `body` while `cond` yields true. After that flag, `cond` may yield all its arguments.
#[op("tf.WhileRegion", verify_regions = checks::while_region, implements(RegionFlow, Loop))]
pub struct WhileRegionOp {
    #[ty(AnyTensor)]
    inits: Vec<Operand>,
    #[ty(AnyTensor)]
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
#[op("tf.If", implements(RegionFlow, SymbolUser))]
pub struct IfOp {
    #[ty(TfTensor)]
    condition: Operand,
    #[ty(TfTensor)]
    inputs: Vec<Operand>,
    #[ty(TfTensor)]
    results: Vec<OpResult>,
    then_branch: FlatSymbolRef,
    else_branch: FlatSymbolRef,
    is_stateless: bool,
}

/// Calls the function that an index picks, or else the last one.
#[op("tf.Case", verify = checks::case, implements(RegionFlow, SymbolUser))]
pub struct CaseOp {
    #[ty(I32Tensor)]
    branch_index: Operand,
    #[ty(TfTensor)]
    inputs: Vec<Operand>,
    #[ty(TfTensor)]
    results: Vec<OpResult>,
    branches: Vec<regionir::SymbolRef>,
    is_stateless: bool,
}

/// Calls `body` while `cond` returns true.
#[op("tf.While", verify = checks::while_attrs, implements(RegionFlow, SymbolUser))]
pub struct WhileOp {
    #[ty(TfTensor)]
    inits: Vec<Operand>,
    #[ty(TfTensor)]
    results: Vec<OpResult>,
    cond: FlatSymbolRef,
    body: FlatSymbolRef,
    is_stateless: bool,
    #[fallback(10)]
    parallel_iterations: Option<i64>,
    shape_invariant: Unit,
}

impl Loop for WhileRegionOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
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
        let cond = op.cond(ir);
        let body = op.body(ir);
        let mut edges = loop_edges(Place::Region(cond), Place::Region(body), usize::MAX);
        if cond.exits(ir).any(|exit| exit.operands(ir).len() > 1) {
            edges.push(Edge::between(cond, body).operands(1..));
        }
        edges
    };
}
