//! Passes by name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use regionir_ir::{Diagnostic, Result};

use super::Pass;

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
            let error = Diagnostic::new(format_args!("there is no pass named '{name}'"));
            return Err(error.suggesting(name, self.0.keys().copied()));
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
