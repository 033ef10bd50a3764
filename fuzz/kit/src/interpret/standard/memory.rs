//! The memref ops that allocate, access and free memory. There is one thread, so an atomic op is a
//! load and a store, and a DMA transfer is complete as soon as it starts.

use std::collections::HashSet;
use std::ops::Range;

use regionir::Float;
use regionir::dialects::memref::{self, AtomicRMWKind};
use regionir::prelude::*;

use super::views::{self, numbers};
use super::{float, integer};
use crate::interpret::datum::MemRef;
use crate::interpret::digest::Digest;
use crate::interpret::geometry::{Geometry, product, row_major};
use crate::interpret::machine::Evaluation;
use crate::interpret::memory::{Background, Buffer, Storage};
use crate::interpret::{Datum, Halt, Step};

pub(super) fn evaluate(step: &mut Step<'_, '_>, name: &str) -> Option<Evaluation> {
    let ir = step.ir();
    let op = step.op();
    Some(match name {
        "alloc" => allocate(step, Storage::Heap, step.operands()).map(|memref| vec![memref]),
        "alloca" => allocate(step, Storage::Stack, step.operands()).map(|memref| vec![memref]),
        "alloca_scope" => {
            let frame = step.machine.memory.start_frame();
            let results = step.run_region(op.region_at(ir, 0), &[]);
            step.machine.memory.end_frame(frame);
            results
        }
        "get_global" => get_global(step, op.cast(ir)?),
        "dealloc" => deallocate(step).map(|()| Vec::new()),
        "realloc" => reallocate(step),
        "load" => indexed(step, 0).and_then(|element| element.load(step)).map(|datum| vec![datum]),
        "store" => store(step),
        "copy" => copy(step),
        "reshape" => reshape(step),
        "atomic_rmw" => atomic(step, op.cast(ir)?),
        "generic_atomic_rmw" => generic_atomic(step),
        "dma_start" => transfer(step, op.cast(ir)?),
        "prefetch" | "dma_wait" => Ok(Vec::new()),
        _ => return views::evaluate(step, name),
    })
}

fn undefined(step: &Step<'_, '_>, what: &str) -> Halt {
    step.machine.undefined(step.op(), what)
}

/// A memref operand, with the type of its elements.
#[derive(Clone, Copy)]
struct Array<'a> {
    memref: &'a MemRef,
    element: Type,
}

/// One element of an [`Array`].
#[derive(Clone, Copy)]
struct Element<'a> {
    array: Array<'a>,
    position: i64,
}

impl<'a> Array<'a> {
    /// `datum`, which has the memref type `ty`.
    fn new(step: &Step<'_, '_>, datum: &'a Datum, ty: Type) -> Result<Self, Halt> {
        match (datum, ty.element_type(step.ir())) {
            (Datum::MemRef(memref), Some(element)) => Ok(Self { memref, element }),
            (Datum::Poison, _) => Err(step.machine.poisoned(step.op())),
            _ => Err(step.machine.unsupported(step.op(), "needs a memref")),
        }
    }

    fn operand(step: &Step<'a, '_>, index: usize) -> Result<Self, Halt> {
        Self::new(step, &step.operands()[index], step.operand_type(index))
    }

    fn at(self, step: &Step<'_, '_>, position: Option<i64>) -> Result<Element<'a>, Halt> {
        let position = position.ok_or_else(|| undefined(step, "is out of bounds"))?;
        Ok(Element { array: self, position })
    }

    /// The elements that have these numbers in row-major order. Each costs fuel.
    fn range(self, step: &mut Step<'_, '_>, numbers: Range<i64>) -> Result<Vec<Element<'a>>, Halt> {
        let element = |number| {
            step.machine.burn_fuel()?;
            self.at(step, self.memref.geometry.nth_position(number))
        };
        numbers.map(element).collect()
    }

    fn all(self, step: &mut Step<'_, '_>) -> Result<Vec<Element<'a>>, Halt> {
        self.range(step, 0..self.memref.geometry.count().unwrap_or(i64::MAX))
    }
}

