//! Global variables, aliases, ifuncs, and the lists of constructors.

use regionir::SymbolRef;
use regionir::prelude::*;

use super::constants::Constant;
use super::function_attrs::FunctionAttrs;
use super::problem::{Outcome, alignment, refuse, require};
use super::symbols::{RESERVED, checked_name, is_declared_only};
use super::text::{AddressSpace, Clause, Name, Piece, comma, put, quoted, when};
use super::types::ADDRESS_SPACE_LIMIT;
use super::writer::Writer;
use crate::attrs::{Linkage, LinkageAttr, UnnamedAddr, Visibility};
use crate::ops::constraints::address_space;
use crate::ops::*;
use crate::types::{ArrayType, FunctionType, StructType};

/// The keywords that tell the linker about a symbol, each before a space.
pub(super) struct Linking {
    linkage: Linkage,
    is_dso_local: bool,
    visibility: Visibility,
}

impl Linking {
    pub(super) fn of(ir: &Ir, symbol: Op) -> Self {
        let visibility = symbol.attr(ir, "visibility_");
        let visibility = visibility.and_then(|attr| Visibility::from_attr(ir, attr));
        Self {
            linkage: linkage_of(ir, symbol),
            is_dso_local: symbol.attr(ir, "dso_local").is_some(),
            visibility: visibility.unwrap_or(Visibility::Default),
        }
    }
}

impl Piece for Linking {
    fn append(&self, out: &mut Vec<u8>) {
        if self.linkage != Linkage::External {
            put!(*out, self.linkage.keyword(), " ");
        }
        // No other module sees a local symbol, and LLVM refuses a visibility for it.
        if !self.linkage.is_local() {
            put!(*out, when(self.is_dso_local, "dso_local "), self.visibility.keyword());
            put!(*out, when(self.visibility != Visibility::Default, " "));
        }
    }
}

impl Piece for UnnamedAddr {
    fn append(&self, out: &mut Vec<u8>) {
        put!(*out, self.keyword(), when(*self != Self::None, " "));
    }
}

pub(super) fn linkage_of(ir: &Ir, symbol: Op) -> Linkage {
    let attr = symbol.attr(ir, "linkage").and_then(|attr| attr.downcast::<LinkageAttr>(ir));
    attr.unwrap_or_default().linkage
}

/// The name of an alias or an ifunc.
fn unreserved_name(ctx: &Context, name: SymbolName) -> Outcome<Name<'_>> {
    let name = checked_name(ctx, name)?;
    require!(!name.starts_with(RESERVED), "LLVM reserves the names that start with 'llvm.'");
    Ok(Name(name))
}

