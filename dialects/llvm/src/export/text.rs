//! Appending tokens to a buffer of bytes.

use regionir::prelude::*;

/// Appends each [`Piece`] to a `Vec<u8>`.
macro_rules! put {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::export::text::Piece::append(&$piece, &mut $out);)+
    }};
}
pub(super) use put;

/// Something that can be appended to LLVM IR.
pub(super) trait Piece {
    fn append(&self, out: &mut Vec<u8>);
}

macro_rules! byte_pieces {
    ($($ty:ty),*) => {$(
        impl Piece for $ty {
            #[inline]
            fn append(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(self.as_ref());
            }
        }
    )*};
}
byte_pieces!([u8], Vec<u8>, str, String);

macro_rules! integer_pieces {
    ($($ty:ty),*) => {$(
        impl Piece for $ty {
            #[inline]
            fn append(&self, out: &mut Vec<u8>) {
                itoa::Buffer::new().format(*self).append(out);
            }
        }
    )*};
}
integer_pieces!(i32, i64, u16, u32, u64, usize);

impl<P: Piece + ?Sized> Piece for &P {
    #[inline]
    fn append(&self, out: &mut Vec<u8>) {
        (**self).append(out);
    }
}

impl<P: Piece> Piece for Option<P> {
    #[inline]
    fn append(&self, out: &mut Vec<u8>) {
        if let Some(piece) = self {
            piece.append(out);
        }
    }
}

impl Piece for bool {
    fn append(&self, out: &mut Vec<u8>) {
        if *self { "true" } else { "false" }.append(out);
    }
}

impl Piece for Int {
    fn append(&self, out: &mut Vec<u8>) {
        match self.to::<i64>() {
            Some(small) => small.append(out),
            None => self.to_string().append(out),
        }
    }
}

/// A prefix and a value, or nothing if there is no value.
pub(super) struct Clause<P>(pub(super) &'static str, pub(super) Option<P>);

impl<P: Piece> Piece for Clause<P> {
    fn append(&self, out: &mut Vec<u8>) {
        if let Some(value) = &self.1 {
            put!(*out, self.0, value);
        }
    }
}

/// `text` if the condition `holds`, and otherwise nothing.
pub(super) fn when(holds: bool, text: &'static str) -> &'static str {
    if holds { text } else { "" }
}

/// What precedes the item at `index` of a list.
pub(super) fn comma(index: usize) -> &'static str {
    when(index > 0, ", ")
}

/// ` addrspace(N)`, or nothing for address space 0.
pub(super) struct AddressSpace(pub(super) u32);

impl Piece for AddressSpace {
    fn append(&self, out: &mut Vec<u8>) {
        if self.0 != 0 {
            put!(*out, " addrspace(", self.0, ")");
        }
    }
}

/// Any bytes, as a string in quotes.
pub(super) struct Quoted<'a>(pub(super) &'a [u8]);

/// The string that `text` holds, in quotes.
pub(super) fn quoted(ctx: &Context, text: Ident) -> Quoted<'_> {
    Quoted(text.as_bytes(ctx))
}

impl Piece for Quoted<'_> {
    fn append(&self, out: &mut Vec<u8>) {
        const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
        out.push(b'"');
        for &byte in self.0 {
            if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
                out.push(byte);
            } else {
                out.extend([b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]);
            }
        }
        out.push(b'"');
    }
}

/// The name that follows `@`, `%` or `$`. It is in quotes if it needs them.
pub(super) struct Name<'a>(pub(super) &'a [u8]);

impl Piece for Name<'_> {
    fn append(&self, out: &mut Vec<u8>) {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
        let starts_well = self.0.first().is_some_and(|first| !first.is_ascii_digit());
        if starts_well && self.0.iter().all(is_plain) {
            self.0.append(out);
        } else {
            Quoted(self.0).append(out);
        }
    }
}
