//! Giving symbols other names.

use regionir_ir::{Attr, AttrKind, HandleMap, HandleSet, Ident, Ir, Loc, Op, Result, SymbolTables};

use crate::analysis::references::{Scope, types_with_references};

/// Renames `symbol`, and rewrites the references to it from within `root`. Returns whether the name
/// changed. It takes one walk. [`SymbolTables`] that were made earlier do not learn the new name.
///
/// References in the metadata of locations are rewritten too. Debug information never makes a renaming
/// fail, so a reference in a location stays as it is if it cannot be rewritten.
///
/// ```
/// # use regionir::*;
/// use regionir::transforms::rename;
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(r#"module @old {}  "t.use"() {all = [@old]} : () -> ()"#)?;
/// let symbol = module.body(&ir).ops(&ir).next().unwrap();
/// rename::symbol(&mut ir, module, symbol, "new")?;
/// assert!(module.display(&ir).to_string().contains("{all = [@new]}"));
/// # Ok::<(), Diagnostic>(())
/// ```
///
/// # Errors
///
/// If the name is taken, or a reference is in a place where it [cannot be
/// rewritten](Attr::replace_symbol_refs), such as the type of a value. Nothing has changed then.
///
/// # Panics
///
/// If `symbol` is not a symbol within a symbol table.
#[doc(alias = "replaceAllSymbolUses")]
#[track_caller]
pub fn symbol(
    ir: &mut Ir,
    root: impl Into<Op>,
    symbol: impl Into<Op>,
    name: impl AsRef<[u8]>,
) -> Result<bool> {
    let name = ir.ident(name);
    symbols(ir, root, [(symbol.into(), name)])
}

/// Like [`symbol`], but gives each of several symbols its new name, all in one walk.
///
/// # Errors
///
/// In the same cases as [`symbol`], and if two symbols of one table are to get the same name.
///
/// # Panics
///
/// In the same cases as [`symbol`].
#[track_caller]
pub fn symbols(
    ir: &mut Ir,
    root: impl Into<Op>,
    new_names: impl IntoIterator<Item = (Op, Ident)>,
) -> Result<bool> {
    let mut renaming = Renaming::new(ir, new_names)?;
    if renaming.new_names.is_empty() {
        return Ok(false);
    }

    // No edit is made before all are known to be possible.
    let mut new_properties = Vec::new();
    let mut new_attrs = Vec::new();
    let mut new_op_locs = Vec::new();
    let mut new_argument_locs = Vec::new();
    for user in root.into().walk(ir) {
        // A reference in a type cannot be rewritten, so this only checks that none has to be.
        for ty in types_with_references(ir, user) {
            renaming.rewrite_attr(ir, user, ty)?;
        }
        if let Some(rewritten) = renaming.rewrite_properties(ir, user)? {
            new_properties.push((user, rewritten));
        }
        for attr in user.discardable_attrs(ir) {
            if let Some(rewritten) = renaming.rewrite_attr(ir, user, attr.value)? {
                new_attrs.push((user, attr.name.as_bytes(ir).to_vec(), rewritten));
            }
        }
        if let Some(rewritten) = renaming.rewrite_loc(ir, user, user.loc(ir)) {
            new_op_locs.push((user, rewritten));
        }
        let blocks = user.regions(ir).flat_map(|region| region.blocks(ir));
        for argument in blocks.flat_map(|block| block.arguments(ir)) {
            if let Some(rewritten) = renaming.rewrite_loc(ir, user, argument.loc(ir)) {
                new_argument_locs.push((argument, rewritten));
            }
        }
    }

    for (user, properties) in new_properties {
        ir.set_properties(user, Some(properties));
    }
    for (user, key, value) in new_attrs {
        ir.set_discardable_attr(user, key, value);
    }
    for (user, loc) in new_op_locs {
        ir.set_loc(user, loc);
    }
    for (argument, loc) in new_argument_locs {
        ir.set_argument_loc(argument, loc);
    }
    for (symbol, name) in renaming.new_names {
        ir.set_attr(symbol, "sym_name", ir.string_attr(name.as_bytes(ir)));
    }
    Ok(true)
}

struct Renaming {
    new_names: HandleMap<Op, Ident>,
    old_names: HandleSet<Ident>,
    tables: SymbolTables,
    /// What `rewrite_attr` has returned. Many ops may share one attribute that lists many symbols.
    rewritten: HandleMap<(Scope, Attr), Option<Attr>>,
    /// What `rewrite_loc` has returned.
    rewritten_locs: HandleMap<(Scope, Loc), Option<Loc>>,
}

impl Renaming {
    /// Checks that the names are free, and leaves out the symbols whose names do not change.
    #[track_caller]
    fn new(ir: &Ir, wanted: impl IntoIterator<Item = (Op, Ident)>) -> Result<Self> {
        let mut new_names = HandleMap::new();
        let mut old_names = HandleSet::new();
        let mut tables = SymbolTables::new();
        let mut claimed = HandleSet::new();
        for (symbol, new) in wanted {
            let old = symbol.symbol_name(ir).expect("only a symbol can be renamed");
            let table = symbol.parent_symbol_table(ir).expect("the symbol is in no symbol table");
            if old == new {
                continue;
            }
            let is_unclaimed = claimed.insert((table, new));
            if !is_unclaimed || tables.table(ir, table).get(ir, new).is_some() {
                let name = new.display(ir);
                return Err(symbol.error(ir, format!("cannot be renamed: @{name} exists already")));
            }
            new_names.insert(symbol, new);
            old_names.insert(old);
        }
        Ok(Self {
            new_names,
            old_names,
            tables,
            rewritten: HandleMap::new(),
            rewritten_locs: HandleMap::new(),
        })
    }

    /// What the properties of `user` become if they refer to a symbol that is renamed.
    fn rewrite_properties(&mut self, ir: &Ir, user: Op) -> Result<Option<Attr>> {
        let Some(properties) = user.properties(ir).filter(|attr| attr.has_symbol_refs(ir)) else {
            return Ok(None);
        };
        let Some(old_entries) = properties.as_dict(ir) else {
            return self.rewrite_attr(ir, user, properties);
        };
        // Ops that share a large property may still have different dictionaries.
        let mut entries = old_entries.to_vec();
        for entry in &mut entries {
            entry.value = self.rewrite_attr(ir, user, entry.value)?.unwrap_or(entry.value);
        }
        Ok((entries != old_entries).then(|| ir.dict_attr(&entries)))
    }

    /// What `attr`, an attribute of `user`, becomes if it refers to a symbol that is renamed.
    fn rewrite_attr(&mut self, ir: &Ir, user: Op, attr: Attr) -> Result<Option<Attr>> {
        if !attr.has_symbol_refs(ir) {
            return Ok(None);
        }
        let key = (Scope::of(ir, &mut self.tables, user), attr);
        if let Some(&known) = self.rewritten.get(key) {
            return Ok(known);
        }
        let is_affected = self.find_old_name(ir, user, attr).is_some();
        let rewritten = is_affected.then(|| self.replace_all_names(ir, user, attr)).transpose()?;
        self.rewritten.insert(key, rewritten);
        Ok(rewritten)
    }

    /// What `loc`, a location of `user` or of an argument of its blocks, becomes if it refers to a
    /// symbol that is renamed.
    fn rewrite_loc(&mut self, ir: &Ir, user: Op, loc: Loc) -> Option<Loc> {
        if !loc.has_symbol_refs(ir) {
            return None;
        }
        let key = (Scope::of(ir, &mut self.tables, user), loc);
        if let Some(&known) = self.rewritten_locs.get(key) {
            return known;
        }
        let rewritten = match self.replace_names(ir, user, ir.attr(AttrKind::Loc(loc))).kind(ir) {
            AttrKind::Loc(new) if new != loc => Some(new),
            _ => None,
        };
        self.rewritten_locs.insert(key, rewritten);
        rewritten
    }

    /// `attr`, an attribute of `user`, with the new names wherever they can be written.
    fn replace_names(&mut self, ir: &Ir, user: Op, attr: Attr) -> Attr {
        attr.replace_symbol_refs(ir, |reference| {
            let Some(path) = reference.as_symbol_ref(ir) else { return reference };
            let mut path = path.to_vec();
            for (depth, symbol) in self.renamed_in(ir, user, reference) {
                path[depth] = self.new_names[symbol];
            }
            ir.attr(AttrKind::SymbolRef(&path))
        })
    }

    /// Like `replace_names`, but fails if an old name remains.
    fn replace_all_names(&mut self, ir: &Ir, user: Op, attr: Attr) -> Result<Attr> {
        let rewritten = self.replace_names(ir, user, attr);
        if let Some(old) = self.find_old_name(ir, user, rewritten) {
            let old = old.display(ir);
            return Err(user.error(ir, format!("refers to @{old} where it cannot be renamed")));
        }
        Ok(rewritten)
    }

    /// The old name of some renamed symbol that `attr`, an attribute of `user`, refers to.
    fn find_old_name(&mut self, ir: &Ir, user: Op, attr: Attr) -> Option<Ident> {
        let mut found = None;
        attr.for_each_symbol_ref(ir, |reference| {
            if let Some(&(_, symbol)) = self.renamed_in(ir, user, reference).first() {
                found = symbol.symbol_name(ir);
            }
        });
        found
    }

    /// The renamed symbols that `reference` resolves to from `user`, as pairs of an index in the
    /// path and a symbol.
    fn renamed_in(&mut self, ir: &Ir, user: Op, reference: Attr) -> Vec<(usize, Op)> {
        let path = reference.as_symbol_ref(ir).unwrap_or_default();
        if !path.iter().any(|&name| self.old_names.contains(name)) {
            return Vec::new();
        }
        let mut named: Vec<_> = self.tables.resolve_path(ir, user, path).enumerate().collect();
        named.extend(self.tables.resolve_within(ir, user, reference).enumerate());
        named.retain(|&(_, symbol)| self.new_names.contains_key(symbol));
        named
    }
}
