//! The builtin attributes.

use smallvec::SmallVec;

use super::summary::{Summarized, Summary};
use crate::collections::sort::sort_by_key;
use crate::context::{Herd, keep, uniqued_handle};
use crate::{
    AffineMap, Context, Diagnostic, Dim, Elements, Float, Ident, Int, IntegerSet, Loc, Opaque,
    Parameters, Result, Signedness, Type, TypeKind,
};

uniqued_handle! {
    /// An attribute: a constant that an op carries. [`kind`](Self::kind) shows what is in it, and
    /// [`Context`] makes one.
    ///
    /// ```
    /// use regionir::prelude::*;
    ///
    /// let ctx = Context::new(Dialects::new());
    /// let dict = ctx.parse_attr(r#"{device = "cpu", threads = 4 : i32}"#)?;
    /// assert!(matches!(dict.kind(&ctx), AttrKind::Dict([_, _])));
    /// assert_eq!(dict.get(&ctx, "device").unwrap().as_str(&ctx), Some("cpu"));
    /// assert_eq!(dict.get(&ctx, "threads"), Some(ctx.int_attr(ctx.int_type(32), 4)));
    /// # Ok::<(), Diagnostic>(())
    /// ```
    #[doc(alias = "Attribute")]
    pub struct Attr, common = 2
}

/// An entry of a dictionary.
#[doc(alias = "NamedAttribute")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedAttr {
    /// The key.
    pub name: Ident,
    /// The value.
    pub value: Attr,
}

