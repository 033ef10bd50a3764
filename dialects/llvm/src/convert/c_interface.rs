//! The functions `_mlir_ciface_NAME`, which C can call or define.
//!
//! Such a function takes a pointer to the descriptor of each memref. If the results are a struct, it
//! writes them through a pointer, which is its first parameter.

use regionir::dialects::func;
use regionir::prelude::*;

use super::convention::Convention;
use super::lowering::Lowering;
use super::types::is_memref;
use crate::{FuncOp, Linkage, PointerType, StructType};

/// Creates the C interface of `function`, which `old` has become. If `function` is a declaration, it
/// gets a body that calls the interface. Otherwise the interface calls `function`.
pub(super) fn create(l: &mut Lowering<'_>, old: func::FuncOp, function: FuncOp) -> Result<FuncOp> {
    let SymbolName(name) = old.sym_name(l);
    let name = [b"_mlir_ciface_", name.as_bytes(l)].concat();
    if let Some(other) = l.lookup(&name)? {
        let error = l.error("the name of its C interface is taken");
        return Err(error.with_note(other.error(l, "has that name: rename it")));
    }
    if function.function_type(l).var_arg {
        return Err(l.error("a variadic function cannot have a C interface"));
    }

    let inputs = old.signature(l).0.to_vec();
    let result = function.result_type(l);
    let stored_result = result.filter(|ty| ty.is::<StructType>(l));
    let pointer = PointerType::get(l);
    let mut parameters = Vec::from_iter(stored_result.map(|_| pointer));
    let mut attrs = vec![l.dict_attr(&[]); parameters.len()];
    let mut position = 0;
    for &ty in &inputs {
        parameters.push(if is_memref(l, ty) { pointer } else { l.lowered_type(ty)? });
        let dicts = function.attr(l, "arg_attrs").and_then(|dicts| dicts.as_array(l));
        attrs.extend(dicts.map(|dicts| dicts[position]));
        position += Convention::Descriptors.parameter_types(l, ty)?.len();
    }
    let returned = result.filter(|_| stored_result.is_none());
    let interface = l.new_function(l.ident(name), l.signature(returned, &parameters));
    if function.attr(l, "arg_attrs").is_some() {
        let attrs = l.array_attr(&attrs);
        l.b.set_attr(interface, "arg_attrs", attrs);
    }
    if let Some(attrs) = function.attr(l, "res_attrs").filter(|_| returned.is_some()) {
        l.b.set_attr(interface, "res_attrs", attrs);
    }

    if function.is_declaration(l) {
        l.b.set_property(function, FuncOp::LINKAGE, Linkage::Private);
        l.define(function, |l, received| {
            call_interface(l, interface, &inputs, stored_result, received)
        })?;
    } else {
        l.define(interface, |l, received| {
            call_function(l, function, &inputs, stored_result, received)
        })?;
    }
    Ok(interface)
}

/// The body of a C interface, whose arguments are `received`.
fn call_function(
    l: &mut Lowering<'_>,
    function: FuncOp,
    inputs: &[Type],
    stored_result: Option<Type>,
    received: &[Value],
) -> Result<()> {
    let mut arguments = Vec::new();
    for (&ty, &argument) in inputs.iter().zip(&received[usize::from(stored_result.is_some())..]) {
        let value = if is_memref(l, ty) { l.load(l.lowered_type(ty)?, argument) } else { argument };
        arguments.extend(Convention::Descriptors.pass(l, ty, value)?);
    }
    let mut result = l.call(function, &arguments);
    if let Some(result) = result.take_if(|_| stored_result.is_some()) {
        l.store(result, received[0]);
    }
    l.ret(result);
    Ok(())
}

/// The body of a function that is defined by its C interface, and whose arguments are `received`.
fn call_interface(
    l: &mut Lowering<'_>,
    interface: FuncOp,
    inputs: &[Type],
    stored_result: Option<Type>,
    mut received: &[Value],
) -> Result<()> {
    let mut arguments = Vec::from_iter(stored_result.map(|ty| l.stack_slot(ty)));
    for &ty in inputs {
        let (parts, rest) =
            received.split_at(Convention::Descriptors.parameter_types(l, ty)?.len());
        received = rest;
        let mut argument = Convention::Descriptors.receive(l, ty, parts)?;
        if is_memref(l, ty) {
            let slot = l.stack_slot(argument.ty(l));
            l.store(argument, slot);
            argument = slot;
        }
        arguments.push(argument);
    }
    let returned = l.call(interface, &arguments);
    let result = stored_result.map(|ty| l.load(ty, arguments[0])).or(returned);
    l.ret(result);
    Ok(())
}
