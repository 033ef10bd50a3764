//! The transforms that run before translation. They work on copies.

use regionir::Traits;
use regionir::prelude::*;
use regionir::transforms::{lift, sroa};
use regionir_llvm::{AllocaOp, FuncOp};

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
    let parent =
        module.parent_op(ir).and_then(|parent| copy_enclosing_modules(&mut copy, ir, parent));
    let module = copy.import(ir, module, &mut Mapping::new());
    if let Some(block) = parent {
        OpBuilder::at_end(&mut copy, block).insert(module);
    }
    for op in Vec::from_iter(module.body(&copy).ops(&copy)) {
        before_lowering(&mut copy, op);
    }
    regionir_llvm::lower(&mut copy, module)?;
    Ok(Some((copy, module)))
}

/// Creates nested empty modules with the attributes of the modules at and around `op`, which lies in
/// `source`. Returns the innermost body, which has the data layout of `op`, if there is a module.
fn copy_enclosing_modules(ir: &mut Ir, source: &Ir, op: Op) -> Option<Block> {
    let enclosing = std::iter::once(op).chain(op.ancestors(source));
    let originals =
        Vec::from_iter(enclosing.filter(|op| op.might_have(source, Traits::SYMBOL_TABLE)));
    let mut body = None;
    for original in originals.into_iter().rev() {
        let mut b = OpBuilder::new(ir);
        let module = b.create::<ModuleOp>(b.unknown_loc(), ());
        // A layout is a dialect's attribute, so its name has a dot, unlike that of a property.
        for attr in original.discardable_attrs(source) {
            let name = attr.name.as_bytes(source);
            if name.contains(&b'.') {
                ir.set_discardable_attr(module, name, attr.value);
            }
        }
        if let Some(outer) = body.replace(module.body(ir)) {
            OpBuilder::at_end(ir, outer).insert(module);
        }
    }
    body
}

/// Turns the variables of other dialects into SSA values. Once they are lowered, their addresses lie
/// in descriptors, which hides that they do not escape.
pub(crate) fn lift_before_lowering(ir: &mut Ir, op: Op) {
    // A function with allocations of the llvm dialect is left to `Scratch`, which runs in parallel.
    if op.walk_of::<AllocaOp>(ir).next().is_none() {
        sroa::run(ir, op);
        lift::variables(ir, op);
    }
}

/// An `Ir` in which one thread optimizes a function at a time.
pub(crate) struct Scratch {
    pub(crate) ir: Ir,
    /// It holds the function, and has the data layout of the real module.
    body: Block,
}

impl Scratch {
    pub(crate) fn new(source: &Ir, module: ModuleOp) -> Self {
        let mut ir = Ir::new(source.context());
        let body = copy_enclosing_modules(&mut ir, source, *module).expect("there is a module");
        Self { ir, body }
    }

    /// An optimized copy of `function`, which replaces the previous one. Returns `None` if there is
    /// nothing to gain. Cranelift folds, merges and hoists by itself, but leaves memory alone.
    pub(crate) fn optimize(&mut self, source: &Ir, function: FuncOp) -> Option<FuncOp> {
        let entry = function.body(source).entry(source)?;
        entry.ops(source).find(|op| op.is::<AllocaOp>(source))?;

        let ir = &mut self.ir;
        let body = self.body;
        ir.erase_ops(body.ops(ir).collect::<Vec<_>>());
        let copy = ir.import(source, function, &mut Mapping::new());
        OpBuilder::at_end(ir, body).insert(copy);
        sroa::run(ir, copy);
        lift::variables(ir, copy);
        Some(copy)
    }
}
