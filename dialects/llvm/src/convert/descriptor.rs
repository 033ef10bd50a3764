//! The struct that a ranked memref becomes.

use regionir::dialects::memref::{MemRefType, MixedIndex, StridedLayout};
use regionir::prelude::*;

use super::lowering::Lowering;
use crate::{GEPNoWrapFlags, GepOp, InsertValueOp};

const ALLOCATED: i64 = 0;
const ALIGNED: i64 = 1;
const OFFSET: i64 = 2;
const SIZES: i64 = 3;
const STRIDES: i64 = 4;

/// A lowered ranked memref: a `!llvm.struct<(ptr, ptr, i64, array<N x i64>, array<N x i64>)>` of the
/// [fields](MemRefFields). A memref of rank 0 lacks the arrays.
///
/// A method that reads a field creates no op if the memref's type states the field, or if the op
/// that inserted the field is known.
#[derive(Clone, Debug)]
pub struct MemRefDescriptor {
    value: Value,
    element: Type,
    shape: Vec<Option<i64>>,
    layout: StridedLayout,
}

/// The fields of a [`MemRefDescriptor`], in order. Its numbers count elements.
#[derive(Clone, Debug)]
pub struct MemRefFields {
    /// The pointer to free.
    pub allocated: Value,
    /// The pointer that the offset counts from.
    pub aligned: Value,
    /// The distance to the first element.
    pub offset: MixedIndex,
    /// The size of each dimension.
    pub sizes: Vec<MixedIndex>,
    /// The distance between neighbours in each dimension.
    pub strides: Vec<MixedIndex>,
}

impl MemRefFields {
    /// The fields of a row-major array at the address `data`.
    pub fn contiguous(l: &mut Lowering<'_>, data: Value, sizes: Vec<MixedIndex>) -> Self {
        let strides = l.row_major(&sizes, MixedIndex::Static(1));
        Self { allocated: data, aligned: data, offset: MixedIndex::Static(0), sizes, strides }
    }

    /// The fields, from the values that [`values`](Self::values) gives.
    pub(super) fn from_values(values: &[Value]) -> Self {
        let numbers: Vec<_> = values[3..].iter().copied().map(MixedIndex::Dynamic).collect();
        let (sizes, strides) = numbers.split_at(numbers.len() / 2);
        Self {
            allocated: values[0],
            aligned: values[1],
            offset: MixedIndex::Dynamic(values[2]),
            sizes: sizes.to_vec(),
            strides: strides.to_vec(),
        }
    }

    /// A value for each field, in order. A function takes a memref as these arguments.
    pub fn values(&self, l: &mut Lowering<'_>) -> Vec<Value> {
        let numbers = [&self.offset].into_iter().chain(&self.sizes).chain(&self.strides);
        let numbers = numbers.map(|&number| l.index(number));
        [self.allocated, self.aligned].into_iter().chain(numbers).collect()
    }
}

impl MemRefDescriptor {
    /// The descriptor that the value `memref` becomes.
    ///
    /// # Errors
    ///
    /// If `memref` is not a ranked memref that can be lowered.
    pub fn of(l: &mut Lowering<'_>, memref: Value) -> Result<Self> {
        let value = l.value(memref)?;
        Self::wrap(l, memref.ty(l), value)
    }

    /// Builds a descriptor for the memref type `ty`. Where `ty` states a number, that is stored in
    /// place of the one in `fields`.
    ///
    /// # Errors
    ///
    /// If `ty` is not a ranked memref that can be lowered, or if `fields` has another rank.
    pub fn build(l: &mut Lowering<'_>, ty: Type, fields: &MemRefFields) -> Result<Self> {
        let empty = l.poison(l.lowered_type(ty)?);
        let mut descriptor = Self::wrap(l, ty, empty)?;
        let rank = descriptor.rank();
        if fields.sizes.len() != rank || fields.strides.len() != rank {
            return Err(l.error(format_args!("its descriptor needs {rank} sizes and strides")));
        }

        let mut value = l.insert_at(empty, &[ALLOCATED], fields.allocated);
        value = l.insert_at(value, &[ALIGNED], fields.aligned);
        let mut insert = |position: &[i64], stated: Option<i64>, given: MixedIndex| {
            let number = l.index(stated.map_or(given, MixedIndex::Static));
            value = l.insert_at(value, position, number);
        };
        insert(&[OFFSET], descriptor.layout.offset, fields.offset);
        for dim in 0..rank {
            insert(&[SIZES, dim as i64], descriptor.shape[dim], fields.sizes[dim]);
            insert(&[STRIDES, dim as i64], descriptor.layout.strides[dim], fields.strides[dim]);
        }
        descriptor.value = value;
        Ok(descriptor)
    }

