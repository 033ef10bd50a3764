//! Loading functions on demand.

use std::fmt;

use regionir::{
    Diagnostic, HandleMap, HandleSet, Ir, ModuleOp, Op, ParseOptions, Result, SymbolTables,
};

use super::file::{File, first_error};
use super::ops::{Bodies, Body, clear_regions};

/// A module whose functions are read only when they are asked for.
///
/// Opening a file creates the module and each symbol in it, with their attributes. The regions of a
/// function, or of any other isolated symbol, stay empty until it is [loaded](Self::load). An
/// unloaded function therefore looks like a declaration: do not verify, transform or write the
/// module before [`load_all`](Self::load_all) or [`erase_unloaded`](Self::erase_unloaded).
///
/// Two kinds of file are read whole when they are opened: one in version 0 or 1 of the format, and
/// one that needs the [upgrade](regionir::Encoding::upgrade) of a dialect.
///
/// ```
/// use regionir::{Context, Ir, ParseOptions, dialects};
/// use regionir_bytecode::LazyModule;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("func.func @f() { return }  func.func @g() { return }")?;
/// let bytes = regionir_bytecode::write(&ir, module)?;
///
/// let mut lazy = LazyModule::open(&mut ir, &bytes, &ParseOptions::default())?;
/// let g = lazy.symbol(&ir, "g").unwrap();
/// assert!(g.region_at(&ir, 0).is_empty(&ir));
/// lazy.load(&mut ir, g)?;
/// assert!(!g.region_at(&ir, 0).is_empty(&ir));
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
#[doc(alias = "BytecodeReader", alias = "materialize")]
pub struct LazyModule<'a> {
    file: File<'a>,
    module: ModuleOp,
    /// The body of each symbol that was skipped, until it is loaded.
    bodies: HandleMap<Op, Option<Body<'a>>>,
}

fn first(mut errors: Vec<Diagnostic>) -> Diagnostic {
    errors.remove(0)
}

impl<'a> LazyModule<'a> {
    /// Reads the module of `bytes` into `ir`, without the bodies of its functions. The other
    /// methods must be given the same `ir`.
    ///
    /// # Errors
    ///
    /// If what is read is damaged. Nothing is then left in `ir`.
    pub fn open(ir: &mut Ir, bytes: &'a [u8], options: &ParseOptions) -> Result<Self> {
        let mut file = File::open(ir, bytes, options)?;
        let mut skipped = Vec::new();
        let module = if file.needs_upgrade() {
            file.read_whole(ir, first_error).map_err(first)?
        } else {
            file.read_module(ir, Bodies::Skip(&mut skipped))?.0
        };
        let bodies = skipped.into_iter().map(|(op, body)| (op, Some(body))).collect();
        Ok(Self { file, module, bodies })
    }

    /// The module.
    pub fn module(&self) -> ModuleOp {
        self.module
    }

