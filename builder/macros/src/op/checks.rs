//! Checks that the fields and the options of a declaration fit together.

use syn::Result;

use super::model::{Arity, Declaration, Field, Kind};
use crate::errors::fail;
use crate::rust_types::{type_name, unwrap_type};

/// The methods that a typed handle gets from `Op`, which an accessor of the same name would hide.
const OP_METHODS: &str = include_str!("op_methods.txt");

pub(super) fn check(op: &Declaration) -> Result<()> {
    for field in &op.fields {
        check_hides_no_method(op, field)?;
        check_name_is_unique(op, field)?;
        check_arity(op, field)?;
        check_split(op, field)?;
    }
    check_traits(op)
}

fn check_hides_no_method(op: &Declaration, field: &Field) -> Result<()> {
    let name = field.name();
    if !OP_METHODS.split_whitespace().any(|method| method == name) {
        return Ok(());
    }
    // For example, a lone `operands: Vec<Operand>` means the same as `Op::operands`.
    let is_all_of_its_kind = field.arity == Arity::Variadic && op.of_kind(field.kind).count() == 1;
    if is_all_of_its_kind && name == field.kind.plural() {
        return Ok(());
    }
    let mut message = format!(
        "this accessor would hide `Op::{name}`, which means something else: rename the field"
    );
    if field.kind == Kind::Property {
        message += &format!(", and keep its name in text with `#[rename(\"{name}\")]`");
    }
    fail(&field.ident, message)
}

fn check_name_is_unique(op: &Declaration, field: &Field) -> Result<()> {
    let text_name = field.text_name();
    for earlier in &op.fields[..field.position] {
        let are_properties = earlier.kind == Kind::Property && field.kind == Kind::Property;
        if earlier.name() == field.name() || (are_properties && earlier.text_name() == text_name) {
            return fail(&field.ident, format!("two fields are called `{text_name}`: rename one"));
        }
    }
    Ok(())
}

/// Checks that `field` can be found even if an earlier field of its kind varies in size.
fn check_arity(op: &Declaration, field: &Field) -> Result<()> {
    let mut earlier = op.of_kind(field.kind).take(field.index);
    let Some(varying) = earlier.find(|other| other.arity != Arity::One) else { return Ok(()) };
    let varying = varying.name();
    let noun = field.kind.noun();
    let name = field.name();
    let message = match field.kind {
        Kind::Operand | Kind::Result
            if field.arity != Arity::One && !op.has_segments(field.kind) =>
        {
            format!(
                "nothing says where `{varying}` ends and `{name}` starts: \
                 add `{noun}_segments` to `#[op(...)]`"
            )
        }
        Kind::Region | Kind::Successor => {
            format!("only the last {noun} may be a `Vec`: put `{name}` before `{varying}`")
        }
        _ => return Ok(()),
    };
    fail(&field.ident, message)
}

fn check_split(op: &Declaration, field: &Field) -> Result<()> {
    let Some(sizes) = &field.notes.split_by else { return Ok(()) };
    if field.arity != Arity::Variadic {
        return fail(sizes, "only a `Vec<Operand>` can be split: make the field one");
    }
    let item_type = op.sizes_of(field).and_then(|property| unwrap_type(&property.ty, "Vec"));
    if item_type.and_then(type_name).as_deref() != Some("i32") {
        return fail(sizes, format!("the sizes need a property: declare `{sizes}: Vec<i32>`"));
    }
    Ok(())
}

/// Checks the traits that need certain fields.
fn check_traits(op: &Declaration) -> Result<()> {
    if let Some(word) = op.options.word("constant") {
        let has_one_result = op.of_kind(Kind::Result).map(|result| result.arity).eq([Arity::One]);
        let has_property = op.of_kind(Kind::Property).next().is_some();
        let mut interfaces = op.options.interfaces.iter().filter_map(|path| path.segments.last());
        let implies_value = interfaces.any(|name| name.ident == "ImpliedValue");
        if !has_one_result || !(has_property || implies_value) {
            return fail(
                word,
                "a constant gives its first property as its one result: declare both",
            );
        }
    }
    if let Some(word) = op.options.word("implicit_terminator")
        && op.fields.iter().all(|field| field.notes.ends_in.is_none())
    {
        return fail(
            word,
            "say which terminator is implied: put `#[ends_in(YieldOp)]` on a region",
        );
    }
    Ok(())
}
