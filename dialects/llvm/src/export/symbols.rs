//! What the writer of one function must know about the whole module. It is only read.

use regionir::prelude::*;

use super::data_layout::TargetLayout;
use super::problem::{Outcome, refuse, require};
use super::triple::Triple;
use crate::attrs::{BlockTagAttr, Linkage};
use crate::ops::constraints::address_space;
use crate::ops::{AliasOp, BlockTagOp, FuncOp, GlobalOp, IFuncOp};

/// The prefix that LLVM reserves for its own symbols.
pub(super) const RESERVED: &[u8] = b"llvm.";

pub(super) struct Symbols {
    pub(super) layout: TargetLayout,
    pub(super) triple: Triple,
    by_name: HandleMap<Ident, Op>,
    /// The structs that cannot keep their names.
    pub(super) renamed_structs: HandleMap<Type, Vec<u8>>,
    /// The names under which intrinsics without an op are called with several signatures.
    pub(super) overloaded_intrinsics: HandleSet<Ident>,
}

impl Symbols {
    pub(super) fn new(ir: &Ir, module: ModuleOp) -> Outcome<Self> {
        let named = module.body(ir).ops(ir).filter_map(|op| Some((name_of(ir, op)?, op)));
        Ok(Self {
            layout: TargetLayout::of(ir, module)?,
            triple: Triple::of(ir, module)?,
            by_name: named.collect(),
            renamed_structs: HandleMap::new(),
            overloaded_intrinsics: HandleSet::new(),
        })
    }

    /// The function, global, alias or ifunc that has this `name`.
    pub(super) fn get(&self, ir: &Ir, name: Ident) -> Outcome<Op> {
        match self.by_name.get(name) {
            Some(&op) => Ok(op),
            None => refuse!("the module has no function or global @{}", name.display(ir)),
        }
    }

    /// The address space of the symbol `name`, whose address is taken.
    pub(super) fn address_space(&self, ir: &Ir, name: Ident) -> Outcome<u32> {
        let op = self.get(ir, name)?;
        let is_reserved = name.as_bytes(ir).starts_with(RESERVED);
        require!(!is_reserved, "@{} belongs to LLVM, and has no address", name.display(ir));
        Ok(if let Some(global) = op.cast::<GlobalOp>(ir) {
            global.addr_space(ir).unsigned_abs()
        } else if let Some(aliasee) = op.cast::<AliasOp>(ir).and_then(|alias| alias.aliasee(ir)) {
            address_space(ir, aliasee.ty(ir)).unwrap_or(0)
        } else {
            self.layout.program_space
        })
    }
}

/// The name of a function, a global, an alias or an ifunc.
fn name_of(ir: &Ir, op: Op) -> Option<Ident> {
    let has_address = op.is::<FuncOp>(ir)
        || op.is::<GlobalOp>(ir)
        || op.is::<AliasOp>(ir)
        || op.is::<IFuncOp>(ir);
    op.attr(ir, "sym_name").filter(|_| has_address)?.as_ident(ir)
}

/// The bytes of the `name` of a symbol or a comdat, if LLVM allows that name.
pub(super) fn checked_name(ctx: &Context, SymbolName(name): SymbolName) -> Outcome<&[u8]> {
    let bytes = name.as_bytes(ctx);
    require!(!bytes.is_empty() && !bytes.contains(&0), "a name must not be empty or have a NUL");
    Ok(bytes)
}

/// Whether LLVM sees `global` as a declaration.
pub(super) fn is_declared_only(ir: &Ir, global: GlobalOp) -> bool {
    match global.linkage(ir).linkage {
        Linkage::External => global.is_declaration(ir),
        linkage => linkage == Linkage::ExternWeak,
    }
}

/// The first tag of `block`, which names it in LLVM IR.
pub(super) fn first_tag(ir: &Ir, block: Block) -> Option<BlockTagAttr> {
    block.ops(ir).find_map(|op| op.cast::<BlockTagOp>(ir)).map(|op| op.tag(ir))
}
