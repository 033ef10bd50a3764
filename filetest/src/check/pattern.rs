//! The pattern of one directive: text, `{{regexes}}` and `[[variables]]`.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use regionir::{Diagnostic, Result};
use regionir_opt::regex::Regex;

use super::numeric::{Expression, Format, NumericBlock};
use super::options::Options;
use super::search::{self, Piece};
use super::variables::{Variables, check_name};

pub(super) struct Pattern {
    parts: Vec<Part>,
    definitions: Vec<Definition>,
    ignores_case: bool,
}

enum Part {
    Text(Vec<u8>),
    Regex(Regex),
    /// A string variable that an earlier directive defines.
    Variable(String),
    /// A string variable that the part with this index defines.
    SameAs(usize),
    Number(Expression, Format),
}

/// A variable that takes its value from what a part matches.
struct Definition {
    name: String,
    part: usize,
    /// A string variable has none.
    format: Option<Format>,
}

impl Pattern {
    /// Finds the first match in `text`, and defines the pattern's variables from it.
    pub(super) fn find(
        &self,
        text: &[u8],
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>> {
        let pieces = self.parts.iter().map(|part| part.substitute(variables));
        let pieces = pieces.collect::<Result<Vec<_>>>()?;
        let Some(found) = search::find(&pieces, text, self.ignores_case) else { return Ok(None) };
        for Definition { name, part, format } in &self.definitions {
            let matched = &text[found.piece(*part)];
            if let Some(format) = format {
                variables.numbers.insert(name.clone(), format.read(matched)?);
            } else {
                variables.strings.insert(name.clone(), matched.to_vec());
            }
        }
        Ok(Some(found.range()))
    }

    /// Whether it uses a variable or defines a string variable, which a label must not do.
    pub(super) fn has_variables(&self) -> bool {
        self.definitions.iter().any(|definition| definition.format.is_none())
            || self.parts.iter().any(|part| matches!(part, Part::Variable(_) | Part::Number(..)))
    }

    /// A sentence for each variable that it uses, with the value.
    pub(super) fn describe_variables(&self, variables: &Variables) -> Vec<String> {
        let mut sentences = Vec::new();
        for part in &self.parts {
            match part {
                Part::Variable(name) => sentences.extend(
                    variables
                        .string(name)
                        .map(|value| format!("{name} is \"{}\"", String::from_utf8_lossy(value))),
                ),
                Part::Number(expression, _) => {
                    sentences.extend(expression.names().flat_map(|name| {
                        variables.number(name).map(|value| format!("{name} is {value}"))
                    }))
                }
                _ => {}
            }
        }
        sentences.dedup();
        sentences
    }
}

impl Part {
    fn substitute<'a>(&'a self, variables: &'a Variables) -> Result<Piece<'a>> {
        Ok(match self {
            Self::Text(text) => Piece::Text(Cow::Borrowed(text)),
            Self::Regex(regex) => Piece::Regex(regex),
            Self::Variable(name) => Piece::Text(Cow::Borrowed(variables.string(name)?)),
            Self::SameAs(part) => Piece::SameAs(*part),
            Self::Number(expression, format) => {
                Piece::Text(format.print(expression.evaluate(variables)?)?.into_bytes().into())
            }
        })
    }
}

/// Parses the patterns of a file in order, and remembers which variables they declare.
pub(super) struct PatternParser<'a> {
    options: &'a Options,
    string_names: HashSet<String>,
    number_formats: HashMap<String, Format>,
}

