//! The offset, sizes and strides that a memref has at run time.

use regionir::dialects::memref::MemRefType;
use regionir::prelude::*;

/// Where the elements of a memref are in its buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Geometry {
    /// The type of the buffer's elements. It differs from the memref's after a `memref.view`.
    pub storage: Type,
    /// The position in the buffer from which `offset` counts. Only `memref.view` changes it.
    pub base: i64,
    pub offset: i64,
    pub sizes: Vec<i64>,
    pub strides: Vec<i64>,
}

impl Geometry {
    /// A geometry for the memref type `ty`. `next_size` supplies each size that the type leaves
    /// open. What else the type leaves open is as in a contiguous memref of one or more dimensions.
    pub(super) fn of_type(ctx: &Context, ty: Type, next_size: impl FnMut() -> i64) -> Option<Self> {
        Self::with_gaps(ctx, ty, next_size, || 0)
    }

    /// Like `of_type`, but each offset and stride that the type leaves open is larger by a number
    /// from `next_gap`.
    pub(super) fn with_gaps(
        ctx: &Context,
        ty: Type,
        mut next_size: impl FnMut() -> i64,
        mut next_gap: impl FnMut() -> i64,
    ) -> Option<Self> {
        let TypeKind::MemRef { shape, element, .. } = ty.kind(ctx) else { return None };
        let shape = shape.unwrap_or(&[None]);
        let sizes: Vec<_> = shape.iter().map(|size| size.unwrap_or_else(&mut next_size)).collect();
        let mut geometry =
            Self { storage: element, base: 0, offset: 0, strides: row_major(&sizes), sizes };
        if let Some(layout) = MemRefType::of(ctx, ty).and_then(|ty| ty.strided_layout(ctx)) {
            geometry.offset = layout.offset.unwrap_or_else(&mut next_gap);
            let mut span = 1i64;
            for (dim, stated) in layout.strides.iter().enumerate().rev() {
                geometry.strides[dim] = stated.unwrap_or_else(|| span.saturating_add(next_gap()));
                span = geometry.strides[dim].saturating_mul(geometry.sizes[dim]);
            }
        }
        Some(geometry)
    }

    /// This geometry, unless it contradicts the memref type `ty`. A stride that no access depends
    /// on is taken from the type.
    pub(super) fn conforming_to(mut self, ctx: &Context, ty: Type) -> Option<Self> {
        let Some(ty) = MemRefType::of(ctx, ty) else { return Some(self) };
        let agrees = |stated: Option<i64>, actual| stated.is_none_or(|stated| stated == actual);
        if ty.rank() != self.sizes.len()
            || !ty.shape.iter().zip(&self.sizes).all(|(&stated, &size)| agrees(stated, size))
        {
            return None;
        }
        let Some(layout) = ty.strided_layout(ctx) else { return Some(self) };
        for (dim, &stated) in layout.strides.iter().enumerate() {
            if !self.stride_matters(dim) {
                self.strides[dim] = stated.unwrap_or(self.strides[dim]);
            } else if !agrees(stated, self.strides[dim]) {
                return None;
            }
        }
        agrees(layout.offset, self.offset).then_some(self)
    }

    /// Whether any access depends on the stride of `dim`.
    pub(super) fn stride_matters(&self, dim: usize) -> bool {
        self.sizes[dim] > 1 && !self.sizes.contains(&0)
    }

    /// The numbers that decide which elements the memref has.
    pub(super) fn signature(&self) -> Vec<i64> {
        let dims = (0..self.sizes.len()).filter(|&dim| self.stride_matters(dim));
        let strides = dims.map(|dim| self.strides[dim]);
        [self.base, self.offset].into_iter().chain(self.sizes.clone()).chain(strides).collect()
    }

    /// The number of elements, unless that overflows.
    pub(super) fn count(&self) -> Option<i64> {
        product(&self.sizes)
    }

    /// The position of the element at `indices`, if they are in bounds.
    pub(super) fn position(&self, indices: &[i64]) -> Option<i64> {
        if indices.len() != self.sizes.len() {
            return None;
        }
        let mut position = self.offset;
        for ((&index, &size), &stride) in indices.iter().zip(&self.sizes).zip(&self.strides) {
            if !(0..size).contains(&index) {
                return None;
            }
            position = position.checked_add(index.checked_mul(stride)?)?;
        }
        Some(position)
    }

    /// The position of the element that has this number in row-major order, if there is one.
    pub(super) fn nth_position(&self, mut number: i64) -> Option<i64> {
        let mut indices = vec![0; self.sizes.len()];
        for (index, &size) in indices.iter_mut().zip(&self.sizes).rev() {
            *index = number.checked_rem(size)?;
            number /= size;
        }
        if number == 0 { self.position(&indices) } else { None }
    }

    /// How many elements a buffer needs to hold the memref, unless that overflows.
    pub(super) fn extent(&self) -> Option<i64> {
        if self.sizes.contains(&0) {
            return Some(0);
        }
        let mut last = self.offset;
        for (&size, &stride) in self.sizes.iter().zip(&self.strides) {
            last = last.checked_add((size - 1).checked_mul(stride.max(0))?)?;
        }
        last.checked_add(1)
    }
}

pub(super) fn product(sizes: &[i64]) -> Option<i64> {
    sizes.iter().try_fold(1i64, |product, &size| product.checked_mul(size))
}

/// The strides of a contiguous memref.
pub(super) fn row_major(sizes: &[i64]) -> Vec<i64> {
    let mut strides = vec![1i64; sizes.len()];
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = strides[dim].saturating_mul(sizes[dim]);
    }
    strides
}
