//! What `sroa` asks of the ops.
//!
//! Every path is reduced to a range of bytes, so the types that the ops name do not matter.

use std::ops::Range;

use regionir::prelude::*;
use regionir::transforms::lift::{self, AddressCast};
use regionir::transforms::sroa::{Aggregate, Path, Step};

use super::bulk::{Bulk, for_bulk_ops};
use super::fields::Fields;
use super::offsets::{
    advance, alignment_at, alignment_or_abi, alloca_alignment, allocated_type, constant,
    constant_offset, store_size, underlying_address,
};
use crate::fold::constants::literal;
use crate::ops::{AllocaOp, GepOp, LoadOp, StoreOp};
use crate::types::ArrayType;

/// A longer fill or copy is not divided, since the parts would be slower than the whole.
const MAX_DIVIDED_BYTES: u64 = 512;

/// Nor is one that covers more elements of an array than this.
const MAX_DIVIDED_ELEMENTS: u64 = 16;

impl Aggregate for AllocaOp {
    fn aggregate_type(&self, ir: &Ir) -> Type {
        allocated_type(ir, *self).unwrap_or(self.elem_type(ir))
    }

    fn field_count(&self, ir: &Ir) -> Option<u64> {
        let count = Fields::of(ir, *self)?.count().filter(|&count| count > 0)?;
        (!self.inalloca(ir) && alloca_alignment(ir, *self).is_some()).then_some(count)
    }

    fn is_byte_array(&self, ir: &Ir) -> bool {
        Fields::of(ir, *self)
            .is_some_and(|fields| fields.is_array(ir) && fields.field_type(ir, 0) == ir.int_type(8))
    }

    fn allocate_field(&self, b: &mut OpBuilder<'_>, field: u64) -> Value {
        let fields = Fields::of(b, *self).expect("the allocation has fields");
        let alignment = alloca_alignment(b, *self).expect("the allocation has an alignment");
        let alignment = alignment_at(alignment, fields.range(b, field).start);
        let loc = self.loc(b);
        let mut count = self.array_size(b);
        if literal(b, count) != Some(1.into()) {
            count = constant(b, loc, b.int_type(32), 1);
        }
        let new = b.create::<Self>(loc, (self.res(b).ty(b), count, fields.field_type(b, field)));
        b.set_property(new, Self::ALIGNMENT, alignment as i64);
        new.res(b)
    }
}

/// The step of `op`, which accesses the first `size` bytes at `address`.
fn access_step(ir: &Ir, op: Op, address: Value, pointee: Type, size: u64) -> Option<Step> {
    let Some(fields) = Fields::at(ir, address) else {
        return (size <= store_size(ir, op, pointee)?).then(Step::anywhere);
    };
    let (field, range) = fields.containing(ir, 0)?;
    (size <= range.end).then(|| Step::field(field))
}

/// Makes `op` use `field` in place of `address`.
fn replace_address(ir: &mut Ir, op: Op, address: Value, field: Value) {
    let position = op.operands(ir).position(|operand| operand == address);
    ir.set_operand(op, position.expect("the op uses the address"), field);
}

impl Path for LoadOp {
    fn step(&self, ir: &Ir, address: Value, pointee: Type) -> Option<Step> {
        let size = store_size(ir, **self, self.res(ir).ty(ir))?;
        access_step(ir, **self, address, pointee, size)
            .filter(|_| lift::Load::is_promotable(self, ir))
    }

    fn redirect(&self, b: &mut OpBuilder<'_>, address: Value, field: Value) {
        replace_address(b, **self, address, field);
    }
}

impl Path for StoreOp {
    fn step(&self, ir: &Ir, address: Value, pointee: Type) -> Option<Step> {
        if address != self.addr(ir) || !lift::Store::is_promotable(self, ir) {
            return None;
        }
        access_step(ir, **self, address, pointee, store_size(ir, **self, self.value(ir).ty(ir))?)
    }

    fn redirect(&self, b: &mut OpBuilder<'_>, address: Value, field: Value) {
        replace_address(b, **self, address, field);
    }
}

