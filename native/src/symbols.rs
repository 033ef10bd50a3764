//! The functions, globals and aliases of a module.

use regionir::prelude::*;
use regionir_llvm::{
    self as llvm, AliasOp, FuncOp, GlobalCtorsOp, GlobalDtorsOp, GlobalOp, Linkage, Structor,
};

use crate::contents::SymbolId;
use crate::refusal::{Attempt, Refusal, invalid, unsupported};

/// Who sees a symbol, and which definition wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Local,
    Global,
    /// A definition that another can replace, or a declaration that can stay undefined.
    Weak,
    Common,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Function,
    Constant,
    Variable,
    ThreadLocal,
}

#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    /// The name for the linker.
    pub(crate) name: Vec<u8>,
    /// The op that declares the symbol, or else the first one that needs it.
    pub(crate) op: Op,
    pub(crate) class: Class,
    pub(crate) binding: Binding,
    pub(crate) visibility: llvm::Visibility,
    pub(crate) section: Option<Vec<u8>>,
    /// Whether `op` declares it.
    pub(crate) is_declared: bool,
    pub(crate) is_defined: bool,
}

impl Symbol {
    /// A function that the compiled code of `user` needs, and the module does not declare.
    pub(crate) fn implied(name: &str, user: Op) -> Self {
        Self {
            name: name.into(),
            op: user,
            class: Class::Function,
            binding: Binding::Global,
            visibility: llvm::Visibility::Default,
            section: None,
            is_declared: false,
            is_defined: false,
        }
    }
}

/// A function that runs before or after the program. Lower priorities are nearer to the outside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hook {
    pub(crate) function: SymbolId,
    pub(crate) priority: u32,
}

#[derive(Default)]
pub(crate) struct Symbols {
    pub(crate) list: Vec<Symbol>,
    ids: HandleMap<Ident, SymbolId>,
    /// In order of priority.
    pub(crate) constructors: Vec<Hook>,
    /// In order of priority, which is the reverse of the order in which they run.
    pub(crate) destructors: Vec<Hook>,
}

impl Symbols {
    pub(crate) fn of(ir: &Ir, module: ModuleOp) -> Result<Self> {
        let mut symbols = Self::default();
        for op in module.body(ir).ops(ir) {
            let symbol = describe(ir, op).map_err(|refusal| refusal.at(ir, op))?;
            if let (Some(symbol), Some(name)) = (symbol, op.symbol_name(ir)) {
                symbols.ids.insert(name, symbols.list.len());
                symbols.list.push(symbol);
            }
        }
        for op in module.body(ir).ops(ir) {
            let locate = |refusal: Refusal| refusal.at(ir, op);
            if let Some(list) = op.cast::<GlobalCtorsOp>(ir) {
                let hooks = symbols.hooks(ir, list.entries(ir)).map_err(locate)?;
                symbols.constructors.extend(hooks);
            } else if let Some(list) = op.cast::<GlobalDtorsOp>(ir) {
                let hooks = symbols.hooks(ir, list.entries(ir)).map_err(locate)?;
                symbols.destructors.extend(hooks);
            }
        }
        symbols.constructors.sort_by_key(|hook| hook.priority);
        symbols.destructors.sort_by_key(|hook| hook.priority);
        Ok(symbols)
    }

    fn hooks(&self, ctx: &Context, entries: Vec<Structor>) -> Attempt<Vec<Hook>> {
        let hook = |entry: Structor| {
            Ok(Hook { function: self.id(ctx, entry.function)?, priority: entry.priority as u32 })
        };
        entries.into_iter().map(hook).collect()
    }

    pub(crate) fn id(&self, ctx: &Context, name: Ident) -> Attempt<SymbolId> {
        match self.ids.get(name) {
            Some(&id) => Ok(id),
            None => invalid(format_args!("'@{}' has no address", name.display(ctx))),
        }
    }

    /// The function of this name, if the module has one.
    pub(crate) fn function(&self, ir: &Ir, name: Ident) -> Option<FuncOp> {
        self.list[*self.ids.get(name)?].op.cast(ir)
    }
}

/// The symbol that `op` declares, or `None` if `op` adds nothing to the machine code.
fn describe(ir: &Ir, op: Op) -> Attempt<Option<Symbol>> {
    let symbol = |class, linkage, visibility, section: Option<Ident>, has_body: bool| {
        let name = op.symbol_name(ir).map_or(&[][..], |name| name.as_bytes(ir));
        // Intrinsics, and lists for LLVM itself such as `llvm.used`.
        if name.starts_with(b"llvm.") {
            return Ok(None);
        }
        let section = section.map(|section| section.as_bytes(ir).to_vec());
        if name.contains(&0) || section.as_ref().is_some_and(|section| section.contains(&0)) {
            return invalid("the name of a symbol or a section must not hold a zero byte");
        }
        // This prefix asks for no decoration of the name.
        let name = name.strip_prefix(b"\x01").unwrap_or(name).to_vec();
        let binding = binding(linkage)?;
        let is_defined = has_body && linkage != Linkage::AvailableExternally;
        Ok(Some(Symbol {
            name,
            op,
            class,
            binding,
            visibility,
            section,
            is_declared: true,
            is_defined,
        }))
    };

    if let Some(function) = op.cast::<FuncOp>(ir) {
        let linkage = function.linkage(ir).linkage;
        let visibility = function.linker_visibility(ir);
        let has_body = !function.is_declaration(ir);
        symbol(Class::Function, linkage, visibility, function.section(ir), has_body)
    } else if let Some(global) = op.cast::<GlobalOp>(ir) {
        let class = match (global.thread_local(ir), global.constant(ir)) {
            (true, _) => Class::ThreadLocal,
            (false, true) => Class::Constant,
            (false, false) => Class::Variable,
        };
        let linkage = global.linkage(ir).linkage;
        // Only a global that another module can define is a declaration for lack of a value.
        let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        let has_body = !is_external || !global.is_declaration(ir);
        symbol(class, linkage, global.linker_visibility(ir), global.section(ir), has_body)
    } else if let Some(alias) = op.cast::<AliasOp>(ir) {
        let class = if alias.thread_local(ir) { Class::ThreadLocal } else { Class::Variable };
        symbol(class, alias.linkage(ir).linkage, alias.linker_visibility(ir), None, true)
    } else {
        match op.name(ir) {
            "llvm.mlir.global_ctors" | "llvm.mlir.global_dtors" => Ok(None),
            "llvm.comdat" | "llvm.module_flags" | "llvm.linker_options" => Ok(None),
            "llvm.mlir.ifunc" => unsupported("indirect functions"),
            _ => invalid("only functions, globals and aliases can lie directly in the module"),
        }
    }
}

fn binding(linkage: Linkage) -> Attempt<Binding> {
    Ok(match linkage {
        Linkage::Internal | Linkage::Private => Binding::Local,
        Linkage::External | Linkage::AvailableExternally => Binding::Global,
        Linkage::Common => Binding::Common,
        Linkage::Appending => return unsupported("'appending' linkage"),
        Linkage::Linkonce | Linkage::LinkonceOdr => Binding::Weak,
        Linkage::Weak | Linkage::WeakOdr | Linkage::ExternWeak => Binding::Weak,
    })
}
