//! What each type becomes.

use std::fmt;

use regionir_builder::OpBuilder;
use regionir_ir::{Context, HandleMap, Ir, Loc, Op, Type, Value};

/// How many rules may apply within each other. Text cannot nest types this deeply, so more are taken
/// for a rule that expands a type into itself.
const MAX_NESTING: usize = 1024;

/// What a rule makes of a type.
enum Conversion {
    /// The final type.
    To(Type),
    /// The parts of the type, which are converted in turn.
    Parts(Vec<Type>),
    /// A function type whose inputs and results are converted.
    Signature,
}

type Rule<'a> = Box<dyn Fn(&Context, Type) -> Option<Conversion> + 'a>;
type CastMaker<'a> = Box<dyn Fn(&mut OpBuilder<'_>, Loc, Value, Type) -> Option<Value> + 'a>;
type Packer<'a> = Box<dyn Fn(&mut OpBuilder<'_>, Loc, &[Value], Type) -> Option<Value> + 'a>;
type Unpacker<'a> = Box<dyn Fn(&mut OpBuilder<'_>, Loc, Value) -> Option<Vec<Value>> + 'a>;

/// Says which types each type becomes: one other type, several, or none. A type that no rule
/// applies to stays as it is, and is called *legal*.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::conversion::TypeConverter;
///
/// let types = TypeConverter::new()
///     .rule(|ctx, ty| (ty == ctx.index_type()).then(|| ctx.int_type(64)))
///     .expand(|ctx, ty| match ty.kind(ctx) {
///         TypeKind::Tuple(elements) => Some(elements.to_vec()),
///         _ => None,
///     });
///
/// let ctx = Context::new(Dialects::new());
/// assert_eq!(types.ty(&ctx, ctx.index_type()), ctx.int_type(64));
/// let nested = ctx.parse_type("tuple<f32, tuple<>, tuple<index>>")?;
/// assert_eq!(types.types(&ctx, nested), [ctx.f32_type(), ctx.int_type(64)]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct TypeConverter<'a> {
    rules: Vec<Rule<'a>>,
    pub(super) cast_makers: Vec<CastMaker<'a>>,
    pub(super) packers: Vec<Packer<'a>>,
    pub(super) unpackers: Vec<Unpacker<'a>>,
}

/// # Rules
///
/// Later rules are tried before earlier ones, and so are later ways to cast, pack and unpack.
impl<'a> TypeConverter<'a> {
    /// A converter that changes no type.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule that turns a type into one other type, which must be legal.
    #[doc(alias = "addConversion")]
    pub fn rule(mut self, rule: impl Fn(&Context, Type) -> Option<Type> + 'a) -> Self {
        self.rules.push(Box::new(move |ctx, ty| rule(ctx, ty).map(Conversion::To)));
        self
    }

    /// Adds a rule that expands a type into any number of *parts*. The parts are converted in turn,
    /// so a rule for one level of a tuple flattens nested tuples.
    #[doc(alias = "OneToNTypeConverter")]
    pub fn expand(mut self, rule: impl Fn(&Context, Type) -> Option<Vec<Type>> + 'a) -> Self {
        self.rules.push(Box::new(move |ctx, ty| rule(ctx, ty).map(Conversion::Parts)));
        self
    }

    /// Adds a rule that converts the inputs and results of each function type, for functions that
    /// are passed as values.
    pub fn function_types(mut self) -> Self {
        self.rules.push(Box::new(|ctx, ty| ty.signature(ctx).map(|_| Conversion::Signature)));
        self
    }

