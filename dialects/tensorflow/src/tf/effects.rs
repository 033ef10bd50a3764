//! The effects of an op: those in its row of the table, a read of each reference that it takes, and
//! those of the functions that it names.

use regionir::prelude::*;

use super::{LegacyCallOp, PartitionedCallOp, callees, facts};
use crate::tf_type;

pub(super) fn answer(_: &Ir, op: Op) -> Option<Box<dyn Effects>> {
    Some(Box::new(AllEffects(op)))
}

struct AllEffects(Op);

impl Effects for AllEffects {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        let op = self.0;
        let mut effects =
            if is_stateless_call(ir, op) { reference_reads(ir, op) } else { direct(ir, op)? };
        if runs_functions(ir, op) && callees::behaviour(ir, op)?.reads {
            effects.push(Effect::new(EffectKind::Read, EffectTarget::Anything));
        }
        Some(effects)
    }
}

/// Whether `op` is a call that has no effects but those of its callee.
pub(crate) fn is_stateless_call(ir: &Ir, op: Op) -> bool {
    op.is::<PartitionedCallOp>(ir) || op.is::<LegacyCallOp>(ir)
}

/// Whether `op` names a function that it may run.
pub(crate) fn runs_functions(ir: &Ir, op: Op) -> bool {
    let mut names_one = false;
    op.for_each_symbol_ref(ir, |_| names_one = true);
    // The function of an `XlaHostCompute` only gives the shapes of its results.
    names_one && op.name(ir) != "tf.XlaHostCompute"
}

/// Whether the functions and regions of `op` are sure to end and to have no effects.
pub(crate) fn runs_only_pure_code(ir: &Ir, op: Op) -> bool {
    callees::behaviour(ir, op).is_some_and(|behaviour| !behaviour.reads)
}

/// Whether `op` runs the functions of the data set behind an iterator.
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
pub(crate) fn direct(ir: &Ir, op: Op) -> Option<Vec<Effect>> {
    let row = facts::row(op.name(ir)).filter(|_| op.regions(ir).len() == 0)?;
    let mut effects = reference_reads(ir, op);
    let is_pure = match op.name(ir) {
        "tf.XlaCallModule" if !has_callbacks(ir, op) => {
            return (!has_impure_module(ir, op)).then_some(effects);
        }
        "tf.XlaCustomCallV2" => {
            op.attr(ir, "has_side_effect").is_none_or(|flag| flag.as_bool(ir) == Some(false))
        }
        _ => row.is_pure(),
    };
    if !is_pure && row.effects().is_empty() {
        return None;
    }
    for (kind, target) in row.effects() {
        effects.extend(listed(ir, op, kind, target)?);
    }
    Some(effects)
}

fn has_callbacks(ir: &Ir, call: Op) -> bool {
    let functions = call.attr(ir, "function_list").and_then(|list| list.as_array(ir));
    functions.is_some_and(|functions| !functions.is_empty())
}

/// Parts of the names of all the StableHLO ops that may have an effect, or never end.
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
        let text = module.to_str_lossy(ir);
        IMPURE_STABLEHLO.iter().any(|name| text.contains(name))
    })
}

/// What one fact of the table means for `op`. It is `None` if the op lacks the operand or result
/// that the fact names.
fn listed(ir: &Ir, op: Op, kind: &str, target: &str) -> Option<Vec<Effect>> {
    let kind = match kind {
        "read" => EffectKind::Read,
        "write" => EffectKind::Write,
        "alloc" => EffectKind::Allocate,
        "free" => EffectKind::Free,
        _ => return None,
    };
    let Some((slot, _)) = target.split_once('/') else {
        return Some(vec![Effect::new(kind, EffectTarget::Resource(ir.ident(target)))]);
    };
    let (sigil, index) = slot.split_at(1);
    let is_resource = |value: &Value| tf_type::is_resource(ir, value.ty(ir));
    if index.ends_with('*') {
        // Where the list ends is not known, but no other operand is a resource left alone.
        let written = written(ir, op).filter(|_| kind == EffectKind::Write).unwrap_or_default();
        let resources = op.operands(ir).filter(is_resource).enumerate();
        let touched = resources.filter(|&(position, _)| written.get(position) != Some(&false));
        return Some(touched.map(|(_, resource)| Effect::new(kind, resource)).collect());
    }
    let values = if sigil == "=" { op.results(ir) } else { op.operands(ir) };
    let value = values.get(index.parse().ok()?);
    // After a list, the position is only a guess, and the list has covered the resource.
    if value.filter(is_resource).is_none() && facts::of(op.name(ir)).any(|it| it.contains('*')) {
        return Some(Vec::new());
    }
    Some(vec![Effect::new(kind, value?)])
}

/// Whether `op` writes each of its resources, if an attribute says so.
fn written(ir: &Ir, op: Op) -> Option<Vec<bool>> {
    let indices = op.attr(ir, "device_var_updates_indices")?.as_array(ir)?;
    Some(indices.iter().map(|it| it.as_int(ir).is_none_or(|it| !it.is_negative())).collect())
}
