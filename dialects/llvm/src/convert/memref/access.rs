//! Lowering the ops that read or write one element, and those that read a descriptor.

use regionir::dialects::memref::{self, MixedIndex};
use regionir::prelude::*;

use super::operands::{address, checked_alignment, fields};
use crate::convert::descriptor::{MemRefDescriptor, MemRefFields};
use crate::convert::lowering::Lowering;
use crate::convert::rules::Rules;
use crate::convert::types::is_unranked;
use crate::convert::unranked::UnrankedDescriptor;
use crate::intrinsics::PrefetchOp;
use crate::{ICmpPredicate, PtrToIntOp};

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<memref::LoadOp>(|l, op| {
        let address = address(l, op.memref(l), op.indices(l).to_vec())?;
        let value = l.load(l.result_type()?, address);
        let load = value.defining_op(l).expect("a load defines the value");
        set_hints(l, load, op.alignment(l), op.nontemporal(l))?;
        l.replace(&[value])
    });
    rules.add::<memref::StoreOp>(|l, op| {
        let value = l.value(op.value(l))?;
        let address = address(l, op.memref(l), op.indices(l).to_vec())?;
        let store = l.store(value, address);
        set_hints(l, store, op.alignment(l), op.nontemporal(l))?;
        l.replace(&[])
    });
    rules.add::<memref::PrefetchOp>(prefetch);
    rules.add::<memref::DimOp>(dim);
    rules.add::<memref::RankOp>(|l, op| {
        let rank = match op.source(l).ty(l).shape(l) {
            Some(shape) => l.index(MixedIndex::Static(shape.len() as i64)),
            None => UnrankedDescriptor::of(l, op.source(l))?.rank(),
        };
        l.replace(&[rank])
    });
    rules.add::<memref::ExtractAlignedPointerAsIndexOp>(|l, op| {
        let aligned = fields(l, op.source(l))?.aligned;
        let address = l.emit::<PtrToIntOp>(l.types().index_type(), &[aligned]);
        l.replace(&[address])
    });
    rules.add::<memref::ExtractStridedMetadataOp>(|l, op| {
        let source = fields(l, op.source(l))?;
        let base = MemRefFields { sizes: Vec::new(), strides: Vec::new(), ..source };
        let base = MemRefDescriptor::build(l, op.base_buffer(l).ty(l), &base)?.value();
        let results = [&[base], &source.values(l)[2..]].concat();
        l.replace(&results)
    });
}

fn set_hints(
    l: &mut Lowering<'_>,
    access: Op,
    alignment: Option<i64>,
    nontemporal: bool,
) -> Result<()> {
    if let Some(bytes) = checked_alignment(l, alignment)? {
        let bytes = bytes.to_attr(l);
        l.b.set_attr(access, "alignment", bytes);
    }
    if nontemporal {
        let unit = l.unit_attr();
        l.b.set_attr(access, "nontemporal", unit);
    }
    Ok(())
}

fn prefetch(l: &mut Lowering<'_>, op: memref::PrefetchOp) -> Result<()> {
    let descriptor = MemRefDescriptor::of(l, op.memref(l))?;
    let indices = l.values(op.indices(l).to_vec())?;
    let aligned = descriptor.aligned(l);
    let address = descriptor.unchecked_address(l, aligned, &indices);
    let mut state = l.state::<PrefetchOp>(&[address]);
    state.set_property(l, PrefetchOp::RW, i32::from(op.is_write(l)));
    state.set_property(l, PrefetchOp::HINT, op.locality(l));
    state.set_property(l, PrefetchOp::CACHE, i32::from(op.is_data(l)));
    l.b.create_op(&state);
    l.replace(&[])
}

fn dim(l: &mut Lowering<'_>, op: memref::DimOp) -> Result<()> {
    let index = l.lower_index(op.index(l).into())?;
    if is_unranked(l, op.source(l).ty(l)) {
        let size = UnrankedDescriptor::of(l, op.source(l))?.size(l, index);
        return l.replace(&[size]);
    }
    let descriptor = MemRefDescriptor::of(l, op.source(l))?;
    // An index beyond the rank is undefined behaviour.
    let mut chosen = l.poison(l.types().index_type());
    for dim in 0..descriptor.rank() {
        if matches!(index, MixedIndex::Static(index) if index != dim as i64) {
            continue;
        }
        let size = descriptor.size(l, dim);
        let size = l.index(size);
        chosen = match index {
            MixedIndex::Dynamic(index) if dim > 0 => {
                let is_wanted = l.icmp_with(ICmpPredicate::Eq, index, dim as i64);
                l.select(is_wanted, size, chosen)
            }
            _ => size,
        };
    }
    l.replace(&[chosen])
}
