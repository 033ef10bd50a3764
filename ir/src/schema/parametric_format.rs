//! The formats of dialect types and attributes, as their derive macros compile them. The parser and
//! the printer interpret them.
//!
//! An element names a field of the struct by its position. Fields are passed as trait objects, so
//! the code for one Rust type serves every struct that has a field of that type.
#![allow(missing_docs)]

use std::any::Any;

use super::attr_value::parse_qualified;
use crate::{AttrValue, Parser, Printer, Result};

#[derive(Clone, Copy, Debug)]
pub enum ParametricElement {
    /// A keyword or punctuation. `printed` is the token with any space before it.
    Literal {
        token: &'static str,
        printed: &'static str,
    },
    Space,
    Field(usize),
    /// A field in its full attribute form.
    QualifiedField(usize),
    /// `name = value` for each of these fields that is present, in any order.
    Struct(&'static [Member]),
    /// `then` is printed if the field `anchor` is present, and parsed if `start` is next.
    Optional {
        anchor: usize,
        start: GroupStart,
        then: &'static [Self],
        otherwise: &'static [Self],
    },
    /// `custom<Name>(...)`, which calls functions of the dialect, or `list(...)`.
    Custom {
        parse: fn(&mut Parser<'_>, &mut [&mut dyn FieldSlot]) -> Result<()>,
        print: fn(&mut Printer<'_>, &[&dyn FieldValue]),
    },
}

/// A field in a `struct`, with its syntax there.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub(crate) name: &'static str,
    pub(crate) index: usize,
    pub(crate) parse: fn(&mut Parser<'_>, &mut dyn FieldSlot) -> Result<()>,
    pub(crate) print: fn(&mut Printer<'_>, &dyn FieldValue),
}

impl Member {
    pub const fn plain(name: &'static str, index: usize) -> Self {
        Self { name, index, parse: |p, slot| slot.parse(p), print: |p, field| field.print(p) }
    }

    /// A `#[list]`, whose items are of type `T`.
    pub const fn list<T: AttrValue + 'static>(name: &'static str, index: usize) -> Self {
        Self { name, index, parse: parse_member_list::<T>, print: print_bare_list::<T> }
    }
}

/// What an optional group starts with.
#[derive(Clone, Copy, Debug)]
pub enum GroupStart {
    Token(&'static str),
    Field(usize),
}

/// Holds a field while the rest of the text is read. It is an `Option` that starts as `None`.
pub trait FieldSlot: Any {
    fn is_filled(&self) -> bool;
    fn is_next(&self, p: &Parser<'_>) -> bool;
    fn parse(&mut self, p: &mut Parser<'_>) -> Result<()>;
    fn parse_qualified(&mut self, p: &mut Parser<'_>) -> Result<()>;
}

impl<T: AttrValue + 'static> FieldSlot for Option<T> {
    fn is_filled(&self) -> bool {
        self.is_some()
    }

    fn is_next(&self, p: &Parser<'_>) -> bool {
        T::is_next(p)
    }

    fn parse(&mut self, p: &mut Parser<'_>) -> Result<()> {
        *self = Some(T::parse(p)?);
        Ok(())
    }

    fn parse_qualified(&mut self, p: &mut Parser<'_>) -> Result<()> {
        *self = Some(parse_qualified(p)?);
        Ok(())
    }
}

/// A field to print: an `AttrValue`, or an `Option` of one.
pub trait FieldValue: Any {
    fn is_present(&self) -> bool;
    fn print(&self, p: &mut Printer<'_>);
    fn print_qualified(&self, p: &mut Printer<'_>);
}

impl<T: AttrValue + 'static> FieldValue for T {
    fn is_present(&self) -> bool {
        true
    }

    fn print(&self, p: &mut Printer<'_>) {
        AttrValue::print(self, p);
    }

    fn print_qualified(&self, p: &mut Printer<'_>) {
        p.attr(self.to_attr(p.context()));
    }
}

impl<T: AttrValue + 'static> FieldValue for Option<T> {
    fn is_present(&self) -> bool {
        self.is_some()
    }

    fn print(&self, p: &mut Printer<'_>) {
        if let Some(value) = self {
            AttrValue::print(value, p);
        }
    }

    fn print_qualified(&self, p: &mut Printer<'_>) {
        if let Some(value) = self {
            value.print_qualified(p);
        }
    }
}

/// Stores what a custom directive has read.
pub fn fill_slot<T: 'static>(slot: &mut dyn FieldSlot, value: Option<T>) {
    let slot: &mut dyn Any = slot;
    *slot.downcast_mut().expect("the macro names the field's own type") = value;
}

/// The field with its Rust type, for a custom directive to print.
pub fn field_as<T: 'static>(field: &dyn FieldValue) -> &T {
    let field: &dyn Any = field;
    field.downcast_ref().expect("the macro names the field's own type")
}

/// Reads `list($field)`. The macro has checked that a closing bracket follows it.
pub fn parse_bare_list<T: AttrValue + 'static>(
    p: &mut Parser<'_>,
    slot: &mut dyn FieldSlot,
) -> Result<()> {
    let is_empty = [">", ")", "]", "}"].iter().any(|bracket| p.is_next(bracket));
    let items = if is_empty { Vec::new() } else { p.comma_separated(T::parse)? };
    fill_slot(slot, Some(items));
    Ok(())
}

/// Reads a `#[list]`: one item or more, up to the next `name =`.
fn parse_member_list<T: AttrValue + 'static>(
    p: &mut Parser<'_>,
    slot: &mut dyn FieldSlot,
) -> Result<()> {
    let mut items = vec![T::parse(p)?];
    while eat_comma_before_item(p) {
        items.push(T::parse(p)?);
    }
    fill_slot(slot, Some(items));
    Ok(())
}

/// Reads a comma unless `name =` follows it, and says whether it did.
fn eat_comma_before_item(p: &mut Parser<'_>) -> bool {
    let comma = p.mark();
    if !p.eat(",") {
        return false;
    }
    let item = p.mark();
    let is_member = p.is_keyword_next() && p.keyword().is_ok() && p.is_next("=");
    p.rewind(if is_member { comma } else { item });
    !is_member
}

/// Writes `list($field)`, where the field is a `Vec<T>` or an `Option` of one.
pub fn print_bare_list<T: AttrValue + 'static>(p: &mut Printer<'_>, field: &dyn FieldValue) {
    let any: &dyn Any = field;
    let items = any.downcast_ref::<Vec<T>>().or_else(|| field_as::<Option<Vec<T>>>(field).as_ref());
    p.list(items.into_iter().flatten(), |p, item| AttrValue::print(item, p));
}

/// The value of the field `name`, which the text must have given.
pub fn required_field<T>(p: &Parser<'_>, slot: Option<T>, name: &str) -> Result<T> {
    match slot {
        Some(value) => Ok(value),
        None => Err(p.expected(format_args!("a value for '{name}'"))),
    }
}