impl<'a> PatternParser<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        Self { options, string_names: HashSet::new(), number_formats: HashMap::new() }
    }

    /// Declares and evaluates the variables of `-D`.
    pub(super) fn command_line_variables(&mut self) -> Result<Variables> {
        let mut variables = Variables::default();
        for definition in &self.options.definitions {
            let no_value = || Diagnostic::new(format_args!("'-D{definition}' is not -DNAME=VALUE"));
            let (name, value) = definition.split_once('=').ok_or_else(no_value)?;
            if let Some(name) = name.strip_prefix('#') {
                let block =
                    NumericBlock::parse(&format!("{name}:{value}"), None, &self.number_formats)?;
                let (name, expression) = block.name.zip(block.expression).ok_or_else(no_value)?;
                self.declare(&name, Some(block.format))?;
                variables.numbers.insert(name, expression.evaluate(&variables)?);
            } else {
                self.declare(name, None)?;
                variables.strings.insert(name.to_owned(), value.into());
            }
        }
        Ok(variables)
    }

    /// Declares a numeric variable or, without a `format`, a string variable.
    fn declare(&mut self, name: &str, format: Option<Format>) -> Result<()> {
        check_name(name)?;
        let conflicts = if let Some(format) = format {
            let old_format = self.number_formats.insert(name.to_owned(), format);
            self.string_names.contains(name) || old_format.is_some_and(|old| old != format)
        } else {
            self.string_names.insert(name.to_owned());
            self.number_formats.contains_key(name)
        };
        if conflicts {
            return Err(Diagnostic::new(format_args!(
                "the variable '{name}' was defined before with another kind or format"
            )));
        }
        Ok(())
    }

    fn pattern(&self, parts: Vec<Part>) -> Pattern {
        Pattern { parts, definitions: Vec::new(), ignores_case: self.options.ignores_case }
    }

    fn regex(&self, text: &str) -> Result<Part> {
        let compile = if self.options.ignores_case { Regex::ignoring_case } else { Regex::new };
        compile(text).map(Part::Regex)
    }

    /// A pattern that matches `text` as it is.
    pub(super) fn literal(&self, text: &str) -> Pattern {
        self.pattern(vec![Part::Text(text.into())])
    }

    /// A pattern that matches the line break before an empty line.
    pub(super) fn empty_line(&self) -> Result<Pattern> {
        Ok(self.pattern(vec![self.regex("\n$")?]))
    }

    /// Parses `text`. `line` is the value of `@LINE`.
    pub(super) fn parse(
        &mut self,
        text: &str,
        line: Option<u32>,
        is_full_line: bool,
    ) -> Result<Pattern> {
        let margin = if self.options.keeps_whitespace { "" } else { " *" };
        let mut pattern = self.pattern(Vec::new());
        if is_full_line {
            pattern.parts.push(self.regex(&format!("^{margin}"))?);
        }
        let mut rest = text;
        while !rest.is_empty() {
            let (literal, block) = rest.split_at(block_start(rest));
            if !literal.is_empty() {
                pattern.parts.push(Part::Text(literal.into()));
                rest = block;
            } else if let Some(inside) = block.strip_prefix("{{") {
                let (regex, after) =
                    inside.split_once("}}").ok_or_else(|| Diagnostic::new("a '{{' has no '}}'"))?;
                pattern.parts.push(self.regex(regex)?);
                rest = after;
            } else {
                let (inside, after) = split_variable_block(&block["[[".len()..])?;
                match inside.strip_prefix('#').or(inside.starts_with('@').then_some(inside)) {
                    Some(numeric) => self.add_numeric_block(&mut pattern, numeric, line)?,
                    None => self.add_string_block(&mut pattern, inside)?,
                }
                rest = after;
            }
        }
        if is_full_line {
            pattern.parts.push(self.regex(&format!("{margin}$"))?);
        }
        Ok(pattern)
    }

    fn add_string_block(&mut self, pattern: &mut Pattern, text: &str) -> Result<()> {
        let part = if let Some((name, regex)) = text.split_once(':') {
            self.declare(name, None)?;
            let part = pattern.parts.len();
            pattern.definitions.push(Definition { name: name.to_owned(), part, format: None });
            if regex.is_empty() { Part::Text(Vec::new()) } else { self.regex(regex)? }
        } else {
            check_name(text)?;
            let is_meant = |each: &&Definition| each.name == text && each.format.is_none();
            match pattern.definitions.iter().rfind(is_meant) {
                Some(definition) => Part::SameAs(definition.part),
                None => Part::Variable(text.to_owned()),
            }
        };
        pattern.parts.push(part);
        Ok(())
    }

    fn add_numeric_block(
        &mut self,
        pattern: &mut Pattern,
        text: &str,
        line: Option<u32>,
    ) -> Result<()> {
        let NumericBlock { format, name, expression } =
            NumericBlock::parse(text, line, &self.number_formats)?;
        for used in expression.iter().flat_map(Expression::names) {
            if pattern.definitions.iter().any(|definition| definition.name == used) {
                return Err(Diagnostic::new(format_args!(
                    "the numeric variable '{used}' is used in the directive that defines it"
                )));
            }
        }
        if let Some(name) = name {
            self.declare(&name, Some(format))?;
            let part = pattern.parts.len();
            pattern.definitions.push(Definition { name, part, format: Some(format) });
        }
        pattern.parts.push(match expression {
            Some(expression) => Part::Number(expression, format),
            None => self.regex(&format.regex())?,
        });
        Ok(())
    }
}

/// Where the first `{{` or `[[` of `text` is, or else its end. In `[[[`, the first is literal.
fn block_start(text: &str) -> usize {
    let starts_block = |rest: &[u8]| {
        rest.starts_with(b"{{") || (rest.starts_with(b"[[") && !rest.starts_with(b"[[["))
    };
    (0..text.len()).find(|&index| starts_block(&text.as_bytes()[index..])).unwrap_or(text.len())
}

/// Splits what follows a `[[` at the `]]` that closes it. A regex in it can have brackets.
fn split_variable_block(text: &str) -> Result<(&str, &str)> {
    let mut depth = 0;
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        match character {
            '\\' => {
                characters.next();
            }
            '[' => depth += 1,
            ']' if depth > 0 => depth -= 1,
            ']' if text[index..].starts_with("]]") => {
                return Ok((&text[..index], &text[index + 2..]));
            }
            ']' => break,
            _ => {}
        }
    }
    Err(Diagnostic::new("a '[[' has no ']]'; write a literal '[[' as '{{\\[\\[}}'"))
}