impl Element<'_> {
    /// Whether the buffer holds the element whole, and not as the bytes of a `memref.view`.
    fn is_whole(self) -> bool {
        self.array.element == self.array.memref.geometry.storage
    }

    /// The positions in the buffer that hold the element.
    fn span(self, step: &Step<'_, '_>) -> Result<Range<i64>, Halt> {
        let ty = self.array.element;
        let width = step.width(ty).or_else(|| Some(ty.float_format(step.ir())?.width()));
        let holds_bytes = step.width(self.array.memref.geometry.storage) == Some(8);
        let size = match width {
            _ if self.is_whole() => 1,
            Some(width @ (8 | 16 | 32 | 64 | 128)) if holds_bytes => i64::from(width / 8),
            _ => return Err(step.machine.unsupported(step.op(), "views memory as another type")),
        };
        let base = self.array.memref.geometry.base;
        let start = self.position.checked_mul(size).and_then(|offset| offset.checked_add(base));
        let span = start.and_then(|start| Some(start..start.checked_add(size)?));
        span.ok_or_else(|| undefined(step, "is out of bounds"))
    }

    fn load(self, step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
        let op = step.op();
        let buffer = &self.array.memref.buffer;
        let span = self.span(step)?;
        if self.is_whole() {
            return step.machine.read(op, buffer, span.start);
        }
        // The least significant byte comes first.
        let mut bits = Some(0u128);
        for position in span.rev() {
            let byte = step.machine.read(op, buffer, position)?;
            let byte = byte.as_int().and_then(|int| int.wrap_unsigned(8).to::<u128>());
            bits = bits.zip(byte).map(|(bits, byte)| bits << 8 | byte);
        }
        let Some(bits) = bits else { return Ok(Datum::Poison) };
        Ok(match self.array.element.float_format(step.ir()) {
            Some(format) => Float::from_bits(format, bits).into(),
            None => step.int(self.array.element, bits),
        })
    }

    fn store(self, step: &mut Step<'_, '_>, datum: Datum) -> Result<(), Halt> {
        let op = step.op();
        let MemRef { buffer, geometry } = self.array.memref;
        let span = self.span(step)?;
        if self.is_whole() {
            return step.machine.write(op, buffer, span.start, datum);
        }
        let bits = match datum {
            Datum::Int(int) => Some(int),
            Datum::Float(float) => {
                // The sign and payload of a computed NaN are not specified.
                if float.to_f64().is_nan() {
                    step.mark_undetermined();
                }
                Some(Int::from(float.to_bits()))
            }
            _ => None,
        };
        for (index, position) in (0u32..).zip(span) {
            let byte = bits.clone().map(|bits| step.int(geometry.storage, bits >> (8 * index)));
            step.machine.write(op, buffer, position, byte.unwrap_or(Datum::Poison))?;
        }
        Ok(())
    }
}

/// The element of the memref at operand `index` that the remaining operands select.
fn indexed<'a>(step: &Step<'a, '_>, index: usize) -> Result<Element<'a>, Halt> {
    let array = Array::operand(step, index)?;
    let indices = defined_numbers(step, &step.operands()[index + 1..])?;
    array.at(step, array.memref.geometry.position(&indices))
}

fn defined_numbers(step: &Step<'_, '_>, data: &[Datum]) -> Result<Vec<i64>, Halt> {
    numbers(data).ok_or_else(|| step.machine.poisoned(step.op()))
}

/// A memref of the op's result type, in a new buffer.
fn allocate(step: &mut Step<'_, '_>, storage: Storage, sizes: &[Datum]) -> Result<Datum, Halt> {
    let mut sizes = defined_numbers(step, sizes)?.into_iter();
    let geometry = Geometry::of_type(step.ir(), step.result_type(0), || sizes.next().unwrap_or(0));
    let geometry = geometry.filter(|geometry| geometry.sizes.iter().all(|&size| size >= 0));
    let geometry = geometry.ok_or_else(|| undefined(step, "has a negative size"))?;
    let len = geometry.extent().ok_or_else(|| undefined(step, "has a size that overflows"))?;
    let handle = step.machine.allocate_buffer(Buffer::new(storage, geometry.storage, Some(len)));
    Ok(Datum::memref(handle, geometry))
}

