//! The types and ops of lark.
//!
//! A number is an `i32` whose arithmetic wraps. A variable lives as long as anything refers to it.
//! An early exit is not a terminator: it leaves all the `lark.if`s and `lark.loop`s between it and
//! its target.

use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::lift::{Allocate, Load, Store};

/// Several values as one.
#[derive(DialectType)]
#[dialect_type("lark.tuple", format = "`<` list($elements) `>`")]
pub(crate) struct TupleType {
    pub elements: Vec<Type>,
}

/// A reference to a mutable variable.
#[derive(DialectType)]
#[dialect_type("lark.var", format = "`<` $content `>`")]
pub(crate) struct VarType {
    pub content: Type,
}

/// A closure. It takes several arguments as a tuple.
#[derive(DialectType)]
#[dialect_type("lark.fn", format = "`<` $parameter `,` $result `>`")]
pub(crate) struct FnType {
    pub parameter: Type,
    pub result: Type,
}

/// What a [`BinaryOp`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keyword)]
pub(crate) enum Operator {
    Add,
    Sub,
    Mul,
    /// Rounds toward zero. A division by zero gives zero.
    Div,
    /// Uses the low five bits of the amount, as `Shr` does.
    Shl,
    /// Keeps the sign.
    Shr,
}

impl Operator {
    pub(crate) fn apply(self, lhs: i32, rhs: i32) -> i32 {
        match self {
            Self::Add => lhs.wrapping_add(rhs),
            Self::Sub => lhs.wrapping_sub(rhs),
            Self::Mul => lhs.wrapping_mul(rhs),
            Self::Div if rhs == 0 => 0,
            Self::Div => lhs.wrapping_div(rhs),
            Self::Shl => lhs.wrapping_shl(rhs as u32),
            Self::Shr => lhs.wrapping_shr(rhs as u32),
        }
    }
}

/// Arithmetic on two numbers.
#[op("lark.binary", pure, implements(Fold), format = "$operator $lhs `,` $rhs attr-dict")]
pub(crate) struct BinaryOp {
    operator: Operator,
    #[ty(= I32)]
    lhs: Operand,
    #[ty(= I32)]
    rhs: Operand,
    #[ty(= I32)]
    result: OpResult,
}

impl Fold for BinaryOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let number = |index: usize| i32::from_attr(ir, operands[index]?);
        let folded = match (self.operator(ir), number(0), number(1)) {
            (operator, Some(lhs), Some(rhs)) => operator.apply(lhs, rhs).to_attr(ir).into(),
            (Operator::Add | Operator::Sub, _, Some(0)) => self.lhs(ir).into(),
            (Operator::Mul | Operator::Div, _, Some(1)) => self.lhs(ir).into(),
            _ => return None,
        };
        Some(vec![folded])
    }
}

/// What a [`CompareOp`] tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Keyword)]
pub(crate) enum Relation {
    Equal,
    Less,
}

/// Compares two signed numbers.
#[op("lark.compare", pure, format = "$relation $lhs `,` $rhs attr-dict")]
pub(crate) struct CompareOp {
    relation: Relation,
    #[ty(= I32)]
    lhs: Operand,
    #[ty(= I32)]
    rhs: Operand,
    #[ty(= I1)]
    result: OpResult,
}

/// Makes a tuple.
#[op("lark.pack", pure, format = "`(` $elements `)` attr-dict `:` `(` type($elements) `)`")]
pub(crate) struct PackOp {
    elements: Vec<Operand>,
    #[infer(tuple_of(elements))]
    tuple: OpResult,
}

/// One element of a tuple.
#[op("lark.get", pure, format = "$tuple `[` $index `]` attr-dict `:` type($tuple)")]
pub(crate) struct GetOp {
    #[ty(TupleType)]
    tuple: Operand,
    index: usize,
    #[infer(element_at(tuple, index))]
    element: OpResult,
}

/// A copy of a tuple in which one element is replaced.
#[op("lark.with", pure, format = "$tuple `[` $index `]` `=` $element attr-dict `:` type($tuple)")]
pub(crate) struct WithOp {
    #[ty(TupleType)]
    tuple: Operand,
    index: usize,
    #[infer(element_at(tuple, index))]
    element: Operand,
    #[ty(= tuple)]
    updated: OpResult,
}

fn tuple_of(ctx: &Context, elements: &[Type]) -> Result<Type> {
    TupleType { elements: elements.to_vec() }.try_to_type(ctx)
}

