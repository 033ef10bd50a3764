//! The builtin types.

use super::summary::{Summarized, Summary};
use crate::context::{Herd, keep, uniqued_handle};
use crate::{Attr, AttrKind, Context, Diagnostic, FloatFormat, Opaque, Parameters, Result};

uniqued_handle! {
    /// A type. [`kind`](Self::kind) shows what is in it, and [`Context`] makes one.
    ///
    /// ```
    /// use regionir::prelude::*;
    ///
    /// let ctx = Context::new(Dialects::new());
    /// let ty = ctx.parse_type("tensor<4x?xi8>")?;
    /// assert_eq!(ty, ctx.tensor_type(&[Some(4), None], ctx.int_type(8)));
    /// assert!(matches!(ty.kind(&ctx), TypeKind::Tensor { shape: Some([_, None]), .. }));
    /// let floats = ty.with_element_type(&ctx, ctx.f32_type());
    /// assert_eq!(floats.display(&ctx).to_string(), "tensor<4x?xf32>");
    /// # Ok::<(), Diagnostic>(())
    /// ```
    pub struct Type, common = COMMON.len() as u32
}

/// Whether an integer type says how to read its top bit.
#[doc(alias = "SignednessSemantics")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// A size, stride or offset; `None` is `?`, known only at run time.
#[doc(alias = "kDynamic")]
pub type Dim = Option<i64>;

