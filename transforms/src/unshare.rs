//! Giving a call, or an edge that ends in a function, a function that has no other user.
//!
//! Only such a function can have its signature or its body changed for the sake of one op.
//!
//! ```
//! use regionir::dialects::{self, func};
//! use regionir::prelude::*;
//! use regionir::transforms::unshare::{self, Sharing, Site};
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func private @g() { return }
//!      func.func @f() { call @g() : () -> ()  call @g() : () -> ()  return }",
//! )?;
//! let mut sharing = Sharing::new(&mut ir, module);
//! let mut tables = SymbolTables::new();
//! let mut names = Vec::new();
//! for call in module.walk_of::<func::CallOp>(&ir).collect::<Vec<_>>() {
//!     let site = Site::attribute(&ir, call, "callee");
//!     let own = unshare::callee(&mut ir, site, "copy", &mut sharing, &mut tables)?;
//!     names.extend(own.symbol_name(&ir));
//! }
//! assert_eq!(names, [ir.ident("copy"), ir.ident("g")]);
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_ir::interfaces::Function;
use regionir_ir::{
    Attr, AttrKind, Edit, EditCursor, HandleMap, HandleSet, Ident, Ir, Op, Result, SymbolTables,
    Visibility,
};

use crate::analysis::references::unnamed_properties;

/// Where an op names a function: an attribute, or one item of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    op: Op,
    name: Ident,
    item: Option<usize>,
}

impl Site {
    /// The attribute `name` of `op`.
    pub fn attribute(ir: &Ir, op: impl Into<Op>, name: impl AsRef<[u8]>) -> Self {
        Self { op: op.into(), name: ir.ident(name), item: None }
    }

    /// The item `index` of the array that is the attribute `name` of `op`.
    pub fn item(ir: &Ir, op: impl Into<Op>, name: impl AsRef<[u8]>, index: usize) -> Self {
        Self { item: Some(index), ..Self::attribute(ir, op, name) }
    }

    /// The function that the site names.
    ///
    /// # Errors
    ///
    /// If the site holds no reference to a function.
    pub fn function(self, ir: &Ir, tables: &mut SymbolTables) -> Result<Op> {
        let symbol = self.reference(ir).and_then(|name| tables.resolve(ir, self.op, name));
        symbol.filter(|symbol| symbol.interface::<dyn Function>(ir).is_some()).ok_or_else(|| {
            let name = self.name.display(ir);
            self.op.error(ir, format!("names no function in its attribute '{name}'"))
        })
    }

    /// Makes the site refer to `name`, in the same symbol table as before.
    ///
    /// # Panics
    ///
    /// If the site holds no symbol reference.
    #[track_caller]
    pub fn redirect(self, ir: &mut Ir, name: Ident) {
        redirect_all(ir, &[(self, name)]);
    }

    fn reference(self, ir: &Ir) -> Option<Attr> {
        let attr = self.op.attr(ir, self.name.as_bytes(ir))?;
        match self.item {
            Some(index) => attr.as_array(ir)?.get(index).copied(),
            None => Some(attr),
        }
    }
}

/// [Redirects](Site::redirect) each site to its name. An array is rebuilt only once.
#[track_caller]
fn redirect_all(ir: &mut Ir, redirects: &[(Site, Ident)]) {
    let mut arrays: HandleMap<(Op, Ident), Vec<Attr>> = HandleMap::new();
    for &(site, name) in redirects {
        let path = site.reference(ir).and_then(|reference| reference.as_symbol_ref(ir));
        let mut path = path.expect("the site holds no symbol reference").to_vec();
        path.pop();
        path.push(name);
        let reference = ir.attr(AttrKind::SymbolRef(&path));

        let key = site.name.as_bytes(ir).to_vec();
        if let Some(index) = site.item {
            let items =
                site.op.attr(ir, key).and_then(|list| list.as_array(ir)).unwrap_or_default();
            arrays.get_or_insert_with((site.op, site.name), || items.to_vec())[index] = reference;
        } else {
            ir.set_attr(site.op, key, reference);
        }
    }
    for ((op, name), items) in arrays {
        let key = name.as_bytes(ir).to_vec();
        ir.set_attr(op, key, ir.array_attr(&items));
    }
}

