//! DWARF expressions, of whose operations LLVM IR allows only some.

use regionir::prelude::*;

use crate::debug::dwarf::{DW_OP_LLVM_fragment, DW_OP_stack_value};
use crate::debug::*;
use crate::export::problem::{Outcome, require};
use crate::export::scopes::ChainEnds;
use crate::export::text::{comma, put};

/// The number of arguments of the operation `DW_OP_name`, if LLVM IR allows the operation.
fn argument_count(name: &str) -> Option<usize> {
    let is_numbered =
        |prefix: &str| name.strip_prefix(prefix).is_some_and(|rest| rest.parse::<u8>().is_ok());
    match name {
        "deref"
        | "xderef"
        | "plus"
        | "minus"
        | "mul"
        | "div"
        | "mod"
        | "or"
        | "and"
        | "xor"
        | "not"
        | "shl"
        | "shr"
        | "shra"
        | "neg"
        | "abs"
        | "dup"
        | "over"
        | "swap"
        | "rot"
        | "lit0"
        | "eq"
        | "ne"
        | "gt"
        | "ge"
        | "lt"
        | "le"
        | "push_object_address"
        | "stack_value"
        | "LLVM_implicit_pointer" => Some(0),
        "constu" | "consts" | "plus_uconst" | "deref_size" | "regx" | "LLVM_tag_offset"
        | "LLVM_arg" => Some(1),
        "bregx"
        | "LLVM_fragment"
        | "LLVM_convert"
        | "LLVM_extract_bits_sext"
        | "LLVM_extract_bits_zext" => Some(2),
        _ if is_numbered("reg") => Some(0),
        _ if is_numbered("breg") => Some(1),
        _ => None,
    }
}

pub(in crate::export) fn write_expression(
    expression: &DIExpressionAttr,
    out: &mut Vec<u8>,
) -> Outcome {
    let operations = &expression.operations;
    put!(*out, "!DIExpression(");
    for (index, operation) in operations.iter().enumerate() {
        let name = operation.opcode.name();
        let short_name = name.trim_start_matches("DW_OP_");
        let next = operations.get(index + 1).map(|next| next.opcode);
        let is_in_place = match operation.opcode {
            opcode if opcode == DW_OP_LLVM_fragment => next.is_none(),
            opcode if opcode == DW_OP_stack_value => {
                next.is_none_or(|next| next == DW_OP_LLVM_fragment)
            }
            _ if short_name == "LLVM_arg" => operation.arguments == [0],
            _ => short_name != "swap" || operations.len() > 1,
        };
        let has_arguments = argument_count(short_name) == Some(operation.arguments.len());
        require!(has_arguments && is_in_place, "LLVM refuses this use of {name} in an expression");
        put!(*out, comma(index), name);
        for (position, argument) in operation.arguments.iter().enumerate() {
            match operation.encoding_at(position) {
                Some(encoding) => put!(*out, ", ", encoding.name()),
                None => put!(*out, ", ", argument),
            }
        }
    }
    put!(*out, ")");
    Ok(())
}

/// Checks that the fragment that `expression` describes, if any, is a proper part of a `ty`.
pub(in crate::export) fn check_fragment(
    ctx: &Context,
    expression: &DIExpressionAttr,
    ty: Option<DITypeAttr>,
    sized_types: &mut ChainEnds,
) -> Outcome {
    let fragment = expression.operations.last().filter(|last| last.opcode == DW_OP_LLVM_fragment);
    let (Some(&[offset, length]), Some(ty)) = (fragment.map(|last| &last.arguments[..]), ty) else {
        return Ok(());
    };
    let sized = sized_types.find(ty.attr(), |ty| {
        let derived =
            ty.downcast::<DIDerivedTypeAttr>(ctx).filter(|derived| derived.size_in_bits == 0)?;
        Some(derived.base_type?.attr())
    });
    let size = DIDerivedTypeAttr::size_in_bits_of(ctx, sized)
        .or_else(|| DICompositeTypeAttr::size_in_bits_of(ctx, sized))
        .or_else(|| Some(sized.downcast::<DIBasicTypeAttr>(ctx)?.size_in_bits))
        .or_else(|| Some(sized.downcast::<DIStringTypeAttr>(ctx)?.size_in_bits));
    let is_part = |size: u64| size == 0 || (length < size && offset <= size - length);
    require!(size.is_none_or(is_part), "a fragment must be within its variable, and smaller");
    Ok(())
}
