//! The lexical rules of MLIR text, which the parser and the printer share.
//!
//! A *keyword* is a bare word such as `arith.addi`. A *sigil* is one of `%`, `^`, `#` and `!`, and
//! a *suffix* is the name after it. Each `scan` function returns the offset at which something
//! ends.

use std::borrow::Cow;

use smallvec::SmallVec;

const BARE: u8 = 1;
const SUFFIX: u8 = 2;
const SPACE: u8 = 4;

/// The classes of each byte, as a set of the bits above.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'.' => BARE | SUFFIX,
            b'-' => SUFFIX,
            // MLIR skips null characters too.
            b' ' | b'\t' | b'\n' | b'\r' | 0 => SPACE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Where and why text is malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Malformed {
    pub(crate) offset: usize,
    pub(crate) problem: &'static str,
}

#[inline]
pub(crate) fn starts_keyword(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

/// Whether `byte` may continue a keyword.
#[inline]
pub(crate) fn is_bare(byte: u8) -> bool {
    CLASSES[byte as usize] & BARE != 0
}

/// Whether `byte` may be in the name after a sigil.
#[inline]
pub(crate) fn is_suffix(byte: u8) -> bool {
    CLASSES[byte as usize] & SUFFIX != 0
}

#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    CLASSES[byte as usize] == SPACE
}

/// The end of the run of bytes from `start` that `accept` accepts.
#[inline]
pub(crate) fn scan(text: &[u8], start: usize, accept: impl Fn(u8) -> bool) -> usize {
    let mut end = start;
    while text.get(end).is_some_and(|&byte| accept(byte)) {
        end += 1;
    }
    end
}

/// The end of the decimal digits from `start`.
#[inline]
pub(crate) fn scan_digits(text: &[u8], start: usize) -> usize {
    scan(text, start, |byte| byte.is_ascii_digit())
}

/// The end of the name that starts at `start`, after its sigil.
#[inline]
pub(crate) fn scan_suffix(text: &[u8], start: usize) -> usize {
    match text.get(start) {
        Some(b'0'..=b'9') => scan_digits(text, start),
        _ => scan(text, start, is_suffix),
    }
}

/// The offset of the next line break, or else the end of the text.
#[inline]
pub(crate) fn scan_line(text: &[u8], start: usize) -> usize {
    memchr::memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length)
}

/// The end of the string whose opening quote is at `start`.
pub(crate) fn scan_string(text: &[u8], start: usize) -> Result<usize, Malformed> {
    let mut at = start + 1;
    loop {
        let plain_bytes = memchr::memchr3(b'"', b'\\', b'\n', &text[at..]);
        at = plain_bytes.map_or(text.len(), |count| at + count);
        match text[at..] {
            [b'"', ..] => return Ok(at + 1),
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => at += 2,
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                at += 3;
            }
            [b'\\', ..] => {
                return Err(Malformed { offset: at, problem: "unknown escape in string literal" });
            }
            _ => {
                let offset = if text[at - 1] == b'\r' { at - 1 } else { at };
                let problem = "expected '\"' to end the string literal";
                return Err(Malformed { offset, problem });
            }
        }
    }
}

/// The end of the brackets that open at `start`. Brackets in strings, and the `>` of `->`, do not
/// count.
pub(crate) fn scan_brackets(text: &[u8], start: usize) -> Result<usize, Malformed> {
    let problem = "the brackets of this dialect type or attribute are unbalanced";
    let unbalanced = Malformed { offset: start, problem };
    let mut closers = SmallVec::<[u8; 16]>::new();
    let mut at = start;
    loop {
        let mut next = at + 1;
        match text[at..] {
            [] => return Err(unbalanced),
            [b'"', ..] => next = scan_string(text, at)?,
            [b'-', b'>', ..] => next = at + 2,
            [b'(', ..] => closers.push(b')'),
            [b'<', ..] => closers.push(b'>'),
            [b'[', ..] => closers.push(b']'),
            [b'{', ..] => closers.push(b'}'),
            [closer @ (b')' | b'>' | b']' | b'}'), ..] => {
                if closers.pop() != Some(closer) {
                    return Err(unbalanced);
                }
                if closers.is_empty() {
                    return Ok(next);
                }
            }
            _ => {}
        }
        at = next;
    }
}

/// The number that the decimal `digits` spell, if there are only digits and a `T` can hold it.
#[inline]
pub(crate) fn decimal<T: TryFrom<u64>>(digits: &[u8]) -> Option<T> {
    let mut number: u64 = 0;
    for &digit in digits {
        let digit = char::from(digit).to_digit(10)?;
        number = number.checked_mul(10)?.checked_add(digit.into())?;
    }
    number.try_into().ok()
}

/// The byte that two hexadecimal digits spell.
#[inline]
fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let high = char::from(high).to_digit(16)?;
    let low = char::from(low).to_digit(16)?;
    Some((high << 4 | low) as u8)
}

/// The bytes that `0x` and pairs of hexadecimal digits spell.
pub(crate) fn decode_hex(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs, odd_digit) = text.strip_prefix(b"0x")?.as_chunks();
    if !odd_digit.is_empty() {
        return None;
    }
    pairs.iter().map(|&[high, low]| hex_byte(high, low)).collect()
}

/// The bytes that the inside of a well-formed string stands for.
pub(crate) fn unescape(inside: &[u8]) -> Cow<'_, [u8]> {
    let mut bytes = Vec::new();
    let mut rest = inside;
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        let (byte, escape_len) = match rest[backslash + 1] {
            b'n' => (b'\n', 2),
            b't' => (b'\t', 2),
            itself @ (b'"' | b'\\') => (itself, 2),
            high => (hex_byte(high, rest[backslash + 2]).expect("the string is well-formed"), 3),
        };
        bytes.extend_from_slice(&rest[..backslash]);
        bytes.push(byte);
        rest = &rest[backslash + escape_len..];
    }
    if bytes.is_empty() {
        return Cow::Borrowed(inside);
    }
    bytes.extend_from_slice(rest);
    Cow::Owned(bytes)
}
