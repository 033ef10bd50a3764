//! Intrinsics, by LLVM's names without `llvm.`. This file has those that do no arithmetic.
//!
//! An intrinsic comes as an op `llvm.intr.NAME`, or as a call. An op has LLVM's immediate arguments
//! as attributes, and a call has them as its last operands.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, types};
use regionir::prelude::*;
use smallvec::smallvec;

use super::translator::Expected::{self, Int, Pointer};
use super::translator::{Scalars, Translator, wrong_types};
use crate::emit::{Address, Kind, Scalar, Sign};
use crate::refusal::{Attempt, invalid, unsupported};

/// One use of an intrinsic.
#[derive(Clone, Copy)]
pub(super) struct Intrinsic<'a> {
    pub(super) op: Op,
    pub(super) name: &'a str,
    pub(super) operands: &'a [Value],
}

/// Whether `word` spells a type in the name of an overloaded intrinsic, as `i64` or `v4f32` do.
fn is_type_suffix(word: &str) -> bool {
    let rest = ["nxv", "bf", "i", "f", "p", "v"].iter().find_map(|start| word.strip_prefix(start));
    rest.is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
}

impl Translator<'_> {
    /// `full_name` can end in the types of an overloaded intrinsic.
    pub(super) fn overloaded_intrinsic(
        &mut self,
        op: Op,
        full_name: &str,
        operands: &[Value],
    ) -> Attempt<Scalars> {
        let mut name = full_name;
        while let Some((start, _)) = name.rsplit_once('.').filter(|(_, end)| is_type_suffix(end)) {
            name = start;
        }
        let intrinsic = Intrinsic { op, name, operands };
        let families = [Self::general_intrinsic, Self::integer_intrinsic, Self::float_intrinsic];
        for translate in families {
            if let Some(scalars) = translate(self, intrinsic)? {
                return Ok(scalars);
            }
        }
        if name.starts_with("eh.") {
            return unsupported("exceptions");
        }
        unsupported(format_args!("the intrinsic 'llvm.{full_name}'"))
    }

    /// An immediate argument: the attribute `name`, or else the operand at `index`.
    pub(super) fn immediate(&self, of: Intrinsic<'_>, name: &str, index: usize) -> Attempt<u64> {
        let attribute = of.op.attr(self.ir, name).and_then(|value| value.as_int(self.ir));
        let known = match attribute {
            Some(value) => value.wrap_unsigned(64).to(),
            None => of.operands.get(index).and_then(|&operand| self.known_count(operand)),
        };
        known.map_or_else(|| invalid(format_args!("its argument '{name}' must be a constant")), Ok)
    }

    /// The first operands, which must be scalars as `expected`.
    fn scalar_operands<const N: usize>(
        &mut self,
        of: Intrinsic<'_>,
        expected: [Expected; N],
    ) -> Attempt<[Scalar; N]> {
        let scalars = self.map_lanes(of.operands, expected, |_, scalars| scalars)?;
        scalars[..].try_into().or_else(|_| wrong_types())
    }

    /// Returns `None` if the intrinsic is not of this file.
    fn general_intrinsic(&mut self, intrinsic: Intrinsic<'_>) -> Attempt<Option<Scalars>> {
        let Intrinsic { op, name, operands } = intrinsic;
        let mut results = Scalars::new();
        match name {
            // Hints.
            "dbg.declare"
            | "dbg.value"
            | "dbg.label"
            | "lifetime.start"
            | "lifetime.end"
            | "assume"
            | "prefetch"
            | "donothing"
            | "sideeffect"
            | "fake.use"
            | "invariant.end"
            | "var.annotation"
            | "experimental.noalias.scope.decl"
            | "vaend"
            | "va_end" => {}
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "annotation"
            | "ptr.annotation"
            | "launder.invariant.group"
            | "strip.invariant.group"
            | "arithmetic.fence"
            | "threadlocal.address" => results = self.get_all(operands.first().copied()),
            "invariant.start" => results.push(self.e.zero(Kind::POINTER)),
            "is.constant" => {
                let is_constant = operands.iter().all(|&x| x.constant(self.ir).is_some());
                results.push(self.e.int(Kind::BOOL, is_constant.into()));
            }
            "objectsize" => {
                let wants_minimum = self.immediate(intrinsic, "min", 1)? != 0;
                let kind = self.result_field(op)?.kind;
                results.push(self.e.int(kind, if wants_minimum { 0 } else { -1 }));
            }

            "trap" | "ubsantrap" => {
                self.e.trap();
                let unreachable = self.e.create_block();
                self.e.start_block(unreachable);
            }
            // Only x86 keeps its instruction cache in step with stores.
            "clear_cache" if cfg!(target_arch = "x86_64") => {}
            "debugtrap" => _ = self.e.ins().debugtrap(),

            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                if self.immediate(intrinsic, "isVolatile", 3)? == 0 {
                    self.write_bytes(intrinsic)?;
                } else {
                    self.between_barriers(|this| this.write_bytes(intrinsic))?;
                }
            }
            "ptrmask" => {
                results = self.map_lanes(operands, [Pointer, Int], |e, [pointer, mask]| {
                    let mask = e.resize(mask, 64, Sign::Signed);
                    [e.and(pointer, mask)]
                })?;
            }
            "load.relative" => {
                let [table, offset] = self.scalar_operands(intrinsic, [Pointer, Int])?;
                let offset = self.e.resize(offset, 64, Sign::Signed);
                let entry = self.e.add(table, offset);
                let distance = self.e.load(Kind::Int(32), Address::new(entry));
                let distance = self.e.resize(distance, 64, Sign::Signed);
                results.push(self.e.add(table, distance));
            }

            "stacksave" => results.push(self.frame.save(&mut self.e)),
            "stackrestore" => {
                let [mark] = self.scalar_operands(intrinsic, [Pointer])?;
                self.frame.restore(&mut self.e, mark);
            }
            "frameaddress" | "returnaddress" => {
                if self.immediate(intrinsic, "level", 0)? != 0 {
                    return unsupported("the frames of callers");
                }
                results.push(Scalar::pointer(match name {
                    "frameaddress" => self.e.ins().get_frame_pointer(types::I64),
                    _ => self.e.ins().get_return_address(types::I64),
                }));
            }
            "vastart" | "va_start" => {
                let [list] = self.scalar_operands(intrinsic, [Pointer])?;
                let Some(area) = self.variadic_area else {
                    return invalid("its function is not variadic");
                };
                let fresh = self.frame.address(&mut self.e, area);
                self.e.copy_bytes(list, fresh, self.module.target.abi.variadics()?.list_bytes());
            }
            "vacopy" | "va_copy" => {
                let [to, from] = self.scalar_operands(intrinsic, [Pointer; 2])?;
                self.e.copy_bytes(to, from, self.module.target.abi.variadics()?.list_bytes());
            }
            "get.rounding" => results = smallvec![self.rounding_mode()?],
            _ => return Ok(None),
        }
        Ok(Some(results))
    }

    /// `memcpy`, `memmove` and `memset`.
    fn write_bytes(&mut self, intrinsic: Intrinsic<'_>) -> Attempt<()> {
        // `memmove` must not stand in for `memcpy`, since a module can define it in terms of that.
        let function = match intrinsic.name {
            "memset" | "memset.inline" => "memset",
            "memmove" => "memmove",
            _ => "memcpy",
        };
        let fills = function == "memset";
        let second = if fills { Int } else { Pointer };
        let [to, source] = self.scalar_operands(intrinsic, [Pointer, second])?;
        match self.immediate(intrinsic, "len", 2) {
            Ok(size) if fills => self.e.fill_bytes(to, source, size),
            Ok(size) => self.e.copy_bytes_like(function, to, source, size),
            Err(_) => {
                let [.., size] = self.scalar_operands(intrinsic, [Pointer, second, Int])?;
                let arguments = [to, source, size].map(|x| self.e.resize(x, 64, Sign::Unsigned));
                self.e.call_library(function, &arguments, Kind::POINTER);
            }
        }
        Ok(())
    }

    /// C's `FLT_ROUNDS`.
    fn rounding_mode(&mut self) -> Attempt<Scalar> {
        let modes = self.module.target.abi.rounding_modes()?;
        let current = self.e.call_library("fegetround", &[], Kind::Int(32));
        let mut result = self.e.int(current.kind, -1);
        for (number, mode) in (0..).zip(modes) {
            let is_current = self.e.compare_to(IntCC::Equal, current, mode);
            let number = self.e.int(current.kind, number);
            result = self.e.select(is_current, number, result);
        }
        Ok(result)
    }
}
