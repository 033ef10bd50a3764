//! Reading lit's keywords from a test file.

use regionir::{Diagnostic, Result};

use super::shell::{self, Paths, Pipeline};

const KEYWORDS: [&str; 6] = ["RUN:", "DEFINE:", "REDEFINE:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:"];

#[derive(Default)]
pub(crate) struct Script {
    pub(crate) runs: Vec<RunLine>,
    pub(crate) is_expected_to_fail: bool,
    /// Whether `REQUIRES` or `UNSUPPORTED` rules the test out.
    pub(crate) is_ignored: bool,
}

/// A `RUN` line, joined with its continuations.
pub(crate) struct RunLine {
    pub(crate) line: u32,
    pub(crate) text: String,
}

impl RunLine {
    /// Its pipelines, which all must succeed.
    pub(crate) fn pipelines(&self, paths: &Paths) -> Result<Vec<Pipeline>> {
        shell::parse(&self.text, paths)
    }
}

/// A keyword with its text, joined with its continuations.
struct Entry {
    keyword: &'static str,
    line: u32,
    text: String,
}

impl Script {
    /// Reads `source`, the text of `file`. `features` has the conditions that hold.
    pub(crate) fn parse(file: &str, source: &str, features: &[String]) -> Result<Self> {
        let mut script = Self::default();
        let mut substitutions = Vec::new();
        for entry in entries(file, source)? {
            let line = entry.line;
            script
                .add(entry, &mut substitutions, features)
                .map_err(|error| error.at_position(file, line, 1))?;
        }
        if script.runs.is_empty() {
            return Err(Diagnostic::new(format_args!("{file} has no RUN line")));
        }
        Ok(script)
    }

    fn add(
        &mut self,
        entry: Entry,
        substitutions: &mut Vec<(String, String)>,
        features: &[String],
    ) -> Result<()> {
        let Entry { keyword, line, mut text } = entry;
        match keyword {
            "RUN:" => {
                // A later definition can use an earlier one.
                for (name, value) in substitutions.iter().rev() {
                    text = text.replace(name, value);
                }
                self.runs.push(RunLine { line, text });
            }
            "XFAIL:" => self.is_expected_to_fail |= conditions(&text, features)?.contains(&true),
            "UNSUPPORTED:" => self.is_ignored |= conditions(&text, features)?.contains(&true),
            "REQUIRES:" => self.is_ignored |= conditions(&text, features)?.contains(&false),
            _ => {
                let definition =
                    text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
                let Some((name, value)) =
                    definition.filter(|(name, _)| name.starts_with("%{") && name.ends_with('}'))
                else {
                    return Err(Diagnostic::new("expected '%{name} = value'"));
                };
                match (keyword, substitutions.iter_mut().find(|(known, _)| known == name)) {
                    ("DEFINE:", None) => substitutions.push((name.to_owned(), value.to_owned())),
                    ("REDEFINE:", Some((_, old))) => value.clone_into(old),
                    _ => {
                        return Err(Diagnostic::new(format_args!(
                            "{name} needs one DEFINE, before any REDEFINE"
                        )));
                    }
                }
            }
        }
        Ok(())
    }
}

fn entries(file: &str, source: &str) -> Result<Vec<Entry>> {
    let unfinished = |entry: Entry| {
        Diagnostic::new(format_args!(
            "this line ends in '\\', but no '{}' line continues it",
            entry.keyword
        ))
        .at_position(file, entry.line, 1)
    };
    let mut entries = Vec::new();
    let mut continued: Option<Entry> = None;
    for (line, text) in (1..).zip(source.lines()) {
        // As in lit, a keyword counts anywhere in a line.
        let found =
            KEYWORDS.iter().filter_map(|&keyword| Some((text.find(keyword)?, keyword))).min();
        let Some((start, keyword)) = found else { continue };
        let mut entry = continued.take().unwrap_or(Entry { keyword, line, text: String::new() });
        if entry.keyword != keyword {
            return Err(unfinished(entry));
        }
        entry.text += text[start + keyword.len()..].trim();
        if entry.text.ends_with('\\') {
            entry.text.pop();
            entry.text.push(' ');
            continued = Some(entry);
        } else {
            entries.push(entry);
        }
    }
    continued.map_or(Ok(entries), |entry| Err(unfinished(entry)))
}

/// Whether each condition in the list `text` holds.
fn conditions(text: &str, features: &[String]) -> Result<Vec<bool>> {
    let holds = |condition: &str| {
        let name = condition.trim_start_matches('!');
        if name.is_empty()
            || name.contains([' ', '&', '|', '(', '{'])
            || condition.starts_with("!!")
        {
            return Err(Diagnostic::new(format_args!(
                "the condition '{condition}' is not supported: write '*', a feature, or '!' and a feature"
            )));
        }
        let is_present =
            name == "*" || name == "true" || features.iter().any(|feature| feature == name);
        Ok(is_present != condition.starts_with('!'))
    };
    text.split(',').map(str::trim).map(holds).collect()
}
