//! Ops that describe a whole module.

use regionir::prelude::*;

use super::checks::{check_module_level, wrong_symbol};
use super::function::FuncOp;
use crate::attrs::{ModuleFlagAttr, ZeroAttr};

/// An entry of a [`GlobalCtorsOp`] or a [`GlobalDtorsOp`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structor {
    /// The name of the function to run.
    pub function: Ident,
    /// Constructors run in increasing order of priority, and destructors in decreasing order.
    pub priority: i32,
    /// A symbol. If the linker discards that symbol, the function does not run.
    pub data: Option<Ident>,
}

/// Declares a list of constructors or destructors, from its name, its format and its first field.
macro_rules! structor_list {
    ($(#[$doc:meta])* $name:ident $text:tt $format:tt $functions:ident $key:ident) => {
        $(#[$doc])*
        ///
        /// Its builder takes a slice of [`Structor`]s.
        #[op($text, no_builder, verify = Self::check, implements(SymbolUser), format = $format)]
        pub struct $name {
            $functions: Vec<FlatSymbolRef>,
            /// An `i32` for each function.
            priorities: Vec<Attr>,
            /// A symbol or `#llvm.zero` for each function.
            data: Vec<Attr>,
        }

        impl BuildArgs<$name> for &[Structor] {
            fn fill(self, ir: &Ir, state: &mut OperationState) {
                let functions = self.iter().map(|entry| FlatSymbolRef(entry.function));
                let priorities = self.iter().map(|entry| entry.priority.to_attr(ir));
                let data = self.iter().map(|entry| data_attr(ir, entry.data));
                state.set_property(ir, $name::$key, Vec::from_iter(functions));
                state.set_property(ir, $name::PRIORITIES, Vec::from_iter(priorities));
                state.set_property(ir, $name::DATA, Vec::from_iter(data));
            }
        }

        impl $name {
            /// Its entries, in order.
            pub fn entries(self, ir: &Ir) -> Vec<Structor> {
                decode(ir, &self.$functions(ir), &self.priorities(ir), &self.data(ir))
                    .unwrap_or_default()
            }

            fn check(self, ir: &Ir) -> Result<()> {
                let entries = decode(ir, &self.$functions(ir), &self.priorities(ir), &self.data(ir));
                entries.map(drop).map_err(|problem| self.error(ir, problem))
            }
        }

        impl SymbolUser for $name {
            fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
                check_defined(ir, **self, &self.$functions(ir), tables)
            }
        }
    };
}

structor_list! {
    /// The functions that run when the module is loaded.
    GlobalCtorsOp "llvm.mlir.global_ctors"
    "`ctors` `=` qualified($ctors) `,` `priorities` `=` qualified($priorities) `,`
     `data` `=` qualified($data) attr-dict"
    ctors CTORS
}

structor_list! {
    /// The functions that run when the module is unloaded.
    GlobalDtorsOp "llvm.mlir.global_dtors"
    "`dtors` `=` qualified($dtors) `,` `priorities` `=` qualified($priorities) `,`
     `data` `=` qualified($data) attr-dict"
    dtors DTORS
}

fn data_attr(ctx: &Context, data: Option<Ident>) -> Attr {
    data.map_or_else(|| ZeroAttr.to_attr(ctx), |name| FlatSymbolRef(name).to_attr(ctx))
}

/// The entries that three parallel arrays hold, or what is wrong with the arrays.
fn decode(
    ctx: &Context,
    functions: &[FlatSymbolRef],
    priorities: &[Attr],
    data: &[Attr],
) -> std::result::Result<Vec<Structor>, &'static str> {
    if priorities.len() != functions.len() || data.len() != functions.len() {
        return Err("needs one priority and one item of data for each function");
    }
    let mut entries = Vec::new();
    for ((&FlatSymbolRef(function), &priority), &item) in functions.iter().zip(priorities).zip(data)
    {
        let priority = i32::from_attr(ctx, priority).ok_or("needs an i32 as each priority")?;
        let data = FlatSymbolRef::from_attr(ctx, item).map(|FlatSymbolRef(name)| name);
        if item != data_attr(ctx, data) {
            return Err("needs a symbol or '#llvm.zero' as each item of data");
        }
        entries.push(Structor { function, priority, data });
    }
    Ok(entries)
}

fn check_defined(
    ir: &Ir,
    user: Op,
    functions: &[FlatSymbolRef],
    tables: &mut SymbolTables,
) -> Result<()> {
    for reference @ &FlatSymbolRef(name) in functions {
        let function = tables.resolve(ir, user, reference.to_attr(ir)).and_then(|op| op.cast(ir));
        if function.is_none_or(|function: FuncOp| function.is_declaration(ir)) {
            return Err(wrong_symbol(ir, user, name, "an 'llvm.func' with a body"));
        }
    }
    Ok(())
}

/// Options that the object file passes to the linker.
#[op("llvm.linker_options", verify = Self::check, format = "qualified($options) attr-dict")]
pub struct LinkerOptionsOp {
    options: Vec<Ident>,
}

impl LinkerOptionsOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_module_level(ir, *self)
    }
}

/// Facts about the module, each with a rule for merging it when modules are linked.
#[op("llvm.module_flags", verify = Self::check, format = "qualified($flags) attr-dict")]
pub struct ModuleFlagsOp {
    flags: Vec<AttrOf<ModuleFlagAttr>>,
}

impl ModuleFlagsOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_module_level(ir, *self)
    }
}
