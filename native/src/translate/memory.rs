//! Stack allocations, addresses, loads, stores and atomics.

use cranelift_codegen::ir::AtomicRmwOp;
use cranelift_codegen::ir::condcodes::IntCC;
use regionir::prelude::*;
use regionir_llvm::{
    AllocaOp, AtomicBinOp, AtomicCmpXchgOp, AtomicOrdering, AtomicRMWOp, GepOp, LoadOp, StoreOp,
    VaArgOp,
};
use smallvec::smallvec;

use super::translator::{Location, Scalars, Translator, known_count, wrong_types};
use crate::abi::add_parts;
use crate::data::checked_alignment;
use crate::emit::{Address, Arithmetic, Emitter, Kind, Scalar, Sign};
use crate::refusal::{Attempt, unsupported};
use crate::shapes::Field;

/// With the offset of a field added, it still fits the 32 bits of an instruction's offset.
const MAX_DISPLACEMENT: u64 = 1 << 30;

/// How many elements `alloca` allocates, if it runs once and with a constant count.
pub(super) fn fixed_count(ir: &Ir, alloca: AllocaOp) -> Option<u64> {
    let runs_once = alloca.parent_block(ir)?.is_entry(ir);
    known_count(ir, alloca.array_size(ir)).filter(|_| runs_once)
}

impl Translator<'_> {
    pub(super) fn allocate(&mut self, alloca: AllocaOp) -> Attempt<()> {
        let ir = self.ir;
        let element = self.shapes.shape(ir, alloca.elem_type(ir))?;
        let alignment = checked_alignment(alloca.alignment(ir), element.alignment)?;
        if let Some(count) = fixed_count(ir, alloca) {
            let size = element.size.saturating_mul(count);
            let place = self.frame.reserve(&mut self.e, size, alignment)?;
            self.fields_of(alloca.res(ir))?;
            self.locations.insert(alloca.res(ir), Location::Allocation(place));
            return Ok(());
        }
        let count = self.scalar(alloca.array_size(ir));
        let count = self.e.resize(count, 64, Sign::Unsigned);
        let stride = self.e.int(count.kind, element.size as i64);
        let size = self.e.mul(count, stride);
        let address = self.frame.allocate(&mut self.e, size, alignment);
        self.define(alloca.res(ir), &[address])
    }

    pub(super) fn element_address(&mut self, gep: GepOp) -> Attempt<()> {
        let ir = self.ir;
        let mut displacement = self.shapes.displacement(ir, gep)?;
        let mut addresses = match self.location(gep.base(ir)) {
            Location::Displaced(base, offset) => {
                displacement.add(offset.into());
                smallvec![base]
            }
            other => self.fetch(other),
        };
        for (index, stride) in std::mem::take(&mut displacement.scaled) {
            let indices = self.get(index);
            if let [only] = indices[..]
                && let Some(known) = self.e.known_int(only)
            {
                displacement.add(known.wrapping_mul(stride));
                continue;
            }
            if addresses.len() == 1 {
                addresses.resize(indices.len(), addresses[0]);
            } else if indices.len() != 1 && indices.len() != addresses.len() {
                return wrong_types();
            }
            for (address, &index) in addresses.iter_mut().zip(indices.iter().cycle()) {
                let offset = scale(&mut self.e, index, stride);
                *address = self.e.add(*address, offset);
            }
        }

        let result = gep.res(ir);
        let is_small = displacement.constant.unsigned_abs() <= MAX_DISPLACEMENT;
        let is_scalar = addresses.len() == 1 && self.result_field(*gep)?.lanes == 1;
        if is_small && is_scalar && self.setjmps_left == 0 {
            let location = Location::Displaced(addresses[0], displacement.constant as i32);
            self.locations.insert(result, location);
            return Ok(());
        }
        for address in &mut addresses {
            *address = self.e.add_constant(*address, displacement.constant);
        }
        self.define(result, &addresses)
    }

    pub(super) fn load(&mut self, load: LoadOp) -> Attempt<Scalars> {
        let ir = self.ir;
        let fields = self.fields_of(load.res(ir))?;
        if load.ordering(ir) != AtomicOrdering::NotAtomic {
            let pointer = self.scalar(load.addr(ir));
            return Ok(smallvec![self.e.atomic_load(atomic_kind(&fields)?, pointer)]);
        }
        let address = self.address(load.addr(ir));
        if load.volatile(ir) {
            return Ok(self.between_barriers(|this| this.load_fields(&fields, address.volatile())));
        }
        Ok(self.load_fields(&fields, address))
    }

    pub(super) fn store(&mut self, store: StoreOp) -> Attempt<()> {
        let ir = self.ir;
        let fields = self.fields_of(store.value(ir))?;
        let scalars = self.get(store.value(ir));
        if store.ordering(ir) != AtomicOrdering::NotAtomic {
            atomic_kind(&fields)?;
            let pointer = self.scalar(store.addr(ir));
            modify(&mut self.e, AtomicBinOp::Xchg, pointer, scalars[0]);
            return Ok(());
        }
        let address = self.address(store.addr(ir));
        if store.volatile(ir) {
            self.between_barriers(|this| this.store_fields(&fields, &scalars, address.volatile()));
        } else {
            self.store_fields(&fields, &scalars, address);
        }
        Ok(())
    }

    /// Emits volatile accesses: none is removed, or merged with one outside `access`.
    pub(super) fn between_barriers<T>(&mut self, access: impl FnOnce(&mut Self) -> T) -> T {
        self.e.barrier();
        let result = access(self);
        self.e.barrier();
        result
    }

    pub(super) fn read_modify_write(&mut self, op: AtomicRMWOp) -> Attempt<Scalar> {
        let ir = self.ir;
        atomic_kind(&self.fields_of(op.val(ir))?)?;
        let pointer = self.scalar(op.ptr(ir));
        let operand = self.scalar(op.val(ir));
        Ok(modify(&mut self.e, op.bin_op(ir), pointer, operand))
    }

    pub(super) fn compare_exchange(&mut self, op: AtomicCmpXchgOp) -> Attempt<Scalars> {
        let ir = self.ir;
        atomic_kind(&self.fields_of(op.val(ir))?)?;
        let [pointer, expected, new] = [op.ptr(ir), op.cmp(ir), op.val(ir)].map(|v| self.scalar(v));
        Ok(self.e.compare_exchange(pointer, expected, new).into())
    }

    pub(super) fn next_argument(&mut self, op: VaArgOp) -> Attempt<Scalars> {
        let fields = self.fields_of(op.res(self.ir))?;
        let list = self.scalar(op.arg(self.ir));
        let mut parts = Vec::new();
        add_parts(&mut parts, &fields, None);
        let variadics = self.module.target.abi.variadics()?;
        let address = variadics.next_argument(&mut self.e, list, &parts)?;
        Ok(self.load_fields(&fields, Address::new(address)))
    }
}

