//! Reading MLIR's text for pipelines and options.

use regionir_ir::{Diagnostic, Result};

use super::options::quoted_list;
use super::{Pass, Passes, Pipeline};

/// What diagnostics call a pipeline's text.
const FILE: &str = "<pipeline>";

/// Pipelines are read and run by recursion, which this keeps shallow.
const MAX_NESTING: usize = 100;

pub(super) fn parse(text: &str, passes: &Passes) -> Result<Pipeline> {
    let mut reader = Reader { text, at: 0, passes };
    let anchor = reader.name();
    if anchor.is_empty() || !reader.eat('(') {
        let message = "a pipeline starts with the op that it runs on, as in 'builtin.module(cse)'";
        return Err(reader.locate(0, Diagnostic::new(message)));
    }
    let pipeline = reader.steps(anchor, 1)?;
    reader.skip_space();
    if reader.rest().is_empty() {
        Ok(pipeline)
    } else {
        Err(reader.expected("the end of the pipeline"))
    }
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    passes: &'a Passes,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_space(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    fn eat(&mut self, token: char) -> bool {
        self.skip_space();
        let is_next = self.rest().starts_with(token);
        self.at += usize::from(is_next);
        is_next
    }

    fn name(&mut self) -> &'a str {
        self.skip_space();
        let name = self
            .rest()
            .split(|it: char| it.is_whitespace() || "(){},".contains(it))
            .next()
            .unwrap_or("");
        self.at += name.len();
        name
    }

    /// What follows `anchor(`, up to and with the `)`.
    fn steps(&mut self, anchor: &str, depth: usize) -> Result<Pipeline> {
        if depth > MAX_NESTING {
            return Err(self.expected(&format!("at most {MAX_NESTING} levels of nesting")));
        }
        let mut pipeline =
            if anchor == Pipeline::ANY { Pipeline::on_any() } else { Pipeline::on(anchor) };
        if self.eat(')') {
            return Ok(pipeline);
        }
        loop {
            let name = self.name();
            let start = self.at - name.len();
            if name.is_empty() {
                return Err(self.expected("the name of a pass or an op"));
            }
            pipeline = if self.eat('(') {
                pipeline.nest(self.steps(name, depth + 1)?)
            } else {
                let options = self.options()?;
                let pass = self.passes.create(name, options).and_then(|pass| fit(pass, anchor));
                pipeline.then_boxed(pass.map_err(|error| self.locate(start, error))?)
            };
            if self.eat(')') {
                return Ok(pipeline);
            }
            if !self.eat(',') {
                return Err(self.expected("',' or ')'"));
            }
        }
    }

    /// What is within the braces that come next, if they do.
    fn options(&mut self) -> Result<&'a str> {
        if !self.eat('{') {
            return Ok("");
        }
        let rest = self.rest();
        let end = find_outside_groups(rest, |it| it == '}')
            .ok_or_else(|| self.expected("options, then '}'"))?;
        self.at += end + 1;
        Ok(&rest[..end])
    }

    fn expected(&self, what: &str) -> Diagnostic {
        self.locate(self.at, Diagnostic::new(format_args!("expected {what}")))
    }

    fn locate(&self, at: usize, error: Diagnostic) -> Diagnostic {
        let before = &self.text[..at];
        let line = before.matches('\n').count() + 1;
        let column = at - before.rfind('\n').map_or(0, |it| it + 1) + 1;
        error.at_position(FILE, line as u32, column as u32).with_source(FILE, self.text)
    }
}

/// A pass nests itself in a module. Anywhere else, a wrong anchor would quietly do nothing.
fn fit(pass: Box<dyn Pass>, anchor: &str) -> Result<Box<dyn Pass>> {
    match pass.anchor() {
        Some(wanted) if ![wanted, Pipeline::ANY, "builtin.module"].contains(&anchor) => {
            Err(Diagnostic::new(format_args!(
                "'{}' runs on '{wanted}', not on '{anchor}'",
                pass.name()
            )))
        }
        _ => Ok(pass),
    }
}

/// The first character that `is_wanted`, outside quotes and braces.
fn find_outside_groups(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<usize> {
    let mut depth = 0_usize;
    let mut quote = None;
    for (at, character) in text.char_indices() {
        match (quote, character) {
            (Some(open), _) => quote = (open != character).then_some(open),
            _ if depth == 0 && is_wanted(character) => return Some(at),
            (_, '"' | '\'') => quote = Some(character),
            (_, '{') => depth += 1,
            (_, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

const GROUPS: [(char, char); 3] = [('"', '"'), ('\'', '\''), ('{', '}')];

/// Sets options from `name=value` pairs that are separated by spaces.
pub(super) fn set_options(pass: &mut dyn Pass, text: &str) -> Result<()> {
    let pass_name = pass.name();
    let mut options = pass.options();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let (pair, after) =
            rest.split_at(find_outside_groups(rest, char::is_whitespace).unwrap_or(rest.len()));
        rest = after.trim_start();
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let bare =
            GROUPS.iter().find_map(|&(open, close)| value.strip_prefix(open)?.strip_suffix(close));
        let Some(option) = options.iter_mut().find(|option| option.name() == name) else {
            let known = if options.is_empty() {
                "none".into()
            } else {
                quoted_list(options.iter().map(|it| it.name()))
            };
            return Err(Diagnostic::new(format_args!(
                "'{pass_name}' has no option '{name}'; it has {known}"
            )));
        };
        (option.set)(bare.unwrap_or(value)).map_err(|expected| {
            Diagnostic::new(format_args!(
                "the option '{name}' of '{pass_name}' must be {expected}, not '{value}'"
            ))
        })?;
    }
    Ok(())
}

/// The text that [`set_options`] reads back.
pub(super) fn options_text(pass: &mut dyn Pass) -> String {
    let pairs = pass.options().into_iter().map(|option| {
        let name = option.name();
        let value = option.value();
        if !value.contains(|it: char| it.is_whitespace() || "{}\"'".contains(it)) {
            return format!("{name}={value}");
        }
        let (open, close) =
            GROUPS.into_iter().find(|&(_, close)| !value.contains(close)).unwrap_or(('{', '}'));
        format!("{name}={open}{value}{close}")
    });
    pairs.collect::<Vec<_>>().join(" ")
}