fn element_at(ctx: &Context, tuple: Type, index: usize) -> Result<Type> {
    let TupleType { elements } = tuple.downcast(ctx).expect("the constraint is checked first");
    elements.get(index).copied().ok_or_else(|| Diagnostic::new(format!("has no element {index}")))
}

/// Makes a variable.
#[op(
    "lark.let",
    frame_independent,
    implements(Allocate),
    format = "$initial attr-dict `:` type($initial)"
)]
pub(crate) struct LetOp {
    initial: Operand,
    #[infer(variable_of(initial))]
    reference: OpResult,
}

/// Reads a variable.
#[op("lark.load", implements(Load), format = "$reference attr-dict `:` type($reference)")]
pub(crate) struct LoadOp {
    #[ty(VarType)]
    reference: Operand,
    #[infer(content_of(reference))]
    value: OpResult,
}

/// Writes a variable.
#[op(
    "lark.store",
    implements(Store),
    format = "$reference `=` $value attr-dict `:` type($reference)"
)]
pub(crate) struct StoreOp {
    #[ty(VarType)]
    reference: Operand,
    #[infer(content_of(reference))]
    value: Operand,
}

fn variable_of(ctx: &Context, content: Type) -> Result<Type> {
    VarType { content }.try_to_type(ctx)
}

fn content_of(ctx: &Context, variable: Type) -> Result<Type> {
    Ok(variable.downcast::<VarType>(ctx).expect("the constraint is checked first").content)
}

impl Allocate for LetOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.reference(ir)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        self.initial(ir).ty(ir)
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        self.initial(b)
    }
}

impl Load for LoadOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.reference(ir)
    }
}

impl Store for StoreOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.reference(ir)
    }

    fn stored(&self, ir: &Ir) -> Value {
        self.value(ir)
    }
}

/// Makes a closure. Its body may use the values above it, and so shares their variables.
#[op(
    "lark.closure",
    no_effects,
    verify_regions = Self::check,
    format = "`:` type($closure) $body attr-dict"
)]
pub(crate) struct ClosureOp {
    #[ty(FnType)]
    closure: OpResult,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

impl ClosureOp {
    fn signature(self, ir: &Ir) -> FnType {
        signature_of(ir, self.closure(ir).ty(ir))
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let FnType { parameter, result } = self.signature(ir);
        let body = self.body(ir);
        if !body.arguments(ir).types(ir).eq([parameter]) {
            return Err(self.error(ir, "must have one argument, of its parameter type"));
        }
        if !body.exits(ir).all(|exit| exit.operands(ir).types(ir).eq([result])) {
            return Err(self.error(ir, "must yield one value, of its result type"));
        }
        Ok(())
    }
}

/// Calls a closure.
#[op("lark.apply", format = "$callee `(` $argument `)` attr-dict `:` type($callee)")]
pub(crate) struct ApplyOp {
    #[ty(FnType)]
    callee: Operand,
    #[infer(parameter_of(callee))]
    argument: Operand,
    #[infer(result_of(callee))]
    result: OpResult,
}

fn signature_of(ctx: &Context, closure: Type) -> FnType {
    closure.downcast(ctx).expect("the constraint is checked first")
}

fn parameter_of(ctx: &Context, closure: Type) -> Result<Type> {
    Ok(signature_of(ctx, closure).parameter)
}

fn result_of(ctx: &Context, closure: Type) -> Result<Type> {
    Ok(signature_of(ctx, closure).result)
}

/// Runs one of its two regions.
#[op(
    "lark.if",
    recursive_effects,
    no_region_arguments,
    implements(RegionFlow),
    format = "$condition (`->` type($results)^)? $then_region `else` $else_region attr-dict"
)]
pub(crate) struct IfOp {
    #[ty(= I1)]
    condition: Operand,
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
        let holds = operands[0]?.as_bool(ir)?;
        Some(Place::Region(if holds { self.then_region(ir) } else { self.else_region(ir) }))
    }
}

/// Runs its body `count` times, with the numbers from 0.
#[op(
    "lark.loop",
    recursive_effects,
    terminates,
    implements(RegionFlow, Loop),
    verify_regions = Self::check,
    format = "$count $body attr-dict"
)]
pub(crate) struct LoopOp {
    count: u8,
    #[blocks(1)]
    #[ends_in(YieldOp)]
    body: Region,
}

impl LoopOp {
    fn check(self, ir: &Ir) -> Result<()> {
        if !self.body(ir).arguments(ir).types(ir).eq([ir.int_type(32)]) {
            return Err(self.error(ir, "must have one argument, an i32"));
        }
        Ok(())
    }
}

