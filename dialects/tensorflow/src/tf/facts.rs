//! The table of undeclared ops, `facts.txt`, whose header gives its format.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regionir::prelude::*;

/// What the table says of one op.
pub(super) struct Row {
    words: &'static str,
    /// The kind and target of each effect, as analyses ask for them op by op.
    effects: OnceLock<Vec<(&'static str, &'static str)>>,
}

impl Row {
    /// Whether the op has no effects of its own. That fact comes first in its row.
    pub(super) fn is_pure(&self) -> bool {
        self.words.starts_with("pure")
    }

    /// The kind and target of each effect that is listed.
    pub(super) fn effects(&self) -> &[(&'static str, &'static str)] {
        let split = || self.words.split(' ').filter_map(|fact| fact.split_once(':')).collect();
        self.effects.get_or_init(split)
    }
}

static ROWS: LazyLock<HashMap<&str, Row>> = LazyLock::new(|| {
    let rows = include_str!("facts.txt").lines().filter(|line| !line.starts_with('#'));
    let rows = rows.filter_map(|line| line.split_once(' '));
    rows.map(|(name, words)| (name, Row { words, effects: OnceLock::new() })).collect()
});

pub(super) fn row(name: &str) -> Option<&'static Row> {
    ROWS.get(name.strip_prefix("tf.")?)
}

/// The words of the row for the op `name`.
pub(crate) fn of(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    row(name).into_iter().flat_map(|row| row.words.split(' '))
}

/// Only a constant is pure by its name alone: any other op may take a reference.
pub(super) fn traits(name: &str) -> Traits {
    let traits = of(name).map(|fact| match fact {
        "constant" => Traits::CONSTANT | Traits::PURE,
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
