//! The traits, properties and effects of undeclared ops, from `facts.txt`, whose header gives its
//! format.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regionir::prelude::*;

use crate::tf_type;

struct Row {
    words: &'static str,
    /// The kind and target of each effect, as analyses ask for them op by op.
    effects: OnceLock<Vec<(&'static str, &'static str)>>,
}

static ROWS: LazyLock<HashMap<&str, Row>> = LazyLock::new(|| {
    let rows = include_str!("facts.txt").lines().filter(|line| !line.starts_with('#'));
    let rows = rows.filter_map(|line| line.split_once(' '));
    rows.map(|(name, words)| (name, Row { words, effects: OnceLock::new() })).collect()
});

fn row(name: &str) -> Option<&'static Row> {
    ROWS.get(name.strip_prefix("tf.")?)
}

/// The words of the row for the op `name`.
pub(crate) fn of(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    row(name).into_iter().flat_map(|row| row.words.split(' '))
}

pub(super) fn traits(name: &str) -> Traits {
    let traits = of(name).map(|fact| match fact {
        "pure" => Traits::NO_EFFECTS,
        "speculatable" => Traits::SPECULATABLE,
        "constant" => Traits::CONSTANT,
        "commutative" => Traits::COMMUTATIVE,
        "terminator" => Traits::TERMINATOR,
        "unmodelled" => Traits::KEPT_IF_UNUSED,
        _ => Traits::NONE,
    });
    traits.fold(Traits::NONE, Traits::union)
}

pub(super) fn properties(ctx: &Context, name: &str) -> Vec<(&'static str, Option<Attr>)> {
    let default = (name == "tf.VarHandleOp").then(|| ctx.string_attr(""));
    let is_text = |key| matches!(key, "container" | "shared_name");
    let keys = of(name).filter_map(|fact| fact.strip_prefix('.'));
    keys.map(|key| (key, default.filter(|_| is_text(key)))).collect()
}

pub(super) fn effects(_: &Ir, op: Op) -> Option<Box<dyn Effects>> {
    Some(Box::new(Listed(op)))
}

struct Listed(Op);

impl Effects for Listed {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        let (op, name) = (self.0, self.0.name(ir));
        if name == "tf.XlaCallModule" {
            let functions = op.attr(ir, "function_list").and_then(|it| it.as_array(ir));
            if functions.is_none_or(<[_]>::is_empty) {
                return Some(Vec::new());
            }
        }
        let split = || of(name).filter_map(|fact| fact.split_once(':')).collect();
        let listed = Some(row(name)?.effects.get_or_init(split)).filter(|it| !it.is_empty())?;
        let mut effects = Vec::with_capacity(listed.len());
        for (kind, target) in listed {
            self.add(ir, kind, target, &mut effects)?;
        }
        Some(effects)
    }
}

impl Listed {
    /// It is `None` if the op lacks the operand or result that the table names.
    fn add(&self, ir: &Ir, kind: &str, target: &str, effects: &mut Vec<Effect>) -> Option<()> {
        let kind = match kind {
            "read" => EffectKind::Read,
            "write" => EffectKind::Write,
            "alloc" => EffectKind::Allocate,
            "free" => EffectKind::Free,
            _ => return None,
        };
        let Some((slot, _)) = target.split_once('/') else {
            effects.push(Effect::new(kind, EffectTarget::Resource(ir.ident(target))));
            return Some(());
        };
        let (op, (sigil, index)) = (self.0, slot.split_at(1));
        let is_resource = |value: &Value| tf_type::is_resource(ir, value.ty(ir));
        if index.ends_with('*') {
            // Where the list ends is not known, but no other operand is a resource left alone.
            let resources = op.operands(ir).filter(is_resource).enumerate();
            let written = self.written(ir).filter(|_| kind == EffectKind::Write);
            let is_touched =
                |at: usize| written.as_ref().is_none_or(|all| all.get(at) != Some(&false));
            effects
                .extend(resources.filter(|it| is_touched(it.0)).map(|it| Effect::new(kind, it.1)));
        } else {
            let values = if sigil == "=" { op.results(ir) } else { op.operands(ir) };
            let value = values.get(index.parse().ok()?);
            // After a list, the position is only a guess, and the list has covered the resource.
            let has_list = || of(op.name(ir)).any(|fact| fact.contains('*'));
            match value.filter(is_resource) {
                Some(value) => effects.push(Effect::new(kind, value)),
                None if has_list() => {}
                None => effects.push(Effect::new(kind, value?)),
            }
        }
        Some(())
    }

    /// Whether it writes each of its resources, if an attribute says so.
    fn written(&self, ir: &Ir) -> Option<Vec<bool>> {
        let indices = self.0.attr(ir, "device_var_updates_indices")?.as_array(ir)?;
        Some(indices.iter().map(|it| it.as_int(ir).is_none_or(|it| !it.is_negative())).collect())
    }
}
