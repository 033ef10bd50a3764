//! Writing a whole module, section by section.

use std::collections::BTreeMap;

use regionir::prelude::*;

use super::fragment::{Fragment, IntrinsicDeclaration};
use super::globals::linkage_of;
use super::metadata::Metadata;
use super::module_flags::debug_flags;
use super::problem::{Outcome, refuse, require};
use super::symbols::{Symbols, checked_name};
use super::text::{Name, Quoted, put, quoted, when};
use super::writer::Writer;
use crate::attrs::Linkage;
use crate::ops::*;

/// The text of a verified `module`, in parts.
pub(super) fn export(ir: &Ir, module: ModuleOp) -> Result<Vec<Vec<u8>>> {
    let mut symbols = Symbols::new(ir, module).map_err(|problem| problem.at(ir, *module))?;
    let mut writer = Writer::new(ir, module, &symbols);
    let mut intrinsics = Intrinsics::default();
    let sections = write_sections(&mut writer, &mut intrinsics, module)?;

    // Names rarely clash. Resolving that only afterwards keeps the fragments independent.
    let renamed_structs = writer.types.new_names();
    let overloaded_intrinsics = intrinsics.clashing;
    drop(writer);
    if renamed_structs.is_empty() && overloaded_intrinsics.is_empty() {
        return Ok(sections);
    }
    symbols.renamed_structs = renamed_structs;
    symbols.overloaded_intrinsics = overloaded_intrinsics;
    write_sections(&mut Writer::new(ir, module, &symbols), &mut Intrinsics::default(), module)
}

/// The intrinsics that the fragments call.
#[derive(Default)]
struct Intrinsics {
    /// The declaration of each, by its name.
    declarations: BTreeMap<Vec<u8>, Vec<u8>>,
    /// The names under which intrinsics are called with several signatures.
    clashing: HandleSet<Ident>,
}

impl Intrinsics {
    fn add(&mut self, IntrinsicDeclaration { name, text, given_name }: IntrinsicDeclaration) {
        if self.declarations.get(&name).is_some_and(|earlier| *earlier != text) {
            self.clashing.extend(given_name);
        }
        self.declarations.insert(name, text);
    }
}

fn write_sections<'a>(
    writer: &mut Writer<'a>,
    intrinsics: &mut Intrinsics,
    module: ModuleOp,
) -> Result<Vec<Vec<u8>>> {
    let ir = writer.ir;
    let symbols = writer.symbols;
    let mut header = Vec::new();
    write_target(ir, module, symbols, &mut header).map_err(|problem| problem.at(ir, *module))?;
    let contents = Contents::of(ir, module, symbols)?;

    let mut metadata = Metadata::new(ir, *module);
    let mut code = Vec::new();
    let mut join = |fragment: Fragment, code: &mut Vec<u8>| {
        metadata.add_fragment(&fragment, code)?;
        for declaration in fragment.intrinsics {
            intrinsics.add(declaration);
        }
        Ok(())
    };
    let mut add = |op: Op, code: &mut Vec<u8>, write: &dyn Fn(&mut Writer<'a>) -> Outcome| {
        join(writer.fragment(op, write)?, code)
    };
    for &global in &contents.globals {
        add(*global, &mut code, &|writer| writer.global(global))?;
    }
    let lists = [("llvm.global_ctors", &contents.ctors), ("llvm.global_dtors", &contents.dtors)];
    for (name, entries) in lists.into_iter().filter(|(_, entries)| !entries.is_empty()) {
        add(*module, &mut code, &|writer| writer.structors(name, entries))?;
    }
    for &alias in &contents.aliases {
        add(*alias, &mut code, &|writer| writer.alias(alias))?;
    }
    for &ifunc in &contents.ifuncs {
        add(*ifunc, &mut code, &|writer| writer.ifunc(ifunc))?;
    }
    put!(code, when(!code.is_empty(), "\n"));
    ir.threads().try_for_each(
        &contents.functions,
        || Writer::new(ir, module, symbols),
        |writer, &function| writer.fragment(*function, &|writer| writer.function(function)),
        |fragment| {
            let fragment = fragment?;
            for &ty in &fragment.new_structs {
                writer.types.facts(ty).map_err(|problem| problem.at(ir, *module))?;
            }
            join(fragment, &mut code)
        },
    )?;
    for declaration in intrinsics.declarations.values() {
        put!(code, declaration, "\n\n");
    }

    metadata.write_units(&mut code)?;
    for (name, nodes) in writer.notes(module).map_err(|problem| problem.at(ir, *module))? {
        metadata.write_named(name, nodes, &mut code);
    }
    let implied = if metadata.has_debug_info() { debug_flags(&symbols.triple) } else { Vec::new() };
    let flags = writer.flags(module, &implied).map_err(|problem| problem.at(ir, writer.op))?;
    metadata.write_named("llvm.module.flags", flags, &mut code);

    writer.types.write_definitions(&mut header);
    put!(header, contents.comdats, when(!contents.comdats.is_empty(), "\n"));
    Ok(vec![header, code, metadata.into_text()])
}

