//! The `Diagnostic` type.

use std::fmt::{self, Write};
use std::sync::Arc;

use super::excerpt::{excerpt, printable, strip_byte_order_mark};
use super::suggest::similar_names;
use crate::{Context, Ir, Loc, Op};

/// A result whose error is a [`Diagnostic`].
#[doc(alias = "LogicalResult", alias = "FailureOr")]
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How serious a [`Diagnostic`] is.
#[doc(alias = "DiagnosticSeverity")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The operation failed.
    Error,
    /// The operation continued.
    Warning,
    /// More about another diagnostic.
    Note,
    /// Information that does not point to a problem, such as what a pass has decided.
    Remark,
}

/// The word that messages use, such as `error`.
impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
            Self::Remark => "remark",
        })
    }
}

/// A message about text or IR. It borrows nothing from the source text or the `Ir`.
///
/// It displays as `file:line:col: error: message`, then the source line with a caret if that is
/// known, then its notes. Columns count bytes, as MLIR's do.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse_with("func.func private @f()", &ParseOptions::for_file("in.mlir"))?;
/// let function = module.body(&ir).first_op(&ir).unwrap();
/// let error = function.error(&ir, "has no body").with_note(Diagnostic::new("define it"));
/// assert!(error.to_string().starts_with("in.mlir:1:1: error: 'func.func' op has no body"));
/// assert_eq!(error.notes()[0].message(), "define it");
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "InFlightDiagnostic")]
#[derive(Clone)]
pub struct Diagnostic(Arc<Contents>);

/// What a diagnostic holds. The code that drops an `Arc` is compiled once, while the code that drops
/// a `Box` would be inlined into each function that handles an error.
#[derive(Clone)]
struct Contents {
    severity: Severity,
    message: String,
    position: Option<Position>,
    /// The source line, over a caret.
    excerpt: Option<String>,
    op: Option<Op>,
    notes: Vec<Diagnostic>,
}

#[derive(Clone)]
struct Position {
    file: String,
    line: u32,
    column: u32,
}

/// Longer messages are truncated.
const MAX_MESSAGE_BYTES: usize = 2000;