impl Path for GepOp {
    fn step(&self, ir: &Ir, address: Value, pointee: Type) -> Option<Step> {
        let offset = u64::try_from(constant_offset(ir, *self)?).ok()?;
        let (step, ty, Range { start, end }) = match Fields::at(ir, address) {
            Some(fields) => {
                let (field, range) = fields.containing(ir, offset)?;
                (Step::field(field), fields.field_type(ir, field), range)
            }
            None => (Step::anywhere(), pointee, 0..store_size(ir, **self, pointee)?),
        };
        // Within a part, the result may reach the bytes that remain.
        let reach = if offset == start {
            ty
        } else {
            ArrayType::get(ir, ir.int_type(8), end.checked_sub(offset)?)
        };
        Some(step.with_result(self.res(ir), reach))
    }

    fn redirect(&self, b: &mut OpBuilder<'_>, address: Value, field: Value) {
        let offset = constant_offset(b, *self).expect("the op has a step").unsigned_abs();
        let fields = Fields::at(b, address).expect("the allocation has fields");
        let (_, range) = fields.containing(b, offset).expect("the op has a step");
        let alignment_of = |address: Value| alloca_alignment(b, address.defined_by(b)?);
        if let Some(alignment) = alignment_of(field)
            && Some(alignment) < alignment_of(address)
        {
            let result = self.res(b);
            limit_alignments(b, result, alignment);
        }
        let moved = advance(b, self.loc(b), field, offset - range.start);
        b.replace_op(*self, [moved]);
    }
}

/// Lowers to `limit` the alignment of each access through `address`. An access within a field may
/// have relied on the greater alignment of the whole allocation.
fn limit_alignments(ir: &mut Ir, address: Value, limit: u64) {
    let mut addresses = vec![address];
    while let Some(address) = addresses.pop() {
        for user in address.users(ir).collect::<Vec<_>>() {
            let exceeds = |stated, value: Value| {
                alignment_or_abi(ir, user, stated, value.ty(ir)) > Some(limit)
            };
            if let Some(load) = user.cast::<LoadOp>(ir) {
                if exceeds(load.alignment(ir), load.res(ir)) {
                    ir.set_property(load, LoadOp::ALIGNMENT, limit as i64);
                }
            } else if let Some(store) = user.cast::<StoreOp>(ir) {
                if exceeds(store.alignment(ir), store.value(ir)) {
                    ir.set_property(store, StoreOp::ALIGNMENT, limit as i64);
                }
            } else if user.interface::<dyn lift::BulkAccess>(ir).is_some() {
                let bulk = Bulk(user);
                bulk.set_alignments(ir, |ir, position| {
                    let old = bulk.alignment(ir, position);
                    if user.operand_at(ir, position) == address { old.min(limit) } else { old }
                });
            } else if user.interface::<dyn AddressCast>(ir).is_some() {
                addresses.extend(user.results(ir));
            }
        }
    }
}

for_bulk_ops! {
    impl Path {
        fn step(&self, ir: &Ir, address: Value, pointee: Type) -> Option<Step> {
            bulk_step(ir, Bulk(**self), address, pointee)
        }

        fn redirect(&self, b: &mut OpBuilder<'_>, address: Value, field: Value) {
            replace_address(b, **self, address, field);
        }

        fn divide(&self, b: &mut OpBuilder<'_>, address: Value, _: Type) {
            divide(b, Bulk(**self), address);
        }
    }
}

fn bulk_step(ir: &Ir, bulk: Bulk, address: Value, pointee: Type) -> Option<Step> {
    let length = bulk.length(ir).filter(|_| !bulk.is_volatile(ir))?;
    if let Some(step) = access_step(ir, bulk.0, address, pointee, length) {
        return Some(step);
    }

    let fields = Fields::at(ir, address)?;
    let (last_field, _) = fields.containing(ir, length - 1)?;
    let is_small = length <= MAX_DIVIDED_BYTES
        && (!fields.is_array(ir) || last_field / 2 < MAX_DIVIDED_ELEMENTS);
    // The parts of a copy within one allocation might overwrite what later parts read.
    let is_apart = |&position: &usize| {
        let other = bulk.0.operand_at(ir, position);
        other == address || underlying_address(ir, other).is_some_and(|(start, _)| start != address)
    };
    (is_small && bulk.address_positions(ir).iter().all(is_apart)).then(Step::across)
}

fn divide(b: &mut OpBuilder<'_>, bulk: Bulk, address: Value) {
    let fields = Fields::at(b, address).expect("the allocation has fields");
    let length = bulk.length(b).expect("the op has a step");
    let mut start = 0;
    while start < length {
        let (_, range) = fields.containing(b, start).expect("the op stays within the allocation");
        bulk.create_part(b, start..range.end.min(length));
        start = range.end;
    }
    b.erase_op(bulk.0);
}
