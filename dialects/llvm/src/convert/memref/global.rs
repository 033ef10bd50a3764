//! Lowering globals. Each becomes nested arrays of its elements.

use regionir::dialects::memref::{self, MemRefType};
use regionir::prelude::*;

use super::operands::{checked_alignment, element_type, replace_with, result_sizes};
use crate::convert::constants::{lower_attr, only_element};
use crate::convert::descriptor::MemRefFields;
use crate::convert::lowering::Lowering;
use crate::convert::rules::Rules;
use crate::convert::types::{address_space, data_pointer, nested_arrays};
use crate::{GlobalOp, Linkage, UndefOp};

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<memref::GlobalOp>(global);
    rules.add::<memref::GetGlobalOp>(|l, op| {
        // The global must be lowered too.
        l.table()?;
        l.result_type()?;
        let FlatSymbolRef(name) = op.global(l);
        let data = l.address_of(name, data_pointer(l, op.result(l).ty(l))?);
        let sizes = result_sizes(l, Vec::new())?;
        let fields = MemRefFields::contiguous(l, data, sizes);
        replace_with(l, &fields)
    });
}

fn global(l: &mut Lowering<'_>, op: memref::GlobalOp) -> Result<()> {
    let memref_type = op.memref_type(l);
    l.lowered_type(memref_type)?;
    let memref = MemRefType::of(l, memref_type).expect("a global is ranked");
    let row_major = memref::StridedLayout::row_major(memref.shape);
    if memref.strided_layout(l) != Some(row_major) {
        return Err(l.error("its layout must be row-major"));
    }
    let element = element_type(l, memref_type)?;
    let ty = nested_arrays(l, memref.shape, element);
    let initial = op.initial_value(l);
    // A declaration names a symbol of another module, whatever its visibility here.
    let is_local = initial.is_some() && op.visibility(l) != Visibility::Public;

    let mut state = l.state::<GlobalOp>(&[]);
    state.add_empty_regions(1).set_property(l, GlobalOp::SYM_NAME, op.sym_name(l));
    state.set_property(l, GlobalOp::GLOBAL_TYPE, ty);
    state.set_property(
        l,
        GlobalOp::LINKAGE,
        if is_local { Linkage::Private } else { Linkage::External },
    );
    state.set_property(l, GlobalOp::ADDR_SPACE, address_space(l, memref_type)? as i32);
    if op.is_constant(l) {
        state.set_property(l, GlobalOp::CONSTANT, Unit);
    }
    if let Some(stated) = checked_alignment(l, op.alignment(l))? {
        let bytes = stated.max(l.types().alignment(l, element) as i64);
        state.set_property(l, GlobalOp::ALIGNMENT, bytes);
    }
    let is_uninitialized = initial == Some(l.unit_attr());
    if let Some(value) = initial.filter(|_| !is_uninitialized) {
        let value = lower_attr(l, value)?;
        let value = if memref.rank() == 0 { only_element(l, value)? } else { value };
        state.set_property(l, GlobalOp::VALUE, value);
    }

    let new = Ir::create_op(&mut l.b, &state);
    l.copy_attrs_to(new);
    if is_uninitialized {
        let initializer = new.region_at(l, 0);
        let block = l.b.create_block(l.loc, &[]);
        l.b.move_block(block, BlockPosition::End(initializer));
        l.at(InsertionPoint::End(block), |l| {
            let undefined = l.emit::<UndefOp>(ty, &[]);
            l.ret(Some(undefined));
        });
    }
    l.replace_symbol(&[new])
}
