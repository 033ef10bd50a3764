//! The table of undeclared ops, `facts.txt`, whose header gives its format.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regionir::prelude::*;

/// The facts about one op.
pub(crate) struct Row {
    /// Whether the op has no effects of its own.
    pub(crate) is_pure: bool,
    traits: Traits,
    /// The name of the rule in `speculation.rs` under which the op cannot fail.
    pub(crate) safety_rule: Option<&'static str>,
    /// Whether `f(f(x))` is `f(x)`.
    pub(crate) is_idempotent: bool,
    /// Whether `f(f(x))` is `x`.
    pub(crate) is_involution: bool,
    /// The kind of handle that the op makes.
    pub(crate) handle: Option<HandleKind>,
    pub(crate) effects: Vec<ListedEffect>,
    pub(crate) instances: Instances,
    /// The names of the inherent attributes.
    pub(crate) properties: Vec<&'static str>,
}

/// Which resource a new handle names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum HandleKind {
    /// The one that has the op's `container` and `shared_name`.
    Named,
    /// A new one each time.
    Unique,
}

/// One effect in a row.
#[derive(Clone, Copy)]
pub(crate) struct ListedEffect {
    pub(crate) kind: EffectKind,
    pub(crate) target: ListedTarget,
    /// The kind of resource, such as `Variable`.
    pub(crate) resource: &'static str,
}

/// The target of a [`ListedEffect`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListedTarget {
    /// The kind of resource as a whole, or one of its [`Instances`].
    Global,
    Operand(usize),
    /// A list of operands, whose length the table does not know.
    OperandList,
    Result(usize),
}

/// How a global resource is split into instances. Effects on different instances do not conflict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Instances {
    /// The resource is not split.
    One,
    /// The effects order no ops at all.
    Unordered,
    /// The effects order no ops if the op has ordering tokens, and otherwise there is one instance.
    Collective,
    PerOp,
    PerDevice,
    PerDeviceAndOrdinal,
    PerKey,
    /// Each pair of a send and a receive has an instance.
    PerRendezvous,
}

impl Row {
    fn parse(words: &'static str) -> Self {
        let mut row = Self {
            is_pure: false,
            traits: Traits::NONE,
            safety_rule: None,
            is_idempotent: false,
            is_involution: false,
            handle: None,
            effects: Vec::new(),
            instances: Instances::One,
            properties: Vec::new(),
        };
        for word in words.split(' ') {
            if let Some(name) = word.strip_prefix('.') {
                row.properties.push(name);
            } else if let Some(rule) = word.strip_prefix("safe=") {
                row.safety_rule = Some(rule);
            } else if let Some(instances) = word.strip_prefix("per=") {
                row.instances = Instances::parse(instances);
            } else if let Some((kind, target)) = word.split_once(':') {
                row.effects.push(ListedEffect::parse(kind, target));
            } else {
                row.add_flag(word);
            }
        }
        row
    }

    fn add_flag(&mut self, word: &str) {
        match word {
            "pure" => self.is_pure = true,
            "idempotent" => self.is_idempotent = true,
            "involution" => self.is_involution = true,
            "named_handle" => self.handle = Some(HandleKind::Named),
            "unique_handle" => self.handle = Some(HandleKind::Unique),
            // Only a constant is pure by its name alone: any other op may take a reference.
            "constant" => self.traits = self.traits | Traits::CONSTANT | Traits::PURE,
            "commutative" => self.traits = self.traits | Traits::COMMUTATIVE,
            "terminator" => self.traits = self.traits | Traits::TERMINATOR,
            "unmodelled" => self.traits = self.traits | Traits::KEPT_IF_UNUSED,
            // These are traits of TensorFlow that no pass here needs.
            "must_execute" | "no_constant_fold" | "no_duplicate" => {}
            _ => panic!("facts.txt has the unknown fact '{word}'"),
        }
    }
}

impl Instances {
    fn parse(word: &str) -> Self {
        match word {
            "none" => Self::Unordered,
            "collective" => Self::Collective,
            "unique" => Self::PerOp,
            "device" => Self::PerDevice,
            "device+ordinal" => Self::PerDeviceAndOrdinal,
            "key" => Self::PerKey,
            "rendezvous" => Self::PerRendezvous,
            _ => panic!("facts.txt has the unknown fact 'per={word}'"),
        }
    }
}

impl ListedEffect {
    /// Reads the two halves of a word such as `read:%0/Variable`.
    fn parse(kind: &str, target: &'static str) -> Self {
        let kind = match kind {
            "read" => EffectKind::Read,
            "write" => EffectKind::Write,
            "alloc" => EffectKind::Allocate,
            "free" => EffectKind::Free,
            _ => panic!("facts.txt has the unknown effect '{kind}'"),
        };
        let Some((position, resource)) = target.split_once('/') else {
            return Self { kind, target: ListedTarget::Global, resource: target };
        };
        let index =
            || position[1..].parse().expect("facts.txt has a position that is not a number");
        let target = if position.ends_with('*') {
            ListedTarget::OperandList
        } else if position.starts_with('=') {
            ListedTarget::Result(index())
        } else {
            ListedTarget::Operand(index())
        };
        Self { kind, target, resource }
    }
}

/// A line of the table. A program uses few of them, so each is parsed when it is first needed.
struct Line {
    words: &'static str,
    row: OnceLock<Row>,
}

static LINES: LazyLock<HashMap<&str, Line>> = LazyLock::new(|| {
    let lines = include_str!("facts.txt").lines().filter(|line| !line.starts_with('#'));
    let lines = lines.filter_map(|line| line.split_once(' '));
    lines.map(|(name, words)| (name, Line { words, row: OnceLock::new() })).collect()
});

/// The row of the op `name`, such as `tf.Abs`.
pub(crate) fn row(name: &str) -> Option<&'static Row> {
    let line = LINES.get(name.strip_prefix("tf.")?)?;
    Some(line.row.get_or_init(|| Row::parse(line.words)))
}

/// The traits of the undeclared op `name`.
pub(super) fn traits(name: &str) -> Traits {
    row(name).map_or(Traits::NONE, |row| row.traits)
}

/// The inherent attributes of the undeclared op `name`, each with its default value.
pub(super) fn properties(ctx: &Context, name: &str) -> Vec<(&'static str, Option<Attr>)> {
    let Some(row) = row(name) else { return Vec::new() };
    let default = |key: &str| match (name, key) {
        ("tf.VarHandleOp", "container" | "shared_name") => Some(ctx.string_attr("")),
        _ => None,
    };
    row.properties.iter().map(|&key| (key, default(key))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_parses() {
        for name in LINES.keys() {
            assert!(row(&format!("tf.{name}")).is_some());
        }
    }
}
