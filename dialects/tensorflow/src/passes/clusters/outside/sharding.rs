//! Dividing the values of mapped ops among the hosts, along their first dimension.

use regionir::prelude::*;

use crate::checks::ensure;
use crate::tf;
use crate::tf_type::{self, ShapeAttr};

/// How the values of a cluster's mapped ops are divided among its hosts.
pub(super) struct Sharding {
    host_count: usize,
    /// The `_XlaSharding` that they all have. It is empty until an input has one.
    spec: Ident,
}

impl Sharding {
    pub(super) fn new(ir: &Ir, host_count: usize) -> Self {
        Self { host_count, spec: ir.ident("") }
    }

    /// The type of one host's part of a `ty`, which the mapped `op` takes or gives.
    pub(super) fn shard_type(&self, ir: &Ir, op: Op, ty: Type) -> Result<Type> {
        let refuse = |why: &str| op.error(ir, format!("is mapped, so '{}' {why}", ty.display(ir)));
        let shape = ty.shape(ir).filter(|_| AnyTensor::accepts(ir, ty));
        let mut shape = shape.ok_or_else(|| refuse("must be ranked"))?.to_vec();
        let Some(Some(size)) = shape.first_mut() else {
            return Err(refuse("must have rank at least one, and a known first dimension"));
        };
        let count = self.host_count as i64;
        if *size % count != 0 {
            return Err(refuse(&format!("must be divisible by its {count} hosts")));
        }
        *size /= count;
        Ok(ir.tensor_type(&shape, tf_type::element(ir, ty)))
    }

    /// Builds the shard of `input`, which the mapped `op` takes.
    pub(super) fn shard(&mut self, b: &mut OpBuilder<'_>, op: Op, input: Value) -> Result<Value> {
        let ty = self.shard_type(b, op, input.ty(b))?;
        let spec = input.defining_op(b).and_then(|source| source.attr(b, "_XlaSharding"));
        let Some(spec) = spec.and_then(|spec| spec.as_ident(b)) else {
            return Err(op.error(b, "is mapped, so its inputs need an explicit sharding"));
        };
        if self.spec.as_bytes(b).is_empty() {
            self.spec = spec;
        }
        ensure!(spec == self.spec, op, b, "is mapped, so its inputs need the same sharding");
        let attrs = self.attrs(b);
        let loc = op.loc(b);
        Ok(tf::create(b, "tf.XlaSpmdFullToShardShape", loc, [input], [ty], &attrs).result_at(b, 0))
    }

    /// Builds the whole value, with the type of `full`, of which `shard` is one host's part.
    pub(super) fn join(&self, b: &mut OpBuilder<'_>, loc: Loc, shard: Value, full: Value) -> Value {
        let ty = full.ty(b);
        let mut attrs = self.attrs(b);
        attrs.push(("full_shape", ShapeAttr { shape: ty.shape(b).map(Vec::from) }.to_attr(b)));
        tf::create(b, "tf.XlaSpmdShardToFullShape", loc, [shard], [ty], &attrs).result_at(b, 0)
    }

    fn attrs(&self, ir: &Ir) -> Vec<(&'static str, Attr)> {
        vec![
            ("dim", ir.int_attr(ir.int_type(64), -1)),
            ("manual_sharding", self.spec.to_attr(ir)),
            ("unspecified_dims", ir.array_attr(&[])),
        ]
    }
}
