//! Encoding the builtin types.

use regionir::{
    AffineKind, AffineMap, Attr, AttrKind, Context, Dim, Encoder, Signedness, Type, TypeKind,
};

use super::fields::Fields;
use crate::format::{DYNAMIC_SIZE, FLOAT_CODES, type_code};

/// The layout that a memref of this `rank` has by default. The format always stores a layout.
fn identity_layout(ctx: &Context, rank: usize) -> Attr {
    let dims = rank as u32;
    let results: Vec<_> = (0..dims).map(|dim| ctx.affine_expr(AffineKind::Dim(dim))).collect();
    ctx.attr(AttrKind::AffineMap(AffineMap { dims, symbols: 0, results: &results }))
}

impl Fields<'_, '_> {
    /// Writes `ty`, and returns `true`, if it is a builtin type that has an encoding.
    pub(super) fn builtin_type(&mut self, ty: Type) -> bool {
        let ctx = self.tables.ctx;
        match ty.kind(ctx) {
            TypeKind::Int { width, signedness } => {
                let signedness = match signedness {
                    Signedness::Signless => 0,
                    Signedness::Signed => 1,
                    Signedness::Unsigned => 2,
                };
                self.number(type_code::INT);
                self.number(u64::from(width) << 2 | signedness);
            }
            TypeKind::Index => self.number(type_code::INDEX),
            TypeKind::None => self.number(type_code::NONE),
            TypeKind::Float(format) => {
                match FLOAT_CODES.iter().find(|&&(_, known)| known == format) {
                    Some(&(code, _)) => self.number(code),
                    None => return false,
                }
            }
            TypeKind::Complex(part) => {
                self.number(type_code::COMPLEX);
                self.ty(part);
            }
            TypeKind::Tuple(members) => {
                self.number(type_code::TUPLE);
                self.list(members, Self::ty);
            }
            TypeKind::Function { inputs, results } => {
                self.number(type_code::FUNCTION);
                self.list(inputs, Self::ty);
                self.list(results, Self::ty);
            }
            TypeKind::Vector { shape, scalable, element } => {
                if scalable.contains(&true) {
                    self.number(type_code::SCALABLE_VECTOR);
                    self.list(scalable, |fields, flag| fields.byte(flag.into()));
                } else {
                    self.number(type_code::VECTOR);
                }
                self.shape(shape);
                self.ty(element);
            }
            TypeKind::Tensor { shape: None, element, .. } => {
                self.number(type_code::UNRANKED_TENSOR);
                self.ty(element);
            }
            TypeKind::Tensor { shape: Some(shape), element, encoding } => {
                self.code_and_attr(type_code::TENSOR, type_code::TENSOR_WITH_ENCODING, encoding);
                self.shape(shape);
                self.ty(element);
            }
            TypeKind::MemRef { shape: None, element, memory_space, .. } => {
                let with_space = type_code::UNRANKED_MEMREF_WITH_SPACE;
                self.code_and_attr(type_code::UNRANKED_MEMREF, with_space, memory_space);
                self.ty(element);
            }
            TypeKind::MemRef { shape: Some(shape), element, layout, memory_space } => {
                self.code_and_attr(type_code::MEMREF, type_code::MEMREF_WITH_SPACE, memory_space);
                self.shape(shape);
                self.ty(element);
                self.attr(layout.unwrap_or_else(|| identity_layout(ctx, shape.len())));
            }
            _ => return false,
        }
        true
    }

    /// Writes `code`, or else `code_with_attr` and `attr`.
    fn code_and_attr(&mut self, code: u64, code_with_attr: u64, attr: Option<Attr>) {
        let Some(attr) = attr else { return self.number(code) };
        self.number(code_with_attr);
        self.attr(attr);
    }

    fn shape(&mut self, shape: &[Dim]) {
        self.list(shape, |fields, size| fields.signed_number(size.unwrap_or(DYNAMIC_SIZE)));
    }
}
