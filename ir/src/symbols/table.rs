//! The symbols of one op, by name.

use super::attrs::NAME;
use crate::suffix::add_suffix_until_claimed;
use crate::{HandleMap, Ident, InsertionPoint, Ir, Op, Traits};

/// The symbols that are directly in one op, by name.
///
/// Building a table is linear in the number of those ops; a look-up or a unique name is then
/// amortized O(1). It notices erased symbols, but learns of new ones only through
/// [`insert`](Self::insert).
///
/// ```
/// # use regionir::*;
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(r#""t.global"() {sym_name = "g"} : () -> ()"#)?;
/// let mut table = SymbolTable::new(&ir, module);
/// let copy = ir.clone_op(table.lookup(&ir, "g").unwrap());
/// let name = table.insert(&mut ir, copy, None);
/// assert_eq!(name.as_str(&ir), Some("g_0"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct SymbolTable {
    op: Op,
    symbols: HandleMap<Ident, Op>,
    /// The number that the next attempt at a unique name appends.
    pub(super) next_suffix: u32,
    /// Whether two symbols had one name when the table was made.
    pub(crate) has_clash: bool,
}

impl SymbolTable {
    /// The table of `op`. Of two symbols with one name, it has the first.
    #[track_caller]
    pub fn new(ir: &Ir, op: impl Into<Op>) -> Self {
        let op = op.into();
        let mut symbols = HandleMap::new();
        let mut has_clash = false;
        for symbol in op.regions(ir).flat_map(|region| region.ops(ir)) {
            if let Some(name) = symbol.symbol_name(ir) {
                let first = *symbols.entry(name).or_insert(symbol);
                has_clash |= first != symbol;
            }
        }
        Self { op, symbols, next_suffix: 0, has_clash }
    }

    /// The op whose table this is.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The symbol `name`.
    pub fn get(&self, ir: &Ir, name: Ident) -> Option<Op> {
        self.symbols.get(name).copied().filter(|&symbol| ir.contains(symbol))
    }

    /// Whether the table has no symbols.
    pub fn is_empty(&self, ir: &Ir) -> bool {
        !self.symbols.values().any(|&symbol| ir.contains(symbol))
    }

    /// The symbol whose name has this text.
    pub fn lookup(&self, ir: &Ir, name: impl AsRef<[u8]>) -> Option<Op> {
        self.get(ir, ir.find_ident(name.as_ref())?)
    }

    /// `base` if it is free, and otherwise `base_N`. As in MLIR, N comes from one counter for the
    /// whole table, which advances at every attempt.
    #[doc(alias = "generateSymbolName")]
    pub fn unique_name(&mut self, ir: &Ir, base: impl AsRef<[u8]>) -> Ident {
        let mut name = base.as_ref().to_vec();
        let mut next_suffix = self.next_suffix;
        add_suffix_until_claimed(&mut name, "_", &mut next_suffix, |name| {
            self.lookup(ir, name).is_none()
        });
        self.next_suffix = next_suffix;
        ir.ident(name)
    }

    /// Moves `symbol` to `at`, gives it a [unique name](Self::unique_name) if its name is taken,
    /// and returns its name. If `at` is `None`, the symbol goes to the end of the table's op, but
    /// before any terminator.
    ///
    /// # Panics
    ///
    /// If `symbol` has no `sym_name`, or `at` is not directly in the table's op.
    #[track_caller]
    pub fn insert(
        &mut self,
        ir: &mut Ir,
        symbol: impl Into<Op>,
        at: Option<InsertionPoint>,
    ) -> Ident {
        let symbol = symbol.into();
        let mut name = symbol.symbol_name(ir).expect("a symbol needs a `sym_name`");
        let at = at.unwrap_or_else(|| {
            let body = self.op.region_at(ir, 0).entry(ir).expect("the symbol table has no block");
            let terminator = body.last_op(ir).filter(|op| op.has(ir, Traits::TERMINATOR));
            terminator.map_or(InsertionPoint::End(body), InsertionPoint::Before)
        });
        let (block, _) = at.resolve(ir);
        assert!(block.parent_op(ir) == Some(self.op), "the place is not in the symbol table");

        ir.move_op(symbol, at);
        if self.get(ir, name).is_some_and(|other| other != symbol) {
            name = self.unique_name(ir, name.as_bytes(ir));
            ir.set_attr(symbol, NAME, ir.string_attr(name.as_bytes(ir)));
        }
        self.symbols.insert(name, symbol);
        name
    }
}
