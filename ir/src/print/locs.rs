//! Writing locations.

use super::Printer;
use crate::builtin::nested::{HEAVY, Node};
use crate::parse::with_stack;
use crate::{FileSpan, Loc, LocKind};

impl Printer<'_> {
    /// Writes ` loc(...)` after an op.
    pub(super) fn op_loc(&mut self, loc: Loc) -> &mut Self {
        self.text(" loc(").inner_loc(loc).text(")")
    }

    /// Writes ` loc(...)` after a block argument, where MLIR spells the outermost part out.
    pub(super) fn argument_loc(&mut self, loc: Loc) -> &mut Self {
        if self.definitions.is_surveying() {
            return self.survey(Node::Loc(loc), false);
        }
        let is_heavy = Node::Loc(loc).summary(self.ctx).weight > HEAVY;
        if is_heavy { self.op_loc(loc) } else { self.text(" loc(").spell_loc(loc).text(")") }
    }

    fn inner_loc(&mut self, loc: Loc) -> &mut Self {
        match self.definitions.alias(Node::Loc(loc)) {
            Some(alias) => self.bytes(alias.as_bytes(self.ctx)),
            None => with_stack(|| self.spell_loc(loc)),
        }
    }

    pub(super) fn spell_loc(&mut self, loc: Loc) -> &mut Self {
        let ctx = self.ctx;
        match loc.kind(ctx) {
            LocKind::Unknown => self.text("unknown"),
            LocKind::File(FileSpan { file, line, column, end_line, end_column }) => {
                self.string(file.as_bytes(ctx)).text(":").number(line).text(":").number(column);
                match (end_line == line, end_column == column) {
                    (true, true) => self,
                    (true, false) => self.text(" to :").number(end_column),
                    (false, _) => self.text(" to ").number(end_line).text(":").number(end_column),
                }
            }
            LocKind::Name { name, child: Loc::UNKNOWN } => self.string(name.as_bytes(ctx)),
            LocKind::Name { name, child } => {
                self.string(name.as_bytes(ctx)).text("(").inner_loc(child).text(")")
            }
            LocKind::CallSite { callee, caller } => {
                self.text("callsite(").inner_loc(callee).text(" at ").inner_loc(caller).text(")")
            }
            LocKind::Fused { parts, metadata } => {
                self.text("fused");
                metadata.inspect(|&metadata| _ = self.text("<").attr(metadata).text(">"));
                self.text("[").list(parts, |p, &part| _ = p.inner_loc(part)).text("]")
            }
        }
    }
}
