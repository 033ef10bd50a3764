//! A cache of the width of `index` in each region, so that a fold need not walk up its ancestors.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{HandleMap, Region};

/// The name of the attribute with which a module states its data layout.
pub(crate) const SPEC_ATTR: &str = "dlti.dl_spec";

/// The stated width of `index` in each region that has been asked for.
type Widths = HandleMap<Region, Option<u32>>;

/// The cache of an `Ir`. It is absent until some op states a data layout, so other programs pay one
/// test for each question, and one for each edit that could change an answer.
#[derive(Default)]
pub(crate) struct IndexWidths(Option<Mutex<Widths>>);

impl IndexWidths {
    /// Whether any op of the `Ir` has ever stated a data layout.
    #[inline]
    pub(crate) fn is_enabled(&self) -> bool {
        self.0.is_some()
    }

    /// Notes that an op states a data layout.
    pub(crate) fn enable(&mut self) {
        self.0 = Some(Mutex::default());
    }

    /// Forgets every width, because a region has moved or an attribute has changed.
    pub(crate) fn invalidate(&mut self) {
        if self.is_enabled() {
            self.enable();
        }
    }

    /// The widths, or `None` if no op has ever stated a data layout.
    pub(crate) fn lock(&self) -> Option<MutexGuard<'_, Widths>> {
        // Each entry is right by itself, so a panic cannot leave the map inconsistent.
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A snapshot starts with no entries.
impl Clone for IndexWidths {
    fn clone(&self) -> Self {
        Self(self.is_enabled().then(Mutex::default))
    }
}
