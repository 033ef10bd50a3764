//! Reading attributes.

use hashbrown::HashSet;

use super::Parser;
use super::numbers::Notation;
use crate::{Attr, AttrKind, Dim, DistinctId, NamedAttr, Result, Type, TypeKind};

/// # Attributes
impl Parser<'_> {
    /// Whether an attribute comes next.
    pub fn is_attr_next(&self) -> bool {
        const WORDS: &[&str] = &[
            "true",
            "false",
            "unit",
            "loc",
            "dense",
            "dense_resource",
            "sparse",
            "array",
            "affine_map",
            "affine_set",
            "strided",
            "distinct",
            "{",
        ];
        matches!(self.peek(), b'"' | b'#' | b'@' | b'[')
            || self.is_number_next()
            || self.is_type_next()
            || WORDS.iter().any(|word| self.is_next(word))
    }

    /// Reads an attribute.
    #[doc(alias = "parseAttribute")]
    pub fn attr(&mut self) -> Result<Attr> {
        let start = self.pos;
        let ctx = self.ctx;
        match self.peek() {
            b'0'..=b'9' | b'-' if self.is_number_next() => return self.number(),
            b'"' => {
                let value = self.string()?;
                let ty = self.trailing_type()?;
                let ty = ty.filter(|ty| ty.kind(ctx) != TypeKind::None);
                return Ok(ctx.intern_attr(AttrKind::String { value, ty }));
            }
            b'[' => {
                return Ok(ctx.array_attr(&self.nested(|p| p.list("[", "]", Self::enclosed_attr))?));
            }
            b'{' => return Ok(ctx.dict_attr(&self.nested(Self::dict)?)),
            b'@' => return self.symbol_ref(),
            b'#' => return self.dialect_attr(),
            _ => {}
        }
        let word = self.peek_keyword();
        let read: fn(&mut Self) -> Result<Attr> = match word {
            b"true" => |p| Ok(p.ctx.bool_attr(true)),
            b"false" => |p| Ok(p.ctx.bool_attr(false)),
            b"unit" => |_| Ok(Attr::UNIT),
            b"loc" => |p| Ok(p.ctx.intern_attr(AttrKind::Loc(p.parenthesized_loc()?))),
            b"dense" => Self::dense,
            b"dense_resource" => Self::dense_resource,
            b"sparse" => Self::sparse,
            b"array" => Self::dense_array,
            b"affine_map" => Self::affine_map,
            b"affine_set" => Self::affine_set,
            b"strided" => Self::strided,
            b"distinct" => |p| p.nested(Self::distinct),
            _ if self.is_type_next() => return Ok(ctx.type_attr(self.ty()?)),
            _ => return Err(self.expected("an attribute value")),
        };
        self.advance_to(start + word.len());
        read(self)
    }

    /// Reads an attribute where a colon after it can belong to nothing else. As in MLIR, a dialect's
    /// attribute may then have a type, which means nothing.
    pub(super) fn enclosed_attr(&mut self) -> Result<Attr> {
        let may_have_type = self.peek() == b'#' && !self.is_alias_next();
        let attr = self.attr()?;
        if may_have_type && matches!(attr.kind(self.ctx), AttrKind::Dialect(_)) {
            self.trailing_type()?;
        }
        Ok(attr)
    }

    pub(super) fn trailing_type(&mut self) -> Result<Option<Type>> {
        self.eat(":").then(|| self.ty()).transpose()
    }

    pub(super) fn checked_attr(&self, start: usize, kind: AttrKind<'_>) -> Result<Attr> {
        self.ctx.try_attr(kind).map_err(|error| self.place(error, start))
    }

    fn number(&mut self) -> Result<Attr> {
        let literal = self.literal()?;
        let ty = self.trailing_type()?.unwrap_or(if literal.notation == Notation::Float {
            Type::F64
        } else {
            Type::I64
        });
        if let Some((width, signedness)) = ty.int_storage(self.ctx) {
            return Ok(self.ctx.int_attr(ty, self.int_in_range(literal, width, signedness)?));
        }
        match ty.float_format(self.ctx) {
            Some(format) => {
                Ok(self.ctx.intern_attr(AttrKind::Float(self.float_value(literal, format)?)))
            }
            None => Err(self.error_at_offset(
                literal.start,
                format_args!("a number cannot have the type '{}'", ty.display(self.ctx)),
            )),
        }
    }

    /// Reads `{name = value, ...}` if a brace comes next, and returns the entries as written.
    #[doc(alias = "parseOptionalAttrDict")]
    #[inline]
    pub fn optional_dict(&mut self) -> Result<Vec<NamedAttr>> {
        if self.is_next("{") { self.dict() } else { Ok(Vec::new()) }
    }

    pub(super) fn dict(&mut self) -> Result<Vec<NamedAttr>> {
        let mut seen = HashSet::new();
        self.list("{", "}", |p| {
            let start = p.pos;
            let text = p.keyword_or_string()?;
            let name = p.ctx.ident(&text);
            if text.is_empty() {
                return Err(p.error_at_offset(start, "an attribute's name may not be empty"));
            }
            if !seen.insert(name) {
                let name = name.to_str_lossy(p.ctx);
                return Err(
                    p.error_at_offset(start, format_args!("duplicate key '{name}' in dictionary"))
                );
            }
            Ok(NamedAttr { name, value: if p.eat("=") { p.enclosed_attr()? } else { Attr::UNIT } })
        })
    }

    pub(super) fn symbol_ref(&mut self) -> Result<Attr> {
        let mut path = vec![self.symbol_name()?];
        loop {
            let end = self.mark();
            if !(self.eat(":") && self.eat(":")) {
                self.rewind(end);
                return Ok(self.ctx.intern_attr(AttrKind::SymbolRef(&path)));
            }
            path.push(self.symbol_name()?);
        }
    }

    fn dim(&mut self) -> Result<Dim> {
        (!self.eat("?")).then(|| self.integer()).transpose()
    }

    fn strided(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let strides = self.list("[", "]", Self::dim)?;
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = self.dim()?;
        }
        self.expect(">")?;
        Ok(self.ctx.intern_attr(AttrKind::Strided { strides: &strides, offset }))
    }

    /// What `distinct[number]` stands for in this text, with its value if that has been read.
    pub(super) fn distinct_entry(&mut self, number: u64) -> &mut (DistinctId, Option<Attr>) {
        self.distinct
            .entry(number)
            .or_insert_with(|| (DistinctId(self.ctx.next_distinct_id()), None))
    }

    fn distinct(&mut self) -> Result<Attr> {
        self.expect("[")?;
        let start = self.pos;
        let number = self.integer()?;
        self.expect("]")?;
        self.expect("<")?;
        let value = if self.is_next(">") { Attr::UNIT } else { self.enclosed_attr()? };
        self.expect(">")?;
        let (id, first) = self.distinct_entry(number);
        let id = *id;
        if *first.get_or_insert(value) != value {
            return Err(self.error_at_offset(
                start,
                format_args!("distinct[{number}] has another value earlier"),
            ));
        }
        Ok(self.ctx.intern_attr(AttrKind::Distinct { id, value }))
    }
}
