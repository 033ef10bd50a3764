//! The steps on memrefs, apart from those that make [views](super::views).

use regionir::Visibility;
use regionir::dialects::func::CallOp;
use regionir::dialects::memref::{self, AtomicRMWKind};
use regionir::prelude::*;

use super::memory::{
    access, add_allocation, allocate, allocate_any, allocate_exposed, allocator, any_element,
    any_exposed, any_indices, any_shape, any_subscript, any_variable, between_accesses,
    declare_variable, exposed, initialize, load, memref_type, similar,
};
use crate::generate::feature::Feature;
use crate::generate::scope::Variable;
use crate::generate::site::Site;
use crate::generate::special_ops::MemoryStep;

pub(super) fn run_step(site: &mut Site<'_>, step: MemoryStep) {
    match step {
        MemoryStep::Allocate(name) => {
            let variable = allocate_any(site, name);
            site.update_variable(&variable);
        }
        MemoryStep::Load => {
            let variable = any_variable(site);
            load(site, &variable);
        }
        MemoryStep::Store => {
            let variable = any_variable(site);
            site.update_variable(&variable);
        }
        MemoryStep::Global => {
            let variable = global(site);
            access(site, &variable);
        }
        MemoryStep::Argument => argument(site),
        MemoryStep::Call => call(site),
        MemoryStep::Merge => merge(site),
        MemoryStep::Dealloc => deallocate(site),
        MemoryStep::Realloc => reallocate(site),
        MemoryStep::Copy => copy(site),
        MemoryStep::Transfer => transfer(site),
        MemoryStep::Atomic => atomic(site),
        MemoryStep::GenericAtomic => generic_atomic(site),
        MemoryStep::Scope => scope(site),
        MemoryStep::Prefetch => prefetch(site),
    }
}

/// A variable for memory that the function does not allocate.
fn foreign(site: &mut Site<'_>, address: Value, shape: &[i64], is_writable: bool) -> Variable {
    let ty = address.ty(site);
    let element = ty.element_type(site).expect("it is a memref");
    let variable = Variable::new(address, element, Some(shape.to_vec()));
    let is_contiguous = ty == memref_type(site, element, shape);
    site.add_variable(Variable { is_exposed: true, is_writable, is_contiguous, ..variable })
}

fn global(site: &mut Site<'_>) -> Variable {
    let earlier = site.random.pick(&site.globals);
    let global = earlier.filter(|_| site.chance(2, 3)).unwrap_or_else(|| new_global(site));
    let address = site.add::<memref::GetGlobalOp>(global).result(site);
    let shape = address.ty(site).shape(site).expect("a global is ranked");
    let shape: Vec<_> = shape.iter().flatten().copied().collect();
    foreign(site, address, &shape, global.attr(site, "constant").is_none())
}

fn new_global(site: &mut Site<'_>) -> memref::GlobalOp {
    let element = any_element(site);
    let shape = any_shape(site);
    let ty = memref_type(site, element, shape);
    let tensor = site.tensor_type(ty.shape(site).expect("it is ranked"), element);
    let initial = site.constant_attr(tensor).expect("the elements are numbers");
    let name = format!("global{}", site.globals.len());
    let loc = site.unknown_loc();
    let body = site.module.body(site);
    let global: memref::GlobalOp = OpBuilder::at_end(site, body).create(loc, (&*name, ty, initial));
    if site.chance(1, 4) {
        site.set_property(global, memref::GlobalOp::IS_CONSTANT, Unit);
    }
    if site.chance(1, 2) {
        site.set_visibility(global, Visibility::Private);
    }
    site.spend(1);
    site.globals.push(global);
    global
}

/// Gives an entry point one or two memref arguments, which the caller may make alias.
fn argument(site: &mut Site<'_>) {
    let element = any_element(site);
    let shape = any_shape(site);
    let mut ty = memref_type(site, element, shape);
    if site.chance(1, 4) {
        let unknown = memref::StridedLayout { strides: vec![None; shape.len()], offset: None };
        let contiguous = memref::MemRefType::of(site, ty).expect("it is ranked");
        ty = memref::MemRefType { layout: Some(unknown.to_attr(site)), ..contiguous }.to_type(site);
    }
    let Some(first) = site.argument(ty) else { return };
    let first = foreign(site, first, shape, true);
    if site.chance(1, 2)
        && let Some(second) = site.argument(ty)
    {
        let second = foreign(site, second, shape, true);
        between_accesses(site, &first, |site| access(site, &second));
    } else {
        access(site, &first);
    }
}

