//! The predicates of comparisons.

use std::cmp::Ordering;

use regionir::Keyword;
use regionir_ir::Int;

/// The relation that [`CmpIOp`](super::CmpIOp) tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
pub enum CmpIPredicate {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// Signed `<`.
    Slt,
    /// Signed `<=`.
    Sle,
    /// Signed `>`.
    Sgt,
    /// Signed `>=`.
    Sge,
    /// Unsigned `<`.
    Ult,
    /// Unsigned `<=`.
    Ule,
    /// Unsigned `>`.
    Ugt,
    /// Unsigned `>=`.
    Uge,
}

impl CmpIPredicate {
    /// The predicate that holds exactly when this one does not.
    #[doc(alias = "invertPredicate")]
    #[must_use]
    pub fn negated(self) -> Self {
        use CmpIPredicate::*;
        match self {
            Eq => Ne,
            Ne => Eq,
            Slt => Sge,
            Sle => Sgt,
            Sgt => Sle,
            Sge => Slt,
            Ult => Uge,
            Ule => Ugt,
            Ugt => Ule,
            Uge => Ult,
        }
    }

    /// The predicate that gives the same result on the operands in the other order.
    #[must_use]
    pub fn swapped(self) -> Self {
        use CmpIPredicate::*;
        match self {
            Eq | Ne => self,
            Slt => Sgt,
            Sle => Sge,
            Sgt => Slt,
            Sge => Sle,
            Ult => Ugt,
            Ule => Uge,
            Ugt => Ult,
            Uge => Ule,
        }
    }

    /// Evaluates the predicate on two integers of the same width, passed as signed values.
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        use CmpIPredicate::*;
        let order = match self {
            // Read as unsigned, the negative numbers come after the others.
            Ult | Ule | Ugt | Uge => (lhs.is_negative(), lhs).cmp(&(rhs.is_negative(), rhs)),
            _ => lhs.cmp(rhs),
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

/// The relation that [`CmpFOp`](super::CmpFOp) tests. If an operand is NaN, an *ordered* comparison
/// is false and an *unordered* one is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Keyword)]
pub enum CmpFPredicate {
    /// Never.
    False,
    /// Ordered `==`.
    Oeq,
    /// Ordered `>`.
    Ogt,
    /// Ordered `>=`.
    Oge,
    /// Ordered `<`.
    Olt,
    /// Ordered `<=`.
    Ole,
    /// Ordered `!=`.
    One,
    /// Neither is NaN.
    Ord,
    /// Unordered `==`.
    Ueq,
    /// Unordered `>`.
    Ugt,
    /// Unordered `>=`.
    Uge,
    /// Unordered `<`.
    Ult,
    /// Unordered `<=`.
    Ule,
    /// Unordered `!=`.
    Une,
    /// Either is NaN.
    Uno,
    /// Always.
    True,
}

impl CmpFPredicate {
    /// Evaluates the predicate on two floats that compare as `order`. `None` means that one is NaN.
    pub fn holds(self, order: Option<Ordering>) -> bool {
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
