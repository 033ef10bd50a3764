//! Loading symbols on demand.

use std::collections::BTreeMap;
use std::fmt;

use regionir::{
    Diagnostic, HandleMap, HandleSet, Ident, InsertionPoint, Ir, ModuleOp, Op, ParseOptions, Result,
};

use super::file::{File, first_error, first_of};
use super::ops::{SkippedSymbol, Symbols};

/// A module whose functions and other symbols are read only when they are asked for.
///
/// Opening a file reads the top module, and only the names of the symbols directly in it. A symbol
/// enters the module when it is [loaded](Self::load), at its place in the order of the file. It may
/// refer to symbols that the module still lacks, until [`finish`](Self::finish) loads those.
///
/// A method that returns an error leaves the module as it was, so other symbols can still be loaded.
///
/// These are read and verified when the file is opened:
///
/// - an op of the module that is not a symbol, or that has operands or results;
/// - every op with regions in version 0 or 1 of the format;
/// - the whole of a file that needs the [upgrade](regionir::Encoding::upgrade) of a dialect, or
///   whose top op is not a module.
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
/// assert!(lazy.symbols().eq([ir.ident("f"), ir.ident("g")]));
/// let g = lazy.load(&mut ir, "g")?;
/// assert!(lazy.module().body(&ir).ops(&ir).eq([g]));
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
#[doc(alias = "BytecodeReader", alias = "materialize")]
pub struct LazyModule<'a> {
    file: File<'a>,
    module: ModuleOp,
    /// The ops directly in the module, in the order of the file.
    members: Vec<Member<'a>>,
    /// The position in `members` of each symbol.
    positions: HandleMap<Ident, usize>,
    /// The loaded members by their position, from which a new one learns its place.
    placed: BTreeMap<usize, Op>,
    /// The members that the running method has loaded, by their position, as they were before.
    undo_log: Vec<(usize, Member<'a>)>,
}

#[derive(Clone, Copy)]
enum Member<'a> {
    Skipped(SkippedSymbol<'a>),
    Loaded(Op),
}

/// Reads and verifies all but the symbols that can be read later, which it adds to `skipped`.
fn read_without_symbols<'a>(
    file: &mut File<'a>,
    ir: &mut Ir,
    skipped: &mut Vec<SkippedSymbol<'a>>,
) -> Result<ModuleOp> {
    let module = file.read_module(ir, Symbols::Skip(skipped))?;
    let verify = |root| file.verify(ir, root, first_error);
    // Verifying the module would report each reference to a skipped symbol. But a module that has
    // such a symbol has a body, whose ops can be verified one by one.
    let result = if skipped.is_empty() {
        verify(*module)
    } else {
        module.body(ir).ops(ir).try_for_each(verify)
    };
    if result.is_err() {
        ir.erase_op(module);
    }
    result.map(|()| module).map_err(first_of)
}

impl<'a> LazyModule<'a> {
    /// Reads the module of `bytes` into `ir`, without its symbols. The other methods must be given
    /// the same `ir`.
    ///
    /// # Errors
    ///
    /// If what is read is damaged or invalid. Nothing is then left in `ir`.
    pub fn open(ir: &mut Ir, bytes: &'a [u8], options: &ParseOptions) -> Result<Self> {
        let mut file = File::open(ir, bytes, options)?;
        let mut skipped = Vec::new();
        let module = if file.needs_upgrade() {
            file.read_whole(ir, first_error).map_err(first_of)?
        } else {
            read_without_symbols(&mut file, ir, &mut skipped)?
        };

        let mut lazy = Self {
            file,
            module,
            members: Vec::with_capacity(skipped.len()),
            positions: HandleMap::with_capacity(skipped.len()),
            placed: BTreeMap::new(),
            undo_log: Vec::new(),
        };
        let mut skipped = skipped.into_iter().peekable();
        let loaded = module.regions(ir).flat_map(|region| region.ops(ir));
        for previous in [None].into_iter().chain(loaded.map(Some)) {
            if let Some(op) = previous {
                lazy.placed.insert(lazy.members.len(), op);
                lazy.add(op.symbol_name(ir), Member::Loaded(op));
            }
            while let Some(symbol) = skipped.next_if(|symbol| symbol.after == previous) {
                lazy.add(Some(symbol.name), Member::Skipped(symbol));
            }
        }
        Ok(lazy)
    }

    fn add(&mut self, name: Option<Ident>, member: Member<'a>) {
        if let Some(name) = name {
            self.positions.entry(name).or_insert(self.members.len());
        }
        self.members.push(member);
    }

    /// The module, with the symbols that have been loaded.
    pub fn module(&self) -> ModuleOp {
        self.module
    }

    /// The names of the symbols directly in the module, loaded or not, in the order of the file.
    pub fn symbols(&self) -> impl ExactSizeIterator<Item = Ident> {
        self.positions.keys()
    }

