//! Branches and loops, with regions or with functions.

use regionir::prelude::*;

use super::control_checks as checks;
use super::dataset::GeneratorDatasetRegionOp;
use crate::checks::ensure;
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

/// Runs `body` while `cond` yields true. After that boolean, `cond` may yield all its arguments.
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
#[op("tf.Case", verify = Self::check, implements(RegionFlow, SymbolUser))]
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

impl IfOp {
    fn functions(self, ir: &Ir) -> Vec<Attr> {
        vec![self.then_branch(ir).to_attr(ir), self.else_branch(ir).to_attr(ir)]
    }
}

impl CaseOp {
    fn functions(self, ir: &Ir) -> Vec<Attr> {
        self.branches(ir).into_iter().map(|branch| branch.to_attr(ir)).collect()
    }

    fn check(self, ir: &Ir) -> Result<()> {
        ensure!(!self.branches(ir).is_empty(), self, ir, "must have at least one branch");
        checks::scalar_index(ir, *self)
    }
}

impl SymbolUser for IfOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        checks::branch_functions(ir, **self, &self.functions(ir), tables)
    }
}

impl SymbolUser for CaseOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        checks::branch_functions(ir, **self, &self.functions(ir), tables)
    }
}

impl SymbolUser for WhileOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let cond = self.cond(ir).to_attr(ir);
        let body = self.body(ir).to_attr(ir);
        checks::loop_functions(ir, **self, cond, body, tables)
    }
}

impl Loop for WhileRegionOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
    }
}

/// Whether `op` is a `tf.IfRegion`, a `tf.CaseRegion` or a `tf.WhileRegion`.
pub(crate) fn is_region_control_flow(ir: &Ir, op: Op) -> bool {
    op.is::<IfRegionOp>(ir) || op.is::<CaseRegionOp>(ir) || op.is::<WhileRegionOp>(ir)
}

/// The edges of a loop whose `cond` forwards its first `count` arguments unchanged.
pub(crate) fn loop_edges(cond: Place, body: Place, count: usize) -> Vec<Edge> {
    vec![
        Edge::new(Place::Op, cond).operands(..count),
        Edge::new(cond, body).arguments(..),
        Edge::new(body, cond).operands(..count),
        Edge::new(cond, Place::Op).arguments(..).targets(..count),
    ]
}

/// The edges of an op that runs one of its regions.
fn region_branch_edges(ir: &Ir, op: Op) -> Vec<Edge> {
    let edges = |region| [Edge::enter(region).without_values(), Edge::exit(region)];
    op.regions(ir).flat_map(edges).collect()
}

/// The edges of an op that calls one of `functions`, which its first operand picks.
fn function_branch_edges(functions: Vec<Attr>) -> Vec<Edge> {
    let edges = |branch| [Edge::new(Place::Op, branch).operands(1..), Edge::new(branch, Place::Op)];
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
    IfRegionOp: |op, ir| region_branch_edges(ir, *op);
    CaseRegionOp: |op, ir| region_branch_edges(ir, *op);
    IfOp: |op, ir| function_branch_edges(op.functions(ir));
    CaseOp: |op, ir| function_branch_edges(op.functions(ir));
    WhileOp: |op, ir| {
        let cond = Place::Function(op.cond(ir).to_attr(ir));
        let body = Place::Function(op.body(ir).to_attr(ir));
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
