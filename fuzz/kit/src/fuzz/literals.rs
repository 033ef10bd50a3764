//! Arbitrary builtin types, attributes and locations, made without the parser.

use regionir::prelude::*;
use regionir::{Dim, Float, FloatFormat, LocKind, Signedness};

use crate::random::Random;

/// How deep types, attributes and locations nest.
const MAX_DEPTH: u32 = 3;

/// Integer widths on both sides of each point where the storage of an integer changes.
const WIDTHS: &[u32] = &[32, 1, 0, 2, 7, 8, 9, 16, 63, 64, 65, 127, 128, 129, 300];

/// Makes random types, attributes and locations. A *depth* is how much further they may nest.
pub(super) struct Literals<'a, 'b> {
    ctx: &'a Context,
    random: &'a mut Random<'b>,
}

impl<'a, 'b> Literals<'a, 'b> {
    pub(super) fn new(ctx: &'a Context, random: &'a mut Random<'b>) -> Self {
        Self { ctx, random }
    }

    pub(super) fn ty(&mut self) -> Type {
        self.type_within(MAX_DEPTH)
    }

    pub(super) fn attr(&mut self) -> Attr {
        self.attr_within(MAX_DEPTH)
    }

    pub(super) fn loc(&mut self) -> Loc {
        self.loc_within(MAX_DEPTH)
    }