/// Points `site` at a private copy of its function, and returns the copy. It goes to the end of the
/// original's symbol table, as `name` with a suffix if that is taken. Calls within the copy keep
/// their callees.
///
/// # Errors
///
/// If `site` names no function with a body.
pub fn copy(
    ir: &mut Ir,
    site: Site,
    name: impl AsRef<[u8]>,
    tables: &mut SymbolTables,
) -> Result<Op> {
    Ok(copy_all(ir, &[site], |_, _, _| name.as_ref().to_vec(), tables)?[0])
}

/// Gives each of `sites` a [`copy`], and returns the copies. `name_for` gets each original, and
/// gives the name of its copy.
///
/// For the items of one array this takes linear time, where calls of [`copy`] take quadratic time.
///
/// # Errors
///
/// If a site names no function with a body. Nothing is changed then.
pub fn copy_all(
    ir: &mut Ir,
    sites: &[Site],
    mut name_for: impl FnMut(&Ir, Op, &mut SymbolTables) -> Vec<u8>,
    tables: &mut SymbolTables,
) -> Result<Vec<Op>> {
    let originals: Vec<Op> =
        sites.iter().map(|&site| definition(ir, site, tables)).collect::<Result<_>>()?;
    let mut copies = Vec::new();
    let mut redirects = Vec::new();
    for (&site, original) in sites.iter().zip(originals) {
        let table = original.parent_op(ir).expect("the function was found in a table");
        let name = ir.string_attr(name_for(ir, original, tables));
        let copy = ir.clone_op(original);
        ir.set_attr(copy, "sym_name", name);
        ir.set_visibility(copy, Visibility::Private);
        redirects.push((site, tables.table(ir, table).insert(ir, copy, None)));
        copies.push(copy);
    }
    redirect_all(ir, &redirects);
    Ok(copies)
}

/// Returns a function that only `site` refers to: its current function if that is private and [not
/// shared](Sharing::is_shared), and otherwise a [`copy`]. So the last user keeps the original.
///
/// # Errors
///
/// In the same cases as [`copy`].
pub fn callee(
    ir: &mut Ir,
    site: Site,
    name: impl AsRef<[u8]>,
    sharing: &mut Sharing,
    tables: &mut SymbolTables,
) -> Result<Op> {
    let function = definition(ir, site, tables)?;
    if function.visibility(ir) == Visibility::Private && !sharing.is_shared(ir, function, tables) {
        return Ok(function);
    }
    copy(ir, site, name, tables)
}

/// The function that `site` names, which must have a body.
fn definition(ir: &Ir, site: Site, tables: &mut SymbolTables) -> Result<Op> {
    let function = site.function(ir, tables)?;
    match function.interface::<dyn Function>(ir) {
        Some(interface) if !interface.body(ir).is_empty(ir) => Ok(function),
        _ => Err(site.op.error(ir, "cannot have its own copy of a function without a body")),
    }
}

/// Which symbols are referred to more than once. It follows every edit of the [`Ir`], so one serves
/// a whole pass.
///
/// Building it takes one walk. A query then takes time linear in the edits since the last one, and
/// in the attributes that those have changed.
#[derive(Debug)]
pub struct Sharing {
    root: Op,
    cursor: EditCursor,
    /// The references in which each name occurs. Some may be gone since.
    references: HandleMap<Ident, Vec<Reference>>,
    /// The ops that have had a reference.
    users: HandleMap<Op, User>,
}

#[derive(Clone, Copy, Debug)]
struct Reference {
    attr: Attr,
    user: Op,
    /// The [`User::version`] that had it.
    version: usize,
}

