//! Chains of integer ops whose result may be poison.

use super::types::Ty;
use super::writer::{Val, Writer, op, statement};

const OVERFLOW_FLAGS: [&str; 4] = [" overflow<nsw>", " overflow<nuw>", " overflow<nsw, nuw>", ""];

/// A kind of op in a chain.
#[derive(Clone, Copy)]
enum Kind {
    /// The op of this name, with overflow flags.
    Arithmetic(&'static str),
    Shift,
    Division,
    Cast,
    Bitwise,
    /// A choice between the value and `undef` or `poison`.
    Select,
}

/// Some kinds are listed twice, to be more likely.
const KINDS: [Kind; 10] = [
    Kind::Arithmetic("add"),
    Kind::Arithmetic("add"),
    Kind::Arithmetic("sub"),
    Kind::Arithmetic("mul"),
    Kind::Shift,
    Kind::Shift,
    Kind::Division,
    Kind::Cast,
    Kind::Bitwise,
    Kind::Select,
];

impl Writer<'_> {
    /// A few ops with flags that may make them poison. Only `@main` has them, and returns each chain
    /// as a result of its own, so that the poison hides nothing else.
    pub(super) fn add_risky_chain(&mut self) {
        let Some(result) = self.random.pick(&self.body.risky_results) else { return };
        let ty = self.integer_type().lane().clone();
        let mut value = self.value(&ty);
        let mut kind = self.choose(&KINDS);
        for _ in 0..=self.below(3) {
            // Patterns often join two ops of one kind.
            if self.one_in(2) {
                kind = self.choose(&KINDS);
            }
            value = self.risky_op(&value, kind);
        }
        let digest = self.digest(value);
        statement!(self, "llvm.store {digest}, {result} : i64, !llvm.ptr");
    }

    fn risky_op(&mut self, lhs: &Val, kind: Kind) -> Val {
        let ty = &lhs.ty;
        let &Ty::Int(width) = ty else { unreachable!("a chain holds integers") };
        let flags = self.choose(&OVERFLOW_FLAGS);
        match kind {
            Kind::Shift => {
                let amount = self.choose(&[1, 2, 0, width - 1, width]);
                let amount = self.int(ty, amount);
                match self.choose(&["shl", "lshr exact", "ashr exact", "lshr", "ashr"]) {
                    "shl" => op!(self, ty, "llvm.shl {lhs}, {amount}{flags} : {ty}"),
                    name => self.binary(name, lhs, &amount),
                }
            }
            Kind::Division if width <= 4 => self.risky_arithmetic("sub", lhs, flags),
            Kind::Division => {
                let name = self.choose(&["sdiv exact", "udiv exact"]);
                let divisor = self.choose(&[1, 2, 3, 4, -2]);
                self.with_constant(name, lhs, divisor)
            }
            Kind::Cast => {
                let to = &self.integer_type().lane().clone();
                match *to {
                    Ty::Int(narrow) if narrow < width => {
                        op!(self, to, "llvm.trunc {lhs}{flags} : {ty} to {to}")
                    }
                    Ty::Int(wide) if wide > width => {
                        let name = self.choose(&["zext nneg", "zext", "sext"]);
                        self.cast(name, lhs, to)
                    }
                    _ => op!(self, ty, "llvm.freeze {lhs} : {ty}"),
                }
            }
            Kind::Bitwise => {
                let rhs = self.operand(ty);
                let name = self.choose(&["or disjoint", "or", "and", "xor"]);
                self.binary(name, lhs, &rhs)
            }
            Kind::Select => {
                let condition = self.condition();
                let name = self.choose(&["undef", "poison"]);
                let other = op!(self, ty, "llvm.mlir.{name} : {ty}");
                self.select(&condition, lhs, &other)
            }
            Kind::Arithmetic(name) => self.risky_arithmetic(name, lhs, flags),
        }
    }

    fn risky_arithmetic(&mut self, name: &str, lhs: &Val, flags: &str) -> Val {
        let ty = &lhs.ty;
        let rhs = if self.one_in(3) { self.value(ty) } else { self.constant(ty) };
        let result = op!(self, ty, "llvm.{name} {lhs}, {rhs}{flags} : {ty}");
        // The same op without its flags is not poison.
        if self.one_in(3) { self.binary(name, lhs, &rhs) } else { result }
    }
}
