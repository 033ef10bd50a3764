//! What each type becomes, and the casts between old values and new ones.

use std::fmt;

use regionir_builder::OpBuilder;
use regionir_ir::{
    Context, Definition, InsertionPoint, Ir, Loc, Op, Type, UnrealizedConversionCastOp, Value,
};

type Rule<'a> = Box<dyn Fn(&Context, Type) -> Option<Type> + 'a>;
type CastMaker<'a> = Box<dyn Fn(&mut OpBuilder<'_>, Loc, Value, Type) -> Option<Value> + 'a>;

/// Says which type each type becomes. A type for which no rule gives one stays as it is.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::conversion::TypeConverter;
///
/// let types =
///     TypeConverter::new().rule(|ctx, ty| (ty == ctx.index_type()).then(|| ctx.int_type(64)));
///
/// let ctx = Context::new(Dialects::new());
/// assert_eq!(types.ty(&ctx, ctx.index_type()), ctx.int_type(64));
/// assert_eq!(types.ty(&ctx, ctx.f32_type()), ctx.f32_type());
/// ```
#[derive(Default)]
#[must_use]
pub struct TypeConverter<'a> {
    rules: Vec<Rule<'a>>,
    cast_makers: Vec<CastMaker<'a>>,
}

impl<'a> TypeConverter<'a> {
    /// A converter that changes no type.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule, which is tried before those added earlier. What it returns must be a type that
    /// stays as it is.
    #[doc(alias = "addConversion")]
    pub fn rule(mut self, rule: impl Fn(&Context, Type) -> Option<Type> + 'a) -> Self {
        self.rules.push(Box::new(rule));
        self
    }

    /// Adds a way to cast a value to a type, old or new, which is tried before those added earlier.
    /// It is used at the end of a conversion, for the casts that did not cancel.
    #[doc(alias = "addSourceMaterialization", alias = "addTargetMaterialization")]
    pub fn casts(
        mut self,
        make: impl Fn(&mut OpBuilder<'_>, Loc, Value, Type) -> Option<Value> + 'a,
    ) -> Self {
        self.cast_makers.push(Box::new(make));
        self
    }

    /// What `ty` becomes.
    #[doc(alias = "convertType")]
    pub fn ty(&self, ctx: &Context, ty: Type) -> Type {
        self.rules.iter().rev().find_map(|rule| rule(ctx, ty)).unwrap_or(ty)
    }

    /// Whether the types of the operands and results of `op` all stay as they are.
    pub fn is_legal(&self, ir: &Ir, op: impl Into<Op>) -> bool {
        let op = op.into();
        op.operands(ir).chain(op.results(ir)).all(|value| self.has_legal_type(ir, value))
    }

    /// Whether the type of `value` stays as it is.
    pub(super) fn has_legal_type(&self, ir: &Ir, value: Value) -> bool {
        self.ty(ir, value.ty(ir)) == value.ty(ir)
    }

    /// `value` in its new type: what it was converted to or, failing that, a cast at the insertion
    /// point.
    #[doc(alias = "getRemappedValue")]
    pub fn value(&self, b: &mut OpBuilder<'_>, value: Value) -> Value {
        let ty = self.ty(b, value.ty(b));
        if ty == value.ty(b) {
            return value;
        }
        if let Some(cast) = value.defined_by::<UnrealizedConversionCastOp>(b)
            && let Some(source) = only_source(b, *cast)
            && source.ty(b) == ty
        {
            return source;
        }
        b.create::<UnrealizedConversionCastOp>(value.loc(b), ([ty], [value])).result_at(b, 0)
    }

    /// The [`value`](Self::value) of each operand of `op`.
    #[doc(alias = "OpAdaptor")]
    pub fn operands(&self, b: &mut OpBuilder<'_>, op: impl Into<Op>) -> Vec<Value> {
        op.into().operands(b).to_vec().into_iter().map(|operand| self.value(b, operand)).collect()
    }

    /// Gives a result or a block argument its new type. Its users get a cast to the old one.
    pub fn retype(&self, ir: &mut Ir, value: Value) {
        if !self.has_legal_type(ir, value) {
            insert_cast_for_users(ir, value);
            ir.set_type(value, self.ty(ir, value.ty(ir)));
        }
    }

    /// Replaces an unrealized cast with what the latest of the [`casts`](Self::casts) that applies
    /// makes of it.
    pub(super) fn materialize(&self, ir: &mut Ir, cast: Op) {
        let Some(source) = only_source(ir, cast) else { return };
        let loc = cast.loc(ir);
        let ty = cast.result_at(ir, 0).ty(ir);
        let mut b = OpBuilder::before(ir, cast);
        for make in self.cast_makers.iter().rev() {
            let Some(value) = make(&mut b, loc, source, ty) else { continue };
            assert!(
                value.ty(&b) == ty,
                "a cast to '{}' gave a value of another type",
                ty.display(&b)
            );
            b.replace_op(cast, [value]);
            return;
        }
    }
}

/// The operand of a cast from one value to one.
fn only_source(ir: &Ir, cast: Op) -> Option<Value> {
    let is_one_to_one = cast.operands(ir).len() == 1 && cast.results(ir).len() == 1;
    is_one_to_one.then(|| cast.operand_at(ir, 0))
}

/// Puts a cast to its present type between `value` and its users, if it has any. Whatever then
/// replaces or retypes the value, the users still see that type.
pub(super) fn insert_cast_for_users(ir: &mut Ir, value: Value) -> Option<Op> {
    if !value.is_used(ir) {
        return None;
    }
    let point = match value.definition(ir) {
        Definition::Result(op) => InsertionPoint::After(op),
        Definition::Argument(block) => InsertionPoint::Start(block),
    };
    let loc = value.loc(ir);
    let ty = value.ty(ir);
    let cast = OpBuilder::at(ir, point).create::<UnrealizedConversionCastOp>(loc, ([ty], [value]));
    ir.replace_all_uses(value, cast.result_at(ir, 0));
    ir.set_operand(cast, 0, value);
    Some(*cast)
}

impl fmt::Debug for TypeConverter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypeConverter").finish_non_exhaustive()
    }
}
