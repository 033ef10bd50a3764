//! Constants, conversions and single ops. No value that this file finds or makes is poison.

use regionir::prelude::Int;

use super::types::{I1, I32, I64, Ty, list};
use super::writer::{Val, Writer, op, statement};
use crate::generate::feature::Feature;

const INT_PREDICATES: [&str; 10] =
    ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLOAT_PREDICATES: [&str; 16] = [
    "olt", "oeq", "ogt", "oge", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une",
    "uno", "_true", "_false",
];

/// # Constants
impl Writer<'_> {
    /// `number`, in each lane of `ty`.
    pub(super) fn int(&mut self, ty: &Ty, number: impl Into<Int>) -> Val {
        let &Ty::Int(width) = ty.lane() else { unreachable!("'{ty}' holds integers") };
        self.constant_of(ty, &number.into().wrap_signed(width).to_string())
    }

    fn constant_of(&mut self, ty: &Ty, literal: &str) -> Val {
        match ty {
            Ty::Vector(..) => op!(self, ty, "llvm.mlir.constant(dense<{literal}> : {ty}) : {ty}"),
            _ => op!(self, ty, "llvm.mlir.constant({literal} : {ty}) : {ty}"),
        }
    }

    /// The text of a random number of the scalar type `ty`.
    pub(super) fn literal(&mut self, ty: &Ty) -> String {
        let kind = self.below(if self.has(Feature::EdgeCases) { 8 } else { 5 });
        let width = match *ty {
            Ty::Int(width) => width,
            Ty::Float(32) if kind == 7 => {
                return self.choose(&["0x7F800000", "0xFF800000", "0x00000001"]).into();
            }
            _ => {
                return self
                    .choose(&["1.0", "0.0", "-0.0", "-1.0", "2.0", "0.5", "-2.5", "0.1", "1.0e10"])
                    .into();
            }
        };
        let bit = Int::from(1) << self.below(width.into()) as u32;
        let number = match kind {
            0..4 => self.choose(&[0, 1, 1, -1, 2, 3, 7, 100]).into(),
            4 => bit,
            5 => bit - Int::from(1),
            6 => (Int::from(1) << (width - 1)) - Int::from(self.below(2)),
            _ => self.random.bits(64).into(),
        };
        number.wrap_signed(width).to_string()
    }

    pub(super) fn constant(&mut self, ty: &Ty) -> Val {
        if ty.is_aggregate() || self.one_in(16) {
            return op!(self, ty, "llvm.mlir.zero : {ty}");
        }
        let literal = match ty {
            Ty::Vector(lane, count) if self.one_in(2) => {
                format!("[{}]", list((0..*count).map(|_| self.literal(lane))))
            }
            _ => self.literal(ty.lane()),
        };
        self.constant_of(ty, &literal)
    }
}

/// # Finding values
impl Writer<'_> {
    /// A recent value that `accept` accepts, preferably one without a use.
    fn recent(&mut self, accept: impl Fn(&Ty) -> bool) -> Option<Val> {
        const MAX_CANDIDATES: usize = 6;
        let values = &self.body.scope.values;
        let indices = (0..values.len()).rev().filter(|&index| accept(&values[index].0.ty));
        let mut indices: Vec<_> = indices.take(MAX_CANDIDATES).collect();
        indices.extend(indices.clone().into_iter().filter(|&index| !values[index].1));
        let (value, is_used) = &mut self.body.scope.values[self.random.pick(&indices)?];
        *is_used = true;
        Some(value.clone())
    }

    /// An earlier value of type `ty`, or a new one.
    pub(super) fn value(&mut self, ty: &Ty) -> Val {
        let found = match self.below(8) {
            0..5 => self.recent(|other| other == ty),
            5 | 6 => self.place_of(ty, |_| true).map(|place| self.load(&place)),
            _ => return self.constant(ty),
        };
        if let Some(found) = found {
            return found;
        }
        if ty.is_aggregate() {
            return self.build_aggregate(ty);
        }
        match self.recent(|other| !other.is_aggregate()) {
            Some(other) => self.convert(other, ty),
            None => self.constant(ty),
        }
    }

    /// A value of type `ty` that is a constant one time in three.
    pub(super) fn operand(&mut self, ty: &Ty) -> Val {
        if self.one_in(3) { self.constant(ty) } else { self.value(ty) }
    }

    pub(super) fn build_aggregate(&mut self, ty: &Ty) -> Val {
        let start = self.choose(&["undef", "poison", "zero"]);
        let mut aggregate = op!(self, ty, "llvm.mlir.{start} : {ty}");
        for (index, (_, member)) in ty.members().iter().enumerate() {
            if start != "zero" || self.one_in(2) {
                let value = self.value(member);
                aggregate = op!(self, ty, "llvm.insertvalue {value}, {aggregate}[{index}] : {ty}");
            }
        }
        aggregate
    }

    /// An integer of type `ty` that is below `count`, and is not a constant.
    pub(super) fn index_below(&mut self, ty: &Ty, count: u64) -> Val {
        let value = self.value(ty);
        if count.is_power_of_two() {
            return self.with_constant("and", &value, count - 1);
        }
        self.with_constant("urem", &value, count)
    }

    pub(super) fn condition(&mut self) -> Val {
        if self.one_in(12) {
            return self.value(&I1);
        }
        let ty = self.scalar_type().lane().clone();
        self.comparison(&ty)
    }

    pub(super) fn comparison(&mut self, ty: &Ty) -> Val {
        let lhs = self.value(ty);
        let rhs = self.operand(ty);
        let is_float = matches!(ty.lane(), Ty::Float(_));
        let predicate =
            if is_float { self.choose(&FLOAT_PREDICATES) } else { self.choose(&INT_PREDICATES) };
        self.compare(predicate, &lhs, &rhs)
    }
}

