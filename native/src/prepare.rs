//! The transforms that run before translation. They work on copies.

use regionir::dialects::scf_to_cf;
use regionir::prelude::*;
use regionir::transforms::{lift, sroa};
use regionir_llvm::{AllocaOp, FuncOp};

/// A copy of `module` in the llvm dialect alone, or `None` if the module already is that.
pub(crate) fn lower(ir: &Ir, module: ModuleOp) -> Result<Option<(Ir, ModuleOp)>> {
    if !ir.has_op::<FuncOp>() {
        let problem = "cannot be compiled: its context lacks 'regionir_llvm::dialect()'";
        return Err(module.error(ir, problem));
    }
    if module.body(ir).walk(ir).all(|op| op.dialect_name(ir) == "llvm") {
        return Ok(None);
    }
    let mut copy = Ir::new(ir.context());
    let module = copy.import(ir, module, &mut Mapping::new());
    scf_to_cf::run(&mut copy, module)?;
    Ok(Some((copy, module)))
}

/// An `Ir` in which one thread optimizes a function at a time.
pub(crate) struct Scratch {
    pub(crate) ir: Ir,
    /// It has the attributes of the real module, and so its data layout.
    module: ModuleOp,
}

impl Scratch {
    pub(crate) fn new(source: &Ir, original: ModuleOp) -> Self {
        let mut ir = Ir::new(source.context());
        let module = OpBuilder::new(&mut ir).create::<ModuleOp>(original.loc(source), ());
        for attr in original.discardable_attrs(source) {
            ir.set_discardable_attr(module, attr.name.as_bytes(source), attr.value);
        }
        Self { ir, module }
    }

    /// An optimized copy of `function`, which replaces the previous one. Returns `None` if there is
    /// nothing to gain. Cranelift folds, merges and hoists by itself, but leaves memory alone.
    pub(crate) fn optimize(&mut self, source: &Ir, function: FuncOp) -> Option<FuncOp> {
        let entry = function.body(source).entry(source)?;
        entry.ops(source).find(|op| op.is::<AllocaOp>(source))?;

        let ir = &mut self.ir;
        let body = self.module.body(ir);
        ir.erase_ops(body.ops(ir).collect::<Vec<_>>());
        let copy = ir.import(source, function, &mut Mapping::new());
        OpBuilder::at_end(ir, body).insert(copy);
        sroa::run(ir, copy);
        lift::variables(ir, copy);
        Some(copy)
    }
}
