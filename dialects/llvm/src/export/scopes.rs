//! Questions about debug scopes.

use regionir::prelude::*;

use crate::debug::{
    DILexicalBlockAttr, DILexicalBlockFileAttr, DISubprogramAttr, DISubprogramFlags,
};

/// Whether `attr` is the subprogram of a function that has a body.
pub(super) fn is_definition(ctx: &Context, attr: Attr) -> bool {
    let flags = DISubprogramAttr::subprogram_flags_of(ctx, attr);
    flags.is_some_and(|flags| flags.contains(DISubprogramFlags::DEFINITION))
        && DISubprogramAttr::is_rec_self_of(ctx, attr) == Some(false)
}

/// What tells `subprogram` apart from others. Several attributes can stand for one recursive
/// definition, and they then have one `id`.
pub(super) fn identity(ctx: &Context, subprogram: Attr) -> Attr {
    match DISubprogramAttr::id_of(ctx, subprogram) {
        Some(id) if is_definition(ctx, subprogram) => id.attr(),
        _ => subprogram,
    }
}

/// Follows chains of attributes to their ends, each link only once.
#[derive(Default)]
pub(super) struct ChainEnds(HandleMap<Attr, Attr>);

impl ChainEnds {
    /// The attribute at which `next` ends, starting from `link`.
    pub(super) fn find(&mut self, mut link: Attr, next: impl Fn(Attr) -> Option<Attr>) -> Attr {
        let mut chain = Vec::new();
        let end = loop {
            if let Some(&known) = self.0.get(link) {
                break known;
            }
            chain.push(link);
            match next(link) {
                Some(outer) => link = outer,
                None => break link,
            }
        };
        self.0.extend(chain.into_iter().map(|link| (link, end)));
        end
    }

    /// The first scope, from `scope` outwards, that is not a lexical block.
    pub(super) fn outside_blocks(&mut self, ctx: &Context, scope: Attr) -> Attr {
        self.find(scope, |inner| block_parent(ctx, inner))
    }
}

/// The scope that encloses `block`, if that is a lexical block.
pub(super) fn block_parent(ctx: &Context, block: Attr) -> Option<Attr> {
    let parent = DILexicalBlockAttr::scope_of(ctx, block);
    Some(parent.or_else(|| DILexicalBlockFileAttr::scope_of(ctx, block))?.attr())
}
