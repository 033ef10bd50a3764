//! The traits and effects of ops, from `facts.txt`, whose header gives its format.

use std::collections::HashMap;
use std::sync::LazyLock;

use regionir::prelude::*;

use crate::{block_end, tf};

/// The facts about one op.
struct Row {
    traits: Traits,
    is_pure: bool,
    /// The name of a `tf` op that can fail on the same operands as this op.
    fails_like: Option<String>,
}

impl Row {
    fn parse(words: &str) -> Self {
        let mut row = Self { traits: Traits::NONE, is_pure: false, fails_like: None };
        for word in words.split(' ') {
            match word {
                "constant" => row.traits = row.traits | Traits::CONSTANT | Traits::PURE,
                "commutative" => row.traits = row.traits | Traits::COMMUTATIVE,
                "pure" => row.is_pure = true,
                _ => {
                    if let Some(name) = word.strip_prefix("like=") {
                        row.fails_like = Some(format!("tf.{name}"));
                    }
                }
            }
        }
        row
    }
}

/// The rows, by the name of their op without `tfl.`.
static ROWS: LazyLock<HashMap<&str, Row>> = LazyLock::new(|| {
    let lines = include_str!("facts.txt").lines().filter(|line| !line.starts_with('#'));
    let rows = lines.filter_map(|line| line.split_once(' '));
    rows.map(|(name, words)| (name, Row::parse(words))).collect()
});

fn row(name: &str) -> Option<&'static Row> {
    ROWS.get(name.strip_prefix("tfl.")?)
}

pub(super) fn traits(name: &str) -> Traits {
    row(name).map_or(Traits::NONE, |row| row.traits)
}

pub(super) fn effects(ir: &Ir, op: Op) -> Option<Box<dyn Effects>> {
    if is_pure(ir, op) { Some(Box::new(Pure(op))) } else { None }
}

pub(super) fn speculation(ir: &Ir, op: Op) -> Option<Box<dyn Speculation>> {
    if is_pure(ir, op) { Some(Box::new(Pure(op))) } else { None }
}

/// No op that has a row is a terminator, so none may end a block.
pub(super) fn check_block_end(ir: &Ir, op: Op) -> Option<Box<dyn SymbolUser>> {
    let check = block_end::check(ir, op)?;
    row(op.name(ir)).is_some().then_some(check)
}

fn is_pure(ir: &Ir, op: Op) -> bool {
    op.regions(ir).len() == 0 && row(op.name(ir)).is_some_and(|row| row.is_pure)
}

/// An op that the table calls pure. It still reads each operand that is a reference.
struct Pure(Op);

impl Effects for Pure {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(tf::effects::reference_reads(ir, self.0))
    }
}

impl Speculation for Pure {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let fails_like = row(self.0.name(ir)).and_then(|row| row.fails_like.as_deref());
        fails_like.is_some_and(|name| tf::speculation::is_safe_as(ir, self.0, name))
    }
}
