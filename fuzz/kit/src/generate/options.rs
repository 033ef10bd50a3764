//! The settings of a generator, apart from its hooks. `Generator` documents each one.

use std::ops::RangeInclusive;

use regionir::prelude::*;

use super::feature::Feature;

#[derive(Clone)]
pub(super) struct Options {
    pub ctx: Context,
    pub ops: RangeInclusive<usize>,
    pub max_depth: usize,
    pub max_functions: usize,
    pub max_slots: usize,
    pub disabled: Vec<Feature>,
    /// `None` selects the default types.
    pub types: Option<Vec<Type>>,
    /// The last rule that matches an op decides its weight.
    pub weights: Vec<WeightRule>,
    /// Whether the programs are in the llvm dialect, and not made from declarations.
    #[cfg(feature = "llvm")]
    pub is_llvm: bool,
}

/// Sets how often some ops are chosen.
#[derive(Clone, Debug)]
pub(super) struct WeightRule {
    /// The name of an op, a hook or a dialect. The empty name matches every op.
    pub name: String,
    /// `None` restores the default weight.
    pub weight: Option<u32>,
}

impl Options {
    pub(super) fn new(ctx: &Context) -> Self {
        Self {
            ctx: ctx.clone(),
            ops: 20..=80,
            max_depth: 4,
            max_functions: 6,
            max_slots: 3,
            disabled: Vec::new(),
            types: None,
            weights: Vec::new(),
            #[cfg(feature = "llvm")]
            is_llvm: false,
        }
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        !self.disabled.contains(&feature)
    }

    pub(super) fn add_weight_rule(&mut self, name: &str, weight: Option<u32>) {
        self.weights.push(WeightRule { name: name.to_owned(), weight });
    }

    /// The weight of the op or hook named `op`, in units of [`WEIGHT_ONE`].
    pub(super) fn weight_of(&self, op: &str) -> u64 {
        let matching_names = ["", op, dialect_of(op)];
        let rule = self.weights.iter().rfind(|rule| matching_names.contains(&rule.name.as_str()));
        match rule.and_then(|rule| rule.weight) {
            Some(weight) => u64::from(weight) * WEIGHT_ONE,
            None => default_weight(op),
        }
    }

    /// The weight that the user has given to all ops of `dialect`, in units of [`WEIGHT_ONE`].
    pub(super) fn dialect_weight(&self, dialect: &str) -> Option<u64> {
        let rule = self.weights.iter().rfind(|rule| rule.name == dialect)?;
        Some(u64::from(rule.weight?) * WEIGHT_ONE)
    }

    /// Whether the context has the dialect of `op`, and the weight of `op` is not 0.
    pub(super) fn may_add(&self, op: &str) -> bool {
        self.ctx.dialect(dialect_of(op)).is_some() && self.weight_of(op) > 0
    }
}

/// The part of an op's name before the first dot.
pub(super) fn dialect_of(op: &str) -> &str {
    op.split('.').next().unwrap_or(op)
}

pub(crate) fn is_standard_dialect(dialect: &str) -> bool {
    matches!(dialect, "arith" | "cf" | "func" | "index" | "math" | "memref" | "scf" | "ub")
}

/// The dialects whose declarations programs are made from. A context has the llvm dialect to lower
/// them to.
pub(super) fn source_dialects(ctx: &Context) -> impl Iterator<Item = &Dialect> {
    ctx.dialects().filter(|dialect| !matches!(dialect.name(), "builtin" | "llvm"))
}

/// What a weight of 1 stands for. The default weight of an op may be a fraction of it.
pub(super) const WEIGHT_ONE: u64 = 8;

pub(super) fn default_weight(name: &str) -> u64 {
    let weight = match name {
        "func.call" => 14,
        "scf.if" | "scf.for" | "cf.cond_br" => 8,
        "arith.addi" | "arith.subi" | "arith.muli" | "arith.cmpi" | "arith.select" => 5,
        "arith.cmpf" => 6,
        "scf.while" => 4,
        "func.constant" | "scf.parallel" | "scf.forall" | "cf.assert" => 1,
        "arith.scaling_extf" | "arith.scaling_truncf" => 1,
        "memref.load" | "memref.store" => 8,
        "memref.alloca" => 2,
        "memref.alloc" | "memref.subview" | "memref.get_global" => 1,
        _ if dialect_of(name) == "llvm" => 0,
        // These dialects have many ops, which would crowd out control flow at a whole weight each.
        _ if matches!(dialect_of(name), "index" | "math") => return WEIGHT_ONE / 8,
        _ if matches!(dialect_of(name), "memref" | "ub") => return WEIGHT_ONE * 3 / 8,
        _ if name.contains('.') && is_standard_dialect(dialect_of(name)) => 2,
        _ => 10,
    };
    weight * WEIGHT_ONE
}
