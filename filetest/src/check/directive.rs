//! Reading the directives of a check file.

use regionir::{Diagnostic, Result};

use super::options::{Options, is_word_character};
use super::pattern::{Pattern, PatternParser};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// `CHECK`, or `CHECK-COUNT` with this count.
    Plain(u32),
    Next,
    Same,
    Empty,
    Label,
    Not,
    Dag,
}

const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("EMPTY", Kind::Empty),
    ("LABEL", Kind::Label),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
];

impl Kind {
    /// Whether it matches after the previous directive, as all but `NOT` and `DAG` do.
    pub(super) fn is_ordered(self) -> bool {
        !matches!(self, Self::Not | Self::Dag)
    }
}

pub(super) struct Directive {
    pub(super) kind: Kind,
    /// What messages call it, such as `CHECK-NEXT`.
    pub(super) name: String,
    /// Its line and column. `--implicit-check-not` has none.
    pub(super) position: Option<(u32, u32)>,
    pub(super) pattern: Pattern,
}

/// The start of a directive, up to its colon.
pub(crate) struct Head<'a> {
    /// Where it starts in its line.
    pub(crate) offset: usize,
    prefix: &'a str,
    name: &'a str,
    kind: Kind,
    is_literal: bool,
    after_colon: &'a str,
}

/// The first directive in `line`, unless a comment prefix comes before it.
pub(crate) fn find_head<'a>(line: &'a str, options: &Options) -> Result<Option<Head<'a>>> {
    let mut rest = line;
    while let Some(start) = rest.find(is_word_character) {
        let offset = line.len() - rest.len() + start;
        rest = rest[start..].trim_start_matches(is_word_character);
        let name = &line[offset..line.len() - rest.len()];
        if rest.starts_with(':') && options.comment_prefixes.iter().any(|prefix| prefix == name) {
            break;
        }
        let prefixes = options.prefixes.iter().filter(|prefix| name.starts_with(*prefix));
        let Some(prefix_len) = prefixes.map(String::len).max() else { continue };
        let Some((is_literal, after_colon)) = split_modifiers(rest) else { continue };
        let (prefix, suffix) = name.split_at(prefix_len);
        if let Some(kind) = kind_of(name, suffix)? {
            return Ok(Some(Head { offset, prefix, name, kind, is_literal, after_colon }));
        }
    }
    Ok(None)
}

/// Reads `:` or `{LITERAL}:`. Returns whether it was the latter, and what follows.
fn split_modifiers(text: &str) -> Option<(bool, &str)> {
    if let Some(rest) = text.strip_prefix(':') {
        return Some((false, rest));
    }
    let (modifiers, rest) = text.strip_prefix('{')?.split_once("}:")?;
    modifiers.split(',').all(|modifier| modifier.trim() == "LITERAL").then_some((true, rest))
}

/// The kind of the directive `name`, which ends in `suffix`. An unknown suffix may belong to another
/// prefix, as in `CHECK-X86`, so it is not an error.
fn kind_of(name: &str, suffix: &str) -> Result<Option<Kind>> {
    let invalid = |reason| Err(Diagnostic::new(format_args!("'{name}' {reason}")));
    let named =
        |word: &str| SUFFIXES.iter().find(|(known, _)| *known == word).map(|&(_, kind)| kind);
    if suffix.is_empty() {
        return Ok(Some(Kind::Plain(1)));
    }
    let Some(word) = suffix.strip_prefix(['-', '_']) else { return Ok(None) };
    let kind = if let Some(count) = word.strip_prefix("COUNT-") {
        let Ok(count @ 1..) = count.parse() else { return invalid("needs a count above 0") };
        Some(Kind::Plain(count))
    } else {
        named(word)
    };
    if kind.is_some() && suffix.starts_with('_') {
        return invalid("is misspelled: a '-' must follow the prefix");
    }
    let combined = word.strip_prefix("NOT-").or(word.strip_suffix("-NOT")).and_then(named);
    if matches!(combined, Some(Kind::Next | Kind::Same | Kind::Empty | Kind::Dag)) {
        return invalid("combines NOT with another directive");
    }
    Ok(kind)
}

/// The directives of `text`, with those of `--implicit-check-not` first and after each ordered one.
pub(super) fn parse_all(
    text: &str,
    options: &Options,
    parser: &mut PatternParser<'_>,
) -> Result<Vec<Directive>> {
    let mut directives = implicit_directives(options, parser)?;
    let mut unused_prefixes: Vec<_> = options.prefixes.iter().collect();
    let mut has_ordered = false;
    for (number, line) in (1..).zip(text.lines()) {
        let at = |error: Diagnostic, column| error.at_position(&options.check_file, number, column);
        let Some(head) = find_head(line, options).map_err(|error| at(error, 1))? else { continue };
        let Head { kind, name, .. } = head;
        let column = u32::try_from(head.offset + 1).unwrap_or(u32::MAX);
        if !has_ordered && matches!(kind, Kind::Next | Kind::Same | Kind::Empty) {
            let error = Diagnostic::new(format_args!("{name} has no earlier match to follow"));
            return Err(at(error, column));
        }
        let pattern =
            parse_pattern(&head, number, options, parser).map_err(|error| at(error, column))?;
        directives.push(Directive {
            kind,
            name: name.to_owned(),
            position: Some((number, column)),
            pattern,
        });
        unused_prefixes.retain(|&prefix| prefix != head.prefix);
        if kind.is_ordered() {
            has_ordered = true;
            directives.extend(implicit_directives(options, parser)?);
        }
    }
    if let Some(prefix) = unused_prefixes.first()
        && (!options.allows_unused_prefixes || directives.is_empty())
    {
        return Err(Diagnostic::new(format_args!(
            "{} has no '{prefix}:' line",
            options.check_file
        )));
    }
    Ok(directives)
}

fn implicit_directives(
    options: &Options,
    parser: &mut PatternParser<'_>,
) -> Result<Vec<Directive>> {
    let directive = |text: &String| {
        let name = format!("--implicit-check-not={text}");
        if text.trim().is_empty() {
            return Err(Diagnostic::new("--implicit-check-not needs a pattern"));
        }
        let pattern = parser.parse(text.trim_end(), None, false)?;
        Ok(Directive { kind: Kind::Not, name, position: None, pattern })
    };
    options.forbidden.iter().map(directive).collect()
}

fn parse_pattern(
    head: &Head<'_>,
    line: u32,
    options: &Options,
    parser: &mut PatternParser<'_>,
) -> Result<Pattern> {
    let invalid = |reason| Err(Diagnostic::new(format_args!("{} {reason}", head.name)));
    let text = options.canonicalize(head.after_colon.as_bytes());
    let text = String::from_utf8_lossy(&text);
    let keeps_margins = options.keeps_whitespace && options.matches_full_lines;
    let text = if keeps_margins { &text } else { text.trim_matches([' ', '\t']) };
    if head.kind == Kind::Empty {
        return if text.is_empty() { parser.empty_line() } else { invalid("takes no pattern") };
    }
    if text.is_empty() {
        return invalid("needs a pattern");
    }
    if head.is_literal {
        return Ok(parser.literal(text));
    }
    let pattern =
        parser.parse(text, Some(line), options.matches_full_lines && head.kind != Kind::Not)?;
    if head.kind == Kind::Label && pattern.has_variables() {
        return invalid("must not define or use a variable");
    }
    Ok(pattern)
}
