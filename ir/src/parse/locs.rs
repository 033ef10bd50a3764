//! Reading locations.

use super::Parser;
use crate::{AttrKind, FileSpan, Ident, Loc, LocKind, Result};

impl Parser<'_> {
    /// Reads what follows `loc`.
    pub(super) fn parenthesized_loc(&mut self) -> Result<Loc> {
        self.expect("(")?;
        let loc = self.loc()?;
        self.expect(")")?;
        Ok(loc)
    }

    fn loc(&mut self) -> Result<Loc> {
        let ctx = self.ctx;
        let start = self.pos;
        if self.peek() == b'#' {
            return match self.attr()?.kind(ctx) {
                AttrKind::Loc(loc) => Ok(loc),
                _ => Err(self.error_at_offset(start, "expected a location")),
            };
        }
        if self.peek() == b'"' {
            let name = self.string()?;
            if self.eat(":") {
                return Ok(ctx.loc(LocKind::File(self.file_span(name)?)));
            }
            let child = if self.is_next("(") {
                self.nested(Self::parenthesized_loc)?
            } else {
                Loc::UNKNOWN
            };
            return Ok(ctx.loc(LocKind::Name { name, child }));
        }
        if self.eat("unknown") {
            Ok(Loc::UNKNOWN)
        } else if self.eat("callsite") {
            self.nested(Self::call_site)
        } else if self.eat("fused") {
            self.nested(Self::fused)
        } else {
            Err(self.expected("a location"))
        }
    }

    fn file_span(&mut self, file: Ident) -> Result<FileSpan> {
        let mut span = FileSpan::point(file, self.integer()?, 0);
        if self.eat(":") {
            span = FileSpan::point(file, span.line, self.integer()?);
            if self.eat("to") {
                if !self.is_next(":") {
                    span.end_line = self.integer()?;
                }
                self.expect(":")?;
                span.end_column = self.integer()?;
            }
        }
        Ok(span)
    }

    fn call_site(&mut self) -> Result<Loc> {
        self.expect("(")?;
        let callee = self.loc()?;
        self.expect("at")?;
        let caller = self.loc()?;
        self.expect(")")?;
        Ok(self.ctx.loc(LocKind::CallSite { callee, caller }))
    }

    fn fused(&mut self) -> Result<Loc> {
        let metadata = self.eat("<").then(|| self.enclosed_attr()).transpose()?;
        if metadata.is_some() {
            self.expect(">")?;
        }
        Ok(self.ctx.fused_loc(&self.list("[", "]", Self::loc)?, metadata))
    }
}
