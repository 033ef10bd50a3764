//! What `mem2reg` asks of the ops.
//!
//! The first element of a stack allocation is a variable. Any other element can be reached only
//! through an offset, which keeps the allocation in memory.

use regionir::prelude::*;
use regionir::transforms::lift::{AddressCast, Allocate, BulkAccess, Load, Store};

use super::bulk::{Bulk, DESTINATION, SOURCE, for_bulk_ops};
use super::offsets::{constant, store_size};
use super::reinterpret::{Reinterpreter, fits, integer_width};
use crate::attrs::AtomicOrdering;
use crate::fold::constants::literal;
use crate::intrinsics::{LaunderInvariantGroupOp, StripInvariantGroupOp};
use crate::ops::constraints::{Compatible, has_zero_value};
use crate::ops::{
    AddrSpaceCastOp, AllocaOp, BitcastOp, GepIndex, GepOp, LoadOp, MulOp, StoreOp, UndefOp, ZExtOp,
    ZeroOp,
};
use crate::types::PointerType;

impl Allocate for AllocaOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.res(ir)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        self.elem_type(ir)
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        b.create::<UndefOp>(self.loc(b), self.elem_type(b)).res(b)
    }

    fn is_promotable(&self, ir: &Ir) -> bool {
        !self.inalloca(ir) && Compatible::accepts(ir, self.elem_type(ir))
    }
}

impl Load for LoadOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.addr(ir)
    }

    fn is_promotable(&self, ir: &Ir) -> bool {
        !self.volatile(ir) && self.ordering(ir) == AtomicOrdering::NotAtomic
    }

    fn can_convert(&self, ir: &Ir, held: Type) -> bool {
        fits(ir, **self, self.res(ir).ty(ir), held)
    }

    fn convert(&self, b: &mut OpBuilder<'_>, held: Value) -> Value {
        let ty = self.res(b).ty(b);
        Reinterpreter::new(b, **self, ty, held.ty(b)).extract(b, held, ty)
    }
}

impl Store for StoreOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.addr(ir)
    }

    fn stored(&self, ir: &Ir) -> Value {
        self.value(ir)
    }

    fn is_promotable(&self, ir: &Ir) -> bool {
        !self.volatile(ir) && self.ordering(ir) == AtomicOrdering::NotAtomic
    }

    fn can_convert(&self, ir: &Ir, held: Type) -> bool {
        fits(ir, **self, self.value(ir).ty(ir), held)
    }

    fn convert(&self, b: &mut OpBuilder<'_>, previous: Value) -> Value {
        let value = self.value(b);
        Reinterpreter::new(b, **self, value.ty(b), previous.ty(b)).insert(b, previous, value)
    }
}

impl AddressCast for GepOp {
    fn same_address(&self, ir: &Ir) -> Option<Value> {
        let is_zero = |index| match index {
            GepIndex::Constant(index) => index == 0,
            GepIndex::Dynamic(index) => literal(ir, index).is_some_and(|index| index.is_zero()),
        };
        (self.indices(ir).all(is_zero) && self.res(ir).ty(ir).is::<PointerType>(ir))
            .then(|| self.base(ir))
    }
}

/// Implements `AddressCast` for ops that give the address of their one operand, if it is a pointer.
macro_rules! address_casts {
    ($($name:ident),*) => {$(
        impl AddressCast for $name {
            fn same_address(&self, ir: &Ir) -> Option<Value> {
                self.res(ir).ty(ir).is::<PointerType>(ir).then(|| self.operand_at(ir, 0))
            }
        }
    )*};
}
address_casts!(AddrSpaceCastOp, BitcastOp, LaunderInvariantGroupOp, StripInvariantGroupOp);

for_bulk_ops! {
    impl BulkAccess {
        fn can_expand(&self, ir: &Ir, _: Value, held: Type) -> bool {
            moved_type(ir, Bulk(**self), held).is_some()
        }

        fn expand(&self, b: &mut OpBuilder<'_>, _: Value, held: Type) {
            expand(b, Bulk(**self), held);
        }
    }
}

fn fills_with_zeros(ir: &Ir, bulk: Bulk) -> bool {
    bulk.fill_byte(ir).and_then(|byte| literal(ir, byte)).is_some_and(|byte| byte.is_zero())
}

/// The type of the one store that does the work of `bulk` on a variable that holds a `held`.
fn moved_type(ir: &Ir, bulk: Bulk, held: Type) -> Option<Type> {
    let length = bulk.length(ir).filter(|_| !bulk.is_volatile(ir))?;
    let is_whole = store_size(ir, bulk.0, held) == Some(length);
    if is_whole && fills_with_zeros(ir, bulk) && has_zero_value(ir, held) {
        return Some(held);
    }
    // A struct or an array has no such width. Copying it as a value would lose its padding.
    let width = integer_width(ir, bulk.0, held)?;
    if is_whole && bulk.fill_byte(ir).is_none() {
        return Some(held);
    }
    let moved_width = u32::try_from(length.checked_mul(8)?).ok()?;
    (moved_width <= width).then(|| ir.int_type(moved_width))
}

fn expand(b: &mut OpBuilder<'_>, bulk: Bulk, held: Type) {
    let ty = moved_type(b, bulk, held).expect("the op can be expanded");
    let loc = bulk.0.loc(b);
    let value = match (bulk.fill_byte(b), ty.int_width(b)) {
        (Some(byte), Some(width)) if width % 8 == 0 => repeat(b, loc, byte, width),
        (Some(_), _) => b.create::<ZeroOp>(loc, ty).res(b),
        (None, _) => {
            let load = b.create::<LoadOp>(loc, (ty, bulk.0.operand_at(b, SOURCE)));
            let alignment = bulk.alignment(b, SOURCE);
            b.set_property(load, LoadOp::ALIGNMENT, alignment as i64);
            load.res(b)
        }
    };
    let store = b.create::<StoreOp>(loc, (value, bulk.0.operand_at(b, DESTINATION)));
    let alignment = bulk.alignment(b, DESTINATION);
    b.set_property(store, StoreOp::ALIGNMENT, alignment as i64);
}

/// The integer of `width` bits that has `byte` in each of its bytes.
fn repeat(b: &mut OpBuilder<'_>, loc: Loc, byte: Value, width: u32) -> Value {
    let ty = b.int_type(width);
    if byte.ty(b) == ty {
        return byte;
    }
    let known = literal(b, byte).map(|byte| byte.wrap_unsigned(8));
    if known.as_ref().is_some_and(Int::is_zero) {
        return constant(b, loc, ty, 0);
    }
    let ones = Int::from(-1).wrap_unsigned(width) / Int::from(u8::MAX);
    if let Some(known) = known {
        return constant(b, loc, ty, known * ones);
    }
    let wide = b.create::<ZExtOp>(loc, (ty, byte)).res(b);
    let ones = constant(b, loc, ty, ones);
    b.create::<MulOp>(loc, (wide, ones)).res(b)
}