fn any_contiguous(site: &mut Site<'_>) -> Variable {
    let shape = any_shape(site);
    exposed(site, shape, |variable| variable.is_contiguous)
}

/// Passes memrefs to a function, which may be external.
fn call(site: &mut Site<'_>) {
    let first = any_contiguous(site);
    let ty = first.address.ty(site);
    let may_be_external = site.has(Feature::Declarations);
    let (callee, arguments) = if may_be_external && site.chance(1, 3) {
        (site.declare_external(&[ty], &[]), vec![first.address])
    } else if !site.has_enough_functions() {
        let mut arguments = vec![first.address];
        if site.chance(1, 3) {
            arguments.push(similar(site, &first, |other| other.is_contiguous).address);
        }
        let callee = site.build_function(&vec![ty; arguments.len()], |site, parameters| {
            for &parameter in parameters {
                let variable = foreign(site, parameter, first.sizes(), true);
                access(site, &variable);
            }
            site.fill_function(None);
            site.returned_values(1)
        });
        (callee, arguments)
    } else {
        return;
    };
    between_accesses(site, &first, |site| {
        site.add::<CallOp>((callee, arguments));
    });
}

/// Accesses one of two memrefs, as a condition decides.
fn merge(site: &mut Site<'_>) {
    let first = any_contiguous(site);
    let second = similar(site, &first, |other| other.is_contiguous && other.root != first.root);
    site.scope.pinned.extend([first.root, second.root]);
    let condition = site.value(site.bool_type());
    let may_use_if = site.has(Feature::Regions)
        && site.has(Feature::Captures)
        && site.may_nest()
        && site.options.may_add("scf.if");
    let address = if may_use_if && site.chance(1, 2) {
        site.add_if_else(condition, |_| first.address, second.address)
    } else {
        let operands = [condition, first.address, second.address];
        site.apply("arith.select", &operands, first.address.ty(site))
    };
    let merged = foreign(site, address, first.sizes(), true);
    between_accesses(site, &first, |site| access(site, &merged));
}

/// A heap variable to free, of `rank` if that is given.
fn take_heap_variable(site: &mut Site<'_>, rank: Option<usize>) -> Option<Variable> {
    let accept = |variable: &Variable| {
        variable.shape.as_ref().is_some_and(|shape| rank.is_none_or(|rank| rank == shape.len()))
    };
    site.take_variable(accept).or_else(|| {
        let element = any_element(site);
        let shape = if rank.is_some() { &[2] } else { any_shape(site) };
        allocate(site, memref::AllocOp::NAME, element, shape, false);
        site.take_variable(accept)
    })
}

fn deallocate(site: &mut Site<'_>) {
    let Some(variable) = take_heap_variable(site, None) else { return };
    load(site, &variable);
    site.add_op(memref::DeallocOp::NAME, &[variable.address], &[]);
}

fn reallocate(site: &mut Site<'_>) {
    let Some(old) = take_heap_variable(site, Some(1)) else { return };
    let size = site.number(1..=3) as i64;
    let ty = memref_type(site, old.element, &[size]);
    let address = site.apply(memref::ReallocOp::NAME, &[old.address], ty);
    site.hide(address);
    let new = Variable::new(address, old.element, Some(vec![size]));
    let new = Variable { is_exposed: true, is_contiguous: true, may_be_freed: true, ..new };
    let new = initialize(site, new, old.count());
    load(site, &new);
}

fn copy(site: &mut Site<'_>) {
    let source = any_exposed(site);
    let is_to_itself = site.chance(1, 8);
    let target = if is_to_itself {
        source.clone()
    } else {
        similar(site, &source, |other| other.root != source.root)
    };
    between_accesses(site, &target, |site| {
        site.add_op(memref::CopyOp::NAME, &[source.address, target.address], &[]);
    });
}