    /// Adds a way to cast a value to a type, old or new. It is used at the end of a conversion, for
    /// the casts of one value to one that did not cancel.
    #[doc(alias = "addSourceMaterialization", alias = "addTargetMaterialization")]
    pub fn casts(
        mut self,
        make: impl Fn(&mut OpBuilder<'_>, Loc, Value, Type) -> Option<Value> + 'a,
    ) -> Self {
        self.cast_makers.push(Box::new(make));
        self
    }

    /// Adds a way to make a value of an [expanded](Self::expand) type from a value for each of its
    /// parts. It is used at the end of a conversion, for users that stay.
    pub fn packs(
        mut self,
        pack: impl Fn(&mut OpBuilder<'_>, Loc, &[Value], Type) -> Option<Value> + 'a,
    ) -> Self {
        self.packers.push(Box::new(pack));
        self
    }

    /// Adds a way to get a value for each part of an [expanded](Self::expand) type. It is used at
    /// the end of a conversion, for definitions that stay.
    pub fn unpacks(
        mut self,
        unpack: impl Fn(&mut OpBuilder<'_>, Loc, Value) -> Option<Vec<Value>> + 'a,
    ) -> Self {
        self.unpackers.push(Box::new(unpack));
        self
    }
}

/// # Types
impl TypeConverter<'_> {
    /// The types that `ty` becomes.
    ///
    /// # Panics
    ///
    /// If the rules expand a type without end.
    #[doc(alias = "convertTypes")]
    pub fn types(&self, ctx: &Context, ty: Type) -> Vec<Type> {
        let mut types = Vec::new();
        self.append_types(ctx, ty, 0, &mut HandleMap::new(), &mut types);
        types
    }

    /// The one type that `ty` becomes.
    ///
    /// # Panics
    ///
    /// If it becomes several types, or none. [`types`](Self::types) gives those.
    #[doc(alias = "convertType")]
    #[track_caller]
    pub fn ty(&self, ctx: &Context, ty: Type) -> Type {
        match self.types(ctx, ty)[..] {
            [only] => only,
            ref types => panic!("'{}' becomes {} types, not one", ty.display(ctx), types.len()),
        }
    }

    /// Whether the types of the operands and results of `op` are all legal.
    pub fn is_legal(&self, ir: &Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        op.operands(ir).chain(op.results(ir)).all(|value| self.has_legal_type(ir, value))
    }

    pub(super) fn has_legal_type(&self, ir: &Ir, value: Value) -> bool {
        self.is_legal_type(ir, value.ty(ir))
    }

    pub(super) fn is_legal_type(&self, ctx: &Context, ty: Type) -> bool {
        match self.conversion(ctx, ty) {
            Conversion::To(new) => new == ty,
            Conversion::Parts(parts) => parts == [ty],
            Conversion::Signature => self.types(ctx, ty) == [ty],
        }
    }

    /// The parts of `ty`, unconverted, if a rule expands it.
    pub(super) fn parts(&self, ctx: &Context, ty: Type) -> Option<Vec<Type>> {
        match self.conversion(ctx, ty) {
            Conversion::Parts(parts) if parts != [ty] => Some(parts),
            _ => None,
        }
    }

    fn conversion(&self, ctx: &Context, ty: Type) -> Conversion {
        self.rules.iter().rev().find_map(|rule| rule(ctx, ty)).unwrap_or(Conversion::To(ty))
    }

    /// Appends what `ty` becomes to `out`. Types can share their parts, and `known` keeps that from
    /// taking exponential time.
    fn append_types(
        &self,
        ctx: &Context,
        ty: Type,
        depth: usize,
        known: &mut HandleMap<Type, Vec<Type>>,
        out: &mut Vec<Type>,
    ) {
        if let Some(types) = known.get(ty) {
            return out.extend_from_slice(types);
        }
        assert!(depth <= MAX_NESTING, "the rules of a type converter expand a type without end");
        let mut convert_all = |types: &[Type]| {
            let mut converted = Vec::new();
            for &inner in types {
                self.append_types(ctx, inner, depth + 1, known, &mut converted);
            }
            converted
        };
        let types = match self.conversion(ctx, ty) {
            Conversion::To(new) => return out.push(new),
            Conversion::Parts(parts) if parts == [ty] => return out.push(ty),
            Conversion::Parts(parts) => convert_all(&parts),
            Conversion::Signature => {
                let (inputs, results) = ty.signature(ctx).unwrap_or_default();
                vec![ctx.function_type(&convert_all(inputs), &convert_all(results))]
            }
        };
        out.extend_from_slice(&types);
        if depth > 0 {
            known.insert(ty, types);
        }
    }
}

impl fmt::Debug for TypeConverter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypeConverter").finish_non_exhaustive()
    }
}
