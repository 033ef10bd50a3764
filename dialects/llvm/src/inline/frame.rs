//! What a call does to the stack: it copies `byval` arguments, and frees the callee's allocations.

use regionir::layout::SharedLayout;
use regionir::prelude::*;
use regionir::transforms::memory::{Address, Origin};

use crate::fold::constants::literal;
use crate::intrinsics::{LifetimeEndOp, LifetimeStartOp, MemcpyOp, StackRestoreOp, StackSaveOp};
use crate::memory::offsets::constant;
use crate::ops::{AllocaOp, FuncOp};
use crate::types::PointerType;

/// What a `byval` parameter points to.
struct Copied {
    ty: Type,
    size: u64,
    alignment: u64,
}

impl Copied {
    /// The copy for the parameter at `index`, if it is `byval` and its type has a layout.
    fn of(ir: &Ir, function: FuncOp, index: usize) -> Option<Self> {
        let ty = function.arg_attr(ir, index, BYVAL)?.as_type(ir)?;
        let layout = SharedLayout::at(ir, function).layout(ir, ty)?;
        let stated =
            function.arg_attr(ir, index, "llvm.align").and_then(|bytes| bytes.as_int(ir)?.to());
        Some(Self {
            ty,
            size: layout.size(),
            alignment: layout.alignment.abi.max(stated.unwrap_or(1)),
        })
    }
}

const BYVAL: &str = "llvm.byval";

/// Whether the size of each `byval` parameter of `function` is known.
pub(super) fn can_copy_arguments(ir: &Ir, function: FuncOp) -> bool {
    let is_known = |index| {
        function.arg_attr(ir, index, BYVAL).is_none() || Copied::of(ir, function, index).is_some()
    };
    (0..function.body(ir).arguments(ir).len()).all(is_known)
}

/// Copies the `byval` arguments, and limits the stack allocations of `body` to the time of `call`.
///
/// An allocation of a fixed size moves to the caller's entry block, and gets lifetime markers. If
/// there is any other, the stack is saved before the call and restored after it.
pub(super) fn adapt(
    b: &mut OpBuilder<'_>,
    callee: FuncOp,
    call: Op,
    body: Region,
    arguments: &mut [Value],
) {
    let loc = call.loc(b);
    let entry = body.entry(b).expect("the callee has a body");
    // In a region of another op, the call might run on several threads at once.
    let is_in_function = call.parent_op(b).is_some_and(|parent| parent.is::<FuncOp>(b));
    let caller_entry =
        call.parent_region(b).and_then(|region| region.entry(b)).filter(|_| is_in_function);

    let mut fixed = Vec::new();
    let mut grows_stack = false;
    for op in body.walk(b).filter(|&op| is_stack_allocation(b, op)) {
        match op.cast::<AllocaOp>(b) {
            Some(alloca) if caller_entry.is_some() && is_fixed(b, alloca, entry) => {
                fixed.push(alloca)
            }
            _ => grows_stack = true,
        }
    }
    let copies: Vec<Option<Copied>> =
        (0..arguments.len()).map(|index| Copied::of(b, callee, index)).collect();
    if grows_stack || (caller_entry.is_none() && copies.iter().any(Option::is_some)) {
        let saved = b.create::<StackSaveOp>(loc, PointerType::get(b)).res(b);
        OpBuilder::after(b, call).create::<StackRestoreOp>(loc, saved);
    }

    for &alloca in &fixed {
        if !alloca.res(b).users(b).any(|user| user.is::<LifetimeStartOp>(b)) {
            mark_lifetime(b, call, alloca);
        }
    }
    for (argument, copied) in arguments.iter_mut().zip(copies) {
        if let Some(copied) = copied {
            let alloca = copy_argument(b, call, *argument, &copied);
            *argument = alloca.res(b);
            fixed.push(alloca);
        }
    }
    if let Some(caller_entry) = caller_entry {
        for alloca in fixed.into_iter().rev() {
            hoist(b, alloca, caller_entry);
        }
    }
}

fn is_stack_allocation(ir: &Ir, op: Op) -> bool {
    op.interface::<dyn Address>(ir).is_some_and(|address| {
        op.results(ir).any(|result| matches!(address.origin(ir, result), Origin::Stack { .. }))
    })
}

/// Whether `alloca` has a constant size, and runs once in the function whose `entry` is given.
fn is_fixed(ir: &Ir, alloca: AllocaOp, entry: Block) -> bool {
    alloca.parent_block(ir) == Some(entry)
        && !alloca.inalloca(ir)
        && literal(ir, alloca.array_size(ir)).is_some()
}

/// Makes `alloca` live from the insertion point of `b` until just after `call`.
fn mark_lifetime(b: &mut OpBuilder<'_>, call: Op, alloca: AllocaOp) {
    let loc = call.loc(b);
    let address = alloca.res(b);
    b.create::<LifetimeStartOp>(loc, address);
    OpBuilder::after(b, call).create::<LifetimeEndOp>(loc, address);
}

fn copy_argument(b: &mut OpBuilder<'_>, call: Op, original: Value, copied: &Copied) -> AllocaOp {
    let loc = call.loc(b);
    let one = constant(b, loc, b.int_type(32), 1);
    let alloca = b.create::<AllocaOp>(loc, (original.ty(b), one, copied.ty));
    b.set_property(alloca, AllocaOp::ALIGNMENT, copied.alignment as i64);
    mark_lifetime(b, call, alloca);
    let size = constant(b, loc, b.int_type(64), copied.size);
    b.create::<MemcpyOp>(loc, (alloca.res(b), original, size, false));
    alloca
}

/// Moves `alloca` to the start of `entry`, with a copy of its constant size.
fn hoist(ir: &mut Ir, alloca: AllocaOp, entry: Block) {
    ir.move_op(alloca, InsertionPoint::Start(entry));
    let size = alloca.array_size(ir).defining_op(ir).expect("the size is a constant");
    let copy = OpBuilder::before(ir, alloca).clone_op(size).result_at(ir, 0);
    ir.set_operand(alloca, 0, copy);
}
