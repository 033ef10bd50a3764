//! Carrying out a plan, once no two symbols clash by accident.

use regionir_ir::{
    Block, HandleMap, InsertionPoint, Ir, NamedAttr, Op, Result, Traits, Visibility,
};

use super::plan::Resolved;
use super::symbol::{body, conflict, is_declaration};
use crate::analysis::references::unnamed_properties;

/// Erases the redundant declarations of a symbol.
pub(super) fn resolve_declarations(ir: &mut Ir, symbols: &Resolved) -> Result<()> {
    let kept = symbols.kept;
    let is_undefined = is_declaration(ir, kept);
    for &declaration in &symbols.declarations {
        // Without a definition, nothing says which of two declarations is right.
        if is_undefined {
            check_same_attrs(ir, declaration, kept)?;
            widen_visibility(ir, kept, declaration);
        }
        let results: Vec<_> = kept.results(ir).collect();
        ir.replace_op(declaration, results);
    }
    Ok(())
}

/// Moves the contents of all `tables` into the first, and erases the others.
pub(super) fn tables(ir: &mut Ir, tables: &[Op]) -> Result<()> {
    let destination = tables[0];
    merge_attrs(ir, tables)?;
    merge_resources(ir, tables)?;

    let kept_terminator = terminator(ir, destination);
    let end = kept_terminator
        .map_or(InsertionPoint::End(body_of(ir, destination)), InsertionPoint::Before);
    for &source in &tables[1..] {
        let block = body_of(ir, source);
        if !block.arguments(ir).is_empty() {
            return Err(conflict(ir, source, destination, "its block has arguments"));
        }
        if !source.operands(ir).eq(destination.operands(ir)) {
            return Err(conflict(ir, source, destination, "the other one has different operands"));
        }
        // The source's terminator is erased, so it must add nothing to the one that stays.
        let terminator = terminator(ir, source);
        if let Some(terminator) = terminator
            && !kept_terminator.is_some_and(|kept| terminator.is_equivalent(ir, ir, kept))
        {
            return Err(conflict(
                ir,
                source,
                destination,
                "the other one has a different terminator",
            ));
        }
        while let Some(op) = block.first_op(ir).filter(|&op| Some(op) != terminator) {
            ir.move_op(op, end);
        }
        if source.symbol_name(ir) == destination.symbol_name(ir) {
            widen_visibility(ir, destination, source);
        }
        let results: Vec<_> = destination.results(ir).collect();
        ir.replace_op(source, results);
    }
    Ok(())
}

fn body_of(ir: &Ir, table: Op) -> Block {
    body(ir, table).expect("a linked table has one block")
}

/// The terminator of `table`. An unknown last op counts only if the table must have a terminator.
fn terminator(ir: &Ir, table: Op) -> Option<Op> {
    let is_required = !table.might_have(ir, Traits::NO_TERMINATOR);
    body_of(ir, table).terminator(ir).filter(|last| is_required || last.has(ir, Traits::TERMINATOR))
}

/// The attributes of `op`, other than its name and visibility as a symbol.
fn other_attrs(ir: &Ir, op: Op) -> impl Iterator<Item = NamedAttr> {
    op.attrs(ir).filter(|attr| !matches!(attr.name.as_bytes(ir), b"sym_name" | b"sym_visibility"))
}

fn check_same_attrs(ir: &Ir, declaration: Op, kept: Op) -> Result<()> {
    for (one, other) in [(declaration, kept), (kept, declaration)] {
        let differs = |attr: &NamedAttr| other.attr(ir, attr.name.as_bytes(ir)) != Some(attr.value);
        if let Some(attr) = other_attrs(ir, one).find(differs) {
            let problem = format!("its declarations differ in '{}'", attr.name.display(ir));
            return Err(conflict(ir, declaration, kept, problem));
        }
    }
    Ok(())
}

/// Makes `kept` visible wherever `erased` is.
fn widen_visibility(ir: &mut Ir, kept: Op, erased: Op) {
    let wanted = erased.visibility(ir);
    if kept.visibility(ir) == Visibility::Private && wanted != Visibility::Private
        || kept.visibility(ir) == Visibility::Nested && wanted == Visibility::Public
    {
        ir.set_visibility(kept, wanted);
    }
}

/// Gives the first of `tables` the attributes of all.
fn merge_attrs(ir: &mut Ir, tables: &[Op]) -> Result<()> {
    let mut first_owners = HandleMap::new();
    let mut added = Vec::new();
    for &table in tables {
        if unnamed_properties(ir, table) != unnamed_properties(ir, tables[0]) {
            return Err(conflict(ir, table, tables[0], "the other one has different properties"));
        }
        for attr in other_attrs(ir, table) {
            let (owner, value) =
                *first_owners.get_or_insert_with(attr.name, || (table, attr.value));
            if value != attr.value {
                let problem = format!(
                    "its '{}' is {}, but the other one's is {}",
                    attr.name.display(ir),
                    attr.value.display(ir),
                    value.display(ir)
                );
                return Err(conflict(ir, table, owner, problem));
            }
            if owner == table && table != tables[0] {
                added.push(attr);
            }
        }
    }
    ir.set_attrs(tables[0], &added);
    Ok(())
}

/// Gives the first of `tables` the resources of all. Only their dialects know what refers to them,
/// so a key cannot be renamed.
fn merge_resources(ir: &mut Ir, tables: &[Op]) -> Result<()> {
    let mut first_owners = HandleMap::new();
    let mut added = Vec::new();
    for &table in tables {
        for resource in table.file_resources(ir) {
            let path = [resource.section, resource.group, resource.key];
            let (owner, value) = *first_owners.get_or_insert_with(path, || (table, resource.value));
            if owner != table && value != resource.value {
                let problem = format!(
                    "the other one has a different resource '{}' for '{}'",
                    resource.key.display(ir),
                    resource.group.display(ir)
                );
                return Err(conflict(ir, table, owner, problem));
            }
            if owner == table && table != tables[0] {
                added.push(resource);
            }
        }
    }
    ir.add_resources(tables[0], &added);
    Ok(())
}
