//! Encoding the builtin attributes and the locations.

use regionir::{Attr, AttrKind, Encoder, FileSpan, Int, Loc, LocKind, NamedAttr};

use super::fields::Fields;
use super::tables::Subject;
use crate::format::attr_code;

impl Fields<'_, '_> {
    /// Writes `attr`, and returns `true`, if it is a builtin attribute that has an encoding. `id` is
    /// the id of its entry.
    pub(super) fn builtin_attr(&mut self, attr: Attr, id: u32) -> bool {
        let ctx = self.tables.ctx;
        match attr.kind(ctx) {
            AttrKind::Unit => self.number(attr_code::UNIT),
            AttrKind::Int(int) => {
                self.number(attr_code::INT);
                self.ty(int.ty());
                self.bits(&int.value(), int.ty().int_width(ctx).unwrap_or(u64::BITS));
            }
            AttrKind::Float(float) => {
                self.number(attr_code::FLOAT);
                self.ty(ctx.float_type(float.format()));
                self.bits(&float.to_bits().into(), float.format().width());
            }
            AttrKind::String { value, ty: Some(ty) } => {
                self.number(attr_code::TYPED_STRING);
                self.string(value);
                self.ty(ty);
            }
            AttrKind::Type(ty) => {
                self.number(attr_code::TYPE);
                self.ty(ty);
            }
            AttrKind::Array(items) => {
                self.number(attr_code::ARRAY);
                self.list(items, Self::attr);
            }
            AttrKind::Dict(entries) => self.dict(entries),
            AttrKind::SymbolRef([root, nested @ ..]) => {
                self.number(attr_code::SYMBOL_REF);
                self.string_attr(*root);
                self.list(nested, |fields, name| fields.entry(Subject::FlatSymbolRef(name)));
            }
            AttrKind::DenseArray(values) => {
                self.number(attr_code::DENSE_ARRAY);
                self.ty(values.element_type());
                self.number(values.len());
                self.bytes(values.as_bytes());
            }
            AttrKind::Dense { ty, values } => {
                self.number(attr_code::DENSE);
                self.ty(ty);
                self.bytes(&values.to_packed_bytes());
            }
            AttrKind::DenseStrings { ty, values } => {
                self.number(attr_code::DENSE_STRINGS);
                self.ty(ty);
                let is_splat = values.len() == 1;
                self.number(is_splat.into());
                values.iter().for_each(|&value| self.string(value));
            }
            AttrKind::DenseResource { ty, key, blob } => {
                self.number(attr_code::DENSE_RESOURCE);
                self.ty(ty);
                let key = self.tables.fragments.resource_key(key, blob);
                let handle = self.tables.resource_handles.number(key);
                self.number(handle.into());
            }
            AttrKind::Sparse { ty, indices, values } => {
                self.number(attr_code::SPARSE);
                self.ty(ty);
                self.attr(indices);
                self.attr(values);
            }
            AttrKind::Distinct { id: distinct_id, value } => {
                self.number(attr_code::DISTINCT);
                self.attr(value);
                self.tables.distinct_uses.entry(distinct_id).or_default().push((id, 0));
            }
            _ => return false,
        }
        true
    }

    pub(super) fn dict(&mut self, entries: &[NamedAttr]) {
        self.number(attr_code::DICT);
        self.list(entries, |fields, entry| {
            fields.string_attr(entry.name);
            fields.attr(entry.value);
        });
    }

    /// Writes the low `width` bits of `value`.
    fn bits(&mut self, value: &Int, width: u32) {
        let bits = value.wrap_unsigned(width);
        if width <= u64::BITS {
            let bits: u64 = bits.to().expect("it has at most 64 bits");
            if width <= u8::BITS {
                return self.byte(bits as u8);
            }
            return self.signed_number(bits.cast_signed());
        }

        const WORD_BYTES: usize = size_of::<i64>();
        let word_count = bits.magnitude_bits().div_ceil(u64::BITS.into()).max(1) as usize;
        let mut bytes = bits.to_le_bytes();
        bytes.resize(word_count * WORD_BYTES, 0);
        let (words, _) = bytes.as_chunks();
        self.list(words, |fields, word| fields.signed_number(i64::from_le_bytes(word)));
    }

    /// Writes `loc`, which is not a point, and returns `true`, if it has an encoding.
    pub(super) fn builtin_loc(&mut self, loc: Loc) -> bool {
        match loc.kind(self.tables.ctx) {
            LocKind::Unknown => self.number(attr_code::UNKNOWN_LOC),
            LocKind::File(span) => self.file_range(span),
            LocKind::Name { name, child } => {
                self.number(attr_code::NAME_LOC);
                self.string_attr(name);
                self.loc(child);
            }
            LocKind::CallSite { callee, caller } => {
                self.number(attr_code::CALL_SITE_LOC);
                self.loc(callee);
                self.loc(caller);
            }
            LocKind::Fused { parts, metadata: None } => {
                self.number(attr_code::FUSED_LOC);
                self.list(parts, Self::loc);
            }
            LocKind::Fused { parts, metadata: Some(metadata) } => {
                self.number(attr_code::FUSED_LOC_WITH_METADATA);
                self.list(parts, Self::loc);
                self.attr(metadata);
            }
            _ => return false,
        }
        true
    }

    fn file_range(&mut self, span: FileSpan) {
        let FileSpan { file, line, column, end_line, end_column } = span;
        self.number(attr_code::FILE_RANGE_LOC);
        self.string_attr(file);
        let numbers: &[u32] = if end_line == line {
            &[line, column, end_column]
        } else {
            &[line, column, end_line, end_column]
        };
        self.list(numbers, |fields, number| fields.number(number.into()));
    }
}
