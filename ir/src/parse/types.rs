//! Reading types.

use smallvec::SmallVec;

use super::Parser;
use super::tokens::scan;
use crate::builtin::nested::Node;
use crate::{Attr, AttrKind, Dim, FloatFormat, Result, Signedness, Type, TypeKind};

type Shape = SmallVec<[Dim; 6]>;

/// The signedness and the digits of the name of an integer type.
#[inline]
fn split_int_name(word: &[u8]) -> Option<(Signedness, &[u8])> {
    let (signedness, digits) = match word {
        [b'i', digits @ ..] => (Signedness::Signless, digits),
        [b's', b'i', digits @ ..] => (Signedness::Signed, digits),
        [b'u', b'i', digits @ ..] => (Signedness::Unsigned, digits),
        _ => return None,
    };
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then_some((signedness, digits))
}

fn float_named(word: &[u8]) -> Option<FloatFormat> {
    FloatFormat::ALL.iter().copied().find(|format| format.name().as_bytes() == word)
}

#[inline]
fn decimal(digits: &[u8]) -> Option<i64> {
    digits
        .iter()
        .try_fold(0i64, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))
}

/// The start of `text` up to where its angle brackets seem to close, if that is soon.
#[inline]
fn short_container(text: &[u8]) -> &[u8] {
    let mut open = 0;
    let closes = |&byte: &u8| {
        open += i32::from(byte == b'<') - i32::from(byte == b'>');
        byte == b'>' && open == 0
    };
    &text[..text.iter().take(128).position(closes).map_or(0, |last| last + 1)]
}

