//! Passes by name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use regionir_ir::{Diagnostic, Result};

use super::Pass;
use super::options::quoted_list;

/// The passes that work on any dialect.
pub fn builtin() -> Passes {
    Passes::new()
        .with(crate::canonicalize::pass())
        .with(crate::conversion::reconcile_casts_pass())
        .with(crate::cse::pass())
        .with(crate::hoist::pass())
        .with(crate::sink::pass())
        .with(crate::lift::pass())
        .with(crate::sccp::pass())
        .with(crate::inline::pass())
        .with(crate::symbol_dce::pass())
        .with(crate::debug_info::pass())
        .with(crate::dot::pass())
        .with(crate::prune::dead_results_pass())
        .with(crate::prune::dead_values_pass())
}

/// The passes that a pipeline's text may name. Each use starts from a clone of the one given here.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::pass;
///
/// let verify = pass::from_fn("verify", "Verifies the op", |ir, op, _| op.verify(ir));
/// let passes = pass::builtin().with(verify);
/// assert!(Pipeline::parse("builtin.module(cse,verify)", &passes).is_ok());
/// assert!(Pipeline::parse("builtin.module(cse,verify)", &pass::builtin()).is_err());
/// ```
#[doc(alias = "PassRegistry")]
#[derive(Clone, Default)]
#[must_use]
pub struct Passes(BTreeMap<&'static str, Maker>);

type Maker = Arc<dyn Fn() -> Box<dyn Pass> + Send + Sync>;

impl Passes {
    /// No passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one pass, or several, in place of any of the same name.
    pub fn with(mut self, more: impl Into<Passes>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// A fresh copy of each pass, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Box<dyn Pass>> {
        self.0.values().map(|make| make())
    }

    /// The pass `name`, with `options` set from text such as `top-down=false max-iterations=3`.
    /// The error for a wrong name suggests the near ones.
    pub fn create(&self, name: &str, options: &str) -> Result<Box<dyn Pass>> {
        let Some(make) = self.0.get(name) else {
            let near = near_names(name, self.0.keys().copied());
            let hint = if near.is_empty() {
                String::new()
            } else {
                format!("; did you mean {}?", quoted_list(near))
            };
            return Err(Diagnostic::new(format_args!("there is no pass named '{name}'{hint}")));
        };
        let mut pass = make();
        super::syntax::set_options(&mut *pass, options)?;
        Ok(pass)
    }
}

impl<P: Pass + Clone> From<P> for Passes {
    fn from(pass: P) -> Self {
        let mut passes = Self::new();
        passes.0.insert(pass.name(), Arc::new(move || Box::new(pass.clone())));
        passes
    }
}

impl fmt::Debug for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// The few `names` that `wrong` may be a slip for, a part of, or the initials of; nearest first.
fn near_names<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let wrong = wrong.to_ascii_lowercase();
    let closeness = |name: &str| {
        let distance = edit_distance(wrong.as_bytes(), name.as_bytes());
        let is_initials = name.split('-').filter_map(|word| word.chars().next()).eq(wrong.chars());
        let is_part = wrong.len() >= 3 && name.contains(&wrong);
        (distance <= name.len().div_ceil(3).max(2) || is_initials || is_part).then_some(distance)
    };
    let mut near: Vec<_> = names.filter_map(|name| Some((closeness(name)?, name))).collect();
    near.sort_unstable();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

/// Levenshtein's distance, a row at a time.
fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.iter().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}
