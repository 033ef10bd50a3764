//! How the arguments and results of a function correspond after a pass has changed its signature.

use std::fmt;
use std::sync::Arc;

use regionir::prelude::*;

use crate::{Datum, Interpreter};

/// The inputs, or the results, of a public function whose type a pass has changed.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct SignatureChange<'a> {
    /// The context of the types.
    pub ctx: &'a Context,
    /// The name of the function.
    pub function: Ident,
    /// The types before the pass.
    pub old_types: &'a [Type],
    /// The types after the pass.
    pub new_types: &'a [Type],
    pub(super) interpreter: &'a Interpreter,
}

impl SignatureChange<'_> {
    /// `data`, which have the old types, with each [aggregate](Interpreter::aggregate) replaced by
    /// its elements, at any depth. An aggregate stays whole where the new types still have its type.
    pub fn flatten(&self, data: Vec<Datum>) -> Vec<Datum> {
        let mut pending: Vec<_> = self.old_types.iter().copied().zip(data).rev().collect();
        let mut flat = Vec::new();
        while let Some((ty, datum)) = pending.pop() {
            let is_kept = self.new_types.get(flat.len()) == Some(&ty);
            let element_types = self.interpreter.element_types(self.ctx, ty).filter(|_| !is_kept);
            match (element_types, datum) {
                (Some(types), Datum::List(elements)) => {
                    pending.extend(types.into_iter().zip(elements.iter().cloned()).rev());
                }
                (Some(types), Datum::Poison) => {
                    pending.extend(types.into_iter().rev().map(|ty| (ty, Datum::Poison)));
                }
                (_, datum) => flat.push(datum),
            }
        }
        flat
    }
}

impl fmt::Debug for SignatureChange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts = |types: &[Type]| -> Vec<String> {
            types.iter().map(|ty| ty.display(self.ctx).to_string()).collect()
        };
        f.debug_struct("SignatureChange")
            .field("function", &self.function.display(self.ctx).to_string())
            .field("old_types", &texts(self.old_types))
            .field("new_types", &texts(self.new_types))
            .finish_non_exhaustive()
    }
}

type Map = dyn Fn(&SignatureChange<'_>, Vec<Datum>) -> Vec<Datum> + Send + Sync;

/// A callback of `Checker::map_arguments` or `Checker::map_results`, if there is one.
#[derive(Clone, Default)]
pub(super) struct DataMap(pub Option<Arc<Map>>);

impl DataMap {
    /// What `data` become. They stay as they are if the type of the function has not changed.
    pub(super) fn apply(
        &self,
        change: Option<&SignatureChange<'_>>,
        data: Vec<Datum>,
    ) -> Vec<Datum> {
        match (&self.0, change) {
            (Some(map), Some(change)) => map(change, data),
            _ => data,
        }
    }
}

impl fmt::Debug for DataMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0.is_some() { "Some(..)" } else { "None" })
    }
}