/// # Types
impl Parser<'_> {
    /// Whether a type comes next.
    pub fn is_type_next(&self) -> bool {
        let word = self.peek_keyword();
        matches!(self.peek(), b'(' | b'!')
            || matches!(
                word,
                b"index" | b"none" | b"tensor" | b"vector" | b"memref" | b"tuple" | b"complex"
            )
            || split_int_name(word).is_some()
            || float_named(word).is_some()
    }

    /// Reads a type.
    #[doc(alias = "parseType")]
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        if self.peek() != b'(' {
            return self.non_function_type();
        }
        let (inputs, results) = self.nested(Self::function_type)?;
        Ok(self.ctx.function_type(&inputs, &results))
    }

    /// Reads one type or more, with commas between.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        self.comma_separated(Self::ty)
    }

    /// Reads one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.peek() == b'(' {
            self.list("(", ")", Self::ty)
        } else {
            Ok(vec![self.non_function_type()?])
        }
    }

    /// Reads `->` and [result types](Self::result_types), if an arrow comes next.
    #[doc(alias = "parseOptionalArrowTypeList")]
    pub fn arrow_types(&mut self) -> Result<Vec<Type>> {
        if self.eat("->") { self.result_types() } else { Ok(Vec::new()) }
    }

    /// Reads a function type, and returns its inputs and results.
    pub fn function_type(&mut self) -> Result<(Vec<Type>, Vec<Type>)> {
        if self.peek() != b'(' {
            let start = self.pos;
            let ty = self.ty()?;
            let (inputs, results) = ty
                .signature(self.ctx)
                .ok_or_else(|| self.error_at_offset(start, "expected a function type"))?;
            return Ok((inputs.to_vec(), results.to_vec()));
        }
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, self.result_types()?))
    }

    fn non_function_type(&mut self) -> Result<Type> {
        let start = self.pos;
        let word = self.peek_keyword();
        let ty = match word {
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            b"index" => Type::INDEX,
            b"none" => self.ctx.intern_type(TypeKind::None),
            b"tensor" | b"memref" | b"vector" | b"tuple" | b"complex" => {
                return self.remembered_container(word);
            }
            _ if self.peek() == b'!' => return self.dialect_type(),
            _ => match split_int_name(word) {
                Some((signedness, digits)) => match decimal(digits)
                    .and_then(|it| it.try_into().ok())
                    .unwrap_or(u32::MAX)
                {
                    width @ ..=64 if signedness == Signedness::Signless => self.ctx.int_type(width),
                    width => self.checked_type(start, TypeKind::Int { width, signedness })?,
                },
                None => {
                    self.ctx.float_type(float_named(word).ok_or_else(|| self.expected("a type"))?)
                }
            },
        };
        self.advance_to(start + word.len());
        Ok(ty)
    }

    fn checked_type(&self, start: usize, kind: TypeKind<'_>) -> Result<Type> {
        self.ctx.try_type(kind).map_err(|error| self.place(error, start))
    }

    /// Most files repeat a few tensor types, which are quicker to look up than to read.
    fn remembered_container(&mut self, word: &[u8]) -> Result<Type> {
        let start = self.pos;
        let rest = &self.text[start..];
        let recent = self.last_container.filter(|(text, _)| rest.starts_with(text));
        let text = recent.map_or_else(|| short_container(rest), |(text, _)| text);
        let known = recent.map(|(_, it)| it).or_else(|| self.containers.get(text).copied());
        if let Some((ty, levels)) = known {
            self.last_container = Some((text, (ty, levels)));
            self.reach(start, levels)?;
            self.advance_to(start + text.len());
            return Ok(ty);
        }
        let deepest = std::mem::replace(&mut self.deepest, self.depth);
        let ty = self.nested(|p| p.container(word))?;
        // What a name in opaque text means can change as aliases are defined.
        if self.prev_end == start + text.len()
            && !Node::Type(ty).summary(self.ctx).needs_definitions
        {
            self.containers.insert(text, (ty, self.deepest - self.depth));
        }
        self.deepest = self.deepest.max(deepest);
        Ok(ty)
    }

    fn container(&mut self, word: &[u8]) -> Result<Type> {
        let start = self.pos;
        self.advance_to(start + word.len());
        if word == b"tuple" {
            return Ok(self.ctx.tuple_type(&self.list("<", ">", Self::ty)?));
        }
        self.expect("<")?;
        let mut shape = Some(Shape::new());
        let mut scalable = SmallVec::<[bool; 8]>::new();
        match (word, &mut shape) {
            (b"vector", Some(shape)) => {
                while self.peek().is_ascii_digit() || self.peek() == b'[' {
                    scalable.push(self.eat("["));
                    shape.push(Some(self.size()?));
                    if scalable.last() == Some(&true) {
                        self.expect("]")?;
                    }
                    self.times()?;
                }
            }
            (b"complex", _) => {}
            _ if self.eat("*") => {
                self.times()?;
                shape = None;
            }
            _ => shape = Some(self.sizes(true)?),
        }
        let shape = shape.as_deref();
        let element = self.ty()?;
        let kind = match word {
            b"vector" => {
                TypeKind::Vector { shape: shape.unwrap_or_default(), scalable: &scalable, element }
            }
            b"complex" => TypeKind::Complex(element),
            b"tensor" => {
                let has_encoding = self.eat(",") && !self.is_next(">");
                let encoding = has_encoding.then(|| self.enclosed_attr()).transpose()?;
                TypeKind::Tensor { shape, element, encoding }
            }
            _ => {
                let (layout, memory_space) = self.layout_and_space()?;
                TypeKind::MemRef { shape, element, layout, memory_space }
            }
        };
        self.expect(">")?;
        self.checked_type(start, kind)
    }

    fn layout_and_space(&mut self) -> Result<(Option<Attr>, Option<Attr>)> {
        let Some(first) = self.eat(",").then(|| self.enclosed_attr()).transpose()? else {
            return Ok((None, None));
        };
        if self.eat(",") {
            let ctx = self.ctx;
            let is_layout = |attr: Attr| {
                matches!(attr.kind(ctx), AttrKind::AffineMap(_) | AttrKind::Strided { .. })
            };
            let start = self.pos;
            let space = self.enclosed_attr()?;
            return match is_layout(space) {
                true => {
                    Err(self
                        .error_at_offset(start, "a memref has one layout, before its memory space"))
                }
                false => Ok((Some(first), Some(space))),
            };
        }
        Ok(match first.kind(self.ctx) {
            AttrKind::AffineMap(_) | AttrKind::Strided { .. } => (Some(first), None),
            _ => (None, Some(first)),
        })
    }

    /// Reads sizes such as `2x?x3`, without an `x` after the last. There may be none.
    #[doc(alias = "parseDimensionList")]
    pub fn shape(&mut self) -> Result<Vec<Dim>> {
        Ok(self.sizes(false)?.into_vec())
    }

    fn sizes(&mut self, ends_in_x: bool) -> Result<Shape> {
        let mut shape = Shape::new();
        while self.peek().is_ascii_digit() || self.peek() == b'?' || !ends_in_x && !shape.is_empty()
        {
            shape.push(if self.eat("?") { None } else { Some(self.size()?) });
            if !ends_in_x && self.peek() != b'x' {
                break;
            }
            self.times()?;
        }
        Ok(shape)
    }

    /// Only decimal digits count, as `0xf32` is a size and a type.
    fn size(&mut self) -> Result<i64> {
        let end = scan(self.text, self.pos, |byte| byte.is_ascii_digit());
        if end == self.pos {
            return Err(self.expected("a size"));
        }
        let size = decimal(&self.text[self.pos..end])
            .ok_or_else(|| self.error("this size is too large"))?;
        self.advance_to(end);
        Ok(size)
    }

    fn times(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' after the size"));
        }
        self.advance_to(self.pos + 1);
        Ok(())
    }
}
