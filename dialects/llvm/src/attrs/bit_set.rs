//! Sets of flags in which one name may stand for several bits. [`Flags`] has one bit a name.

use regionir::prelude::*;

/// Declares a set that is stored as an `i32`. A set prints as each name, in order, whose bits are
/// set and not yet printed. So a group must come before its members.
macro_rules! bit_set {
    (
        $(#[$doc:meta])* $name:ident, none = $none:literal, is_quoted = $is_quoted:literal,
        { $($flag:ident = $bits:expr => $text:literal,)* }
        $(also { $($other_bits:expr => $other_text:literal,)* })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(u32);

        impl $name {
            /// No flags.
            pub const NONE: Self = Self(0);
            $(
                #[doc = concat!("`", $text, "`")]
                pub const $flag: Self = Self($bits);
            )*

            const NAMES: BitNames = BitNames {
                none: $none,
                is_quoted: $is_quoted,
                flags: &[$(($text, $bits),)* $($(($other_text, $other_bits),)*)?],
            };

            /// The set that has these bits, if each of them has a name.
            pub fn from_bits(bits: u32) -> Option<Self> {
                (bits & !(0 $(| Self::$flag.0)*) == 0).then_some(Self(bits))
            }

            /// The bits, which are the same in MLIR and in LLVM.
            pub fn bits(self) -> u32 {
                self.0
            }

            /// Whether each bit of `other` is set.
            pub fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// Whether no flag is set.
            pub fn is_empty(self) -> bool {
                self.0 == 0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::ops::BitAnd for $name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl AttrValue for $name {
            const DESCRIPTION: &'static str = "an i32 that holds the declared flags";

            fn to_attr(&self, ctx: &Context) -> Attr {
                (self.0 as i32).to_attr(ctx)
            }

            fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
                Self::from_bits(i32::from_attr(ctx, attr)? as u32)
            }

            fn choices() -> Vec<Self> {
                vec![Self::NONE, $(Self::$flag),*]
            }

            fn is_next(p: &Parser<'_>) -> bool {
                Self::NAMES.is_next(p)
            }

            fn parse(p: &mut Parser<'_>) -> Result<Self> {
                Self::NAMES.parse(p).map(Self)
            }

            fn print(&self, p: &mut Printer<'_>) {
                Self::NAMES.print(p, self.0);
            }
        }
    };
}
pub(crate) use bit_set;

/// How one kind of set is written: names with `|` between them.
pub(crate) struct BitNames {
    /// The name of the empty set.
    pub(crate) none: &'static str,
    /// Whether several names are written as one string.
    pub(crate) is_quoted: bool,
    pub(crate) flags: &'static [(&'static str, u32)],
}

impl BitNames {
    pub(crate) fn is_next(&self, p: &Parser<'_>) -> bool {
        p.is_next(self.none)
            || self.is_quoted && p.is_next("\"")
            || self.flags.iter().any(|(name, _)| p.is_next(name))
    }

    pub(crate) fn parse(&self, p: &mut Parser<'_>) -> Result<u32> {
        let mut bits = 0;
        loop {
            let start = p.mark();
            for name in p.keyword_or_string()?.split(|&byte| byte == b'|') {
                let name = name.trim_ascii();
                bits |= self.bits_of(name).ok_or_else(|| {
                    p.error_at(start, format_args!("there is no flag '{}'", name.escape_ascii()))
                })?;
            }
            if !p.eat("|") {
                return Ok(bits);
            }
        }
    }

    fn bits_of(&self, name: &[u8]) -> Option<u32> {
        let mut flags = self.flags.iter().copied().chain([(self.none, 0)]);
        flags.find(|(known, _)| known.as_bytes() == name).map(|(_, bits)| bits)
    }

    pub(crate) fn print(&self, p: &mut Printer<'_>, mut rest: u32) {
        let mut names = Vec::new();
        for &(name, bits) in self.flags {
            if rest & bits == bits {
                rest &= !bits;
                names.push(name);
            }
        }
        let text = if names.is_empty() { self.none.into() } else { names.join("|") };
        if self.is_quoted {
            p.keyword_or_string(text);
        } else {
            p.text(&text);
        }
    }
}
