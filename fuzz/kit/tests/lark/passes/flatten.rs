//! Passing and returning the elements of tuples in place of the tuples.
//!
//! A declaration keeps its signature, and so does a function whose address is taken.

use regionir::dialects::func;
use regionir::prelude::*;

use crate::bug::Bug;
use crate::dialect::{GetOp, PackOp, TupleType};

pub(super) fn run(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    for function in root.walk_of::<func::FuncOp>(ir).collect::<Vec<_>>() {
        let Some(entry) = function.body(ir).entry(ir) else { continue };
        let name = function.sym_name(ir).0;
        let (inputs, results) = function.signature(ir);
        let has_tuple = inputs.iter().chain(results).any(|&ty| elements_of(ir, ty).is_some());
        if !has_tuple || root.walk_of::<func::ConstantOp>(ir).any(|op| op.value(ir).0 == name) {
            continue;
        }

        let flat_inputs = leaf_types(ir, inputs);
        let flat_results = leaf_types(ir, results);
        flatten_arguments(ir, entry, function.loc(ir), &flat_inputs, bug);
        for exit in function.walk_of::<func::ReturnOp>(ir).collect::<Vec<_>>() {
            let returned = leaves(ir, *exit);
            ir.set_operands(exit, &returned);
        }
        let flat_type = ir.function_type(&flat_inputs, &flat_results);
        ir.set_property(function, func::FuncOp::FUNCTION_TYPE, flat_type);

        let calls = root.walk_of::<func::CallOp>(ir).filter(|&call| call.callee(ir).0 == name);
        for call in calls.collect::<Vec<_>>() {
            let arguments = leaves(ir, *call);
            let types: Vec<Type> = call.result_types(ir).collect();
            let loc = call.loc(ir);
            let mut b = OpBuilder::before(ir, call);
            let flat = b.create::<func::CallOp>(loc, (function, arguments)).results(&b).to_vec();
            let rebuilt = rebuild(&mut b, loc, &types, &flat, None);
            b.replace_op(call, &rebuilt[..]);
        }
    }
}

fn flatten_arguments(ir: &mut Ir, entry: Block, loc: Loc, flat_types: &[Type], bug: Option<Bug>) {
    let old = entry.arguments(ir).to_vec();
    let types: Vec<Type> = entry.arguments(ir).types(ir).collect();
    let flat: Vec<Value> = flat_types.iter().map(|&ty| ir.add_argument(entry, loc, ty)).collect();
    let rebuilt = rebuild(&mut OpBuilder::at_start(ir, entry), loc, &types, &flat, bug);
    for (&argument, value) in old.iter().zip(rebuilt) {
        ir.replace_all_uses(argument, value);
    }
    ir.remove_arguments(entry, 0..old.len());
}

fn elements_of(ctx: &Context, ty: Type) -> Option<Vec<Type>> {
    ty.downcast::<TupleType>(ctx).map(|tuple| tuple.elements)
}

/// `types`, with each tuple replaced by its elements, at any depth.
fn leaf_types(ctx: &Context, types: &[Type]) -> Vec<Type> {
    let flatten = |&ty: &Type| match elements_of(ctx, ty) {
        Some(elements) => leaf_types(ctx, &elements),
        None => vec![ty],
    };
    types.iter().flat_map(flatten).collect()
}

/// Takes the operands of `op` apart, into values that are not tuples.
fn leaves(ir: &mut Ir, op: Op) -> Vec<Value> {
    let loc = op.loc(ir);
    let mut pending: Vec<Value> = op.operands(ir).rev().collect();
    let mut b = OpBuilder::before(ir, op);
    let mut leaves = Vec::new();
    while let Some(value) = pending.pop() {
        let Some(elements) = elements_of(&b, value.ty(&b)) else {
            leaves.push(value);
            continue;
        };
        for index in (0..elements.len()).rev() {
            pending.push(b.create::<GetOp>(loc, (value, index)).element(&b));
        }
    }
    leaves
}

/// A value for each of `types`, put together from the leaves in `flat`.
fn rebuild(
    b: &mut OpBuilder<'_>,
    loc: Loc,
    types: &[Type],
    flat: &[Value],
    bug: Option<Bug>,
) -> Vec<Value> {
    let mut values = Vec::new();
    let mut offset = 0;
    for &ty in types {
        values.push(rebuild_one(b, loc, ty, &flat[offset..], bug));
        offset += leaf_types(b, &[ty]).len();
    }
    values
}

fn rebuild_one(
    b: &mut OpBuilder<'_>,
    loc: Loc,
    ty: Type,
    flat: &[Value],
    bug: Option<Bug>,
) -> Value {
    let Some(types) = elements_of(b, ty) else { return flat[0] };
    let mut elements = Vec::new();
    let mut offset = 0;
    for element in types {
        elements.push(rebuild_one(b, loc, element, &flat[offset..], bug));
        let width = leaf_types(b, &[element]).len();
        offset += if bug == Some(Bug::NestedTupleOffset) { width.min(1) } else { width };
    }
    b.create::<PackOp>(loc, elements).tuple(b)
}
