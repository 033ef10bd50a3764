//! Folds of comparisons and of `arith.select`.

use std::cmp::Ordering;

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Int, Ir, Value};
use rustc_apfloat::Float as _;

use super::float::quad;
use super::{Binary, binary_folds, input_of};
use crate::arith::*;

impl CmpIPredicate {
    /// Whether it holds of two integers of one width, which are given as signed.
    fn holds(self, a: &Int, b: &Int) -> bool {
        use CmpIPredicate::*;
        let order = match self {
            // Read as unsigned, the negative numbers come after the others.
            Ult | Ule | Ugt | Uge => (a.is_negative(), a).cmp(&(b.is_negative(), b)),
            _ => a.cmp(b),
        };
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sle | Ule => order.is_le(),
            Sgt | Ugt => order.is_gt(),
            Sge | Uge => order.is_ge(),
        }
    }
}

impl CmpFPredicate {
    /// Whether it holds of two floats in this order, or in none.
    pub(in crate::arith) fn holds(self, order: Option<Ordering>) -> bool {
        use CmpFPredicate::*;
        match order {
            Some(Ordering::Less) => matches!(self, Olt | Ole | One | Ord | Ult | Ule | Une | True),
            Some(Ordering::Equal) => matches!(self, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
            Some(Ordering::Greater) => {
                matches!(self, Ogt | Oge | One | Ord | Ugt | Uge | Une | True)
            }
            None => matches!(self, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
        }
    }
}

impl Binary<'_> {
    fn compare_ints(&self) -> Option<Folded> {
        let ir = self.ir;
        let predicate = self.op.cast::<CmpIOp>(self.ir)?.predicate(self.ir);
        if self.lhs == self.rhs {
            return self.number_if(true, predicate.holds(&Int::ZERO, &Int::ZERO));
        }
        if let Some(constant) = self.compute(|a, b| Some(predicate.holds(a, b).into())) {
            return Some(constant);
        }
        // A truth value, widened or not, may be compared only to get it back.
        let (truth, when_true) =
            match (input_of::<ExtUIOp>(ir, self.lhs), input_of::<ExtSIOp>(ir, self.lhs)) {
                (Some(input), _) => (input, 1),
                (_, input) => (input.unwrap_or(self.lhs), -1),
            };
        let right = self.right.as_ref().filter(|_| truth.ty(ir) == self.ty())?;
        match [0, when_true].map(|left| predicate.holds(&left.into(), right)) {
            [false, true] => Some(truth.into()),
            [if_false, if_true] => self.number_if(if_false == if_true, if_true),
        }
    }

    fn compare_floats(&self) -> Option<Folded> {
        let predicate = self.op.cast::<CmpFOp>(self.ir)?.predicate(self.ir);
        let is_nan = |bits: &Int| self.float(bits).is_some_and(|float| quad(float).is_nan());
        let is_decided = matches!(predicate, CmpFPredicate::False | CmpFPredicate::True)
            || self.constants.iter().any(|&constant| numbers::all(self.ir, constant, is_nan));
        self.number_if(is_decided, predicate.holds(None)).or_else(|| {
            self.compute(|a, b| {
                Some(
                    predicate.holds(quad(self.float(a)?).partial_cmp(&quad(self.float(b)?))).into(),
                )
            })
        })
    }
}

binary_folds! {
    CmpIOp |it| it.compare_ints();
    CmpFOp |it| it.compare_floats();
}

impl SelectOp {
    /// Choosing between two values by whether they are equal always gives the same one.
    fn decided_by_equality(self, ir: &Ir) -> Option<Value> {
        let compare = self.condition(ir).defined_by::<CmpIOp>(ir)?;
        let yes = self.true_value(ir);
        let no = self.false_value(ir);
        match compare.predicate(ir) {
            _ if ![(yes, no), (no, yes)].contains(&(compare.lhs(ir), compare.rhs(ir))) => None,
            CmpIPredicate::Eq => Some(no),
            CmpIPredicate::Ne => Some(yes),
            _ => None,
        }
    }
}

impl Fold for SelectOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let &[condition, if_true, if_false] = operands else { return None };
        let test = self.condition(ir);
        let yes = self.true_value(ir);
        let no = self.false_value(ir);
        let is_set = |constant| numbers::uniform(ir, constant).map(|number| !number.is_zero());
        // An arm that is the condition itself is known whenever it is chosen.
        let truths = || {
            let truth =
                |arm, constant, holds| if arm == test { Some(holds) } else { is_set(constant) };
            truth(yes, if_true, true)
                .zip(truth(no, if_false, false))
                .filter(|_| test.ty(ir) == yes.ty(ir))
        };
        let folded = match (is_set(condition), truths()) {
            (Some(holds), _) => Folded::Value(if holds { yes } else { no }),
            _ if yes == no => yes.into(),
            _ if if_true.is_some() && if_true == if_false => if_true?.into(),
            (_, Some((true, false))) => test.into(),
            (_, Some((always, again))) if always == again => {
                numbers::splat(ir, test.ty(ir), always)?.into()
            }
            _ => match self.decided_by_equality(ir) {
                Some(value) => value.into(),
                None => {
                    let pick = |row: &[Int]| Some(row[1 + usize::from(row[0].is_zero())].clone());
                    numbers::map(ir, yes.ty(ir), operands, &pick)?.into()
                }
            },
        };
        Some(vec![folded])
    }
}