/// The contents of a [`Type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind<'a> {
    /// `i32`, `si8`, `ui64`
    Int {
        /// The number of bits, below 2^24.
        width: u32,
        /// How to read the top bit.
        signedness: Signedness,
    },
    /// `index`
    Index,
    /// `f32`, `bf16` and the others.
    Float(FloatFormat),
    /// `none`
    None,
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(&'a [Type]),
    /// `(i32, i32) -> i1`
    Function {
        /// The arguments.
        inputs: &'a [Type],
        /// The results.
        results: &'a [Type],
    },
    /// `vector<2x[4]xf32>`
    Vector {
        /// The sizes, all known and positive.
        shape: &'a [Dim],
        /// For each size, whether it is in brackets.
        scalable: &'a [bool],
        /// The type of an element.
        element: Type,
    },
    /// `tensor<2x?xf32>`, `tensor<*xf32>`
    Tensor {
        /// The sizes, if the rank is known.
        shape: Option<&'a [Dim]>,
        /// The type of an element.
        element: Type,
        /// Dialect-specific data of a ranked tensor, such as a sparse layout.
        encoding: Option<Attr>,
    },
    /// `memref<4xf32, strided<[2]>, 1>`, `memref<*xf32>`
    MemRef {
        /// The sizes, if the rank is known.
        shape: Option<&'a [Dim]>,
        /// The type of an element.
        element: Type,
        /// The layout, unless it is the identity.
        layout: Option<Attr>,
        /// The memory space, unless it is the default.
        memory_space: Option<Attr>,
    },
    /// A type that a dialect declares. [`Type::downcast`] reads it.
    Dialect(Parameters<'a>),
    /// A type that no registered dialect declares, kept as text.
    Opaque(Opaque<'a>),
}

pub(crate) const fn signless(width: u32) -> TypeKind<'static> {
    TypeKind::Int { width, signedness: Signedness::Signless }
}

/// Every context interns these first, so that getting one takes no lock.
const COMMON: [TypeKind<'static>; 8] = [
    signless(1),
    signless(8),
    signless(16),
    signless(32),
    signless(64),
    TypeKind::Index,
    TypeKind::Float(FloatFormat::F32),
    TypeKind::Float(FloatFormat::F64),
];

impl Type {
    pub(crate) const I1: Self = Self::common(0);
    const I8: Self = Self::common(1);
    const I16: Self = Self::common(2);
    pub(crate) const I32: Self = Self::common(3);
    pub(crate) const I64: Self = Self::common(4);
    pub(crate) const INDEX: Self = Self::common(5);
    pub(crate) const F32: Self = Self::common(6);
    pub(crate) const F64: Self = Self::common(7);

    /// The type at `position` in [`COMMON`].
    #[inline]
    const fn common(position: u32) -> Self {
        Self::from_bits(position + 1)
    }
}

impl Context {
    pub(crate) fn intern_common_types(&self) {
        for kind in COMMON {
            self.intern_type(kind);
        }
    }

    /// The handle of `kind`, which must be valid and in its canonical form.
    pub(crate) fn intern_type(&self, kind: TypeKind<'_>) -> Type {
        let position = self.tables(|herd, tables| {
            let make =
                || Summarized { kind: kind.keep(herd), summary: Summary::of_type(self, kind) };
            tables.types.intern(kind, |known| known.kind == kind, make)
        });
        Type::at(self, position)
    }

    /// The type with these contents, or an error if they are invalid.
    #[doc(alias = "getChecked")]
    pub fn try_type(&self, mut kind: TypeKind<'_>) -> Result<Type> {
        if let TypeKind::MemRef { layout, memory_space, .. } = &mut kind {
            // The default memory space and the identity layout are stored as `None`.
            let is_default =
                |space: Attr| space.as_int(self).is_some_and(|number| number.is_zero());
            if memory_space.is_some_and(is_default) {
                *memory_space = None;
            }
            let given = *layout;
            if let Some(AttrKind::AffineMap(map)) = given.map(|attr| attr.kind(self))
                && map.is_identity(self)
            {
                *layout = None;
            }
            kind.check_layout(self, given).map_err(Diagnostic::new)?;
        }
        kind.check(self).map_err(Diagnostic::new)?;
        Ok(self.intern_type(kind))
    }

    /// The type with these contents.
    ///
    /// # Panics
    ///
    /// If the contents are invalid. The shorthands below panic too; [`try_type`](Self::try_type)
    /// returns an error instead.
    #[track_caller]
    pub fn ty(&self, kind: TypeKind<'_>) -> Type {
        Diagnostic::or_panic(self.try_type(kind))
    }

    /// The signless integer type of `width` bits.
    #[doc(alias = "IntegerType", alias = "getIntegerType")]
    #[inline]
    #[track_caller]
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.ty(signless(width)),
        }
    }

    /// `i1`
    #[doc(alias = "getI1Type")]
    #[inline]
    pub fn bool_type(&self) -> Type {
        Type::I1
    }

    /// `index`
    #[inline]
    pub fn index_type(&self) -> Type {
        Type::INDEX
    }

    /// `f32`
    #[inline]
    pub fn f32_type(&self) -> Type {
        Type::F32
    }

    /// `f64`
    #[inline]
    pub fn f64_type(&self) -> Type {
        Type::F64
    }

    /// The float type of `format`.
    #[doc(alias = "FloatType")]
    pub fn float_type(&self, format: FloatFormat) -> Type {
        match format {
            FloatFormat::F32 => Type::F32,
            FloatFormat::F64 => Type::F64,
            _ => self.intern_type(TypeKind::Float(format)),
        }
    }

    /// `(inputs) -> (results)`
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.intern_type(TypeKind::Function { inputs, results })
    }

    /// `tuple<members>`
    pub fn tuple_type(&self, members: &[Type]) -> Type {
        self.intern_type(TypeKind::Tuple(members))
    }

    /// A ranked tensor type without an encoding.
    #[doc(alias = "RankedTensorType")]
    #[track_caller]
    pub fn tensor_type(&self, shape: &[Dim], element: Type) -> Type {
        self.ty(TypeKind::Tensor { shape: Some(shape), element, encoding: None })
    }

    /// A vector type with no scalable size.
    #[track_caller]
    pub fn vector_type(&self, shape: &[i64], element: Type) -> Type {
        let shape: Vec<Dim> = shape.iter().copied().map(Some).collect();
        self.ty(TypeKind::Vector { shape: &shape, scalable: &vec![false; shape.len()], element })
    }
}