#[derive(Debug, Default)]
struct User {
    /// Its attributes, when its references were last noted.
    attrs: Vec<Attr>,
    /// How many times its references have been noted.
    version: usize,
}

impl Sharing {
    /// Notes the references within `root`, which must hold every user of the symbols to query.
    pub fn new(ir: &mut Ir, root: impl Into<Op>) -> Self {
        let mut sharing = Self {
            root: root.into(),
            cursor: ir.record_edits(),
            references: HandleMap::new(),
            users: HandleMap::new(),
        };
        sharing.note_all(ir);
        sharing
    }

    /// Whether there is more than one reference to `symbol`, even in one op.
    pub fn is_shared(&mut self, ir: &Ir, symbol: impl Into<Op>, tables: &mut SymbolTables) -> bool {
        self.has_more_references_than(ir, symbol, 1, tables)
    }

    /// Whether there are more than `limit` references to `symbol`.
    pub fn has_more_references_than(
        &mut self,
        ir: &Ir,
        symbol: impl Into<Op>,
        limit: usize,
        tables: &mut SymbolTables,
    ) -> bool {
        self.catch_up(ir);
        let symbol = symbol.into();
        let Some(name) = symbol.symbol_name(ir) else { return false };
        let Some(references) = self.references.get_mut(name) else { return false };

        // References that are gone are dropped on the way, so no query visits them again.
        let mut index = 0;
        let mut count = 0;
        while count <= limit
            && let Some(&Reference { attr, user, version }) = references.get(index)
        {
            if !ir.contains(user) || self.users[user].version != version {
                references.swap_remove(index);
                continue;
            }
            let path = attr.as_symbol_ref(ir).unwrap_or_default();
            let is_match = tables.resolve_path(ir, user, path).any(|found| found == symbol);
            // A table's own attributes may mean what it holds.
            if is_match || symbol.parent_op(ir) == Some(user) {
                count += 1;
            }
            index += 1;
        }
        count > limit
    }

    /// Notes the ops that were made or changed since the last query.
    fn catch_up(&mut self, ir: &Ir) {
        while let Some(edit) = ir.next_edit(&mut self.cursor) {
            match edit {
                Edit::OpCreated(op) | Edit::OpChanged(op) if ir.contains(op) => self.note(ir, op),
                Edit::RolledBack | Edit::ContextChanged => self.note_all(ir),
                _ => {}
            }
        }
    }

    /// Starts afresh, with every op within the root.
    fn note_all(&mut self, ir: &Ir) {
        self.references.clear();
        self.users = HandleMap::new();
        for op in self.root.walk(ir) {
            self.note(ir, op);
        }
    }

    /// Notes the references of `op`, in place of those that it had.
    fn note(&mut self, ir: &Ir, op: Op) {
        let attrs = || op.attrs(ir).map(|attr| attr.value).chain(unnamed_properties(ir, op));
        if self.users.get(op).is_some_and(|user| attrs().eq(user.attrs.iter().copied())) {
            return;
        }
        // `for_each_symbol_ref` visits a repeated reference once, but each item is a site of its own.
        let mut found = Vec::new();
        for attr in attrs() {
            for item in attr.as_array(ir).unwrap_or(&[attr]) {
                item.for_each_symbol_ref(ir, |reference| found.push(reference));
            }
        }
        if found.is_empty() && !self.users.contains_key(op) {
            return;
        }

        let user = self.users.get_or_insert_with(op, User::default);
        user.attrs = attrs().collect();
        user.version += 1;
        for attr in found {
            let names: HandleSet<Ident> =
                attr.as_symbol_ref(ir).into_iter().flatten().copied().collect();
            for name in names.iter() {
                let reference = Reference { attr, user: op, version: user.version };
                self.references.entry(name).or_default().push(reference);
            }
        }
    }
}
