//! The ops that run each of their regions once, and the terminator of those regions.

use regionir::prelude::*;

use crate::checks::ensure;

/// Ends a region of a `tf_device` op.
#[op("tf_device.return", pure, terminator, format = "attr-dict ($values^ `:` type($values))?")]
pub struct ReturnOp {
    values: Vec<Operand>,
}

/// Groups ops that will be compiled together.
#[op("tf_device.cluster", no_region_arguments, implements(RegionFlow))]
pub struct ClusterOp {
    results: Vec<OpResult>,
    policy: Option<Ident>,
    #[blocks(1)]
    #[ends_in(ReturnOp)]
    body: Region,
}

/// Runs its region on a device.
#[op("tf_device.launch", no_region_arguments, implements(RegionFlow))]
pub struct LaunchOp {
    results: Vec<OpResult>,
    device: Ident,
    #[blocks(1)]
    #[ends_in(ReturnOp)]
    body: Region,
}

/// The edges of an op that runs `body` once. The exit is unchecked, because TensorFlow does not
/// verify that the results are what the region returns.
fn run_once(body: Region) -> Vec<Edge> {
    vec![Edge::enter(body).without_values(), Edge::exit(body).unchecked()]
}

impl RegionFlow for ClusterOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        run_once(self.body(ir))
    }
}

impl RegionFlow for LaunchOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        run_once(self.body(ir))
    }
}

/// Runs all its regions at once. Its results are what they return, one region after another.
#[op("tf_device.parallel_execute", no_region_arguments, verify_regions = Self::check, implements(RegionFlow))]
pub struct ParallelExecuteOp {
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(ReturnOp)]
    bodies: Vec<Region>,
}

/// How many values `region` returns.
pub(super) fn returned_count(ir: &Ir, region: Region) -> usize {
    region.exits(ir).next().map_or(0, |exit| exit.operands(ir).len())
}

impl ParallelExecuteOp {
    fn check(self, ir: &Ir) -> Result<()> {
        ensure!(self.regions(ir).len() > 0, self, ir, "must have at least one region");
        let returned: usize = self.regions(ir).map(|region| returned_count(ir, region)).sum();
        let count = self.results(ir).len();
        ensure!(returned == count, self, ir, "has {count} results, but returns {returned} values");
        Ok(())
    }
}

impl RegionFlow for ParallelExecuteOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let mut edges = Vec::new();
        let mut start = 0;
        for region in self.regions(ir) {
            let end = start + returned_count(ir, region);
            edges.push(Edge::enter(region).without_values());
            edges.push(Edge::exit(region).targets(start..end));
            start = end;
        }
        edges
    }
}

/// Whether `op` ends a cluster or a launch, which do not check the types that they return.
pub(crate) fn returns_any_type(ir: &Ir, op: Op) -> bool {
    let is_unchecked = |parent: Op| parent.is::<ClusterOp>(ir) || parent.is::<LaunchOp>(ir);
    op.is::<ReturnOp>(ir) && op.parent_op(ir).is_some_and(is_unchecked)
}
