//! What the linkage of each symbol lets transforms do.

use regionir::SymbolRef;
use regionir::prelude::*;
use regionir::transforms::analysis::SymbolLinkage;
use regionir::transforms::simplify::BlockLabel;

use crate::attrs::Linkage;
use crate::ops::{AliasOp, BlockTagOp, ComdatSelectorOp, FuncOp, GlobalOp, IFuncOp, UnreachableOp};

/// Implements `SymbolLinkage` for each op, from its `linkage` and its comdat.
macro_rules! symbols {
    ($($name:ident $comdat:expr;)*) => {$(
        impl SymbolLinkage for $name {
            fn is_local(&self, ir: &Ir) -> bool {
                self.linkage(ir).linkage.is_local()
            }

            fn is_discardable(&self, ir: &Ir) -> bool {
                use Linkage::{AvailableExternally, Linkonce, LinkonceOdr};
                let linkage = self.linkage(ir).linkage;
                linkage.is_local() || matches!(linkage, Linkonce | LinkonceOdr | AvailableExternally)
            }

            fn group(&self, ir: &Ir) -> Option<Attr> {
                let comdat: fn(Self, &Ir) -> Option<SymbolRef> = $comdat;
                comdat(*self, ir).map(|SymbolRef(reference)| reference)
            }
        }
    )*};
}

symbols! {
    FuncOp Self::comdat;
    GlobalOp Self::comdat;
    AliasOp |_, _| None;
    IFuncOp |_, _| None;
}

/// A comdat without members has no effect.
impl SymbolLinkage for ComdatSelectorOp {
    fn is_local(&self, _: &Ir) -> bool {
        false
    }

    fn is_discardable(&self, _: &Ir) -> bool {
        true
    }
}

impl BlockLabel for BlockTagOp {
    fn unreachable(&self, ir: &Ir) -> OperationState {
        OperationState::of::<UnreachableOp>(ir, self.loc(ir), ())
    }
}
