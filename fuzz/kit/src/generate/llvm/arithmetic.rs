//! The statements that compute with numbers, vectors and aggregates. None gives poison.

use super::types::{I1, I32, Ty, list};
use super::writer::{Val, Writer, op};

impl Writer<'_> {
    pub(super) fn add_arithmetic(&mut self) {
        let ty = self.scalar_type();
        let lhs = self.value(&ty);
        let result = match *ty.lane() {
            _ if self.one_in(6) => {
                let condition =
                    if self.one_in(2) { self.comparison(&ty) } else { self.condition() };
                let otherwise = self.operand(&ty);
                self.select(&condition, &lhs, &otherwise)
            }
            Ty::Int(width) => self.integer_op(&lhs, width),
            _ => self.float_op(&lhs),
        };
        self.offer(result);
    }

    fn integer_op(&mut self, lhs: &Val, width: u32) -> Val {
        let ty = &lhs.ty;
        let rhs = self.operand(ty);
        match self.below(10) {
            6 | 7 if width > 2 => {
                let name = self.choose(&["shl", "lshr", "ashr"]);
                if self.one_in(2) {
                    let amount = self.below(width.into());
                    return self.with_constant(name, lhs, amount);
                }
                let amount = self.with_constant("urem", &rhs, width);
                self.binary(name, lhs, &amount)
            }
            8 if width > 2 => {
                // The divisor is neither 0 nor -1.
                let odd = self.with_constant("or", &rhs, 1);
                let divisor = self.with_constant("and", &odd, -3);
                let name = self.choose(&["sdiv", "udiv", "srem", "urem"]);
                self.binary(name, lhs, &divisor)
            }
            9 if width < 32 => {
                // C computes in `int`, where these flags hold.
                let wide = ty.with_lane(I32);
                let operands = [lhs, &rhs].map(|operand| self.cast("zext", operand, &wide));
                let sum =
                    op!(self, &wide, "llvm.add {} overflow<nsw, nuw> : {wide}", list(&operands));
                self.cast("trunc", &sum, ty)
            }
            _ => {
                let name = self.choose(&["add", "sub", "mul", "and", "or", "xor"]);
                if self.one_in(4) {
                    self.binary(name, &rhs, lhs)
                } else {
                    self.binary(name, lhs, &rhs)
                }
            }
        }
    }

    fn float_op(&mut self, lhs: &Val) -> Val {
        let ty = &lhs.ty;
        match self.below(8) {
            5 => op!(self, ty, "llvm.fneg {lhs} : {ty}"),
            6 => {
                let name = self.choose(&["fabs", "floor", "ceil", "trunc", "round", "roundeven"]);
                self.intrinsic(name, &[lhs], "", ty)
            }
            7 => {
                let name = self.choose(&["maximum", "minimum"]);
                let rhs = self.operand(ty);
                self.intrinsic(name, &[lhs, &rhs], "", ty)
            }
            _ => {
                let name = self.choose(&["fadd", "fsub", "fmul", "fdiv"]);
                let rhs = self.operand(ty);
                self.binary(name, lhs, &rhs)
            }
        }
    }

    pub(super) fn add_integer_intrinsic(&mut self) {
        let ty = &self.integer_type().lane().clone();
        let lhs = &self.value(ty);
        let result = match self.below(8) {
            0 => self.intrinsic("abs", &[lhs], "<{is_int_min_poison = false}>", ty),
            1 => {
                let name = self.choose(&["ctlz", "cttz"]);
                self.intrinsic(name, &[lhs], "<{is_zero_poison = false}>", ty)
            }
            2 => {
                let can_swap = matches!(ty, Ty::Int(width) if width % 16 == 0);
                let name =
                    self.choose(&["ctpop", "bitreverse", if can_swap { "bswap" } else { "ctpop" }]);
                self.intrinsic(name, &[lhs], "", ty)
            }
            3 => {
                let name = self.choose(&["fshl", "fshr"]);
                let low = self.value(ty);
                let amount = self.operand(ty);
                self.intrinsic(name, &[lhs, &low, &amount], "", ty)
            }
            4 => {
                let name = self.choose(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]);
                let rhs = self.operand(ty);
                let pair = Ty::structure([ty.clone(), I1]);
                let pair =
                    self.intrinsic(&format!("{name}.with.overflow"), &[lhs, &rhs], "", &pair);
                let overflows = self.extract(&pair, 1);
                self.offer(overflows);
                self.extract(&pair, 0)
            }
            5 => op!(self, ty, "llvm.freeze {lhs} : {ty}"),
            _ => {
                let name = self.choose(&[
                    "smax", "smin", "umax", "umin", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat",
                ]);
                let rhs = self.operand(ty);
                self.intrinsic(name, &[lhs, &rhs], "", ty)
            }
        };
        self.offer(result);
    }

    /// Takes a struct, an array or a vector apart, or changes a member of one.
    pub(super) fn add_aggregate_op(&mut self) {
        let ty = &self.any_type();
        let input = self.value(ty);
        let result = match ty {
            Ty::Vector(_, count) => {
                let other = self.value(ty);
                let mask = list((0..*count).map(|_| self.below(2 * count)));
                op!(self, ty, "llvm.shufflevector {input}, {other} [{mask}] : {ty}")
            }
            _ if ty.is_aggregate() => {
                let members = ty.members();
                let index = self.below(members.len() as u64) as usize;
                if self.one_in(2) {
                    self.extract(&input, index)
                } else {
                    let member = self.value(&members[index].1);
                    op!(self, ty, "llvm.insertvalue {member}, {input}[{index}] : {ty}")
                }
            }
            _ => {
                let other = self.scalar_type();
                self.convert(input, &other)
            }
        };
        self.offer(result);
    }
}
