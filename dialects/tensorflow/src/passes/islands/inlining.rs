//! Moving outlined TPU islands back.

use regionir::SymbolUsers;
use regionir::prelude::*;
use regionir::transforms::inline;

use super::outlined_module::{OUTLINED_MODULE_NAME, flatten_references};
use crate::checks::ensure;
use crate::devices::Device;
use crate::passes::functions::functions;
use crate::tf::{self, PartitionedCallOp};

/// `tf-executor-tpu-v1-island-inlining`: undoes
/// [`outline_tpu_islands`](super::outline_tpu_islands).
///
/// Returns whether there was an outlined module.
///
/// Where inlining would not terminate, a call stays and its callee moves into `module`. That
/// happens in two cases:
///
/// - The call is within its own callee.
/// - The callee has other users, and itself calls an outlined function.
///
/// # Errors
///
/// Fails if:
///
/// - a callee has `tf._noinline`, or is not one block;
/// - the symbol with the outlined module's name is not a module.
#[doc(alias = "tf-executor-tpu-v1-island-inlining")]
pub fn inline_tpu_islands(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let mut tables = SymbolTables::new();
    let Some(nested) = tables.table(ir, module).lookup(ir, OUTLINED_MODULE_NAME) else {
        return Ok(false);
    };
    ensure!(nested.is::<regionir::ModuleOp>(ir), nested, ir, "has the name of the outlined module");

    let calls = outlined_calls(ir, module, nested, &mut tables);
    let body = nested.region_at(ir, 0);
    let callers: HandleSet<Op> =
        calls.iter().filter_map(|(call, _)| call.ancestor_in(ir, body)).collect();
    let users = SymbolUsers::new(ir, module, &mut tables);
    let mut remaining_users: HandleMap<Op, usize> =
        calls.iter().map(|&(_, callee)| (callee, users.of(callee).len())).collect();

    for (call, callee) in calls {
        let is_last = remaining_users[callee] == 1;
        if callee.is_ancestor_of(ir, call) || (!is_last && callers.contains(callee)) {
            continue;
        }
        let is_forbidden =
            callee.attr(ir, "tf._noinline").and_then(|flag| flag.as_bool(ir)) == Some(true);
        let is_one_block = callee.region_at(ir, 0).only_block(ir).is_some();
        ensure!(
            is_one_block && !is_forbidden,
            call,
            ir,
            "Failed to inline: the callee has 'tf._noinline', or is not one block"
        );
        // The general inliner refuses a call with these attributes, because it would lose them.
        let device = call.attr(ir, "device");
        let private = tf::private_attrs(ir, call).map(|attr| attr.name.as_bytes(ir).to_vec());
        for name in private.collect::<Vec<_>>() {
            ir.remove_attr(call, name);
        }
        let inlined = inline_in_table_of_call(ir, call, callee, is_last)?;
        if let Some(device) = device {
            inherit_device(ir, &inlined, device);
        }
        remaining_users[callee] -= 1;
    }

    let table = tables.table(ir, module);
    for function in functions(ir, nested) {
        if function.symbol_name(ir).is_some_and(|name| table.get(ir, name).is_none()) {
            table.insert(ir, function, None);
        }
    }
    ir.erase_op(nested);
    flatten_references(ir, module);
    Ok(true)
}

/// Each call within `module` of a function of the outlined module `nested`, with its callee.
fn outlined_calls(ir: &Ir, module: Op, nested: Op, tables: &mut SymbolTables) -> Vec<(Op, Op)> {
    let mut calls = Vec::new();
    for call in module.walk_of::<PartitionedCallOp>(ir) {
        if let Some(name) = call.attr(ir, "f")
            && let Some([outermost, ..]) = name.as_symbol_ref(ir)
            && outermost.as_bytes(ir).starts_with(OUTLINED_MODULE_NAME.as_bytes())
            && let Some(callee) = tables.resolve(ir, call, name)
            && callee.parent_op(ir) == Some(nested)
        {
            calls.push((*call, callee));
        }
    }
    calls
}

/// Inlines `callee` as if it were a function of the module of `call`, which the outlined functions
/// are about to join. If `is_last`, the callee is erased.
fn inline_in_table_of_call(ir: &mut Ir, call: Op, callee: Op, is_last: bool) -> Result<Vec<Op>> {
    let block = callee.parent_block(ir).expect("the callee is in the outlined module");
    let origin = callee.next_op(ir).map_or(InsertionPoint::End(block), InsertionPoint::Before);
    let table = call.parent_symbol_table(ir).expect("the callee was resolved");
    let body = table.region_at(ir, 0).entry(ir).expect("the table holds the call");
    ir.move_op(callee, InsertionPoint::Start(body));
    let inlined =
        if is_last { inline::last_call(ir, call, callee) } else { inline::call(ir, call, callee) };
    if ir.contains(callee) {
        ir.move_op(callee, origin);
    }
    inlined
}

/// Fills the unset fields of the device of each `tf` op within `ops` from `device`.
fn inherit_device(ir: &mut Ir, ops: &[Op], device: Attr) {
    let Some(outer) = device.as_str(ir).and_then(Device::parse) else { return };
    let mut placements = Vec::new();
    for op in ops.iter().flat_map(|op| op.walk(ir)).filter(|op| op.dialect_name(ir) == "tf") {
        let own = op.attr(ir, "device").and_then(|name| name.as_str(ir)).unwrap_or("");
        if own.is_empty() {
            placements.push((op, device));
        } else if let Some(own) = Device::parse(own) {
            placements.push((op, ir.string_attr(own.or(outer).to_string())));
        }
    }
    for (op, device) in placements {
        ir.set_attr(op, "device", device);
    }
}
