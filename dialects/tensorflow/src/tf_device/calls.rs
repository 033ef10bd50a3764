//! The ops that run an outlined cluster or launch.

use std::ops::Range;

use regionir::Dict;
use regionir::prelude::*;

use crate::checks::signature_of;

/// Calls the function that a [`ClusterOp`](super::ClusterOp) was outlined into.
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

/// Runs a function on a device. As in TensorFlow, analyses do not treat it as a call.
#[op("tf_device.launch_func")]
pub struct LaunchFuncOp {
    device: Ident,
    func: FlatSymbolRef,
    arguments: Vec<Operand>,
    results: Vec<OpResult>,
}
