//! Validity checks for types.

use crate::{Attr, AttrKind, Context, Dim, Result, TypeKind};

const MAX_INT_WIDTH: u32 = (1 << 24) - 1;

impl TypeKind<'_> {
    /// Checks that these contents are valid.
    pub(super) fn check(self, ctx: &Context) -> Result<(), &'static str> {
        use TypeKind::*;
        let require = |holds: bool, problem| if holds { Ok(()) } else { Err(problem) };
        // Accept any dialect type as an element: only its dialect knows where it is valid.
        let is_scalar =
            |kind| matches!(kind, Int { .. } | Index | Float(_) | Dialect(_) | Opaque(_));
        let is_value = |kind| is_scalar(kind) || matches!(kind, Complex(_) | Vector { .. });
        let check_sizes = |shape: Option<&[Dim]>| {
            let negative = shape.unwrap_or_default().iter().flatten().any(|&size| size < 0);
            require(!negative, "sizes may not be negative")
        };
        match self {
            Int { width, .. } => {
                require(width <= MAX_INT_WIDTH, "integer bitwidth is limited to 16777215 bits")
            }
            Complex(element) => require(
                matches!(element.kind(ctx), Int { .. } | Float(_)),
                "the parts of a complex number must be integers or floats",
            ),
            Vector { shape, scalable, element } => {
                let positive = shape.iter().all(|size| size.is_some_and(|size| size > 0));
                require(positive, "vector types must have positive constant sizes")?;
                require(shape.len() == scalable.len(), "a vector has one scalable flag a size")?;
                require(is_scalar(element.kind(ctx)), "invalid vector element type")
            }
            Tensor { shape, element, encoding } => {
                check_sizes(shape)?;
                require(
                    shape.is_some() || encoding.is_none(),
                    "an unranked tensor has no encoding",
                )?;
                require(is_value(element.kind(ctx)), "invalid tensor element type")
            }
            MemRef { shape, element, memory_space, .. } => {
                check_sizes(shape)?;
                let is_space = |space: Attr| {
                    matches!(
                        space.kind(ctx),
                        AttrKind::Int(_)
                            | AttrKind::String { .. }
                            | AttrKind::Dict(_)
                            | AttrKind::Dialect(_)
                            | AttrKind::Opaque { .. }
                    )
                };
                require(memory_space.is_none_or(is_space), "unsupported memory space attribute")?;
                let element = element.kind(ctx);
                require(
                    is_value(element) || matches!(element, MemRef { .. }),
                    "invalid memref element type",
                )
            }
            Dialect(parameters) => {
                require(parameters.schema(ctx).is_type, "an attribute is not a type")
            }
            _ => Ok(()),
        }
    }

    /// Checks that `layout` suits this memref.
    pub(super) fn check_layout(
        self,
        ctx: &Context,
        layout: Option<Attr>,
    ) -> Result<(), &'static str> {
        let (Self::MemRef { shape, .. }, Some(layout)) = (self, layout) else { return Ok(()) };
        let rank = shape.ok_or("an unranked memref has no layout")?.len();
        let layout_rank = match layout.kind(ctx) {
            AttrKind::AffineMap(map) => map.dims as usize,
            AttrKind::Strided { strides, .. } => strides.len(),
            AttrKind::Dialect(_) | AttrKind::Opaque { .. } => rank,
            _ => return Err("a memref's layout must be an affine map or strides"),
        };
        if layout_rank == rank { Ok(()) } else { Err("the layout's rank is not the memref's") }
    }
}
