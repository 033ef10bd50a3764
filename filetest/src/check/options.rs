//! FileCheck's command line.

use regionir::{Diagnostic, Result};

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) check_file: String,
    /// Without one, the input is standard input.
    pub(super) input_file: Option<String>,
    pub(crate) prefixes: Vec<String>,
    pub(super) comment_prefixes: Vec<String>,
    /// The patterns of `--implicit-check-not`.
    pub(super) forbidden: Vec<String>,
    /// What follows each `-D`.
    pub(super) definitions: Vec<String>,
    pub(super) allows_empty_input: bool,
    pub(super) allows_unused_prefixes: bool,
    pub(super) ignores_case: bool,
    pub(super) matches_full_lines: bool,
    pub(super) keeps_whitespace: bool,
    /// Whether each label ends the life of the variables whose names do not start with `$`.
    pub(super) scopes_variables: bool,
}

impl Options {
    pub(crate) fn parse(args: &[String]) -> Result<Self> {
        let mut options = Self::default();
        let mut files = Vec::new();
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let Some(flag) = arg.strip_prefix("--").or(arg.strip_prefix('-')) else {
                files.push(arg);
                continue;
            };
            if let Some(definition) = flag.strip_prefix('D') {
                options.definitions.push(definition.to_owned());
                continue;
            }
            let (name, attached) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            if let Some(switch) = options.switch(name) {
                *switch = match attached {
                    None | Some("true" | "1") => true,
                    Some("false" | "0") => false,
                    Some(_) => {
                        return Err(Diagnostic::new(format_args!("'{arg}' needs true or false")));
                    }
                };
                continue;
            }
            let mut value = || {
                let value = attached.or_else(|| args.next().map(String::as_str));
                value.ok_or_else(|| Diagnostic::new(format_args!("'{arg}' needs a value")))
            };
            match name {
                "check-prefix" | "check-prefixes" => {
                    options.prefixes.extend(value()?.split(',').map(str::to_owned));
                }
                "comment-prefixes" => {
                    options.comment_prefixes.extend(value()?.split(',').map(str::to_owned));
                }
                "implicit-check-not" => options.forbidden.push(value()?.to_owned()),
                "input-file" => options.input_file = Some(value()?.to_owned()),
                // These change only FileCheck's messages.
                "dump-input" | "dump-input-context" | "dump-input-filter" => {
                    value()?;
                }
                "v" | "vv" | "color" => {}
                _ => {
                    return Err(Diagnostic::new(format_args!(
                        "FileCheck's '{arg}' is not supported"
                    )));
                }
            }
        }
        let [check_file] = files[..] else {
            return Err(Diagnostic::new("FileCheck needs exactly one file of checks, such as %s"));
        };
        options.check_file.clone_from(check_file);
        options.finish_prefixes()?;
        Ok(options)
    }

    fn switch(&mut self, name: &str) -> Option<&mut bool> {
        Some(match name {
            "allow-empty" => &mut self.allows_empty_input,
            "allow-unused-prefixes" => &mut self.allows_unused_prefixes,
            "enable-var-scope" => &mut self.scopes_variables,
            "ignore-case" => &mut self.ignores_case,
            "match-full-lines" => &mut self.matches_full_lines,
            "strict-whitespace" => &mut self.keeps_whitespace,
            _ => return None,
        })
    }

    /// Adds the default prefixes, and checks all of them.
    fn finish_prefixes(&mut self) -> Result<()> {
        if self.prefixes.is_empty() {
            self.prefixes.push("CHECK".to_owned());
            // `--implicit-check-not` is a check by itself.
            self.allows_unused_prefixes |= !self.forbidden.is_empty();
        }
        if self.comment_prefixes.is_empty() {
            self.comment_prefixes = vec!["COM".to_owned(), "RUN".to_owned()];
        }
        let all: Vec<_> = self.prefixes.iter().chain(&self.comment_prefixes).collect();
        for (index, prefix) in all.iter().enumerate() {
            if prefix.is_empty() || !prefix.chars().all(is_word_character) {
                return Err(Diagnostic::new(format_args!("'{prefix}' is not a valid prefix")));
            }
            if all[..index].contains(prefix) {
                return Err(Diagnostic::new(format_args!("the prefix '{prefix}' is given twice")));
            }
        }
        Ok(())
    }

    /// `text` as it is matched: without `\r` at the ends of lines and, by default, with one space
    /// for each run of spaces and tabs.
    pub(super) fn canonicalize(&self, text: &[u8]) -> Vec<u8> {
        let mut canonical = Vec::with_capacity(text.len());
        for (index, &byte) in text.iter().enumerate() {
            match byte {
                b'\r' if text.get(index + 1) == Some(&b'\n') => {}
                b' ' | b'\t' if !self.keeps_whitespace => {
                    if canonical.last() != Some(&b' ') {
                        canonical.push(b' ');
                    }
                }
                _ => canonical.push(byte),
            }
        }
        canonical
    }
}

/// Whether `character` can be in a prefix.
pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-' || character == '_'
}
