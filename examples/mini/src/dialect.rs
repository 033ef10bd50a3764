//! The ops and types that mirror the source language.

use regionir::prelude::*;
use regionir::transforms::lift::{Allocate, Load, Store};

/// An integer of 64 bits, whose arithmetic wraps.
#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("mini.num")]
pub struct NumType;

/// A reference to numbers on the heap.
#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("mini.array")]
pub struct ArrayType;

/// The most elements that an array can have.
pub const MAX_LENGTH: i64 = 1 << 28;

/// The types that an expression can have. Tuples use the builtin type `tuple`.
pub struct ValueType;

impl TypeConstraint for ValueType {
    const DESCRIPTION: &str = "a number, an array or a tuple";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        match ty.kind(ctx) {
            TypeKind::Tuple(fields) => {
                fields.iter().all(|field| field.satisfies_cached::<Self>(ctx))
            }
            _ => ty.is::<NumType>(ctx) || ty.is::<ArrayType>(ctx),
        }
    }
}

/// A mutable variable.
#[derive(Debug, PartialEq, DialectType)]
#[dialect_type("mini.var")]
pub struct VarType {
    content: Type,
}

fn variable_of(ctx: &Context, content: Type) -> Type {
    VarType { content }.to_type(ctx)
}

fn content_of(ctx: &Context, variable: Type) -> Type {
    variable.downcast::<VarType>(ctx).expect("the constraint is checked first").content
}

/// A number.
#[op("mini.const", pure, constant, format = "$value attr-dict")]
pub struct ConstOp {
    value: i64,
    #[ty(= NumType)]
    result: OpResult,
}

