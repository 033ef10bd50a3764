//! `--verify-diagnostics`: comparing diagnostics with the `expected-error` comments of the input.

use std::collections::BTreeMap;

use regionir::{Diagnostic, Result, Severity};

use crate::regex::Regex;

const KEYWORD: &str = "expected-";
const SEVERITIES: [Severity; 4] =
    [Severity::Error, Severity::Warning, Severity::Note, Severity::Remark];

/// Which differences fail the run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strictness {
    /// A missing diagnostic, and an unexpected one.
    All,
    /// Only a missing diagnostic.
    OnlyExpected,
}

/// One `expected-SEVERITY @PLACE {{text}}`.
struct Expectation {
    severity: Severity,
    place: Place,
    text: String,
    /// With `-re`, what `text` stands for.
    regex: Option<Regex>,
    /// The position of the comment itself.
    line: u32,
    column: u32,
    is_met: bool,
}

#[derive(Clone, Copy)]
enum Place {
    /// This many lines below the comment.
    Offset(i64),
    /// The nearest line above that has no expectation.
    Above,
    /// The nearest line below that has no expectation.
    Below,
    /// The diagnostic has no position.
    Unknown,
}

/// The expectations of one part of the input.
pub(crate) struct Expectations<'a> {
    file: &'a str,
    /// They are listed by the line that their diagnostic must be on, or `None` for no position.
    by_line: BTreeMap<Option<i64>, Vec<Expectation>>,
    /// The invalid expectations, and then the unexpected diagnostics.
    errors: Vec<Diagnostic>,
}

impl<'a> Expectations<'a> {
    /// Reads `text`, which starts at `first_line` of `file`.
    pub(crate) fn parse(file: &'a str, text: &[u8], first_line: u32) -> Self {
        let mut all = Self { file, by_line: BTreeMap::new(), errors: Vec::new() };
        let mut last_plain_line = 0;
        let mut for_next_plain_line = Vec::new();
        let text = String::from_utf8_lossy(text);
        // The added line takes any `@below` at the end, which is then reported as not produced.
        for (line, line_text) in (first_line..=u32::MAX).zip(text.lines().chain([""])) {
            let mut starts = line_text.match_indices(KEYWORD);
            match starts
                .find_map(|(start, _)| Expectation::parse(line_text, start, line).transpose())
            {
                None => {
                    last_plain_line = line;
                    for expectation in for_next_plain_line.drain(..) {
                        all.add(Some(line.into()), expectation);
                    }
                }
                Some(Err(error)) => all.errors.push(error.at_position(file, line, 1)),
                Some(Ok(expectation)) => match expectation.place {
                    Place::Offset(offset) => {
                        all.add(Some(offset.saturating_add(line.into())), expectation)
                    }
                    Place::Above => all.add(Some(last_plain_line.into()), expectation),
                    Place::Below => for_next_plain_line.push(expectation),
                    Place::Unknown => all.add(None, expectation),
                },
            }
        }
        all
    }

    fn add(&mut self, line: Option<i64>, expectation: Expectation) {
        self.by_line.entry(line).or_default().push(expectation);
    }

    /// An error for each difference between `diagnostics` and what is expected.
    pub(crate) fn differences(
        mut self,
        diagnostics: &[Diagnostic],
        strictness: Strictness,
    ) -> Vec<Diagnostic> {
        let mut pending: Vec<_> = diagnostics.iter().rev().map(|each| (each, None)).collect();
        while let Some((diagnostic, outer_position)) = pending.pop() {
            let position = diagnostic.position().or(outer_position);
            // A note without a position is a hint of ours, which tests written for MLIR do not expect.
            let is_optional =
                diagnostic.severity() == Severity::Note && diagnostic.position().is_none();
            if !self.meet(diagnostic, position) && !is_optional && strictness == Strictness::All {
                let error = Diagnostic::new(format_args!(
                    "unexpected {}: {}",
                    diagnostic.severity(),
                    diagnostic.message()
                ));
                self.errors.push(match position {
                    Some((file, line, column)) => error.at_position(file, line, column),
                    None => error,
                });
            }
            pending.extend(diagnostic.notes().iter().rev().map(|note| (note, position)));
        }

        let mut unmet: Vec<_> =
            self.by_line.values().flatten().filter(|each| !each.is_met).collect();
        unmet.sort_by_key(|expectation| expectation.line);
        for Expectation { severity, text, line, column, .. } in unmet {
            let error =
                Diagnostic::new(format_args!("expected {severity} \"{text}\" was not produced"));
            self.errors.push(error.at_position(self.file, *line, *column));
        }
        self.errors
    }

