//! Evaluating the initializer region of a global or an alias.

use std::collections::HashSet;

use regionir::prelude::*;
use regionir_llvm::{
    AddressOfOp, AliasOp, BlockAddressOp, ConstantOp, DSOLocalEquivalentOp, GepOp, GlobalOp,
    InsertElementOp, InsertValueOp,
};

use super::attributes::{int_bytes, write_attribute};
use super::image::{Image, checked_alignment};
use crate::contents::{Contents, Encoding, Reference, Relocation, SymbolId};
use crate::refusal::{Attempt, invalid, unsupported};
use crate::shapes::{Form, Shapes};
use crate::symbols::{Class, Symbols};

/// What stands for the address of the block with this tag. It is a number, and never null.
pub(crate) fn block_address(tag: u32) -> u64 {
    u64::from(tag) + 1
}

/// The initial contents of the global `id`.
pub(crate) fn global_contents(
    ir: &Ir,
    symbols: &Symbols,
    shapes: &mut Shapes,
    id: SymbolId,
    global: GlobalOp,
) -> Result<Contents> {
    let ty = global.global_type(ir);
    let mut start = || {
        let shape = shapes.shape(ir, ty)?;
        // As in C, a large array is aligned for vector instructions.
        let natural = if shape.size >= 16 { shape.alignment.max(16) } else { shape.alignment };
        let has_section = global.section(ir).is_some();
        let natural = if has_section { shape.alignment } else { natural };
        let alignment = checked_alignment(global.alignment(ir), natural)?;
        let mut image = Image::new(shape.size)?;
        if let Some(value) = global.value(ir) {
            write_attribute(ir, shapes, &mut image, (value, ty), 0)?;
        }
        Attempt::Ok((image, alignment))
    };
    let (mut image, alignment) = start().map_err(|refusal| refusal.at(ir, *global))?;

    if let Some(value) = global.initializer_value(ir) {
        let mut evaluator = Evaluator::run(ir, symbols, shapes, global.initializer(ir))?;
        let mut pending = vec![(value, 0)];
        while let Some((value, offset)) = pending.pop() {
            let written = evaluator.write(&mut image, id, (value, offset), &mut pending);
            written.map_err(|refusal| refusal.at(ir, value.defining_op(ir).unwrap_or(*global)))?;
        }
    }
    Ok(image.into_contents(alignment))
}

/// The symbol that `alias` points into, and the offset there.
pub(crate) fn alias_target(
    ir: &Ir,
    symbols: &Symbols,
    shapes: &mut Shapes,
    alias: AliasOp,
) -> Result<(SymbolId, i64)> {
    let evaluator = Evaluator::run(ir, symbols, shapes, alias.initializer(ir))?;
    let target = match alias.aliasee(ir).and_then(|value| evaluator.numbers.get(value)) {
        Some(&Number { constant, plus: Some(id), minus: None }) => Ok((id, constant as i64)),
        _ => invalid("it must point into a function or a global"),
    };
    target.map_err(|refusal| refusal.at(ir, *alias))
}

/// A constant, plus the address of one symbol, minus the address of another.
#[derive(Clone, Copy, Default)]
struct Number {
    /// Sign-extended from the width of its type.
    constant: i128,
    plus: Option<SymbolId>,
    minus: Option<SymbolId>,
}

impl Number {
    fn plain(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    fn add(self, other: Self) -> Option<Self> {
        let either = |own: Option<SymbolId>, other| match (own, other) {
            (Some(_), Some(_)) => None,
            _ => Some(own.or(other)),
        };
        let constant = self.constant.wrapping_add(other.constant);
        let plus = either(self.plus, other.plus)?;
        let minus = either(self.minus, other.minus)?;
        Some(if plus == minus { Self::plain(constant) } else { Self { constant, plus, minus } })
    }

    fn negated(self) -> Self {
        Self { constant: self.constant.wrapping_neg(), plus: self.minus, minus: self.plus }
    }

    fn as_plain(self) -> Option<i128> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.constant)
    }
}

struct Evaluator<'a> {
    ir: &'a Ir,
    symbols: &'a Symbols,
    shapes: &'a mut Shapes,
    /// The integers and pointers that are known before the program runs.
    numbers: HandleMap<Value, Number>,
}

impl<'a> Evaluator<'a> {
    /// Computes the numbers of `region`. Aggregates are left to [`write`](Self::write), since
    /// building one value for each `llvm.insertvalue` would take quadratic time.
    fn run(
        ir: &'a Ir,
        symbols: &'a Symbols,
        shapes: &'a mut Shapes,
        region: Region,
    ) -> Result<Self> {
        let mut evaluator = Self { ir, symbols, shapes, numbers: HandleMap::new() };
        for op in region.ops(ir) {
            let Some(result) = op.results(ir).get(0) else { continue };
            let number = evaluator.evaluate(op, result).map_err(|refusal| refusal.at(ir, op))?;
            if let Some(number) = number {
                evaluator.numbers.insert(result, number);
            }
        }
        Ok(evaluator)
    }

    fn evaluate(&mut self, op: Op, result: Value) -> Attempt<Option<Number>> {
        let ir = self.ir;
        let Form::Scalar { width: width @ ..=128 } = self.shapes.shape(ir, result.ty(ir))?.form
        else {
            return Ok(None);
        };
        let name = op.cast::<AddressOfOp>(ir).map(|address| address.global_name(ir));
        let function = || op.cast::<DSOLocalEquivalentOp>(ir).map(|local| local.function_name(ir));
        let number = if let Some(name) = name.or_else(function) {
            Some(Number { plus: Some(self.symbols.id(ir, name.0)?), ..Number::default() })
        } else if let Some(gep) = op.cast::<GepOp>(ir) {
            let displacement = self.shapes.displacement(ir, gep)?;
            let start = i128::from(displacement.constant);
            let offset = displacement.scaled.iter().try_fold(start, |sum, &(index, stride)| {
                let index = self.numbers.get(index)?.as_plain()?;
                Some(sum.wrapping_add(index.wrapping_mul(stride.into())))
            });
            offset.and_then(|offset| self.numbers.get(gep.base(ir))?.add(Number::plain(offset)))
        } else {
            self.compute(op)
        };
        let spare = 128 - width;
        Ok(number.map(|number| Number { constant: number.constant << spare >> spare, ..number }))
    }

