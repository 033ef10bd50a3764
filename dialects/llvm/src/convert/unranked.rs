//! The struct that an unranked memref becomes.

use regionir::dialects::memref::MixedIndex;
use regionir::prelude::*;

use super::descriptor::MemRefFields;
use super::lowering::Lowering;
use super::sizes::Size;
use super::types::{data_pointer, is_unranked};
use crate::{AddOp, AllocaOp, PointerType, StructType};

/// A lowered unranked memref: a `!llvm.struct<(i64, ptr)>` of the rank and the address of a
/// [ranked descriptor](super::MemRefDescriptor), which is on the stack.
#[doc(alias = "UnrankedMemRefDescriptor")]
#[derive(Clone, Copy, Debug)]
pub struct UnrankedDescriptor {
    rank: Value,
    address: Value,
    /// The type of the two pointers in the ranked descriptor.
    pointer: Type,
}

impl UnrankedDescriptor {
    /// The descriptor that the value `memref` becomes.
    ///
    /// # Errors
    ///
    /// If `memref` is not an unranked memref that can be lowered.
    pub fn of(l: &mut Lowering<'_>, memref: Value) -> Result<Self> {
        let value = l.value(memref)?;
        Self::wrap(l, memref.ty(l), value)
    }

    /// `value`, which is a lowered memref of type `ty`.
    pub(super) fn wrap(l: &mut Lowering<'_>, ty: Type, value: Value) -> Result<Self> {
        if !is_unranked(l, ty) {
            return Err(l.error(format_args!("'{}' is not an unranked memref", ty.display(l))));
        }
        let [rank, address] = [0, 1].map(|member| l.extract(value, &[member]));
        Self::new(l, ty, rank, address)
    }

    pub(super) fn new(l: &Lowering<'_>, ty: Type, rank: Value, address: Value) -> Result<Self> {
        l.lowered_type(ty)?;
        Ok(Self { rank, address, pointer: data_pointer(l, ty)? })
    }

    /// A descriptor for the type `ty`, with room on the stack for `rank` dimensions.
    pub(super) fn allocate(l: &mut Lowering<'_>, ty: Type, rank: Value) -> Result<Self> {
        // The address is set below, as the size depends on the rest.
        let descriptor = Self::new(l, ty, rank, rank)?;
        let bytes = descriptor.bytes(l);
        Ok(Self { address: stack_bytes(l, bytes), ..descriptor })
    }

    /// The rank.
    pub fn rank(self) -> Value {
        self.rank
    }

    /// The address of the ranked descriptor.
    pub fn address(self) -> Value {
        self.address
    }

    /// Builds the struct.
    pub fn value(self, l: &mut Lowering<'_>) -> Value {
        let ty = StructType::literal(l, &[l.types().index_type(), PointerType::get(l)]);
        l.pack(ty, &[self.rank, self.address])
    }

    /// Loads the pointer to free.
    pub fn allocated(self, l: &mut Lowering<'_>) -> Value {
        l.load(self.pointer, self.address)
    }

    /// Loads the pointer that the offset counts from.
    pub fn aligned(self, l: &mut Lowering<'_>) -> Value {
        let address = self.header_field(l, 1);
        l.load(self.pointer, address)
    }

    /// Loads the size of the dimension `dim`, which must be below the rank.
    pub fn size(self, l: &mut Lowering<'_>, dim: MixedIndex) -> Value {
        let position = l.add(MixedIndex::Static(1), dim);
        self.load_number(l, position)
    }

    /// Loads all fields, given that the rank is `rank`. Only the pointers and the offset are loaded
    /// for a `rank` of 0, which is right for any rank.
    pub fn fields(self, l: &mut Lowering<'_>, rank: usize) -> MemRefFields {
        let mut values = vec![self.allocated(l), self.aligned(l)];
        values.extend((0..=2 * rank as i64).map(|position| self.load_number(l, position.into())));
        let values: Vec<_> = values.into_iter().map(|value| l.speculative(value)).collect();
        MemRefFields::from_values(&values)
    }

    pub(super) fn store_fields(self, l: &mut Lowering<'_>, fields: &MemRefFields) {
        let values = fields.values(l);
        self.store_pointers(l, fields.allocated, fields.aligned);
        for (&number, position) in values[2..].iter().zip(0i64..) {
            let address = self.number_address(l, position.into());
            l.store(number, address);
        }
    }

    pub(super) fn store_pointers(self, l: &mut Lowering<'_>, allocated: Value, aligned: Value) {
        l.store(allocated, self.address);
        let address = self.header_field(l, 1);
        l.store(aligned, address);
    }

    /// The address of an item in the list of the offset, the sizes and the strides.
    pub(super) fn number_address(self, l: &mut Lowering<'_>, position: MixedIndex) -> Value {
        let offset = self.header_field(l, 2);
        l.advance(offset, l.types().index_type(), position)
    }

    /// The size of that list in bytes.
    pub(super) fn number_bytes(self, l: &mut Lowering<'_>) -> Value {
        let twice = l.mul(l.as_index(self.rank), MixedIndex::Static(2));
        let count = l.add(twice, MixedIndex::Static(1));
        l.bytes_of(count, l.types().index_type())
    }

    /// A copy on the heap, which outlives the stack frame.
    pub(super) fn copy_to_heap(self, l: &mut Lowering<'_>) -> Result<Self> {
        let bytes = self.bytes(l);
        let address = l.malloc(bytes)?;
        l.memcpy(address, self.address, bytes);
        Ok(Self { address, ..self })
    }

    /// Copies a descriptor from the heap to the stack, and frees it.
    pub(super) fn move_to_stack(self, l: &mut Lowering<'_>) -> Result<Self> {
        let bytes = self.bytes(l);
        let address = stack_bytes(l, bytes);
        l.memcpy(address, self.address, bytes);
        l.free(self.address)?;
        Ok(Self { address, ..self })
    }

    /// The size of the ranked descriptor, without padding at its end.
    fn bytes(self, l: &mut Lowering<'_>) -> Value {
        let pointers = 2 * l.types().pointer_width(l, self.pointer);
        let header = pointers.max(l.types().index_width()).div_ceil(8).next_power_of_two();
        let header = l.size_value(Size::Known(header.into()));
        let numbers = self.number_bytes(l);
        l.binary::<AddOp>(header, numbers)
    }

    fn load_number(self, l: &mut Lowering<'_>, position: MixedIndex) -> Value {
        let address = self.number_address(l, position);
        l.load(l.types().index_type(), address)
    }

    fn header_field(self, l: &mut Lowering<'_>, field: i32) -> Value {
        let header = StructType::literal(l, &[self.pointer, self.pointer, l.types().index_type()]);
        let address = l.gep(self.address, header, &[0.into(), field.into()]);
        l.speculative(address)
    }
}

fn stack_bytes(l: &mut Lowering<'_>, bytes: Value) -> Value {
    /// Enough for a pointer and for the widest `index`.
    const ALIGNMENT: i64 = 16;
    let slot = l.b.create::<AllocaOp>(l.loc, (bytes, l.int_type(8)));
    l.b.set_property(slot, AllocaOp::ALIGNMENT, ALIGNMENT);
    slot.res(l)
}