impl Type {
    /// The contents.
    pub fn kind(self, ctx: &Context) -> TypeKind<'_> {
        ctx.tables(|_, tables| tables.types.get(self.position(ctx)).kind)
    }

    /// The width of an integer type of any signedness. `index` has none.
    #[doc(alias = "getIntOrFloatBitWidth")]
    pub fn int_width(self, ctx: &Context) -> Option<u32> {
        match self.kind(ctx) {
            TypeKind::Int { width, .. } => Some(width),
            _ => None,
        }
    }

    /// The format of a float type.
    pub fn float_format(self, ctx: &Context) -> Option<FloatFormat> {
        match self.kind(ctx) {
            TypeKind::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The width and signedness of an integer type, or of `index` as attributes store it.
    pub(crate) fn int_storage(self, ctx: &Context) -> Option<(u32, Signedness)> {
        match self.kind(ctx) {
            TypeKind::Int { width, signedness } => Some((width, signedness)),
            TypeKind::Index => Some((64, Signedness::Signed)),
            _ => None,
        }
    }

    /// The inputs and results of a function type.
    pub fn signature(self, ctx: &Context) -> Option<(&[Type], &[Type])> {
        match self.kind(ctx) {
            TypeKind::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// The sizes of a vector, or of a ranked tensor or memref.
    #[doc(alias = "getShape", alias = "ShapedType")]
    pub fn shape(self, ctx: &Context) -> Option<&[Dim]> {
        match self.kind(ctx) {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape,
            _ => None,
        }
    }

    /// Whether both could have one shape at run time: the ranks and sizes agree where both are
    /// known.
    #[doc(alias = "verifyCompatibleShape")]
    pub fn is_shape_compatible(self, ctx: &Context, other: Type) -> bool {
        let (Some(ours), Some(theirs)) = (self.shape(ctx), other.shape(ctx)) else { return true };
        let agree = |(our, their): (&Dim, &Dim)| our == their || our.is_none() || their.is_none();
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(agree)
    }

    /// The product of the sizes, if all are known and the product fits in 64 bits.
    #[doc(alias = "getNumElements")]
    pub fn element_count(self, ctx: &Context) -> Option<u64> {
        let shape = self.shape(ctx)?;
        if shape.contains(&None) {
            return None;
        }
        // Check for a zero size first: the product of the other sizes might overflow.
        if shape.contains(&Some(0)) {
            return Some(0);
        }
        shape.iter().flatten().try_fold(1u64, |count, &size| count.checked_mul(size as u64))
    }

    /// The element type of a vector, tensor or memref.
    #[doc(alias = "getElementType")]
    pub fn element_type(self, ctx: &Context) -> Option<Type> {
        match self.kind(ctx) {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The same vector, tensor or memref with other elements. For any other type, `new` itself.
    ///
    /// # Panics
    ///
    /// If the container cannot hold `new`.
    #[doc(alias = "cloneWith")]
    #[track_caller]
    pub fn with_element_type(self, ctx: &Context, new: Type) -> Type {
        let mut kind = self.kind(ctx);
        match &mut kind {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => *element = new,
            _ => return new,
        }
        ctx.ty(kind)
    }
}

impl TypeKind<'_> {
    /// A copy whose slices live as long as the context.
    fn keep(self, herd: &Herd) -> TypeKind<'_> {
        let shape_of = |shape: Option<&[Dim]>| shape.map(|shape| keep(herd, shape));
        match self {
            Self::Int { width, signedness } => TypeKind::Int { width, signedness },
            Self::Index => TypeKind::Index,
            Self::Float(format) => TypeKind::Float(format),
            Self::None => TypeKind::None,
            Self::Complex(element) => TypeKind::Complex(element),
            Self::Tuple(members) => TypeKind::Tuple(keep(herd, members)),
            Self::Function { inputs, results } => {
                TypeKind::Function { inputs: keep(herd, inputs), results: keep(herd, results) }
            }
            Self::Vector { shape, scalable, element } => TypeKind::Vector {
                shape: keep(herd, shape),
                scalable: keep(herd, scalable),
                element,
            },
            Self::Tensor { shape, element, encoding } => {
                TypeKind::Tensor { shape: shape_of(shape), element, encoding }
            }
            Self::MemRef { shape, element, layout, memory_space } => {
                TypeKind::MemRef { shape: shape_of(shape), element, layout, memory_space }
            }
            Self::Dialect(parameters) => TypeKind::Dialect(parameters.keep(herd)),
            Self::Opaque(opaque) => TypeKind::Opaque(opaque.keep(herd)),
        }
    }
}
