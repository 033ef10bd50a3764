//! Passes by name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use regionir_ir::{Diagnostic, Result};

use super::option_text::set_options;
use super::pass::Pass;

/// A pipeline in an option is read and run by recursion, which this keeps shallow.
const MAX_OPTION_NESTING: usize = 3;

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
pub struct Passes {
    by_name: BTreeMap<&'static str, Factory>,
}

type Factory = Arc<dyn Fn() -> Box<dyn Pass> + Send + Sync>;

impl Passes {
    /// No passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one pass, or several, in place of any of the same name.
    pub fn with(self, more: impl Into<Passes>) -> Self {
        self.with_all(more.into())
    }

    /// The part of `with` that is not generic.
    #[inline(never)]
    fn with_all(mut self, more: Passes) -> Self {
        self.by_name.extend(more.by_name);
        self
    }

    /// A fresh copy of each pass, in order of name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Box<dyn Pass>> {
        self.by_name.values().map(|make| make())
    }

    /// The pass `name`, with `options` set from text such as `top-down=false max-iterations=3`.
    /// The error for a wrong name suggests similar ones.
    pub fn create(&self, name: &str, options: &str) -> Result<Box<dyn Pass>> {
        self.create_nested(name, options, 0)
    }

    /// `depth` says in the options of how many other passes this one is named.
    fn create_nested(&self, name: &str, options: &str, depth: usize) -> Result<Box<dyn Pass>> {
        if depth > MAX_OPTION_NESTING {
            return Err(Diagnostic::new("pipelines nest too deeply in the options of passes"));
        }
        let Some(make) = self.by_name.get(name) else {
            let error = Diagnostic::new(format_args!("there is no pass named '{name}'"));
            return Err(error.suggesting(name, self.by_name.keys().copied()));
        };
        let mut pass = make();
        set_options(&mut *pass, options)?;
        pass.parse_pipelines(&|name, options| self.create_nested(name, options, depth + 1))?;
        Ok(pass)
    }
}

impl<P: Pass + Clone> From<P> for Passes {
    fn from(pass: P) -> Self {
        let mut passes = Self::new();
        passes.by_name.insert(pass.name(), Arc::new(move || Box::new(pass.clone())));
        passes
    }
}

impl fmt::Debug for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.by_name.keys()).finish()
    }
}
