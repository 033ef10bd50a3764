//! Lowering the `func` dialect.

use regionir::dialects::func;
use regionir::prelude::*;

use super::c_interface;
use super::convention::Convention;
use super::library::EMIT_C_INTERFACE;
use super::lowering::Lowering;
use super::rules::Rules;
use super::types::is_memref;
use crate::{
    CallOp, FuncOp, FunctionType, Linkage, LinkageAttr, MemoryEffectsAttr, ModRefInfo, PointerType,
    VoidType,
};

const VARIADIC: &str = "func.varargs";
const LINKAGE: &str = "llvm.linkage";
const READS_NO_MEMORY: &str = "llvm.readnone";

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<func::FuncOp>(function);
    rules.add::<func::ReturnOp>(return_results);
    rules.add::<func::ConstantOp>(function_address);
    rules.add::<func::CallOp>(|l, op| {
        let FlatSymbolRef(name) = op.callee(l);
        let target = l.lookup(name.as_bytes(l))?;
        let callee = Callee::Symbol(op.callee(l).to_attr(l));
        call(l, callee, target, op.arguments(l).to_vec())
    });
    rules.add::<func::CallIndirectOp>(|l, op| {
        let callee = Callee::Value(l.value(op.callee(l))?);
        call(l, callee, None, op.arguments(l).to_vec())
    });
}

fn is_variadic(ir: &Ir, function: Op) -> bool {
    match function.cast::<FuncOp>(ir) {
        Some(lowered) => lowered.function_type(ir).var_arg,
        None => function.attr(ir, VARIADIC).and_then(|flag| flag.as_bool(ir)) == Some(true),
    }
}

/// The lowered type of a function or a call. `function` is the function, if it is known.
fn lowered_signature(
    l: &Lowering<'_>,
    function: Option<Op>,
    inputs: &[Type],
    results: &[Type],
) -> Result<Type> {
    let convention = Convention::of(l, function);
    let mut params = Vec::new();
    for &ty in inputs {
        params.extend(convention.parameter_types(l, ty)?);
    }
    let result = convention.return_type(l, results)?;
    let is_valid = params.iter().all(|&ty| FunctionType::is_valid_param(l, ty))
        && result.is_none_or(|ty| FunctionType::is_valid_result(l, ty) && !ty.is::<VoidType>(l));
    if !is_valid {
        return Err(l.error("LLVM cannot pass or return one of its types"));
    }
    let return_type = result.unwrap_or_else(|| VoidType.to_type(l));
    let var_arg = function.is_some_and(|function| is_variadic(l, function));
    Ok(FunctionType { return_type, params, var_arg }.to_type(l))
}

fn function(l: &mut Lowering<'_>, op: func::FuncOp) -> Result<()> {
    let (inputs, results) = op.signature(l);
    let [inputs, results] = [inputs, results].map(<[Type]>::to_vec);
    let convention = Convention::of(l, Some(*op));
    let ty = lowered_signature(l, Some(*op), &inputs, &results)?;
    let SymbolName(name) = op.sym_name(l);
    let new = l.new_function(name, ty);
    copy_function_attrs(l, op, new)?;
    copy_parameter_attrs(l, convention, *new, &inputs, &results)?;
    // The attributes are the user's, and `func.func` has not checked them.
    let has_dicts = op.arg_attrs(l).is_some() || op.res_attrs(l).is_some();
    if has_dicts || !op.discardable_attrs(l).is_empty() {
        new.verify(l).map_err(|error| l.error(error.message()))?;
    }

    l.b.take_body(new.body(l), op.body(l));
    set_linkage(l, op, new)?;
    if let Some(entry) = new.body(l).entry(l) {
        lower_arguments(l, convention, entry)?;
    }
    let mut symbols = vec![*new];
    if op.attr(l, EMIT_C_INTERFACE).is_some() && convention == Convention::Descriptors {
        symbols.push(*c_interface::create(l, op, new)?);
    }
    l.replace_symbol(&symbols)
}

fn copy_function_attrs(l: &mut Lowering<'_>, op: func::FuncOp, new: FuncOp) -> Result<()> {
    if let Some(visibility) = op.sym_visibility(l) {
        l.b.set_property(new, FuncOp::SYM_VISIBILITY, visibility);
    }
    if op.no_inline(l) {
        l.b.set_property(new, FuncOp::NO_INLINE, Unit);
    }
    for NamedAttr { name, value } in op.discardable_attrs(l).to_vec() {
        match name.as_str(l) {
            Some(VARIADIC | LINKAGE | "linkage") => {}
            Some(READS_NO_MEMORY) => {
                let effects = MemoryEffectsAttr::uniform(ModRefInfo::NoModRef);
                l.b.set_property(new, FuncOp::MEMORY_EFFECTS, effects);
            }
            // An attribute that is named like a property of `llvm.func` becomes that property.
            _ => {
                let name = name.as_bytes(l).to_vec();
                l.b.set_attr(new, name, value);
            }
        }
    }
    Ok(())
}

/// The attribute that gives a `func.func` its linkage.
pub(super) fn stated_linkage(ir: &Ir, function: Op) -> Option<Attr> {
    function.attr(ir, LINKAGE).or_else(|| function.attr(ir, "linkage"))
}

fn set_linkage(l: &mut Lowering<'_>, op: func::FuncOp, new: FuncOp) -> Result<()> {
    let Some(attr) = stated_linkage(l, *op) else { return Ok(()) };
    let Some(LinkageAttr { linkage }) = attr.downcast(l) else {
        return Err(l.error(format_args!("its '{LINKAGE}' must be an '#llvm.linkage'")));
    };
    let is_valid = match linkage {
        Linkage::External => true,
        Linkage::ExternWeak => new.is_declaration(l),
        Linkage::Common | Linkage::Appending => false,
        _ => !new.is_declaration(l),
    };
    if !is_valid {
        let kind = if new.is_declaration(l) { "declaration" } else { "definition" };
        let linkage = linkage.keyword();
        return Err(l.error(format_args!("a function {kind} cannot have '{linkage}' linkage")));
    }
    l.b.set_property(new, FuncOp::LINKAGE, linkage);
    Ok(())
}

