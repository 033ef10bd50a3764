//! Writing locations.

use super::state::{Placement, Printer};
use crate::builtin::node::Node;
use crate::builtin::summary::HEAVY;
use crate::stack::with_stack;
use crate::{FileSpan, Loc, LocKind};

impl Printer<'_> {
    /// Writes ` loc(...)` after an op.
    pub(super) fn op_loc(&mut self, loc: Loc) -> &mut Self {
        self.text(" loc(").loc_or_alias(loc).text(")")
    }

    /// Writes ` loc(...)` after a block argument, where MLIR uses no alias for the outermost part.
    /// A heavy location keeps its alias, since repeating it could make the output huge.
    pub(super) fn argument_loc(&mut self, loc: Loc) -> &mut Self {
        if self.is_surveying() {
            return self.survey_use(Node::Loc(loc), Placement::Before);
        }
        if self.is_heavy(Node::Loc(loc)) {
            self.op_loc(loc)
        } else {
            self.text(" loc(").spell_loc(loc).text(")")
        }
    }

    /// Whether the text of `node` is long, given the aliases that its children have.
    fn is_heavy(&self, node: Node) -> bool {
        let summary = node.summary(self.ctx);
        if summary.weight <= HEAVY || summary.weight_with_aliases > HEAVY {
            return summary.weight > HEAVY;
        }
        let mut spells_heavy_child = false;
        node.for_each_child(self.ctx, &mut |child| {
            spells_heavy_child |=
                self.definitions.alias(child).is_none() && child.summary(self.ctx).weight > HEAVY;
        });
        spells_heavy_child
    }

    fn loc_or_alias(&mut self, loc: Loc) -> &mut Self {
        match self.definitions.alias(Node::Loc(loc)) {
            Some(alias) => self.ident(alias),
            None => with_stack(|| self.spell_loc(loc)),
        }
    }

    /// Writes what goes in `loc(...)`: the location itself, even if it has an alias.
    pub(super) fn spell_loc(&mut self, loc: Loc) -> &mut Self {
        let ctx = self.ctx;
        match loc.kind(ctx) {
            LocKind::Unknown => self.text("unknown"),
            LocKind::File(FileSpan { file, line, column, end_line, end_column }) => {
                self.string(file.as_bytes(ctx)).text(":").number(line).text(":").number(column);
                if end_line != line {
                    self.text(" to ").number(end_line).text(":").number(end_column);
                } else if end_column != column {
                    self.text(" to :").number(end_column);
                }
                self
            }
            LocKind::Name { name, child: Loc::UNKNOWN } => self.string(name.as_bytes(ctx)),
            LocKind::Name { name, child } => {
                self.string(name.as_bytes(ctx)).text("(").loc_or_alias(child).text(")")
            }
            LocKind::CallSite { callee, caller } => self
                .text("callsite(")
                .loc_or_alias(callee)
                .text(" at ")
                .loc_or_alias(caller)
                .text(")"),
            LocKind::Fused { parts, metadata } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<").attr(metadata).text(">");
                }
                self.text("[");
                self.list(parts, |p, &part| {
                    p.loc_or_alias(part);
                });
                self.text("]")
            }
        }
    }
}
