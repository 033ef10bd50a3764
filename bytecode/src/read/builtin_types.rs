//! Decoding the builtin types.

use regionir::{Dim, Signedness, Type, TypeKind};

use super::error::Result;
use super::fields::Fields;
use crate::format::{DYNAMIC_SIZE, FLOAT_CODES, type_code};

impl Fields<'_, '_> {
    pub(super) fn builtin_type(&mut self) -> Result<Type> {
        let ctx = self.ctx;
        let start = self.cursor;
        let code = self.cursor.number()?;
        let made = match code {
            type_code::INT => ctx.try_type(self.int_type()?),
            type_code::INDEX => Ok(ctx.index_type()),
            type_code::NONE => ctx.try_type(TypeKind::None),
            type_code::COMPLEX => ctx.try_type(TypeKind::Complex(self.ty()?)),
            type_code::TUPLE => Ok(ctx.tuple_type(&self.list(Self::ty)?)),
            type_code::FUNCTION => {
                let inputs = self.list(Self::ty)?;
                Ok(ctx.function_type(&inputs, &self.list(Self::ty)?))
            }
            type_code::VECTOR | type_code::SCALABLE_VECTOR => {
                let read_flags = || self.list(|fields| Ok(fields.cursor.byte()? != 0));
                let flags = (code == type_code::SCALABLE_VECTOR).then(read_flags).transpose()?;
                let shape = &self.shape()?;
                let scalable = &flags.unwrap_or_else(|| vec![false; shape.len()]);
                ctx.try_type(TypeKind::Vector { shape, scalable, element: self.ty()? })
            }
            type_code::TENSOR | type_code::TENSOR_WITH_ENCODING => {
                let has_encoding = code == type_code::TENSOR_WITH_ENCODING;
                let encoding = has_encoding.then(|| self.attr()).transpose()?;
                let shape = self.shape()?;
                ctx.try_type(TypeKind::Tensor {
                    shape: Some(&shape),
                    element: self.ty()?,
                    encoding,
                })
            }
            type_code::UNRANKED_TENSOR => {
                ctx.try_type(TypeKind::Tensor { shape: None, element: self.ty()?, encoding: None })
            }
            type_code::MEMREF | type_code::MEMREF_WITH_SPACE => {
                let has_space = code == type_code::MEMREF_WITH_SPACE;
                let memory_space = has_space.then(|| self.attr()).transpose()?;
                let shape = self.shape()?;
                let element = self.ty()?;
                let layout = Some(self.attr()?);
                ctx.try_type(TypeKind::MemRef {
                    shape: Some(&shape),
                    element,
                    layout,
                    memory_space,
                })
            }
            type_code::UNRANKED_MEMREF | type_code::UNRANKED_MEMREF_WITH_SPACE => {
                let has_space = code == type_code::UNRANKED_MEMREF_WITH_SPACE;
                let memory_space = has_space.then(|| self.attr()).transpose()?;
                let element = self.ty()?;
                ctx.try_type(TypeKind::MemRef { shape: None, element, layout: None, memory_space })
            }
            _ => match FLOAT_CODES.iter().find(|&&(float_code, _)| float_code == code) {
                Some(&(_, format)) => Ok(ctx.float_type(format)),
                None => {
                    return Err(start.error(format_args!("no builtin type has the code {code}")));
                }
            },
        };
        self.check(made)
    }

    /// Reads a width, whose lowest two bits are the signedness.
    fn int_type(&mut self) -> Result<TypeKind<'static>> {
        let start = self.cursor;
        let bits = self.cursor.small_number()?;
        let signedness = match bits & 3 {
            0 => Signedness::Signless,
            1 => Signedness::Signed,
            2 => Signedness::Unsigned,
            _ => return Err(start.error("an integer type has an unknown signedness")),
        };
        Ok(TypeKind::Int { width: bits >> 2, signedness })
    }

    fn shape(&mut self) -> Result<Vec<Dim>> {
        self.list(|fields| {
            let size = fields.cursor.signed_number()?;
            Ok((size != DYNAMIC_SIZE).then_some(size))
        })
    }
}
