//! MLIR's floating-point formats, and how each lays out its bits.

/// What the encodings with the largest exponent mean in a format.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Specials {
    /// They are infinities and NaNs.
    Ieee,
    /// They are numbers, except for the NaN whose bits are all ones.
    NanAllOnes,
    /// They are numbers, and the one NaN takes the place of negative zero.
    NanNegativeZero,
    /// They are numbers, and there is no NaN.
    Finite,
}

/// The fields of a format, after its sign bit.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) exponent_bits: u32,
    /// The significand without its leading bit, which only `f80` stores.
    pub(super) fraction_bits: u32,
    pub(super) bias: i32,
    pub(super) specials: Specials,
}

/// The exponent and fraction fields, side by side, of the values at the top of a format.
pub(super) struct Limits {
    pub(super) largest: u128,
    /// What a greater number becomes.
    pub(super) overflow: u128,
    pub(super) nan: u128,
}

impl Layout {
    pub(super) fn limits(self) -> Limits {
        let all_ones = ones(self.exponent_bits + self.fraction_bits);
        let infinity = ones(self.exponent_bits) << self.fraction_bits;
        let (largest, overflow, nan) = match self.specials {
            Specials::Ieee => (infinity - 1, infinity, infinity | (1 << (self.fraction_bits - 1))),
            Specials::NanAllOnes => (all_ones - 1, all_ones, all_ones),
            Specials::NanNegativeZero => (all_ones, all_ones + 1, all_ones + 1),
            Specials::Finite => (all_ones, all_ones, 0),
        };
        Limits { largest, overflow, nan }
    }
}

macro_rules! formats {
    ($(
        $variant:ident $name:literal $width:literal:
        $exponent:literal $fraction:literal $bias:literal $specials:ident,
    )*) => {
        /// One of MLIR's floating-point formats.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatFormat {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl FloatFormat {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name of the type in text.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The bits in a value.
            pub fn width(self) -> u32 {
                match self { $(Self::$variant => $width,)* }
            }

            pub(super) fn layout(self) -> Layout {
                match self {
                    $(Self::$variant => Layout {
                        exponent_bits: $exponent,
                        fraction_bits: $fraction,
                        bias: $bias,
                        specials: Specials::$specials,
                    },)*
                }
            }
        }
    };
}

// Variant, name and width: exponent bits, fraction bits, bias, and specials.
formats! {
    F32 "f32" 32: 8 23 127 Ieee,
    F64 "f64" 64: 11 52 1023 Ieee,
    F16 "f16" 16: 5 10 15 Ieee,
    BF16 "bf16" 16: 8 7 127 Ieee,
    TF32 "tf32" 19: 8 10 127 Ieee,
    F80 "f80" 80: 15 63 16383 Ieee,
    F128 "f128" 128: 15 112 16383 Ieee,
    F8E5M2 "f8E5M2" 8: 5 2 15 Ieee,
    F8E4M3 "f8E4M3" 8: 4 3 7 Ieee,
    F8E3M4 "f8E3M4" 8: 3 4 3 Ieee,
    F8E4M3FN "f8E4M3FN" 8: 4 3 7 NanAllOnes,
    F8E5M2FNUZ "f8E5M2FNUZ" 8: 5 2 16 NanNegativeZero,
    F8E4M3FNUZ "f8E4M3FNUZ" 8: 4 3 8 NanNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8: 4 3 11 NanNegativeZero,
    F8E8M0FNU "f8E8M0FNU" 8: 8 0 127 NanAllOnes,
    F6E2M3FN "f6E2M3FN" 6: 2 3 1 Finite,
    F6E3M2FN "f6E3M2FN" 6: 3 2 3 Finite,
    F4E2M1FN "f4E2M1FN" 4: 2 1 1 Finite,
}

impl FloatFormat {
    /// The significant bits of a normal value, with its leading one: 24 for `f32`.
    pub fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    /// `f8E8M0FNU` is a bare exponent, with neither sign nor zero.
    pub(crate) fn is_exponent_only(self) -> bool {
        self == Self::F8E8M0FNU
    }
}

/// A number whose low `count` bits are set.
pub(super) fn ones(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}
