//! Reading locations.

use super::state::{DeferredLoc, LocOwner, Mark, OpParser, Parser, TrailingLoc};
use crate::{Attr, AttrKind, FileSpan, HandleMap, HandleSet, Ident, Loc, LocKind, Op, Result};

/// A fused location with at most this many parts may be flattened any number of times.
const MAX_SMALL_PARTS: usize = 64;
/// How many parts one text may copy by flattening larger ones.
const MAX_COPIED_PARTS: usize = 1 << 22;

impl Parser<'_> {
    /// Reads the `(...)` after the keyword `loc`.
    pub(super) fn parenthesized_loc(&mut self) -> Result<Loc> {
        self.expect("(")?;
        let loc = self.loc()?;
        self.expect(")")?;
        Ok(loc)
    }

    /// Reads the `loc(...)` after an op or an argument, if there is one. This is the only position
    /// that allows a forward reference to an alias.
    #[inline]
    pub(super) fn trailing_loc(&mut self) -> Result<TrailingLoc> {
        if !self.eat("loc") {
            return Ok(TrailingLoc::Absent);
        }
        let start = self.mark();
        if self.eat("(") && self.peek() == b'#' {
            let name = self.sigil_name(b'#', "an alias")?;
            let is_forward_reference =
                self.looks_like_alias(name, self.prev_end) && !self.aliases.contains_key(name);
            if is_forward_reference {
                self.expect(")")?;
                return Ok(TrailingLoc::Deferred(start));
            }
        }
        self.rewind(start);
        self.parenthesized_loc().map(TrailingLoc::Given)
    }

    fn loc(&mut self) -> Result<Loc> {
        match self.peek() {
            b'#' => self.loc_attr(),
            b'"' => self.file_or_name_loc(),
            _ if self.eat("unknown") => Ok(Loc::UNKNOWN),
            _ if self.eat("callsite") => self.nested(Self::call_site),
            _ if self.eat("fused") => self.nested(Self::fused),
            _ => Err(self.expected("a location")),
        }
    }

    /// Reads an attribute, such as an alias, that must be a location.
    fn loc_attr(&mut self) -> Result<Loc> {
        let start = self.pos;
        match self.attr()?.kind(self.ctx) {
            AttrKind::Loc(loc) => Ok(loc),
            _ => Err(self.error_at_offset(start, "expected a location")),
        }
    }

    /// Reads `"file":1:2`, `"name"` or `"name"(child)`.
    fn file_or_name_loc(&mut self) -> Result<Loc> {
        let name = self.string()?;
        if self.eat(":") {
            let span = self.file_span(name)?;
            return Ok(self.ctx.loc(LocKind::File(span)));
        }
        let child =
            if self.is_next("(") { self.nested(Self::parenthesized_loc)? } else { Loc::UNKNOWN };
        Ok(self.ctx.loc(LocKind::Name { name, child }))
    }

    /// Reads `1`, `1:2`, `1:2 to :4` or `1:2 to 3:4`.
    fn file_span(&mut self, file: Ident) -> Result<FileSpan> {
        let line = self.integer()?;
        if !self.eat(":") {
            return Ok(FileSpan::point(file, line, 0));
        }
        let mut span = FileSpan::point(file, line, self.integer()?);
        if self.eat("to") {
            if !self.is_next(":") {
                span.end_line = self.integer()?;
            }
            self.expect(":")?;
            span.end_column = self.integer()?;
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
        let start = self.mark();
        let mut metadata = None;
        if self.eat("<") {
            metadata = Some(self.enclosed_attr()?);
            self.expect(">")?;
        }
        let parts = self.list("[", "]", Self::loc)?;
        self.count_copied_parts(start, &parts, metadata)?;
        Ok(self.ctx.fused_loc(&parts, metadata))
    }

    /// Fusing copies the parts of each part that is fused with the same metadata. Without a limit,
    /// nested locations would take memory that is quadratic in their text.
    fn count_copied_parts(
        &mut self,
        start: Mark,
        parts: &[Loc],
        metadata: Option<Attr>,
    ) -> Result<()> {
        for part in parts {
            if let LocKind::Fused { parts: copied, metadata: inner } = part.kind(self.ctx)
                && inner == metadata
                && copied.len() > MAX_SMALL_PARTS
            {
                self.expansion.copied_loc_parts += copied.len();
                if self.expansion.copied_loc_parts > MAX_COPIED_PARTS {
                    let problem = format!(
                        "flattening the fused locations of this text copies more than \
                         {MAX_COPIED_PARTS} parts"
                    );
                    return Err(self.error_at(start, problem));
                }
            }
        }
        Ok(())
    }
}

impl OpParser<'_> {
    /// Reads the deferred locations again, now that all aliases are defined. Each such op or
    /// argument has so far had a *provisional* location: its position in the source text.
    pub(super) fn resolve_deferred_locs(&mut self) -> Result<()> {
        let mut wrappers = HandleSet::new();
        let mut final_locs = HandleMap::new();
        for DeferredLoc { owner, mark } in std::mem::take(&mut self.deferred_locs) {
            self.rewind(mark);
            let loc = self.parenthesized_loc()?;
            match owner {
                LocOwner::Op(op) => self.ir.set_loc(op, loc),
                LocOwner::Argument(value) => self.ir.set_argument_loc(value, loc),
                LocOwner::WrappedOp(op) => {
                    final_locs.insert(op.loc(self.ir), loc);
                    wrappers.extend(op.parent_op(self.ir));
                    self.ir.set_loc(op, loc);
                }
            }
        }

        // A wrapper's parser, as for `tf_executor.island wraps ...`, may have copied the inner op's
        // provisional location to the wrapper and to the other ops in it. Update those copies.
        for wrapper in wrappers {
            let regions = wrapper.regions(self.ir);
            let mut ops: Vec<Op> = regions.flat_map(|region| region.ops(self.ir)).collect();
            ops.push(wrapper);
            for op in ops {
                if let Some(&loc) = final_locs.get(op.loc(self.ir)) {
                    self.ir.set_loc(op, loc);
                }
            }
        }
        Ok(())
    }
}
