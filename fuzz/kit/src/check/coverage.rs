//! Which ops the programs of a check had, and what the pass did to them.

use std::collections::{BTreeMap, BTreeSet};

use regionir::prelude::*;
use regionir::{RewriteLog, RewriteRule};

use crate::Program;
use crate::generate::is_standard_dialect;

/// How many ops a search for a neighbour looks at. The limit keeps the time linear.
const MAX_DISTANCE: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Coverage {
    /// For each registered op, whether an input had one.
    pub ops: BTreeMap<&'static str, bool>,
    /// For each pattern and fold that a driver was given, whether it changed a program.
    pub rules: BTreeMap<RewriteRule, bool>,
    pub changes: BTreeSet<Change>,
}

/// A kind of op that a pass has erased, moved, or given other operands. This tells what a pass
/// does even if it uses no patterns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Change {
    pub op: String,
    /// Up to two ops nearby that are not standard ones: the closest that encloses it, and then either
    /// the next that encloses it or the next that follows it.
    pub neighbours: Vec<String>,
}

impl Coverage {
    /// The coverage of one run of a pass, which made `output` from a clone of `input`.
    pub(super) fn new(input: &Program, output: &Program, log: &RewriteLog) -> Self {
        let ir = &input.ir;
        let dialects = ir.dialects().filter(|dialect| dialect.name() != "builtin");
        let registered = dialects.flat_map(Dialect::ops).map(|schema| (schema.name, false));
        let mut coverage = Self { ops: registered.collect(), ..Self::default() };

        for op in input.module.walk(ir) {
            if let Some(has_appeared) = coverage.ops.get_mut(op.name(ir)) {
                *has_appeared = true;
            }
            let is_untouched = output.ir.contains(op)
                && op.parent_block(&output.ir) == op.parent_block(ir)
                && op.operands(&output.ir).eq(op.operands(ir));
            if !is_untouched {
                coverage.changes.extend(Change::of(ir, op));
            }
        }

        coverage.rules = log.available().iter().map(|rule| (rule.clone(), false)).collect();
        coverage.rules.extend(log.applied().iter().map(|rewrite| (rewrite.rule.clone(), true)));
        coverage
    }

    pub(super) fn merge(&mut self, more: Self) {
        merge_flags(&mut self.ops, more.ops);
        merge_flags(&mut self.rules, more.rules);
        self.changes.extend(more.changes);
    }
}

fn merge_flags<K: Ord>(flags: &mut BTreeMap<K, bool>, more: BTreeMap<K, bool>) {
    for (key, is_set) in more {
        *flags.entry(key).or_default() |= is_set;
    }
}

impl Change {
    fn of(ir: &Ir, op: Op) -> [Self; 2] {
        let own_ops_along = |step: fn(Op, &Ir) -> Option<Op>| {
            let ops = std::iter::successors(step(op, ir), move |&other| step(other, ir));
            let names = ops.take(MAX_DISTANCE).map(|other| other.name(ir));
            names.filter(|name| !is_standard_op(name))
        };
        let mut enclosing = own_ops_along(Op::parent_op);
        let parent = enclosing.next();
        [enclosing.next(), own_ops_along(Op::next_op).next()].map(|second| Self {
            op: op.name(ir).to_owned(),
            neighbours: [parent, second].into_iter().flatten().map(str::to_owned).collect(),
        })
    }
}

/// Whether the op `name` is of the builtin dialect or of a standard one.
pub(super) fn is_standard_op(name: &str) -> bool {
    name.split('.')
        .next()
        .is_some_and(|dialect| dialect == "builtin" || is_standard_dialect(dialect))
}
