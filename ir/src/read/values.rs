//! A list of values that is borrowed from the `Ir`.

use std::ops::RangeBounds;
use std::{fmt, slice};

use crate::collections::bounds::clamp;
use crate::storage::uses::Link;
use crate::{Ir, Type, Value};

/// Some operands, results or block arguments: an iterator that can also be indexed and sliced.
#[doc(alias = "ValueRange")]
#[derive(Clone)]
pub struct Values<'a>(Source<'a>);

#[derive(Clone)]
enum Source<'a> {
    /// Results or arguments.
    Definitions(slice::Iter<'a, Value>),
    /// Operands.
    Operands(slice::Iter<'a, Link<Value>>),
}

impl<'a> Values<'a> {
    #[inline]
    pub(crate) fn used(links: &'a [Link<Value>]) -> Self {
        Self(Source::Operands(links.iter()))
    }

    /// The value at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        self.clone().nth(index)
    }

    /// Whether there are no values.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The values whose positions are in `range`, which may reach past the end.
    #[inline]
    #[must_use]
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Self {
        let range = clamp(range, self.len());
        Self(match &self.0 {
            Source::Definitions(values) => Source::Definitions(values.as_slice()[range].iter()),
            Source::Operands(links) => Source::Operands(links.as_slice()[range].iter()),
        })
    }

    /// The type of each value.
    #[inline]
    pub fn types(
        self,
        ir: &'a Ir,
    ) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone {
        self.map(|value| value.ty(ir))
    }

    /// A copy, which does not borrow the `Ir`.
    pub fn to_vec(&self) -> Vec<Value> {
        self.clone().collect()
    }
}

impl<'a> From<&'a [Value]> for Values<'a> {
    #[inline]
    fn from(values: &'a [Value]) -> Self {
        Self(Source::Definitions(values.iter()))
    }
}

impl Iterator for Values<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.nth(0)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Value> {
        match &mut self.0 {
            Source::Definitions(values) => values.nth(n).copied(),
            Source::Operands(links) => links.nth(n).map(|link| link.target),
        }
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        match &self.0 {
            Source::Definitions(values) => values.size_hint(),
            Source::Operands(links) => links.size_hint(),
        }
    }
}

impl DoubleEndedIterator for Values<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Value> {
        match &mut self.0 {
            Source::Definitions(values) => values.next_back().copied(),
            Source::Operands(links) => links.next_back().map(|link| link.target),
        }
    }
}

impl ExactSizeIterator for Values<'_> {}

impl fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