fn get_global(step: &mut Step<'_, '_>, op: memref::GetGlobalOp) -> Evaluation {
    let ir = step.ir();
    let global = op.resolve(ir, &mut step.machine.symbols);
    let geometry = Geometry::of_type(ir, step.result_type(0), || 0);
    let (Some(global), Some(geometry)) = (global, geometry) else {
        return Err(step.machine.unsupported(*op, "does not name a global"));
    };
    // The path tells apart globals of one name in different modules.
    let scopes = [*global].into_iter().chain(global.ancestors(ir));
    let names = scopes.filter_map(|scope| scope.symbol_name(ir));
    let mut path: Vec<_> = names.map(|name| name.as_bytes(ir)).collect();
    path.reverse();
    let path = path.join(&b"::"[..]);
    let handle = Datum::Constant(ir.symbol_ref_attr(&path[..]));

    if step.machine.memory.buffer(&handle).is_none() {
        let name = Digest::of_bytes(&path);
        let is_constant = global.attr(ir, "constant").is_some();
        let storage = if is_constant { Storage::ConstantGlobal } else { Storage::Global };
        let mut buffer = Buffer::new(storage, geometry.storage, geometry.extent());
        buffer.background = match global.initial_value(ir) {
            None => Background::Unknown(name),
            Some(attr) if matches!(attr.kind(ir), AttrKind::Unit) => Background::Poison,
            Some(attr) => Background::Initializer(attr),
        };
        step.machine.memory.add_shared(handle.clone(), name, buffer);
    }
    Ok(vec![Datum::memref(handle, geometry)])
}

fn deallocate(step: &mut Step<'_, '_>) -> Result<(), Halt> {
    let handle = &Array::operand(step, 0)?.memref.buffer;
    let storage = step.machine.memory.buffer(handle).map(|buffer| buffer.storage);
    if !matches!(storage, Some(Storage::Heap | Storage::External)) {
        return Err(undefined(step, "frees memory that is not on the heap"));
    }
    step.machine.free(step.op, handle)
}

fn reallocate(step: &mut Step<'_, '_>) -> Evaluation {
    let source = Array::operand(step, 0)?;
    let result = allocate(step, Storage::Heap, &step.operands()[1..])?;
    let target = Array::new(step, &result, step.result_type(0))?;
    let kept = source.memref.geometry.count().min(target.memref.geometry.count()).unwrap_or(0);
    let sources = source.range(step, 0..kept)?;
    let targets = target.range(step, 0..kept)?;
    copy_elements(step, &sources, &targets)?;
    deallocate(step)?;
    Ok(vec![result])
}

fn store(step: &mut Step<'_, '_>) -> Evaluation {
    let datum = step.operands()[0].clone();
    indexed(step, 1)?.store(step, datum)?;
    Ok(Vec::new())
}

fn copy(step: &mut Step<'_, '_>) -> Evaluation {
    let source = Array::operand(step, 0)?;
    let target = Array::operand(step, 1)?;
    if source.memref.geometry.sizes != target.memref.geometry.sizes {
        return Err(undefined(step, "copies between different shapes"));
    }
    let sources = source.all(step)?;
    let targets = target.all(step)?;
    copy_elements(step, &sources, &targets)
}