/// # Single ops
impl Writer<'_> {
    pub(super) fn binary(&mut self, name: &str, lhs: &Val, rhs: &Val) -> Val {
        op!(self, &lhs.ty, "llvm.{name} {lhs}, {rhs} : {}", lhs.ty)
    }

    pub(super) fn with_constant(&mut self, name: &str, lhs: &Val, number: impl Into<Int>) -> Val {
        let rhs = self.int(&lhs.ty, number);
        self.binary(name, lhs, &rhs)
    }

    pub(super) fn compare(&mut self, predicate: &str, lhs: &Val, rhs: &Val) -> Val {
        let name = if matches!(lhs.ty.lane(), Ty::Float(_)) { "fcmp" } else { "icmp" };
        op!(self, &lhs.ty.with_lane(I1), "llvm.{name} \"{predicate}\" {lhs}, {rhs} : {}", lhs.ty)
    }

    pub(super) fn select(&mut self, condition: &Val, chosen: &Val, otherwise: &Val) -> Val {
        op!(
            self,
            &chosen.ty,
            "llvm.select {condition}, {chosen}, {otherwise} : {}, {}",
            condition.ty,
            chosen.ty
        )
    }

    pub(super) fn cast(&mut self, name: &str, value: &Val, ty: &Ty) -> Val {
        op!(self, ty, "llvm.{name} {value} : {} to {ty}", value.ty)
    }

    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        operands: &[&Val],
        properties: &str,
        ty: &Ty,
    ) -> Val {
        let types = list(operands.iter().map(|operand| &operand.ty));
        op!(self, ty, "\"llvm.intr.{name}\"({}) {properties} : ({types}) -> {ty}", list(operands))
    }

    pub(super) fn extract(&mut self, aggregate: &Val, index: usize) -> Val {
        let (_, ty) = &aggregate.ty.members()[index];
        op!(self, ty, "llvm.extractvalue {aggregate}[{index}] : {}", aggregate.ty)
    }

    /// A value of the scalar or vector type `ty` that depends on `value`.
    pub(super) fn convert(&mut self, value: Val, ty: &Ty) -> Val {
        match (&value.ty, ty) {
            (from, to) if from == to => value,
            (Ty::Vector(lane, count), _) => {
                let index = self.below(*count);
                let index = self.int(&I32, index);
                let lane =
                    op!(self, lane, "llvm.extractelement {value}[{index} : i32] : {}", value.ty);
                self.convert(lane, ty)
            }
            (_, Ty::Vector(lane, count)) => {
                let lane = self.convert(value, lane);
                let vector = self.constant(ty);
                let index = self.below(*count);
                let index = self.int(&I32, index);
                op!(self, ty, "llvm.insertelement {lane}, {vector}[{index} : i32] : {ty}")
            }
            (Ty::Int(from), Ty::Int(to)) => {
                let name = if from > to { "trunc" } else { self.choose(&["sext", "zext"]) };
                self.cast(name, &value, ty)
            }
            (Ty::Int(_), _) => {
                let name = self.choose(&["sitofp", "uitofp"]);
                self.cast(name, &value, ty)
            }
            (Ty::Float(from), Ty::Float(to)) => {
                self.cast(if from > to { "fptrunc" } else { "fpext" }, &value, ty)
            }
            _ => {
                // The conversion is poison where it is not selected.
                let magnitude = self.intrinsic("fabs", &[&value], "", &value.ty);
                let limit = self.constant_of(&value.ty, "2.0e9");
                let fits = self.compare("olt", &magnitude, &limit);
                let is_signed = self.one_in(2);
                let number = if is_signed {
                    self.cast("fptosi", &value, &I32)
                } else {
                    self.cast("fptoui", &magnitude, &I32)
                };
                let zero = self.int(&I32, 0);
                let number = self.select(&fits, &number, &zero);
                self.convert(number, ty)
            }
        }
    }

    /// An `i64` that depends on all the bits of `value`.
    pub(super) fn digest(&mut self, value: Val) -> Val {
        match value.ty {
            Ty::Int(65..) => {
                let high = self.with_constant("lshr", &value, 64);
                let mixed = self.binary("xor", &value, &high);
                self.convert(mixed, &I64)
            }
            Ty::Int(_) => self.convert(value, &I64),
            Ty::Array(..) | Ty::Struct { .. } => {
                let index = self.below(value.ty.members().len() as u64);
                let member = self.extract(&value, index as usize);
                self.digest(member)
            }
            _ => {
                let mut value = value;
                // The bits of a NaN are not specified.
                if matches!(value.ty.lane(), Ty::Float(_)) {
                    let is_number = self.compare("ord", &value, &value);
                    let otherwise = self.constant_of(&value.ty, "7.0");
                    value = self.select(&is_number, &value, &otherwise);
                }
                let bits = self.cast("bitcast", &value, &Ty::Int(value.ty.size() as u32 * 8));
                self.digest(bits)
            }
        }
    }

    /// Folds `values` into the checksum.
    pub(super) fn observe(&mut self, values: Vec<Val>) {
        let Some(address) = self.body.checksum.clone().filter(|_| !values.is_empty()) else {
            return;
        };
        let mut checksum = op!(self, &I64, "llvm.load {address} : !llvm.ptr -> i64");
        let factor = self.int(&I64, 31);
        for value in values {
            let digest = self.digest(value);
            let scaled = self.binary("mul", &checksum, &factor);
            checksum = self.binary("add", &scaled, &digest);
        }
        statement!(self, "llvm.store {checksum}, {address} : i64, !llvm.ptr");
    }
}