    /// The symbols directly in the module, loaded or not.
    pub fn symbols<'i>(&self, ir: &'i Ir) -> impl Iterator<Item = Op> + use<'i> {
        let ops = self.module.regions(ir).flat_map(|region| region.ops(ir));
        ops.filter(|op| op.symbol_name(ir).is_some())
    }

    /// The symbol `name` directly in the module. It takes time linear in the number of symbols; for
    /// many look-ups, make a [`SymbolTable`](regionir::SymbolTable).
    pub fn symbol(&self, ir: &Ir, name: impl AsRef<[u8]>) -> Option<Op> {
        let name = ir.ident(name);
        self.symbols(ir).find(|op| op.symbol_name(ir) == Some(name))
    }

    /// Whether nothing is left to load for `op` itself. A nested module is always loaded, though its
    /// functions may not be.
    pub fn is_loaded(&self, op: impl Into<Op>) -> bool {
        self.body(op.into()).is_none()
    }

    fn body(&self, op: Op) -> Option<Body<'a>> {
        self.bodies.get(op).copied().flatten()
    }

    /// Reads and verifies the regions of `symbol`, unless it is loaded. References to other symbols
    /// are verified only with the whole module.
    ///
    /// # Errors
    ///
    /// If the regions are damaged or invalid. The symbol then stays unloaded.
    ///
    /// # Panics
    ///
    /// If the symbol has been erased, or its regions have been given blocks.
    #[track_caller]
    pub fn load(&mut self, ir: &mut Ir, symbol: impl Into<Op>) -> Result<()> {
        let symbol = symbol.into();
        let Some(offsets) = self.read_body(ir, symbol)? else { return Ok(()) };
        if let Err(errors) = self.file.verify(ir, symbol, &offsets, first_error) {
            clear_regions(ir, symbol);
            return Err(first(errors));
        }
        self.bodies.insert(symbol, None);
        Ok(())
    }

    /// Reads the regions of `symbol`, and returns the offsets of their ops. Returns `None` if the
    /// symbol is loaded.
    #[track_caller]
    fn read_body(&mut self, ir: &mut Ir, symbol: Op) -> Result<Option<Vec<usize>>> {
        assert!(
            *ir.context() == self.file.ctx,
            "the `Ir` has another context than when the file was opened"
        );
        let Some(body) = self.body(symbol) else { return Ok(None) };
        let is_untouched = symbol.regions(ir).all(|region| region.is_empty(ir));
        assert!(is_untouched, "the regions of an unloaded symbol were given blocks");
        self.file.read_body(ir, symbol, body).map(Some)
    }

    /// [Loads](Self::load) `symbol`, and each symbol that it refers to directly or indirectly.
    ///
    /// # Errors
    ///
    /// If a symbol fails to load. Those that were loaded before it stay loaded.
    #[track_caller]
    pub fn load_reachable(&mut self, ir: &mut Ir, symbol: impl Into<Op>) -> Result<()> {
        let mut tables = SymbolTables::new();
        let mut pending = vec![symbol.into()];
        let mut seen = HandleSet::new();
        while let Some(op) = pending.pop() {
            if !seen.insert(op) {
                continue;
            }
            self.load(ir, op)?;
            for user in op.walk(ir) {
                // The functions of a nested module are loaded when they are taken from the list.
                if !self.is_loaded(user) {
                    pending.push(user);
                }
                user.for_each_symbol_ref(ir, |reference| {
                    pending.extend(tables.resolve(ir, user, reference));
                });
            }
        }
        Ok(())
    }

    /// Loads every symbol that has not been erased, and verifies the module.
    ///
    /// # Errors
    ///
    /// If a symbol is damaged or the module is invalid. The module stays in `ir`.
    #[track_caller]
    pub fn load_all(mut self, ir: &mut Ir) -> Result<ModuleOp> {
        for symbol in self.unloaded(ir) {
            self.read_body(ir, symbol)?;
        }
        self.verified(ir)
    }

    /// Erases every symbol that is not loaded, and verifies the module.
    ///
    /// # Errors
    ///
    /// If the module is invalid, as when a loaded function calls an erased one.
    /// [`load_reachable`](Self::load_reachable) prevents that. The module stays in `ir`.
    #[track_caller]
    pub fn erase_unloaded(self, ir: &mut Ir) -> Result<ModuleOp> {
        let unloaded = self.unloaded(ir);
        if let Some(used) = unloaded.iter().find(|symbol| symbol.is_used(ir)) {
            return Err(used.error(ir, "is not loaded, but its results have uses"));
        }
        ir.erase_ops(unloaded);
        self.verified(ir)
    }

    fn unloaded(&self, ir: &Ir) -> Vec<Op> {
        self.bodies.keys().filter(|&op| !self.is_loaded(op) && ir.contains(op)).collect()
    }

    fn verified(&self, ir: &Ir) -> Result<ModuleOp> {
        self.file.verify(ir, *self.module, &[], first_error).map_err(first)?;
        Ok(self.module)
    }
}

impl fmt::Debug for LazyModule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LazyModule").field("module", &self.module).finish_non_exhaustive()
    }
}