fn copy_elements(
    step: &mut Step<'_, '_>,
    sources: &[Element<'_>],
    targets: &[Element<'_>],
) -> Evaluation {
    // The order of the copies is not specified, which matters if one overwrites another's source.
    let mut read = HashSet::new();
    let mut written = HashSet::new();
    for (source, target) in sources.iter().zip(targets) {
        let from = (&source.array.memref.buffer, source.span(step)?);
        let to = (&target.array.memref.buffer, target.span(step)?);
        if from != to {
            read.extend(from.1.map(|position| (from.0, position)));
            written.extend(to.1.map(|position| (to.0, position)));
        }
        let datum = source.load(step)?;
        target.store(step, datum)?;
    }
    if !read.is_disjoint(&written) {
        step.mark_undetermined();
    }
    Ok(Vec::new())
}

fn reshape(step: &mut Step<'_, '_>) -> Evaluation {
    let source = Array::operand(step, 0)?.memref;
    let mut sizes = Vec::new();
    for element in Array::operand(step, 1)?.all(step)? {
        sizes.push(element.load(step)?);
    }
    let sizes = numbers(&sizes).filter(|sizes| product(sizes) == source.geometry.count());
    let geometry =
        sizes.map(|sizes| Geometry { strides: row_major(&sizes), sizes, ..source.geometry });
    Ok(vec![views::result(step, source, geometry)])
}

fn atomic(step: &mut Step<'_, '_>, op: memref::AtomicRMWOp) -> Evaluation {
    let element = indexed(step, 1)?;
    let old = element.load(step)?;
    let operands = [old.clone(), step.operands()[0].clone()];
    let kind = op.kind(step.ir());
    // The op's first operand and its result have the type of the element, as those of arith do.
    let mut update = Step { machine: step.machine, op: *op, operands: &operands };
    let new = match kind {
        AtomicRMWKind::Assign => Some(Ok(vec![operands[1].clone()])),
        AtomicRMWKind::Addf => float::evaluate(&mut update, "addf"),
        AtomicRMWKind::Mulf => float::evaluate(&mut update, "mulf"),
        AtomicRMWKind::Maximumf => float::evaluate(&mut update, "maximumf"),
        AtomicRMWKind::Minimumf => float::evaluate(&mut update, "minimumf"),
        AtomicRMWKind::Maxnumf => float::evaluate(&mut update, "maxnumf"),
        AtomicRMWKind::Minnumf => float::evaluate(&mut update, "minnumf"),
        AtomicRMWKind::Addi => integer::evaluate(&update, "addi"),
        AtomicRMWKind::Muli => integer::evaluate(&update, "muli"),
        AtomicRMWKind::Andi => integer::evaluate(&update, "andi"),
        AtomicRMWKind::Ori => integer::evaluate(&update, "ori"),
        AtomicRMWKind::Xori => integer::evaluate(&update, "xori"),
        AtomicRMWKind::Maxs => integer::evaluate(&update, "maxsi"),
        AtomicRMWKind::Maxu => integer::evaluate(&update, "maxui"),
        AtomicRMWKind::Mins => integer::evaluate(&update, "minsi"),
        AtomicRMWKind::Minu => integer::evaluate(&update, "minui"),
        _ => None,
    };
    let mut new = new.ok_or_else(|| step.machine.unsupported(*op, "has an unknown kind"))??;
    element.store(step, new.remove(0))?;
    Ok(vec![old])
}

fn generic_atomic(step: &mut Step<'_, '_>) -> Evaluation {
    let element = indexed(step, 0)?;
    let old = vec![element.load(step)?];
    let mut new = step.run_region(step.op().region_at(step.ir(), 0), &old)?;
    element.store(step, new.remove(0))?;
    Ok(old)
}

fn transfer(step: &mut Step<'_, '_>, op: memref::DmaStartOp) -> Evaluation {
    let transfer = op.transfer(step.ir());
    // Which side the stride applies to depends on the target's memory spaces.
    if transfer.stride.is_some() {
        return step.as_declared();
    }
    let target_index = 1 + transfer.source.indices.len();
    let count_index = target_index + 1 + transfer.target.indices.len();
    let count = step.defined_int(count_index)?.to::<i64>().unwrap_or(i64::MAX);
    let sources = transferred(step, 0..target_index, count)?;
    let targets = transferred(step, target_index..count_index, count)?;
    copy_elements(step, &sources, &targets)
}

/// `count` elements in row-major order, from the one that a memref and its indices select. Those
/// are the operands in `operands`.
fn transferred<'a>(
    step: &mut Step<'a, '_>,
    operands: Range<usize>,
    count: i64,
) -> Result<Vec<Element<'a>>, Halt> {
    let array = Array::operand(step, operands.start)?;
    let indices = defined_numbers(step, &step.operands()[operands][1..])?;
    let geometry = &array.memref.geometry;
    let contiguous =
        Geometry { offset: 0, strides: row_major(&geometry.sizes), ..geometry.clone() };
    let first = array.at(step, contiguous.position(&indices))?.position;
    array.range(step, first..first.saturating_add(count))
}
