//! The parts of a memref type, and its strides.

use regionir_ir::{
    AffineExpr, AffineKind, AffineMap, AffineOperator, Attr, AttrKind, Context, Dim, Ir, Result,
    Type, TypeKind, Value,
};

/// The parts of a ranked memref type.
///
/// ```
/// use regionir::dialects::memref::MemRefType;
/// use regionir::prelude::*;
///
/// let ctx = Context::new(Dialects::new());
/// let matrix = MemRefType::new(&[None, Some(4)], ctx.f32_type());
/// assert_eq!(matrix.to_type(&ctx), ctx.parse_type("memref<?x4xf32>")?);
/// assert_eq!(matrix.strided_layout(&ctx).unwrap().strides, [Some(4), Some(1)]);
///
/// let mapped = ctx.parse_type("memref<2x4xf32, affine_map<(i, j)[s] -> (i * s + j * 2 + 5)>>")?;
/// let layout = MemRefType::of(&ctx, mapped).unwrap().strided_layout(&ctx).unwrap();
/// assert_eq!((layout.strides, layout.offset), (vec![None, Some(2)], Some(5)));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemRefType<'a> {
    /// The size of each dimension.
    pub shape: &'a [Dim],
    /// The type of an element.
    pub element: Type,
    /// The layout, unless it is the identity.
    pub layout: Option<Attr>,
    /// The memory space, unless it is the default.
    pub memory_space: Option<Attr>,
}

impl<'a> MemRefType<'a> {
    /// A memref with the identity layout, in the default memory space.
    pub fn new(shape: &'a [Dim], element: Type) -> Self {
        Self { shape, element, layout: None, memory_space: None }
    }

    /// The parts of `ty`, if it is a ranked memref.
    pub fn of(ctx: &'a Context, ty: Type) -> Option<Self> {
        let TypeKind::MemRef { shape, element, layout, memory_space } = ty.kind(ctx) else {
            return None;
        };
        Some(Self { shape: shape?, element, layout, memory_space })
    }

    /// The type of an operand or result whose constraint demands a ranked memref.
    #[track_caller]
    pub(super) fn of_value(ir: &'a Ir, value: Value) -> Self {
        Self::of(ir, value.ty(ir)).expect("the constraint is checked first")
    }

    /// The type with these parts.
    ///
    /// # Panics
    ///
    /// If [`try_to_type`](Self::try_to_type) returns an error.
    #[track_caller]
    pub fn to_type(self, ctx: &Context) -> Type {
        ctx.ty(self.kind())
    }

    /// The type with these parts.
    ///
    /// # Errors
    ///
    /// If a size is negative, if the layout has another rank, or if a memref cannot have this
    /// element type or memory space.
    pub fn try_to_type(self, ctx: &Context) -> Result<Type> {
        ctx.try_type(self.kind())
    }

    fn kind(self) -> TypeKind<'a> {
        let Self { shape, element, layout, memory_space } = self;
        TypeKind::MemRef { shape: Some(shape), element, layout, memory_space }
    }

    /// The number of dimensions.
    pub fn rank(self) -> usize {
        self.shape.len()
    }

    /// The number of sizes that are `?`.
    #[doc(alias = "getNumDynamicDims")]
    pub fn dynamic_size_count(self) -> usize {
        self.shape.iter().filter(|size| size.is_none()).count()
    }

    /// Whether the layout is the identity. As in MLIR, `strided<[1]>` counts too, since it is the
    /// map `(i) -> (i)`.
    #[doc(alias = "isIdentity")]
    pub fn has_identity_layout(self, ctx: &Context) -> bool {
        self.layout.is_none_or(|layout| {
            matches!(layout.kind(ctx), AttrKind::Strided { strides: [Some(1)], offset: Some(0) })
        })
    }

    /// The strides and the offset, if the layout is `strided`, the identity, or an affine map with
    /// one result that is linear in the indices. A number that overflows becomes `?`.
    #[doc(alias = "getStridesAndOffset")]
    pub fn strided_layout(self, ctx: &Context) -> Option<StridedLayout> {
        match self.layout.map(|layout| layout.kind(ctx)) {
            None => Some(StridedLayout::row_major(self.shape)),
            Some(AttrKind::Strided { strides, offset }) => {
                Some(StridedLayout { strides: strides.to_vec(), offset })
            }
            Some(AttrKind::AffineMap(map)) => StridedLayout::of_map(ctx, map),
            Some(_) => None,
        }
    }

    /// The type of a view of this memref that has `shape` and `layout`.
    pub(super) fn view_type(
        self,
        ctx: &Context,
        shape: &[Dim],
        layout: Option<&StridedLayout>,
    ) -> Result<Type> {
        MemRefType { shape, layout: layout.map(|layout| layout.to_attr(ctx)), ..self }
            .try_to_type(ctx)
    }
}