impl Writer<'_> {
    pub(super) fn global(&mut self, global: GlobalOp) -> Outcome {
        let ir = self.ir;
        let name = checked_name(ir, global.sym_name(ir))?;
        let ty = global.global_type(ir);
        let linkage = global.linkage(ir).linkage;
        let facts = self.types.facts(ty)?;
        let fits = (facts.is_value || ty.is::<StructType>(ir))
            && !facts.is_scalable
            && !facts.is_local_only;
        require!(fits, "a global cannot have the type '{}'", ty.display(ir));
        let space = global.addr_space(ir).unsigned_abs();
        require!(space < ADDRESS_SPACE_LIMIT, "the address space {space} is not below 2^24");
        let initializer = self.initializer(global)?;
        if name.starts_with(RESERVED) {
            check_special(ir, global, name, initializer.as_ref())?;
        }
        if linkage == Linkage::Common {
            let is_zero = initializer.as_ref().is_some_and(Constant::is_zero);
            let is_plain = is_zero && !global.constant(ir) && global.comdat(ir).is_none();
            require!(is_plain, "a 'common' global must be zero, writable and in no comdat");
        }

        let is_external = initializer.is_none() && linkage == Linkage::External;
        put!(self.out, "@", Name(name), " = ", when(is_external, "external "));
        put!(self.out, Linking::of(ir, *global), when(global.thread_local(ir), "thread_local "));
        put!(self.out, global.unnamed_addr(ir));
        if space != 0 {
            put!(self.out, "addrspace(", space, ") ");
        }
        put!(self.out, when(global.externally_initialized(ir), "externally_initialized "));
        put!(self.out, if global.constant(ir) { "constant " } else { "global " });
        put!(self.out, self.types.text(ty)?);
        if let Some(initializer) = &initializer {
            put!(self.out, " ");
            self.constant(initializer, ty)?;
        }
        put!(self.out, Clause(", section ", global.section(ir).map(|name| quoted(ir, name))));
        let is_elsewhere = initializer.is_none() || linkage == Linkage::AvailableExternally;
        self.comdat(", ", global.comdat(ir), is_elsewhere)?;
        put!(self.out, Clause(", align ", alignment(global.alignment(ir))?));
        for expression in global.dbg_exprs(ir).unwrap_or_default() {
            self.refer_to(", !dbg ", expression.attr());
        }
        let attrs = global.target_specific_attrs(ir).unwrap_or_default();
        put!(self.out, FunctionAttrs::of_list(ir, &attrs, &[])?, "\n");
        Ok(())
    }

    /// The initial value of `global`, unless it is only declared.
    fn initializer(&mut self, global: GlobalOp) -> Outcome<Option<Constant>> {
        let ir = self.ir;
        if is_declared_only(ir, global) {
            return Ok(None);
        }
        self.types.sized(global.global_type(ir))?;
        Ok(Some(match (global.value(ir), global.initializer_value(ir)) {
            (Some(value), _) => self.reader.read(value, global.global_type(ir))?,
            (None, Some(value)) => self.evaluate_initializer(value)?,
            (None, None) if global.linkage(ir).linkage == Linkage::Common => Constant::Zero,
            (None, None) => Constant::Undef,
        }))
    }

    /// Writes `prefix` and the comdat, if there is one. `is_elsewhere` says that another module
    /// defines the symbol.
    pub(super) fn comdat(
        &mut self,
        prefix: &str,
        comdat: Option<SymbolRef>,
        is_elsewhere: bool,
    ) -> Outcome {
        let ir = self.ir;
        let path = comdat.and_then(|SymbolRef(reference)| reference.as_symbol_ref(ir));
        let Some(name) = path.and_then(<[Ident]>::last) else { return Ok(()) };
        require!(!is_elsewhere, "a symbol that another module defines cannot be in a comdat");
        put!(self.out, prefix, "comdat($", Name(name.as_bytes(ir)), ")");
        Ok(())
    }

    /// Writes the address of the symbol `name`, with its type.
    pub(super) fn typed_address(&mut self, name: Ident) -> Outcome {
        let space = self.symbols.address_space(self.ir, name)?;
        put!(self.out, "ptr", AddressSpace(space), " @", Name(name.as_bytes(self.ir)));
        Ok(())
    }

    pub(super) fn alias(&mut self, alias: AliasOp) -> Outcome {
        let ir = self.ir;
        let aliasee = alias.aliasee(ir).expect("the alias was verified");
        let constant = self.evaluate_initializer(aliasee)?;
        let is_address = matches!(constant, Constant::Address(_) | Constant::Expression { .. });
        require!(is_address, "an alias must be computed from the address of a symbol");
        self.check_alias(alias)?;
        put!(self.out, "@", unreserved_name(ir, alias.sym_name(ir))?, " = ");
        put!(self.out, Linking::of(ir, *alias), when(alias.thread_local(ir), "thread_local "));
        put!(self.out, alias.unnamed_addr(ir), "alias ", self.types.text(alias.alias_type(ir))?);
        put!(self.out, ", ", self.types.text(aliasee.ty(ir))?, " ");
        self.constant(&constant, aliasee.ty(ir))?;
        put!(self.out, "\n");
        Ok(())
    }

    /// Checks that `start` leads, through other aliases, to a definition.
    fn check_alias(&mut self, start: AliasOp) -> Outcome {
        let ir = self.ir;
        let is_elsewhere = |symbol: Op| linkage_of(ir, symbol) == Linkage::AvailableExternally;
        let mut chain = HandleSet::new();
        let mut next = Some(start);
        while let Some(alias) = next.filter(|alias| !self.sound_aliases.contains(**alias)) {
            require!(chain.insert(*alias), "aliases refer to each other in a cycle");
            let target = self.symbols.get(ir, aliased_symbol(ir, alias)?)?;
            let is_declared = target.cast::<FuncOp>(ir).is_some_and(|op| op.is_declaration(ir))
                || target.cast(ir).is_some_and(|global| is_declared_only(ir, global));
            require!(!is_declared, "an alias must refer to a definition");
            let is_direct = alias.aliasee(ir).is_some_and(|value| value.constant(ir).is_some());
            require!(
                is_elsewhere(*alias) == is_elsewhere(target)
                    && (is_direct || !is_elsewhere(target)),
                "an 'available_externally' alias must name such a symbol, and no other alias can"
            );
            next = target.cast(ir);
            let is_weak = next.is_some() && linkage_of(ir, target).is_interposable();
            require!(!is_weak, "an alias cannot refer to an alias that the linker may replace");
        }
        self.sound_aliases.extend(chain);
        Ok(())
    }

    pub(super) fn ifunc(&mut self, ifunc: IFuncOp) -> Outcome {
        let ir = self.ir;
        let FlatSymbolRef(resolver) = ifunc.resolver(ir);
        require!(ifunc.i_func_type(ir).is::<FunctionType>(ir), "its type must be a function type");
        let space = self.symbols.layout.program_space;
        let is_code = address_space(ir, ifunc.resolver_type(ir)) == Some(space)
            && self.symbols.address_space(ir, resolver)? == space;
        require!(is_code, "code is in address space {space}");
        put!(self.out, "@", unreserved_name(ir, ifunc.sym_name(ir))?, " = ");
        put!(self.out, Linking::of(ir, *ifunc), ifunc.unnamed_addr(ir), "ifunc ");
        put!(self.out, self.types.text(ifunc.i_func_type(ir))?, ", ");
        self.typed_address(resolver)?;
        put!(self.out, "\n");
        Ok(())
    }

    /// Writes the global `name`, which lists the `entries`. Each comes with the op that has it.
    pub(super) fn structors(&mut self, name: &str, entries: &[(Op, Structor)]) -> Outcome {
        let mut ty = Vec::new();
        put!(ty, "{ i32, ptr", AddressSpace(self.symbols.layout.program_space), ", ptr }");
        put!(self.out, "@", name, " = appending global [", entries.len(), " x ", ty, "] [");
        for (index, &(op, entry)) in entries.iter().enumerate() {
            self.op = op;
            put!(self.out, comma(index), ty, " { i32 ", entry.priority, ", ");
            self.typed_address(entry.function)?;
            put!(self.out, ", ");
            match entry.data {
                Some(data) => {
                    let space = self.symbols.address_space(self.ir, data)?;
                    require!(space == 0, "the data of an entry must be in address space 0");
                    self.typed_address(data)?;
                }
                None => put!(self.out, "ptr null"),
            }
            put!(self.out, " }");
        }
        put!(self.out, "]\n");
        Ok(())
    }
}

