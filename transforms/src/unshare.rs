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

use hashbrown::HashMap;
use regionir_ir::interfaces::Function;
use regionir_ir::{
    Attr, Edit, EditCursor, HandleSet, Ident, Ir, Op, Result, SymbolTables, Visibility,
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
        let path = self.reference(ir).and_then(|reference| reference.as_symbol_ref(ir));
        let mut path = path.expect("the site holds no symbol reference").to_vec();
        path.pop();
        path.push(name);
        let key = self.name.as_bytes(ir).to_vec();
        let mut value = ir.attr(regionir_ir::AttrKind::SymbolRef(&path));
        if let Some(index) = self.item
            && let Some(items) = self.op.attr(ir, &key).and_then(|list| list.as_array(ir))
        {
            let mut items = items.to_vec();
            items[index] = value;
            value = ir.array_attr(&items);
        }
        ir.set_attr(self.op, key, value);
    }

    fn reference(self, ir: &Ir) -> Option<Attr> {
        let attr = self.op.attr(ir, self.name.as_bytes(ir))?;
        match self.item {
            Some(index) => attr.as_array(ir)?.get(index).copied(),
            None => Some(attr),
        }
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
    let original = definition(ir, site, tables)?;
    let table = original.parent_op(ir).expect("the function was found in a table");
    let copy = ir.clone_op(original);
    ir.set_attr(copy, "sym_name", ir.string_attr(name));
    ir.set_visibility(copy, Visibility::Private);
    let name = tables.table(ir, table).insert(ir, copy, None);
    site.redirect(ir, name);
    Ok(copy)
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
/// the attributes of two users.
#[derive(Debug)]
pub struct Sharing {
    /// The ops that have had each name in a reference. Some may have lost it since.
    users: HashMap<Ident, HandleSet<Op>>,
    cursor: EditCursor,
}

impl Sharing {
    /// Notes the references within `root`, which must hold every user of the symbols to query.
    pub fn new(ir: &mut Ir, root: impl Into<Op>) -> Self {
        let mut sharing = Self { users: HashMap::new(), cursor: ir.record_edits() };
        for op in root.into().walk(ir) {
            sharing.note(ir, op);
        }
        sharing
    }

    /// Whether there is more than one reference to `symbol`, even in one op.
    pub fn is_shared(&mut self, ir: &Ir, symbol: impl Into<Op>, tables: &mut SymbolTables) -> bool {
        self.catch_up(ir);
        let symbol = symbol.into();
        let Some(name) = symbol.symbol_name(ir) else { return false };
        let Some(users) = self.users.get_mut(&name) else { return false };
        // Users that have lost the name are dropped on the way, so no query visits them again.
        let mut index = 0;
        let mut count = 0;
        while count < 2
            && let Some(user) = users.get(index)
        {
            let mut has_name = false;
            if ir.contains(user) {
                for_each_path(ir, user, |path| {
                    if path.contains(&name) {
                        has_name = true;
                        let is_match =
                            tables.resolve_path(ir, user, path).any(|found| found == symbol);
                        // A table's own attributes may mean what it holds.
                        if is_match || symbol.parent_op(ir) == Some(user) {
                            count += 1;
                        }
                    }
                });
            }
            if has_name {
                index += 1;
            } else {
                users.swap_remove(user);
            }
        }
        count > 1
    }

    /// Notes the ops that were made or changed since the last query.
    fn catch_up(&mut self, ir: &Ir) {
        while let Some(edit) = ir.next_edit(&mut self.cursor) {
            match edit {
                Edit::OpCreated(op) | Edit::OpChanged(op) if ir.contains(op) => self.note(ir, op),
                _ => {}
            }
        }
    }

    /// Lists `op` as a user of each name in its references.
    fn note(&mut self, ir: &Ir, op: Op) {
        op.for_each_symbol_ref(ir, |reference| {
            for &name in reference.as_symbol_ref(ir).unwrap_or(&[]) {
                self.users.entry(name).or_default().insert(op);
            }
        });
    }
}

/// Visits the names of each symbol reference of `op`. Unlike [`Op::for_each_symbol_ref`], it visits
/// a reference once for each site that holds it.
fn for_each_path(ir: &Ir, op: Op, mut visit: impl FnMut(&[Ident])) {
    let properties = unnamed_properties(ir, op);
    for attr in op.attrs(ir).map(|attr| attr.value).chain(properties) {
        for item in attr.as_array(ir).unwrap_or(&[attr]) {
            item.for_each_symbol_ref(ir, |reference| {
                if let Some(path) = reference.as_symbol_ref(ir) {
                    visit(path);
                }
            });
        }
    }
}