    /// The symbol `name`, which is read and verified unless it is loaded. Its references to other
    /// symbols are verified only with the whole module.
    ///
    /// # Errors
    ///
    /// - If the file has no such symbol, or the symbol was loaded and then erased.
    /// - If the symbol is damaged or invalid. It then stays unloaded.
    #[track_caller]
    pub fn load(&mut self, ir: &mut Ir, name: impl AsRef<[u8]>) -> Result<Op> {
        let name = self.file.ctx.ident(name);
        if let Some(&position) = self.positions.get(name) {
            let op = match self.members[position] {
                Member::Loaded(op) => op,
                Member::Skipped(symbol) => {
                    self.load_and_verify(ir, |lazy, ir| lazy.read_member(ir, position, symbol))?
                }
            };
            if ir.contains(op) {
                return Ok(op);
            }
        }
        let file_name = &self.file.options().file_name;
        Err(Diagnostic::new(format_args!("{file_name} has no symbol '{}'", name.display(ir))))
    }

    /// Calls `load`, and verifies the op that it returns. After an error, it erases the members that
    /// `load` has read.
    #[track_caller]
    fn load_and_verify(
        &mut self,
        ir: &mut Ir,
        load: impl FnOnce(&mut Self, &mut Ir) -> Result<Op>,
    ) -> Result<Op> {
        assert!(
            *ir.context() == self.file.ctx,
            "the `Ir` has another context than when the file was opened"
        );
        self.undo_log.clear();
        let result = load(self, ir).and_then(|root| {
            self.file.verify(ir, root, first_error).map_err(first_of)?;
            Ok(root)
        });
        if result.is_err() {
            for &(position, skipped) in &self.undo_log {
                if let Member::Loaded(op) = std::mem::replace(&mut self.members[position], skipped)
                {
                    self.placed.remove(&position);
                    ir.erase_op(op);
                }
            }
        }
        result
    }

    /// Reads `symbol`, which is the member at `position`, into its place in the module.
    fn read_member(
        &mut self,
        ir: &mut Ir,
        position: usize,
        symbol: SkippedSymbol<'a>,
    ) -> Result<Op> {
        let op = self.file.read_symbol(ir, symbol)?;
        self.undo_log.push((position, Member::Skipped(symbol)));

        // The caller may have erased or moved some of the ops that follow.
        while let Some((&later, &next)) = self.placed.range(position..).next() {
            if ir.contains(next) && next.parent_block(ir) == Some(symbol.block) {
                ir.move_op(op, InsertionPoint::Before(next));
                break;
            }
            self.placed.remove(&later);
        }
        self.placed.insert(position, op);
        self.members[position] = Member::Loaded(op);
        Ok(op)
    }

    /// Loads each symbol that the module's ops refer to, directly or indirectly, and verifies the
    /// module. The other symbols are left out.
    ///
    /// # Errors
    ///
    /// If a symbol is damaged or the module is invalid. This call then loads nothing.
    #[track_caller]
    pub fn finish(&mut self, ir: &mut Ir) -> Result<ModuleOp> {
        self.load_and_verify(ir, |lazy, ir| {
            let mut pending = vec![*lazy.module];
            while let Some(root) = pending.pop() {
                for position in lazy.referenced_members(ir, root) {
                    if let Member::Skipped(symbol) = lazy.members[position] {
                        pending.push(lazy.read_member(ir, position, symbol)?);
                    }
                }
            }
            Ok(*lazy.module)
        })?;
        Ok(self.module)
    }

    /// The position of each member that `root`, or an op in it, may refer to.
    fn referenced_members(&self, ir: &Ir, root: Op) -> HandleSet<usize> {
        let mut referenced = HandleSet::new();
        for op in root.walk(ir) {
            op.for_each_symbol_ref(ir, |reference| {
                let outermost = reference.as_symbol_ref(ir).and_then(<[_]>::first);
                referenced.extend(outermost.and_then(|&name| self.positions.get(name)).copied());
            });
        }
        referenced
    }

    /// Loads every symbol that is not yet loaded, and verifies the module.
    ///
    /// # Errors
    ///
    /// If a symbol is damaged or the module is invalid. This call then loads nothing.
    #[track_caller]
    pub fn load_all(&mut self, ir: &mut Ir) -> Result<ModuleOp> {
        self.load_and_verify(ir, |lazy, ir| {
            for position in 0..lazy.members.len() {
                if let Member::Skipped(symbol) = lazy.members[position] {
                    lazy.read_member(ir, position, symbol)?;
                }
            }
            Ok(*lazy.module)
        })?;
        Ok(self.module)
    }
}

impl fmt::Debug for LazyModule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LazyModule").field("module", &self.module).finish_non_exhaustive()
    }
}
