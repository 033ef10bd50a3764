//! The table from ops to their lowerings.

use regionir::OpName;
use regionir::prelude::*;

use super::elementwise::{self, Row};
use super::lowering::Lowering;

type Lower = Box<dyn Fn(&mut Lowering<'_>, Op) -> Result<()>>;

/// The built-in lowerings of the ops that a context has.
pub(super) struct Rules {
    ctx: Context,
    by_name: HandleMap<OpName, Lower>,
}

impl Rules {
    pub(super) fn new(ctx: &Context) -> Self {
        Self { ctx: ctx.clone(), by_name: HandleMap::new() }
    }

    pub(super) fn get(&self, ir: &Ir, op: Op) -> Option<&Lower> {
        self.by_name.get(op.op_name(ir))
    }

    pub(super) fn add<O: DeclaredOp>(&mut self, lower: fn(&mut Lowering<'_>, O) -> Result<()>) {
        if self.ctx.has_op::<O>() {
            let lower: Lower = Box::new(move |l, op| lower(l, O::from_op_unchecked(op)));
            self.by_name.insert(self.ctx.op_name_of::<O>(), lower);
        }
    }

    /// Adds an elementwise op with one result. `lower` gets scalars, or vectors of one dimension.
    pub(super) fn map<O: DeclaredOp>(
        &mut self,
        lower: fn(&mut Lowering<'_>, &Row) -> Result<Value>,
    ) {
        if self.ctx.has_op::<O>() {
            self.add_map(self.ctx.op_name_of::<O>(), lower);
        }
    }

    fn add_map(&mut self, name: OpName, lower: fn(&mut Lowering<'_>, &Row) -> Result<Value>) {
        let lower: Lower = Box::new(move |l, _| {
            elementwise::check_float_formats(l)?;
            elementwise::lower(l, &|l, row| Ok(vec![lower(l, row)?]))
        });
        self.by_name.insert(name, lower);
    }
}
