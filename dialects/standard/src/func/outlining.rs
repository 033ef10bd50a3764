//! Outlining into `func` ops.

use regionir_ir::{
    FlatSymbolRef, Ident, Ir, Loc, Op, OperationState, Result, SymbolName, SymbolTables, Type,
    Value, Visibility,
};
use regionir_transforms::outline;
use regionir_transforms::pass::{Pass, PassContext, PassOption};

use super::{CallOp, FuncOp, ReturnOp};

/// The [target](outline::Target) that outlines into a private [`FuncOp`] and a [`CallOp`].
///
/// ```
/// # use regionir::*;
/// use regionir::dialects::{func, scf};
/// use regionir::transforms::outline;
///
/// let mut ir = Ir::new(&Context::new(regionir::dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%x: i32) -> i32 {
///        %y = scf.execute_region -> i32 { scf.yield %x : i32 }
///        return %y : i32
///      }",
/// )?;
/// let region = module.walk_of::<scf::ExecuteRegionOp>(&ir).next().unwrap().region_at(&ir, 0);
/// let mut tables = SymbolTables::new();
/// let (outlined, call) = outline::region(&mut ir, region, "g", &func::Outlining, &mut tables)?;
/// assert_eq!(call.operands(&ir).to_vec(), outlined.captures);
/// module.verify(&ir)?;
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Outlining;

impl outline::Target for Outlining {
    fn function(&self, ir: &Ir, loc: Loc, name: Ident, ty: Type) -> OperationState {
        let mut state = OperationState::of::<FuncOp>(ir, loc, (SymbolName(name), ty));
        let private = ir.string_attr(Visibility::Private.keyword());
        state.add_attr(ir.named_attr("sym_visibility", private));
        state
    }

    fn exit(&self, ir: &Ir, loc: Loc, values: &[Value]) -> OperationState {
        OperationState::of::<ReturnOp>(ir, loc, values)
    }

    fn call(
        &self,
        ir: &Ir,
        loc: Loc,
        name: Ident,
        arguments: &[Value],
        results: &[Type],
    ) -> OperationState {
        OperationState::of::<CallOp>(ir, loc, (results, FlatSymbolRef(name), arguments))
    }
}

/// The pass `outline-regions{op=NAME}`.
#[derive(Clone, Default)]
pub(crate) struct OutlineRegions {
    op: String,
}

impl Pass for OutlineRegions {
    fn name(&self) -> &'static str {
        "outline-regions"
    }

    fn summary(&self) -> &'static str {
        "Moves each region of the ops of one name into a function, and calls that"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("builtin.module")
    }

    fn options(&mut self) -> Vec<PassOption<'_>> {
        vec![PassOption::new("op", "The name of the ops, such as scf.for", &mut self.op)]
    }

    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        if self.op.is_empty() {
            return Err(root.error(ir, "cannot be outlined from: 'outline-regions' needs op=NAME"));
        }
        let regions: Vec<_> = root
            .walk_post_order(ir)
            .filter(|&op| op != root && op.name(ir) == self.op)
            .flat_map(|op| op.regions(ir))
            .filter(|region| !region.is_empty(ir))
            .collect();
        outline::regions(ir, &regions, "outlined", &Outlining, &mut SymbolTables::new())?;
        Ok(())
    }
}
