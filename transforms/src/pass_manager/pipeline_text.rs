//! Reading MLIR's text for pipelines.

use regionir_ir::{Diagnostic, Result};

use super::option_text::find_unquoted;
use super::pass::{CreatePass, Pass};
use super::pipeline::Pipeline;
use super::registry::Passes;

/// What diagnostics call a pipeline's text.
const FILE: &str = "<pipeline>";

/// Pipelines are read and run by recursion, which this keeps shallow.
const MAX_NESTING: usize = 100;

impl Pipeline {
    /// Reads MLIR's syntax, such as `builtin.module(func.func(cse),canonicalize{top-down=false})`.
    #[doc(alias = "parsePassPipeline")]
    pub fn parse(text: &str, passes: &Passes) -> Result<Self> {
        Self::parse_with(text, &|name, options| passes.create(name, options))
    }

    /// Like [`parse`](Self::parse), with a function that makes the passes.
    pub fn parse_with(text: &str, create: CreatePass<'_>) -> Result<Self> {
        let mut reader = Reader { text, offset: 0, create };
        let pipeline = reader.pipeline()?;
        reader.end()?;
        Ok(pipeline)
    }

    /// Reads any number of pipelines, which commas separate.
    pub(crate) fn parse_list(text: &str, create: CreatePass<'_>) -> Result<Vec<Self>> {
        let mut reader = Reader { text, offset: 0, create };
        let mut pipelines = Vec::new();
        while !text.trim().is_empty() && (pipelines.is_empty() || reader.eat(',')) {
            pipelines.push(reader.pipeline()?);
        }
        reader.end()?;
        Ok(pipelines)
    }
}

struct Reader<'a> {
    text: &'a str,
    /// How many bytes of `text` have been read.
    offset: usize,
    create: CreatePass<'a>,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn skip_space(&mut self) {
        self.offset = self.text.len() - self.rest().trim_start().len();
    }

    fn eat(&mut self, token: char) -> bool {
        self.skip_space();
        let is_next = self.rest().starts_with(token);
        if is_next {
            self.offset += token.len_utf8();
        }
        is_next
    }

    fn name(&mut self) -> &'a str {
        self.skip_space();
        let rest = self.rest();
        let is_delimiter = |next: char| next.is_whitespace() || "(){},".contains(next);
        let length = rest.find(is_delimiter).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    fn pipeline(&mut self) -> Result<Pipeline> {
        let start = self.offset;
        let anchor = self.name();
        if anchor.is_empty() || !self.eat('(') {
            let message =
                "a pipeline starts with the op that it runs on, as in 'builtin.module(cse)'";
            return Err(self.locate(start, Diagnostic::new(message)));
        }
        self.steps(anchor, 1)
    }

    fn end(&mut self) -> Result<()> {
        self.skip_space();
        if self.rest().is_empty() { Ok(()) } else { Err(self.expected("the end of the pipeline")) }
    }

    /// Reads what follows `anchor(`, including the `)`.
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
            let start = self.offset - name.len();
            if name.is_empty() {
                return Err(self.expected("the name of a pass or an op"));
            }
            pipeline = if self.eat('(') {
                pipeline.nest(self.steps(name, depth + 1)?)
            } else {
                let options = self.options()?;
                let pass =
                    (self.create)(name, options).map_err(|error| self.locate(start, error))?;
                check_anchor(&*pass, anchor).map_err(|error| self.locate(start, error))?;
                pipeline.then_boxed(pass)
            };
            if self.eat(')') {
                return Ok(pipeline);
            }
            if !self.eat(',') {
                return Err(self.expected("',' or ')'"));
            }
        }
    }

    /// Reads `{options}`, if that comes next, and returns what is within the braces.
    fn options(&mut self) -> Result<&'a str> {
        if !self.eat('{') {
            return Ok("");
        }
        let rest = self.rest();
        let end = find_unquoted(rest, |next| next == '}')
            .ok_or_else(|| self.expected("options, then '}'"))?;
        self.offset += end + 1;
        Ok(&rest[..end])
    }

    fn expected(&self, what: &str) -> Diagnostic {
        self.locate(self.offset, Diagnostic::new(format_args!("expected {what}")))
    }

    /// Points `error` at the byte at `offset`.
    fn locate(&self, offset: usize, error: Diagnostic) -> Diagnostic {
        let before = &self.text[..offset];
        let line = before.matches('\n').count() + 1;
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let column = offset - line_start + 1;
        error.at_position(FILE, line as u32, column as u32).with_source(FILE, self.text)
    }
}

/// Checks that `pass` can run in a pipeline on `anchor`. In a module, a pass with another anchor is
/// nested. Anywhere else, it would silently do nothing.
fn check_anchor(pass: &dyn Pass, anchor: &str) -> Result<()> {
    let Some(wanted) = pass.anchor() else { return Ok(()) };
    if [wanted, Pipeline::ANY, "builtin.module"].contains(&anchor) {
        return Ok(());
    }
    let name = pass.name();
    Err(Diagnostic::new(format_args!("'{name}' runs on '{wanted}', not on '{anchor}'")))
}
