//! The names and values of variables.

use std::collections::HashMap;

use regionir::{Diagnostic, Result};

/// The values that `-D` and earlier matches have defined.
#[derive(Default)]
pub(super) struct Variables {
    pub(super) strings: HashMap<String, Vec<u8>>,
    pub(super) numbers: HashMap<String, i128>,
}

impl Variables {
    pub(super) fn string(&self, name: &str) -> Result<&[u8]> {
        self.strings.get(name).map(Vec::as_slice).ok_or_else(|| undefined(name))
    }

    pub(super) fn number(&self, name: &str) -> Result<i128> {
        self.numbers.get(name).copied().ok_or_else(|| undefined(name))
    }

    /// Forgets each variable whose name does not start with `$`.
    pub(super) fn keep_globals(&mut self) {
        self.strings.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}

fn undefined(name: &str) -> Diagnostic {
    Diagnostic::new(format_args!("the variable '{name}' is not defined"))
}

/// The length of the variable name that `text` starts with, or 0.
pub(super) fn name_len(text: &str) -> usize {
    let word = text.strip_prefix('$').unwrap_or(text);
    if !word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        return 0;
    }
    let rest = word.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '_');
    text.len() - rest.len()
}

/// Checks that all of `name` is a variable name.
pub(super) fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || name_len(name) != name.len() {
        return Err(Diagnostic::new(format_args!(
            "'{name}' is not a variable name; write a literal '[[' as '{{{{\\[\\[}}}}'"
        )));
    }
    Ok(())
}
