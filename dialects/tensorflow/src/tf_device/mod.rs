//! Ops that place other ops on devices.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::tf_device;
//!
//! let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
//! let mut ir = Ir::new(&Context::new(dialects));
//! let module = ir.parse(
//!     r#""tf_device.launch"() <{device = "/gpu:0"}> ({ tf_device.return }) : () -> ()"#,
//! )?;
//! let launch = module.walk_of::<tf_device::LaunchOp>(&ir).next().unwrap();
//! assert_eq!(launch.device(&ir).as_str(&ir), Some("/gpu:0"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod remote;
mod replicate;

use std::ops::Range;

use regionir::Dict;
use regionir::prelude::*;

pub use self::remote::{ReceiveOp, RemoteRunOp, SendOp};
pub use self::replicate::ReplicateOp;
use crate::checks::{ensure, signature_of};

/// The `tf_device` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("tf_device")
        .op::<ClusterFuncOp>()
        .op::<ClusterOp>()
        .op::<LaunchFuncOp>()
        .op::<LaunchOp>()
        .op::<ParallelExecuteOp>()
        .op::<ReceiveOp>()
        .op::<RemoteRunOp>()
        .op::<ReplicateOp>()
        .op::<ReturnOp>()
        .op::<SendOp>()
}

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

/// TensorFlow does not verify that the results are what the region returns.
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

/// Calls the function that a [`ClusterOp`] was outlined into.
#[op("tf_device.cluster_func", implements(Call, SymbolUser))]
pub struct ClusterFuncOp {
    func: FlatSymbolRef,
    arguments: Vec<Operand>,
    results: Vec<OpResult>,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
}

impl Call for ClusterFuncOp {
    fn callee(&self, ir: &Ir) -> Callee {
        Callee::Symbol(self.func(ir).to_attr(ir))
    }

    fn argument_range(&self, ir: &Ir) -> Range<usize> {
        0..self.operands(ir).len()
    }

    /// The callee runs on another device.
    fn may_inline(&self, _: &Ir) -> bool {
        false
    }

    fn signature_changed(&self, ir: &mut Ir, signature: &Signature) {
        regionir::dialects::func::move_attrs(ir, **self, signature);
    }
}

impl SymbolUser for ClusterFuncOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        signature_of(ir, **self, self.func(ir).to_attr(ir), tables).map(drop)
    }
}

/// Runs a function on a device. As in TensorFlow, analyses do not take it for a call.
#[op("tf_device.launch_func")]
pub struct LaunchFuncOp {
    device: Ident,
    func: FlatSymbolRef,
    arguments: Vec<Operand>,
    results: Vec<OpResult>,
}

/// Runs all its regions at once. Its results are what they return, one region after another.
#[op("tf_device.parallel_execute", no_region_arguments, verify_regions = Self::check, implements(RegionFlow))]
pub struct ParallelExecuteOp {
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(ReturnOp)]
    bodies: Vec<Region>,
}

fn returned_count(ir: &Ir, region: Region) -> usize {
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
        let mut end = 0;
        let edges = self.regions(ir).flat_map(|region| {
            let start = end;
            end += returned_count(ir, region);
            [Edge::enter(region).without_values(), Edge::exit(region).targets(start..end)]
        });
        edges.collect()
    }
}

/// Whether `op` ends a cluster or a launch, which do not check the types that they return.
pub(crate) fn returns_any_type(ir: &Ir, op: Op) -> bool {
    let is_unchecked = |parent: Op| parent.is::<ClusterOp>(ir) || parent.is::<LaunchOp>(ir);
    op.is::<ReturnOp>(ir) && op.parent_op(ir).is_some_and(is_unchecked)
}
