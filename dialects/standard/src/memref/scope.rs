//! `memref.alloca_scope`.

use regionir::{OpResult, Operand, op};
use regionir_ir::interfaces::{Edge, Place, RegionFlow};
use regionir_ir::{Attr, Ir, OpParser, OpPrinter, OperationState, Region, RegionStyle, Result};
use regionir_transforms::patterns::Canonicalize;

/// Runs its body once, and then frees what the body allocated on the stack.
///
/// ```mlir
/// %sum = memref.alloca_scope -> (i32) {
///   %scratch = memref.alloca(%n) : memref<?xi32>
///   %0 = func.call @sum(%scratch) : (memref<?xi32>) -> i32
///   memref.alloca_scope.return %0 : i32
/// }
/// ```
#[op(
    "memref.alloca_scope",
    stack_frame,
    recursive_effects,
    terminates,
    implicit_terminator,
    no_region_arguments,
    custom_syntax,
    implements(RegionFlow, Canonicalize)
)]
pub struct AllocaScopeOp {
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(AllocaScopeReturnOp)]
    body: Region,
}

impl AllocaScopeOp {
    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        state.add_results(p.arrow_types()?).add_region(p.region(&[])?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        // MLIR writes two spaces after the name.
        p.text(" ");
        if !self.results(ir).is_empty() {
            p.text(" -> (").types(self.result_types(ir)).text(")");
        }
        p.text(" ").region(self.body(ir), RegionStyle::WHOLE.without_implicit_terminator());
        p.attr_dict(self, &[]);
    }
}

impl RegionFlow for AllocaScopeOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        vec![Edge::enter(self.body(ir)).without_values(), Edge::exit(self.body(ir))]
    }

    fn next(&self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Option<Place> {
        Some(if from == Place::Op { Place::Region(self.body(ir)) } else { Place::Op })
    }
}

/// Ends the body of an [`AllocaScopeOp`], and gives that op its results.
#[op(
    "memref.alloca_scope.return",
    pure,
    terminator,
    parent(AllocaScopeOp),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub struct AllocaScopeReturnOp {
    values: Vec<Operand>,
}
