//! Enums that are written as keywords.

use crate::{Attr, AttrValue, Context, Int, Parser, Printer, Result};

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
    /// The width of the integer that stores it, or [`Flags`](crate::Flags) of it.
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

pub(super) fn stored_number<K: Keyword>(ctx: &Context, attr: Attr) -> Option<Int> {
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
