//! Reading attributes.

use super::numbers::Notation;
use super::state::{Distinct, Parser};
use crate::{Attr, AttrKind, Dim, DistinctId, HandleSet, NamedAttr, Result, Type, TypeKind};

/// The keywords that an attribute can start with, apart from type names.
const KEYWORDS: &[&str] = &[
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
];

/// # Attributes
impl Parser<'_> {
    /// Whether an attribute comes next.
    pub fn is_attr_next(&self) -> bool {
        matches!(self.peek(), b'"' | b'#' | b'@' | b'[')
            || self.is_number_next()
            || self.is_type_next()
            || self.is_next("{")
            || KEYWORDS.iter().any(|keyword| self.is_next(keyword))
    }

    /// Reads an attribute.
    #[doc(alias = "parseAttribute")]
    pub fn attr(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        match self.peek() {
            b'0'..=b'9' | b'-' if self.is_number_next() => self.number(),
            b'"' => {
                let value = self.string()?;
                let ty = self.trailing_type_unless_none()?;
                Ok(ctx.intern_attr(AttrKind::String { value, ty }))
            }
            b'[' => {
                let items = self.nested(|p| p.list("[", "]", Self::enclosed_attr))?;
                Ok(ctx.array_attr(&items))
            }
            b'{' => Ok(ctx.dict_attr(&self.nested(Self::dict)?)),
            b'@' => self.symbol_ref(),
            b'#' => self.dialect_attr(),
            _ => self.keyword_attr(),
        }
    }

    /// Reads an attribute. Dense, sparse and resource elements get the type `ty`, which the text
    /// leaves out: `dense<[1, 2]>`.
    pub fn elements_of_type(&mut self, ty: Type) -> Result<Attr> {
        if self.eat("dense") {
            self.dense(Some(ty))
        } else if self.eat("dense_resource") {
            self.dense_resource(Some(ty))
        } else if self.eat("sparse") {
            self.sparse(Some(ty))
        } else {
            self.attr()
        }
    }

    /// Reads an attribute that starts with one of [`KEYWORDS`], or else a type.
    fn keyword_attr(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        let word = self.peek_keyword();
        let read_rest: fn(&mut Self) -> Result<Attr> = match word {
            b"true" => |p| Ok(p.ctx.bool_attr(true)),
            b"false" => |p| Ok(p.ctx.bool_attr(false)),
            b"unit" => |_| Ok(Attr::UNIT),
            b"loc" => |p| Ok(p.ctx.intern_attr(AttrKind::Loc(p.parenthesized_loc()?))),
            b"dense" => |p| p.dense(None),
            b"dense_resource" => |p| p.dense_resource(None),
            b"sparse" => |p| p.sparse(None),
            b"array" => Self::dense_array,
            b"affine_map" => Self::affine_map,
            b"affine_set" => Self::affine_set,
            b"strided" => Self::strided,
            b"distinct" => |p| p.nested(Self::distinct),
            _ if self.is_type_next() => return Ok(ctx.type_attr(self.ty()?)),
            _ => return Err(self.expected("an attribute value")),
        };
        self.advance_to(self.pos + word.len());
        read_rest(self)
    }

    /// Reads `true` or `false`, if one of them comes next.
    pub(super) fn eat_bool(&mut self) -> Option<bool> {
        if self.eat("true") {
            Some(true)
        } else if self.eat("false") {
            Some(false)
        } else {
            None
        }
    }

    /// Reads an attribute where a following colon can only start the attribute's type, as in a
    /// list. As in MLIR, a dialect's attribute may be followed by a type there, which is ignored.
    pub(super) fn enclosed_attr(&mut self) -> Result<Attr> {
        let may_have_type = self.peek() == b'#' && !self.is_alias_next();
        let attr = self.attr()?;
        if may_have_type && matches!(attr.kind(self.ctx), AttrKind::Dialect(_)) {
            self.trailing_type()?;
        }
        Ok(attr)
    }

    /// Reads `: type`, if a colon comes next.
    fn trailing_type(&mut self) -> Result<Option<Type>> {
        if self.eat(":") { Ok(Some(self.ty()?)) } else { Ok(None) }
    }

    /// Like [`trailing_type`](Self::trailing_type), for an attribute on which `: none` means no
    /// type.
    pub(super) fn trailing_type_unless_none(&mut self) -> Result<Option<Type>> {
        let ty = self.trailing_type()?;
        Ok(ty.filter(|ty| ty.kind(self.ctx) != TypeKind::None))
    }

    /// Interns `kind`. If it is invalid, the error is at `start`.
    pub(super) fn checked_attr(&self, start: usize, kind: AttrKind<'_>) -> Result<Attr> {
        self.ctx.try_attr(kind).map_err(|error| self.locate(error, start))
    }

    /// Reads an integer or a float, and any type after it.
    fn number(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        let literal = self.literal()?;
        let default_type = if literal.notation == Notation::Float { Type::F64 } else { Type::I64 };
        let ty = self.trailing_type()?.unwrap_or(default_type);

        if let Some((width, signedness)) = ty.int_storage(ctx) {
            return Ok(ctx.int_attr(ty, self.int_in_range(literal, width, signedness)?));
        }
        if let Some(format) = ty.float_format(ctx) {
            return Ok(ctx.intern_attr(AttrKind::Float(self.float_value(literal, format)?)));
        }
        let problem = format!("a number cannot have the type '{}'", ty.display(ctx));
        Err(self.error_at_offset(literal.start, problem))
    }

    /// Reads `{name = value, ...}` if a brace comes next, and returns the entries as written.
    #[doc(alias = "parseOptionalAttrDict")]
    pub fn optional_dict(&mut self) -> Result<Vec<NamedAttr>> {
        if self.is_next("{") { self.dict() } else { Ok(Vec::new()) }
    }

    /// Reads `{name = value, ...}`, and returns the entries as written.
    pub(super) fn dict(&mut self) -> Result<Vec<NamedAttr>> {
        let mut seen = HandleSet::new();
        self.list("{", "}", |p| {
            let start = p.pos;
            let text = p.keyword_or_string()?;
            let name = p.ctx.ident(&text);
            if text.is_empty() {
                return Err(p.error_at_offset(start, "an attribute's name may not be empty"));
            }
            if !seen.insert(name) {
                let problem = format!("duplicate key '{}' in dictionary", name.display(p.ctx));
                return Err(p.error_at_offset(start, problem));
            }
            let value = if p.eat("=") { p.enclosed_attr()? } else { Attr::UNIT };
            Ok(NamedAttr { name, value })
        })
    }

    /// Reads `@name` or `@outer::@inner`.
    fn symbol_ref(&mut self) -> Result<Attr> {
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

    /// Reads an integer, or `?` for a dynamic one.
    fn stride_or_offset(&mut self) -> Result<Dim> {
        if self.eat("?") { Ok(None) } else { Ok(Some(self.integer()?)) }
    }

    /// Reads what follows `strided`.
    fn strided(&mut self) -> Result<Attr> {
        self.expect("<")?;
        let strides = self.list("[", "]", Self::stride_or_offset)?;
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = self.stride_or_offset()?;
        }
        self.expect(">")?;
        Ok(self.ctx.intern_attr(AttrKind::Strided { strides: &strides, offset }))
    }

    /// The entry for `distinct[number]`, which is created on its first mention in this text.
    pub(super) fn distinct_entry(&mut self, number: u64) -> &mut Distinct {
        self.distinct.entry(number).or_insert_with(|| {
            let id = DistinctId(self.ctx.next_distinct_id());
            Distinct { id, value: None }
        })
    }

    /// Reads what follows `distinct`.
    fn distinct(&mut self) -> Result<Attr> {
        self.expect("[")?;
        let start = self.pos;
        let number = self.integer()?;
        self.expect("]")?;
        self.expect("<")?;
        let value = if self.is_next(">") { Attr::UNIT } else { self.enclosed_attr()? };
        self.expect(">")?;

        let entry = self.distinct_entry(number);
        let id = entry.id;
        let first_value = *entry.value.get_or_insert(value);
        if first_value != value {
            let problem = format!("distinct[{number}] has another value earlier");
            return Err(self.error_at_offset(start, problem));
        }
        Ok(self.ctx.intern_attr(AttrKind::Distinct { id, value }))
    }
}
