//! The traits and effects of undeclared ops, from `facts.txt`, whose header gives its format.

use std::sync::LazyLock;

use regionir::prelude::*;

static ROWS: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let rows = include_str!("facts.txt").lines().filter(|line| !line.starts_with('#'));
    rows.filter_map(|line| line.split_once(' ')).collect()
});

fn facts(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    let name = name.strip_prefix("tf.").unwrap_or(name);
    let row = ROWS.binary_search_by_key(&name, |row| row.0).ok();
    row.into_iter().flat_map(|index| ROWS[index].1.split(' '))
}

pub(super) fn traits(name: &str) -> Traits {
    let traits = facts(name).map(|fact| match fact {
        "pure" => Traits::NO_EFFECTS,
        "speculatable" => Traits::SPECULATABLE,
        "constant" => Traits::CONSTANT,
        "commutative" => Traits::COMMUTATIVE,
        "terminator" => Traits::TERMINATOR,
        _ => Traits::NONE,
    });
    traits.fold(Traits::NONE, Traits::union)
}

pub(super) fn effects(_: &Ir, op: Op) -> Option<Box<dyn Effects>> {
    Some(Box::new(Listed(op)))
}

struct Listed(Op);

impl Effects for Listed {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        let listed = facts(self.0.name(ir)).filter_map(|fact| fact.split_once(':'));
        let effects: Option<Vec<_>> =
            listed.map(|(kind, target)| self.effect(ir, kind, target)).collect();
        effects.filter(|effects| !effects.is_empty())
    }
}

impl Listed {
    /// It is `None` if the op lacks the operand or result that the table names.
    fn effect(&self, ir: &Ir, kind: &str, target: &str) -> Option<Effect> {
        let kind = match kind {
            "read" => EffectKind::Read,
            "write" => EffectKind::Write,
            "alloc" => EffectKind::Allocate,
            "free" => EffectKind::Free,
            _ => return None,
        };
        let target = match target.split_at(1) {
            ("*", _) => EffectTarget::Anything,
            ("%", index) => self.0.operands(ir).get(index.parse().ok()?)?.into(),
            ("=", index) => self.0.results(ir).get(index.parse().ok()?)?.into(),
            _ => EffectTarget::Resource(ir.ident(target)),
        };
        Some(Effect::new(kind, target))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_rows_are_in_order_for_the_search() {
        assert!(super::ROWS.is_sorted_by(|a, b| a.0 < b.0));
    }
}
