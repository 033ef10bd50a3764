//! Reading single items of a stored list.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use super::attr_value::Dense;
use crate::{Attr, AttrKind, AttrValue, Context};

/// The items of an attribute that stores a `Vec<T>`. It is an iterator that converts an item only
/// when the item is asked for, so `len` and [`get`](Self::get) are O(1).
///
/// ```
/// use regionir::Items;
/// use regionir::prelude::*;
///
/// let ctx = Context::new(Dialects::new());
/// let types = Items::<Type>::new(&ctx, ctx.parse_attr("[i8, f32]")?).unwrap();
/// assert_eq!((types.len(), types.get(1)), (2, Some(ctx.f32_type())));
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Items<'a, T> {
    ctx: &'a Context,
    list: AttrKind<'a>,
    /// The positions that the iterator has not yet passed.
    rest: Range<usize>,
    item: PhantomData<fn() -> T>,
}

impl<'a, T: AttrValue> Items<'a, T> {
    /// The items of `list`, if it is the kind of array that stores a `Vec<T>`. The items are not
    /// checked.
    pub fn new(ctx: &'a Context, list: Attr) -> Option<Self> {
        let list = list.kind(ctx);
        let dense_type = T::DENSE.map(|dense| ctx.int_type(dense.width));
        let count = match list {
            AttrKind::Array(items) if dense_type.is_none() => items.len(),
            AttrKind::DenseArray(items) if dense_type == Some(items.element_type()) => {
                items.len() as usize
            }
            _ => return None,
        };
        Some(Self { ctx, list, rest: 0..count, item: PhantomData })
    }

    /// The item at `index` of those that remain, if there is one and it is a `T`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<T> {
        self.convert(self.rest.clone().nth(index)?)
    }

    fn convert(&self, position: usize) -> Option<T> {
        match self.list {
            AttrKind::Array(items) => T::from_attr(self.ctx, items[position]),
            AttrKind::DenseArray(items) => {
                let Dense { width, from_bytes, .. } = T::DENSE?;
                let bytes = items.as_bytes().chunks(width as usize / 8).nth(position)?;
                from_bytes(bytes)
            }
            _ => None,
        }
    }
}

impl<T: AttrValue> Iterator for Items<'_, T> {
    type Item = T;

    /// # Panics
    ///
    /// If the item is not a `T`.
    #[inline]
    fn next(&mut self) -> Option<T> {
        let position = self.rest.next()?;
        Some(self.convert(position).expect("each item is of the kind that the list declares"))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rest.size_hint()
    }
}

impl<T: AttrValue> ExactSizeIterator for Items<'_, T> {}

impl<T> Clone for Items<'_, T> {
    fn clone(&self) -> Self {
        Self { rest: self.rest.clone(), ..*self }
    }
}

impl<T: AttrValue + fmt::Debug> fmt::Debug for Items<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
