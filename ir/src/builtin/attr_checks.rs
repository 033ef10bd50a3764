//! Validity checks for attributes.

use crate::{Attr, AttrKind, Context, Diagnostic, Result, Type};

fn require(holds: bool, problem: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Diagnostic::new(problem)) }
}

/// The number of elements that a literal of type `ty` stands for.
pub(crate) fn static_count(ctx: &Context, ty: Type) -> Result<u64> {
    require(ty.element_type(ctx).is_some(), "elements need a tensor, vector or memref type")?;
    let is_static = ty.shape(ctx).is_some_and(|shape| !shape.contains(&None));
    require(is_static, "the type of elements must have a static shape")?;
    ty.element_count(ctx).ok_or_else(|| Diagnostic::new("the type has over 2^64 elements"))
}

impl AttrKind<'_> {
    /// Checks that these contents are valid.
    pub(crate) fn check(self, ctx: &Context) -> Result<()> {
        match self {
            Self::SymbolRef(path) => require(!path.is_empty(), "a symbol reference needs a name"),
            Self::DenseArray(values) => require(
                values.is_valid_dense_array(),
                "these elements are not those of a dense array",
            ),
            Self::Dense { ty, values } => require(
                static_count(ctx, ty)? == values.len()
                    && ty.element_type(ctx) == Some(values.element_type())
                    && values.is_compact(),
                "the elements do not fit the type",
            ),
            Self::DenseStrings { ty, values } => {
                let count = static_count(ctx, ty)?;
                let is_right_count = values.len() as u64 == count || values.len() == 1;
                require(is_right_count, "the number of strings does not fit the type")
            }
            Self::DenseResource { ty, blob, .. } => {
                let may_be_shaped = ty.element_type(ctx).is_some() || ty.is_of_unknown_dialect(ctx);
                require(may_be_shaped, "`dense_resource` needs a shaped type")?;
                let aligned = blob.is_none_or(|blob| blob.alignment.is_power_of_two());
                require(aligned, "a blob's alignment must be a power of two")
            }
            Self::Sparse { ty, indices, values } => check_sparse(ctx, ty, indices, values),
            Self::AffineMap(map) => require(
                map.results.iter().all(|expr| expr.is_within(ctx, map.dims, map.symbols)),
                "a result names a dimension or symbol that the map lacks",
            ),
            Self::IntegerSet(set) => {
                require(!set.constraints.is_empty(), "an integer set needs a constraint")?;
                require(
                    set.constraints
                        .iter()
                        .all(|constraint| constraint.expr.is_within(ctx, set.dims, set.symbols)),
                    "a constraint names a dimension or symbol that the set lacks",
                )
            }
            Self::Dialect(parameters) => {
                require(!parameters.schema(ctx).is_type, "use `type_attr` for a type")
            }
            _ => Ok(()),
        }
    }
}

/// Checks that `indices` has, for each of `values`, one position within the shape of `ty`.
fn check_sparse(ctx: &Context, ty: Type, indices: Attr, values: Attr) -> Result<()> {
    static_count(ctx, ty)?;
    let shape = ty.shape(ctx).unwrap_or_default();
    let shape_of = |attr: Attr| attr.ty(ctx).and_then(|ty| ty.shape(ctx));
    let Some(&[count]) = shape_of(values) else {
        return Err(Diagnostic::new("the values of sparse elements must have rank 1"));
    };
    let is_dense =
        matches!(values.kind(ctx), AttrKind::Dense { .. } | AttrKind::DenseStrings { .. });
    let element = values.ty(ctx).and_then(|ty| ty.element_type(ctx));
    require(is_dense && element == ty.element_type(ctx), "the values do not fit the type")?;

    let shapes_agree = match shape_of(indices) {
        Some(&[rows, rank]) => rows == count && rank == Some(shape.len() as i64),
        Some(&[rows]) => rows == count && shape.len() == 1,
        _ => false,
    };
    require(shapes_agree, "sparse elements need one index a value, with a number for each size")?;

    let Some(indices) =
        indices.as_elements(ctx).filter(|indices| indices.element_type() == Type::I64)
    else {
        return Err(Diagnostic::new("the indices of sparse elements must be dense `i64`s"));
    };
    // A splat repeats one index, so checking that one is enough.
    let to_check = if indices.is_splat() { shape.len() } else { usize::MAX };
    let mut pairs = indices.ints().into_iter().flatten().zip(shape.iter().cycle()).take(to_check);
    let inside = pairs.all(|(index, &size)| !index.is_negative() && index.to::<i64>() < size);
    require(inside, "a sparse index is outside the shape")
}
