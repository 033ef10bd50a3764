//! Folds of comparisons, `select` and `freeze`.

use regionir::dialects::arith::{CmpFPredicate, CmpIPredicate, evaluate};
use regionir::prelude::*;

use super::constants::{self, poison, splat, typed, uniform};
use crate::attrs::{FCmpPredicate, ICmpPredicate, PoisonAttr, UndefAttr, ZeroAttr};
use crate::ops::{FCmpOp, FreezeOp, ICmpOp, SExtOp, SelectOp, ZExtOp};

/// Converts a predicate to the one of the same name in `arith`, which can evaluate it.
macro_rules! same_variant {
    ($value:expr, $from:ident => $to:ident: $($variant:ident)*) => {
        match $value { $($from::$variant => $to::$variant),* }
    };
}

impl Fold for ICmpOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let &[lhs, rhs] = operands else { return None };
        let is_null = |constant: Option<Attr>| constant.is_some_and(|attr| attr.is::<ZeroAttr>(ir));
        let are_equal = self.lhs(ir) == self.rhs(ir) || (is_null(lhs) && is_null(rhs));
        if !are_equal && lhs.is_none() && rhs.is_none() {
            return None;
        }
        let predicate = same_variant!(self.predicate(ir), ICmpPredicate => CmpIPredicate:
            Eq Ne Slt Sle Sgt Sge Ult Ule Ugt Uge);
        let folded = if are_equal {
            let holds = predicate.holds(&Int::ZERO, &Int::ZERO);
            splat(ir, **self, self.res(ir).ty(ir), holds)?.into()
        } else {
            let rule = |pair: &[Int]| Some(predicate.holds(&pair[0], &pair[1]).into());
            constants::evaluate(ir, **self, operands, rule)
                .or_else(|| compare_bool_with_constant(ir, *self, predicate, rhs))?
        };
        Some(vec![folded])
    }
}

/// Folds a comparison of an `i1` value `x`, or of an extension of `x`, with the constant `rhs`. It
/// folds to `x` if the result always equals `x`, and to a constant if the result does not depend
/// on `x`.
fn compare_bool_with_constant(
    ir: &Ir,
    op: ICmpOp,
    predicate: CmpIPredicate,
    rhs: Option<Attr>,
) -> Option<Folded> {
    let lhs = op.lhs(ir);
    let (bit, lhs_when_set) = match lhs.defined_by::<ZExtOp>(ir) {
        Some(extension) => (extension.arg(ir), 1),
        None => (lhs.defined_by::<SExtOp>(ir).map_or(lhs, |extension| extension.arg(ir)), -1),
    };
    let result_type = op.res(ir).ty(ir);
    if bit.ty(ir) != result_type {
        return None;
    }
    let rhs = uniform(ir, *op, rhs, lhs.ty(ir))?;
    match (predicate.holds(&Int::ZERO, &rhs), predicate.holds(&Int::from(lhs_when_set), &rhs)) {
        (false, true) => Some(bit.into()),
        (true, false) => None,
        (always, _) => splat(ir, *op, result_type, always).map(Folded::from),
    }
}

impl Fold for FCmpOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let predicate = same_variant!(self.predicate(ir), FCmpPredicate => CmpFPredicate:
            False Oeq Ogt Oge Olt Ole One Ord Ueq Ugt Uge Ult Ule Une Uno True);
        if matches!(predicate, CmpFPredicate::False | CmpFPredicate::True) {
            return Some(vec![
                splat(ir, **self, self.res(ir).ty(ir), predicate.holds(None))?.into(),
            ]);
        }
        let decode = |bits: &Int| evaluate::decode(ir, self.lhs(ir).ty(ir), bits);
        let rule = |pair: &[Int]| {
            let order = evaluate::compare_floats(decode(&pair[0])?, decode(&pair[1])?);
            Some(predicate.holds(order).into())
        };
        Some(vec![constants::evaluate(ir, **self, operands, rule)?])
    }
}

impl Fold for SelectOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let &[known_condition, known_true, known_false] = operands else { return None };
        if let Some(poison) = poison(ir, &[known_condition]) {
            return Some(vec![poison]);
        }
        let condition = self.condition(ir);
        let if_true = self.true_value(ir);
        let if_false = self.false_value(ir);
        let is_set = |constant| Some(!uniform(ir, **self, constant, condition.ty(ir))?.is_zero());
        // An `undef` arm cannot be dropped like a poison one: the other arm might be poison.
        let is_poison = |constant| poison(ir, &[constant]).is_some();
        let picked = if let Some(is_true) = is_set(known_condition) {
            if is_true { if_true } else { if_false }
        } else if if_true == if_false || is_poison(known_false) {
            if_true
        } else if is_poison(known_true) {
            if_false
        } else if condition.ty(ir) == if_true.ty(ir) && is_set(known_true)? && !is_set(known_false)?
        {
            condition
        } else {
            return None;
        };
        Some(vec![picked.into()])
    }
}

impl Fold for FreezeOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let input = self.val(ir);
        let Some(constant) = *operands.first()? else {
            return input.defined_by::<Self>(ir).map(|_| vec![input.into()]);
        };
        let ty = input.ty(ir);
        if constant.is::<UndefAttr>(ir) || constant.is::<PoisonAttr>(ir) {
            let zero = splat(ir, **self, ty, 0).unwrap_or_else(|| ZeroAttr.to_attr(ir));
            return Some(vec![zero.into()]);
        }
        let is_defined = constant.is::<ZeroAttr>(ir)
            || constant.as_symbol_ref(ir).is_some()
            || typed(ir, **self, Some(constant), ty).is_some();
        is_defined.then(|| vec![input.into()])
    }
}
