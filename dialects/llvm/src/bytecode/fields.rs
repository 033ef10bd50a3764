//! The ways to store a field of an attribute.

use regionir::{Attr, AttrValue, Decoder, Diagnostic, Encoder, Ident, Keyword, Result};

use crate::debug::dwarf::{CallingConvention, Encoding, Language, Operation, Tag};
use crate::debug::{
    DIEmissionKind, DIExpressionElemAttr, DIFlags, DINameTableKind, DISubprogramFlags,
};

/// A way to store a `T`.
pub(super) trait Storage<T> {
    fn write(encoder: &mut dyn Encoder, value: &T);
    fn read(decoder: &mut dyn Decoder) -> Result<T>;
}

/// A value that a number stands for.
pub(super) trait Numeric: Sized {
    fn to_number(&self) -> u64;
    fn from_number(number: u64) -> Option<Self>;
}

/// Implements [`Numeric`] from a conversion to 32 bits, and one from them.
macro_rules! numeric {
    ($($($name:ty),* => $to:expr, $from:expr;)*) => {$($(
        impl Numeric for $name {
            fn to_number(&self) -> u64 {
                let to: fn(Self) -> u32 = $to;
                to(*self).into()
            }

            fn from_number(number: u64) -> Option<Self> {
                let from: fn(u32) -> Option<Self> = $from;
                from(number.try_into().ok()?)
            }
        }
    )*)*};
}
numeric! {
    u32 => |number| number, Some;
    Tag, Language, Operation, Encoding, CallingConvention => Self::code, Self::from_code;
    DIFlags, DISubprogramFlags => Self::bits, Self::from_bits;
    DIEmissionKind, DINameTableKind => keyword_number, keyword_of_number;
}

fn keyword_number<K: Keyword>(variant: K) -> u32 {
    let (_, _, number) = K::VARIANTS[variant.position()];
    number as u32
}

fn keyword_of_number<K: Keyword>(number: u32) -> Option<K> {
    let found = K::VARIANTS.iter().find(|&&(_, _, known)| known == i64::from(number));
    found.map(|&(variant, _, _)| variant)
}

impl Numeric for u64 {
    fn to_number(&self) -> u64 {
        *self
    }

    fn from_number(number: u64) -> Option<Self> {
        Some(number)
    }
}

fn from_number<T: Numeric>(number: u64) -> Result<T> {
    let invalid = || Diagnostic::new(format_args!("a field of an attribute cannot be {number}"));
    T::from_number(number).ok_or_else(invalid)
}

fn from_attr<T: AttrValue>(decoder: &dyn Decoder, attr: Attr) -> Result<T> {
    let invalid =
        || Diagnostic::new(format_args!("a field of an attribute must be {}", T::DESCRIPTION));
    T::from_attr(decoder.context(), attr).ok_or_else(invalid)
}

pub(super) struct Number;

impl<T: Numeric> Storage<T> for Number {
    fn write(encoder: &mut dyn Encoder, value: &T) {
        encoder.number(value.to_number());
    }

    fn read(decoder: &mut dyn Decoder) -> Result<T> {
        from_number(decoder.number()?)
    }
}

/// A number that is 0 if the value is absent.
pub(super) struct NumberOrZero;

impl<T: Numeric> Storage<Option<T>> for NumberOrZero {
    fn write(encoder: &mut dyn Encoder, value: &Option<T>) {
        encoder.number(value.as_ref().map_or(0, T::to_number));
    }

    fn read(decoder: &mut dyn Decoder) -> Result<Option<T>> {
        let number = decoder.number()?;
        (number != 0).then(|| from_number(number)).transpose()
    }
}

/// A number whose lowest bit says whether the value is present.
pub(super) struct FlaggedNumber;

impl Storage<Option<u32>> for FlaggedNumber {
    fn write(encoder: &mut dyn Encoder, value: &Option<u32>) {
        encoder.number(value.map_or(0, |number| u64::from(number) << 1 | 1));
    }

    fn read(decoder: &mut dyn Decoder) -> Result<Option<u32>> {
        let number = decoder.number()?;
        (number & 1 == 1).then(|| from_number(number >> 1)).transpose()
    }
}