/// Copies one element by DMA, and waits for that.
fn transfer(site: &mut Site<'_>) {
    let source = any_exposed(site);
    let from = any_subscript(site, &source);
    let target = similar(site, &source, |_| true);
    let to = any_subscript(site, &target);
    let count = site.int(site.index_type(), 1);
    let tag_type = memref_type(site, site.int_type(32), &[]);
    let name = allocator(site);
    let tag = add_allocation(site, name, tag_type, &[]);
    site.add_op(memref::DmaStartOp::NAME, &[from, to, vec![count, tag]].concat(), &[]);
    site.add_op(memref::DmaWaitOp::NAME, &[tag, count], &[]);
    load(site, &target);
}

/// An exposed variable whose elements can be updated atomically.
fn atomic_variable(site: &mut Site<'_>) -> Variable {
    let mut types = site.table.element_types.clone();
    types.retain(|&ty| ty != site.index_type() && ty != site.bool_type());
    let found = site.pick_variable(|variable| {
        variable.is_exposed && variable.is_writable && types.contains(&variable.element)
    });
    found.unwrap_or_else(|| {
        let element = site.favoured_type(&types).unwrap_or(site.int_type(32));
        allocate_exposed(site, element, &[])
    })
}

fn atomic(site: &mut Site<'_>) {
    use AtomicRMWKind as Kind;
    let variable = atomic_variable(site);
    let kinds: &[Kind] = match variable.element.float_format(site) {
        Some(_) => &[Kind::Addf, Kind::Mulf, Kind::Maximumf, Kind::Minimumf, Kind::Assign],
        None => &[
            Kind::Addi,
            Kind::Andi,
            Kind::Assign,
            Kind::Maxs,
            Kind::Maxu,
            Kind::Mins,
            Kind::Minu,
            Kind::Muli,
            Kind::Ori,
            Kind::Xori,
        ],
    };
    between_accesses(site, &variable, |site| {
        let kind = site.choose(kinds);
        let value = site.value(variable.element);
        let indices = any_indices(site, &variable);
        site.add::<memref::AtomicRMWOp>((kind, value, variable.address, indices));
    });
}

fn generic_atomic(site: &mut Site<'_>) {
    if !site.may_nest() {
        return;
    }
    let variable = atomic_variable(site);
    let ty = variable.element;
    let operands = any_subscript(site, &variable);
    let mut state = site.state(memref::GenericAtomicRMWOp::NAME);
    state.add_operands(operands).add_results([ty]).add_empty_regions(1);
    let op = site.builder().create_op(&state);
    site.build_block(op.region_at(site, 0), &[ty], |site, arguments| {
        let other = site.pick_of_type(ty).unwrap_or(arguments[0]);
        let name = if ty.float_format(site).is_some() { "arith.addf" } else { "arith.addi" };
        let new = site.apply(name, &[arguments[0], other], ty);
        site.add_op(memref::AtomicYieldOp::NAME, &[new], &[]);
    });
}

/// Adds an `alloca_scope` without control flow, which could not be lowered within its one block.
fn scope(site: &mut Site<'_>) {
    if !site.may_nest() {
        return;
    }
    let ty = any_element(site);
    let mut state = site.state(memref::AllocaScopeOp::NAME);
    state.add_results([ty]).add_empty_regions(1);
    let op = site.builder().create_op(&state);
    site.build_block(op.region_at(site, 0), &[], |site, _| {
        site.sometimes_access_variable();
        if site.chance(3, 4) {
            let variable = declare_variable(site);
            load(site, &variable);
        }
        let values = site.values(&[ty]);
        site.add_op(memref::AllocaScopeReturnOp::NAME, &values, &[]);
    });
}

fn prefetch(site: &mut Site<'_>) {
    let variable = any_exposed(site);
    let indices = any_indices(site, &variable);
    let is_write = site.chance(1, 2);
    let locality = site.number(0..=3) as i32;
    site.add::<memref::PrefetchOp>((variable.address, indices, is_write, locality, true));
}
