//! Moving TPU islands into a nested module.

use regionir::dialects::func::{self, FuncOp};
use regionir::prelude::*;
use regionir::transforms::analysis::reachable_symbols;
use regionir::transforms::outline::{self, Target};
use regionir::{AttrKind, ModuleOp, Visibility};

use super::outlined_module::{OUTLINED_MODULE_NAME, flatten_references};
use crate::checks::ensure;
use crate::passes::functions::functions;
use crate::tf::PartitionedCallOp;
use crate::tf_executor::IslandOp;

/// The islands of a function with this attribute are not outlined.
const SKIP: &str = "_skip_island_outlining";

/// `tf-executor-tpu-v1-island-outlining`: turns each TPU island of `module` into a function of a
/// new nested module, and a call. The functions that they refer to, directly or not, move there
/// too, or are copied if `module` still needs them.
///
/// Always returns true, since the nested module is made even if empty.
///
/// # Errors
///
/// If `module` is not a module, or if the nested module exists already.
#[doc(alias = "tf-executor-tpu-v1-island-outlining")]
pub fn outline_tpu_islands(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let mut tables = SymbolTables::new();
    ensure!(module.is::<ModuleOp>(ir), module, ir, "is not a module");
    if let Some(present) = tables.table(ir, module).lookup(ir, OUTLINED_MODULE_NAME) {
        return Err(present.error(ir, "unexpected already present outlined module"));
    }
    let mut state = OperationState::of::<ModuleOp>(ir, module.loc(ir), OUTLINED_MODULE_NAME);
    state.add_attrs(module.attrs(ir).filter(|attr| attr.name.as_bytes(ir) != b"sym_name"));
    let nested = ir.create_op(&state);
    tables.table(ir, module).insert(ir, nested, None);

    let mut moved = HandleSet::new();
    for (index, island) in tpu_islands(ir, module).into_iter().enumerate() {
        let name = format!("{OUTLINED_MODULE_NAME}_func{index}");
        let (outlined, _) = outline::region(ir, island.body(ir), name, &Partitioned, &mut tables)?;
        ir.set_visibility(outlined.function, Visibility::Nested);
        ir.set_loc(island.terminator(ir), island.loc(ir));
        moved.insert(outlined.function);
    }

    let outlined_count = moved.len();
    let moved = with_referenced(ir, module, &moved, &mut tables);
    let remaining = module.region_at(ir, 0).ops(ir).filter(|&op| !moved.contains(op));
    let needed = with_referenced(ir, module, &remaining.collect(), &mut tables);
    let body = nested.region_at(ir, 0).entry(ir).expect("a module has a block");
    for (index, function) in moved.iter().enumerate() {
        let is_copied = index >= outlined_count && needed.contains(function);
        let function = if is_copied { ir.clone_op(function) } else { function };
        ir.move_op(function, InsertionPoint::End(body));
    }
    flatten_references(ir, nested);

    for function in functions(ir, module) {
        ir.remove_attr(function, SKIP);
    }
    Ok(true)
}

/// The islands of `module` that hold an op for a TPU, inner ones first.
fn tpu_islands(ir: &Ir, module: Op) -> Vec<IslandOp> {
    let string = |op: Op, name| op.attr(ir, name).and_then(|attr| attr.as_ident(ir));
    let is_for_tpu = |op: Op| {
        let is_compiled =
            string(op, "_xla_compile_device_type").is_some_and(|kind| kind.as_bytes(ir) == b"TPU");
        op.name(ir) == "tf.TPUReplicateMetadata"
            || (is_compiled && string(op, "_replication_info").is_none())
    };

    let mut found = Vec::new();
    for function in functions(ir, module) {
        if function.attr(ir, SKIP).and_then(|flag| flag.as_bool(ir)) == Some(true) {
            continue;
        }
        let islands = function.walk_post_order(ir).filter_map(|op| op.cast::<IslandOp>(ir));
        found.extend(islands.filter(|island| island.body(ir).ops(ir).any(is_for_tpu)));
    }
    found
}

/// `ops`, followed by the functions of `module` that they refer to, directly or through others.
fn with_referenced(
    ir: &Ir,
    module: Op,
    ops: &HandleSet<Op>,
    tables: &mut SymbolTables,
) -> HandleSet<Op> {
    let is_wanted =
        |op: Op| ops.contains(op) || (op.is::<FuncOp>(ir) && op.parent_op(ir) == Some(module));
    let reached = reachable_symbols(ir, ops.iter(), tables, |op, users| {
        // Do not enter a nested symbol table, whose references name its own symbols.
        if is_wanted(op) && !op.has(ir, Traits::SYMBOL_TABLE) {
            users.extend(op.walk_post_order(ir));
        }
    });
    reached.iter().filter(|&op| is_wanted(op)).collect()
}

/// Outlines into a function that is called as if it were in the nested module.
struct Partitioned;

impl Target for Partitioned {
    fn function(&self, ir: &Ir, loc: Loc, name: Ident, ty: Type) -> OperationState {
        func::Outlining.function(ir, loc, name, ty)
    }

    fn exit(&self, ir: &Ir, loc: Loc, values: &[Value]) -> OperationState {
        func::Outlining.exit(ir, loc, values)
    }

    fn call(
        &self,
        ir: &Ir,
        loc: Loc,
        name: Ident,
        arguments: &[Value],
        results: &[Type],
    ) -> OperationState {
        let mut state = OperationState::new(ir.op_name_of::<PartitionedCallOp>(), loc);
        let callee = ir.attr(AttrKind::SymbolRef(&[ir.ident(OUTLINED_MODULE_NAME), name]));
        let empty = ["config", "config_proto", "executor_type"]
            .map(|name| ir.named_attr(name, ir.string_attr("")));
        state.add_operands(arguments.iter().copied()).add_results(results.iter().copied());
        state.add_attrs(empty).add_attr(ir.named_attr("f", callee));
        state
    }
}