/// The bytes that `index` elements of `stride` bytes take.
fn scale(e: &mut Emitter<'_>, index: Scalar, stride: i64) -> Scalar {
    let index = e.resize(index, 64, Sign::Signed);
    match stride {
        1 => index,
        _ if stride.count_ones() == 1 => e.shift_left_by(index, stride.trailing_zeros()),
        _ => {
            let stride = e.int(index.kind, stride);
            e.mul(index, stride)
        }
    }
}

fn atomic_kind(fields: &[Field]) -> Attempt<Kind> {
    match *fields {
        [Field { kind, lanes: 1, .. }] if Kind::Int(kind.width()).is_native() => Ok(kind),
        [Field { kind: kind @ Kind::Int(128), lanes: 1, .. }] => Ok(kind),
        _ => unsupported("an atomic access that is not to a scalar of 8, 16, 32, 64 or 128 bits"),
    }
}

/// Applies `operation` atomically, and returns the old value.
fn modify(e: &mut Emitter<'_>, operation: AtomicBinOp, pointer: Scalar, x: Scalar) -> Scalar {
    let instruction = match operation {
        AtomicBinOp::Xchg => Some(AtomicRmwOp::Xchg),
        AtomicBinOp::Add => Some(AtomicRmwOp::Add),
        AtomicBinOp::Sub => Some(AtomicRmwOp::Sub),
        AtomicBinOp::And => Some(AtomicRmwOp::And),
        AtomicBinOp::Or => Some(AtomicRmwOp::Or),
        AtomicBinOp::Xor => Some(AtomicRmwOp::Xor),
        _ => None,
    };
    match instruction {
        Some(instruction) if x.width() <= 64 => e.atomic_apply(instruction, pointer, x),
        _ => e.atomic_update(x.kind, pointer, |e, old| combine(e, operation, old, x)),
    }
}

/// The value that `operation` leaves in memory.
fn combine(e: &mut Emitter<'_>, operation: AtomicBinOp, old: Scalar, x: Scalar) -> Scalar {
    match operation {
        AtomicBinOp::Xchg => x,
        AtomicBinOp::Add => e.add(old, x),
        AtomicBinOp::Sub => e.sub(old, x),
        AtomicBinOp::And => e.and(old, x),
        AtomicBinOp::Or => e.or(old, x),
        AtomicBinOp::Xor => e.xor(old, x),
        AtomicBinOp::Nand => {
            let both = e.and(old, x);
            e.not(both)
        }
        AtomicBinOp::Max => e.pick(IntCC::SignedGreaterThan, old, x),
        AtomicBinOp::Min => e.pick(IntCC::SignedLessThan, old, x),
        AtomicBinOp::UMax => e.pick(IntCC::UnsignedGreaterThan, old, x),
        AtomicBinOp::UMin => e.pick(IntCC::UnsignedLessThan, old, x),
        AtomicBinOp::FAdd => e.fadd(old, x),
        AtomicBinOp::FSub => e.fsub(old, x),
        AtomicBinOp::FMax => e.max_number(old, x),
        AtomicBinOp::FMin => e.min_number(old, x),
        AtomicBinOp::FMaximum => e.maximum(old, x),
        AtomicBinOp::FMinimum => e.minimum(old, x),
        AtomicBinOp::USubSat => e.saturating(Arithmetic::Sub, Sign::Unsigned, old, x),
        AtomicBinOp::USubCond => {
            let [difference, borrows] = e.with_overflow(Arithmetic::Sub, Sign::Unsigned, old, x);
            e.select(borrows, old, difference)
        }
        AtomicBinOp::UIncWrap => {
            let is_below = e.compare(IntCC::UnsignedLessThan, old, x);
            let next = e.add_constant(old, 1);
            let zero = e.zero(old.kind);
            e.select(is_below, next, zero)
        }
        AtomicBinOp::UDecWrap => {
            // Zero wraps to the largest integer, which is not below `x`.
            let previous = e.add_constant(old, -1);
            e.pick(IntCC::UnsignedLessThan, previous, x)
        }
    }
}
