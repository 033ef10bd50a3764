//! Source locations.

use super::summary::{Summarized, Summary};
use crate::context::handle::PACKED;
use crate::context::{Herd, keep, uniqued_handle};
use crate::{Attr, Context, HandleSet, Ident};

uniqued_handle! {
    /// Where an op or a block argument came from. [`kind`](Self::kind) shows what is in it, and
    /// [`Context`] makes one.
    ///
    /// ```
    /// use regionir::prelude::*;
    ///
    /// let ctx = Context::new(Dialects::new());
    /// let loc = ctx.name_loc("total", ctx.file_loc("sum.toy", 3, 7));
    /// assert_eq!(loc.file_span(&ctx).map(|span| (span.line, span.column)), Some((3, 7)));
    /// assert_eq!(Diagnostic::new("too big").at(&ctx, loc).position(), Some(("sum.toy", 3, 7)));
    /// ```
    #[doc(alias = "Location")]
    pub struct Loc, common = 1
}

/// A range in a file, or a point if both ends are equal. Lines and columns count from 1.
#[doc(alias = "FileLineColLoc", alias = "FileLineColRange")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileSpan {
    /// The file's name.
    pub file: Ident,
    /// The first line.
    pub line: u32,
    /// The first column, in bytes.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The last column.
    pub end_column: u32,
}

impl FileSpan {
    pub(crate) fn point(file: Ident, line: u32, column: u32) -> Self {
        Self { file, line, column, end_line: line, end_column: column }
    }
}

/// The contents of a [`Loc`].
#[doc(alias = "LocationAttr", alias = "CallSiteLoc")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LocKind<'a> {
    /// `unknown`
    Unknown,
    /// `"file":1:2`, `"file":1:2 to 3:4`
    File(FileSpan),
    /// `"name"`, `"name"("file":1:2)`
    Name {
        /// The name.
        name: Ident,
        /// The named location, which may be unknown.
        child: Loc,
    },
    /// `callsite(callee at caller)`
    CallSite {
        /// The place in the called function.
        callee: Loc,
        /// The call.
        caller: Loc,
    },
    /// `fused<metadata>[parts]`
    Fused {
        /// The places that were merged.
        parts: &'a [Loc],
        /// Why they were merged.
        metadata: Option<Attr>,
    },
}

// The parser gives every op a point in a file. Interning each would cost more than the op, so
// a point is packed into its handle: the flag `PACKED`, and then the fields of a `PackedPoint`.
const COLUMN_BITS: u32 = 7;
const LINE_BITS: u32 = 6;
const RUN_BITS: u32 = PACKED.ilog2() - LINE_BITS - COLUMN_BITS;

const MAX_COLUMNS: u32 = 1 << COLUMN_BITS;
const LINES_PER_RUN: u32 = 1 << LINE_BITS;
const MAX_RUNS: usize = (1 << RUN_BITS) - 1;

/// A run of [`LINES_PER_RUN`] lines of a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LineRun {
    file: Ident,
    first_line: u32,
}

/// A point in a file that is small enough for a handle.
struct PackedPoint {
    /// The position of a [`LineRun`] in the context.
    run: u32,
    line_in_run: u32,
    column: u32,
}

impl PackedPoint {
    #[inline]
    fn pack(self, ctx: &Context) -> Loc {
        let line = self.run * LINES_PER_RUN + self.line_in_run;
        let bits = line * MAX_COLUMNS + self.column;
        Loc::from_bits(PACKED | ctx.salt().toggle(bits))
    }

    #[inline]
    fn unpack(ctx: &Context, loc: Loc) -> Self {
        let bits = ctx.salt().toggle(loc.0.get() & !PACKED);
        let line = bits / MAX_COLUMNS;
        Self {
            run: line / LINES_PER_RUN,
            line_in_run: line % LINES_PER_RUN,
            column: bits % MAX_COLUMNS,
        }
    }
}

/// Makes the locations of many points in one file. For points on nearby lines it is faster than
/// [`Context::file_loc`], since it takes no lock. Use it with one context only.
///
/// ```
/// # use regionir::{Context, Dialects, FilePoints};
/// let ctx = Context::new(Dialects::new());
/// let mut points = FilePoints::new(ctx.ident("sum.toy"));
/// assert_eq!(points.at(&ctx, 3, 7), ctx.file_loc("sum.toy", 3, 7));
/// ```
#[derive(Clone, Debug)]
pub struct FilePoints {
    pub(crate) file: Ident,
    /// The first line of the run of the last point.
    last_first_line: Option<u32>,
    /// The position of that run in the context, unless the context had no room for it.
    last_run: Option<u32>,
}

impl FilePoints {
    /// A maker of points in `file`.
    pub fn new(file: Ident) -> Self {
        Self { file, last_first_line: None, last_run: None }
    }

    /// The file.
    pub fn file(&self) -> Ident {
        self.file
    }

    /// `"file":line:column`
    pub fn at(&mut self, ctx: &Context, line: u32, column: u32) -> Loc {
        let line_in_run = line % LINES_PER_RUN;
        let first_line = line - line_in_run;
        if self.last_first_line != Some(first_line) {
            self.last_first_line = Some(first_line);
            self.last_run = ctx.intern_line_run(LineRun { file: self.file, first_line });
        }
        match self.last_run {
            Some(run) if column < MAX_COLUMNS => PackedPoint { run, line_in_run, column }.pack(ctx),
            _ => ctx.intern_loc(LocKind::File(FileSpan::point(self.file, line, column))),
        }
    }
}

