//! Decoding the builtin attributes and the locations.

use regionir::{
    Attr, AttrKind, FilePoints, FileSpan, Float, Ident, Int, Loc, LocKind, NamedAttr, Type,
    TypeKind,
};

use super::entries::Decoded;
use super::error::Result;
use super::fields::Fields;
use super::tables::SourceFile;
use crate::format::attr_code;

impl Fields<'_, '_> {
    /// Decodes the builtin attribute or the location at `position`.
    #[inline]
    pub(super) fn builtin_attr(&mut self, position: usize) -> Result<Decoded> {
        let ctx = self.ctx;
        let loc = match self.cursor.number()? {
            attr_code::UNKNOWN_LOC => ctx.unknown_loc(),
            attr_code::FILE_POINT_LOC => self.file_point()?,
            attr_code::FILE_RANGE_LOC => self.file_range()?,
            attr_code::NAME_LOC => {
                let name = self.string_attr()?;
                ctx.loc(LocKind::Name { name, child: self.loc()? })
            }
            attr_code::CALL_SITE_LOC => {
                let callee = self.loc()?;
                ctx.loc(LocKind::CallSite { callee, caller: self.loc()? })
            }
            attr_code::FUSED_LOC => {
                let parts = self.list(Self::loc)?;
                self.fuse(&parts, None)?
            }
            attr_code::FUSED_LOC_WITH_METADATA => {
                let parts = self.list(Self::loc)?;
                let metadata = self.attr()?;
                self.fuse(&parts, Some(metadata))?
            }
            code => return self.plain_attr(code, position).map(Decoded::Attr),
        };
        Ok(Decoded::Loc(loc))
    }

    fn fuse(&mut self, parts: &[Loc], metadata: Option<Attr>) -> Result<Loc> {
        // The parts of a part that has the same metadata are copied.
        for part in parts {
            if let LocKind::Fused { parts, metadata: inner } = part.kind(self.ctx)
                && inner == metadata
            {
                self.spend(parts.len())?;
            }
        }
        Ok(self.ctx.fused_loc(parts, metadata))
    }

    fn file_point(&mut self) -> Result<Loc> {
        let name_index = self.cursor.clone().index(self.tables.entries.attr_count, "attribute")?;
        let file = self.string_attr()?;
        let line = self.cursor.small_number()?;
        let column = self.cursor.small_number()?;
        let source = SourceFile { name_index, points: FilePoints::new(file) };
        Ok(self.tables.last_source.insert(source).points.at(self.ctx, line, column))
    }

    /// Reads a file and up to four numbers.
    fn file_range(&mut self) -> Result<Loc> {
        let file = self.string_attr()?;
        let [line, column, end_line, end_column] =
            match self.list(|fields| fields.cursor.small_number())?[..] {
                [] => [0; 4],
                [line] => [line, 0, line, 0],
                [line, column] => [line, column, line, column],
                [line, column, end_column] => [line, column, line, end_column],
                [line, column, end_line, end_column] => [line, column, end_line, end_column],
                _ => return Err(self.cursor.error("a range in a file has at most four numbers")),
            };
        Ok(self.ctx.loc(LocKind::File(FileSpan { file, line, column, end_line, end_column })))
    }

    /// Decodes an attribute that is not a location, after its `code`.
    fn plain_attr(&mut self, code: u64, position: usize) -> Result<Attr> {
        let ctx = self.ctx;
        let made = match code {
            attr_code::UNIT => Ok(ctx.unit_attr()),
            attr_code::ARRAY => Ok(ctx.array_attr(&self.list(Self::attr)?)),
            attr_code::DICT => return self.dict(),
            attr_code::TYPE => Ok(ctx.type_attr(self.ty()?)),
            attr_code::STRING => ctx.try_attr(AttrKind::String { value: self.string()?, ty: None }),
            attr_code::TYPED_STRING => {
                let value = self.string()?;
                ctx.try_attr(AttrKind::String { value, ty: Some(self.ty()?) })
            }
            attr_code::FLAT_SYMBOL_REF => ctx.try_attr(AttrKind::SymbolRef(&[self.string_attr()?])),
            attr_code::SYMBOL_REF => {
                let mut path = vec![self.string_attr()?];
                path.extend(self.list(Self::flat_symbol_ref)?);
                ctx.try_attr(AttrKind::SymbolRef(&path))
            }
            attr_code::INT => return self.int_attr(),
            attr_code::FLOAT => return self.float_attr(),
            attr_code::DENSE => {
                let ty = self.type_of_elements()?;
                ctx.dense_attr_from_packed_bytes(ty, self.cursor.sized()?.rest())
            }
            attr_code::DENSE_ARRAY => return self.dense_array(),
            attr_code::DENSE_STRINGS => return self.dense_strings(),
            attr_code::DENSE_RESOURCE => return self.dense_resource(),
            attr_code::SPARSE => {
                let ty = self.type_of_elements()?;
                let indices = self.attr()?;
                // Each index is checked against the shape.
                let index_bytes = indices.as_elements(ctx).map_or(0, |all| all.as_bytes().len());
                self.spend(index_bytes / size_of::<i64>())?;
                ctx.try_attr(AttrKind::Sparse { ty, indices, values: self.attr()? })
            }
            attr_code::DISTINCT => {
                let value = self.attr()?;
                match self.tables.notes.identities.get(&position).and_then(|pairs| pairs.first()) {
                    Some(&(_, identity)) => self.tables.fragments.distinct_attr(identity, value),
                    None => Ok(ctx.distinct_attr(value)),
                }
            }
            _ => {
                return Err(self
                    .cursor
                    .error(format_args!("no builtin attribute has the code {code}")));
            }
        };
        self.check(made)
    }

