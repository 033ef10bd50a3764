//! What the types and attributes of a function or a call say about how values are passed.

use std::rc::Rc;

use cranelift_codegen::ir::AbiParam;
use regionir::prelude::*;
use regionir_llvm::CConv;

use super::translator::Translator;
use crate::abi::{Part, Role, STACK_ALIGNMENT, add_parts};
use crate::data::checked_alignment;
use crate::emit::{Kind, Sign};
use crate::refusal::{Attempt, invalid, unsupported};
use crate::shapes::Field;

/// Cranelift limits the arguments on the stack to twice this.
const MAX_STACK_BYTES: u64 = 64 << 20;
/// Aligning the stack to more than a page could skip its guard page.
const MAX_ARGUMENT_ALIGNMENT: u64 = 4096;

/// How one argument or result is passed.
pub(super) enum Passing {
    Direct {
        fields: Rc<[Field]>,
        extension: Option<Sign>,
    },
    /// A pointer to bytes that the callee gets a copy of.
    ByValue {
        size: u64,
    },
}

pub(super) enum Returning {
    Nothing,
    /// The first parameter has the attribute `sret`.
    ThroughParameter,
    InRegisters {
        fields: Rc<[Field]>,
        extension: Option<Sign>,
    },
    /// The result is too large for registers, so the caller passes an address before the arguments.
    InMemory {
        fields: Rc<[Field]>,
        size: u64,
        alignment: u64,
    },
}

pub(super) struct Signature {
    pub(super) parameters: Vec<Passing>,
    pub(super) result: Returning,
    pub(super) parts: Vec<Part>,
    /// The results of Cranelift's signature.
    pub(super) returns: Vec<AbiParam>,
}

impl Signature {
    /// The alignment of the stack at a call, if an argument needs more than Cranelift gives.
    pub(super) fn extra_alignment(&self) -> Option<u32> {
        let alignments = self.parts.iter().filter_map(|part| match part.role {
            Role::ByValue { alignment, .. } => Some(alignment),
            _ => None,
        });
        alignments.max().filter(|&alignment| u64::from(alignment) > STACK_ALIGNMENT)
    }
}

/// The dictionaries of a parameter or a result. A call has its own, and those of its callee.
pub(super) type Attributes = [Option<Attr>; 2];

fn find(ctx: &Context, attributes: Attributes, name: &str) -> Option<Attr> {
    attributes.into_iter().flatten().find_map(|dictionary| dictionary.get(ctx, name))
}

fn extension(ctx: &Context, attributes: Attributes) -> Option<Sign> {
    let signed = find(ctx, attributes, "llvm.signext").map(|_| Sign::Signed);
    signed.or_else(|| find(ctx, attributes, "llvm.zeroext").map(|_| Sign::Unsigned))
}

/// The dictionary at `index` in the `arg_attrs` or the `res_attrs` of `op`.
pub(super) fn dictionary_at(ir: &Ir, op: Op, list: &str, index: usize) -> Option<Attr> {
    op.attr(ir, list)?.as_array(ir)?.get(index).copied()
}

/// Refuses conventions other than C's. Those that LLVM may choose freely are compiled as C's.
pub(super) fn check_convention(convention: CConv) -> Attempt<()> {
    match convention {
        CConv::C | CConv::Fast | CConv::Cold => Ok(()),
        CConv::X86_64SysV if cfg!(all(target_arch = "x86_64", unix)) => Ok(()),
        other => unsupported(format_args!("the calling convention '{}'", other.keyword())),
    }
}

impl Translator<'_> {
    pub(super) fn signature(
        &mut self,
        parameters: impl Iterator<Item = (Type, Attributes)>,
        result: Option<(Type, Attributes)>,
    ) -> Attempt<Signature> {
        let ir = self.ir;
        let mut signature = self.signature_of_result(result)?;
        let mut stack_bytes = 0_u64;
        for (index, (ty, attributes)) in parameters.enumerate() {
            let fields = self.fields(ty)?;
            let is_pointer = matches!(*fields, [Field { kind: Kind::POINTER, lanes: 1, .. }]);
            for name in ["llvm.inalloca", "llvm.preallocated", "llvm.nest"] {
                if find(ir, attributes, name).is_some() {
                    return unsupported(format_args!("the attribute '{name}'"));
                }
            }
            let copied = find(ir, attributes, "llvm.byval").and_then(|ty| ty.as_type(ir));
            if let Some(copied) = copied.filter(|_| is_pointer) {
                let shape = self.shapes.shape(ir, copied)?;
                let stated = find(ir, attributes, "llvm.align").and_then(|n| n.as_int(ir)?.to());
                let alignment = checked_alignment(stated, shape.alignment)?.max(8);
                if alignment > MAX_ARGUMENT_ALIGNMENT {
                    return unsupported(format_args!(
                        "an argument that is aligned to {alignment} bytes"
                    ));
                }
                stack_bytes = stack_bytes.saturating_add(shape.size).saturating_add(alignment);
                if stack_bytes > MAX_STACK_BYTES {
                    return invalid(format_args!("its arguments exceed {MAX_STACK_BYTES} bytes"));
                }
                let size = shape.size.max(1).next_multiple_of(8) as u32;
                let role = Role::ByValue { size, alignment: alignment as u32 };
                signature.parts.push(Part::pointer(role));
                signature.parameters.push(Passing::ByValue { size: shape.size });
                continue;
            }

            let extension = extension(ir, attributes);
            add_parts(&mut signature.parts, &fields, extension);
            let can_hold_result = index == 0 && is_pointer && result.is_none();
            if can_hold_result && find(ir, attributes, "llvm.sret").is_some() {
                signature.parts[0].role = Role::ResultAddress;
                signature.result = Returning::ThroughParameter;
            }
            signature.parameters.push(Passing::Direct { fields, extension });
        }
        let first = signature.parts.first().filter(|part| part.role == Role::ResultAddress);
        if let Some(address) = first.filter(|_| self.module.target.abi.returns_result_address()) {
            signature.returns.push(address.parameter);
        }
        Ok(signature)
    }

    /// The signature without its parameters.
    pub(super) fn signature_of_result(
        &mut self,
        result: Option<(Type, Attributes)>,
    ) -> Attempt<Signature> {
        let mut signature = Signature {
            parameters: Vec::new(),
            result: Returning::Nothing,
            parts: Vec::new(),
            returns: Vec::new(),
        };
        let Some((ty, attributes)) = result else { return Ok(signature) };
        let fields = self.fields(ty)?;
        let extension = extension(self.ir, attributes);
        let mut parts = Vec::new();
        add_parts(&mut parts, &fields, extension);
        if self.module.target.abi.returns_in_registers(&parts) {
            signature.returns = parts.iter().map(|part| part.parameter).collect();
            signature.result = Returning::InRegisters { fields, extension };
        } else {
            let shape = self.shapes.shape(self.ir, ty)?;
            signature.parts.push(Part::pointer(Role::ResultAddress));
            signature.result =
                Returning::InMemory { fields, size: shape.size, alignment: shape.alignment };
        }
        Ok(signature)
    }
}
