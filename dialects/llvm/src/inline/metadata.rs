//! The attributes and debug intrinsics that would be wrong in another function.

use regionir::LocKind;
use regionir::prelude::*;

use crate::attrs::{AliasScopeAttr, AliasScopeDomainAttr, LoopAnnotationAttr, TailCallKind};
use crate::debug::DISubprogramAttr;
use crate::intrinsics::{DbgDeclareOp, DbgLabelOp, DbgValueOp, NoAliasScopeDeclOp};
use crate::ops::{CallOp, FuncOp};

/// Adapts the ops of `body` to running in place of `call`.
pub(super) fn adapt(ir: &mut Ir, call: Op, body: Region) {
    let unknown = ir.unknown_loc();
    let described_caller = call.parent_of(ir).filter(|&caller| has_subprogram(ir, caller));
    // LLVM refuses an inlined debug intrinsic that does not say where it is inlined.
    let keeps_debug_info = described_caller.is_some() && call.loc(ir) != unknown;
    let mut scopes = ScopeCopies::default();
    for op in body.walk(ir).collect::<Vec<_>>() {
        if op.is::<DbgDeclareOp>(ir) || op.is::<DbgValueOp>(ir) || op.is::<DbgLabelOp>(ir) {
            if !keeps_debug_info {
                ir.erase_op(op);
            }
        } else if op.successors(ir).len() > 0 {
            drop_loop_locations(ir, op);
        } else {
            drop_tail_marker(ir, op);
            scopes.apply(ir, op);
            // A call between two functions with debug information must have a location.
            if let Some(caller) = described_caller
                && op.is::<CallOp>(ir)
                && op.loc(ir) == unknown
            {
                ir.set_loc(op, caller.loc(ir));
            }
        }
    }
}

/// Whether `function` has debug information.
fn has_subprogram(ir: &Ir, function: FuncOp) -> bool {
    match function.loc(ir).kind(ir) {
        LocKind::Fused { metadata: Some(metadata), .. } => metadata.is::<DISubprogramAttr>(ir),
        _ => false,
    }
}

/// The start and the end of a loop must be in the subprogram of its function.
fn drop_loop_locations(ir: &mut Ir, branch: Op) {
    const NAME: &str = "loop_annotation";
    let annotation = branch.attr(ir, NAME).and_then(|attr| attr.downcast::<LoopAnnotationAttr>(ir));
    if let Some(annotation) = annotation {
        let annotation =
            LoopAnnotationAttr { start_loc: None, end_loc: None, ..annotation }.to_attr(ir);
        ir.set_attr(branch, NAME, annotation);
    }
}

/// `tail` promises that a call does not access the stack of its caller, which is now another function.
fn drop_tail_marker(ir: &mut Ir, op: Op) {
    if let Some(call) = op.cast::<CallOp>(ir)
        && call.tail_call_kind(ir).tail_call_kind == TailCallKind::Tail
    {
        ir.set_property(call, CallOp::TAIL_CALL_KIND, TailCallKind::None);
    }
}

/// The copies of alias scopes and of their domains. A scope speaks of one run of its function, so
/// two inlined bodies must not share it.
#[derive(Default)]
struct ScopeCopies(HandleMap<Attr, Attr>);

impl ScopeCopies {
    /// Makes `op` refer to the copies.
    fn apply(&mut self, ir: &mut Ir, op: Op) {
        if let Some(declaration) = op.cast::<NoAliasScopeDeclOp>(ir) {
            let copy = self.scope(ir, declaration.scope(ir).attr());
            ir.set_attr(op, "scope", copy);
        }
        for name in ["alias_scopes", "noalias_scopes"] {
            let Some(scopes) = op.attr(ir, name).and_then(|list| list.as_array(ir)) else {
                continue;
            };
            let copies: Vec<Attr> = scopes.iter().map(|&scope| self.scope(ir, scope)).collect();
            let copies = ir.array_attr(&copies);
            ir.set_attr(op, name, copies);
        }
    }

    fn scope(&mut self, ctx: &Context, original: Attr) -> Attr {
        let Some(scope) = original.downcast::<AliasScopeAttr>(ctx) else { return original };
        let new_id = || ctx.distinct_attr(ctx.unit_attr());
        let domain = *self.0.get_or_insert_with(scope.domain.attr(), || {
            AliasScopeDomainAttr { id: new_id(), ..scope.domain.get(ctx) }.to_attr(ctx)
        });
        let domain = AttrValue::from_attr(ctx, domain).expect("the copy of a domain is a domain");
        *self.0.get_or_insert_with(original, || {
            AliasScopeAttr { id: new_id(), domain, ..scope }.to_attr(ctx)
        })
    }
}
