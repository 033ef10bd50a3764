//! Checking names, and deriving one name from another.

use proc_macro2::{Ident, Span};
use quote::format_ident;
use syn::{LitStr, Result};

use crate::errors::fail;

/// `ToEven` becomes `to_even`, and `IRNode` becomes `ir_node`.
pub(crate) fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if index > 0 && letter.is_uppercase() {
            let previous = letters[index - 1];
            let next_is_lowercase = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
            let is_inside_acronym = previous.is_uppercase() && !next_is_lowercase;
            if previous != '_' && !is_inside_acronym {
                snake.push('_');
            }
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// The functions `parse_name` and `print_name` of `custom<Name>`.
pub(crate) fn custom_functions(name: &str, span: Span) -> (Ident, Ident) {
    let name = snake_case(name);
    (format_ident!("parse_{name}", span = span), format_ident!("print_{name}", span = span))
}

/// Whether MLIR text can hold `text` without quotes.
pub(crate) fn is_keyword(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c))
}

/// Checks that `name` is a dialect's name, a dot, and a name within the dialect.
pub(crate) fn check_qualified(name: &LitStr) -> Result<()> {
    let text = name.value();
    let (dialect, mnemonic) = text.split_once('.').unwrap_or_default();
    if dialect.is_empty() || mnemonic.is_empty() {
        let bare = text.trim_matches('.');
        return fail(name, format!("a name starts with its dialect: write \"dialect.{bare}\""));
    }
    if !is_keyword(&text) {
        return fail(
            name,
            "a name starts with a letter: use only letters, digits, `_`, `$` and `.`",
        );
    }
    Ok(())
}

/// `size_in_bits` as `sizeInBits`.
pub(crate) fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut camel = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        camel.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        camel.extend(letters);
    }
    camel
}
