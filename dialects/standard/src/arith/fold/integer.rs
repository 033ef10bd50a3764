//! Folds of ops on two integers.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Int, Ir, Value};

use super::{Binary, binary_folds, operands_of, partner_in};
use crate::arith::*;

fn one() -> Int {
    Int::from(1)
}

impl Binary<'_> {
    fn signed_min(&self) -> Int {
        -(one() << self.width.saturating_sub(1))
    }

    fn signed_max(&self) -> Int {
        -(self.signed_min() + one())
    }

    /// Divides signed constants. `adjust` is given the sign of what rounding toward zero lost.
    fn divide(&self, adjust: fn(i8) -> i8) -> Option<Folded> {
        self.compute(|a, b| {
            let overflows = *b == -one() && *a == self.signed_min();
            if b.is_zero() || overflows {
                return None;
            }
            let rest = a % b;
            let lost = if rest.is_zero() {
                0
            } else if rest.is_negative() == b.is_negative() {
                1
            } else {
                -1
            };
            Some(a / b + Int::from(adjust(lost)))
        })
    }

    fn shift_distance(&self, by: &Int) -> Option<u32> {
        // A negative number, read as unsigned, is never below the width.
        by.to().filter(|&by| by < self.width)
    }

    /// `(a * b) / b` is `a`, if the product did not wrap.
    fn undo_product(&self, promise: Overflow) -> Option<Value> {
        let product = self.lhs.defined_by::<MulIOp>(self.ir)?;
        partner_in::<MulIOp>(self.ir, self.lhs, self.rhs)
            .filter(|_| product.overflow(self.ir).flags.contains(promise))
    }

    /// Whether one operand is the other with each bit flipped.
    fn are_complements(&self) -> bool {
        let mask = self.either_way(|a, b| partner_in::<XOrIOp>(self.ir, a, b));
        mask.is_some_and(|mask| numbers::uniform(self.ir, mask.constant(self.ir)) == Some(-one()))
    }

    /// `op(a, a)` and `op(a, op(a, b))`, for an op that a repeated operand does not change.
    fn absorb(&self) -> Option<Value> {
        let name = self.op.op_name(self.ir);
        self.either_way(|a, b| {
            let inner = a.defining_op(self.ir).filter(|inner| inner.op_name(self.ir) == name);
            (a == b || inner?.operands(self.ir).any(|operand| operand == b)).then_some(a)
        })
    }
}

