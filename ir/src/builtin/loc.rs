//! Source locations.

use bumpalo_herd::Herd;
use hashbrown::HashSet;

use super::summary::Summary;
use crate::context::handle::PACKED;
use crate::context::{keep, uniqued_handle};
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

/// A stretch of a file, or a point if both ends are equal. Lines and columns count from 1.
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
        /// What is named; it may be unknown.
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
        /// Why they were.
        metadata: Option<Attr>,
    },
}

// The parser gives every op a point in a file. Interning each would cost more than the op, so
// a point is packed into its handle: a flag, an interned run of lines, a line in it and a column.
const COLUMN_BITS: u32 = 7;
const LINE_BITS: u32 = 6;
const MAX_RUNS: usize = (1 << (31 - LINE_BITS - COLUMN_BITS)) - 1;

/// Makes points of one file, asking the context only once for each run of lines.
pub(crate) struct FilePoints {
    pub(crate) file: Ident,
    last_run: Option<(u32, Option<u32>)>,
}

impl FilePoints {
    pub(crate) fn new(file: Ident) -> Self {
        Self { file, last_run: None }
    }

    #[inline]
    pub(crate) fn at(&mut self, ctx: &Context, line: u32, column: u32) -> Loc {
        let key @ (_, run) = (self.file, line >> LINE_BITS);
        let position = match self.last_run {
            Some((last, position)) if last == run => position,
            // Once the runs are used up they stay so, and a point never has two handles.
            _ => ctx.tables(|_, t| {
                t.line_runs.try_intern(
                    key,
                    |it| *it == key,
                    |next| (next < MAX_RUNS).then_some(key),
                )
            }),
        };
        self.last_run = Some((run, position));
        match position {
            Some(position) if column < 1 << COLUMN_BITS => {
                let line = position << LINE_BITS | line & ((1 << LINE_BITS) - 1);
                Loc::from_bits(PACKED | ctx.salt().toggle(line << COLUMN_BITS | column))
            }
            _ => ctx.intern_loc(LocKind::File(FileSpan::point(self.file, line, column))),
        }
    }
}

impl Context {
    pub(crate) fn intern_unknown_loc(&self) {
        self.intern_loc(LocKind::Unknown);
    }

    fn intern_loc(&self, kind: LocKind<'_>) -> Loc {
        Loc::at(
            self,
            self.tables(|herd, t| {
                t.locs.intern(
                    kind,
                    |it| it.0 == kind,
                    || (kind.keep(herd), Summary::of_loc(self, kind)),
                )
            }),
        )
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
    /// metadata are opened, and without metadata a lone part stands for itself.
    pub fn fused_loc(&self, parts: &[Loc], metadata: Option<Attr>) -> Loc {
        let mut flat = HandleSet::new();
        let mut opened = HashSet::new();
        for &part in parts {
            match part.kind(self) {
                LocKind::Fused { parts, metadata: inner } if inner == metadata => {
                    if opened.insert(part) {
                        flat.extend(parts.iter().copied().filter(|&it| it != Loc::UNKNOWN));
                    }
                }
                LocKind::Unknown => {}
                _ => _ = flat.insert(part),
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

    /// The run, line and column of a packed location, side by side.
    #[inline]
    fn packed_point(self, ctx: &Context) -> u32 {
        ctx.salt().toggle(self.0.get() & !PACKED)
    }

    #[inline]
    pub(crate) fn belongs_to(self, ctx: &Context) -> bool {
        if self.is_packed() {
            let run = self.packed_point(ctx) >> (LINE_BITS + COLUMN_BITS);
            ctx.tables(|_, t| t.line_runs.contains(run))
        } else {
            ctx.tables(|_, t| t.locs.contains(self.position(ctx)))
        }
    }

    /// The contents.
    pub fn kind(self, ctx: &Context) -> LocKind<'_> {
        if !self.is_packed() {
            return ctx.tables(|_, t| t.locs.get(self.position(ctx)).0);
        }
        let point = self.packed_point(ctx);
        let lines = point >> COLUMN_BITS;
        let (file, run) = ctx.tables(|_, t| *t.line_runs.get(lines >> LINE_BITS));
        let line = run << LINE_BITS | lines & ((1 << LINE_BITS) - 1);
        LocKind::File(FileSpan::point(file, line, point & ((1 << COLUMN_BITS) - 1)))
    }

    /// The first place in a file that it names, at any depth.
    pub fn file_span(self, ctx: &Context) -> Option<FileSpan> {
        let mut pending = vec![self];
        let mut seen = HashSet::new();
        while let Some(loc) = pending.pop() {
            match loc.kind(ctx) {
                LocKind::File(span) => return Some(span),
                _ if !seen.insert(loc) => {}
                LocKind::Name { child, .. } => pending.push(child),
                LocKind::CallSite { callee, caller } => pending.extend([caller, callee]),
                LocKind::Fused { parts, .. } => pending.extend(parts.iter().rev()),
                LocKind::Unknown => {}
            }
        }
        None
    }
}

impl LocKind<'_> {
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