    /// Marks an expectation that `diagnostic` meets, and returns whether there is one. One that is
    /// not met yet comes first.
    fn meet(&mut self, diagnostic: &Diagnostic, position: Option<(&str, u32, u32)>) -> bool {
        if position.is_some_and(|(file, _, _)| file != self.file) {
            return false;
        }
        let on_line = self.by_line.get_mut(&position.map(|(_, line, _)| line.into()));
        let matching = on_line.into_iter().flatten().filter(|each| each.matches(diagnostic));
        let Some(expectation) = matching.min_by_key(|each| each.is_met) else { return false };
        expectation.is_met = true;
        true
    }
}

impl Expectation {
    /// Reads the rest of `line_text` from `start`, where the keyword is. Returns `None` if that has
    /// another form, as prose about expectations has.
    fn parse(line_text: &str, start: usize, line: u32) -> Result<Option<Self>> {
        let rest = line_text[start + KEYWORD.len()..].trim_end();
        let Some((head, text)) = rest.strip_suffix("}}").and_then(|rest| rest.split_once("{{"))
        else {
            return Ok(None);
        };
        let (kind, place) = head.split_once('@').unwrap_or((head, "+0"));
        let kind = kind.trim_end();
        let name = kind.strip_suffix("-re").unwrap_or(kind);
        let Some(severity) = SEVERITIES.into_iter().find(|each| each.to_string() == name) else {
            return Ok(None);
        };
        Ok(Some(Self {
            severity,
            place: Place::parse(place.trim_end())?,
            text: text.to_owned(),
            regex: if name == kind { None } else { Some(text_with_regexes(text)?) },
            line,
            column: u32::try_from(start + 1).unwrap_or(u32::MAX),
            is_met: false,
        }))
    }

    fn matches(&self, diagnostic: &Diagnostic) -> bool {
        let message = diagnostic.message();
        diagnostic.severity() == self.severity
            && match &self.regex {
                Some(regex) => regex.is_match(message.as_bytes()),
                None => message.contains(&self.text),
            }
    }
}

impl Place {
    /// Reads what follows the `@`.
    fn parse(text: &str) -> Result<Self> {
        match (text, text.parse()) {
            ("above", _) => Ok(Self::Above),
            ("below", _) => Ok(Self::Below),
            ("unknown", _) => Ok(Self::Unknown),
            (_, Ok(offset)) if text.starts_with(['+', '-']) => Ok(Self::Offset(offset)),
            _ => Err(Diagnostic::new(format_args!(
                "'@{text}' is not @+N, @-N, @above, @below or @unknown"
            ))),
        }
    }
}

/// The regex for `text`, which is literal outside `{{` and `}}`.
fn text_with_regexes(text: &str) -> Result<Regex> {
    // The empty group keeps the regex valid if `text` is empty.
    let mut regex = String::from("()");
    let mut rest = text;
    while let Some((literal, inside)) = rest.split_once("{{") {
        let (inner, after) =
            inside.split_once("}}").ok_or_else(|| Diagnostic::new("a '{{' has no '}}'"))?;
        regex += &format!("{}({inner})", Regex::escape(literal));
        rest = after;
    }
    Regex::new(&(regex + &Regex::escape(rest)))
}
