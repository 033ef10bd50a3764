//! The attributes that name a symbol and say who may refer to it.

use crate::{Attr, Ident, Ir, Op, Traits};

pub(crate) const NAME: &str = "sym_name";
pub(crate) const VISIBILITY: &str = "sym_visibility";

/// Who may refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// Anyone, even from outside the IR at hand.
    Public,
    /// Only ops in its own table.
    Private,
    /// Ops in its own table or in the tables that enclose that one.
    Nested,
}

impl Visibility {
    /// The word for this visibility in text.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Nested => "nested",
        }
    }

    /// What a word in text means.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        [Self::Public, Self::Private, Self::Nested]
            .into_iter()
            .find(|visibility| visibility.keyword() == keyword)
    }
}

/// # Symbols
impl Op {
    /// This op's `sym_name`.
    #[doc(alias = "getSymbolName")]
    #[track_caller]
    pub fn symbol_name(self, ir: &Ir) -> Option<Ident> {
        self.attr(ir, NAME)?.as_ident(ir)
    }

    /// This op's `sym_visibility`, which is public if it has none.
    #[doc(alias = "getSymbolVisibility")]
    #[track_caller]
    pub fn visibility(self, ir: &Ir) -> Visibility {
        let keyword = self.attr(ir, VISIBILITY).and_then(|attr| attr.as_str(ir));
        keyword.and_then(Visibility::from_keyword).unwrap_or(Visibility::Public)
    }

    /// The innermost enclosing op that is known to be a symbol table.
    #[doc(alias = "getNearestSymbolTable")]
    #[track_caller]
    pub fn parent_symbol_table(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).find(|op| op.has(ir, Traits::SYMBOL_TABLE))
    }

    /// Calls `visit` on each symbol reference in this op's attributes, at any depth.
    #[doc(alias = "getSymbolUses")]
    #[track_caller]
    pub fn for_each_symbol_ref(self, ir: &Ir, mut visit: impl FnMut(Attr)) {
        let data = &ir.ops[self];
        for attr in [data.properties, ir.extras_of(data).attrs].into_iter().flatten() {
            attr.for_each_symbol_ref(ir, &mut visit);
        }
    }

    /// Whether this op is a symbol table, or might be one: an undeclared op with one block.
    pub(super) fn may_be_symbol_table(self, ir: &Ir) -> bool {
        self.might_have(ir, Traits::SYMBOL_TABLE)
            && self.regions(ir).len() == 1
            && self.region_at(ir, 0).only_block(ir).is_some()
    }
}

impl Ir {
    /// Sets the `sym_visibility` of `symbol`.
    #[doc(alias = "setSymbolVisibility")]
    #[track_caller]
    pub fn set_visibility(&mut self, symbol: impl Into<Op>, visibility: Visibility) {
        match visibility {
            Visibility::Public => {
                self.remove_attr(symbol, VISIBILITY);
            }
            _ => self.set_attr(symbol, VISIBILITY, self.string_attr(visibility.keyword())),
        }
    }
}
