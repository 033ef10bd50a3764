//! Turning clusters and launches into functions.

use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::{capture, outline};

use crate::checks::ensure;
use crate::tf;
use crate::tf_device::{ClusterFuncOp, ClusterOp, LaunchFuncOp, LaunchOp};

/// The attribute that gives the name for the new function.
const WANTED_NAME: &str = "_cluster_outlined_function_name";

/// `tf-device-cluster-outlining`: turns each cluster within `root` into a function and a call.
/// Returns whether there was any.
///
/// # Errors
///
/// If a region does not return values of its op's result types.
#[doc(alias = "tf-device-cluster-outlining")]
pub fn outline_clusters(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    outline_each::<ClusterOp, ClusterFuncOp>(ir, root.into())
}

/// `tf-device-launch-outlining`: turns each launch within `root` into a function and a call.
/// Returns whether there was any.
///
/// # Errors
///
/// If a region does not return values of its op's result types.
#[doc(alias = "tf-device-launch-outlining")]
pub fn outline_launches(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    outline_each::<LaunchOp, LaunchFuncOp>(ir, root.into())
}

/// Replaces each `Old` op within `root` by a `New` op that calls its outlined region.
fn outline_each<Old: DeclaredOp, New: DeclaredOp>(ir: &mut Ir, root: Op) -> Result<bool> {
    let revision = ir.revision();
    let mut walker = root.walker().post_order();
    let mut tables = SymbolTables::new();
    while let Some(op) = walker.next_of::<Old>(ir).map(Into::<Op>::into) {
        let region = op.region_at(ir, 0);
        let types_agree =
            region.exits(ir).all(|exit| exit.operand_types(ir).eq(op.result_types(ir)));
        ensure!(types_agree, op, ir, "must return values of its result types to be outlined");

        let wanted = op.attr(ir, WANTED_NAME).and_then(|name| name.as_ident(ir));
        let name = wanted.map_or(&b"_func"[..], |name| name.as_bytes(ir)).to_vec();
        let outlined = outline::body(ir, region, name, &func::Outlining, &mut tables)?;

        let mut call = OperationState::new(ir.op_name_of::<New>(), op.loc(ir));
        let is_kept =
            |name: &[u8]| name != b"func" && (wanted.is_none() || name != WANTED_NAME.as_bytes());
        call.add_operands(outlined.captures).add_results(op.result_types(ir));
        call.add_attrs(op.attrs(ir).filter(|attr| is_kept(attr.name.as_bytes(ir))));
        call.add_attr(ir.named_attr("func", FlatSymbolRef(outlined.name).to_attr(ir)));
        let call = OpBuilder::before(ir, op).create_op(&call);
        ir.replace_op(op, call);
    }
    Ok(ir.revision() != revision)
}

/// `tf-device-constant-sinking`: gives each cluster within `root` the `tf.Const`s that it captures.
/// Returns whether anything changed.
#[doc(alias = "tf-device-constant-sinking")]
pub fn sink_constants(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let is_cluster =
        |ir: &Ir, region: Region| region.parent_op(ir).is_some_and(|op| op.is::<ClusterOp>(ir));
    capture::sink_constants_into_each(ir, root, is_cluster, |ir, op| op.name(ir) == tf::CONST)
}