/// Gives `new` the attributes of the inputs and results of the op, which is a function or a call.
/// Those of a descriptor, and those of results that are packed, describe nothing that is left.
fn copy_parameter_attrs(
    l: &mut Lowering<'_>,
    convention: Convention,
    new: Op,
    inputs: &[Type],
    results: &[Type],
) -> Result<()> {
    let none = l.dict_attr(&[]);
    let dicts = |name| l.op.attr(l, name).and_then(|dicts| dicts.as_array(l)).unwrap_or_default();
    let mut arg_attrs = Vec::new();
    if dicts("arg_attrs").len() == inputs.len() {
        for (&ty, &dict) in inputs.iter().zip(dicts("arg_attrs")) {
            let dict = if convention.expands(l, ty) { none } else { lower_types_in(l, dict)? };
            arg_attrs.extend(convention.parameter_types(l, ty)?.iter().map(|_| dict));
        }
    }
    let res_attrs = match (results, dicts("res_attrs")) {
        (&[ty], &[dict]) if !convention.expands(l, ty) => vec![lower_types_in(l, dict)?],
        _ => Vec::new(),
    };
    for (name, dicts) in [("arg_attrs", arg_attrs), ("res_attrs", res_attrs)] {
        if dicts.iter().any(|&dict| dict != none) {
            let dicts = l.array_attr(&dicts);
            l.b.set_attr(new, name, dicts);
        }
    }
    Ok(())
}

/// Lowers the types in attributes such as `llvm.byval`.
fn lower_types_in(l: &Lowering<'_>, dict: Attr) -> Result<Attr> {
    let mut entries = dict.as_dict(l).unwrap_or_default().to_vec();
    for entry in entries.iter_mut().filter(|entry| entry.name.as_bytes(l).starts_with(b"llvm.")) {
        if let Some(ty) = entry.value.as_type(l) {
            entry.value = l.type_attr(l.lowered_type(ty)?);
        }
    }
    Ok(l.dict_attr(&entries))
}

/// Replaces the arguments of a function's `entry` block with its lowered parameters.
fn lower_arguments(l: &mut Lowering<'_>, convention: Convention, entry: Block) -> Result<()> {
    let old_arguments = entry.arguments(l).to_vec();
    let start = entry.first_op(l).map_or(InsertionPoint::End(entry), InsertionPoint::Before);
    for &old in &old_arguments {
        let ty = old.ty(l);
        let loc = old.loc(l);
        let types = convention.parameter_types(l, ty)?;
        let parameters: Vec<_> = types.iter().map(|&ty| l.b.add_argument(entry, loc, ty)).collect();
        if old.is_used(l) {
            let new = l.at(start, |l| {
                convention.receive(l, ty, &parameters).map(|lowered| l.view_as(lowered, ty))
            })?;
            l.b.replace_all_uses(old, new);
        }
    }
    l.b.remove_arguments(entry, 0..old_arguments.len());
    Ok(())
}

fn return_results(l: &mut Lowering<'_>, op: func::ReturnOp) -> Result<()> {
    let Some(function) = op.parent_op(l).filter(|parent| parent.is::<FuncOp>(l)) else {
        return Err(l.error("its function stays: run the pass on the module"));
    };
    let results = op.operands(l).to_vec();
    let packed = Convention::of(l, Some(function)).pack_results(l, &results)?;
    l.ret(packed);
    l.replace(&[])
}

fn function_address(l: &mut Lowering<'_>, op: func::ConstantOp) -> Result<()> {
    let FlatSymbolRef(name) = op.value(l);
    let function = l.lookup(name.as_bytes(l))?;
    let (inputs, results) = op.result(l).ty(l).signature(l).unwrap_or_default();
    let has_memref = inputs.iter().chain(results).any(|&ty| is_memref(l, ty));
    if has_memref && Convention::of(l, function) != Convention::of(l, None) {
        return Err(l.error("its function takes bare pointers, but indirect calls do not"));
    }
    let address = l.address_of(name, PointerType::get(l));
    l.replace(&[address])
}

fn call(
    l: &mut Lowering<'_>,
    callee: Callee,
    target: Option<Op>,
    inputs: Vec<Value>,
) -> Result<()> {
    let convention = Convention::of(l, target);
    let input_types: Vec<Type> = inputs.iter().map(|input| input.ty(l)).collect();
    let result_types: Vec<Type> = l.op.result_types(l).collect();
    let ty = lowered_signature(l, target, &input_types, &result_types)?;
    let mut arguments = Vec::new();
    for (&input, &ty) in inputs.iter().zip(&input_types) {
        let value = l.value(input)?;
        arguments.extend(convention.pass(l, ty, value)?);
    }

    let new = *l.b.create::<CallOp>(l.loc, (callee, ty, arguments));
    l.copy_attrs_to(new);
    copy_parameter_attrs(l, convention, new, &input_types, &result_types)?;
    let calling_convention = target.and_then(|function| function.attr(l, "CConv"));
    for (name, value) in [("CConv", calling_convention), ("no_inline", l.op.attr(l, "no_inline"))] {
        if let Some(value) = value {
            l.b.set_attr(new, name, value);
        }
    }
    let packed = new.results(l).next();
    let results = match packed {
        Some(packed) => convention.unpack_results(l, &result_types, packed)?,
        None => Vec::new(),
    };
    l.replace(&results)
}
