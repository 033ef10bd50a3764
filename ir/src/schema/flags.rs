//! Sets of keywords that are stored as the bits of an integer.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr};

use super::keyword::{number_of, stored_number, variants};
use crate::{Attr, AttrValue, Context, IntoProperty, Keyword, Parser, Printer, Result};

/// A set of the variants of `K`, whose numbers are bit positions. The empty set is written `none`.
#[doc(alias = "BitEnumAttr")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags<K>(u64, PhantomData<K>);

impl<K: Keyword> Flags<K> {
    /// No flags.
    pub const NONE: Self = Self(0, PhantomData);

    /// Every flag.
    pub fn all() -> Self {
        variants::<K>().collect()
    }

    /// Whether `flag` is set.
    pub fn contains(self, flag: K) -> bool {
        self.0 & Self::from(flag).0 != 0
    }

    /// Whether no flag is set.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The flags that are set, in the order of their declaration.
    pub fn iter(self) -> impl Iterator<Item = K> {
        variants::<K>().filter(move |&flag| self.contains(flag))
    }
}

impl<K: Keyword> Default for Flags<K> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<K: Keyword> From<K> for Flags<K> {
    fn from(flag: K) -> Self {
        let bit = number_of(flag);
        assert!(
            (0..K::WIDTH.min(u64::BITS).into()).contains(&bit),
            "the flag '{}' has no bit",
            flag.keyword()
        );
        Self(1 << bit, PhantomData)
    }
}

impl<K: Keyword> FromIterator<K> for Flags<K> {
    fn from_iter<I: IntoIterator<Item = K>>(flags: I) -> Self {
        flags.into_iter().fold(Self::NONE, |set, flag| set | flag)
    }
}

impl<K: Keyword, F: Into<Self>> BitOr<F> for Flags<K> {
    type Output = Self;

    fn bitor(self, other: F) -> Self {
        Self(self.0 | other.into().0, PhantomData)
    }
}

impl<K: Keyword> BitAnd for Flags<K> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0, PhantomData)
    }
}

impl<K: Keyword> fmt::Debug for Flags<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(K::keyword)).finish()
    }
}

impl<K: Keyword> IntoProperty<Flags<K>> for K {
    fn into_property(self, ctx: &Context) -> Attr {
        Flags::from(self).to_attr(ctx)
    }
}

impl<K: Keyword> AttrValue for Flags<K> {
    const DESCRIPTION: &'static str = "an integer that holds the declared flags";

    fn to_attr(&self, ctx: &Context) -> Attr {
        ctx.int_attr(ctx.int_type(K::WIDTH), self.0)
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        let bits = stored_number::<K>(ctx, attr)?.wrap_unsigned(K::WIDTH).to()?;
        let flags = Self(bits, PhantomData);
        let are_all_declared = (flags & Self::all()) == flags;
        are_all_declared.then_some(flags)
    }

    fn choices() -> Vec<Self> {
        [Self::NONE, Self::all()].into_iter().chain(variants::<K>().map(Self::from)).collect()
    }

    fn is_next(p: &Parser<'_>) -> bool {
        K::is_next(p) || p.is_next("none") || K::ALL.is_some_and(|all| p.is_next(all))
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let mut flags = Self::NONE;
        loop {
            if K::ALL.is_some_and(|all| p.eat(all)) {
                flags = Self::all();
            } else if !p.eat("none") {
                flags = flags | K::parse(p)?;
            }
            // The separator may also be what follows the flags in the format.
            let separator = p.mark();
            if !p.eat(K::SEPARATOR.trim()) || !Self::is_next(p) {
                p.rewind(separator);
                return Ok(flags);
            }
        }
    }

    fn print(&self, p: &mut Printer<'_>) {
        match K::ALL {
            _ if self.is_empty() => p.text("none"),
            Some(all) if *self == Self::all() => p.text(all),
            _ => p.separated(K::SEPARATOR, self.iter(), |p, flag| flag.print(p)),
        };
    }
}