/// Writes the data layout, the triple and the module's assembly.
fn write_target(ir: &Ir, module: ModuleOp, symbols: &Symbols, out: &mut Vec<u8>) -> Outcome {
    let layout = &symbols.layout;
    if !layout.text.is_empty() {
        put!(*out, "target datalayout = ", Quoted(layout.text.as_bytes()), "\n");
    }
    if let Some(triple) = symbols.triple.name {
        put!(*out, "target triple = ", quoted(ir, triple), "\n");
    }
    if let Some(attr) = module.attr(ir, "llvm.module_asm") {
        let Some(lines) = Vec::<Ident>::from_attr(ir, attr) else {
            refuse!("'llvm.module_asm' must be an array of strings")
        };
        for line in lines {
            put!(*out, "module asm ", quoted(ir, line), "\n");
        }
    }
    put!(*out, when(!out.is_empty(), "\n"));
    Ok(())
}

/// The ops of a module, by kind.
#[derive(Default)]
struct Contents {
    globals: Vec<GlobalOp>,
    aliases: Vec<AliasOp>,
    ifuncs: Vec<IFuncOp>,
    functions: Vec<FuncOp>,
    ctors: Vec<(Op, Structor)>,
    dtors: Vec<(Op, Structor)>,
    /// The definitions of the comdats.
    comdats: Vec<u8>,
    comdat_names: HandleSet<Ident>,
}

impl Contents {
    fn of(ir: &Ir, module: ModuleOp, symbols: &Symbols) -> Result<Self> {
        let mut contents = Self::default();
        let mut add = |op: Op| contents.add(ir, op, symbols).map_err(|problem| problem.at(ir, op));
        for op in module.body(ir).ops(ir) {
            match op.cast::<ComdatOp>(ir) {
                Some(comdat) => comdat.body(ir).ops(ir).try_for_each(&mut add)?,
                None => add(op)?,
            }
        }
        Ok(contents)
    }

    fn add(&mut self, ir: &Ir, op: Op, symbols: &Symbols) -> Outcome {
        if let Some(function) = op.cast(ir) {
            self.functions.push(function);
        } else if let Some(global) = op.cast(ir) {
            self.globals.push(global);
        } else if let Some(alias) = op.cast(ir) {
            self.aliases.push(alias);
        } else if let Some(ifunc) = op.cast(ir) {
            self.ifuncs.push(ifunc);
        } else if let Some(ctors) = op.cast::<GlobalCtorsOp>(ir) {
            self.ctors.extend(ctors.entries(ir).into_iter().map(|entry| (op, entry)));
        } else if let Some(dtors) = op.cast::<GlobalDtorsOp>(ir) {
            self.dtors.extend(dtors.entries(ir).into_iter().map(|entry| (op, entry)));
        } else if let Some(selector) = op.cast::<ComdatSelectorOp>(ir) {
            let name = selector.sym_name(ir);
            require!(self.comdat_names.insert(name.0), "another comdat has this name");
            let leader = symbols.get(ir, name.0);
            let is_private = leader.is_ok_and(|op| linkage_of(ir, op) == Linkage::Private);
            require!(
                !is_private || !symbols.triple.uses_coff,
                "in COFF, a comdat must not have the name of a private symbol"
            );
            put!(self.comdats, "$", Name(checked_name(ir, name)?), " = comdat ");
            put!(self.comdats, selector.comdat(ir).keyword(), "\n");
        } else {
            let is_metadata = op.is::<ModuleFlagsOp>(ir) || op.is::<LinkerOptionsOp>(ir);
            require!(is_metadata, "LLVM IR has no such op in a module");
        }
        Ok(())
    }
}
