//! Choosing the semantics of an op by its name.

use regionir::prelude::*;
use regionir_llvm::{
    AliasOp, CondBrOp, ConstantOp, ExtractValueOp, FCmpOp, GlobalOp, ICmpOp, InsertValueOp,
    SwitchOp,
};

use super::objects::{is_interposed, symbol};
use super::values::{self, POINTER_BITS, int, lanewise, undefined, unsupported};
use super::{addresses, aggregates, calls, casts, float, integer, memory};
use crate::interpret::machine::Evaluation;
use crate::interpret::{Datum, Halt, Step};
use crate::program::function_body;

/// Runs the op, if it has semantics here.
pub(in crate::interpret) fn evaluate(step: &mut Step<'_, '_>) -> Option<Evaluation> {
    let ir = step.ir();
    let op = step.op;
    let name = op.name(ir).strip_prefix("llvm.")?;
    op.schema(ir)?;
    if name == "call" {
        return Some(calls::call(step, op.cast(ir)?));
    }
    if name == "return" {
        return Some(Ok(step.operands().to_vec()));
    }
    let intrinsic = name.strip_prefix("intr.");
    if op.results(ir).is_empty() {
        return Some(perform(step, intrinsic.unwrap_or(name))?.map(|()| Vec::new()));
    }
    let result = match intrinsic {
        Some(name) => compute_intrinsic(step, name)?,
        None => compute(step, name)?,
    };
    Some(result.map(|result| vec![result]))
}

/// Runs an op or an intrinsic that has no result.
fn perform(step: &mut Step<'_, '_>, name: &str) -> Option<Result<(), Halt>> {
    Some(match name {
        "store" => memory::store(step),
        "fence" => memory::fence(step),
        "memcpy" | "memmove" | "memset" | "memcpy.inline" | "memset.inline" => {
            memory::write_block(step, name)
        }
        "lifetime.start" | "lifetime.end" => memory::mark_lifetime(step, name),
        "stackrestore" => memory::restore_stack(step),
        "unreachable" => Err(undefined(step, "is reached")),
        "assume" if step.operands()[0] != true.into() => Err(undefined(step, "is false")),
        "trap" | "ubsantrap" => Err(Halt::Trap(format!("'llvm.intr.{name}' is reached"))),
        "vastart" | "vacopy" | "vaend" => Err(unsupported(step, "has no semantics")),
        "assume"
        | "prefetch"
        | "dbg.declare"
        | "dbg.value"
        | "dbg.label"
        | "invariant.end"
        | "var.annotation"
        | "experimental.noalias.scope.decl" => Ok(()),
        _ => return None,
    })
}

/// The result of an op that is not an intrinsic.
fn compute(step: &mut Step<'_, '_>, name: &str) -> Option<Result<Datum, Halt>> {
    let ir = step.ir();
    let op = step.op;
    let operands = step.operands();
    let ty = step.result_type(0);
    Some(match name {
        "mlir.constant" => values::constant(step, op.cast::<ConstantOp>(ir)?.value(ir), ty),
        "mlir.undef" => values::undef(step, ty),
        "mlir.poison" => Ok(Datum::Poison),
        "mlir.zero" => values::zero(step, ty),
        "mlir.addressof" => address_of(step, op.attr(ir, "global_name")?),
        "freeze" => values::freeze(step, &operands[0], ty),
        "alloca" => memory::alloca(step, op.cast(ir)?),
        "load" => memory::load(step),
        "atomicrmw" => memory::read_modify_write(step),
        "cmpxchg" => memory::compare_exchange(step),
        "getelementptr" => {
            let op = op.cast(ir)?;
            lanewise(step, ty, |lane| addresses::element_pointer(lane, op))
        }
        "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or" | "xor"
        | "shl" | "lshr" | "ashr" => on_integers(step, name, ty),
        "icmp" => {
            let predicate = op.cast::<ICmpOp>(ir)?.predicate(ir);
            lanewise(step, ty, |lane| {
                integer::compare(lane, predicate, integer::operand_width(lane)?)
            })
        }
        "fcmp" => {
            let predicate = op.cast::<FCmpOp>(ir)?.predicate(ir);
            lanewise(step, ty, |lane| Ok(float::compare(lane, predicate)))
        }
        "select" => lanewise(step, step.operand_type(0), |lane| Ok(select(lane))),
        "bitcast" => casts::bitcast(step),
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptosi" | "fptoui" | "sitofp"
        | "uitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "addrspacecast" => {
            lanewise(step, ty, |lane| casts::cast(lane, name))
        }
        "extractvalue" => {
            Ok(aggregates::extract(&operands[0], &op.cast::<ExtractValueOp>(ir)?.position(ir)))
        }
        "insertvalue" => {
            let position = op.cast::<InsertValueOp>(ir)?.position(ir);
            aggregates::insert(step, &operands[0], ty, &position, &operands[1])
        }
        "extractelement" => aggregates::extract_element(step),
        "insertelement" => aggregates::insert_element(step),
        "shufflevector" => aggregates::shuffle(step, op.cast(ir)?),
        _ => {
            let function = float::function(name)?;
            lanewise(step, ty, |lane| float::compute(lane, function))
        }
    })
}

