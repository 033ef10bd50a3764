//! The transforms that run before translation. They work on copies.

use regionir::prelude::*;
use regionir::transforms::{lift, sroa};
use regionir_llvm::{AllocaOp, FuncOp};

use crate::shapes::module_with_layout;

/// A copy of `module` in the llvm dialect alone, or `None` if the module already is that.
/// `before_lowering` gets each op of the copy's body.
pub(crate) fn lower(
    ir: &Ir,
    module: ModuleOp,
    before_lowering: impl Fn(&mut Ir, Op),
) -> Result<Option<(Ir, ModuleOp)>> {
    if !ir.has_op::<FuncOp>() {
        let problem = "cannot be compiled: its context lacks 'regionir_llvm::dialect()'";
        return Err(module.error(ir, problem));
    }
    if module.body(ir).walk(ir).all(|op| op.dialect_name(ir) == "llvm") {
        return Ok(None);
    }
    let mut copy = Ir::new(ir.context());
    let module = copy.import(ir, module, &mut Mapping::new());
    for op in Vec::from_iter(module.body(&copy).ops(&copy)) {
        before_lowering(&mut copy, op);
    }
    regionir_llvm::lower(&mut copy, module)?;
    Ok(Some((copy, module)))
}

/// Turns the variables of other dialects into SSA values. Once they are lowered, their addresses lie
/// in descriptors, which hides that they do not escape.
pub(crate) fn lift_before_lowering(ir: &mut Ir, op: Op) {
    // The allocations of the llvm dialect must wait for the target's data layout.
    if op.walk_of::<AllocaOp>(ir).next().is_none() {
        sroa::run(ir, op);
        lift::variables(ir, op);
    }
}

/// An `Ir` in which one thread optimizes a function at a time.
pub(crate) struct Scratch {
    pub(crate) ir: Ir,
    /// It states the target's data layout, whatever the real module states.
    module: ModuleOp,
}

impl Scratch {
    pub(crate) fn new(ctx: &Context) -> Self {
        let mut ir = Ir::new(ctx);
        let module = module_with_layout(&mut ir);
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
