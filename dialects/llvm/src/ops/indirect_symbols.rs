//! Symbols that stand for the address of another: aliases and indirect functions.

use regionir::prelude::*;
use regionir::transforms::analysis::SymbolLinkage;

use super::checks::{ensure, wrong_symbol};
use super::constraints::address_space;
use super::function::{FuncOp, ReturnOp};
use super::global::{
    LINKER_KEYWORDS, check_effect_free, check_global_type, parse_linker_keywords,
    print_linker_keywords, returned_value,
};
use super::syntax::eat_keyword;
use crate::attrs::{Linkage, LinkageAttr, UnnamedAddr, Visibility};

/// Another name for the address that its region returns.
///
/// ```mlir
/// llvm.mlir.alias external @other : i32 {
///   %0 = llvm.mlir.addressof @count : !llvm.ptr
///   llvm.return %0 : !llvm.ptr
/// }
/// ```
#[op("llvm.mlir.alias", symbol, isolated, effect_free_regions, custom_syntax, verify = Self::check,
     verify_regions = Self::check_initializer, implements(SymbolLinkage))]
pub struct AliasOp {
    /// The type of what is at the address.
    alias_type: Type,
    sym_name: SymbolName,
    linkage: LinkageAttr,
    dso_local: Unit,
    #[rename("thread_local_")]
    thread_local: Unit,
    #[fallback(UnnamedAddr::None)]
    unnamed_addr: Option<UnnamedAddr>,
    /// Whether other shared objects see the symbol.
    #[default(Visibility::Default)]
    #[rename("visibility_")]
    linker_visibility: Visibility,
    #[blocks(1)]
    #[ends_in(ReturnOp)]
    initializer: Region,
}

/// Checks that `op` has a `linkage` that suits a definition, or else the `extra` one.
fn check_linkage(ir: &Ir, op: Op, linkage: Linkage, extra: Option<Linkage>) -> Result<()> {
    use Linkage::{Appending, AvailableExternally, Common, ExternWeak};

    let suits = !matches!(linkage, Appending | AvailableExternally | Common | ExternWeak);
    ensure!(suits || Some(linkage) == extra, op, ir, "cannot have '{}' linkage", linkage.keyword());
    Ok(())
}

impl AliasOp {
    /// The pointer that its region returns. It is `None` only if the op is invalid.
    pub fn aliasee(self, ir: &Ir) -> Option<Value> {
        returned_value(ir, self.initializer(ir))
    }

    /// The symbol whose address its region takes first.
    pub(super) fn target(self, ir: &Ir, tables: &mut SymbolTables) -> Option<Op> {
        self.initializer(ir).ops(ir).find_map(|op| tables.resolve(ir, op, op.constant_value(ir)?))
    }

    fn check(self, ir: &Ir) -> Result<()> {
        check_global_type(ir, *self, self.alias_type(ir))?;
        check_linkage(ir, *self, self.linkage(ir).linkage, Some(Linkage::AvailableExternally))
    }

    fn check_initializer(self, ir: &Ir) -> Result<()> {
        let space = self.aliasee(ir).and_then(|pointer| address_space(ir, pointer.ty(ir)));
        ensure!(space.is_some(), self, ir, "must return a pointer from its region");
        check_effect_free(ir, self.initializer(ir))
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        parse_linker_keywords(p, state);
        state.set_property(ctx, Self::SYM_NAME, p.symbol_name()?);
        p.attr_dict(state)?;
        p.expect(":")?;
        state.set_property(ctx, Self::ALIAS_TYPE, p.ty()?).add_region(p.region(&[])?);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let linkage = self.linkage(ir).linkage;
        let visibility = self.linker_visibility(ir);
        print_linker_keywords(p, linkage, visibility, self.thread_local(ir), self.unnamed_addr(ir));
        let SymbolName(name) = self.sym_name(ir);
        p.text(" ").symbol_name(name);
        p.attr_dict(self, &[&LINKER_KEYWORDS[..], &["sym_name", "alias_type"]].concat());
        p.text(" : ").ty(self.alias_type(ir));
        p.text(" ").region(self.initializer(ir), RegionStyle::WHOLE);
    }
}

