//! Giving a symbol another name.

use regionir_ir::{Attr, AttrKind, Ir, Op, Result, SymbolTables};

/// Renames `symbol`, and rewrites the references to it from within `root`. It costs one walk.
/// [`SymbolTables`] that were made earlier do not learn the new name.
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
/// If the name is taken, or a reference stands where it
/// [cannot be rewritten](Attr::replace_symbol_refs). Nothing has changed then.
///
/// # Panics
///
/// Unless `symbol` is a symbol within a symbol table.
#[doc(alias = "replaceAllSymbolUses")]
#[track_caller]
pub fn symbol(
    ir: &mut Ir,
    root: impl Into<Op>,
    symbol: impl Into<Op>,
    name: impl AsRef<[u8]>,
) -> Result<()> {
    let (symbol, new, mut tables) = (symbol.into(), ir.ident(&name), SymbolTables::new());
    let old = symbol.symbol_name(ir).expect("only a symbol can be renamed");
    let table = symbol.parent_symbol_table(ir).expect("the symbol is in no symbol table");
    if old == new {
        return Ok(());
    }
    if tables.table(ir, table).get(ir, new).is_some() {
        let name = new.to_str_lossy(ir);
        return Err(symbol.error(ir, format!("cannot be renamed: @{name} exists already")));
    }
    let mut edits = Vec::new();
    for user in root.into().walk(ir) {
        let mut renamed = |reference: Attr| {
            let path = reference.as_symbol_ref(ir).filter(|path| path.contains(&old))?;
            let outside = tables.resolve_path(ir, user, path).position(|it| it == symbol);
            let index = outside.or_else(|| {
                tables.resolve_within(ir, user, reference).position(|it| it == symbol)
            })?;
            let path = [&path[..index], &[new], &path[index + 1..]].concat();
            Some(ir.attr(AttrKind::SymbolRef(&path)))
        };
        let mut is_user = false;
        user.for_each_symbol_ref(ir, |it| is_user |= renamed(it).is_some());
        if !is_user {
            continue;
        }
        let discardable = user.discardable_attrs(ir).iter().map(|it| (Some(it.name), it.value));
        for (key, value) in user.properties(ir).map(|it| (None, it)).into_iter().chain(discardable)
        {
            let value = value.replace_symbol_refs(ir, |it| renamed(it).unwrap_or(it));
            let mut is_stuck = false;
            value.for_each_symbol_ref(ir, |it| is_stuck |= renamed(it).is_some());
            if is_stuck {
                let old = old.to_str_lossy(ir);
                return Err(user.error(ir, format!("refers to @{old} where it cannot be renamed")));
            }
            edits.push((user, key.map(|it| it.as_bytes(ir).to_vec()), value));
        }
    }
    for (user, key, value) in edits {
        match key {
            Some(key) => ir.set_attr(user, key, value),
            None => ir.set_properties(user, Some(value)),
        }
    }
    ir.set_attr(symbol, "sym_name", ir.string_attr(name));
    Ok(())
}