/// The one symbol that the region of `alias` computes its address from.
fn aliased_symbol(ir: &Ir, alias: AliasOp) -> Outcome<Ident> {
    let mut names = HandleSet::new();
    let mut seen = HandleSet::new();
    let mut pending = Vec::from_iter(alias.aliasee(ir));
    while let Some(value) = pending.pop() {
        let Some(op) = value.defining_op(ir).filter(|&op| seen.insert(op)) else { continue };
        let names_code = op.is::<BlockAddressOp>(ir) || op.is::<DSOLocalEquivalentOp>(ir);
        require!(!names_code, "an alias must be computed from the address of a symbol");
        names.extend(op.cast::<AddressOfOp>(ir).map(|address| address.global_name(ir).0));
        pending.extend(op.operands(ir));
    }
    match names.to_vec()[..] {
        [name] => Ok(name),
        _ => refuse!("an alias must be computed from the address of exactly one symbol"),
    }
}

/// Checks a global whose `name` starts with `llvm.`.
fn check_special(ir: &Ir, global: GlobalOp, name: &[u8], value: Option<&Constant>) -> Outcome {
    match &name[RESERVED.len()..] {
        b"used" | b"compiler.used" => {
            let array = global.global_type(ir).downcast::<ArrayType>(ir);
            let has_pointers = array.is_some_and(|ty| address_space(ir, ty.element_type).is_some());
            let is_address = |member: &Constant| match member {
                Constant::Expression { text, depth } => {
                    *depth == 1 && text.starts_with(b"addrspacecast (") && text.contains(&b'@')
                }
                other => matches!(other, Constant::Address(_)),
            };
            let lists_symbols =
                matches!(value, Some(Constant::Members(members)) if members.iter().all(is_address));
            require!(
                has_pointers && lists_symbols && global.linkage(ir).linkage == Linkage::Appending,
                "it must be an 'appending' array of the addresses of symbols"
            );
        }
        b"global.annotations" | b"embedded.module" | b"embedded.object" | b"cmdline" => {}
        _ => refuse!("LLVM reserves the names that start with 'llvm.'"),
    }
    Ok(())
}
