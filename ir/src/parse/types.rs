//! Reading types.

use smallvec::SmallVec;

use super::state::{CachedType, Parser};
use crate::builtin::node::Node;
use crate::lexical::{decimal, scan_digits};
use crate::{Attr, AttrKind, Dim, FloatFormat, Result, Signedness, Type, TypeKind};

type Shape = SmallVec<[Dim; 6]>;

/// A signless integer type of up to this many bits is made without a check.
const MAX_COMMON_WIDTH: u32 = 64;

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
fn is_container_name(word: &[u8]) -> bool {
    matches!(word, b"tensor" | b"memref" | b"vector" | b"tuple" | b"complex")
}

/// # Types
impl Parser<'_> {
    /// Whether a type comes next.
    pub fn is_type_next(&self) -> bool {
        let word = self.peek_keyword();
        matches!(self.peek(), b'(' | b'!')
            || matches!(word, b"index" | b"none")
            || is_container_name(word)
            || split_int_name(word).is_some()
            || float_named(word).is_some()
    }

    /// Reads a type.
    #[doc(alias = "parseType")]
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
            _ if is_container_name(word) => {
                return self.cached_type(|p| p.nested(|p| p.container(word)));
            }
            _ if self.peek() == b'!' => return self.cached_type(Self::dialect_type),
            _ => self.number_type(word)?,
        };
        self.advance_to(start + word.len());
        Ok(ty)
    }

    /// The integer or float type called `word`, which comes next.
    fn number_type(&self, word: &[u8]) -> Result<Type> {
        let Some((signedness, digits)) = split_int_name(word) else {
            let format = float_named(word).ok_or_else(|| self.expected("a type"))?;
            return Ok(self.ctx.float_type(format));
        };
        // A width that overflows is refused like any other that is too large.
        let width = decimal(digits).unwrap_or(u32::MAX);
        if signedness == Signedness::Signless && width <= MAX_COMMON_WIDTH {
            return Ok(self.ctx.int_type(width));
        }
        self.checked_type(self.pos, TypeKind::Int { width, signedness })
    }

    /// Interns `kind`. If it is invalid, the error is at `start`.
    pub(super) fn checked_type(&self, start: usize, kind: TypeKind<'_>) -> Result<Type> {
        self.ctx.try_type(kind).map_err(|error| self.locate(error, start))
    }

    /// Takes the next type from the cache, or else from `read`.
    #[inline]
    fn cached_type(&mut self, read: impl FnOnce(&mut Self) -> Result<Type>) -> Result<Type> {
        // A dialect may give a meaning to the text that it encloses, as to the name of a struct
        // within that struct.
        if self.open_dialect_bodies > 0 {
            return read(self);
        }
        let start = self.pos;
        let rest = &self.text[start..];
        if let Some(cached) = self.type_cache.get(rest) {
            self.check_depth(start, cached.depth)?;
            self.advance_to(start + cached.text.len());
            return Ok(cached.ty);
        }
        let (ty, depth) = self.measure_depth(read)?;
        // Do not cache a type whose opaque text mentions a name: a later alias can change its
        // meaning.
        if !Node::Type(ty).summary(self.ctx).needs_definitions {
            let text = &self.text[start..self.prev_end];
            self.type_cache.insert(rest, CachedType { text, ty, depth });
        }
        Ok(ty)
    }

    /// Reads a type that holds other types. Its name, `word`, comes next.
    fn container(&mut self, word: &[u8]) -> Result<Type> {
        let start = self.pos;
        self.advance_to(start + word.len());
        match word {
            b"tensor" => self.tensor_type(start),
            b"memref" => self.memref_type(start),
            b"vector" => self.vector_type(start),
            b"complex" => self.complex_type(start),
            _ => Ok(self.ctx.tuple_type(&self.list("<", ">", Self::ty)?)),
        }
    }

    fn complex_type(&mut self, start: usize) -> Result<Type> {
        self.expect("<")?;
        let element = self.ty()?;
        self.expect(">")?;
        self.checked_type(start, TypeKind::Complex(element))
    }

    fn vector_type(&mut self, start: usize) -> Result<Type> {
        self.expect("<")?;
        let mut shape = Shape::new();
        let mut scalable = SmallVec::<[bool; 8]>::new();
        while self.peek().is_ascii_digit() || self.peek() == b'[' {
            let is_scalable = self.eat("[");
            shape.push(Some(self.static_size()?));
            if is_scalable {
                self.expect("]")?;
            }
            scalable.push(is_scalable);
            self.expect_x()?;
        }
        let element = self.ty()?;
        self.expect(">")?;
        self.checked_type(start, TypeKind::Vector { shape: &shape, scalable: &scalable, element })
    }

    fn tensor_type(&mut self, start: usize) -> Result<Type> {
        self.expect("<")?;
        let shape = self.shape_before_element()?;
        let element = self.ty()?;
        let mut encoding = None;
        if self.eat(",") && !self.is_next(">") {
            encoding = Some(self.enclosed_attr()?);
        }
        self.expect(">")?;
        self.checked_type(start, TypeKind::Tensor { shape: shape.as_deref(), element, encoding })
    }

    fn memref_type(&mut self, start: usize) -> Result<Type> {
        self.expect("<")?;
        let shape = self.shape_before_element()?;
        let element = self.ty()?;
        let (layout, memory_space) = self.layout_and_memory_space()?;
        self.expect(">")?;
        let shape = shape.as_deref();
        self.checked_type(start, TypeKind::MemRef { shape, element, layout, memory_space })
    }

    /// Reads `, layout, space`. Either may be left out.
    fn layout_and_memory_space(&mut self) -> Result<(Option<Attr>, Option<Attr>)> {
        let ctx = self.ctx;
        let is_layout = |attr: Attr| {
            matches!(attr.kind(ctx), AttrKind::AffineMap(_) | AttrKind::Strided { .. })
        };
        if !self.eat(",") {
            return Ok((None, None));
        }
        let first = self.enclosed_attr()?;
        if !self.eat(",") {
            return Ok(if is_layout(first) { (Some(first), None) } else { (None, Some(first)) });
        }
        let second_start = self.pos;
        let second = self.enclosed_attr()?;
        if is_layout(second) {
            let problem = "a memref has one layout, before its memory space";
            return Err(self.error_at_offset(second_start, problem));
        }
        Ok((Some(first), Some(second)))
    }

    /// Reads sizes such as `2x?x3`, without an `x` after the last. There may be none.
    #[doc(alias = "parseDimensionList")]
    pub fn shape(&mut self) -> Result<Vec<Dim>> {
        if !self.is_size_next() {
            return Ok(Vec::new());
        }
        let mut shape = vec![self.size()?];
        while self.peek() == b'x' {
            self.expect_x()?;
            shape.push(self.size()?);
        }
        Ok(shape)
    }

    /// Reads sizes such as `2x?x`, each with its `x`, or else the `*x` of an unranked type.
    fn shape_before_element(&mut self) -> Result<Option<Shape>> {
        if self.eat("*") {
            self.expect_x()?;
            return Ok(None);
        }
        let mut shape = Shape::new();
        while self.is_size_next() {
            shape.push(self.size()?);
            self.expect_x()?;
        }
        Ok(Some(shape))
    }

    fn is_size_next(&self) -> bool {
        self.peek().is_ascii_digit() || self.peek() == b'?'
    }

    fn size(&mut self) -> Result<Dim> {
        if self.eat("?") { Ok(None) } else { Ok(Some(self.static_size()?)) }
    }

    /// Reads decimal digits only, because `0xf32` is a size and a type.
    fn static_size(&mut self) -> Result<i64> {
        let end = scan_digits(self.text, self.pos);
        if end == self.pos {
            return Err(self.expected("a size"));
        }
        let size = decimal(&self.text[self.pos..end])
            .ok_or_else(|| self.error("this size is too large"))?;
        self.advance_to(end);
        Ok(size)
    }

    /// Reads the `x` after a size. It is not read as a keyword, because no space separates it from
    /// the next size or the type.
    fn expect_x(&mut self) -> Result<()> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' after the size"));
        }
        self.advance_to(self.pos + 1);
        Ok(())
    }
}