binary_folds! {
    AddIOp |it| it.compute(|a, b| Some(a + b)), it.lhs_if(it.right_is(0)),
        it.either_way(|a, b| operands_of::<SubIOp>(it.ir, a).filter(|sub| sub.1 == b).map(|sub| sub.0));
    SubIOp |it| it.compute(|a, b| Some(a - b)), it.lhs_if(it.right_is(0)), it.number_if(it.lhs == it.rhs, 0),
        partner_in::<AddIOp>(it.ir, it.lhs, it.rhs),
        operands_of::<SubIOp>(it.ir, it.rhs).filter(|sub| sub.0 == it.lhs).map(|sub| sub.1);
    MulIOp |it| it.compute(|a, b| Some(a * b)), it.lhs_if(it.right_is(1)), it.number_if(it.right_is(0), 0);

    DivSIOp |it| it.divide(|_| 0), it.lhs_if(it.right_is(1)), it.undo_product(Overflow::Nsw);
    CeilDivSIOp |it| it.divide(|lost| lost.max(0)), it.lhs_if(it.right_is(1));
    FloorDivSIOp |it| it.divide(|lost| lost.min(0)), it.lhs_if(it.right_is(1));
    RemSIOp |it| it.compute(|a, b| (!b.is_zero()).then(|| a % b)), it.number_if(it.right_is(1), 0);
    DivUIOp |it| it.compute_unsigned(|a, b| (!b.is_zero()).then(|| a / b)), it.lhs_if(it.right_is(1)),
        it.undo_product(Overflow::Nuw);
    CeilDivUIOp |it| it.compute_unsigned(|a, b| (!b.is_zero()).then(|| &(a + b - one()) / b)),
        it.lhs_if(it.right_is(1));
    RemUIOp |it| it.compute_unsigned(|a, b| (!b.is_zero()).then(|| a % b)), it.number_if(it.right_is(1), 0);

    ShLIOp |it| it.compute(|a, b| Some(a.clone() << it.shift_distance(b)?)), it.lhs_if(it.right_is(0));
    ShRSIOp |it| it.compute(|a, b| Some(a.clone() >> it.shift_distance(b)?)), it.lhs_if(it.right_is(0));
    ShRUIOp |it| it.compute_unsigned(|a, b| Some(a.clone() >> it.shift_distance(b)?)), it.lhs_if(it.right_is(0));

    AndIOp |it| it.compute(|a, b| Some(a & b)), it.lhs_if(it.right_is(-1)),
        it.number_if(it.right_is(0) || it.are_complements(), 0), it.absorb();
    OrIOp |it| it.compute(|a, b| Some(a | b)), it.lhs_if(it.right_is(0)),
        it.number_if(it.right_is(-1) || it.are_complements(), -1), it.absorb();
    XOrIOp |it| it.compute(|a, b| Some(a ^ b)), it.lhs_if(it.right_is(0)), it.number_if(it.lhs == it.rhs, 0),
        it.either_way(|a, b| partner_in::<XOrIOp>(it.ir, a, b));

    MaxSIOp |it| it.compute(|a, b| Some(a.max(b).clone())), it.lhs_if(it.right_is(it.signed_min())),
        it.number_if(it.right_is(it.signed_max()), it.signed_max()), it.absorb();
    MinSIOp |it| it.compute(|a, b| Some(a.min(b).clone())), it.lhs_if(it.right_is(it.signed_max())),
        it.number_if(it.right_is(it.signed_min()), it.signed_min()), it.absorb();
    MaxUIOp |it| it.compute_unsigned(|a, b| Some(a.max(b).clone())), it.lhs_if(it.right_is(0)),
        it.number_if(it.right_is(-1), -1), it.absorb();
    MinUIOp |it| it.compute_unsigned(|a, b| Some(a.min(b).clone())), it.lhs_if(it.right_is(-1)),
        it.number_if(it.right_is(0), 0), it.absorb();
}

impl Fold for AddUIExtendedOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let it = Binary::new(ir, **self, operands)?;
        let flag = self.overflow(ir).ty(ir);
        if it.right_is(0) {
            return Some(vec![it.lhs.into(), numbers::splat(ir, flag, 0)?.into()]);
        }
        let carry = |row: &[Int]| {
            let sum = numbers::unsigned(&row[0], it.width)? + numbers::unsigned(&row[1], it.width)?;
            Some(sum >> it.width)
        };
        Some(vec![
            it.compute(|a, b| Some(a + b))?,
            numbers::map(ir, flag, operands, &carry)?.into(),
        ])
    }
}

impl Fold for MulSIExtendedOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let it = Binary::new(ir, **self, operands)?;
        if let Some(zero) = it.number_if(it.right_is(0), 0) {
            return Some(vec![zero; 2]);
        }
        Some(vec![it.compute(|a, b| Some(a * b))?, it.compute(|a, b| Some((a * b) >> it.width))?])
    }
}

impl Fold for MulUIExtendedOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let it = Binary::new(ir, **self, operands)?;
        if let Some(zero) = it.number_if(it.right_is(0) || it.right_is(1), 0) {
            return Some(vec![it.lhs_if(it.right_is(1)).unwrap_or(zero), zero]);
        }
        Some(vec![
            it.compute(|a, b| Some(a * b))?,
            it.compute_unsigned(|a, b| Some((a * b) >> it.width))?,
        ])
    }
}