impl Diagnostic {
    /// An error with no position.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self::with_message(format_args!("{message}"))
    }

    /// The part of `new` that is not generic.
    #[cold]
    #[inline(never)]
    fn with_message(message: fmt::Arguments<'_>) -> Self {
        let mut message = message.to_string();
        if let Some(end) =
            (MAX_MESSAGE_BYTES..message.len()).find(|&end| message.is_char_boundary(end))
        {
            message.replace_range(end.., "...");
        }
        Self(Arc::new(Contents {
            severity: Severity::Error,
            message,
            position: None,
            excerpt: None,
            op: None,
            notes: Vec::new(),
        }))
    }

    /// The contents, which are copied first if a clone shares them.
    #[inline(never)]
    fn contents_mut(&mut self) -> &mut Contents {
        Arc::make_mut(&mut self.0)
    }

    /// Adds `; did you mean 'this'?` to its message, listing up to three of `names` that resemble
    /// `wrong`. A name resembles `wrong` if it is a few edits away, contains `wrong`, or has
    /// `wrong` as its initials. Adds nothing if no name does.
    ///
    /// ```
    /// # use regionir::Diagnostic;
    /// let error = Diagnostic::new("there is no colour 'gren'").suggesting("gren", ["green", "blue"]);
    /// assert_eq!(error.message(), "there is no colour 'gren'; did you mean 'green'?");
    /// ```
    #[cold]
    #[must_use]
    pub fn suggesting<'a>(mut self, wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let similar = similar_names(wrong, &mut names.into_iter());
        if !similar.is_empty() {
            self.contents_mut().message += &format!("; did you mean '{}'?", similar.join("', '"));
        }
        self
    }

    /// Suggests declared ops for the op name `wrong`.
    pub(crate) fn suggesting_ops(self, ctx: &Context, wrong: &str) -> Self {
        let schemas = ctx.dialects().flat_map(|dialect| dialect.ops());
        self.suggesting(wrong, schemas.map(|schema| schema.name))
    }

    /// Places this diagnostic at the first file position in `loc`, if there is one.
    #[inline(never)]
    #[must_use]
    pub fn at(self, ctx: &Context, loc: Loc) -> Self {
        match loc.file_span(ctx) {
            Some(span) => {
                let file = span.file.display(ctx).to_string();
                self.at_position(&file, span.line, span.column)
            }
            None => self,
        }
    }

    /// Places this diagnostic in a file. Lines and columns count from 1.
    #[inline(never)]
    #[must_use]
    pub fn at_position(mut self, file: &str, line: u32, column: u32) -> Self {
        self.contents_mut().position = Some(Position { file: file.to_owned(), line, column });
        self.contents_mut().excerpt = None;
        self
    }

    /// Makes this diagnostic a warning.
    #[must_use]
    pub fn into_warning(mut self) -> Self {
        self.contents_mut().severity = Severity::Warning;
        self
    }

    /// Makes this diagnostic a remark.
    #[must_use]
    pub fn into_remark(mut self) -> Self {
        self.contents_mut().severity = Severity::Remark;
        self
    }

    /// Adds `note` below this diagnostic.
    #[doc(alias = "attachNote")]
    #[inline(never)]
    #[must_use]
    pub fn with_note(mut self, mut note: Diagnostic) -> Self {
        note.contents_mut().severity = Severity::Note;
        self.contents_mut().notes.push(note);
        self
    }

    /// The op of this diagnostic, and of each note at any depth.
    pub(crate) fn ops_mut(&mut self) -> Vec<&mut Option<Op>> {
        let mut ops = Vec::new();
        let mut pending = vec![self];
        while let Some(diagnostic) = pending.pop() {
            let contents = diagnostic.contents_mut();
            ops.push(&mut contents.op);
            pending.extend(&mut contents.notes);
        }
        ops
    }

    /// Adds the source line wherever this diagnostic or a note points into `file`, whose whole text
    /// is `text`.
    #[must_use]
    pub fn with_source(self, file: &str, text: impl AsRef<[u8]>) -> Self {
        self.with_source_from(file, strip_byte_order_mark(text.as_ref()), 1)
    }

    /// Calls [`with_source`](Self::with_source) on each of `diagnostics`, but reads `text` only once.
    pub fn all_with_source(
        diagnostics: Vec<Self>,
        file: &str,
        text: impl AsRef<[u8]>,
    ) -> Vec<Self> {
        Self::all_with_source_from(diagnostics, file, strip_byte_order_mark(text.as_ref()), 1)
    }

    /// Like `with_source`, for text that starts at `first_line` of its file.
    pub(crate) fn with_source_from(self, file: &str, text: &[u8], first_line: u32) -> Self {
        self.with_excerpts(file, &|line| {
            text.split(|&byte| byte == b'\n').nth(line.checked_sub(first_line)? as usize)
        })
    }

    /// Like `all_with_source`, for text that starts at `first_line` of its file.
    pub(crate) fn all_with_source_from(
        diagnostics: Vec<Self>,
        file: &str,
        text: &[u8],
        first_line: u32,
    ) -> Vec<Self> {
        let lines: Vec<_> = text.split(|&byte| byte == b'\n').collect();
        let line_text = |line: u32| lines.get(line.checked_sub(first_line)? as usize).copied();
        diagnostics.into_iter().map(|each| each.with_excerpts(file, &line_text)).collect()
    }

    /// Adds the source lines of `file`, which `line_text` gives by their number.
    fn with_excerpts<'a>(
        mut self,
        file: &str,
        line_text: &dyn Fn(u32) -> Option<&'a [u8]>,
    ) -> Self {
        if let Some((name, line, column)) = self.position()
            && name == file
            && let Some(line) = line_text(line)
        {
            self.contents_mut().excerpt = Some(excerpt(line, column.saturating_sub(1) as usize));
        }
        let notes = std::mem::take(&mut self.contents_mut().notes).into_iter();
        self.contents_mut().notes = notes.map(|note| note.with_excerpts(file, line_text)).collect();
        self
    }

    /// How serious this diagnostic is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The message alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file, line and column.
    pub fn position(&self) -> Option<(&str, u32, u32)> {
        let Position { file, line, column } = self.0.position.as_ref()?;
        Some((file, *line, *column))
    }

    /// The op that this diagnostic is about, which may since have been erased.
    pub fn op(&self) -> Option<Op> {
        self.0.op
    }

    /// The notes.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }

    /// Unwraps `result`, for the functions that treat an error as misuse.
    #[track_caller]
    pub(crate) fn or_panic<T>(result: Result<T>) -> T {
        match result {
            Ok(value) => value,
            Err(error) => panic!("{}", error.message()),
        }
    }
}

impl Op {
    /// An error that reads `'name' op message`, at this op or the nearest enclosing one with a
    /// position.
    #[doc(alias = "emitOpError")]
    #[cold]
    #[track_caller]
    pub fn error(self, ir: &Ir, message: impl fmt::Display) -> Diagnostic {
        self.error_with_message(ir, &message)
    }

    /// The part of `error` that is not generic.
    #[cold]
    #[inline(never)]
    #[track_caller]
    fn error_with_message(self, ir: &Ir, message: &dyn fmt::Display) -> Diagnostic {
        let mut error = Diagnostic::new(format_args!("'{}' op {message}", self.name(ir)));
        error.contents_mut().op = Some(self);
        let mut locs = self.self_and_ancestors(ir).map(|op| op.loc(ir));
        match locs.find(|loc| loc.file_span(ir).is_some()) {
            Some(loc) => error.at(ir, loc),
            None => error,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.position().map(|(file, line, column)| format!("{file}:{line}:{column}: "));
        let severity = self.0.severity;
        let heading = format!("{}{severity}: {}", place.unwrap_or_default(), self.0.message);
        for character in heading.chars() {
            f.write_char(printable(character))?;
        }
        if let Some(excerpt) = &self.0.excerpt {
            write!(f, "\n{excerpt}")?;
        }
        for note in &self.0.notes {
            write!(f, "\n{note}")?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` and `main` show it well.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}