/// The contents of an [`Attr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttrKind<'a> {
    /// `unit`
    Unit,
    /// `7 : i32`, `true`
    Int(IntAttr<'a>),
    /// `1.5 : f32`
    Float(Float),
    /// `"text"`, `"text" : i32`
    String {
        /// The bytes.
        value: Ident,
        /// The type after it, if any.
        ty: Option<Type>,
    },
    /// A type, as an attribute.
    Type(Type),
    /// `[1, "two"]`
    Array(&'a [Attr]),
    /// `{a = 1, b}`, sorted by name.
    Dict(&'a [NamedAttr]),
    /// `@f`, `@outer::@f`: one name or more, outermost first.
    SymbolRef(&'a [Ident]),
    /// `array<i32: 1, 2>`
    DenseArray(Elements<'a>),
    /// `dense<[1, 2]> : tensor<2xi32>`
    Dense {
        /// A shaped type whose sizes are all known.
        ty: Type,
        /// The numbers.
        values: Elements<'a>,
    },
    /// `dense<["a", "b"]> : tensor<2x!t.string>`
    DenseStrings {
        /// A shaped type whose sizes are all known.
        ty: Type,
        /// Each string, or just one if all are equal.
        values: &'a [Ident],
    },
    /// `dense_resource<weights> : tensor<2xi32>`
    DenseResource {
        /// A shaped type.
        ty: Type,
        /// The key under which the data is written at the end of a file.
        key: Ident,
        /// The data, unless the file left it out.
        blob: Option<Blob>,
    },
    /// `sparse<[[0]], [7]> : tensor<4xi32>`
    Sparse {
        /// A shaped type whose sizes are all known.
        ty: Type,
        /// The dense `i64` positions of the values.
        indices: Attr,
        /// The dense values.
        values: Attr,
    },
    /// `affine_map<(d0) -> (d0 + 1)>`
    AffineMap(AffineMap<'a>),
    /// `affine_set<(d0) : (d0 >= 0)>`
    IntegerSet(IntegerSet<'a>),
    /// `strided<[4, 1], offset: ?>`
    Strided {
        /// One for each dimension.
        strides: &'a [Dim],
        /// The position of the first element.
        offset: Dim,
    },
    /// `distinct[0]<"tag">`, which equals no other attribute.
    Distinct {
        /// What sets this attribute apart from every other.
        id: DistinctId,
        /// The wrapped attribute.
        value: Attr,
    },
    /// `loc("file":1:2)`
    Loc(Loc),
    /// An attribute that a dialect declares. [`Attr::downcast`] reads it.
    Dialect(Parameters<'a>),
    /// An attribute that no registered dialect declares, kept as text.
    Opaque {
        /// The text.
        value: Opaque<'a>,
        /// The type after it, if any.
        ty: Option<Type>,
    },
}

/// The identity of a `distinct[N]<...>` attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DistinctId(pub(crate) u64);

/// Data in a file's resource section.
#[doc(alias = "AsmResourceBlob")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blob {
    /// The bytes.
    pub data: Ident,
    /// The alignment that the bytes need, a power of two.
    pub alignment: u32,
}

/// An integer and its type.
#[doc(alias = "IntegerAttr")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntAttr<'a> {
    pub(crate) ty: Type,
    digits: Digits<'a>,
}

/// The value of an integer attribute. A big one is little-endian two's complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Digits<'a> {
    Small(i64),
    Big(&'a [u8]),
}

impl IntAttr<'_> {
    /// An integer type, or `index`.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The value. A signless value is read as signed, so `true` is -1.
    pub fn value(self) -> Int {
        match self.digits {
            Digits::Small(small) => small.into(),
            Digits::Big(bytes) => Int::from_le_bytes(bytes),
        }
    }
}

// Every context interns these first, in this order.
impl Attr {
    pub(crate) const UNIT: Self = Self::from_bits(1);
    pub(crate) const EMPTY_DICT: Self = Self::from_bits(2);
}

impl Context {
    pub(crate) fn intern_common_attrs(&self) {
        self.intern_attr(AttrKind::Unit);
        self.intern_attr(AttrKind::Dict(&[]));
    }

    /// The handle of `kind`, which must be valid and in its canonical form.
    pub(crate) fn intern_attr(&self, kind: AttrKind<'_>) -> Attr {
        let position = self.tables(|herd, tables| {
            let make =
                || Summarized { kind: kind.keep(herd), summary: Summary::of_attr(self, kind) };
            tables.attrs.intern(kind, |known| known.kind == kind, make)
        });
        Attr::at(self, position)
    }

    /// The attribute with these contents, or an error if they are invalid.
    #[doc(alias = "getChecked")]
    pub fn try_attr(&self, kind: AttrKind<'_>) -> Result<Attr> {
        kind.check(self)?;
        Ok(match kind {
            AttrKind::Dict(entries) => self.dict_attr(entries),
            // Equal strings are stored once.
            AttrKind::DenseStrings { ty, values: all @ [first, ..] }
                if all.iter().all(|value| value == first) =>
            {
                self.intern_attr(AttrKind::DenseStrings { ty, values: &all[..1] })
            }
            // In text, the type `none` is the same as no type.
            AttrKind::String { value, ty: Some(ty) } if ty.kind(self) == TypeKind::None => {
                self.intern_attr(AttrKind::String { value, ty: None })
            }
            AttrKind::Opaque { value, ty: Some(ty) } if ty.kind(self) == TypeKind::None => {
                self.intern_attr(AttrKind::Opaque { value, ty: None })
            }
            _ => self.intern_attr(kind),
        })
    }

    /// The attribute with these contents.
    ///
    /// # Panics
    ///
    /// If the contents are invalid. [`try_attr`](Self::try_attr) returns an error instead.
    #[track_caller]
    pub fn attr(&self, kind: AttrKind<'_>) -> Attr {
        Diagnostic::or_panic(self.try_attr(kind))
    }

    /// `unit`
    #[inline]
    pub fn unit_attr(&self) -> Attr {
        Attr::UNIT
    }

    /// `true` or `false`
    pub fn bool_attr(&self, value: bool) -> Attr {
        self.int_attr(Type::I1, value)
    }

    /// The integer of type `ty` that has the low bits of `value`.
    ///
    /// # Panics
    ///
    /// If `ty` is neither an integer type nor `index`.
    #[doc(alias = "getIntegerAttr")]
    #[track_caller]
    pub fn int_attr(&self, ty: Type, value: impl Into<Int>) -> Attr {
        self.wrapped_int_attr(ty, &value.into())
    }

    /// The part of [`int_attr`](Self::int_attr) that is not generic.
    #[track_caller]
    fn wrapped_int_attr(&self, ty: Type, value: &Int) -> Attr {
        let value = match ty.int_storage(self) {
            Some((width, Signedness::Unsigned)) => value.wrap_unsigned(width),
            Some((width, _)) => value.wrap_signed(width),
            None => panic!("'{}' is not an integer type", ty.display(self)),
        };
        let intern = |digits| self.intern_attr(AttrKind::Int(IntAttr { ty, digits }));
        match value.to() {
            Some(small) => intern(Digits::Small(small)),
            None => intern(Digits::Big(&value.to_le_bytes())),
        }
    }

    /// The float of type `ty` nearest to `value`. [`AttrKind::Float`] takes exact bits.
    ///
    /// # Panics
    ///
    /// If `ty` is not a float type.
    #[track_caller]
    pub fn float_attr(&self, ty: Type, value: f64) -> Attr {
        let Some(format) = ty.float_format(self) else {
            panic!("'{}' is not a float type", ty.display(self));
        };
        self.intern_attr(AttrKind::Float(Float::from_f64(format, value)))
    }

    /// `"text"`
    pub fn string_attr(&self, text: impl AsRef<[u8]>) -> Attr {
        self.intern_attr(AttrKind::String { value: self.ident(text), ty: None })
    }

    /// `ty`, as an attribute.
    pub fn type_attr(&self, ty: Type) -> Attr {
        self.intern_attr(AttrKind::Type(ty))
    }

    /// `[items]`
    pub fn array_attr(&self, items: &[Attr]) -> Attr {
        self.intern_attr(AttrKind::Array(items))
    }

    /// `{entries}`. Of two entries with one name, the later one wins.
    #[doc(alias = "DictionaryAttr", alias = "getDictionaryAttr")]
    pub fn dict_attr(&self, entries: &[NamedAttr]) -> Attr {
        match entries {
            [] => return Attr::EMPTY_DICT,
            [_] => return self.intern_attr(AttrKind::Dict(entries)),
            _ => {}
        }

        // Entries that were read from a file are nearly always sorted already.
        if entries
            .is_sorted_by(|first, second| first.name.as_bytes(self) < second.name.as_bytes(self))
        {
            return self.intern_attr(AttrKind::Dict(entries));
        }

        // The sort is stable, and `dedup` keeps the first entry, so the later ones must come first.
        let with_name = |&entry: &NamedAttr| (entry.name.as_bytes(self), entry);
        let mut named: Vec<_> = entries.iter().rev().map(with_name).collect();
        sort_by_key(&mut named, |&(name, _)| name);
        let mut sorted: SmallVec<[NamedAttr; 8]> = named.iter().map(|&(_, entry)| entry).collect();
        sorted.dedup_by_key(|entry| entry.name);
        self.intern_attr(AttrKind::Dict(&sorted))
    }

    /// The dictionary of `entries`, if there are any. Ops store no empty dictionary.
    pub(crate) fn dict_attr_unless_empty(&self, entries: &[NamedAttr]) -> Option<Attr> {
        if entries.is_empty() { None } else { Some(self.dict_attr(entries)) }
    }

    /// An entry for a dictionary.
    #[doc(alias = "getNamedAttr")]
    pub fn named_attr(&self, name: impl AsRef<[u8]>, value: Attr) -> NamedAttr {
        NamedAttr { name: self.ident(name), value }
    }

    /// `@name`
    pub fn symbol_ref_attr(&self, name: impl AsRef<[u8]>) -> Attr {
        self.intern_attr(AttrKind::SymbolRef(&[self.ident(name)]))
    }

    /// A new attribute that wraps `value` and equals no other.
    pub fn distinct_attr(&self, value: Attr) -> Attr {
        self.intern_attr(AttrKind::Distinct { id: DistinctId(self.next_distinct_id()), value })
    }
}

impl Attr {
    /// The contents.
    pub fn kind(self, ctx: &Context) -> AttrKind<'_> {
        ctx.tables(|_, tables| tables.attrs.get(self.position(ctx)).kind)
    }

    /// Panics unless this attribute belongs to `ctx`, before an edit stores it.
    pub(crate) fn check_own(self, ctx: &Context) {
        // Reading a foreign handle panics.
        self.kind(ctx);
    }

    /// The type of a number, of elements, or of a string or opaque attribute that has one.
    pub fn ty(self, ctx: &Context) -> Option<Type> {
        match self.kind(ctx) {
            AttrKind::Int(int) => Some(int.ty),
            AttrKind::Float(float) => Some(ctx.float_type(float.format())),
            AttrKind::String { ty, .. } | AttrKind::Opaque { ty, .. } => ty,
            AttrKind::Dense { ty, .. }
            | AttrKind::DenseStrings { ty, .. }
            | AttrKind::DenseResource { ty, .. }
            | AttrKind::Sparse { ty, .. } => Some(ty),
            _ => None,
        }
    }

    /// The type that this attribute is or has, as a [`TypeRule`](crate::TypeRule) reads a property.
    #[doc(hidden)]
    pub fn held_type(self, ctx: &Context) -> Option<Type> {
        self.ty(ctx).or_else(|| self.as_type(ctx))
    }

    /// The value of an integer attribute; see [`IntAttr::value`].
    pub fn as_int(self, ctx: &Context) -> Option<Int> {
        if let AttrKind::Int(int) = self.kind(ctx) { Some(int.value()) } else { None }
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self, ctx: &Context) -> Option<bool> {
        match self.kind(ctx) {
            AttrKind::Int(int) if int.ty == Type::I1 => Some(!int.value().is_zero()),
            _ => None,
        }
    }

    /// The value of a float attribute.
    pub fn as_float(self, ctx: &Context) -> Option<Float> {
        if let AttrKind::Float(float) = self.kind(ctx) { Some(float) } else { None }
    }

    /// The bytes of a string attribute.
    pub fn as_ident(self, ctx: &Context) -> Option<Ident> {
        if let AttrKind::String { value, .. } = self.kind(ctx) { Some(value) } else { None }
    }

    /// The text of a string attribute that is UTF-8.
    pub fn as_str(self, ctx: &Context) -> Option<&str> {
        self.as_ident(ctx)?.as_str(ctx)
    }

    /// The type that a type attribute holds.
    pub fn as_type(self, ctx: &Context) -> Option<Type> {
        if let AttrKind::Type(ty) = self.kind(ctx) { Some(ty) } else { None }
    }

    /// The items of an array attribute.
    pub fn as_array(self, ctx: &Context) -> Option<&[Attr]> {
        if let AttrKind::Array(items) = self.kind(ctx) { Some(items) } else { None }
    }

    /// The entries of a dictionary, sorted by name.
    pub fn as_dict(self, ctx: &Context) -> Option<&[NamedAttr]> {
        if let AttrKind::Dict(entries) = self.kind(ctx) { Some(entries) } else { None }
    }

    /// The names in a symbol reference, outermost first.
    pub fn as_symbol_ref(self, ctx: &Context) -> Option<&[Ident]> {
        if let AttrKind::SymbolRef(path) = self.kind(ctx) { Some(path) } else { None }
    }

    /// The numbers of a dense array or of dense elements.
    pub fn as_elements(self, ctx: &Context) -> Option<Elements<'_>> {
        match self.kind(ctx) {
            AttrKind::DenseArray(values) | AttrKind::Dense { values, .. } => Some(values),
            _ => None,
        }
    }

    /// The entry `name` of a dictionary.
    pub fn get(self, ctx: &Context, name: impl AsRef<[u8]>) -> Option<Attr> {
        let entries = self.as_dict(ctx)?;
        let found = entries.binary_search_by(|entry| entry.name.as_bytes(ctx).cmp(name.as_ref()));
        found.ok().map(|position| entries[position].value)
    }
}

impl AttrKind<'_> {
    /// A copy whose slices live as long as the context.
    fn keep(self, herd: &Herd) -> AttrKind<'_> {
        match self {
            Self::Unit => AttrKind::Unit,
            Self::Int(IntAttr { ty, digits }) => {
                let digits = match digits {
                    Digits::Small(small) => Digits::Small(small),
                    Digits::Big(bytes) => Digits::Big(keep(herd, bytes)),
                };
                AttrKind::Int(IntAttr { ty, digits })
            }
            Self::Float(float) => AttrKind::Float(float),
            Self::String { value, ty } => AttrKind::String { value, ty },
            Self::Type(ty) => AttrKind::Type(ty),
            Self::Array(items) => AttrKind::Array(keep(herd, items)),
            Self::Dict(entries) => AttrKind::Dict(keep(herd, entries)),
            Self::SymbolRef(path) => AttrKind::SymbolRef(keep(herd, path)),
            Self::DenseArray(values) => AttrKind::DenseArray(values.keep(herd)),
            Self::Dense { ty, values } => AttrKind::Dense { ty, values: values.keep(herd) },
            Self::DenseStrings { ty, values } => {
                AttrKind::DenseStrings { ty, values: keep(herd, values) }
            }
            Self::DenseResource { ty, key, blob } => AttrKind::DenseResource { ty, key, blob },
            Self::Sparse { ty, indices, values } => AttrKind::Sparse { ty, indices, values },
            Self::AffineMap(AffineMap { dims, symbols, results }) => {
                AttrKind::AffineMap(AffineMap { dims, symbols, results: keep(herd, results) })
            }
            Self::IntegerSet(IntegerSet { dims, symbols, constraints }) => {
                let constraints = keep(herd, constraints);
                AttrKind::IntegerSet(IntegerSet { dims, symbols, constraints })
            }
            Self::Strided { strides, offset } => {
                AttrKind::Strided { strides: keep(herd, strides), offset }
            }
            Self::Distinct { id, value } => AttrKind::Distinct { id, value },
            Self::Loc(loc) => AttrKind::Loc(loc),
            Self::Dialect(parameters) => AttrKind::Dialect(parameters.keep(herd)),
            Self::Opaque { value, ty } => AttrKind::Opaque { value: value.keep(herd), ty },
        }
    }
}
