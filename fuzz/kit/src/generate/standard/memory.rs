//! Allocating memrefs, and accessing them within their bounds and their lifetimes.
//!
//! Every memref has a few numbers as its elements, and is initialized when it is allocated. A
//! *plain* one is only loaded and stored, at constant indices, so that `sroa` and `mem2reg` can
//! remove it. The others are *exposed* to views, calls, copies and atomic ops.

use regionir::Dim;
use regionir::dialects::memref::{self, MemRefType};
use regionir::prelude::*;

use crate::generate::scope::Variable;
use crate::generate::site::Site;

const ARRAY_SHAPES: [&[i64]; 7] = [&[2], &[2], &[2], &[3], &[1], &[2, 2], &[2, 1]];

/// Adds a variable, which is most often on the stack.
pub(in crate::generate) fn declare_variable(site: &mut Site<'_>) -> Variable {
    let name = allocator(site);
    allocate_any(site, name)
}

/// The name of an op to allocate with.
pub(super) fn allocator(site: &mut Site<'_>) -> &'static str {
    let prefers_heap = site.allows(memref::AllocOp::NAME) && site.chance(1, 6);
    if prefers_heap || !site.allows(memref::AllocaOp::NAME) {
        memref::AllocOp::NAME
    } else {
        memref::AllocaOp::NAME
    }
}

pub(super) fn any_variable(site: &mut Site<'_>) -> Variable {
    let found = site.pick_variable(|variable| variable.shape.is_some());
    found.unwrap_or_else(|| declare_variable(site))
}

/// An exposed, writable variable that `accept` accepts, or else a new one of `shape`.
pub(super) fn exposed(
    site: &mut Site<'_>,
    shape: &[i64],
    accept: impl Fn(&Variable) -> bool,
) -> Variable {
    let found = site
        .pick_variable(|variable| variable.is_exposed && variable.is_writable && accept(variable));
    found.unwrap_or_else(|| {
        let element = any_element(site);
        allocate_exposed(site, element, shape)
    })
}

pub(super) fn any_exposed(site: &mut Site<'_>) -> Variable {
    let shape = any_shape(site);
    exposed(site, shape, |_| true)
}

pub(super) fn any_element(site: &mut Site<'_>) -> Type {
    let types = &site.table.element_types;
    site.favoured_type(types).expect("there are element types")
}

pub(super) fn any_shape(site: &mut Site<'_>) -> &'static [i64] {
    if site.chance(1, 3) { site.choose(&ARRAY_SHAPES) } else { &[] }
}

pub(super) fn memref_type(ctx: &Context, element: Type, shape: &[i64]) -> Type {
    let shape: Vec<Dim> = shape.iter().copied().map(Some).collect();
    MemRefType::new(&shape, element).to_type(ctx)
}

/// The index `number`, computed so that no fold can know it.
pub(super) fn opaque_index(site: &mut Site<'_>, number: i64) -> Value {
    let any = site.value(site.index_type());
    let at_most = site.apply_with_int("arith.minui", any, number);
    site.hide(at_most);
    site.apply_with_int("arith.maxui", at_most, number)
}

/// Adds the op `name`, which allocates a memref of type `ty`.
pub(super) fn add_allocation(site: &mut Site<'_>, name: &str, ty: Type, sizes: &[Value]) -> Value {
    let mut state = site.state(name);
    state.add_operands(sizes.iter().copied()).add_results([ty]);
    state.set_operand_segments(site, &[sizes.len(), 0]);
    let address = site.builder().create_op(&state).result_at(site, 0);
    site.hide(address);
    address
}

pub(super) fn allocate_any(site: &mut Site<'_>, name: &str) -> Variable {
    let element = any_element(site);
    let shape = any_shape(site);
    let is_exposed = site.chance(1, 4);
    if !is_exposed || shape.len() != 1 || site.chance(1, 2) {
        return allocate(site, name, element, shape, is_exposed);
    }
    let size = if site.chance(1, 2) {
        opaque_index(site, shape[0])
    } else {
        site.int(site.index_type(), shape[0])
    };
    let ty = MemRefType::new(&[None], element).to_type(site);
    let address = add_allocation(site, name, ty, &[size]);
    let variable = Variable::new(address, element, Some(shape.to_vec()));
    let may_be_freed = name == memref::AllocOp::NAME;
    initialize(site, Variable { is_exposed, may_be_freed, ..variable }, 0)
}

pub(super) fn allocate_exposed(site: &mut Site<'_>, element: Type, shape: &[i64]) -> Variable {
    let name = allocator(site);
    allocate(site, name, element, shape, true)
}

pub(super) fn allocate(
    site: &mut Site<'_>,
    name: &str,
    element: Type,
    shape: &[i64],
    is_exposed: bool,
) -> Variable {
    let address = add_allocation(site, name, memref_type(site, element, shape), &[]);
    let variable = Variable::new(address, element, Some(shape.to_vec()));
    let may_be_freed = name == memref::AllocOp::NAME;
    initialize(site, Variable { is_exposed, may_be_freed, is_contiguous: true, ..variable }, 0)
}

/// Stores to the elements of `variable` from the number `first` on, and makes it available.
pub(super) fn initialize(site: &mut Site<'_>, variable: Variable, first: i64) -> Variable {
    let is_left_uninitialized = site.may_be_undefined && site.chance(1, 4);
    let count = if is_left_uninitialized { 0 } else { variable.count() };
    for number in first..count {
        let value = site.pick_of_type(variable.element);
        let value = value.unwrap_or_else(|| site.fresh(variable.element));
        let mut indices = Vec::new();
        let mut rest = number;
        for &size in variable.sizes().iter().rev() {
            indices.insert(0, site.int(site.index_type(), rest % size));
            rest /= size;
        }
        store_at(site, variable.address, &indices, value);
    }
    site.add_variable(variable)
}

/// A value of the memref type `ty`, if that is contiguous and small. It is never freed.
pub(in crate::generate) fn memref_of_type(site: &mut Site<'_>, ty: Type) -> Option<Value> {
    const MAX_COUNT: u64 = 8;
    let element = ty.element_type(site)?;
    let shape: Vec<i64> = ty.shape(site)?.iter().copied().collect::<Option<_>>()?;
    let is_possible = site.has_memref
        && site.table.element_types.contains(&element)
        && (1..=MAX_COUNT).contains(&ty.element_count(site)?)
        && ty == memref_type(site, element, &shape);
    if !is_possible {
        return None;
    }
    // The value may be returned, so it must outlive the frame.
    let variable = allocate(site, memref::AllocOp::NAME, element, &shape, true);
    site.scope.pinned.insert(variable.root);
    Some(variable.address)
}

/// An index below `size`, which is sometimes known only at run time.
pub(super) fn index_below(site: &mut Site<'_>, size: i64, may_vary: bool) -> Value {
    let index = site.index_type();
    if site.may_be_undefined && site.chance(1, 16) {
        let out_of_bounds = site.choose(&[size, -1]);
        return site.int(index, out_of_bounds);
    }
    if may_vary && site.chance(1, 3) {
        let any = site.value(index);
        return site.apply_with_int("arith.remui", any, size);
    }
    let number = site.number(0..=size as usize - 1);
    site.int(index, number as u64)
}

pub(super) fn any_indices(site: &mut Site<'_>, variable: &Variable) -> Vec<Value> {
    variable.sizes().iter().map(|&size| index_below(site, size, variable.is_exposed)).collect()
}

/// The address of `variable`, and the indices of one of its elements.
pub(super) fn any_subscript(site: &mut Site<'_>, variable: &Variable) -> Vec<Value> {
    [vec![variable.address], any_indices(site, variable)].concat()
}

pub(in crate::generate) fn load(site: &mut Site<'_>, variable: &Variable) -> Value {
    let operands = any_subscript(site, variable);
    site.apply(memref::LoadOp::NAME, &operands, variable.element)
}

pub(in crate::generate) fn store(site: &mut Site<'_>, variable: &Variable, value: Value) {
    let indices = any_indices(site, variable);
    store_at(site, variable.address, &indices, value);
}

pub(super) fn store_at(site: &mut Site<'_>, address: Value, indices: &[Value], value: Value) {
    site.add_op(memref::StoreOp::NAME, &[&[value, address], indices].concat(), &[]);
}

/// Loads from `variable` or stores to it.
pub(super) fn access(site: &mut Site<'_>, variable: &Variable) {
    if variable.is_writable && site.chance(1, 2) {
        site.update_variable(variable);
    } else {
        load(site, variable);
    }
}

/// Runs `change`, which may write to `variable` under another name. It often comes between two
/// accesses of one element, which a careless pass would combine.
pub(super) fn between_accesses(
    site: &mut Site<'_>,
    variable: &Variable,
    change: impl FnOnce(&mut Site<'_>),
) {
    let operands = any_subscript(site, variable);
    let access = |site: &mut Site<'_>, store_eighths| {
        if variable.is_writable && site.chance(store_eighths, 8) {
            let value = site.value(variable.element);
            store_at(site, variable.address, &operands[1..], value);
        } else {
            site.apply(memref::LoadOp::NAME, &operands, variable.element);
        }
    };
    access(site, 5);
    change(site);
    access(site, 2);
}

fn is_like(variable: &Variable, other: &Variable) -> bool {
    variable.element == other.element && variable.shape == other.shape
}

/// An exposed variable with the shape and the elements of `variable`, which `accept` accepts.
pub(super) fn similar(
    site: &mut Site<'_>,
    variable: &Variable,
    accept: impl Fn(&Variable) -> bool,
) -> Variable {
    let found = site.pick_variable(|other| {
        other.is_exposed && other.is_writable && is_like(variable, other) && accept(other)
    });
    found.unwrap_or_else(|| allocate_exposed(site, variable.element, variable.sizes()))
}
