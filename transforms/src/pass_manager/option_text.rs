//! Reading and writing the options of a pass, as `name=value` pairs that are separated by spaces.

use regionir_ir::{Diagnostic, Result};

use super::options::{PassOption, quoted_list};
use super::pass::Pass;

/// The opening and closing characters that may quote a value.
const QUOTES: [(char, char); 3] = [('"', '"'), ('\'', '\''), BRACES];
const BRACES: (char, char) = ('{', '}');

/// Sets the options of `pass` that `text` names.
pub(super) fn set_options(pass: &mut dyn Pass, text: &str) -> Result<()> {
    let pass_name = pass.name();
    let mut options = pass.options();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let length = find_unquoted(rest, char::is_whitespace).unwrap_or(rest.len());
        let pair = &rest[..length];
        rest = rest[length..].trim_start();

        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let Some(option) = options.iter_mut().find(|option| option.name() == name) else {
            return Err(unknown_option(pass_name, name, &options));
        };
        if let Err(expected) = option.set(unquote(value)) {
            return Err(Diagnostic::new(format_args!(
                "the option '{name}' of '{pass_name}' must be {expected}, not '{value}'"
            )));
        }
    }
    Ok(())
}

fn unknown_option(pass_name: &str, name: &str, options: &[PassOption<'_>]) -> Diagnostic {
    let known = match options {
        [] => "none".to_owned(),
        _ => quoted_list(options.iter().map(PassOption::name)),
    };
    Diagnostic::new(format_args!("'{pass_name}' has no option '{name}'; it has {known}"))
}

/// All options of `pass`, as the text that [`set_options`] reads back.
pub(super) fn options_text(pass: &mut dyn Pass) -> String {
    let pair = |option: &PassOption<'_>| format!("{}={}", option.name(), quote(option.value()));
    pass.options().iter().map(pair).collect::<Vec<_>>().join(" ")
}

/// `value`, in quotes if it needs them.
fn quote(value: &str) -> String {
    if !value.contains(|next: char| next.is_whitespace() || "{}\"'".contains(next)) {
        return value.to_owned();
    }
    let (open, close) =
        QUOTES.into_iter().find(|&(_, close)| !value.contains(close)).unwrap_or(BRACES);
    format!("{open}{value}{close}")
}

/// `value`, without its quotes if it has any.
fn unquote(value: &str) -> &str {
    let within = |(open, close)| value.strip_prefix(open)?.strip_suffix(close);
    QUOTES.into_iter().find_map(within).unwrap_or(value)
}

/// The offset of the first character that `is_wanted` accepts, outside quotes and braces.
pub(super) fn find_unquoted(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
    let mut brace_depth = 0_usize;
    let mut open_quote = None;
    for (offset, character) in text.char_indices() {
        if let Some(quote) = open_quote {
            if character == quote {
                open_quote = None;
            }
            continue;
        }
        if brace_depth == 0 && is_wanted(character) {
            return Some(offset);
        }
        match character {
            '"' | '\'' => open_quote = Some(character),
            '{' => brace_depth += 1,
            '}' => brace_depth = brace_depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
