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
    /// The width of the integer that stores a variant, or [`Flags`](crate::Flags) of it.
    const WIDTH: u32 = 64;
    /// What is written between two flags.
    const SEPARATOR: &'static str = ", ";
    /// The keyword for all flags together, if there is one.
    const ALL: Option<&'static str> = None;

    /// The position of this variant in [`VARIANTS`](Self::VARIANTS).
    fn position(self) -> usize;

    /// How this variant is written.
    fn keyword(self) -> &'static str {
        let (_, keyword, _) = Self::VARIANTS[self.position()];
        keyword
    }
}

/// Each variant of `K`.
pub(super) fn variants<K: Keyword>() -> impl Iterator<Item = K> {
    K::VARIANTS.iter().map(|&(variant, _, _)| variant)
}

/// The number that stands for `variant`.
pub(super) fn number_of<K: Keyword>(variant: K) -> i64 {
    let (_, _, number) = K::VARIANTS[variant.position()];
    number
}

/// The value of `attr`, if it is an integer of the type that stores `K`.
pub(super) fn stored_number<K: Keyword>(ctx: &Context, attr: Attr) -> Option<Int> {
    attr.as_int(ctx).filter(|_| attr.ty(ctx) == Some(ctx.int_type(K::WIDTH)))
}

#[diagnostic::do_not_recommend]
impl<K: Keyword> AttrValue for K {
    const DESCRIPTION: &'static str = K::EXPECTED;

    fn to_attr(&self, ctx: &Context) -> Attr {
        ctx.int_attr(ctx.int_type(K::WIDTH), number_of(*self))
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        let number: i64 = stored_number::<K>(ctx, attr)?.to()?;
        variants().find(|&variant| number_of(variant) == number)
    }

    fn choices() -> Vec<Self> {
        variants().collect()
    }

    fn is_next(p: &Parser<'_>) -> bool {
        // An empty keyword can only be written as a string.
        let is_bare_next = |keyword: &str| !keyword.is_empty() && p.is_next(keyword);
        K::VARIANTS.iter().any(|(_, keyword, _)| is_bare_next(keyword) || p.is_string_next(keyword))
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let start = p.mark();
        if let Ok(word) = p.keyword_or_string()
            && let Some(variant) =
                variants::<K>().find(|variant| variant.keyword().as_bytes() == &*word)
        {
            return Ok(variant);
        }
        Err(p.error_at(start, format_args!("expected {}", K::EXPECTED)))
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.keyword_or_string(self.keyword());
    }
}
