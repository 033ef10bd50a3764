//! Symbols: ops that are referred to by name.

use hashbrown::HashMap;

use crate::{Attr, HandleMap, Ident, InsertionPoint, Ir, Op, Traits};

pub(crate) const NAME: &str = "sym_name";
pub(crate) const VISIBILITY: &str = "sym_visibility";

/// Who may refer to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visibility {
    /// Anyone, even from outside the IR at hand.
    Public,
    /// Only ops in its own table.
    Private,
    /// Ops in its own table or in those round it.
    Nested,
}

impl Visibility {
    /// The word for it in text.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Private => "private",
            Self::Nested => "nested",
        }
    }

    /// What a word in text means.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        [Self::Public, Self::Private, Self::Nested].into_iter().find(|it| it.keyword() == keyword)
    }
}

/// # Symbols
impl Op {
    /// Its `sym_name`.
    #[doc(alias = "getSymbolName")]
    #[track_caller]
    pub fn symbol_name(self, ir: &Ir) -> Option<Ident> {
        self.attr(ir, NAME)?.as_ident(ir)
    }

    /// Its `sym_visibility`, which is public if it has none.
    #[doc(alias = "getSymbolVisibility")]
    #[track_caller]
    pub fn visibility(self, ir: &Ir) -> Visibility {
        let keyword = self.attr(ir, VISIBILITY).and_then(|attr| attr.as_str(ir));
        keyword.and_then(Visibility::from_keyword).unwrap_or(Visibility::Public)
    }

    /// The innermost op round it that is known to be a symbol table.
    #[doc(alias = "getNearestSymbolTable")]
    #[track_caller]
    pub fn parent_symbol_table(self, ir: &Ir) -> Option<Op> {
        self.ancestors(ir).find(|op| op.has(ir, Traits::SYMBOL_TABLE))
    }

    /// Calls `visit` on each symbol reference in its attributes, at any depth.
    #[doc(alias = "getSymbolUses")]
    #[track_caller]
    pub fn for_each_symbol_ref(self, ir: &Ir, mut visit: impl FnMut(Attr)) {
        let data = &ir.ops[self];
        for attr in [data.properties, ir.extras_of(data).attrs].into_iter().flatten() {
            attr.for_each_symbol_ref(ir, &mut visit);
        }
    }

    /// An undeclared op with one block may be a symbol table, for all we know.
    fn may_be_symbol_table(self, ir: &Ir) -> bool {
        self.might_have(ir, Traits::SYMBOL_TABLE)
            && self.regions(ir).len() == 1
            && self.region_at(ir, 0).only_block(ir).is_some()
    }
}

impl Ir {
    /// Sets the `sym_visibility` of `symbol`.
    #[doc(alias = "setSymbolVisibility")]
    #[track_caller]
    pub fn set_visibility(&mut self, symbol: impl Into<Op>, visibility: Visibility) {
        match visibility {
            Visibility::Public => _ = self.remove_attr(symbol, VISIBILITY),
            _ => self.set_attr(symbol, VISIBILITY, self.string_attr(visibility.keyword())),
        }
    }
}

/// The symbols that stand directly in one op, by name.
///
/// Making it costs those ops; a look-up or a unique name is then amortized O(1). It notices erased
/// symbols, but learns of new ones only through [`insert`](Self::insert).
///
/// ```
/// # use regionir::*;
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(r#""t.global"() {sym_name = "g"} : () -> ()"#)?;
/// let mut table = SymbolTable::new(&ir, module);
/// let twin = ir.clone_op(table.lookup(&ir, "g").unwrap());
/// let name = table.insert(&mut ir, twin, None);
/// assert_eq!(name.as_str(&ir), Some("g_0"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct SymbolTable {
    op: Op,
    symbols: HashMap<Ident, Op>,
    next_suffix: u64,
    /// Whether two symbols had one name when it was made.
    pub(crate) has_clash: bool,
}

impl SymbolTable {
    /// The table of `op`. Of two symbols with one name, it has the first.
    #[track_caller]
    pub fn new(ir: &Ir, op: impl Into<Op>) -> Self {
        let op = op.into();
        let mut symbols = HashMap::new();
        let mut has_clash = false;
        for symbol in op.regions(ir).flat_map(|region| region.ops(ir)) {
            if let Some(name) = symbol.symbol_name(ir) {
                has_clash |= *symbols.entry(name).or_insert(symbol) != symbol;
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
        self.symbols.get(&name).copied().filter(|&symbol| ir.contains(symbol))
    }

    /// Whether it has no symbols.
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
        while self.lookup(ir, &name).is_some() {
            name.truncate(base.as_ref().len());
            name.extend(format!("_{}", self.next_suffix).bytes());
            self.next_suffix += 1;
        }
        ir.ident(name)
    }

    /// Gives `symbol` a [unique name](Self::unique_name), which it returns, and moves it to a place
    /// in the table's op: by default the end, but before any terminator.
    ///
    /// # Panics
    ///
    /// If `symbol` has no `sym_name`, or the place is not directly in the table's op.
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
        assert!(
            at.resolve(ir).0.parent_op(ir) == Some(self.op),
            "the place is not in the symbol table"
        );
        ir.move_op(symbol, at);
        if self.get(ir, name).is_some_and(|other| other != symbol) {
            name = self.unique_name(ir, name.as_bytes(ir));
            ir.set_attr(symbol, NAME, ir.string_attr(name.as_bytes(ir)));
        }
        self.symbols.insert(name, symbol);
        name
    }
}

