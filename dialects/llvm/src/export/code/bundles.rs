//! Operand bundles, with LLVM's rules for the tags that it knows.

use regionir::prelude::*;

use crate::export::function_attrs::is_function_keyword;
use crate::export::problem::{Outcome, require};
use crate::export::text::{comma, put, quoted, when};
use crate::export::writer::Writer;
use crate::ops::constraints::address_space;

impl Writer<'_> {
    pub(super) fn bundles<'v>(
        &mut self,
        tags: &[Ident],
        bundles: impl Iterator<Item = Values<'v>>,
        is_direct: bool,
    ) -> Outcome {
        let ir = self.ir;
        let mut seen = HandleSet::new();
        put!(self.out, when(!tags.is_empty(), " [ "));
        for (index, (&tag, operands)) in tags.iter().zip(bundles).enumerate() {
            let is_valid = suits_call(ir, tag.as_bytes(ir), &operands.to_vec(), is_direct);
            let is_allowed = is_valid.is_none_or(|is_valid| is_valid && seen.insert(tag));
            require!(is_allowed, "LLVM refuses its bundle '{}'", tag.display(ir));
            put!(self.out, comma(index), quoted(ir, tag), "(");
            for (index, operand) in operands.enumerate() {
                put!(self.out, comma(index), self.names.typed(operand));
            }
            put!(self.out, ")");
        }
        put!(self.out, when(!tags.is_empty(), " ]"));
        Ok(())
    }
}

fn is_constant_integer(ir: &Ir, value: Value) -> bool {
    value.constant(ir).is_some_and(|attr| attr.as_int(ir).is_some())
}

/// Whether a call can have this bundle, once. Returns `None` if LLVM has no rule for the `tag`.
fn suits_call(ir: &Ir, tag: &[u8], operands: &[Value], is_direct: bool) -> Option<bool> {
    let is_key = |value: Value| is_constant_integer(ir, value) && value.ty(ir) == ir.int_type(32);
    Some(match (tag, operands) {
        (b"deopt" | b"gc-transition" | b"gc-live", _) | (b"cfguardtarget", [_]) => true,
        (b"kcfi", &[key]) => is_key(key),
        (b"ptrauth", &[key, data]) => !is_direct && is_key(key) && data.ty(ir) == ir.int_type(64),
        (b"cfguardtarget" | b"kcfi" | b"ptrauth", _) => false,
        // These take the results of instructions that the dialect lacks.
        (b"funclet" | b"preallocated" | b"convergencectrl" | b"clang.arc.attachedcall", _) => false,
        _ => return None,
    })
}

/// Checks a bundle of `llvm.assume`, whose `tag` names an attribute.
pub(super) fn check_assumption(ir: &Ir, tag: Ident, operands: &[Value]) -> Outcome {
    let is_pointer = |value: &Value| address_space(ir, value.ty(ir)).is_some();
    let is_integer = |value: &Value| value.ty(ir).int_width(ir).is_some();
    let is_valid = match (tag.as_bytes(ir), operands) {
        (b"ignore", _) => operands.len() <= 2,
        (b"separate_storage", [_, _]) => operands.iter().all(is_pointer),
        (b"align", [pointer, numbers @ ..]) => {
            is_pointer(pointer) && matches!(numbers.len(), 1 | 2) && numbers.iter().all(is_integer)
        }
        (b"dereferenceable", [pointer, size]) => is_pointer(pointer) && is_integer(size),
        (b"dereferenceable_or_null", &[_, size]) => is_constant_integer(ir, size),
        (b"nonnull", [pointer]) => is_pointer(pointer),
        (b"noalias" | b"noundef" | b"nofree" | b"readnone" | b"readonly" | b"writeonly", [_]) => {
            true
        }
        (name, []) => is_function_keyword(name) && name != b"nofree",
        _ => false,
    };
    require!(is_valid, "LLVM refuses its bundle '{}'", tag.display(ir));
    Ok(())
}