/// What a [`BinaryOp`] computes. A comparison gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keyword)]
pub enum Operator {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`, which rounds toward zero. A division by zero gives zero.
    Div,
    /// `==`
    Equal,
    /// `<`
    Less,
}

/// Arithmetic, or a comparison.
#[op("mini.binary", pure, format = "$operator $lhs `,` $rhs attr-dict", implements(Fold))]
pub struct BinaryOp {
    operator: Operator,
    #[ty(= NumType)]
    lhs: Operand,
    #[ty(= NumType)]
    rhs: Operand,
    #[ty(= NumType)]
    result: OpResult,
}

impl Fold for BinaryOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let number = |index: usize| i64::from_attr(ir, operands[index]?);
        let folded = match (self.operator(ir), number(0), number(1)) {
            (operator, Some(lhs), Some(rhs)) => operator.apply(lhs, rhs).to_attr(ir).into(),
            (Operator::Add | Operator::Sub, _, Some(0)) => self.lhs(ir).into(),
            (Operator::Mul | Operator::Div, _, Some(1)) => self.lhs(ir).into(),
            _ => return None,
        };
        Some(vec![folded])
    }
}

impl Operator {
    /// Its result on two numbers.
    pub fn apply(self, lhs: i64, rhs: i64) -> i64 {
        match self {
            Self::Add => lhs.wrapping_add(rhs),
            Self::Sub => lhs.wrapping_sub(rhs),
            Self::Mul => lhs.wrapping_mul(rhs),
            Self::Div if rhs == 0 => 0,
            Self::Div => lhs.wrapping_div(rhs),
            Self::Equal => (lhs == rhs).into(),
            Self::Less => (lhs < rhs).into(),
        }
    }
}

/// Makes a variable.
#[op("mini.let", format = "$initial attr-dict `:` type($initial)", implements(Allocate))]
pub struct LetOp {
    #[ty(ValueType)]
    initial: Operand,
    #[ty(= variable_of(initial))]
    variable: OpResult,
}

/// Reads a variable.
#[op("mini.get", format = "$variable attr-dict `:` type($variable)", implements(Load))]
pub struct GetOp {
    #[ty(VarType)]
    variable: Operand,
    #[ty(= content_of(variable))]
    result: OpResult,
}

/// Writes a variable.
#[op("mini.set", format = "$variable `=` $value attr-dict `:` type($variable)", implements(Store))]
pub struct SetOp {
    #[ty(VarType)]
    variable: Operand,
    #[ty(= content_of(variable))]
    value: Operand,
}

impl Allocate for LetOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.result_at(ir, 0)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        self.initial(ir).ty(ir)
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        self.initial(b)
    }
}

impl Load for GetOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.operand_at(ir, 0)
    }
}

impl Store for SetOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.operand_at(ir, 0)
    }

    fn stored(&self, ir: &Ir) -> Value {
        self.value(ir)
    }
}

/// Makes a tuple.
#[op("mini.tuple", pure, format = "$fields attr-dict `:` `(` type($fields) `)`")]
pub struct TupleOp {
    #[ty(ValueType)]
    fields: Vec<Operand>,
    #[infer(tuple_of(fields))]
    result: OpResult,
}

/// Gives one field of a tuple.
#[op("mini.field", pure, format = "$tuple `[` $index `]` attr-dict `:` type($tuple)")]
pub struct FieldOp {
    #[ty(ValueType)]
    tuple: Operand,
    index: usize,
    #[infer(field_at(tuple, index))]
    result: OpResult,
}

fn tuple_of(ctx: &Context, fields: &[Type]) -> Result<Type> {
    Ok(ctx.tuple_type(fields))
}

fn field_at(ctx: &Context, tuple: Type, index: usize) -> Result<Type> {
    let field = fields_of(ctx, tuple).get(index).copied();
    field.ok_or_else(|| Diagnostic::new(format!("needs a tuple that has a field {index}")))
}

/// The types of the fields of a tuple. Any other type has none.
pub fn fields_of(ctx: &Context, ty: Type) -> &[Type] {
    match ty.kind(ctx) {
        TypeKind::Tuple(fields) => fields,
        _ => &[],
    }
}

/// Makes an array of `length` copies of `element`. It stops the program if `length` is negative or
/// above [`MAX_LENGTH`].
#[op("mini.array", format = "$element `,` $length attr-dict")]
pub struct ArrayOp {
    #[ty(= NumType)]
    element: Operand,
    #[ty(= NumType)]
    length: Operand,
    #[ty(= ArrayType)]
    result: OpResult,
}

/// Gives the length of an array.
#[op("mini.len", pure, format = "$array attr-dict")]
pub struct LenOp {
    #[ty(= ArrayType)]
    array: Operand,
    #[ty(= NumType)]
    result: OpResult,
}

/// Reads an element. It stops the program if `index` is out of bounds.
#[op("mini.read", format = "$array `[` $index `]` attr-dict")]
pub struct ReadOp {
    #[ty(= ArrayType)]
    array: Operand,
    #[ty(= NumType)]
    index: Operand,
    #[ty(= NumType)]
    result: OpResult,
}

/// Writes an element. It stops the program if `index` is out of bounds.
#[op("mini.write", format = "$array `[` $index `]` `=` $value attr-dict")]
pub struct WriteOp {
    #[ty(= ArrayType)]
    array: Operand,
    #[ty(= NumType)]
    index: Operand,
    #[ty(= NumType)]
    value: Operand,
}

/// Tells whether a number is not zero, as the `i1` that a `cf.cond_br` needs.
#[op("mini.nonzero", pure, format = "$input attr-dict")]
pub struct NonzeroOp {
    #[ty(= NumType)]
    input: Operand,
    #[ty(= I1)]
    result: OpResult,
}

/// Runs its first region if `condition` is not zero, and else its second.
#[op(
    "mini.if",
    recursive_effects,
    no_region_arguments,
    implements(RegionFlow),
    format = "$condition (`->` type($results)^)? $then_region `else` $else_region attr-dict"
)]
pub struct IfOp {
    #[ty(= NumType)]
    condition: Operand,
    #[ty(ValueType)]
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    then_region: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    else_region: Region,
}

impl RegionFlow for IfOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let edges = |region| [Edge::enter(region).without_values(), Edge::exit(region)];
        self.regions(ir).flat_map(edges).collect()
    }

    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        if from != Place::Op {
            return Some(Place::Op);
        }
        let is_zero = i64::from_attr(ir, operands[0]?)? == 0;
        Some(Place::Region(if is_zero { self.else_region(ir) } else { self.then_region(ir) }))
    }
}

/// Runs `test` and `body` in turn, until `test` yields a condition of zero.
#[op("mini.while", recursive_effects, implements(RegionFlow, Loop))]
pub struct WhileOp {
    #[ty(ValueType)]
    inits: Vec<Operand>,
    #[ty(= inits)]
    results: Vec<OpResult>,
    #[blocks(1)]
    #[ends_in(ContinueOp)]
    test: Region,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

impl RegionFlow for WhileOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let test = self.test(ir);
        let body = self.body(ir);
        vec![
            Edge::enter(test),
            Edge::between(test, body).operands(1..),
            Edge::exit(test).operands(1..),
            Edge::between(body, test),
        ]
    }

    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        let test = Place::Region(self.test(ir));
        if from != test {
            return Some(test);
        }
        let is_zero = i64::from_attr(ir, operands[0]?)? == 0;
        Some(if is_zero { Place::Op } else { Place::Region(self.body(ir)) })
    }
}

impl Loop for WhileOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        self.regions(ir).collect()
    }
}

/// Ends the test of a loop, and passes `values` to its body or to its results.
#[op(
    "mini.continue",
    pure,
    terminator,
    parent(WhileOp),
    format = "`if` $condition (`with` $values^ `:` type($values))? attr-dict"
)]
pub struct ContinueOp {
    #[ty(= NumType)]
    condition: Operand,
    #[ty(ValueType)]
    values: Vec<Operand>,
}

/// Ends any other region.
#[op("mini.yield", pure, terminator, format = "attr-dict ($values^ `:` type($values))?")]
pub struct YieldOp {
    #[ty(ValueType)]
    values: Vec<Operand>,
}

/// `mini`, and the dialects that it is lowered to.
pub fn dialects() -> Dialects {
    let mini = Dialect::new("mini")
        .ty::<NumType>()
        .ty::<ArrayType>()
        .ty::<VarType>()
        .op::<ConstOp>()
        .op::<BinaryOp>()
        .op::<LetOp>()
        .op::<GetOp>()
        .op::<SetOp>()
        .op::<TupleOp>()
        .op::<FieldOp>()
        .op::<ArrayOp>()
        .op::<LenOp>()
        .op::<ReadOp>()
        .op::<WriteOp>()
        .op::<NonzeroOp>()
        .op::<IfOp>()
        .op::<WhileOp>()
        .op::<ContinueOp>()
        .op::<YieldOp>()
        .constants(|ir, loc, value, _| {
            Some(OperationState::of::<ConstOp>(ir, loc, i64::from_attr(ir, value)?))
        });
    regionir::dialects::standard().with(regionir_llvm::dialect()).with(mini)
}