    /// `value`, which is a lowered memref of type `ty`.
    pub(super) fn wrap(l: &Lowering<'_>, ty: Type, value: Value) -> Result<Self> {
        let memref = MemRefType::of(l, ty);
        let Some((memref, layout)) = memref.zip(memref.and_then(|ty| ty.strided_layout(l))) else {
            return Err(l.error(format_args!("'{}' is not a strided memref", ty.display(l))));
        };
        let element = l.lowered_type(memref.element)?;
        Ok(Self { value, element, shape: memref.shape.to_vec(), layout })
    }

    /// The struct.
    pub fn value(&self) -> Value {
        self.value
    }

    /// The lowered type of the elements.
    pub fn element_type(&self) -> Type {
        self.element
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The pointer to free.
    pub fn allocated(&self, l: &mut Lowering<'_>) -> Value {
        self.member(l, &[ALLOCATED])
    }

    /// The pointer that the offset counts from.
    pub fn aligned(&self, l: &mut Lowering<'_>) -> Value {
        self.member(l, &[ALIGNED])
    }

    /// The distance to the first element.
    pub fn offset(&self, l: &mut Lowering<'_>) -> MixedIndex {
        self.number(l, self.layout.offset, &[OFFSET])
    }

    /// The size of the dimension `dim`, which must be below the rank.
    pub fn size(&self, l: &mut Lowering<'_>, dim: usize) -> MixedIndex {
        self.number(l, self.shape[dim], &[SIZES, dim as i64])
    }

    /// The stride of the dimension `dim`, which must be below the rank.
    pub fn stride(&self, l: &mut Lowering<'_>, dim: usize) -> MixedIndex {
        self.number(l, self.layout.strides[dim], &[STRIDES, dim as i64])
    }

    /// All fields.
    pub fn fields(&self, l: &mut Lowering<'_>) -> MemRefFields {
        MemRefFields {
            allocated: self.allocated(l),
            aligned: self.aligned(l),
            offset: self.offset(l),
            sizes: (0..self.rank()).map(|dim| self.size(l, dim)).collect(),
            strides: (0..self.rank()).map(|dim| self.stride(l, dim)).collect(),
        }
    }

    /// The address of the element at the lowered `indices`, which must be in bounds.
    ///
    /// # Panics
    ///
    /// If there is not one index for each dimension.
    #[doc(alias = "getStridedElementPtr")]
    #[track_caller]
    pub fn element_address(&self, l: &mut Lowering<'_>, indices: &[Value]) -> Value {
        let aligned = self.aligned(l);
        let address = self.unchecked_address(l, aligned, indices);
        if let Some(gep) = address.defined_by::<GepOp>(l).filter(|_| address != aligned) {
            // Not `nuw`, since a stride can be negative.
            l.b.set_property(gep, GepOp::NO_WRAP_FLAGS, GEPNoWrapFlags::INBOUNDS);
        }
        address
    }

    /// The address of the position `indices`, which may be out of bounds.
    #[track_caller]
    pub(super) fn unchecked_address(
        &self,
        l: &mut Lowering<'_>,
        aligned: Value,
        indices: &[Value],
    ) -> Value {
        assert!(indices.len() == self.rank(), "there must be one index for each dimension");
        let mut position = self.offset(l);
        for (dim, &index) in indices.iter().enumerate() {
            let stride = self.stride(l, dim);
            let distance = l.mul(l.as_index(index), stride);
            position = l.add(position, distance);
        }
        l.advance(aligned, self.element, position)
    }

    fn number(&self, l: &mut Lowering<'_>, stated: Option<i64>, position: &[i64]) -> MixedIndex {
        if let Some(number) = stated {
            return MixedIndex::Static(number);
        }
        let value = self.member(l, position);
        l.as_index(value)
    }

    fn member(&self, l: &mut Lowering<'_>, position: &[i64]) -> Value {
        // The search is bounded, so that reading all fields is linear in the rank.
        const MAX_STEPS: usize = 32;
        let mut container = self.value;
        for _ in 0..MAX_STEPS {
            let Some(insertion) = container.defined_by::<InsertValueOp>(l) else { break };
            let inserted_at = insertion.position(l);
            if inserted_at == position {
                return insertion.value(l);
            }
            if position.starts_with(&inserted_at) {
                break;
            }
            container = insertion.container(l);
        }
        l.extract(self.value, position)
    }
}
