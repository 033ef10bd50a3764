//! Lowering the casts, and `memref.reshape`. These are the ops that make unranked memrefs.

use regionir::dialects::func;
use regionir::dialects::memref::{self, MixedIndex};
use regionir::prelude::*;

use super::operands::{element_type, fields, replace_with};
use crate::convert::descriptor::{MemRefDescriptor, MemRefFields};
use crate::convert::emit::Sign;
use crate::convert::lowering::Lowering;
use crate::convert::rules::Rules;
use crate::convert::types::{data_pointer, is_unranked};
use crate::convert::unranked::UnrankedDescriptor;
use crate::{AddOp, MulOp, SubOp};

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<memref::CastOp>(cast);
    rules.add::<memref::MemorySpaceCastOp>(memory_space_cast);
    rules.add::<memref::ReshapeOp>(reshape);
    // These two may be speculated, so a false promise must not become an `llvm.intr.assume`.
    rules.add::<memref::AssumeAlignmentOp>(|l, _| forward_operands(l));
    rules.add::<memref::DistinctObjectsOp>(|l, _| forward_operands(l));
}

fn forward_operands(l: &mut Lowering<'_>) -> Result<()> {
    let operands = l.operands()?;
    l.replace(&operands)
}

fn cast(l: &mut Lowering<'_>, op: memref::CastOp) -> Result<()> {
    let source = op.source(l);
    let ty = op.result(l).ty(l);
    match [source.ty(l), ty].map(|ty| ty.shape(l).map(<[_]>::len)) {
        [None, None] => forward_operands(l),
        [None, Some(rank)] => {
            let fields = UnrankedDescriptor::of(l, source)?.fields(l, rank);
            replace_with(l, &fields)
        }
        [Some(_), Some(_)] => {
            let fields = fields(l, source)?;
            replace_with(l, &fields)
        }
        [Some(rank), None] => {
            let fields = fields(l, source)?;
            let ranked = l.lowered_type(source.ty(l))?;
            let slot = if op.result(l).users(l).all(|user| only_reads_descriptor(l, user)) {
                l.shared_stack_slot(ranked)
            } else {
                l.stack_slot(ranked)
            };
            let rank = l.index(MixedIndex::Static(rank as i64));
            let descriptor = UnrankedDescriptor::new(l, ty, rank, slot)?;
            descriptor.store_fields(l, &fields);
            let value = descriptor.value(l);
            l.replace(&[value])
        }
    }
}

/// Whether `user` needs the descriptor of an unranked operand only while it runs. The conversion
/// has put a cast between the result and its users, so this looks through one.
fn only_reads_descriptor(l: &Lowering<'_>, user: Op) -> bool {
    let ir: &Ir = l;
    let reads = |op: Op| {
        (op.is::<func::CallOp>(ir) && !l.scope.stores_unranked)
            || op.is::<memref::DimOp>(ir)
            || op.is::<memref::RankOp>(ir)
            || op.is::<memref::CopyOp>(ir)
            || op.is::<memref::ReinterpretCastOp>(ir)
            || op.is::<memref::ReshapeOp>(ir)
            || (op.is::<memref::CastOp>(ir) && !is_unranked(ir, op.result_at(ir, 0).ty(ir)))
    };
    user.is::<regionir::UnrealizedConversionCastOp>(ir)
        && user.results(ir).flat_map(|result| result.users(ir)).all(reads)
}

fn memory_space_cast(l: &mut Lowering<'_>, op: memref::MemorySpaceCastOp) -> Result<()> {
    let ty = op.result(l).ty(l);
    l.result_type()?;
    let pointer = data_pointer(l, ty)?;
    let mut fields = fields(l, op.source(l))?;
    fields.allocated = l.cast_pointer(fields.allocated, pointer);
    fields.aligned = l.cast_pointer(fields.aligned, pointer);
    if !is_unranked(l, ty) {
        return replace_with(l, &fields);
    }

    let source = UnrankedDescriptor::of(l, op.source(l))?;
    let result = UnrankedDescriptor::allocate(l, ty, source.rank())?;
    result.store_pointers(l, fields.allocated, fields.aligned);
    let [to, from] = [result, source].map(|side| side.number_address(l, MixedIndex::Static(0)));
    let bytes = source.number_bytes(l);
    l.memcpy(to, from, bytes);
    let value = result.value(l);
    l.replace(&[value])
}

fn reshape(l: &mut Lowering<'_>, op: memref::ReshapeOp) -> Result<()> {
    let ty = op.result(l).ty(l);
    let source = fields(l, op.source(l))?;
    let data = l.advance(source.aligned, element_type(l, ty)?, source.offset);
    let shape = MemRefDescriptor::of(l, op.shape(l))?;
    let Some(stated) = ty.shape(l).map(<[_]>::to_vec) else {
        let rank = shape.size(l, 0);
        let rank = l.index(rank);
        let result = UnrankedDescriptor::allocate(l, ty, rank)?;
        let header = MemRefFields::contiguous(l, data, Vec::new());
        result.store_fields(l, &MemRefFields { allocated: source.allocated, ..header });
        store_shape(l, result, &shape)?;
        let value = result.value(l);
        return l.replace(&[value]);
    };

    let mut sizes = Vec::new();
    for (size, dim) in stated.into_iter().zip(0..) {
        sizes.push(size.map(MixedIndex::Static).unwrap_or_else(|| {
            let dim = l.index(MixedIndex::Static(dim));
            let address = shape.element_address(l, &[dim]);
            MixedIndex::Dynamic(load_size(l, shape.element_type(), address))
        }));
    }
    let result = MemRefFields::contiguous(l, data, sizes);
    replace_with(l, &MemRefFields { allocated: source.allocated, ..result })
}

fn load_size(l: &mut Lowering<'_>, ty: Type, address: Value) -> Value {
    let size = l.load(ty, address);
    l.resize(size, l.types().index_type(), Sign::Signed)
}

/// Stores the sizes that `shape` holds, and their row-major strides, in `result`.
fn store_shape(
    l: &mut Lowering<'_>,
    result: UnrankedDescriptor,
    shape: &MemRefDescriptor,
) -> Result<()> {
    let element = shape.element_type();
    let index = l.types().index_type();
    let list = shape.fields(l);
    let first = l.advance(list.aligned, element, list.offset);
    let step = l.index(list.strides[0]);
    let numbers = result.number_address(l, MixedIndex::Static(1));
    let arguments = [numbers, result.rank(), first, step];
    l.call_generated("__regionir_store_shape", element, None, &arguments, &|l, _, arguments| {
        let [numbers, rank, first, step] = [0, 1, 2, 3].map(|index| arguments[index]);
        let one = l.integer(index, 1);
        let last = l.binary::<SubOp>(rank, one);
        l.counted_loop(rank, &[one], |l, done, stride| {
            let dim = l.binary::<SubOp>(last, done);
            let position = l.binary::<MulOp>(dim, step);
            let address = l.advance(first, element, position.into());
            let size = load_size(l, element, address);
            for (number, position) in [(size, dim), (stride[0], l.binary::<AddOp>(rank, dim))] {
                let address = l.advance(numbers, index, position.into());
                l.store(number, address);
            }
            vec![l.binary::<MulOp>(stride[0], size)]
        });
        l.ret(None);
        Ok(())
    })?;
    Ok(())
}