/// Where the elements of a memref lie: the element at `indices` is `offset + indices · strides`
/// elements from the start of the buffer.
#[doc(alias = "StridedLayoutAttr")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StridedLayout {
    /// For each dimension, the distance between neighbouring elements.
    pub strides: Vec<Dim>,
    /// The position of the first element.
    pub offset: Dim,
}

impl StridedLayout {
    /// The identity layout of `shape`. As in MLIR, the strides before a size of 0 are `?`.
    pub fn row_major(shape: &[Dim]) -> Self {
        let mut strides = vec![None; shape.len()];
        let mut inner_count = Some(1);
        for (stride, &size) in strides.iter_mut().zip(shape).rev() {
            *stride = inner_count;
            inner_count = multiply(inner_count, size.filter(|&size| size > 0));
        }
        Self { strides, offset: Some(0) }
    }

    /// The attribute `strided<[...], offset: ...>`.
    pub fn to_attr(&self, ctx: &Context) -> Attr {
        ctx.attr(AttrKind::Strided { strides: &self.strides, offset: self.offset })
    }

    /// Whether the offset and all strides are known.
    pub fn is_static(&self) -> bool {
        self.offset.is_some() && !self.strides.contains(&None)
    }

    /// Expands the only result of `map` into a sum of terms, each with at most one dimension.
    fn of_map(ctx: &Context, map: AffineMap<'_>) -> Option<Self> {
        let &[result] = map.results else { return None };
        let mut layout = Self { strides: vec![Some(0); map.dims as usize], offset: Some(0) };
        let mut terms = vec![(result, Some(1))];
        while let Some((term, factor)) = terms.pop() {
            match term.kind(ctx) {
                AffineKind::Dim(position) => {
                    let stride = layout.strides.get_mut(position as usize)?;
                    *stride = add(*stride, factor);
                }
                AffineKind::Symbol(_) => layout.offset = add(layout.offset, multiply(None, factor)),
                AffineKind::Constant(number) => {
                    layout.offset = add(layout.offset, multiply(Some(number), factor))
                }
                AffineKind::Binary(AffineOperator::Add, lhs, rhs) => {
                    terms.extend([(lhs, factor), (rhs, factor)])
                }
                // The context moves a factor without dimensions to the right.
                AffineKind::Binary(AffineOperator::Mul, lhs, rhs) if !has_dimension(ctx, rhs) => {
                    let number = if let AffineKind::Constant(number) = rhs.kind(ctx) {
                        Some(number)
                    } else {
                        None
                    };
                    terms.push((lhs, multiply(factor, number)));
                }
                _ => return None,
            }
        }
        Some(layout)
    }
}

fn has_dimension(ctx: &Context, expr: AffineExpr) -> bool {
    let mut pending = vec![expr];
    while let Some(expr) = pending.pop() {
        match expr.kind(ctx) {
            AffineKind::Dim(_) => return true,
            AffineKind::Binary(_, lhs, rhs) => pending.extend([lhs, rhs]),
            _ => {}
        }
    }
    false
}

/// The sum, or `?` if it is unknown or overflows. Text cannot hold `i64::MIN`, so that overflows too.
pub(super) fn add(lhs: Dim, rhs: Dim) -> Dim {
    lhs?.checked_add(rhs?).filter(|&sum| sum != i64::MIN)
}

/// The product, or `?` if it is unknown or overflows. Zero times `?` is zero.
pub(super) fn multiply(lhs: Dim, rhs: Dim) -> Dim {
    if lhs == Some(0) || rhs == Some(0) {
        return Some(0);
    }
    lhs?.checked_mul(rhs?).filter(|&product| product != i64::MIN)
}

/// Whether two sizes, strides or offsets could be equal at run time.
pub(super) fn may_be_equal(lhs: Dim, rhs: Dim) -> bool {
    lhs == rhs || lhs.is_none() || rhs.is_none()
}

/// The memory space of a ranked or unranked memref, unless it is the default.
pub(super) fn memory_space(ctx: &Context, ty: Type) -> Option<Attr> {
    match ty.kind(ctx) {
        TypeKind::MemRef { memory_space, .. } => memory_space,
        _ => None,
    }
}