/// The [`SymbolTable`]s of many ops, each made when it is first needed.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "module @lib { func.func nested @sqrt(f32) -> f32 }
///      func.func @user() { return }",
/// )?;
/// let user = module.body(&ir).last_op(&ir).unwrap();
/// let sqrt = SymbolTables::new().resolve(&ir, user, ir.parse_attr("@lib::@sqrt")?);
/// assert_eq!(sqrt.unwrap().symbol_name(&ir), Some(ir.ident("sqrt")));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "SymbolTableCollection")]
#[derive(Clone, Debug, Default)]
pub struct SymbolTables {
    tables: HashMap<Op, SymbolTable>,
}

impl SymbolTables {
    /// One that has made no table yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The table of `op`.
    pub fn table(&mut self, ir: &Ir, op: impl Into<Op>) -> &mut SymbolTable {
        let op = op.into();
        self.tables.entry(op).or_insert_with(|| SymbolTable::new(ir, op))
    }

    /// What the symbol reference `reference` means to `user`. It costs the nesting depth.
    ///
    /// The search starts in the nearest table round `user`, never in `user` itself. An undeclared op
    /// on the way is tried as a table too, and passed through if it lacks the name.
    #[doc(alias = "lookupNearestSymbolFrom")]
    pub fn resolve(&mut self, ir: &Ir, user: impl Into<Op>, reference: Attr) -> Option<Op> {
        let path = reference.as_symbol_ref(ir)?;
        self.resolve_path(ir, user.into(), path).nth(path.len() - 1)
    }

    /// The innermost op that encloses `user` and is a symbol table, or looks like one: it is not
    /// declared, and it holds symbols.
    pub fn nearest_possible_table(&mut self, ir: &Ir, user: impl Into<Op>) -> Option<Op> {
        user.into()
            .ancestors(ir)
            .filter(|op| op.may_be_symbol_table(ir))
            .find(|&op| op.has(ir, Traits::SYMBOL_TABLE) || !self.table(ir, op).is_empty(ir))
    }

    /// The symbol for each name of `path`, the names of a reference, as far as they exist.
    ///
    /// # Panics
    ///
    /// If `path` is empty.
    pub fn resolve_path<'a>(
        &'a mut self,
        ir: &'a Ir,
        user: Op,
        path: &'a [Ident],
    ) -> impl Iterator<Item = Op> {
        let mut root = None;
        for table in user.ancestors(ir).filter(|op| op.may_be_symbol_table(ir)) {
            root = self.table(ir, table).get(ir, path[0]);
            if root.is_some() || table.has(ir, Traits::SYMBOL_TABLE) {
                break;
            }
        }
        self.descend(ir, root, &path[1..])
    }

    /// The symbol for each name of `reference`, as far as they exist, if the search starts in `table`
    /// itself. That is what a table's own attributes may mean, as in `module attributes {entry = @f}`.
    /// There are none unless `table` is a symbol table.
    pub fn resolve_within<'a>(
        &'a mut self,
        ir: &'a Ir,
        table: Op,
        reference: Attr,
    ) -> impl Iterator<Item = Op> {
        let path = reference.as_symbol_ref(ir).unwrap_or_default();
        let table = Some(table).filter(|op| op.has(ir, Traits::SYMBOL_TABLE));
        self.descend(ir, table, path).skip(1)
    }

    /// `root`, and then the symbol for each of `names` in the one before it.
    fn descend<'a>(
        &'a mut self,
        ir: &'a Ir,
        root: Option<Op>,
        names: &'a [Ident],
    ) -> impl Iterator<Item = Op> {
        let mut names = names.iter();
        std::iter::successors(root, move |&table| {
            let &name = names.next().filter(|_| table.may_be_symbol_table(ir))?;
            self.table(ir, table).get(ir, name)
        })
    }
}

/// Which ops refer to each symbol, as things stood when it was made.
///
/// ```
/// use regionir::SymbolUsers;
/// use regionir::dialects::{self, func};
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func private @g()  func.func @f() { call @g() : () -> ()  return }",
/// )?;
/// let g = SymbolTable::new(&ir, module).lookup(&ir, "g").unwrap();
/// let call = module.walk_of::<func::CallOp>(&ir).next().unwrap();
/// assert_eq!(SymbolUsers::new(&ir, module, &mut SymbolTables::new()).of(g), [*call]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "SymbolUserMap")]
#[derive(Clone, Debug)]
pub struct SymbolUsers {
    users: HandleMap<Op, Vec<Op>>,
}

impl SymbolUsers {
    /// Finds the references of `root` and all the ops within it, in one walk. `@a::@b` is a use of
    /// both symbols.
    pub fn new(ir: &Ir, root: impl Into<Op>, tables: &mut SymbolTables) -> Self {
        let mut users = HandleMap::<Op, Vec<Op>>::new();
        for user in root.into().walk(ir) {
            user.for_each_symbol_ref(ir, |reference| {
                let Some(path) = reference.as_symbol_ref(ir) else { return };
                let mut add = |symbol| {
                    let users = users.get_or_insert_with(symbol, Vec::new);
                    if users.last() != Some(&user) {
                        users.push(user);
                    }
                };
                tables.resolve_path(ir, user, path).for_each(&mut add);
                tables.resolve_within(ir, user, reference).for_each(add);
            });
        }
        Self { users }
    }

    /// The ops that refer to `symbol`, in pre-order.
    pub fn of(&self, symbol: impl Into<Op>) -> &[Op] {
        self.users.get(symbol.into()).map_or(&[], Vec::as_slice)
    }
}