/// A function whose address the dynamic linker gets by calling a resolver.
///
/// ```mlir
/// llvm.mlir.ifunc external @copy : !llvm.func<void (ptr)>, !llvm.ptr @pick_copy
/// ```
#[op("llvm.mlir.ifunc", symbol, isolated, custom_syntax, verify = Self::check, implements(SymbolLinkage, SymbolUser))]
pub struct IFuncOp {
    sym_name: SymbolName,
    /// The type of the function that the resolver picks.
    i_func_type: Type,
    resolver: FlatSymbolRef,
    /// The type of the resolver's address.
    resolver_type: Type,
    linkage: LinkageAttr,
    dso_local: Unit,
    #[default(0)]
    address_space: i32,
    #[default(UnnamedAddr::None)]
    unnamed_addr: UnnamedAddr,
    /// Whether other shared objects see the symbol.
    #[default(Visibility::Default)]
    #[rename("visibility_")]
    linker_visibility: Visibility,
}

impl IFuncOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let space = self.address_space(ir);
        ensure!(
            address_space(ir, self.resolver_type(ir)).map(i64::from) == Some(space.into()),
            self,
            ir,
            "needs a pointer in address space {space} as the type of its resolver"
        );
        check_linkage(ir, *self, self.linkage(ir).linkage, None)
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        state.set_property(ctx, Self::LINKAGE, eat_keyword(p).unwrap_or(Linkage::External));
        let visibility = eat_keyword(p).unwrap_or(Visibility::Default);
        state.set_property(ctx, Self::LINKER_VISIBILITY, visibility);
        state.set_property(ctx, Self::UNNAMED_ADDR, eat_keyword(p).unwrap_or(UnnamedAddr::None));
        state.set_property(ctx, Self::SYM_NAME, p.symbol_name()?);
        p.expect(":")?;
        state.set_property(ctx, Self::I_FUNC_TYPE, p.ty()?);
        p.expect(",")?;
        state.set_property(ctx, Self::RESOLVER_TYPE, p.ty()?);
        state.set_property(ctx, Self::RESOLVER, p.symbol_name()?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let linkage = self.linkage(ir).linkage;
        print_linker_keywords(p, linkage, self.linker_visibility(ir), false, self.unnamed_addr(ir));
        let SymbolName(name) = self.sym_name(ir);
        let FlatSymbolRef(resolver) = self.resolver(ir);
        p.text(" ").symbol_name(name).text(" : ").ty(self.i_func_type(ir));
        p.text(", ").ty(self.resolver_type(ir)).text(" ").symbol_name(resolver);
        let printed = [
            "linkage",
            "visibility_",
            "unnamed_addr",
            "sym_name",
            "i_func_type",
            "resolver_type",
            "resolver",
        ];
        p.attr_dict(self, &printed);
    }
}

impl SymbolUser for IFuncOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let FlatSymbolRef(name) = self.resolver(ir);
        let mut symbol = tables.resolve(ir, *self, self.resolver(ir).to_attr(ir));
        let mut seen = HandleSet::new();
        while let Some(alias) = symbol.and_then(|op| op.cast::<AliasOp>(ir)) {
            symbol = alias.target(ir, tables).filter(|_| seen.insert(*alias));
        }
        let Some(resolver) = symbol.and_then(|op| op.cast::<FuncOp>(ir)) else {
            return Err(wrong_symbol(ir, **self, name, "a function or an alias of one"));
        };
        let is_defined = !resolver.is_declaration(ir)
            && resolver.linkage(ir).linkage != Linkage::AvailableExternally;
        ensure!(is_defined, self, ir, "needs a resolver that this module defines");
        let space = resolver.result_type(ir).and_then(|ty| address_space(ir, ty));
        ensure!(space.is_some(), self, ir, "needs a resolver that returns a pointer");
        Ok(())
    }
}