impl RegionFlow for LoopOp {
    fn edges(&self, ir: &Ir) -> Vec<Edge> {
        let body = self.body(ir);
        let again = Edge::between(body, body).targets(1..);
        vec![Edge::enter(body).targets(1..), again, Edge::exit(body), Edge::skip()]
    }
}

impl Loop for LoopOp {
    fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
        vec![self.body(ir)]
    }
}

/// Ends a region.
#[op("lark.yield", pure, terminator, format = "attr-dict ($values^ `:` type($values))?")]
pub(crate) struct YieldOp {
    values: Vec<Operand>,
}

/// Leaves a loop if `condition` holds. `label` counts the loops outwards, from 0.
#[op("lark.break", verify = Self::check, format = "$label `if` $condition attr-dict")]
pub(crate) struct BreakOp {
    label: usize,
    #[ty(= I1)]
    condition: Operand,
}

impl BreakOp {
    fn check(self, ir: &Ir) -> Result<()> {
        exit_target(ir, *self).map(drop).ok_or_else(|| self.error(ir, "has no loop to leave"))
    }
}

/// Starts the next iteration of the innermost loop if `condition` holds.
#[op("lark.continue", verify = Self::check, format = "`if` $condition attr-dict")]
pub(crate) struct ContinueOp {
    #[ty(= I1)]
    condition: Operand,
}

impl ContinueOp {
    fn check(self, ir: &Ir) -> Result<()> {
        exit_target(ir, *self).map(drop).ok_or_else(|| self.error(ir, "is not in a loop"))
    }
}

/// Returns `value` from the innermost closure if `condition` holds.
#[op(
    "lark.return",
    verify = Self::check,
    format = "$value `if` $condition attr-dict `:` type($value)"
)]
pub(crate) struct ReturnOp {
    #[ty(= I1)]
    condition: Operand,
    value: Operand,
}

impl ReturnOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let closure = exit_target(ir, *self).and_then(|target| target.cast::<ClosureOp>(ir));
        let Some(closure) = closure else { return Err(self.error(ir, "is not in a closure")) };
        if closure.signature(ir).result != self.value(ir).ty(ir) {
            return Err(self.error(ir, "must return the result type of its closure"));
        }
        Ok(())
    }
}

/// The ops that enclose `op`, innermost first.
pub(crate) fn ancestors(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    std::iter::successors(op.parent_op(ir), |parent| parent.parent_op(ir))
}

/// The loops that an early exit at `op` can reach, innermost first.
pub(crate) fn enclosing_loops(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    let passed = ancestors(ir, op).take_while(|&parent| lets_exits_pass(ir, parent));
    passed.filter(|parent| parent.is::<LoopOp>(ir))
}

/// The loop or closure that `op` leaves, if `op` is an early exit.
pub(crate) fn exit_target(ir: &Ir, op: Op) -> Option<Op> {
    if let Some(exit) = op.cast::<BreakOp>(ir) {
        enclosing_loops(ir, op).nth(exit.label(ir))
    } else if op.is::<ContinueOp>(ir) {
        enclosing_loops(ir, op).next()
    } else if op.is::<ReturnOp>(ir) {
        let barrier = ancestors(ir, op).find(|&parent| !lets_exits_pass(ir, parent));
        barrier.filter(|barrier| barrier.is::<ClosureOp>(ir))
    } else {
        None
    }
}

fn lets_exits_pass(ir: &Ir, op: Op) -> bool {
    op.is::<IfOp>(ir) || op.is::<LoopOp>(ir)
}

/// A context with the standard dialects and lark.
pub(crate) fn context() -> Context {
    let lark = Dialect::new("lark")
        .ty::<TupleType>()
        .ty::<VarType>()
        .ty::<FnType>()
        .op::<BinaryOp>()
        .op::<CompareOp>()
        .op::<PackOp>()
        .op::<GetOp>()
        .op::<WithOp>()
        .op::<LetOp>()
        .op::<LoadOp>()
        .op::<StoreOp>()
        .op::<ClosureOp>()
        .op::<ApplyOp>()
        .op::<IfOp>()
        .op::<LoopOp>()
        .op::<YieldOp>()
        .op::<BreakOp>()
        .op::<ContinueOp>()
        .op::<ReturnOp>()
        .constants(|ir, loc, value, _| {
            let number = i32::from_attr(ir, value)?;
            Some(OperationState::of::<arith::ConstantOp>(ir, loc, number.to_attr(ir)))
        });
    Context::new(dialects::standard().with(lark))
}
