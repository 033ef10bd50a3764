//! Compile errors and their wording.

use std::fmt::Display;

use quote::ToTokens;
use syn::{Error, Result};

/// An error that points at `tokens`.
pub(crate) fn fail<T>(tokens: impl ToTokens, message: impl Display) -> Result<T> {
    Err(Error::new_spanned(tokens, message))
}

/// `a, b or c`, with each between `quote`s.
pub(crate) fn alternatives(
    words: impl IntoIterator<Item = impl AsRef<str>>,
    quote: char,
) -> String {
    let words: Vec<_> =
        words.into_iter().map(|word| format!("{quote}{}{quote}", word.as_ref())).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// The word among `known` that `word` probably misspells: at most a third of its letters differ.
pub(crate) fn likely_meant<'a>(word: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    let distance = |candidate: &&str| strsim::levenshtein(word, candidate);
    let nearest = known.iter().map(AsRef::as_ref).min_by_key(distance)?;
    (distance(&nearest) * 3 <= word.len()).then_some(nearest)
}

/// Says that there is no `noun` called `word`, and what to write instead.
pub(crate) fn unknown(noun: &str, word: &str, known: &[impl AsRef<str>]) -> String {
    let advice = match likely_meant(word, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => "declare it, or remove this".into(),
        None => format!("use {}", alternatives(known, '`')),
    };
    format!("there is no {noun} `{word}`: {advice}")
}
