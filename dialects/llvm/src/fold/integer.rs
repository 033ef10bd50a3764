//! Folds of ops on two integers, and when a division can be speculated.

use regionir::dialects::arith::evaluate::{self, IntegerOperator};
use regionir::prelude::*;

use super::constants::{self, number_width, splat, typed, uniform};
use crate::ops::{
    AShrOp, AddOp, AndOp, LShrOp, MulOp, OrOp, SDivOp, SRemOp, ShlOp, SubOp, UDivOp, URemOp, XOrOp,
};

/// The number with every bit set.
const ALL_ONES: i32 = -1;

/// Implements `Fold` for each op, from its operator and a function that tries its identities.
macro_rules! folds {
    ($($name:ident $operator:ident |$op:ident| $identities:expr;)*) => {$(
        impl Fold for $name {
            fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
                let $op = Binary::new(ir, **self, operands)?;
                let rule = |pair: &[Int]| IntegerOperator::$operator.apply(&pair[0], &pair[1], $op.width);
                Some(vec![constants::evaluate(ir, **self, operands, rule).or_else(|| $identities)?])
            }
        }
    )*};
}

folds! {
    AddOp Add |op| op.identity(0).or_else(|| op.add_undoes_sub());
    SubOp Sub |op| op.identity(0).or_else(|| op.cancels()).or_else(|| op.undoes::<AddOp>());
    MulOp Mul |op| op.identity(1).or_else(|| op.absorbing(0));
    UDivOp DivUnsigned |op| op.identity(1);
    SDivOp DivSigned |op| op.identity(1);
    URemOp RemUnsigned |op| op.zero_if(op.rhs_is(1));
    SRemOp RemSigned |op| op.zero_if(op.rhs_is(1));
    ShlOp ShiftLeft |op| op.identity(0);
    LShrOp ShiftRightUnsigned |op| op.identity(0);
    AShrOp ShiftRightSigned |op| op.identity(0);
    AndOp And |op| op.identity(ALL_ONES).or_else(|| op.absorbing(0)).or_else(|| op.idempotent());
    OrOp Or |op| op.identity(0).or_else(|| op.absorbing(ALL_ONES)).or_else(|| op.idempotent());
    XOrOp Xor |op| op.identity(0).or_else(|| op.cancels()).or_else(|| op.undoes::<XOrOp>());
}

/// An op that is being folded. If it is commutative and only one operand is constant, that operand
/// is `rhs`.
struct Binary<'a> {
    ir: &'a Ir,
    op: Op,
    lhs: Value,
    rhs: Value,
    /// The number in `rhs`, if that is a scalar or splat constant.
    rhs_number: Option<Int>,
    width: u32,
}

impl<'a> Binary<'a> {
    fn new(ir: &'a Ir, op: Op, operands: &[Option<Attr>]) -> Option<Self> {
        let is_swapped = matches!(operands, [Some(_), None]) && op.has(ir, Traits::COMMUTATIVE);
        let rhs_index = usize::from(!is_swapped);
        let rhs = op.operands(ir).get(rhs_index)?;
        Some(Self {
            ir,
            op,
            lhs: op.operands(ir).get(1 - rhs_index)?,
            rhs,
            rhs_number: uniform(ir, op, *operands.get(rhs_index)?, rhs.ty(ir)),
            width: number_width(ir, rhs.ty(ir))?,
        })
    }

    fn rhs_is(&self, number: i32) -> bool {
        self.rhs_number
            .as_ref()
            .is_some_and(|rhs| *rhs == Int::from(number).wrap_signed(self.width))
    }

    fn zero_if(&self, condition: bool) -> Option<Folded> {
        if !condition {
            return None;
        }
        splat(self.ir, self.op, self.lhs.ty(self.ir), 0).map(Folded::from)
    }

    /// `op(x, number)` is `x`.
    fn identity(&self, number: i32) -> Option<Folded> {
        self.rhs_is(number).then_some(self.lhs.into())
    }

    /// `op(x, number)` is `number`.
    fn absorbing(&self, number: i32) -> Option<Folded> {
        self.rhs_is(number).then_some(self.rhs.into())
    }

    /// `op(x, x)` is 0.
    fn cancels(&self) -> Option<Folded> {
        self.zero_if(self.lhs == self.rhs)
    }

    /// `op(x, x)` is `x`.
    fn idempotent(&self) -> Option<Folded> {
        (self.lhs == self.rhs).then_some(self.lhs.into())
    }

    /// `op(O(x, y), y)` and `op(O(y, x), y)` are `x`.
    fn undoes<O: DeclaredOp>(&self) -> Option<Folded> {
        let inner: Op = self.lhs.defined_by::<O>(self.ir)?.into();
        let position = inner.operands(self.ir).position(|operand| operand == self.rhs)?;
        Some(inner.operand_at(self.ir, 1 - position).into())
    }

    /// `(x - y) + y` and `y + (x - y)` are `x`.
    fn add_undoes_sub(&self) -> Option<Folded> {
        let minuend = |difference: Value, addend| {
            let sub = difference.defined_by::<SubOp>(self.ir)?;
            (sub.rhs(self.ir) == addend).then(|| sub.lhs(self.ir).into())
        };
        minuend(self.lhs, self.rhs).or_else(|| minuend(self.rhs, self.lhs))
    }
}

/// Implements `Speculation` for each division, from the divisors that can make it undefined.
macro_rules! divisions {
    ($($name:ident $refused:expr;)*) => {$(
        impl Speculation for $name {
            fn is_speculatable(&self, ir: &Ir) -> bool {
                let divisor = self.rhs(ir);
                let constant = typed(ir, **self, divisor.constant(ir), divisor.ty(ir));
                let is_safe = |number: &Int| !$refused.map(Int::from).contains(number);
                evaluate::all(ir, **self, constant, is_safe)
            }
        }
    )*};
}

divisions! {
    UDivOp [0];
    URemOp [0];
    SDivOp [0, -1];
    SRemOp [0, -1];
}