pub(super) struct Byte;

impl Storage<bool> for Byte {
    fn write(encoder: &mut dyn Encoder, value: &bool) {
        encoder.byte((*value).into());
    }

    fn read(decoder: &mut dyn Decoder) -> Result<bool> {
        Ok(decoder.byte()? != 0)
    }
}

/// A reference to a string, and not to a string attribute.
pub(super) struct Text;

impl Storage<Ident> for Text {
    fn write(encoder: &mut dyn Encoder, value: &Ident) {
        encoder.string(*value);
    }

    fn read(decoder: &mut dyn Decoder) -> Result<Ident> {
        decoder.string()
    }
}

/// A reference to an attribute.
pub(super) struct Required;

impl<T: AttrValue> Storage<T> for Required {
    fn write(encoder: &mut dyn Encoder, value: &T) {
        encoder.attr(value.to_attr(encoder.context()));
    }

    fn read(decoder: &mut dyn Decoder) -> Result<T> {
        let attr = decoder.attr()?;
        from_attr(decoder, attr)
    }
}

/// A reference to an attribute that may be absent.
pub(super) struct Optional;

impl<T: AttrValue> Storage<Option<T>> for Optional {
    fn write(encoder: &mut dyn Encoder, value: &Option<T>) {
        encoder.optional_attr(value.as_ref().map(|value| value.to_attr(encoder.context())));
    }

    fn read(decoder: &mut dyn Decoder) -> Result<Option<T>> {
        decoder.optional_attr()?.map(|attr| from_attr(decoder, attr)).transpose()
    }
}

/// A reference to an attribute that the format allows to be absent, though it never is.
pub(super) struct Present;

impl<T: AttrValue> Storage<T> for Present {
    fn write(encoder: &mut dyn Encoder, value: &T) {
        encoder.optional_attr(Some(value.to_attr(encoder.context())));
    }

    fn read(decoder: &mut dyn Decoder) -> Result<T> {
        Optional::read(decoder)?.ok_or_else(|| Diagnostic::new("an item of a list is absent"))
    }
}

/// An expression holds a copy of each of its operations, so many references to a long one would take
/// quadratic memory. No operation of DWARF has nearly this many arguments.
const MAX_OPERATION_ARGUMENTS: usize = 16;

pub(super) fn is_short(operation: &DIExpressionElemAttr) -> bool {
    operation.arguments.len() <= MAX_OPERATION_ARGUMENTS
}

/// Like [`Present`], for an operation that [`is_short`].
pub(super) struct ShortOperation;

impl Storage<DIExpressionElemAttr> for ShortOperation {
    fn write(encoder: &mut dyn Encoder, operation: &DIExpressionElemAttr) {
        Present::write(encoder, operation);
    }

    fn read(decoder: &mut dyn Decoder) -> Result<DIExpressionElemAttr> {
        let operation = Present::read(decoder)?;
        if !is_short(&operation) {
            return Err(Diagnostic::new(format_args!(
                "an operation of an expression has more than {MAX_OPERATION_ARGUMENTS} arguments"
            )));
        }
        Ok(operation)
    }
}

/// A byte that says whether there are items and, if so, their count and each as `S` stores it.
pub(super) struct List<S>(S);

impl<T, S: Storage<T>> Storage<Vec<T>> for List<S> {
    fn write(encoder: &mut dyn Encoder, items: &Vec<T>) {
        encoder.byte((!items.is_empty()).into());
        if !items.is_empty() {
            encoder.number(items.len() as u64);
            items.iter().for_each(|item| S::write(encoder, item));
        }
    }

    fn read(decoder: &mut dyn Decoder) -> Result<Vec<T>> {
        let count = if decoder.byte()? != 0 { decoder.count()? } else { 0 };
        (0..count).map(|_| S::read(decoder)).collect()
    }
}

/// A field that has no place in the encoding, and reads as absent.
pub(super) struct Omitted;

impl<T> Storage<Option<T>> for Omitted {
    fn write(_: &mut dyn Encoder, _: &Option<T>) {}

    fn read(_: &mut dyn Decoder) -> Result<Option<T>> {
        Ok(None)
    }
}
