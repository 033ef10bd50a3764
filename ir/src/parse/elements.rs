//! Reading dense and sparse elements, and dense arrays.

use std::ops::Range;

use super::tokens::hex_digit;
use super::{Mark, Parser};
use crate::builtin::attr_checks::static_count;
use crate::builtin::elements::{ElementLayout, MAX_LISTED_WIDTH, Scalar};
use crate::{Attr, AttrKind, Dim, Int, Opaque, Result, Signedness, Type};

/// What one text may spend on elements of over [`MAX_LISTED_WIDTH`] bits that are written as numbers.
const MAX_WIDE_ELEMENT_BYTES: usize = 64 << 20;

/// Elements whose type comes after them. They are read a second time once that is known.
struct Skipped {
    start: Mark,
    /// The nesting of the brackets. It is empty for one element that stands for all.
    shape: Vec<Dim>,
    count: usize,
}

impl Parser<'_> {
    fn skip_elements(&mut self) -> Result<Skipped> {
        let mut skipped = Skipped { start: self.mark(), shape: Vec::new(), count: 0 };
        self.skip_level(&mut skipped, 0, &mut None)?;
        Ok(skipped)
    }

    /// `rank` is the depth of the innermost lists, once one has been seen.
    fn skip_level(
        &mut self,
        skipped: &mut Skipped,
        level: usize,
        rank: &mut Option<usize>,
    ) -> Result<()> {
        let is_even = if self.peek() == b'[' {
            if skipped.shape.len() == level {
                skipped.shape.push(None);
            }
            let len = self
                .nested(|p| p.list("[", "]", |p| p.skip_level(skipped, level + 1, rank)))?
                .len() as i64;
            *skipped.shape[level].get_or_insert(len) == len
                && (len > 0 || *rank.get_or_insert(level + 1) == level + 1)
        } else {
            skipped.count += 1;
            match self.peek() {
                b'(' => _ = self.list("(", ")", Self::skip_scalar)?,
                _ => self.skip_scalar()?,
            }
            *rank.get_or_insert(level) == level && skipped.shape.len() == level
        };
        if is_even {
            Ok(())
        } else {
            Err(self.error("the lists of these elements differ in length or depth"))
        }
    }

    fn skip_scalar(&mut self) -> Result<()> {
        if self.peek() == b'"' {
            self.raw_string()?;
        } else if self.is_number_next() {
            self.literal()?;
        } else if !self.eat("true") && !self.eat("false") {
            return Err(self.error("expected a number, true, false or a string as an element"));
        }
        Ok(())
    }

    /// Reads the skipped elements again, as those of `ty`.
    fn reread(&mut self, skipped: &Skipped, ty: Type) -> Result<Attr> {
        let ctx = self.ctx;
        let start = skipped.start.prev_end;
        let end = self.mark();
        let count = static_count(ctx, ty).map_err(|error| self.place(error, start))?;
        let fits = if skipped.shape.is_empty() {
            skipped.count == 1 || count == 0
        } else {
            ty.shape(ctx) == Some(&skipped.shape)
        };
        if !fits {
            return Err(self.error_at_offset(
                start,
                format_args!("the shape of these elements is not that of '{}'", ty.display(ctx)),
            ));
        }
        self.rewind(skipped.start);
        let attr = match ty.element_type(ctx).and_then(|element| ElementLayout::of(ctx, element)) {
            None => {
                let mut values = Vec::new();
                self.for_each_element(skipped.count, |p| {
                    p.string().map(|value| values.push(value))
                })?;
                ctx.try_attr(AttrKind::DenseStrings { ty, values: &values })
            }
            Some(layout) if self.peek() == b'"' => {
                ctx.dense_attr_as_written(ty, &unpack_bits(self.hex_string()?, layout, count))
            }
            Some(layout) => {
                let mut bytes = Vec::new();
                self.for_each_element(skipped.count, |p| p.element(layout, &mut bytes))?;
                ctx.dense_attr_as_written(ty, &bytes)
            }
        };
        self.rewind(end);
        attr.map_err(|error| self.place(error, start))
    }

    fn for_each_element(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        (0..count).try_for_each(|_| {
            while matches!(self.peek(), b'[' | b']' | b',') {
                self.advance_to(self.pos + 1);
            }
            read(self)
        })
    }

    fn element(&mut self, layout: ElementLayout, bytes: &mut Vec<u8>) -> Result<()> {
        if !layout.complex {
            return self.scalar(layout.scalar, bytes);
        }
        for token in ["(", ","] {
            self.expect(token)?;
            self.scalar(layout.scalar, bytes)?;
        }
        self.expect(")")
    }

    fn scalar(&mut self, scalar: Scalar, bytes: &mut Vec<u8>) -> Result<()> {
        let value = match scalar {
            Scalar::Int(1, _) if !self.is_number_next() && self.eat("true") => Int::from(1),
            Scalar::Int(1, _) if !self.is_number_next() && self.eat("false") => Int::ZERO,
            _ if !self.is_number_next() => {
                return Err(self.error("expected a number of the element type"));
            }
            Scalar::Int(width, signedness) => {
                self.count_element(width)?;
                let literal = self.literal()?;
                self.int_in_range(literal, width, signedness)?
            }
            Scalar::Float(format) => self.float(format)?.to_bits().into(),
        };
        value.append_bits(scalar.width(), bytes);
        Ok(())
    }

    /// Notes that the next number becomes an element of `width` bits. It fails once the text has
    /// asked for too much memory in that way.
    #[doc(hidden)]
    #[inline]
    pub fn count_element(&mut self, width: u32) -> Result<()> {
        if width <= MAX_LISTED_WIDTH {
            return Ok(());
        }
        self.wide_element_bytes += width.div_ceil(8) as usize;
        if self.wide_element_bytes <= MAX_WIDE_ELEMENT_BYTES {
            return Ok(());
        }
        Err(self.error(format_args!(
            "so many elements of over {MAX_LISTED_WIDTH} bits must be one hexadecimal string"
        )))
    }

    /// Reads `"0x..."`.
    pub(super) fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.pos;
        let text = self.raw_string()?;
        decode_hex(text).ok_or_else(|| {
            self.error_at_offset(start, "expected \"0x\" and pairs of hexadecimal digits")
        })
    }

    fn closing_type(&mut self) -> Result<Type> {
        self.expect(">")?;
        self.expect(":")?;
        self.ty()
    }

    fn skip_elements_if_any(&mut self) -> Result<Skipped> {
        if self.is_next(">") {
            Ok(Skipped { start: self.mark(), shape: Vec::new(), count: 0 })
        } else {
            self.skip_elements()
        }
    }

    pub(super) fn dense(&mut self) -> Result<Attr> {
        let start = self.prev_end - "dense".len();
        self.expect("<")?;
        let skipped = self.skip_elements_if_any()?;
        let end = self.pos + ">".len();
        let ty = self.closing_type()?;
        if ty.is_of_unknown_dialect(self.ctx) {
            return self.elements_as_text(start..end, ty);
        }
        self.reread(&skipped, ty)
    }

    /// Keeps elements as text, since only its dialect knows the shape and element type of `ty`.
    fn elements_as_text(&mut self, text: Range<usize>, ty: Type) -> Result<Attr> {
        let end = self.mark();
        let (body, mentions) = self.opaque_body(text)?;
        self.rewind(end);
        let value = Opaque { dialect: self.ctx.ident("builtin"), body: &body, mentions: &mentions };
        Ok(self.ctx.intern_attr(AttrKind::Opaque { value, ty: Some(ty) }))
    }

    pub(super) fn sparse(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        let start = self.pos;
        let keyword_start = self.prev_end - "sparse".len();
        self.expect("<")?;
        let is_empty = self.is_next(">");
        let indices = self.skip_elements_if_any()?;
        if !is_empty {
            self.expect(",")?;
        }
        let values = self.skip_elements_if_any()?;
        let end = self.pos + ">".len();
        let ty = self.closing_type()?;
        if ty.is_of_unknown_dialect(ctx) {
            return self.elements_as_text(keyword_start..end, ty);
        }
        static_count(ctx, ty).map_err(|error| self.place(error, start))?;
        let rank = ty.shape(ctx).map_or(0, <[_]>::len) as i64;
        let shape_of = |skipped: &Skipped, implied: &[Dim]| {
            if skipped.shape.is_empty() { implied.to_vec() } else { skipped.shape.clone() }
        };
        let index_shape = shape_of(&indices, &[Some((!is_empty).into()), Some(rank)]);
        let shape = shape_of(&values, &index_shape[..1]);
        let element = ty.element_type(ctx).unwrap_or(ty);
        let value_type =
            ctx.try_type(crate::TypeKind::Tensor { shape: Some(&shape), element, encoding: None });
        let value_type = value_type.map_err(|error| self.place(error, start))?;
        let indices = self.reread(&indices, ctx.tensor_type(&index_shape, Type::I64))?;
        let values = self.reread(&values, value_type)?;
        self.checked_attr(start, AttrKind::Sparse { ty, indices, values })
    }

    pub(super) fn dense_resource(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let start = self.pos;
        let key = self.ctx.ident(self.keyword_or_string()?);
        let ty = self.closing_type()?;
        self.checked_attr(
            start,
            AttrKind::DenseResource { ty, key, blob: self.blobs.get(&key).copied() },
        )
    }

    pub(super) fn dense_array(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let start = self.pos;
        let element = self.ty()?;
        let mut bytes = Vec::new();
        let layout =
            self.ctx.dense_array_layout(element).map_err(|error| self.place(error, start))?;
        let mut len = 0;
        if !self.eat(">") {
            self.expect(":")?;
            len = self.comma_separated(|p| p.array_item(layout.scalar, &mut bytes))?.len() as u64;
            self.expect(">")?;
        }
        self.ctx.dense_array_attr(layout, len, &bytes).map_err(|error| self.place(error, start))
    }

    fn array_item(&mut self, scalar: Scalar, bytes: &mut Vec<u8>) -> Result<()> {
        match scalar {
            Scalar::Int(1, _) if !self.is_next("true") && !self.is_next("false") => {
                Err(self.error("expected true or false as an item of an array of `i1`"))
            }
            // Unlike dense elements, an array of unsigned integers takes their bits from a negative.
            Scalar::Int(width, Signedness::Unsigned) => {
                self.scalar(Scalar::Int(width, Signedness::Signless), bytes)
            }
            _ => self.scalar(scalar, bytes),
        }
    }
}

pub(super) fn decode_hex(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = text.strip_prefix(b"0x")?.as_chunks() else { return None };
    pairs.iter().map(|&[high, low]| Some(hex_digit(high)? << 4 | hex_digit(low)?)).collect()
}

/// MLIR packs booleans eight to a byte, and JAX gives each a byte. The length tells which.
fn unpack_bits(bytes: Vec<u8>, layout: ElementLayout, count: u64) -> Vec<u8> {
    if !layout.is_bit() || bytes.len() as u64 != count.div_ceil(8) {
        return bytes;
    }
    (0..count as usize).map(|index| bytes[index / 8] >> (index % 8) & 1).collect()
}
