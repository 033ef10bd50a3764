//! Reading dense and sparse elements, and dense arrays.
//!
//! The type of dense elements comes after them. So they are first *skipped*, which finds their
//! shape, and are read a second time once the type is known.

use std::ops::Range;

use super::state::{Mark, Parser};
use crate::builtin::attr_checks::static_count;
use crate::builtin::elements::{ElementLayout, MAX_LISTED_WIDTH, Scalar};
use crate::lexical::decode_hex;
use crate::{Attr, AttrKind, Dim, Int, Result, Signedness, Type, TypeKind};

/// The memory limit, for one text, on elements that are wider than [`MAX_LISTED_WIDTH`] bits and
/// written as numbers.
const MAX_WIDE_ELEMENT_BYTES: usize = 64 << 20;

/// Elements that have been skipped.
struct Skipped {
    start: Mark,
    /// The length of the lists at each level. It is empty for a splat.
    shape: Vec<Dim>,
    /// The level of the innermost lists, once one has been seen.
    rank: Option<usize>,
    count: usize,
}

impl Skipped {
    /// Notes that a list at `level` has `len` items, and says whether the earlier lists agree.
    fn add_list(&mut self, level: usize, len: i64) -> bool {
        let first_len = *self.shape[level].get_or_insert(len);
        // An empty list is an innermost one.
        first_len == len && (len > 0 || self.add_innermost(level + 1))
    }

    /// Notes an element at `level`, and says whether the earlier lists agree.
    fn add_element(&mut self, level: usize) -> bool {
        self.count += 1;
        self.add_innermost(level) && self.shape.len() == level
    }

    fn add_innermost(&mut self, rank: usize) -> bool {
        *self.rank.get_or_insert(rank) == rank
    }

    /// The shape as written, or else `implied`.
    fn shape_or<'a>(&'a self, implied: &'a [Dim]) -> &'a [Dim] {
        if self.shape.is_empty() { implied } else { &self.shape }
    }
}

