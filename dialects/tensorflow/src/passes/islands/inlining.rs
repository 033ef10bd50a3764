//! Moving outlined TPU islands back.

use regionir::SymbolUsers;
use regionir::prelude::*;
use regionir::transforms::inline;

use super::{OUTLINED, flatten_references, functions};
use crate::checks::ensure;
use crate::devices::Device;
use crate::tf::{self, PartitionedCallOp};

/// `tf-executor-tpu-v1-island-inlining`: undoes [`outline_tpu_islands`](super::outline_tpu_islands).
///
/// A call stays, as a call of a function of `module`, if inlining it would not end: it lies in its
/// own callee, or that is shared and holds more such calls.
///
/// # Errors
///
/// If a callee has `tf._noinline`, or is not one block.
#[doc(alias = "tf-executor-tpu-v1-island-inlining")]
pub fn inline_tpu_islands(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    let mut tables = SymbolTables::new();
    let Some(nested) = tables.table(ir, module).lookup(ir, OUTLINED) else { return Ok(()) };
    ensure!(nested.is::<regionir::ModuleOp>(ir), nested, ir, "has the name of the outlined module");

    let calls = module.walk_of::<PartitionedCallOp>(ir).filter_map(|call| {
        let name = call.attr(ir, "f")?;
        let is_outlined = name.as_symbol_ref(ir)?[0].as_bytes(ir).starts_with(OUTLINED.as_bytes());
        let callee = tables.resolve(ir, call, name)?;
        (is_outlined && callee.parent_op(ir) == Some(nested)).then_some((*call, callee))
    });
    let calls: Vec<(Op, Op)> = calls.collect();
    let body = nested.region_at(ir, 0);
    let callers: HandleSet<Op> = calls.iter().filter_map(|it| it.0.ancestor_in(ir, body)).collect();
    let users = SymbolUsers::new(ir, module, &mut tables);
    let mut remaining: HandleMap<Op, usize> =
        calls.iter().map(|it| (it.1, users.of(it.1).len())).collect();

    for (call, callee) in calls {
        let is_last = remaining.get(callee) == Some(&1);
        if callee.is_ancestor_of(ir, call) || !is_last && callers.contains(callee) {
            continue;
        }
        let is_forbidden =
            callee.attr(ir, "tf._noinline").and_then(|it| it.as_bool(ir)) == Some(true);
        let is_plain = callee.region_at(ir, 0).only_block(ir).is_some();
        ensure!(
            is_plain && !is_forbidden,
            call,
            ir,
            "Failed to inline: the callee has 'tf._noinline', or is not one block"
        );
        // A call with these refuses the general inliner, which would lose them.
        let device = call.attr(ir, "device");
        let private = tf::private_attrs(ir, call).map(|attr| attr.name.as_bytes(ir).to_vec());
        for name in private.collect::<Vec<_>>() {
            ir.remove_attr(call, name);
        }
        let inlined = inline_in_table_of_call(ir, call, callee, is_last)?;
        device.into_iter().for_each(|device| inherit_device(ir, &inlined, device));
        *remaining.get_or_insert_with(callee, || 1) -= 1;
    }

    let table = tables.table(ir, module);
    for function in functions(ir, nested) {
        if function.symbol_name(ir).is_some_and(|name| table.get(ir, name).is_none()) {
            table.insert(ir, function, None);
        }
    }
    ir.erase_op(nested);
    flatten_references(ir, module);
    Ok(())
}

/// Inlines `callee` as if it were a function of the module of `call`, which the outlined ones are
/// about to join.
fn inline_in_table_of_call(ir: &mut Ir, call: Op, callee: Op, is_last: bool) -> Result<Vec<Op>> {
    let block = callee.parent_block(ir).expect("it is in the outlined module");
    let origin = callee.next_op(ir).map_or(InsertionPoint::End(block), InsertionPoint::Before);
    let table = call.parent_symbol_table(ir).expect("its callee was resolved");
    let body = table.region_at(ir, 0).entry(ir).expect("it holds the call");
    ir.move_op(callee, InsertionPoint::Start(body));
    let inlined =
        if is_last { inline::last_call(ir, call, callee) } else { inline::call(ir, call, callee) };
    if ir.contains(callee) {
        ir.move_op(callee, origin);
    }
    inlined
}

/// Lets the `tf` ops within `ops` take from `device` what their own does not say.
fn inherit_device(ir: &mut Ir, ops: &[Op], device: Attr) {
    let Some(outer) = device.as_str(ir).and_then(Device::parse) else { return };
    let placed = ops.iter().flat_map(|op| op.walk(ir)).filter(|op| op.dialect_name(ir) == "tf");
    let placed = placed.filter_map(|op| match op.attr(ir, "device").and_then(|it| it.as_str(ir)) {
        None | Some("") => Some((op, device)),
        Some(own) => Some((op, ir.string_attr(Device::parse(own)?.or(outer).to_string()))),
    });
    for (op, device) in placed.collect::<Vec<_>>() {
        ir.set_attr(op, "device", device);
    }
}
