//! Arbitrary builtin types, attributes and locations, made without the parser.

use regionir::prelude::*;
use regionir::{Dim, Float, FloatFormat, LocKind, Signedness};

use crate::generate::Choices;

/// How deep they nest.
const DEPTH: u32 = 3;

/// Widths on both sides of each change of representation.
const WIDTHS: &[u32] = &[32, 1, 0, 2, 7, 8, 9, 16, 63, 64, 65, 127, 128, 129, 300];

pub(super) struct Literals<'a, 'b> {
    ctx: &'a Context,
    choices: &'a mut Choices<'b>,
}

impl<'a, 'b> Literals<'a, 'b> {
    pub(super) fn new(ctx: &'a Context, choices: &'a mut Choices<'b>) -> Self {
        Self { ctx, choices }
    }

    pub(super) fn ty(&mut self) -> Type {
        self.type_within(DEPTH)
    }

    pub(super) fn attr(&mut self) -> Attr {
        self.attr_within(DEPTH)
    }

    pub(super) fn loc(&mut self) -> Loc {
        self.loc_within(DEPTH)
    }

    /// Any bytes, but at least one.
    pub(super) fn name(&mut self) -> Vec<u8> {
        let len = 1 + self.choices.up_to(5);
        self.bytes(len as usize)
    }

    fn bytes(&mut self, len: usize) -> Vec<u8> {
        (0..len).map(|_| self.choices.bits(8) as u8).collect()
    }

    fn few<T>(&mut self, mut one: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.choices.up_to(3)).map(|_| one(self)).collect()
    }

    /// Which kind to make, of which the first `leaves` hold nothing that nests.
    fn kind(&mut self, depth: u32, leaves: u64, all: u64) -> u64 {
        self.choices.up_to(if depth == 0 { leaves } else { all } - 1)
    }

    fn scalar_type(&mut self) -> Type {
        let signedness = match self.choices.up_to(4) {
            0 => Signedness::Signless,
            1 => Signedness::Signed,
            2 => Signedness::Unsigned,
            3 => return self.ctx.index_type(),
            _ => return self.ctx.float_type(self.choices.pick(FloatFormat::ALL).expect("some")),
        };
        let width = self.choices.pick(WIDTHS).expect("there are some");
        self.ctx.ty(TypeKind::Int { width, signedness })
    }

    fn type_within(&mut self, depth: u32) -> Type {
        let ctx = self.ctx;
        let inner = |it: &mut Self| it.type_within(depth - 1);
        let dim = |it: &mut Self| -> Dim { it.choices.up_to(4).checked_sub(1).map(|it| it as i64) };
        let kind = self.kind(depth, 2, 8);
        let shape = if kind > 4 { self.few(dim) } else { Vec::new() };
        let rank = (kind > 4 && self.choices.up_to(3) < 3).then_some(&shape[..]);
        let made = match kind {
            0 => Ok(self.scalar_type()),
            1 => ctx.try_type(TypeKind::None),
            2 => ctx.try_type(TypeKind::Complex(self.scalar_type())),
            3 => Ok(ctx.tuple_type(&self.few(inner))),
            4 => Ok(ctx.function_type(&self.few(inner), &self.few(inner))),
            5 => {
                let scalable: Vec<bool> =
                    shape.iter().map(|_| self.choices.up_to(1) == 1).collect();
                let element = self.scalar_type();
                ctx.try_type(TypeKind::Vector { shape: &shape, scalable: &scalable, element })
            }
            _ => {
                let element = inner(self);
                let extra = (self.choices.up_to(2) == 2).then(|| self.attr_within(depth - 1));
                ctx.try_type(match kind {
                    6 => TypeKind::Tensor { shape: rank, element, encoding: extra },
                    _ => {
                        TypeKind::MemRef { shape: rank, element, layout: None, memory_space: extra }
                    }
                })
            }
        };
        made.unwrap_or_else(|_| ctx.bool_type())
    }

    fn attr_within(&mut self, depth: u32) -> Attr {
        let ctx = self.ctx;
        let inner = |it: &mut Self| it.attr_within(depth - 1);
        let made = match self.kind(depth, 6, 12) {
            0 => Ok(ctx.unit_attr()),
            1 => Ok(self.number()),
            2 => Ok(ctx.string_attr(self.few(Self::name).concat())),
            3 => ctx.try_attr(AttrKind::SymbolRef(&self.few(|it| ctx.ident(it.name())))),
            4 => self.dense(),
            5 => {
                let element = self.scalar_type();
                let count = self.choices.up_to(3) as usize;
                ctx.dense_array_attr_from_bytes(element, &self.bytes(count * size(ctx, element)))
            }
            6 => Ok(ctx.type_attr(self.type_within(depth - 1))),
            7 => Ok(ctx.array_attr(&self.few(inner))),
            8 => ctx.try_attr(AttrKind::Dict(&self.few(|it| ctx.named_attr(it.name(), inner(it))))),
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
        let bits = Int::from_le_bytes(&self.bytes(size(self.ctx, ty)));
        let Some(format) = ty.float_format(self.ctx) else { return self.ctx.int_attr(ty, bits) };
        let bits = bits.wrap_unsigned(format.width()).to().expect("no float is wider");
        self.ctx.attr(AttrKind::Float(Float::from_bits(format, bits)))
    }

    fn dense(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        let scalar = self.scalar_type();
        let complex = ctx.try_type(TypeKind::Complex(scalar)).ok();
        let complex = complex.filter(|_| self.choices.up_to(3) == 3);
        // Past 100 elements, the text is hexadecimal.
        let shape = self.few(|it| it.choices.pick(&[1, 0, 2, 3, 5]));
        let ty = ctx.tensor_type(&shape, complex.unwrap_or(scalar));
        let count = if self.choices.up_to(3) == 0 { 1 } else { ty.element_count(ctx).unwrap_or(0) };
        let parts = count as usize * if complex.is_some() { 2 } else { 1 };
        ctx.dense_attr_from_bytes(ty, &self.bytes(parts * size(ctx, scalar)))
    }

    fn loc_within(&mut self, depth: u32) -> Loc {
        let ctx = self.ctx;
        let inner = |it: &mut Self| it.loc_within(depth - 1);
        match self.kind(depth, 2, 5) {
            0 => ctx.unknown_loc(),
            1 => {
                let [line, column] = [(); 2].map(|()| {
                    let count = self.choices.up_to(32) as u32;
                    self.choices.bits(count) as u32
                });
                ctx.file_loc(self.name(), line, column)
            }
            2 => ctx.name_loc(self.name(), inner(self)),
            3 => ctx.loc(LocKind::CallSite { callee: inner(self), caller: inner(self) }),
            _ => {
                let metadata = (self.choices.up_to(1) == 1).then(|| self.attr_within(depth - 1));
                ctx.fused_loc(&self.few(inner), metadata)
            }
        }
    }
}

/// The bytes that a number of type `ty` takes.
fn size(ctx: &Context, ty: Type) -> usize {
    let width = ty.float_format(ctx).map(FloatFormat::width).or(ty.int_width(ctx));
    width.unwrap_or(64).div_ceil(8).max(1) as usize
}
