//! The effects that an op has by itself, apart from those of the functions and regions that it
//! runs.

use regionir::prelude::*;

use crate::tf::callees;
use crate::tf::calls::{LegacyCallOp, PartitionedCallOp};
use crate::tf::facts::{self, ListedEffect, ListedTarget, Row};
use crate::tf_type;

/// Whether `op` is a call that has no effects but those of its callee.
pub(crate) fn is_stateless_call(ir: &Ir, op: Op) -> bool {
    op.is::<PartitionedCallOp>(ir) || op.is::<LegacyCallOp>(ir)
}

/// Whether `op` names a function that it may run.
pub(crate) fn runs_functions(ir: &Ir, op: Op) -> bool {
    let mut has_reference = false;
    op.for_each_symbol_ref(ir, |_| has_reference = true);
    // The function of an `XlaHostCompute` only gives the shapes of its results.
    has_reference && op.name(ir) != "tf.XlaHostCompute"
}

/// Whether `op` runs the functions of the dataset behind an iterator.
pub(crate) fn steps_iterator(ir: &Ir, op: Op) -> bool {
    op.name(ir).contains("IteratorGetNext") || op.name(ir) == "tf.MakeIterator"
}

/// Whether an operand of `op` is a reference.
pub(crate) fn takes_reference(ir: &Ir, op: Op) -> bool {
    op.operand_types(ir).any(|ty| tf_type::is_ref(ir, ty))
}

/// A read of each operand of `op` that is a reference.
pub(crate) fn reference_reads(ir: &Ir, op: Op) -> Vec<Effect> {
    let references = op.operands(ir).filter(|operand| tf_type::is_ref(ir, operand.ty(ir)));
    references.map(|reference| Effect::new(EffectKind::Read, reference)).collect()
}

/// The effects of `op` apart from those of its functions, if they are known.
pub(super) fn direct(ir: &Ir, op: Op) -> Option<Vec<Effect>> {
    if op.regions(ir).len() > 0 {
        return None;
    }
    let row = facts::row(op.name(ir))?;
    let mut effects = reference_reads(ir, op);
    let is_pure = match op.name(ir) {
        "tf.XlaCallModule" if callees::callbacks(ir, op).is_some_and(<[Attr]>::is_empty) => {
            return (!has_impure_module(ir, op)).then_some(effects);
        }
        "tf.XlaCustomCallV2" => {
            op.attr(ir, "has_side_effect").is_none_or(|flag| flag.as_bool(ir) == Some(false))
        }
        _ => row.is_pure,
    };
    if !is_pure && row.effects.is_empty() {
        return None;
    }
    for &effect in &row.effects {
        let targets = targets(ir, op, row, effect)?;
        effects.extend(targets.into_iter().map(|target| Effect::new(effect.kind, target)));
    }
    Some(effects)
}

/// Parts of the names of all the StableHLO ops that might have an effect or not terminate.
const IMPURE_STABLEHLO: [&str; 10] = [
    "all_",
    "collective_",
    "custom_call",
    "infeed",
    "outfeed",
    "recv",
    "reduce_scatter",
    "rng",
    "send",
    "while",
];

/// Whether the module of a `tf.XlaCallModule` may have effects. Both as text and as bytecode,
/// it spells out the name of each op that it holds.
pub(crate) fn has_impure_module(ir: &Ir, call: Op) -> bool {
    let module = call.attr(ir, "module").and_then(|module| module.as_ident(ir));
    module.is_some_and(|module| {
        // The names are ASCII, so each lies within one run of valid UTF-8.
        let mut runs = module.as_bytes(ir).utf8_chunks().map(|chunk| chunk.valid());
        runs.any(|text| IMPURE_STABLEHLO.iter().any(|name| text.contains(name)))
    })
}

/// The targets of an effect in the `row` of `op`. It is `None` if the op lacks the operand or
/// result that the row names.
fn targets(ir: &Ir, op: Op, row: &Row, effect: ListedEffect) -> Option<Vec<EffectTarget>> {
    let value = match effect.target {
        ListedTarget::Global => {
            return Some(vec![EffectTarget::Resource(ir.ident(effect.resource))]);
        }
        ListedTarget::OperandList => return Some(list_targets(ir, op, effect.kind)),
        ListedTarget::Operand(index) => op.operands(ir).get(index),
        ListedTarget::Result(index) => op.results(ir).get(index),
    };
    // In an op with a list of operands, a fixed position might be wrong. If no resource is there,
    // skip the effect: the effect on the list covers every resource operand.
    let has_list = row.effects.iter().any(|other| other.target == ListedTarget::OperandList);
    if has_list && !value.is_some_and(|value| tf_type::is_resource(ir, value.ty(ir))) {
        return Some(Vec::new());
    }
    Some(vec![value?.into()])
}

/// The targets of an effect on a list of operands. The table does not say where the list ends, so
/// they are all the resource operands.
fn list_targets(ir: &Ir, op: Op, kind: EffectKind) -> Vec<EffectTarget> {
    // This attribute has a negative item for each resource that is not written.
    let updates = op.attr(ir, "device_var_updates_indices").and_then(|list| list.as_array(ir));
    let is_unwritten = |position: usize| {
        let update = updates.and_then(|updates| updates.get(position)?.as_int(ir));
        update.is_some_and(|index| index.is_negative())
    };

    let mut targets = Vec::new();
    let resources = op.operands(ir).filter(|value| tf_type::is_resource(ir, value.ty(ir)));
    for (position, resource) in resources.enumerate() {
        if kind != EffectKind::Write || !is_unwritten(position) {
            targets.push(resource.into());
        }
    }
    targets
}