impl Parser<'_> {
    /// Skips the elements that come next. There are none before a `>`.
    fn skip_elements(&mut self) -> Result<Skipped> {
        let mut skipped = Skipped { start: self.mark(), shape: Vec::new(), rank: None, count: 0 };
        if !self.is_next(">") {
            self.skip_item(&mut skipped, 0)?;
        }
        Ok(skipped)
    }

    /// Skips a list or an element that has `level` lists around it.
    fn skip_item(&mut self, skipped: &mut Skipped, level: usize) -> Result<()> {
        let is_regular = match self.peek() {
            b'[' => {
                if skipped.shape.len() == level {
                    skipped.shape.push(None);
                }
                let items =
                    self.nested(|p| p.list("[", "]", |p| p.skip_item(skipped, level + 1)))?;
                skipped.add_list(level, items.len() as i64)
            }
            b'(' => {
                self.list("(", ")", Self::skip_scalar)?;
                skipped.add_element(level)
            }
            _ => {
                self.skip_scalar()?;
                skipped.add_element(level)
            }
        };
        if !is_regular {
            return Err(self.error("the lists of these elements differ in length or depth"));
        }
        Ok(())
    }

    fn skip_scalar(&mut self) -> Result<()> {
        if self.peek() == b'"' {
            self.raw_string()?;
        } else if self.is_number_next() {
            self.literal()?;
        } else if self.eat_bool().is_none() {
            return Err(self.error("expected a number, true, false or a string as an element"));
        }
        Ok(())
    }

    /// Reads the skipped elements again, now that their type `ty` is known.
    fn reread(&mut self, skipped: &Skipped, ty: Type) -> Result<Attr> {
        let ctx = self.ctx;
        let start = skipped.start.prev_end;
        let end = self.mark();
        let count = static_count(ctx, ty).map_err(|error| self.locate(error, start))?;
        let has_same_shape = if skipped.shape.is_empty() {
            skipped.count == 1 || count == 0
        } else {
            ty.shape(ctx) == Some(&skipped.shape)
        };
        if !has_same_shape {
            let problem =
                format!("the shape of these elements is not that of '{}'", ty.display(ctx));
            return Err(self.error_at_offset(start, problem));
        }

        self.rewind(skipped.start);
        let layout = ty.element_type(ctx).and_then(|element| ElementLayout::of(ctx, element));
        let attr = match layout {
            None => {
                let mut values = Vec::new();
                for _ in 0..skipped.count {
                    self.skip_list_punctuation();
                    values.push(self.string()?);
                }
                ctx.try_attr(AttrKind::DenseStrings { ty, values: &values })
            }
            Some(_) if self.peek() == b'"' => {
                ctx.dense_attr_from_packed_bytes(ty, &self.hex_string()?)
            }
            Some(layout) => {
                let mut bytes = Vec::new();
                for _ in 0..skipped.count {
                    self.skip_list_punctuation();
                    self.element(layout, &mut bytes)?;
                }
                ctx.dense_attr_as_written(ty, &bytes)
            }
        };
        self.rewind(end);
        attr.map_err(|error| self.locate(error, start))
    }

    /// Goes on to the next element. The first reading has checked the brackets and commas.
    fn skip_list_punctuation(&mut self) {
        while matches!(self.peek(), b'[' | b']' | b',') {
            self.advance_to(self.pos + 1);
        }
    }

    /// Reads a number or a complex number, and appends its bits to `bytes`.
    fn element(&mut self, layout: ElementLayout, bytes: &mut Vec<u8>) -> Result<()> {
        if !layout.complex {
            return self.scalar(layout.scalar, bytes);
        }
        self.expect("(")?;
        self.scalar(layout.scalar, bytes)?;
        self.expect(",")?;
        self.scalar(layout.scalar, bytes)?;
        self.expect(")")
    }

    /// Reads a number or a boolean, and appends its bits to `bytes`.
    fn scalar(&mut self, scalar: Scalar, bytes: &mut Vec<u8>) -> Result<()> {
        let value = match scalar {
            _ if !self.is_number_next() => {
                let boolean = if let Scalar::Int(1, _) = scalar { self.eat_bool() } else { None };
                let boolean =
                    boolean.ok_or_else(|| self.error("expected a number of the element type"))?;
                Int::from(i64::from(boolean))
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

    /// Notes that the next number becomes an element of `width` bits. It fails once such numbers
    /// have taken too much memory.
    #[doc(hidden)]
    #[inline]
    pub fn count_element(&mut self, width: u32) -> Result<()> {
        if width <= MAX_LISTED_WIDTH {
            return Ok(());
        }
        self.expansion.wide_element_bytes += width.div_ceil(8) as usize;
        if self.expansion.wide_element_bytes <= MAX_WIDE_ELEMENT_BYTES {
            return Ok(());
        }
        Err(self.error(format_args!(
            "so many elements of over {MAX_LISTED_WIDTH} bits must be one hexadecimal string"
        )))
    }

    /// Reads `"0x..."`.
    fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.pos;
        let text = self.raw_string()?;
        decode_hex(text).ok_or_else(|| {
            self.error_at_offset(start, "expected \"0x\" and pairs of hexadecimal digits")
        })
    }

    /// Reads `> : type`, or only `>` if the type is `known`.
    fn closing_type(&mut self, known: Option<Type>) -> Result<Type> {
        self.expect(">")?;
        if let Some(ty) = known {
            return Ok(ty);
        }
        self.expect(":")?;
        self.ty()
    }

    /// Reads what follows `dense`.
    pub(super) fn dense(&mut self, known_type: Option<Type>) -> Result<Attr> {
        let start = self.prev_end - "dense".len();
        self.expect("<")?;
        let skipped = self.skip_elements()?;
        let end = self.pos + ">".len();
        let ty = self.closing_type(known_type)?;
        if ty.is_of_unknown_dialect(self.ctx) {
            return self.elements_as_text(start..end, ty);
        }
        self.reread(&skipped, ty)
    }

    /// Keeps the elements in `range` as text, since `ty` is of an unregistered dialect, so its
    /// shape and element type are unknown.
    fn elements_as_text(&mut self, range: Range<usize>, ty: Type) -> Result<Attr> {
        let end = self.mark();
        let text = self.opaque_text(b"builtin", range)?;
        self.rewind(end);
        Ok(self.ctx.intern_attr(AttrKind::Opaque { value: text.as_opaque(), ty: Some(ty) }))
    }

    /// Reads what follows `sparse`.
    pub(super) fn sparse(&mut self, known_type: Option<Type>) -> Result<Attr> {
        let ctx = self.ctx;
        let start = self.pos;
        let keyword_start = self.prev_end - "sparse".len();
        self.expect("<")?;
        let is_empty = self.is_next(">");
        let indices = self.skip_elements()?;
        if !is_empty {
            self.expect(",")?;
        }
        let values = self.skip_elements()?;
        let end = self.pos + ">".len();
        let ty = self.closing_type(known_type)?;
        if ty.is_of_unknown_dialect(ctx) {
            return self.elements_as_text(keyword_start..end, ty);
        }
        static_count(ctx, ty).map_err(|error| self.locate(error, start))?;

        // One number in place of a list is one index, or one value for all the indices.
        let rank = ty.shape(ctx).map_or(0, <[Dim]>::len) as i64;
        let implied_index_shape = [Some(if is_empty { 0 } else { 1 }), Some(rank)];
        let index_shape = indices.shape_or(&implied_index_shape);
        let shape = Some(values.shape_or(&index_shape[..1]));
        let element = ty.element_type(ctx).unwrap_or(ty);
        let value_type =
            self.checked_type(start, TypeKind::Tensor { shape, element, encoding: None })?;

        let indices = self.reread(&indices, ctx.tensor_type(index_shape, Type::I64))?;
        let values = self.reread(&values, value_type)?;
        self.checked_attr(start, AttrKind::Sparse { ty, indices, values })
    }

    /// Reads what follows `dense_resource`.
    pub(super) fn dense_resource(&mut self, known_type: Option<Type>) -> Result<Attr> {
        self.expect("<")?;
        let start = self.pos;
        let key = self.ctx.ident(self.keyword_or_string()?);
        let ty = self.closing_type(known_type)?;
        let blob = self.blobs.get(key).copied();
        self.checked_attr(start, AttrKind::DenseResource { ty, key, blob })
    }

    /// Reads what follows `array`.
    pub(super) fn dense_array(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let start = self.pos;
        let element = self.ty()?;
        let mut bytes = Vec::new();
        let layout =
            self.ctx.dense_array_layout(element).map_err(|error| self.locate(error, start))?;
        let mut len = 0;
        if !self.eat(">") {
            self.expect(":")?;
            len = self.comma_separated(|p| p.array_item(layout.scalar, &mut bytes))?.len() as u64;
            self.expect(">")?;
        }
        self.ctx.dense_array_attr(layout, len, &bytes).map_err(|error| self.locate(error, start))
    }

    fn array_item(&mut self, scalar: Scalar, bytes: &mut Vec<u8>) -> Result<()> {
        match scalar {
            Scalar::Int(1, _) if !self.is_next("true") && !self.is_next("false") => {
                Err(self.error("expected true or false as an item of an array of `i1`"))
            }
            // Unlike dense elements, an array of unsigned integers accepts a negative number, as
            // its two's complement.
            Scalar::Int(width, Signedness::Unsigned) => {
                self.scalar(Scalar::Int(width, Signedness::Signless), bytes)
            }
            _ => self.scalar(scalar, bytes),
        }
    }
}
