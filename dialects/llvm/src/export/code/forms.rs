//! How each op of a body is written.

use regionir::prelude::*;

use crate::export::problem::{Outcome, refuse};
use crate::intrinsics::Intrinsic;
use crate::types::VoidType;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// It is written at each use.
    Constant,
    /// It names its block.
    BlockTag,
    DebugRecord(Intrinsic),
    /// Arithmetic on two operands, with this opcode.
    Binary(&'static str),
    Cast(&'static str),
    /// An instruction that is its opcode and then each operand with its type.
    Plain(&'static str),
    Compare,
    Select,
    Member,
    Shuffle,
    Gep,
    Alloca,
    Load,
    Store,
    AtomicUpdate,
    CompareExchange,
    Fence,
    VaArg,
    Call,
    CallIntrinsic,
    InlineAsm,
    Intrinsic(Intrinsic),
    Landingpad,
    Return,
    Resume,
    Br,
    CondBr,
    Switch,
    IndirectBr,
    Invoke,
}

impl Form {
    pub(super) fn of(ir: &Ir, op: Op) -> Outcome<Self> {
        let name = op.schema(ir).and_then(|schema| schema.name.strip_prefix("llvm."));
        Ok(match name.unwrap_or_default() {
            "mlir.constant"
            | "mlir.addressof"
            | "mlir.zero"
            | "mlir.undef"
            | "mlir.poison"
            | "mlir.none"
            | "blockaddress"
            | "dso_local_equivalent" => Self::Constant,
            "blocktag" => Self::BlockTag,
            opcode @ ("add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or"
            | "xor" | "shl" | "lshr" | "ashr" | "fadd" | "fsub" | "fmul" | "fdiv"
            | "frem") => Self::Binary(opcode),
            opcode @ ("trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi"
            | "uitofp" | "sitofp" | "ptrtoint" | "inttoptr" | "bitcast"
            | "addrspacecast") => Self::Cast(opcode),
            opcode @ ("fneg" | "freeze" | "extractelement" | "insertelement" | "unreachable") => {
                Self::Plain(opcode)
            }
            "icmp" | "fcmp" => Self::Compare,
            "select" => Self::Select,
            "extractvalue" | "insertvalue" => Self::Member,
            "shufflevector" => Self::Shuffle,
            "getelementptr" => Self::Gep,
            "alloca" => Self::Alloca,
            "load" => Self::Load,
            "store" => Self::Store,
            "atomicrmw" => Self::AtomicUpdate,
            "cmpxchg" => Self::CompareExchange,
            "fence" => Self::Fence,
            "va_arg" => Self::VaArg,
            "call" => Self::Call,
            "call_intrinsic" => Self::CallIntrinsic,
            "inline_asm" => Self::InlineAsm,
            "landingpad" => Self::Landingpad,
            "return" => Self::Return,
            "resume" => Self::Resume,
            "br" => Self::Br,
            "cond_br" => Self::CondBr,
            "switch" => Self::Switch,
            "indirectbr" => Self::IndirectBr,
            "invoke" => Self::Invoke,
            _ => match Intrinsic::of(ir, op) {
                Some(
                    record @ (Intrinsic::DbgDeclare | Intrinsic::DbgValue | Intrinsic::DbgLabel),
                ) => Self::DebugRecord(record),
                Some(intrinsic) => Self::Intrinsic(intrinsic),
                None if op.dialect_name(ir) != "llvm" => {
                    refuse!("lower it to the llvm dialect first")
                }
                None if name.is_none() => refuse!("the llvm dialect does not declare it"),
                None => refuse!("LLVM IR has no such op in a function"),
            },
        })
    }

    /// The result of `op`, which has this form. MLIR's importer gives inline assembly without
    /// outputs a result of type `void`, which does not count.
    pub(super) fn result(self, ir: &Ir, op: Op) -> Option<Value> {
        let is_void = |result: Value| result.ty(ir).is::<VoidType>(ir) && !result.is_used(ir);
        op.results(ir).get(0).filter(|&result| self != Self::InlineAsm || !is_void(result))
    }

    /// Whether the op becomes an instruction.
    pub(super) fn is_instruction(self) -> bool {
        !matches!(self, Self::Constant | Self::BlockTag | Self::DebugRecord(_))
    }
}
