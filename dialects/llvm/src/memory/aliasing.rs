//! The effects of the ops, and what the alias analysis asks of them.

use regionir::prelude::*;
use regionir::transforms::lift::{Load, Store};
use regionir::transforms::memory::{Address, Global, Locate, Location, Origin};

use super::bulk::{Bulk, DESTINATION, for_bulk_ops};
use super::offsets::{
    alignment_at, alignment_or_abi, alloca_alignment, allocated_type, constant_offset, store_size,
    underlying_address,
};
use crate::intrinsics::{
    AssumeOp, DbgDeclareOp, DbgLabelOp, DbgValueOp, LifetimeEndOp, LifetimeStartOp,
    NoAliasScopeDeclOp,
};
use crate::ops::{AddressOfOp, AllocaOp, GepOp, GlobalOp, LoadOp, SelectOp, StoreOp};
use crate::types::PointerType;

impl Effects for AllocaOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Allocate, self.res(ir))])
    }
}

impl Address for AllocaOp {
    fn origin(&self, ir: &Ir, _: Value) -> Origin {
        Origin::Stack { size: allocated_type(ir, *self).and_then(|ty| store_size(ir, **self, ty)) }
    }
}

impl Address for GepOp {
    fn origin(&self, ir: &Ir, _: Value) -> Origin {
        Origin::View { base: self.base(ir), offset: constant_offset(ir, *self) }
    }
}

impl Address for SelectOp {
    fn origin(&self, ir: &Ir, result: Value) -> Origin {
        if !result.ty(ir).is::<PointerType>(ir) {
            return Origin::Unknown;
        }
        Origin::OneOf(vec![self.true_value(ir), self.false_value(ir)])
    }
}

impl Address for AddressOfOp {
    fn origin(&self, ir: &Ir, _: Value) -> Origin {
        Origin::Global(self.global_name(ir).to_attr(ir))
    }
}

impl Global for GlobalOp {
    fn size(&self, ir: &Ir) -> Option<u64> {
        // The linker may pick a smaller definition, or none.
        let is_defined = self.value(ir).is_some() || !self.initializer(ir).is_empty(ir);
        if !is_defined || self.linkage(ir).linkage.is_interposable() {
            return None;
        }
        store_size(ir, **self, self.global_type(ir))
    }

    fn is_constant(&self, ir: &Ir) -> bool {
        self.constant(ir)
    }
}

/// The `size` bytes at `address`.
fn location(address: Value, size: Option<u64>) -> Location {
    match size {
        Some(size) if size > 0 => Location::at(address, size),
        _ => Location::anywhere(address),
    }
}

impl Effects for LoadOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        self.is_promotable(ir).then(|| vec![Effect::new(EffectKind::Read, self.addr(ir))])
    }
}

impl Locate for LoadOp {
    fn locations(&self, ir: &Ir) -> Vec<Location> {
        vec![location(self.addr(ir), store_size(ir, **self, self.res(ir).ty(ir)))]
    }

    fn is_ordered(&self, ir: &Ir) -> bool {
        !self.is_promotable(ir)
    }

    fn is_defined_in_bounds(&self, ir: &Ir) -> bool {
        let needed = alignment_or_abi(ir, **self, self.alignment(ir), self.res(ir).ty(ir));
        let promises_nothing =
            !self.invariant(ir) && !self.invariant_group(ir) && self.dereferenceable(ir).is_none();
        promises_nothing
            && needed
                .is_some_and(|needed| needed <= known_alignment(ir, self.addr(ir)).unwrap_or(1))
    }
}

/// The alignment of `address`, if it has a constant offset in a stack allocation.
fn known_alignment(ir: &Ir, address: Value) -> Option<u64> {
    let (start, offset) = underlying_address(ir, address)?;
    Some(alignment_at(alloca_alignment(ir, start.defined_by(ir)?)?, offset?.unsigned_abs()))
}

impl Effects for StoreOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        self.is_promotable(ir).then(|| vec![Effect::new(EffectKind::Write, self.addr(ir))])
    }
}

impl Locate for StoreOp {
    fn locations(&self, ir: &Ir) -> Vec<Location> {
        vec![location(self.addr(ir), store_size(ir, **self, self.value(ir).ty(ir)))]
    }

    fn is_ordered(&self, ir: &Ir) -> bool {
        !self.is_promotable(ir)
    }
}

for_bulk_ops! {
    impl Effects {
        fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
            let bulk = Bulk(**self);
            let effect = |&position: &usize| {
                let kind = if position == DESTINATION { EffectKind::Write } else { EffectKind::Read };
                Effect::new(kind, self.operand_at(ir, position))
            };
            (!bulk.is_volatile(ir)).then(|| bulk.address_positions(ir).iter().map(effect).collect())
        }
    }
}

for_bulk_ops! {
    impl Locate {
        fn locations(&self, ir: &Ir) -> Vec<Location> {
            let bulk = Bulk(**self);
            let locate = |&position: &usize| location(self.operand_at(ir, position), bulk.length(ir));
            bulk.address_positions(ir).iter().map(locate).collect()
        }

        fn is_ordered(&self, ir: &Ir) -> bool {
            Bulk(**self).is_volatile(ir)
        }
    }
}

/// Implements `Effects` for ops that make the contents of an allocation undefined.
macro_rules! lifetime_effects {
    ($($name:ident),*) => {$(
        impl Effects for $name {
            fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
                Some(vec![Effect::new(EffectKind::Write, self.ptr(ir))])
            }
        }
    )*};
}
lifetime_effects!(LifetimeStartOp, LifetimeEndOp);

/// Implements `Effects` for ops that must stay where they are, but touch no memory.
macro_rules! hint_effects {
    ($($name:ident),*) => {$(
        impl Effects for $name {
            fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
                Some(vec![Effect::new(EffectKind::Write, EffectTarget::Resource(ir.ident("llvm.hints")))])
            }
        }
    )*};
}
hint_effects!(AssumeOp, DbgDeclareOp, DbgLabelOp, DbgValueOp, NoAliasScopeDeclOp);
