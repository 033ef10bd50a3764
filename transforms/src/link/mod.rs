//! Merging modules, and resolving the symbols that one declares and another defines.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::link;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let program = ir.parse(
//!     "func.func private @f()  func.func @main() { call @f() : () -> ()  return }",
//! )?;
//! let library = ir.parse("func.func @f() { return }")?;
//! link::module(&mut ir, program, library)?;
//! assert_eq!(program.body(&ir).ops(&ir).count(), 2);
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! A *module* here is any symbol table with one block. A symbol is a *declaration* if it is a
//! [`Function`](regionir_ir::interfaces::Function) without a body, or if its
//! [`Linkable`](regionir_ir::interfaces::Linkable) interface says so. Any other is a *definition*.
//!
//! | Symbols of one name | Result |
//! |---|---|
//! | Declarations, and a definition that is not private | The definition stays. |
//! | Only declarations | The first stays. Their attributes must be equal. |
//! | A private definition, and any other symbol | The private one is renamed, with its references. Of several private definitions alone, the first keeps the name. |
//! | Symbol tables that are not private | They are linked in the same way. |
//! | Other definitions that are not private | An error. |
//!
//! Ops that are not symbols are appended in order. The attributes and resources of the modules are
//! united, and must agree where they have the same name.

mod merge;
mod plan;
mod references;
mod symbol;

use regionir_ir::{HandleSet, Ir, Mapping, Op, Result, Traits};

use self::plan::Plan;
use crate::rename;

/// A module to be linked into another.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A module of the destination's `Ir`. Its ops are moved and keep their handles, and the module
    /// is erased.
    Move(Op),
    /// A module of another `Ir`, which may have another context. It is
    /// [imported](Ir::try_import).
    Copy(&'a Ir, Op),
}

/// Moves the contents of `source` into `destination`, and erases `source`.
///
/// It takes time linear in both modules, so link many modules with one call of [`modules`], which
/// also lists the errors and panics.
#[doc(alias = "mergeSymbolsInto", alias = "linkModules")]
#[track_caller]
pub fn module(ir: &mut Ir, destination: impl Into<Op>, source: impl Into<Op>) -> Result<()> {
    modules(ir, destination, [Source::Move(source.into())])
}

/// Links all `sources` into `destination`, in time linear in their total size. The result is not
/// verified.
///
/// # Errors
///
/// Nothing has changed after an error. Its [`op`](regionir_ir::Diagnostic::op) is not in `ir` if
/// that op came from a [`Source::Copy`].
///
/// - If two definitions that are not private have the same name.
/// - If a declaration has another op name or type than the symbol that it is linked with.
/// - If two declarations of an undefined symbol differ in an attribute.
/// - If two modules have different op names or operands, or different values for an attribute or a resource.
/// - If a source's block has arguments, or its terminator differs from the destination's.
/// - If a symbol must be renamed, but a reference to it [cannot be rewritten](rename::symbol).
/// - If a source [cannot be imported](Ir::try_import).
///
/// # Panics
///
/// - If a module is not a symbol table with one block.
/// - If a module of `ir` is given twice, or is nested in another of the modules.
#[track_caller]
pub fn modules<'a>(
    ir: &mut Ir,
    destination: impl Into<Op>,
    sources: impl IntoIterator<Item = Source<'a>>,
) -> Result<()> {
    let destination = destination.into();
    let sources: Vec<Source<'a>> = sources.into_iter().collect();
    check_modules(ir, destination, &sources);

    ir.transaction(|ir| {
        let mut modules = vec![destination];
        // With one mapping, sources that share a distinct attribute still do afterwards.
        let mut mapping = Mapping::new();
        for source in sources {
            modules.push(match source {
                Source::Move(module) => module,
                Source::Copy(other, module) => ir.try_import(other, module, &mut mapping)?,
            });
            mapping.forget_ops();
        }

        // All names are chosen first, so that each module is walked for renaming only once.
        let plan = Plan::new(ir, &modules)?;
        for (&module, new_names) in modules.iter().zip(plan.new_names) {
            rename::symbols(ir, module, new_names)?;
        }
        for symbols in &plan.resolved {
            merge::resolve_declarations(ir, symbols)?;
        }
        for tables in &plan.merged_tables {
            merge::tables(ir, tables)?;
        }
        Ok(())
    })
}

#[track_caller]
fn check_modules(ir: &Ir, destination: Op, sources: &[Source<'_>]) {
    let mut own_modules = HandleSet::new();
    for &source in [Source::Move(destination)].iter().chain(sources) {
        let (owner, module) = match source {
            Source::Move(module) => {
                assert!(own_modules.insert(module), "a module cannot be linked with itself");
                (ir, module)
            }
            Source::Copy(owner, module) => (owner, module),
        };
        assert!(
            module.might_have(owner, Traits::SYMBOL_TABLE) && symbol::body(owner, module).is_some(),
            "'{}' cannot be linked: it is not a symbol table with one block",
            module.name(owner)
        );
    }
    let mut ancestors = own_modules.iter().flat_map(|module| module.ancestors(ir));
    assert!(
        !ancestors.any(|ancestor| own_modules.contains(ancestor)),
        "a module cannot be linked with one that encloses it"
    );
}