impl Context {
    /// The position of `run`, unless it is new and there are [`MAX_RUNS`] already. The table then
    /// stays full, so a point never has both a packed and an interned handle.
    fn intern_line_run(&self, run: LineRun) -> Option<u32> {
        let is_run = |known: &LineRun| *known == run;
        self.tables(|_, tables| tables.line_runs.try_intern(run, is_run, MAX_RUNS, || run))
    }

    pub(crate) fn intern_unknown_loc(&self) {
        self.intern_loc(LocKind::Unknown);
    }

    /// The handle of `kind`, which must be valid and in its canonical form.
    pub(crate) fn intern_loc(&self, kind: LocKind<'_>) -> Loc {
        let position = self.tables(|herd, tables| {
            let make =
                || Summarized { kind: kind.keep(herd), summary: Summary::of_loc(self, kind) };
            tables.locs.intern(kind, |known| known.kind == kind, make)
        });
        Loc::at(self, position)
    }

    /// The location with these contents. A fused one is simplified as by
    /// [`fused_loc`](Self::fused_loc).
    pub fn loc(&self, kind: LocKind<'_>) -> Loc {
        match kind {
            LocKind::File(span) if span == FileSpan::point(span.file, span.line, span.column) => {
                FilePoints::new(span.file).at(self, span.line, span.column)
            }
            LocKind::Fused { parts, metadata } => self.fused_loc(parts, metadata),
            _ => self.intern_loc(kind),
        }
    }

    /// `unknown`
    #[inline]
    pub fn unknown_loc(&self) -> Loc {
        Loc::UNKNOWN
    }

    /// `"file":line:column`
    pub fn file_loc(&self, file: impl AsRef<[u8]>, line: u32, column: u32) -> Loc {
        FilePoints::new(self.ident(file)).at(self, line, column)
    }

    /// `"name"(child)`
    pub fn name_loc(&self, name: impl AsRef<[u8]>, child: Loc) -> Loc {
        self.intern_loc(LocKind::Name { name: self.ident(name), child })
    }

    /// Merges locations. Unknown and repeated parts are dropped, parts that are fused with the same
    /// metadata are flattened, and without metadata a lone part stands for itself.
    pub fn fused_loc(&self, parts: &[Loc], metadata: Option<Attr>) -> Loc {
        let mut flat = HandleSet::new();
        let mut flattened = HandleSet::new();
        for &part in parts {
            match part.kind(self) {
                LocKind::Fused { parts, metadata: inner } if inner == metadata => {
                    if flattened.insert(part) {
                        flat.extend(parts.iter().copied().filter(|&part| part != Loc::UNKNOWN));
                    }
                }
                LocKind::Unknown => {}
                _ => {
                    flat.insert(part);
                }
            }
        }
        match (&flat.to_vec()[..], metadata) {
            ([], None) => Loc::UNKNOWN,
            (&[only], None) => only,
            ([], _) => self.intern_loc(LocKind::Fused { parts: &[Loc::UNKNOWN], metadata }),
            (parts, _) => self.intern_loc(LocKind::Fused { parts, metadata }),
        }
    }
}

impl Loc {
    pub(crate) const UNKNOWN: Self = Self::from_bits(1);

    pub(crate) fn is_packed(self) -> bool {
        self.0.get() & PACKED != 0
    }

    pub(crate) fn belongs_to(self, ctx: &Context) -> bool {
        if self.is_packed() {
            let run = PackedPoint::unpack(ctx, self).run;
            ctx.tables(|_, tables| tables.line_runs.contains(run))
        } else {
            ctx.tables(|_, tables| tables.locs.contains(self.position(ctx)))
        }
    }

    /// The contents.
    pub fn kind(self, ctx: &Context) -> LocKind<'_> {
        if !self.is_packed() {
            return ctx.tables(|_, tables| tables.locs.get(self.position(ctx)).kind);
        }
        let point = PackedPoint::unpack(ctx, self);
        let run = ctx.tables(|_, tables| *tables.line_runs.get(point.run));
        LocKind::File(FileSpan::point(run.file, run.first_line + point.line_in_run, point.column))
    }

    /// The first place in a file that this location names, at any depth.
    pub fn file_span(self, ctx: &Context) -> Option<FileSpan> {
        let mut pending = vec![self];
        let mut seen = HandleSet::new();
        while let Some(loc) = pending.pop() {
            let kind = loc.kind(ctx);
            if let LocKind::File(span) = kind {
                return Some(span);
            }
            if !seen.insert(loc) {
                continue;
            }
            match kind {
                LocKind::Name { child, .. } => pending.push(child),
                LocKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocKind::Fused { parts, .. } => pending.extend(parts.iter().rev()),
                LocKind::File(_) | LocKind::Unknown => {}
            }
        }
        None
    }
}

impl LocKind<'_> {
    /// A copy whose slices live as long as the context.
    fn keep(self, herd: &Herd) -> LocKind<'_> {
        match self {
            Self::Unknown => LocKind::Unknown,
            Self::File(span) => LocKind::File(span),
            Self::Name { name, child } => LocKind::Name { name, child },
            Self::CallSite { callee, caller } => LocKind::CallSite { callee, caller },
            Self::Fused { parts, metadata } => {
                LocKind::Fused { parts: keep(herd, parts), metadata }
            }
        }
    }
}
