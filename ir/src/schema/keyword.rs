//! Enums and bit flags that are written as keywords.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr};

use crate::{Attr, AttrValue, Context, IntoProperty, Parser, Printer, Result};

/// An enum that is stored as an integer attribute and written as a keyword.
/// `#[derive(Keyword)]` implements it.
///
/// ```
/// use regionir::prelude::*;
///
/// #[derive(Clone, Copy, Debug, PartialEq, Eq, Keyword)]
/// pub enum Direction { Left, Right, StraightOn }
///
/// /// Steers.
/// #[op("toy.turn", format = "$direction attr-dict")]
/// pub struct TurnOp { direction: Direction }
///
/// let mut ir = Ir::new(&Context::new(Dialect::new("toy").op::<TurnOp>()));
/// let turn = ir.parse("toy.turn straight_on")?.walk_of::<TurnOp>(&ir).next().unwrap();
/// assert_eq!(turn.direction(&ir), Direction::StraightOn);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "EnumAttr")]
pub trait Keyword: Copy + Eq + 'static {
    /// Each variant, with its keyword and its number.
    const VARIANTS: &'static [(Self, &'static str, i64)];
    /// The keywords, in words that follow "must be".
    const EXPECTED: &'static str;
    /// The width of the integer that stores it, or [`Flags`] of it.
    const WIDTH: u32 = 64;
    /// What is written between two flags.
    const SEPARATOR: &'static str = ", ";
    /// The keyword for all flags together, if there is one.
    const ALL: Option<&'static str> = None;

    /// The position of this variant in [`VARIANTS`](Self::VARIANTS).
    fn position(self) -> usize;

    /// How this variant is written.
    fn keyword(self) -> &'static str {
        Self::VARIANTS[self.position()].1
    }
}

fn stored_number<K: Keyword>(ctx: &Context, attr: Attr) -> Option<crate::Int> {
    attr.as_int(ctx).filter(|_| attr.ty(ctx) == Some(ctx.int_type(K::WIDTH)))
}

#[diagnostic::do_not_recommend]
impl<K: Keyword> AttrValue for K {
    const DESCRIPTION: &'static str = K::EXPECTED;

    fn to_attr(&self, ctx: &Context) -> Attr {
        ctx.int_attr(ctx.int_type(K::WIDTH), K::VARIANTS[self.position()].2)
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        let number: i64 = stored_number::<K>(ctx, attr)?.to()?;
        K::VARIANTS.iter().find(|variant| variant.2 == number).map(|variant| variant.0)
    }

    fn choices() -> Vec<Self> {
        K::VARIANTS.iter().map(|variant| variant.0).collect()
    }

    fn is_next(p: &Parser<'_>) -> bool {
        K::VARIANTS.iter().any(|variant| p.is_next(variant.1) || p.is_string_next(variant.1))
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let start = p.mark();
        let word = p.keyword_or_string().ok();
        let variant =
            K::VARIANTS.iter().find(|variant| Some(variant.1.as_bytes()) == word.as_deref());
        let error = || p.error_at(start, format_args!("expected {}", K::EXPECTED));
        variant.map(|variant| variant.0).ok_or_else(error)
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.keyword_or_string(self.keyword());
    }
}

/// A set of the variants of `K`, whose numbers are bit positions. The empty set is written `none`.
#[doc(alias = "BitEnumAttr")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags<K>(u64, PhantomData<K>);

impl<K: Keyword> Flags<K> {
    /// No flags.
    pub const NONE: Self = Self(0, PhantomData);

    /// Every flag.
    pub fn all() -> Self {
        K::VARIANTS.iter().map(|variant| variant.0).collect()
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
        K::VARIANTS.iter().map(|variant| variant.0).filter(move |&flag| self.contains(flag))
    }
}

impl<K: Keyword> Default for Flags<K> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<K: Keyword> From<K> for Flags<K> {
    fn from(flag: K) -> Self {
        let bit = K::VARIANTS[flag.position()].2;
        assert!(
            (0..K::WIDTH.min(64).into()).contains(&bit),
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
        let flags = Self(stored_number::<K>(ctx, attr)?.wrap_unsigned(K::WIDTH).to()?, PhantomData);
        (flags & Self::all() == flags).then_some(flags)
    }

    fn choices() -> Vec<Self> {
        [Self::NONE, Self::all()]
            .into_iter()
            .chain(K::choices().into_iter().map(Self::from))
            .collect()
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