fn compute_intrinsic(step: &mut Step<'_, '_>, name: &str) -> Option<Result<Datum, Halt>> {
    let ty = step.result_type(0);
    if let Some(combiner) =
        name.strip_prefix("vector.reduce.").filter(|name| !name.starts_with('f'))
    {
        return Some(aggregates::reduce(step, combiner));
    }
    Some(match name {
        "abs" | "bitreverse" | "bswap" | "ctlz" | "ctpop" | "cttz" | "fshl" | "fshr" | "smax"
        | "smin" | "umax" | "umin" | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat"
        | "sshl.sat" | "ushl.sat" => on_integers(step, name, ty),
        "scmp" | "ucmp" => lanewise(step, ty, |lane| integer::compare_three_ways(lane, name)),
        _ if name.ends_with(".with.overflow") => with_overflow(step, name),
        "ptrmask" => on_integers(step, "and", ty),
        "fmuladd" => lanewise(step, ty, float::multiply_add),
        "is.fpclass" => lanewise(step, ty, |lane| Ok(float::is_in_class(lane))),
        "sincos" => sine_and_cosine(step),
        "stacksave" => Ok(int(POINTER_BITS, step.machine.memory.start_frame())),
        "expect"
        | "expect.with.probability"
        | "ssa.copy"
        | "threadlocal.address"
        | "annotation"
        | "ptr.annotation"
        | "launder.invariant.group"
        | "strip.invariant.group" => Ok(step.operands()[0].clone()),
        // A pass may make the operand constant, so either answer is allowed.
        "is.constant" | "invariant.start" => values::undef(step, ty),
        _ => {
            let function = float::function(name)?;
            lanewise(step, ty, |lane| float::compute(lane, function))
        }
    })
}

fn on_integers(step: &mut Step<'_, '_>, name: &str, ty: Type) -> Result<Datum, Halt> {
    let width = integer::operand_width(step)?;
    lanewise(step, ty, |lane| integer::compute(lane, name, width))
}

/// An intrinsic such as `sadd.with.overflow`.
fn with_overflow(step: &mut Step<'_, '_>, name: &str) -> Result<Datum, Halt> {
    let ty = step.operand_type(0);
    let width = integer::operand_width(step)?;
    let wrapped = on_integers(step, &name[1..4], ty)?;
    let overflows = lanewise(step, ty, |lane| integer::overflows(lane, name, width))?;
    Ok(Datum::List([wrapped, overflows].into()))
}

fn sine_and_cosine(step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
    let ty = step.operand_type(0);
    let results = ["sin", "cos"].map(|name| {
        lanewise(step, ty, |lane| float::compute(lane, float::Operation::Approximate(name)))
    });
    Ok(Datum::List(results.into_iter().collect::<Result<_, _>>()?))
}

/// One lane of `llvm.select`. Its fast-math flags apply only to the operand that it selects.
fn select(step: &mut Step<'_, '_>) -> Datum {
    let operands = step.operands();
    let Some(condition) = operands[0].as_int() else { return Datum::Poison };
    let selected = &operands[if condition.is_zero() { 2 } else { 1 }];
    let mut selection = Step { machine: step.machine, op: step.op, operands: &[] };
    float::apply_fast_math(&mut selection, selected.clone())
}

fn address_of(step: &mut Step<'_, '_>, name: Attr) -> Result<Datum, Halt> {
    let ir = step.ir();
    let handle = Datum::Constant(name);
    let symbol = symbol(step, &handle)?;
    if let Some(alias) = symbol.cast::<AliasOp>(ir) {
        return Ok(step.machine.call_body(alias.initializer(ir), Vec::new())?.remove(0));
    }
    let is_declaration = match symbol.cast::<GlobalOp>(ir) {
        Some(global) => global.is_declaration(ir),
        None => function_body(ir, symbol).is_none(),
    };
    Ok(if is_declaration && is_interposed(step, symbol) { int(POINTER_BITS, 0) } else { handle })
}

/// The index of the successor that the op takes, if it is a conditional branch.
pub(in crate::interpret) fn successor(step: &mut Step<'_, '_>) -> Result<Option<usize>, Halt> {
    let ir = step.ir();
    let switch = step.op.cast::<SwitchOp>(ir);
    if switch.is_none() && !step.op.is::<CondBrOp>(ir) {
        return Ok(None);
    }
    let width = integer::operand_width(step)?;
    let flag = integer::bits(step, &step.operands()[0], width)?;
    let flag = flag.ok_or_else(|| undefined(step, "depends on poison"))?;
    let Some(switch) = switch else { return Ok(Some(usize::from(flag.signed.is_zero()))) };
    let case = switch.cases(ir).position(|case| case.value.wrap_signed(width) == flag.signed);
    // The default comes before the cases.
    Ok(Some(case.map_or(0, |case| case + 1)))
}
