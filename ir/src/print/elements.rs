//! Writing dense and sparse elements, and dense arrays.

use super::Printer;
use crate::builtin::elements::MAX_LISTED_WIDTH;
use crate::{Attr, AttrKind, Dim, Elements, Type};

/// MLIR writes more elements than this as one hexadecimal string.
const MAX_LISTED: u64 = 100;

impl Printer<'_> {
    /// A function that writes the next of `values` each time that it is called.
    fn element_writer<'v>(values: Elements<'v>) -> impl FnMut(&mut Printer<'_>) + use<'v> {
        let mut ints = values.ints().into_iter().flatten();
        let mut floats = values.floats().into_iter().flatten();
        let is_bool = values.layout.scalar.width() == 1;
        let mut scalar = move |p: &mut Printer<'_>| match (ints.next(), floats.next()) {
            (Some(int), _) if is_bool => _ = p.display(!int.is_zero()),
            (Some(int), _) => _ = p.integer(int),
            (_, float) => _ = float.inspect(|float| _ = p.display(float)),
        };
        move |p| match values.layout.complex {
            true => _ = p.text("(").separated(",", 0..2, |p, _| scalar(p)).text(")"),
            false => scalar(p),
        }
    }

    /// Writes elements in nested brackets. No size may be zero.
    fn nested_lists(
        &mut self,
        shape: &[Dim],
        mut element: impl FnMut(&mut Printer<'_>),
    ) -> &mut Self {
        let mut position = vec![0; shape.len()];
        let mut opening = shape.len();
        loop {
            self.out.extend(std::iter::repeat_n(b'[', opening));
            element(self);
            let carries = position.iter_mut().zip(shape).rev().map(|(index, size)| {
                *index = (*index + 1) % size.unwrap_or(1);
                *index == 0
            });
            opening = carries.take_while(|&carries| carries).count();
            self.out.extend(std::iter::repeat_n(b']', opening));
            if opening == shape.len() {
                return self;
            }
            self.text(", ");
        }
    }

    /// Writes what is between the angle brackets of dense elements.
    pub(super) fn dense(&mut self, kind: AttrKind<'_>) -> &mut Self {
        let ctx = self.ctx;
        let shape_of =
            |ty: Type, is_splat| if is_splat { &[][..] } else { ty.shape(ctx).unwrap_or_default() };
        match kind {
            AttrKind::DenseStrings { ty, values: values @ [_, ..] } => {
                let mut rest = values.iter();
                self.nested_lists(shape_of(ty, values.len() == 1), |p| {
                    _ = rest.next().map(|it| p.string(it.as_bytes(ctx)))
                })
            }
            AttrKind::Dense { ty, values } => {
                let values = values.unused_splat().unwrap_or(values);
                if values.is_empty() {
                    return self;
                }
                let is_long = values.len() > MAX_LISTED && !values.is_splat();
                if !is_long && values.layout.scalar.width() <= MAX_LISTED_WIDTH {
                    return self.nested_lists(
                        shape_of(ty, values.is_splat()),
                        Self::element_writer(values),
                    );
                }
                if !values.layout.is_bit() {
                    return self.text("\"0x").hex(values.as_bytes()).text("\"");
                }
                let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
                self.text("\"0x")
                    .hex(&values.as_bytes().chunks(8).map(pack).collect::<Vec<_>>())
                    .text("\"")
            }
            _ => self,
        }
    }

    pub(super) fn sparse(&mut self, indices: Attr, values: Attr) -> &mut Self {
        let AttrKind::Dense { ty, values: numbers } = indices.kind(self.ctx) else { return self };
        match ty.shape(self.ctx).unwrap_or_default() {
            [Some(0), ..] => return self,
            &[Some(count), Some(0)] => {
                self.text("[").list(0..count, |p, _| _ = p.text("[]")).text("]")
            }
            // One number alone would read back as a single index.
            [Some(1), ..] if numbers.is_splat() => {
                self.nested_lists(&[], Self::element_writer(numbers))
            }
            shape => self.nested_lists(shape, Self::element_writer(numbers)),
        };
        let values = values.kind(self.ctx);
        self.text(", ").dense(values)
    }

    pub(super) fn dense_array(&mut self, values: Elements<'_>) -> &mut Self {
        let mut element = Self::element_writer(values);
        self.text("array<").ty(values.element_type());
        if !values.is_empty() {
            self.text(": ").list(0..values.len(), |p, _| element(p));
        }
        self.text(">")
    }
}
