//! How functions take and return memrefs, and return several results.

use regionir::dialects::memref::{MemRefType, MixedIndex};
use regionir::prelude::*;

use super::descriptor::{MemRefDescriptor, MemRefFields};
use super::lowering::Lowering;
use super::types::{data_pointer, is_memref, is_unranked};
use super::unranked::UnrankedDescriptor;
use crate::{PointerType, StructType};

/// The attribute that gives one function [`Convention::BarePointers`].
const BARE_POINTERS: &str = "llvm.bareptr";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Convention {
    /// A memref is passed as the fields of its descriptor, and returned as its descriptor.
    Descriptors,
    /// A memref is passed and returned as its aligned pointer.
    BarePointers,
}

impl Convention {
    /// The convention of `function`, or of indirect calls.
    pub(super) fn of(l: &Lowering<'_>, function: Option<Op>) -> Self {
        let is_marked = function.is_some_and(|function| function.attr(l, BARE_POINTERS).is_some());
        if is_marked || l.options().use_bare_pointers {
            Self::BarePointers
        } else {
            Self::Descriptors
        }
    }

    /// Whether a value of type `ty` is passed as several values.
    pub(super) fn expands(self, ctx: &Context, ty: Type) -> bool {
        self == Self::Descriptors && is_memref(ctx, ty)
    }

    fn is_bare(self, ctx: &Context, ty: Type) -> bool {
        self == Self::BarePointers && is_memref(ctx, ty)
    }

    /// The types of the parameters that an input of type `ty` becomes.
    pub(super) fn parameter_types(self, l: &Lowering<'_>, ty: Type) -> Result<Vec<Type>> {
        let whole = self.whole_type(l, ty)?;
        if !self.expands(l, ty) {
            return Ok(vec![whole]);
        }
        let index = l.types().index_type();
        let Some(memref) = MemRefType::of(l, ty) else {
            return Ok(vec![index, PointerType::get(l)]);
        };
        Ok([vec![data_pointer(l, ty)?; 2], vec![index; 1 + 2 * memref.rank()]].concat())
    }

    /// The one type that a function with these `results` returns, if any.
    pub(super) fn return_type(self, l: &Lowering<'_>, results: &[Type]) -> Result<Option<Type>> {
        let types: Vec<Type> =
            results.iter().map(|&ty| self.whole_type(l, ty)).collect::<Result<_>>()?;
        Ok(match types[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(StructType::literal(l, &types)),
        })
    }

    /// The arguments that pass `value`, which is a lowered value of type `ty`.
    pub(super) fn pass(self, l: &mut Lowering<'_>, ty: Type, value: Value) -> Result<Vec<Value>> {
        if !is_memref(l, ty) {
            Ok(vec![value])
        } else if self == Self::BarePointers {
            self.whole_type(l, ty)?;
            Ok(vec![MemRefDescriptor::wrap(l, ty, value)?.aligned(l)])
        } else if is_unranked(l, ty) {
            Ok(vec![l.extract(value, &[0]), l.extract(value, &[1])])
        } else {
            Ok(MemRefDescriptor::wrap(l, ty, value)?.fields(l).values(l))
        }
    }

    /// The lowered value of type `ty` that was passed as `parameters`.
    pub(super) fn receive(
        self,
        l: &mut Lowering<'_>,
        ty: Type,
        parameters: &[Value],
    ) -> Result<Value> {
        if !is_memref(l, ty) {
            return Ok(parameters[0]);
        }
        let Some(memref) = MemRefType::of(l, ty) else {
            return Ok(l.pack(l.lowered_type(ty)?, parameters));
        };
        let fields = match self {
            Self::Descriptors => MemRefFields::from_values(parameters),
            // The type states every number.
            Self::BarePointers => {
                let sizes = vec![MixedIndex::Static(0); memref.rank()];
                MemRefFields::contiguous(l, parameters[0], sizes)
            }
        };
        Ok(MemRefDescriptor::build(l, ty, &fields)?.value())
    }

    /// The one value that returns the unlowered `results`, if there are any.
    pub(super) fn pack_results(
        self,
        l: &mut Lowering<'_>,
        results: &[Value],
    ) -> Result<Option<Value>> {
        let types: Vec<Type> = results.iter().map(|result| result.ty(l)).collect();
        let Some(packed_type) = self.return_type(l, &types)? else { return Ok(None) };
        let mut members = Vec::new();
        for (&result, ty) in results.iter().zip(types) {
            members.push(if self.is_bare(l, ty) {
                MemRefDescriptor::of(l, result)?.aligned(l)
            } else if is_unranked(l, ty) {
                UnrankedDescriptor::of(l, result)?.copy_to_heap(l)?.value(l)
            } else {
                l.value(result)?
            });
        }
        Ok(Some(if let [only] = members[..] { only } else { l.pack(packed_type, &members) }))
    }

    /// The lowered results of these `types`, from the one value that a call has returned.
    pub(super) fn unpack_results(
        self,
        l: &mut Lowering<'_>,
        types: &[Type],
        packed: Value,
    ) -> Result<Vec<Value>> {
        let mut results = Vec::new();
        for (&ty, index) in types.iter().zip(0..) {
            let member = if types.len() == 1 { packed } else { l.extract(packed, &[index]) };
            results.push(if self.is_bare(l, ty) {
                self.receive(l, ty, &[member])?
            } else if is_unranked(l, ty) {
                UnrankedDescriptor::wrap(l, ty, member)?.move_to_stack(l)?.value(l)
            } else {
                member
            });
        }
        Ok(results)
    }

    /// The type of a value of type `ty` that is passed or returned in one piece.
    fn whole_type(self, l: &Lowering<'_>, ty: Type) -> Result<Type> {
        let lowered = l.lowered_type(ty)?;
        if !self.is_bare(l, ty) {
            return Ok(lowered);
        }
        let memref = MemRefType::of(l, ty).filter(|memref| memref.dynamic_size_count() == 0);
        if !memref
            .and_then(|memref| memref.strided_layout(l))
            .is_some_and(|layout| layout.is_static())
        {
            let ty = ty.display(l);
            return Err(l.error(format_args!(
                "a bare pointer needs a static shape and layout, unlike '{ty}'"
            )));
        }
        data_pointer(l, ty)
    }
}