    /// Any bytes, but at least one.
    pub(super) fn name(&mut self) -> Vec<u8> {
        let len = 1 + self.random.up_to(5);
        self.bytes(len as usize)
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.random.bits(8) as u8).collect()
    }

    /// Up to three results of `one`.
    fn few<T>(&mut self, mut one: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.random.up_to(3)).map(|_| one(self)).collect()
    }

    /// The number of the kind to make, below `count`. The first `leaf_count` kinds contain nothing
    /// that nests, so only they are chosen at depth 0.
    fn kind(&mut self, depth: u32, leaf_count: u64, count: u64) -> u64 {
        let allowed = if depth == 0 { leaf_count } else { count };
        self.random.up_to(allowed - 1)
    }

    fn scalar_type(&mut self) -> Type {
        let signedness = match self.random.up_to(4) {
            0 => Signedness::Signless,
            1 => Signedness::Signed,
            2 => Signedness::Unsigned,
            3 => return self.ctx.index_type(),
            _ => {
                return self.ctx.float_type(
                    self.random.pick(FloatFormat::ALL).expect("the list is not empty"),
                );
            }
        };
        let width = self.random.pick(WIDTHS).expect("the list is not empty");
        self.ctx.ty(TypeKind::Int { width, signedness })
    }

    fn type_within(&mut self, depth: u32) -> Type {
        let ctx = self.ctx;
        let inner = |this: &mut Self| this.type_within(depth - 1);
        let made = match self.kind(depth, 2, 8) {
            0 => Ok(self.scalar_type()),
            1 => ctx.try_type(TypeKind::None),
            2 => ctx.try_type(TypeKind::Complex(self.scalar_type())),
            3 => Ok(ctx.tuple_type(&self.few(inner))),
            4 => Ok(ctx.function_type(&self.few(inner), &self.few(inner))),
            5 => {
                let Shape { dims, .. } = self.shape();
                let scalable: Vec<bool> = dims.iter().map(|_| self.random.one_in(2)).collect();
                let element = self.scalar_type();
                ctx.try_type(TypeKind::Vector { shape: &dims, scalable: &scalable, element })
            }
            6 => {
                let shape = self.shape();
                let element = inner(self);
                let encoding = self.optional_attr(3, depth - 1);
                ctx.try_type(TypeKind::Tensor { shape: shape.ranked(), element, encoding })
            }
            _ => {
                let shape = self.shape();
                let element = inner(self);
                let memory_space = self.optional_attr(3, depth - 1);
                let shape = shape.ranked();
                ctx.try_type(TypeKind::MemRef { shape, element, layout: None, memory_space })
            }
        };
        made.unwrap_or_else(|_| ctx.bool_type())
    }

    fn shape(&mut self) -> Shape {
        let dims = self.few(|this| match this.random.up_to(4) {
            0 => None,
            number => Some(number as i64 - 1),
        });
        Shape { dims, is_unranked: self.random.one_in(4) }
    }

    /// An attribute, once in `period` times.
    fn optional_attr(&mut self, period: u64, depth: u32) -> Option<Attr> {
        if self.random.one_in(period) { Some(self.attr_within(depth)) } else { None }
    }

    fn attr_within(&mut self, depth: u32) -> Attr {
        let ctx = self.ctx;
        let inner = |this: &mut Self| this.attr_within(depth - 1);
        let made = match self.kind(depth, 6, 12) {
            0 => Ok(ctx.unit_attr()),
            1 => Ok(self.number()),
            2 => Ok(ctx.string_attr(self.few(Self::name).concat())),
            3 => ctx.try_attr(AttrKind::SymbolRef(&self.few(|this| ctx.ident(this.name())))),
            4 => self.dense(),
            5 => {
                let element = self.scalar_type();
                let count = self.random.up_to(3) as usize;
                ctx.dense_array_attr_from_bytes(
                    element,
                    &self.bytes(count * byte_size(ctx, element)),
                )
            }
            6 => Ok(ctx.type_attr(self.type_within(depth - 1))),
            7 => Ok(ctx.array_attr(&self.few(inner))),
            8 => {
                let entries = self.few(|this| ctx.named_attr(this.name(), inner(this)));
                ctx.try_attr(AttrKind::Dict(&entries))
            }
            9 => Ok(ctx.distinct_attr(inner(self))),
            10 => ctx.try_attr(AttrKind::Loc(self.loc_within(depth - 1))),
            _ => {
                let value = ctx.ident(self.name());
                let ty = Some(self.type_within(depth - 1));
                ctx.try_attr(AttrKind::String { value, ty })
            }
        };
        made.unwrap_or_else(|_| ctx.unit_attr())
    }

    fn number(&mut self) -> Attr {
        let ty = self.scalar_type();
        let bits = Int::from_le_bytes(&self.bytes(byte_size(self.ctx, ty)));
        let Some(format) = ty.float_format(self.ctx) else { return self.ctx.int_attr(ty, bits) };
        let bits = bits.wrap_unsigned(format.width()).to().expect("no float is wider");
        self.ctx.attr(AttrKind::Float(Float::from_bits(format, bits)))
    }

    fn dense(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        let scalar = self.scalar_type();
        let (element, scalars_per_element) = match ctx.try_type(TypeKind::Complex(scalar)) {
            Ok(complex) if self.random.one_in(4) => (complex, 2),
            _ => (scalar, 1),
        };
        // The largest shapes have over 100 elements, which are printed in hexadecimal.
        let shape = self.few(|this| this.random.pick(&[1, 0, 2, 3, 5]));
        let ty = ctx.tensor_type(&shape, element);

        let is_splat = self.random.up_to(3) == 0;
        let elements = if is_splat { 1 } else { ty.element_count(ctx).unwrap_or(0) as usize };
        let bytes = self.bytes(elements * scalars_per_element * byte_size(ctx, scalar));
        ctx.dense_attr_from_bytes(ty, &bytes)
    }

    fn loc_within(&mut self, depth: u32) -> Loc {
        let ctx = self.ctx;
        let inner = |this: &mut Self| this.loc_within(depth - 1);
        match self.kind(depth, 2, 5) {
            0 => ctx.unknown_loc(),
            1 => {
                let line = self.line_or_column();
                let column = self.line_or_column();
                ctx.file_loc(self.name(), line, column)
            }
            2 => ctx.name_loc(self.name(), inner(self)),
            3 => ctx.loc(LocKind::CallSite { callee: inner(self), caller: inner(self) }),
            _ => {
                let metadata = self.optional_attr(2, depth - 1);
                ctx.fused_loc(&self.few(inner), metadata)
            }
        }
    }

    /// A number of any magnitude.
    fn line_or_column(&mut self) -> u32 {
        let bit_count = self.random.up_to(u32::BITS.into()) as u32;
        self.random.bits(bit_count) as u32
    }
}

/// The shape of a vector, a tensor or a memref.
struct Shape {
    dims: Vec<Dim>,
    /// Whether to ignore `dims`, in a type that can be unranked.
    is_unranked: bool,
}

impl Shape {
    fn ranked(&self) -> Option<&[Dim]> {
        if self.is_unranked { None } else { Some(&self.dims) }
    }
}

/// How many bytes a number of type `ty` takes. `index` has 64 bits.
fn byte_size(ctx: &Context, ty: Type) -> usize {
    let width = ty.float_format(ctx).map(FloatFormat::width).or(ty.int_width(ctx));
    width.unwrap_or(64).div_ceil(8).max(1) as usize
}
