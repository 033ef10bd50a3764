//! Which code each op of the dialect gets.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use regionir::prelude::*;
use regionir_llvm::{
    AddressOfOp, BlockAddressOp, CallIntrinsicOp, ConstantOp, DSOLocalEquivalentOp, FCmpOp,
    FCmpPredicate, ICmpOp, ICmpPredicate,
};
use smallvec::{SmallVec, smallvec};

use super::signature::Signature;
use super::translator::Expected::{Float, Int, LikeFirst};
use super::translator::{Scalars, Translator, wrong_types};
use crate::data::block_address;
use crate::emit::Sign::{Signed, Unsigned};
use crate::emit::{Emitter, Kind, MathFunction, Scalar};
use crate::refusal::{Attempt, invalid, unsupported};

/// `op` as the op that its name says it is.
fn typed<O: DeclaredOp>(ir: &Ir, op: Op) -> O {
    op.cast(ir).expect("the dialect declares the op of this name")
}

impl Translator<'_> {
    /// `signature` is that of the function that holds `op`.
    pub(super) fn op(&mut self, op: Op, signature: &Signature) -> Attempt<()> {
        let ir = self.ir;
        let Some(name) = op.name(ir).strip_prefix("llvm.") else {
            return invalid("it is not in the llvm dialect");
        };
        match name {
            "store" => return self.store(typed(ir, op)),
            "mlir.constant" | "mlir.zero" | "mlir.undef" | "mlir.poison" if !op.is_used(ir) => {}
            "getelementptr" => return self.element_address(typed(ir, op)),
            "alloca" => return self.allocate(typed(ir, op)),
            "mlir.addressof" => {
                return self.define_address(op, typed::<AddressOfOp>(ir, op).global_name(ir));
            }
            "dso_local_equivalent" => {
                let name = typed::<DSOLocalEquivalentOp>(ir, op).function_name(ir);
                return self.define_address(op, name);
            }
            "insertvalue" => return self.insert_value(typed(ir, op)),
            "br" => return self.jump(op.successor_at(ir, 0), op.operands(ir)),
            "cond_br" => return self.branch(typed(ir, op)),
            "switch" => return self.switch(typed(ir, op)),
            "indirectbr" => return self.branch_indirectly(typed(ir, op)),
            "return" => self.leave(signature, op.operands(ir).get(0)),
            "unreachable" => self.e.trap(),
            "fence" => _ = self.e.ins().fence(),
            "blocktag" => {}
            "invoke" | "landingpad" | "resume" => return unsupported("exceptions"),
            "inline_asm" => return unsupported("inline assembly"),
            // Only an op that the dialect does not declare can have these.
            _ if op.next_op(ir).is_none() || op.results(ir).len() > 1 => {
                return invalid("the llvm dialect has no such op");
            }
            _ => {
                let scalars = self.value_op(op, name)?;
                if let Some(result) = op.results(ir).get(0) {
                    self.define(result, &scalars)?;
                }
            }
        }
        Ok(())
    }

    /// The scalars of the result of `op`, whose `name` lacks the dialect's.
    fn value_op(&mut self, op: Op, name: &str) -> Attempt<Scalars> {
        let ir = self.ir;
        let operands: SmallVec<[Value; 4]> = op.operands(ir).collect();
        let operands = &operands[..];
        let result_type = || op.result_at(ir, 0).ty(ir);
        match name {
            "mlir.constant" => self.constant(typed::<ConstantOp>(ir, op).value(ir), result_type()),
            "mlir.zero" | "mlir.undef" | "mlir.poison" => self.zeros(result_type()),
            "blockaddress" => {
                let tag = typed::<BlockAddressOp>(ir, op).block_addr(ir).tag;
                Ok(smallvec![self.e.int(Kind::POINTER, block_address(tag.id) as i64)])
            }

            "load" => self.load(typed(ir, op)),
            "atomicrmw" => Ok(smallvec![self.read_modify_write(typed(ir, op))?]),
            "cmpxchg" => self.compare_exchange(typed(ir, op)),
            "va_arg" => self.next_argument(typed(ir, op)),
            "call" => self.call(typed(ir, op)),
            "call_intrinsic" => {
                let call = typed::<CallIntrinsicOp>(ir, op);
                let name = call.intrin(ir).to_str_lossy(ir);
                let name = name.strip_prefix("llvm.").unwrap_or(&name);
                self.overloaded_intrinsic(op, name, &call.args(ir).to_vec())
            }

            "extractvalue" => self.extract_value(typed(ir, op)),
            "extractelement" => Ok(self.extract_element(typed(ir, op))),
            "insertelement" => Ok(self.insert_element(typed(ir, op))),
            "shufflevector" => Ok(self.shuffle(typed(ir, op))),
            "select" => self.select(typed(ir, op), operands),
            "bitcast" => self.bitcast(op, operands[0]),
            // No value is poison here, and all address spaces are one.
            "freeze" | "addrspacecast" => Ok(self.get(operands[0])),

            "add" => self.on_ints(operands, |e, x, y| e.add(x, y)),
            "sub" => self.on_ints(operands, |e, x, y| e.sub(x, y)),
            "mul" => self.on_ints(operands, |e, x, y| e.mul(x, y)),
            "sdiv" => self.on_ints(operands, |e, x, y| e.div(x, y, Signed)),
            "udiv" => self.on_ints(operands, |e, x, y| e.div(x, y, Unsigned)),
            "srem" => self.on_ints(operands, |e, x, y| e.rem(x, y, Signed)),
            "urem" => self.on_ints(operands, |e, x, y| e.rem(x, y, Unsigned)),
            "and" => self.on_ints(operands, |e, x, y| e.and(x, y)),
            "or" => self.on_ints(operands, |e, x, y| e.or(x, y)),
            "xor" => self.on_ints(operands, |e, x, y| e.xor(x, y)),
            "shl" => self.on_ints(operands, |e, x, y| e.shift_left(x, y)),
            "ashr" => self.on_ints(operands, |e, x, y| e.shift_right(x, y, Signed)),
            "lshr" => self.on_ints(operands, |e, x, y| e.shift_right(x, y, Unsigned)),
            "icmp" => {
                let condition = int_condition(typed::<ICmpOp>(ir, op).predicate(ir));
                self.on_ints(operands, |e, x, y| e.compare(condition, x, y))
            }

            "fadd" => self.on_floats(operands, |e, x, y| e.fadd(x, y)),
            "fsub" => self.on_floats(operands, |e, x, y| e.fsub(x, y)),
            "fmul" => self.on_floats(operands, |e, x, y| e.fmul(x, y)),
            "fdiv" => self.on_floats(operands, |e, x, y| e.fdiv(x, y)),
            "frem" => {
                let function = MathFunction("fmodf", "fmod");
                self.on_floats(operands, |e, x, y| e.call_math(function, &[x, y]))
            }
            "fneg" => self.map_lanes(operands, [Float], |e, [x]| [e.fneg(x)]),
            "fcmp" => {
                let predicate = typed::<FCmpOp>(ir, op).predicate(ir);
                self.on_floats(operands, |e, x, y| match float_condition(predicate) {
                    Some(condition) => e.compare_floats(condition, x, y),
                    None => e.int(Kind::BOOL, (predicate == FCmpPredicate::True).into()),
                })
            }

            "trunc" | "zext" | "sext" | "ptrtoint" | "inttoptr" => {
                let width = self.result_field(op)?.kind.width();
                let sign = if name == "sext" { Signed } else { Unsigned };
                self.map_lanes(operands, [Int], |e, [x]| [e.resize(x, width, sign)])
            }
            "fpext" | "fptrunc" => {
                let kind = self.result_field(op)?.kind;
                self.map_lanes(operands, [Float], |e, [x]| [e.convert_float(x, kind)])
            }
            "sitofp" | "uitofp" => {
                let kind = self.result_field(op)?.kind;
                let sign = if name == "sitofp" { Signed } else { Unsigned };
                self.map_lanes(operands, [Int], |e, [x]| [e.int_to_float(x, sign, kind)])
            }
            "fptosi" | "fptoui" => {
                let Kind::Int(width) = self.result_field(op)?.kind else { return wrong_types() };
                let sign = if name == "fptosi" { Signed } else { Unsigned };
                self.map_lanes(operands, [Float], |e, [x]| [e.float_to_int(x, sign, width)])
            }

            _ => match name.strip_prefix("intr.") {
                Some(intrinsic) => self.overloaded_intrinsic(op, intrinsic, operands),
                None => unsupported("a translation of this op"),
            },
        }
    }

    /// Applies `compute` to each lane of two integer operands of one type.
    pub(super) fn on_ints(
        &mut self,
        operands: &[Value],
        compute: impl Fn(&mut Emitter<'_>, Scalar, Scalar) -> Scalar,
    ) -> Attempt<Scalars> {
        self.map_lanes(operands, [Int, LikeFirst], |e, [x, y]| [compute(e, x, y)])
    }

    /// Applies `compute` to each lane of two float operands of one type.
    pub(super) fn on_floats(
        &mut self,
        operands: &[Value],
        compute: impl Fn(&mut Emitter<'_>, Scalar, Scalar) -> Scalar,
    ) -> Attempt<Scalars> {
        self.map_lanes(operands, [Float, LikeFirst], |e, [x, y]| [compute(e, x, y)])
    }
}

fn int_condition(predicate: ICmpPredicate) -> IntCC {
    match predicate {
        ICmpPredicate::Eq => IntCC::Equal,
        ICmpPredicate::Ne => IntCC::NotEqual,
        ICmpPredicate::Slt => IntCC::SignedLessThan,
        ICmpPredicate::Sle => IntCC::SignedLessThanOrEqual,
        ICmpPredicate::Sgt => IntCC::SignedGreaterThan,
        ICmpPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
        ICmpPredicate::Ult => IntCC::UnsignedLessThan,
        ICmpPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
        ICmpPredicate::Ugt => IntCC::UnsignedGreaterThan,
        ICmpPredicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}

/// Returns `None` for a predicate that ignores its operands.
fn float_condition(predicate: FCmpPredicate) -> Option<FloatCC> {
    Some(match predicate {
        FCmpPredicate::False | FCmpPredicate::True => return None,
        FCmpPredicate::Oeq => FloatCC::Equal,
        FCmpPredicate::Ogt => FloatCC::GreaterThan,
        FCmpPredicate::Oge => FloatCC::GreaterThanOrEqual,
        FCmpPredicate::Olt => FloatCC::LessThan,
        FCmpPredicate::Ole => FloatCC::LessThanOrEqual,
        FCmpPredicate::One => FloatCC::OrderedNotEqual,
        FCmpPredicate::Ord => FloatCC::Ordered,
        FCmpPredicate::Ueq => FloatCC::UnorderedOrEqual,
        FCmpPredicate::Ugt => FloatCC::UnorderedOrGreaterThan,
        FCmpPredicate::Uge => FloatCC::UnorderedOrGreaterThanOrEqual,
        FCmpPredicate::Ult => FloatCC::UnorderedOrLessThan,
        FCmpPredicate::Ule => FloatCC::UnorderedOrLessThanOrEqual,
        FCmpPredicate::Une => FloatCC::NotEqual,
        FCmpPredicate::Uno => FloatCC::Unordered,
    })
}
