//! The traits and effects of ops, from `facts.txt`, whose header gives its format.

use std::collections::HashMap;
use std::sync::LazyLock;

use regionir::prelude::*;

use crate::{block_end, tf};

static ROWS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let rows = include_str!("facts.txt").lines().filter(|line| !line.starts_with('#'));
    rows.filter_map(|line| line.split_once(' ')).collect()
});

/// The words of the row for the op `name`.
fn of(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    let row = name.strip_prefix("tfl.").and_then(|name| ROWS.get(name));
    row.into_iter().flat_map(|words| words.split(' '))
}

pub(super) fn traits(name: &str) -> Traits {
    let traits = of(name).map(|fact| match fact {
        "constant" => Traits::CONSTANT | Traits::PURE,
        "commutative" => Traits::COMMUTATIVE,
        _ => Traits::NONE,
    });
    traits.fold(Traits::NONE, Traits::union)
}

pub(super) fn effects(ir: &Ir, op: Op) -> Option<Box<dyn Effects>> {
    is_pure(ir, op).then(|| Box::new(Pure(op)) as _)
}

pub(super) fn speculation(ir: &Ir, op: Op) -> Option<Box<dyn Speculation>> {
    is_pure(ir, op).then(|| Box::new(Pure(op)) as _)
}

pub(super) fn check_block_end(ir: &Ir, op: Op) -> Option<Box<dyn SymbolUser>> {
    block_end::check(ir, op).filter(|_| of(op.name(ir)).next().is_some())
}

fn is_pure(ir: &Ir, op: Op) -> bool {
    op.regions(ir).len() == 0 && of(op.name(ir)).any(|fact| fact == "pure")
}

struct Pure(Op);

impl Effects for Pure {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(tf::effects::reference_reads(ir, self.0))
    }
}

impl Speculation for Pure {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let twin = of(self.0.name(ir)).find_map(|fact| fact.strip_prefix("like="));
        twin.is_some_and(|twin| tf::speculation::is_safe_as(ir, self.0, &format!("tf.{twin}")))
    }
}
