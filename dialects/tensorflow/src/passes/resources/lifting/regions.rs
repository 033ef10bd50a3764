//! Lifting the variables that a cluster, or a branch or loop with regions, captures.

use regionir::prelude::*;
use regionir::transforms::lift::{self, Variable};

use super::footprints::Footprints;
use crate::passes::resources::retyping;
use crate::tf::variables::{self, VariableOp};
use crate::{tf, tf_type};

/// A variable that is lifted out of the op.
struct Lifted {
    handle: Value,
    /// The type of the read before the op.
    ty: Type,
    reads: Vec<VariableOp>,
    assigns: Vec<VariableOp>,
    read_attrs: Vec<NamedAttr>,
    assign_attrs: Vec<NamedAttr>,
}

/// Moves the reads that are directly in the regions of `op` before it, and the assigns after it.
pub(super) fn lift(
    ir: &mut Ir,
    op: Op,
    footprints: &mut Footprints,
    tables: &mut SymbolTables,
) -> Result<()> {
    footprints.forget(op);
    let lifted = choose(ir, op, footprints, tables);
    if lifted.is_empty() {
        return Ok(());
    }
    footprints.forget(op);

    // The type that the result of each old read will have.
    let mut new_types = HandleMap::new();
    for variable in &lifted {
        new_types.extend(variable.reads.iter().map(|read| (read.value, variable.ty)));
    }
    // As in TensorFlow, the last assign in this region gives a new result its type.
    let leading = match op.cast::<tf::WhileRegionOp>(ir) {
        Some(op) => op.body(ir),
        None => op.region_at(ir, 0),
    };

    let loc = op.loc(ir);
    let mut moved = Vec::new();
    let mut reads = Vec::new();
    for variable in &lifted {
        let Lifted { handle, ty, .. } = *variable;
        let read = variables::read(&mut OpBuilder::before(ir, op), loc, handle, ty);
        set_attrs(ir, read, &variable.read_attrs);
        let last =
            variable.assigns.iter().rfind(|assign| assign.op.parent_region(ir) == Some(leading));
        let type_of = |value: Value| new_types.get(value).copied().unwrap_or(value.ty(ir));
        let result_type = last.map_or(ty, |assign| type_of(assign.value));
        moved.push(Variable::new(handle, read.result_at(ir, 0)).with_result_type(result_type));
        reads.push(read);
    }
    for (value, ty) in new_types {
        retyping::prepare(ir, value, ty, tables);
    }
    let after = lift::out_of(ir, op, &moved)?;

    let mut b = OpBuilder::after(ir, op);
    for ((variable, value), read) in lifted.iter().zip(after).zip(reads) {
        if let Some(value) = value {
            let assign = variables::assign(&mut b, loc, variable.handle, value);
            let unchecked = b.bool_attr(false);
            b.set_attr(assign, "validate_shape", unchecked);
            set_attrs(&mut b, assign, &variable.assign_attrs);
        }
        // The read is not needed if every path assigns the variable and none reads it.
        if variable.reads.is_empty() && !read.is_used(&b) {
            b.erase_op(read);
        }
    }
    Ok(())
}

/// The variables that can be lifted out of `op`, in the order in which it captures them.
fn choose(ir: &Ir, op: Op, footprints: &mut Footprints, tables: &mut SymbolTables) -> Vec<Lifted> {
    let ops = || op.regions(ir).flat_map(|region| region.ops(ir));
    let mut refused = footprints.conflicting(ir, ops(), tables, Some);
    let mut accesses = HandleMap::<Value, Vec<VariableOp>>::new();
    let condition = op.cast::<tf::WhileRegionOp>(ir).map(|op| op.cond(ir));
    for inner in ops() {
        match VariableOp::of(ir, inner) {
            Some(access) if !access.is_assign || inner.parent_region(ir) != condition => {
                accesses.get_or_insert_with(access.handle, Vec::new).push(access);
            }
            _ => refused.extend(inner.operands(ir)),
        }
    }
    let captures = footprints.captures(ir, op, tables).into_iter();
    let chosen = captures.filter(|&handle| !refused.contains(handle));
    chosen.filter_map(|handle| describe(ir, handle, accesses.get(handle)?)).collect()
}

/// How the variable `handle` is lifted. It is `None` if its values have no common type.
fn describe(ir: &Ir, handle: Value, accesses: &[VariableOp]) -> Option<Lifted> {
    let (assigns, reads): (Vec<_>, Vec<_>) = accesses.iter().partition(|access| access.is_assign);
    let first_read = in_use_order(ir, &reads).first().copied();
    let last_assign = in_use_order(ir, &assigns).last().copied();

    let declared = match tf_type::subtypes(ir, handle.ty(ir))[..] {
        [subtype] => Some(subtype),
        _ => None,
    };
    let accessed = first_read.iter().chain(&assigns).map(|access| access.value.ty(ir));
    let mut types = declared.into_iter().chain(accessed);
    let mut ty = types.next()?;
    for other in types {
        ty = tf_type::refine(ir, ty, other)?;
    }

    let attrs =
        |access: Option<VariableOp>| access.map_or(Vec::new(), |access| kept_attrs(ir, access.op));
    let read_attrs = attrs(first_read);
    let assign_attrs = attrs(last_assign);
    Some(Lifted { handle, ty, reads, assigns, read_attrs, assign_attrs })
}

/// `accesses`, which are all reads or all assigns of one handle, in the order of that handle's
/// uses. The handle might have many other uses, so its use list is searched only if the order
/// affects the output.
fn in_use_order(ir: &Ir, accesses: &[VariableOp]) -> Vec<VariableOp> {
    let are_alike = |first: VariableOp, second: VariableOp| {
        (first.is_assign || first.value.ty(ir) == second.value.ty(ir))
            && kept_attrs(ir, first.op) == kept_attrs(ir, second.op)
    };
    if accesses.windows(2).all(|pair| are_alike(pair[0], pair[1])) {
        return accesses.to_vec();
    }
    let by_op: HandleMap<Op, VariableOp> =
        accesses.iter().map(|&access| (access.op, access)).collect();
    let users = accesses[0].handle.users(ir);
    users.filter_map(|user| by_op.get(user).copied()).take(accesses.len()).collect()
}

/// The attributes that the new access takes over from `op`.
fn kept_attrs(ir: &Ir, op: Op) -> Vec<NamedAttr> {
    op.attrs(ir).filter(|attr| attr.name.as_bytes(ir) != b"device").collect()
}

fn set_attrs(ir: &mut Ir, op: Op, attrs: &[NamedAttr]) {
    for attr in attrs {
        let name = attr.name.as_bytes(ir).to_vec();
        ir.set_attr(op, name, attr.value);
    }
}
