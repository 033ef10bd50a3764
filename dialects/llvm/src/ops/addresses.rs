//! The addresses of symbols and blocks.

use regionir::prelude::*;
use regionir::transforms::memory::Address;

use super::body::BlockTagOp;
use super::checks::{ensure, wrong_symbol};
use super::constraints::address_space;
use super::function::FuncOp;
use super::global::GlobalOp;
use super::indirect_symbols::{AliasOp, IFuncOp};
use crate::attrs::{BlockAddressAttr, Linkage};
use crate::types::PointerType;

/// The address of a global, a function, an alias or an ifunc. Its builder also takes just a
/// [`GlobalOp`] or a [`FuncOp`].
///
/// ```mlir
/// %p = llvm.mlir.addressof @count : !llvm.ptr
/// ```
#[op(
    "llvm.mlir.addressof",
    pure,
    constant,
    implements(Address, SymbolUser),
    format = "$global_name attr-dict `:` type($res)"
)]
pub struct AddressOfOp {
    global_name: FlatSymbolRef,
    #[ty(PointerType)]
    res: OpResult,
}

impl BuildArgs<AddressOfOp> for GlobalOp {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let SymbolName(name) = self.sym_name(ir);
        let ty = PointerType::in_address_space(ir, self.addr_space(ir).unsigned_abs());
        BuildArgs::<AddressOfOp>::fill((ty, name), ir, state);
    }
}

impl BuildArgs<AddressOfOp> for FuncOp {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let SymbolName(name) = self.sym_name(ir);
        BuildArgs::<AddressOfOp>::fill((PointerType::get(ir), name), ir, state);
    }
}

impl AddressOfOp {
    /// The op that defines or declares the symbol.
    pub fn resolve(self, ir: &Ir, tables: &mut SymbolTables) -> Option<Op> {
        tables.resolve(ir, self, self.property_at(ir, 0)?)
    }
}

impl SymbolUser for AddressOfOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let symbol = self.resolve(ir, tables);
        let space = if let Some(global) = symbol.and_then(|op| op.cast::<GlobalOp>(ir)) {
            u32::try_from(global.addr_space(ir)).ok()
        } else if let Some(alias) = symbol.and_then(|op| op.cast::<AliasOp>(ir)) {
            alias.aliasee(ir).and_then(|pointer| address_space(ir, pointer.ty(ir)))
        } else if symbol.is_some_and(|op| op.is::<FuncOp>(ir) || op.is::<IFuncOp>(ir)) {
            return Ok(());
        } else {
            let FlatSymbolRef(name) = self.global_name(ir);
            return Err(wrong_symbol(ir, **self, name, "a global, function, alias or ifunc"));
        };
        let agrees = space == address_space(ir, self.res(ir).ty(ir));
        ensure!(agrees, self, ir, "must give a pointer in the address space of its symbol");
        Ok(())
    }
}

/// The address of a function within this shared object that behaves as the named one does.
#[op(
    "llvm.dso_local_equivalent",
    pure,
    implements(SymbolUser),
    format = "$function_name attr-dict `:` type($res)"
)]
pub struct DSOLocalEquivalentOp {
    function_name: FlatSymbolRef,
    #[ty(PointerType)]
    res: OpResult,
}

impl SymbolUser for DSOLocalEquivalentOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let FlatSymbolRef(name) = self.function_name(ir);
        let symbol = tables.resolve(ir, *self, self.function_name(ir).to_attr(ir));
        if let Some(function) = symbol.and_then(|op| op.cast::<FuncOp>(ir)) {
            let is_weak = function.linkage(ir).linkage == Linkage::ExternWeak;
            ensure!(!is_weak, self, ir, "cannot refer to a function with 'extern_weak' linkage");
            return Ok(());
        }
        match symbol.and_then(|op| op.cast::<AliasOp>(ir)?.target(ir, tables)) {
            Some(target) if target.is::<FuncOp>(ir) || target.is::<AliasOp>(ir) => Ok(()),
            _ => Err(wrong_symbol(ir, **self, name, "a function or an alias of one")),
        }
    }
}

/// The address of the block that has a given [tag](BlockTagOp), for an
/// [`llvm.indirectbr`](crate::IndirectBrOp).
///
/// ```mlir
/// %label = llvm.blockaddress <function = @f, tag = <id = 1>> : !llvm.ptr
/// ```
#[op(
    "llvm.blockaddress",
    pure,
    constant,
    implements(SymbolUser),
    format = "$block_addr attr-dict `:` type($res)"
)]
pub struct BlockAddressOp {
    block_addr: BlockAddressAttr,
    #[ty(PointerType)]
    res: OpResult,
}

impl BlockAddressOp {
    /// The op that tags the block. `tables` remembers the tags of each function.
    #[doc(alias = "getBlockTagOp")]
    pub fn resolve(self, ir: &Ir, tables: &mut SymbolTables) -> Option<BlockTagOp> {
        let BlockAddressAttr { function, tag } = self.block_addr(ir);
        let function = tables.resolve(ir, self, function.to_attr(ir))?.cast::<FuncOp>(ir)?;
        tables.labelled(ir, *function, tag.to_attr(ir))
    }
}

impl SymbolUser for BlockAddressOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let exists = self.resolve(ir, tables).is_some();
        ensure!(exists, self, ir, "must name an 'llvm.func' and one of its block tags");
        Ok(())
    }
}
