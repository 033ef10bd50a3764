//! A compiled module, before it is loaded or written.

use std::collections::HashMap;

use regionir::prelude::*;

use crate::contents::{Contents, Reference, Relocation, SymbolId};
use crate::refusal::Refusal;
use crate::symbols::{Binding, Class, Symbol, Symbols};

pub(crate) enum Body<Target = SymbolId> {
    /// Another module or a library defines the symbol.
    External,
    Defined(Contents<Target>),
    /// The address of another symbol, plus an offset.
    Alias(SymbolId, i64),
}

/// The module's symbols come first, and then those that its code implies.
pub(crate) struct Program {
    pub(crate) symbols: Symbols,
    /// One for each symbol. No alias leads to another alias.
    pub(crate) bodies: Vec<Body>,
    /// The symbols that a name in a relocation stands for.
    linkable: HashMap<Vec<u8>, SymbolId>,
    routines: HashMap<String, SymbolId>,
}

impl Program {
    /// `bodies` has one for each of `symbols`.
    pub(crate) fn link(ir: &Ir, symbols: Symbols, bodies: Vec<Body<Reference>>) -> Result<Self> {
        let mut linkable = HashMap::new();
        for (id, symbol) in symbols.list.iter().enumerate() {
            if symbol.binding != Binding::Local
                && linkable.insert(symbol.name.clone(), id).is_some()
            {
                let problem = "another symbol has the same name for the linker";
                return Err(Refusal::Invalid(problem.into()).at(ir, symbol.op));
            }
        }
        let externals = bodies.iter().map(|_| Body::External).collect();
        let mut program = Self { symbols, bodies: externals, linkable, routines: HashMap::new() };
        for (id, body) in bodies.into_iter().enumerate() {
            match body {
                Body::External => {}
                Body::Defined(contents) => program.define(id, contents),
                Body::Alias(target, offset) => program.bodies[id] = Body::Alias(target, offset),
            }
        }
        program.shorten_aliases(ir)?;
        Ok(program)
    }

    pub(crate) fn define(&mut self, id: SymbolId, contents: Contents) {
        let Contents { bytes, size, alignment, relocations } = contents;
        let user = self.symbols.list[id].op;
        let resolve = |Relocation { offset, encoding, target, addend }| Relocation {
            offset,
            encoding,
            target: self.resolve(target, user),
            addend,
        };
        let relocations = relocations.into_iter().map(resolve).collect();
        self.bodies[id] = Body::Defined(Contents { bytes, size, alignment, relocations });
    }

    fn resolve(&mut self, reference: Reference, user: Op) -> SymbolId {
        let next = self.bodies.len();
        let (id, symbol, body) = match reference {
            Reference::Symbol(id) => return id,
            Reference::Library(name) => {
                let id = *self.linkable.entry(name.into()).or_insert(next);
                (id, Symbol::implied(name, user), Body::External)
            }
            Reference::Routine(routine) => {
                let symbol = Symbol::implied(&routine.name, user);
                let symbol = Symbol { binding: Binding::Local, is_defined: true, ..symbol };
                let id = *self.routines.entry(routine.name).or_insert(next);
                (id, symbol, Body::Defined(Contents::code(routine.code, Vec::new())))
            }
        };
        if id == next {
            self.symbols.list.push(symbol);
            self.bodies.push(body);
        }
        id
    }

    fn shorten_aliases(&mut self, ir: &Ir) -> Result<()> {
        for start in 0..self.bodies.len() {
            let mut chain = Vec::new();
            let mut end = start;
            while let Body::Alias(target, offset) = self.bodies[end]
                && chain.len() <= self.bodies.len()
            {
                chain.push((end, offset));
                end = target;
            }
            let is_thread_local = |id: SymbolId| self.symbols.list[id].class == Class::ThreadLocal;
            let is_valid = matches!(self.bodies[end], Body::Defined(_))
                && is_thread_local(start) == is_thread_local(end);
            if !chain.is_empty() && !is_valid {
                let problem = "it must lead to a definition, and be thread-local only if that is";
                return Err(Refusal::Invalid(problem.into()).at(ir, self.symbols.list[start].op));
            }
            let mut total = 0_i64;
            for (alias, offset) in chain.into_iter().rev() {
                total = total.wrapping_add(offset);
                self.bodies[alias] = Body::Alias(end, total);
            }
        }
        Ok(())
    }

    /// The symbols that have bytes of their own.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = (SymbolId, &Contents<SymbolId>)> {
        self.bodies.iter().enumerate().filter_map(|(id, body)| match body {
            Body::Defined(contents) => Some((id, contents)),
            _ => None,
        })
    }

    /// The symbols that are used here and defined elsewhere, in order.
    pub(crate) fn imports(&self) -> Vec<SymbolId> {
        let relocations = self.definitions().flat_map(|(_, contents)| &contents.relocations);
        let hooks = self.symbols.constructors.iter().chain(&self.symbols.destructors);
        let used = relocations.map(|relocation| relocation.target);
        let used = used.chain(hooks.map(|hook| hook.function));
        let mut imports =
            Vec::from_iter(used.filter(|&id| matches!(self.bodies[id], Body::External)));
        imports.sort_unstable();
        imports.dedup();
        imports
    }
}
