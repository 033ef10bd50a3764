//! A dialect: the ops, types, attributes and hooks that share a prefix.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use super::encoding::Encoding;
use super::interface_table::InterfaceTable;
use super::layout_entry::LayoutEntry;
use super::parametric::{Implementation, ParametricSchema};
use crate::{
    Attr, Context, DeclaredOp, DialectAttr, DialectType, Ir, Loc, Op, OpSchema, OperationState,
    Parametric, Parser, Result, Traits, Type, Value,
};

/// An op that a dialect declares.
#[derive(Clone)]
pub(crate) struct DialectOp {
    pub(crate) schema: &'static OpSchema,
    pub(crate) rust_type: TypeId,
    pub(crate) interfaces: InterfaceTable,
}

/// Gives the properties of the undeclared op of a name, each with its default if it has one.
type PropertyLister = fn(&Context, &str) -> Vec<(&'static str, Option<Attr>)>;
/// Describes an op that makes a value of a type from a `T`, if the dialect has such an op.
type Maker<T> = fn(&Ir, Loc, T, Type) -> Option<OperationState>;

/// Gives the entries of a data layout that an attribute states, or an error if it is malformed.
type LayoutReader = fn(&Context, Attr) -> Result<Vec<LayoutEntry>>;

/// A family of ops, types and attributes whose names share a prefix.
///
/// Registration is explicit: list what the dialect has, and give it to
/// [`Context::new`]. The methods that add something panic if its name lacks
/// the prefix.
///
/// ```
/// use regionir::prelude::*;
///
/// /// Stops the program.
/// #[op("toy.halt", format = "attr-dict")]
/// pub struct HaltOp;
///
/// let mut ir = Ir::new(&Context::new(Dialect::new("toy").op::<HaltOp>()));
/// assert!(ir.parse("toy.halt").is_ok());
/// assert!(ir.parse(r#""toy.other"() : () -> ()"#).is_err());
/// ```
#[derive(Clone)]
#[must_use]
pub struct Dialect {
    name: &'static str,
    pub(crate) ops: Vec<DialectOp>,
    /// The declared types and attributes.
    pub(crate) parametrics: Vec<ParametricSchema>,
    pub(crate) allows_undeclared_types: bool,
    pub(crate) allows_undeclared_attrs: bool,
    pub(crate) has_strict_text: bool,
    pub(crate) has_unregistered_fallback: bool,
    pub(crate) undeclared_properties: Option<PropertyLister>,
    /// The traits of undeclared ops, if the dialect allows such ops.
    pub(crate) undeclared_traits: Option<fn(&str) -> Traits>,
    /// The interfaces that the dialect provides for its ops.
    pub(crate) answers: InterfaceTable,
    /// The interfaces of its types and attributes.
    pub(crate) implementations: Vec<Implementation>,
    /// The name of an attribute of modules that states a data layout, and how to read it.
    pub(crate) layout_attr: Option<(&'static str, LayoutReader)>,
    encoding: Option<Arc<dyn Encoding>>,
    make_constant: Option<Maker<Attr>>,
    make_cast: Option<Maker<Value>>,
}

impl Dialect {
    /// A dialect with nothing in it yet.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            ops: Vec::new(),
            parametrics: Vec::new(),
            allows_undeclared_types: false,
            allows_undeclared_attrs: false,
            has_strict_text: false,
            has_unregistered_fallback: false,
            undeclared_properties: None,
            undeclared_traits: None,
            answers: InterfaceTable::default(),
            implementations: Vec::new(),
            layout_attr: None,
            encoding: None,
            make_constant: None,
            make_cast: None,
        }
    }

    #[track_caller]
    fn check_prefix(&self, name: &str) {
        let is_ours = name.strip_prefix(self.name).is_some_and(|rest| rest.starts_with('.'));
        assert!(
            is_ours,
            "'{name}' cannot be in the dialect '{}': its name must start with that",
            self.name
        );
    }

    /// Adds the op `O`.
    #[doc(alias = "addOperations")]
    #[track_caller]
    pub fn op<O: DeclaredOp>(self) -> Self {
        self.add_op(O::SCHEMA, TypeId::of::<O>(), InterfaceTable::of::<O>)
    }

    /// The part of `op` that is not generic.
    #[inline(never)]
    #[track_caller]
    fn add_op(
        mut self,
        schema: &'static OpSchema,
        rust_type: TypeId,
        interfaces: fn() -> InterfaceTable,
    ) -> Self {
        self.check_prefix(schema.name);
        self.ops.push(DialectOp { schema, rust_type, interfaces: interfaces() });
        self
    }

    /// Adds the type `T`.
    #[doc(alias = "addTypes")]
    #[track_caller]
    pub fn ty<T: DialectType>(mut self) -> Self {
        self.check_prefix(T::NAME);
        self.parametrics.push(ParametricSchema::of::<T>(true));
        self
    }

    /// Adds the type `T`, whose name another type has too. Text is read as a `T` if `is_next`
    /// accepts what follows the name. `is_next` may consume tokens; the parser rewinds afterwards.
    #[track_caller]
    pub fn overloaded_ty<T: DialectType>(mut self, is_next: fn(&mut Parser<'_>) -> bool) -> Self {
        self.check_prefix(T::NAME);
        let schema =
            ParametricSchema { overload: Some(is_next), ..ParametricSchema::of::<T>(true) };
        // The parser takes the first type that matches, and a plain type always matches.
        self.parametrics.insert(0, schema);
        self
    }

    /// Adds the attribute `A`.
    #[doc(alias = "addAttributes")]
    #[track_caller]
    pub fn attr<A: DialectAttr>(mut self) -> Self {
        self.check_prefix(A::NAME);
        self.parametrics.push(ParametricSchema::of::<A>(false));
        self
    }

    /// Says that the type or attribute `P` implements the interface `I`, a `dyn Trait`. `wrap` is
    /// usually `|value| Box::new(value)`. [`Type::interface`] and [`Attr::interface`] then find it.
    #[track_caller]
    pub fn implement<P: Parametric, I: ?Sized + 'static>(mut self, wrap: fn(P) -> Box<I>) -> Self {
        self.check_prefix(P::NAME);
        self.implementations.push(Implementation::new(wrap));
        self
    }

    /// Accepts ops that the dialect does not declare. These are the dialect's *undeclared* ops.
    /// `traits` gives the traits of such an op from its name, and is called once for each name.
    #[doc(alias = "allowUnknownOperations")]
    pub fn undeclared_ops(mut self, traits: fn(&str) -> Traits) -> Self {
        self.undeclared_traits = Some(traits);
        self
    }

    /// Says which attributes of an undeclared op are properties, each with its default if it has
    /// one. They are then stored and printed as properties, however they are given. `list` is
    /// called once for each name, and must not make op names.
    #[doc(alias = "getInherentAttr")]
    pub fn undeclared_properties(mut self, list: PropertyLister) -> Self {
        self.undeclared_properties = Some(list);
        self
    }

    /// Accepts attributes that the dialect does not declare, and keeps them as text.
    pub fn undeclared_attrs(mut self) -> Self {
        self.allows_undeclared_attrs = true;
        self
    }

    /// Accepts types that the dialect does not declare, and keeps them as text.
    #[doc(alias = "allowUnknownTypes")]
    pub fn undeclared_types(mut self) -> Self {
        self.allows_undeclared_types = true;
        self
    }

    /// Keeps text readable that was written before this dialect was registered. If the parser
    /// allows unregistered dialects, these are read as if the dialect were unregistered:
    ///
    /// - an op that the dialect does not declare, unless it [accepts such ops](Self::undeclared_ops);
    /// - a type or attribute that the dialect does not declare, or whose body it cannot parse.
    ///
    /// As in MLIR, a `: type` after one of the dialect's attributes is accepted and dropped.
    pub fn unregistered_fallback(mut self) -> Self {
        self.has_unregistered_fallback = true;
        self
    }

    /// For a dialect that MLIR has too. Refuses the following text, which is harmless but which
    /// MLIR refuses:
    ///
    /// - a group of resources for the dialect;
    /// - `<{}>` on an op without properties;
    /// - the full form of an attribute between a keyword and the op's `:`.
    #[doc(hidden)]
    pub fn strict_text(mut self) -> Self {
        self.has_strict_text = true;
        self
    }

    /// Provides the interface `I` for each op of the dialect that does not implement it itself.
    #[doc(alias = "getRegisteredInterfaceForOp")]
    #[track_caller]
    pub fn answer<I: ?Sized + 'static>(mut self, provider: fn(&Ir, Op) -> Option<Box<I>>) -> Self {
        self.answers.insert::<I>(Box::new(provider));
        self
    }

    /// Sets the hook that materializes a constant, from a value and a type, when one of the
    /// dialect's ops folds.
    #[doc(alias = "materializeConstant")]
    pub fn constants(mut self, make: fn(&Ir, Loc, Attr, Type) -> Option<OperationState>) -> Self {
        self.make_constant = Some(make);
        self
    }

    /// Sets the hook that describes an op that casts a value to a compatible type.
    #[doc(alias = "materializeCallConversion")]
    pub fn casts(mut self, make: fn(&Ir, Loc, Value, Type) -> Option<OperationState>) -> Self {
        self.make_cast = Some(make);
        self
    }

    /// Lets a module state its data layout in the attribute `name`, which `read` translates to
    /// entries. The verifier reports an error of `read` at the module.
    ///
    /// An entry of the same module's `dlti.dl_spec` has precedence. Only that spec can state the
    /// width of `index`.
    #[track_caller]
    pub fn layout_attr(mut self, name: &'static str, read: LayoutReader) -> Self {
        self.check_prefix(name);
        self.layout_attr = Some((name, read));
        self
    }

    /// Sets how the dialect is stored in bytecode. A dialect needs no encoding to be stored.
    pub fn encoding(mut self, encoding: impl Encoding) -> Self {
        self.encoding = Some(Arc::new(encoding));
        self
    }

    /// The [`encoding`](Self::encoding), if one was set.
    pub fn bytecode_encoding(&self) -> Option<&dyn Encoding> {
        self.encoding.as_deref()
    }

    /// The prefix.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The declared ops.
    pub fn ops(&self) -> impl ExactSizeIterator<Item = &'static OpSchema> {
        self.ops.iter().map(|op| op.schema)
    }

    /// The names of the declared types.
    pub fn type_names(&self) -> impl Iterator<Item = &'static str> {
        let types = self.parametrics.iter().filter(|schema| schema.is_type);
        types.filter(|schema| schema.overload.is_none()).map(|schema| schema.name)
    }

    /// The names of the declared attributes.
    pub fn attr_names(&self) -> impl Iterator<Item = &'static str> {
        self.parametrics.iter().filter(|schema| !schema.is_type).map(|schema| schema.name)
    }

    /// A constant op of this dialect, if it has one for `value` and `ty`.
    pub fn make_constant(
        &self,
        ir: &Ir,
        loc: Loc,
        value: Attr,
        ty: Type,
    ) -> Option<OperationState> {
        let make = self.make_constant?;
        make(ir, loc, value, ty)
    }

    /// A cast op of this dialect, if it has one from `value` to `ty`.
    pub fn make_cast(&self, ir: &Ir, loc: Loc, value: Value, ty: Type) -> Option<OperationState> {
        let make = self.make_cast?;
        make(ir, loc, value, ty)
    }
}

impl fmt::Debug for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Dialect({})", self.name)
    }
}
