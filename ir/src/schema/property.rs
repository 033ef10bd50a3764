//! The typed properties of declared ops.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use crate::{
    Attr, AttrValue, Context, DeclaredOp, Ident, Ir, Op, OpName, OpSchema, Parser, Printer, Result,
};

/// Whether an op must have a property.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Presence {
    /// The property must be given.
    Required,
    /// The property may be absent.
    Optional,
    /// The property is always there, with this value unless another is given.
    Default(fn(&Context) -> Attr),
}

/// A property field.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PropertySchema {
    /// The name in text.
    pub name: &'static str,
    /// Whether the property may be left out.
    pub presence: Presence,
    /// What the property accepts, in words that follow "must be".
    pub description: &'static str,
    /// Whether an attribute is a value of the property.
    pub accepts: fn(&Context, Attr) -> bool,
    /// Each value that the property can have, if there are only a few.
    pub choices: fn(&Context) -> Vec<Attr>,
    /// Whether MLIR stores the property as a plain value, not as an attribute. Its name is then
    /// free for a discardable attribute, which must have a value that the property does not accept.
    pub is_native: bool,
    /// Translates another spelling of the value in `<{...}>`, if the attribute is one.
    pub(crate) upgrade: Option<fn(&Context, Attr) -> Option<Attr>>,
    // How a custom form reads and writes the property: see `AttrValue`.
    pub(crate) is_next: fn(&Parser<'_>) -> bool,
    pub(crate) parse: fn(&mut Parser<'_>) -> Result<Attr>,
    pub(crate) print: fn(Attr, &mut Printer<'_>),
}

impl PropertySchema {
    /// A property whose values are `T`s.
    pub const fn of<T: AttrValue>(name: &'static str, presence: Presence) -> Self {
        Self {
            name,
            presence,
            description: T::DESCRIPTION,
            accepts: accepts::<T>,
            choices: choices::<T>,
            is_native: false,
            upgrade: None,
            is_next: T::is_next,
            parse: parse::<T>,
            print: print::<T>,
        }
    }

    /// The same property, marked as [native](Self::is_native).
    #[must_use]
    pub const fn native(self) -> Self {
        Self { is_native: true, ..self }
    }

    /// The same property, with another spelling in `<{...}>`. The parser passes each value that the
    /// property does not accept to `upgrade`, and stores what that returns.
    #[must_use]
    pub const fn with_upgrade(self, upgrade: fn(&Context, Attr) -> Option<Attr>) -> Self {
        Self { upgrade: Some(upgrade), ..self }
    }

    /// The message that says that this property does not accept `value`.
    pub(crate) fn refusal(&self, ctx: &Context, value: Attr) -> String {
        format!(
            "attribute '{}' must be {}, but is {}",
            self.name,
            self.description,
            value.display(ctx)
        )
    }

    /// The value that the property has unless another is set, if it has a default.
    pub fn default_value(&self, ctx: &Context) -> Option<Attr> {
        if let Presence::Default(make) = self.presence { Some(make(ctx)) } else { None }
    }
}

// The hooks of a `PropertySchema`, for values of type `T`.

fn accepts<T: AttrValue>(ctx: &Context, attr: Attr) -> bool {
    T::from_attr(ctx, attr).is_some()
}

fn choices<T: AttrValue>(ctx: &Context) -> Vec<Attr> {
    T::choices().iter().map(|choice| choice.to_attr(ctx)).collect()
}

fn parse<T: AttrValue>(p: &mut Parser<'_>) -> Result<Attr> {
    Ok(T::parse(p)?.to_attr(p.context()))
}

fn print<T: AttrValue>(attr: Attr, p: &mut Printer<'_>) {
    match T::from_attr(p.context(), attr) {
        Some(value) => value.print(p),
        None => {
            p.attr(attr);
        }
    }
}

/// The key of a property of the op `O` whose values are `T`s, for
/// [`Ir::set_property`] and [`OperationState::set_property`](crate::OperationState::set_property).
///
/// `#[op]` makes a constant for each property, named as the field in upper case.
pub struct Property<O, T> {
    index: usize,
    types: PhantomData<fn(O) -> T>,
}

impl<O, T> Property<O, T> {
    /// The key of the property at `index` in `O`'s schema.
    #[doc(hidden)]
    pub const fn at(index: usize) -> Self {
        Self { index, types: PhantomData }
    }
}

impl<O: DeclaredOp, T: AttrValue> Property<O, T> {
    /// The property's name in text.
    pub fn name(self) -> &'static str {
        O::SCHEMA.properties[self.index].name
    }

    /// The property's value in `op`, unless it is absent or, in broken IR, not a `T`.
    #[track_caller]
    pub fn get(self, ir: &Ir, op: O) -> Option<T> {
        T::from_attr(ir, op.into().property_at(ir, self.index)?)
    }

    /// The property's value in `op`. It panics if [`get`](Self::get) returns `None`.
    #[doc(hidden)]
    #[track_caller]
    pub fn expect(self, ir: &Ir, op: O) -> T {
        match self.get(ir, op) {
            Some(value) => value,
            None => invalid_property(O::SCHEMA, self.index),
        }
    }

    /// The interned name of the property. It panics unless `op` is the name of `O`.
    #[track_caller]
    pub(crate) fn name_in(self, ctx: &Context, op: OpName) -> Ident {
        property_name(ctx, op, TypeId::of::<O>(), O::NAME, self.index)
    }
}

/// The name of the property at `index` of `op`, which must be the declared op `owner`.
#[track_caller]
fn property_name(
    ctx: &Context,
    op: OpName,
    owner: TypeId,
    owner_name: &str,
    index: usize,
) -> Ident {
    let info = op.info(ctx);
    assert!(
        info.rust_type == owner,
        "this is a property of '{owner_name}', not of '{}'",
        op.as_str(ctx)
    );
    info.properties.names[index]
}

#[cold]
#[track_caller]
fn invalid_property(schema: &OpSchema, index: usize) -> ! {
    let PropertySchema { name, description, .. } = schema.properties[index];
    panic!("'{}' is invalid: its '{name}' must be {description}", schema.name)
}

impl<O, T> Clone for Property<O, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O, T> Copy for Property<O, T> {}

impl<O: DeclaredOp, T: AttrValue> fmt::Debug for Property<O, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Property({}, {})", O::NAME, self.name())
    }
}

impl Op {
    /// The property at `index` in its schema, found without comparing strings.
    #[track_caller]
    pub fn property_at(self, ir: &Ir, index: usize) -> Option<Attr> {
        let name = *self.op_name(ir).info(ir).properties.names.get(index)?;
        self.property_entries(ir).iter().find(|entry| entry.name == name).map(|entry| entry.value)
    }
}