    fn compute(&self, op: Op) -> Option<Number> {
        let ir = self.ir;
        let operand = |index| self.numbers.get(op.operands(ir).get(index)?).copied();
        let plain = |index| operand(index)?.as_plain();
        let unsigned = |index| {
            let width = op.operand_at(ir, index).ty(ir).int_width(ir).unwrap_or(64);
            Some(plain(index)? & (u128::MAX >> (128 - width)) as i128)
        };
        let constant = match op.name(ir).strip_prefix("llvm.")? {
            "add" => return operand(0)?.add(operand(1)?),
            "sub" => return operand(0)?.add(operand(1)?.negated()),
            "trunc" | "bitcast" | "addrspacecast" => return operand(0),
            "ptrtoint" | "inttoptr" => return unsigned(0).map(Number::plain).or(operand(0)),
            "zext" => unsigned(0)?,
            "sext" => plain(0)?,
            "mul" => plain(0)?.wrapping_mul(plain(1)?),
            "and" => plain(0)? & plain(1)?,
            "or" => plain(0)? | plain(1)?,
            "xor" => plain(0)? ^ plain(1)?,
            "shl" => plain(0)?.wrapping_shl(plain(1)? as u32),
            "mlir.zero" | "mlir.undef" | "mlir.poison" => 0,
            "blockaddress" => {
                block_address(op.cast::<BlockAddressOp>(ir)?.block_addr(ir).tag.id).into()
            }
            _ => {
                let value = op.cast::<ConstantOp>(ir)?.value(ir);
                match value.as_float(ir) {
                    Some(float) => float.to_bits() as i128,
                    None => value.as_int(ir)?.wrap_signed(128).to()?,
                }
            }
        };
        Some(Number::plain(constant))
    }

    /// Writes a value at an offset in the global `owner`. The members of an aggregate go to
    /// `pending`, whose last item must be written first.
    fn write(
        &mut self,
        image: &mut Image,
        owner: SymbolId,
        (mut value, offset): (Value, u64),
        pending: &mut Vec<(Value, u64)>,
    ) -> Attempt<()> {
        let ir = self.ir;
        let ty = value.ty(ir);
        let shape = self.shapes.shape(ir, ty)?;
        image.clear(offset, shape.size);
        if let (Some(&number), &Form::Scalar { width }) = (self.numbers.get(value), &shape.form) {
            return self.write_number(image, owner, number, 8 * offset, width);
        }

        // Going backwards, an insertion at a position that was seen is overwritten later.
        let mut seen = HashSet::new();
        while let Some(insert) = value.defined_by::<InsertValueOp>(ir) {
            let position = insert.position(ir);
            let member = self.shapes.member(ir, ty, &position)?;
            if self.shapes.shape(ir, member.ty)?.size > 0 && seen.insert(position) {
                pending.push((insert.value(ir), offset + member.offset));
            }
            value = insert.container(ir);
        }
        let mut lanes = Vec::new();
        while let Some(insert) = value.defined_by::<InsertElementOp>(ir) {
            lanes.push(insert);
            value = insert.vector(ir);
        }

        let Some(constant) = value.constant(ir) else {
            return unsupported("this computation in the initializer of a global");
        };
        write_attribute(ir, self.shapes, image, (constant, ty), offset)?;
        for insert in lanes.into_iter().rev() {
            let index = self.numbers.get(insert.position(ir)).and_then(|index| index.as_plain());
            let lane = self.numbers.get(insert.value(ir));
            let (Some(index), Some(&lane), &Form::Vector { lane_width, .. }) =
                (index, lane, &shape.form)
            else {
                return unsupported("this computation in the initializer of a global");
            };
            if (0..shape.scalar_count.into()).contains(&index) {
                let first_bit = 8 * offset + index as u64 * u64::from(lane_width);
                self.write_number(image, owner, lane, first_bit, lane_width)?;
            }
        }
        Ok(())
    }

    fn write_number(
        &self,
        image: &mut Image,
        owner: SymbolId,
        number: Number,
        first_bit: u64,
        width: u32,
    ) -> Attempt<()> {
        if let Some(constant) = number.as_plain() {
            image.write_bits(first_bit, width, &int_bytes(&constant.into(), width));
            return Ok(());
        }
        let offset = first_bit / 8;
        let addend = number.constant as i64;
        // The distance from the global's start is the distance from the place, plus its offset.
        let relative = addend.wrapping_add(offset as i64);
        let (id, encoding, addend) = match (number.plus, number.minus, width) {
            (Some(id), None, 64) => (id, Encoding::Absolute, addend),
            (Some(id), Some(base), 32) if base == owner => (id, Encoding::Relative32, relative),
            (Some(id), Some(base), 64) if base == owner => (id, Encoding::Relative64, relative),
            _ => return invalid("no relocation can compute this value"),
        };
        if self.symbols.list[id].class == Class::ThreadLocal {
            return invalid("the address of a thread-local global is not a constant");
        }
        image.write_bits(first_bit, width, &[0; 8]);
        image.relocate(Relocation { offset, encoding, target: Reference::Symbol(id), addend });
        Ok(())
    }
}