    /// Reads the type of dense or sparse elements. Counting those scans its shape.
    fn type_of_elements(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        self.spend(ty.shape(self.ctx).map_or(0, <[_]>::len))?;
        Ok(ty)
    }

    fn dict(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        let start = self.cursor;
        let entries = self.list(|fields| {
            let name = fields.string_attr()?;
            Ok(NamedAttr { name, value: fields.attr()? })
        })?;
        if entries.iter().any(|entry| entry.name.as_bytes(ctx).is_empty()) {
            return Err(start.error("an attribute's name must not be empty"));
        }
        let dict = ctx.dict_attr(&entries);
        if dict.as_dict(ctx).is_some_and(|unique| unique.len() < entries.len()) {
            return Err(start.error("a dictionary has a key twice"));
        }
        Ok(dict)
    }

    fn flat_symbol_ref(&mut self) -> Result<Ident> {
        let start = self.cursor;
        match self.attr()?.as_symbol_ref(self.ctx) {
            Some(&[name]) => Ok(name),
            _ => Err(start.error("expected a reference to a symbol that is not nested")),
        }
    }

    fn int_attr(&mut self) -> Result<Attr> {
        let start = self.cursor;
        let ty = self.ty()?;
        let width = match ty.kind(self.ctx) {
            TypeKind::Int { width, .. } => width,
            TypeKind::Index => u64::BITS,
            _ => return Err(start.error("expected an integer type")),
        };
        Ok(self.ctx.int_attr(ty, self.bits(width)?))
    }

    fn float_attr(&mut self) -> Result<Attr> {
        let start = self.cursor;
        let format = self.ty()?.float_format(self.ctx);
        let format = format.ok_or_else(|| start.error("expected a float type"))?;
        let bits = self.bits(format.width())?.to();
        let bits = bits.ok_or_else(|| start.error("a float has more bits than its type"))?;
        Ok(self.ctx.attr(AttrKind::Float(Float::from_bits(format, bits))))
    }

    /// Reads the bits of a number of this `width`, as an unsigned integer.
    fn bits(&mut self, width: u32) -> Result<Int> {
        if width <= u8::BITS {
            return Ok(self.cursor.byte()?.into());
        }
        if width <= u64::BITS {
            return Ok(self.cursor.signed_number()?.cast_unsigned().into());
        }
        let words = self.list(|fields| Ok(fields.cursor.signed_number()?.to_le_bytes()))?;
        let mut bytes = words.into_flattened();
        // A last byte of zero makes the number positive.
        bytes.push(0);
        Ok(Int::from_le_bytes(&bytes))
    }

    fn dense_array(&mut self) -> Result<Attr> {
        let element = self.ty()?;
        let len = self.cursor.number()?;
        let bytes = self.cursor.sized()?.rest();
        // Items of type `i0` take no bytes, so nothing else limits their number.
        if bytes.is_empty() {
            self.tables.budget.spend(len, self.cursor.offset())?;
        }
        let is_bool = element.int_width(self.ctx) == Some(1);
        if is_bool && bytes.iter().any(|&byte| byte > 1) {
            return Err(self.cursor.error("an item of an array of `i1` must be 0 or 1"));
        }
        self.check(self.ctx.dense_array_attr_of_len(element, len, bytes))
    }

    fn dense_strings(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        let start = self.cursor;
        let ty = self.type_of_elements()?;
        let holds_numbers = ty.element_type(ctx).is_some_and(|element| {
            matches!(
                element.kind(ctx),
                TypeKind::Int { .. } | TypeKind::Index | TypeKind::Float(_) | TypeKind::Complex(_)
            )
        });
        if holds_numbers {
            return Err(start.error("strings cannot be the elements of a type that holds numbers"));
        }
        let is_splat = self.cursor.number()? != 0;
        let count = if is_splat { 1 } else { ty.element_count(ctx).unwrap_or(0) };
        let count = self.cursor.check_count(count)?;
        let values = (0..count).map(|_| self.string()).collect::<Result<Vec<_>>>()?;
        self.check(ctx.try_attr(AttrKind::DenseStrings { ty, values: &values }))
    }

    fn dense_resource(&mut self) -> Result<Attr> {
        let ctx = self.ctx;
        let ty = self.ty()?;
        let handles = &mut self.tables.resources.handles;
        let start = self.cursor;
        let index = self.cursor.index(handles.len(), "resource")?;
        let Some(resource) = &mut handles[index] else {
            return Err(start.error("expected a resource of the builtin dialect"));
        };
        let kind = AttrKind::DenseResource { ty, key: resource.key, blob: resource.blob(ctx) };
        self.check(ctx.try_attr(kind))
    }
}
