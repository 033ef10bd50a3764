//! The public [`Interpreter`], which chooses the semantics for each op.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use regionir::prelude::*;

use super::data_model::DataModel;
use super::datum::Datum;
use super::digester::Digester;
use super::machine::{Evaluation, Evaluator, Machine};
use super::run::{Halt, Original, Run};
use super::standard;
use super::step::Step;
#[cfg(feature = "llvm")]
use super::{llvm, llvm_state::Role, recording::Recording};
use crate::random::mix;

/// What an op computes. Attach it to an op with `Dialects::attach`, so that the dialect's own
/// crate need not depend on the kit. [`Interpreter::op`] does the same by name.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir_testkit::{Datum, Halt, Interpreter, Program, Semantics, Step};
///
/// /// The number seven.
/// #[op("toy.seven", pure, format = "attr-dict")]
/// pub struct SevenOp { #[ty(= I32)] result: OpResult }
///
/// impl Semantics for SevenOp {
///     fn evaluate(&self, step: &mut Step<'_, '_>) -> Result<Vec<Datum>, Halt> {
///         Ok(vec![Datum::int(step.ir(), step.result_type(0), 7)])
///     }
/// }
///
/// let all = dialects::standard().with(Dialect::new("toy").op::<SevenOp>());
/// let ctx = Context::new(all.attach::<SevenOp, dyn Semantics>(|op| Box::new(op)));
/// let text = "func.func @f() -> i32 { %x = toy.seven  return %x : i32 }";
/// let program = Program::parse(&ctx, text)?;
/// let f = program.entry_points().next().unwrap();
/// assert_eq!(Interpreter::new().run(&program.ir, f, &[]).outcome, Ok(vec![Datum::Int(7.into())]));
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait Semantics {
    /// Runs the op, and gives a datum for each result. A terminator gives the data that it passes
    /// to the enclosing op. The interpreter panics if any other op gives too few or too many.
    fn evaluate(&self, step: &mut Step<'_, '_>) -> Result<Vec<Datum>, Halt>;
}

type OpSemantics = dyn Fn(&mut Step<'_, '_>) -> Evaluation + Send + Sync;

/// Runs functions, with semantics for the standard dialects on scalars and memrefs. With the cargo
/// feature `llvm`, it has semantics for the llvm dialect too.
///
/// ```
/// use regionir::{Context, dialects};
/// use regionir_testkit::{Datum, Halt, Interpreter, Program};
///
/// let ctx = Context::new(dialects::standard());
/// let text = "func.func @f(%x: i8, %y: i8) -> i8 { %q = arith.divsi %x, %y : i8  return %q : i8 }";
/// let program = Program::parse(&ctx, text)?;
/// let f = program.entry_points().next().unwrap();
/// let int = |value: i32| Datum::int(&ctx, ctx.int_type(8), value);
/// let divide = |x, y| Interpreter::new().run(&program.ir, f, &[int(x), int(y)]).outcome;
/// assert_eq!(divide(-7, 2), Ok(vec![int(-3)]));
/// assert!(matches!(divide(-128, -1), Err(Halt::Undefined(_))));
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
///
/// An op with no [`Semantics`] runs by what it declares:
///
/// | The op | How it runs |
/// |---|---|
/// | is a constant, a call or a branch | as its interface says; a call of a declaration is an event |
/// | allocates, loads, stores or frees a variable | as its interface of [`lift`](regionir::transforms::lift) says |
/// | has region flow | along its edges. If `RegionFlow::next` does not know the edge, a hash of the non-forwarded operands picks one, and a loop exits within a few iterations |
/// | has regions, but no flow | each region runs once |
/// | folds on these operands | as its fold says |
/// | has no effects | as an uninterpreted function of its name, attributes and operands |
/// | reads a resource | as an uninterpreted function that also depends on the resource's history |
/// | writes, frees or has unknown effects | like a read, and it also adds an [`Event`](super::Event) to the trace |
///
/// An *uninterpreted function* gives arbitrary results, but equal ones for equal inputs.
///
/// A poison operand makes the results of an uninterpreted op poison. If the op has effects or is
/// not speculatable, a poison operand is undefined behaviour. Branching on poison is undefined
/// behaviour too.
#[derive(Clone)]
#[must_use]
pub struct Interpreter {
    pub(crate) fuel: u64,
    ops: HashMap<String, Arc<OpSemantics>>,
    data_model: DataModel,
}

impl Interpreter {
    /// An interpreter with fuel for 20,000 ops.
    pub fn new() -> Self {
        Self { fuel: 20_000, ops: HashMap::new(), data_model: DataModel::default() }
    }

    /// Sets how many ops a run may execute.
    pub fn fuel(self, fuel: u64) -> Self {
        Self { fuel, ..self }
    }

    /// Gives semantics to the ops with this name, whether or not they are registered. See [`Step`].
    pub fn op(
        mut self,
        name: impl Into<String>,
        evaluate: impl Fn(&mut Step<'_, '_>) -> Result<Vec<Datum>, Halt> + Send + Sync + 'static,
    ) -> Self {
        self.ops.insert(name.into(), Arc::new(evaluate));
        self
    }

    /// The names of the ops that [`op`](Self::op) has given semantics.
    pub(crate) fn op_names(&self) -> impl Iterator<Item = &str> {
        self.ops.keys().map(|name| &**name)
    }

    /// Represents a custom type at run time as a builtin type, such as `i64`. By default, the data
    /// that the interpreter invents for a custom type are [opaque](Datum::Opaque).
    pub fn represent(
        mut self,
        as_builtin: impl Fn(&Context, Type) -> Option<Type> + Send + Sync + 'static,
    ) -> Self {
        self.data_model.representations.push(Arc::new(as_builtin));
        self
    }

    /// Says which custom types are *aggregates*, such as tuples, structs and arrays. `elements_of`
    /// gives the types of the elements, or `None` for any other type. The data that the interpreter
    /// invents for an aggregate are then a [`Datum::List`], as they are for a builtin `tuple`.
    pub fn aggregate(
        mut self,
        elements_of: impl Fn(&Context, Type) -> Option<Vec<Type>> + Send + Sync + 'static,
    ) -> Self {
        self.data_model.aggregates.push(Arc::new(elements_of));
        self
    }

    /// The types of the elements of `ty`, if it is an [aggregate](Self::aggregate).
    pub(crate) fn element_types(&self, ctx: &Context, ty: Type) -> Option<Vec<Type>> {
        self.data_model.element_types(ctx, self.data_model.representation(ctx, ty))
    }

    /// Limits the data that the interpreter invents for a custom type, as arguments and as the
    /// results of uninterpreted functions. `make_valid` returns a valid replacement for a datum, or
    /// `None` to keep the datum.
    pub fn confine(
        mut self,
        make_valid: impl Fn(&Context, Type, &Datum) -> Option<Datum> + Send + Sync + 'static,
    ) -> Self {
        self.data_model.confinements.push(Arc::new(make_valid));
        self
    }

    /// Keeps uninterpreted functions from depending on the attributes whose names `is_ignored`
    /// accepts, so that a pass may change those.
    pub fn ignore_attrs(
        mut self,
        is_ignored: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.data_model.ignored_attrs.push(Arc::new(is_ignored));
        self
    }

    /// The builtin type that [represents](Self::represent) `ty` at run time, or else `ty` itself.
    pub(crate) fn representation(&self, ctx: &Context, ty: Type) -> Type {
        self.data_model.representation(ctx, ty)
    }

    /// `datum`, or else the valid datum of type `ty` that [`confine`](Self::confine) gives for it.
    pub(crate) fn confined(&self, ctx: &Context, ty: Type, datum: Datum) -> Datum {
        self.data_model.confine(ctx, ty, datum)
    }

    /// Valid arguments of `types` that depend on `seed` alone.
    pub(crate) fn arguments(&self, ctx: &Context, types: &[Type], seed: u64) -> Vec<Datum> {
        let argument = |(index, &ty)| self.data_model.argument(ctx, ty, mix(seed, index));
        (0..).zip(types).map(argument).collect()
    }

    /// Calls `function`, which should verify.
    pub fn run(&self, ir: &Ir, function: impl Into<Op>, arguments: &[Datum]) -> Run {
        let salt = Digester::default().data(ir, arguments).unwrap_or_default().bits;
        self.run_salted(ir, function.into(), arguments, salt, self.fuel)
    }

    /// Like [`run`](Self::run), with this much `fuel`. `salt` decides where control goes in an op
    /// without semantics, if no operand decides that.
    pub(crate) fn run_salted(
        &self,
        ir: &Ir,
        function: Op,
        arguments: &[Datum],
        salt: u64,
        fuel: u64,
    ) -> Run {
        let mut machine = Machine::new(self, &self.data_model, ir, fuel, salt);
        let outcome = enter(&mut machine, function, arguments, None);
        machine.finish(outcome)
    }

    /// Like [`run_salted`](Self::run_salted), for a run that must refine `original`. If `function`
    /// has been lowered to the llvm dialect, the arguments and the run have the original's form.
    pub(crate) fn run_transformed(
        &self,
        ir: &Ir,
        function: Op,
        arguments: &[Datum],
        salt: u64,
        fuel: u64,
        original: Original<'_>,
    ) -> Run {
        let mut machine = Machine::new(self, &self.data_model, ir, fuel, salt);
        #[cfg(feature = "llvm")]
        {
            machine.llvm.role = Role::Transformed;
        }
        let outcome = enter(&mut machine, function, arguments, Some(original));
        machine.finish(outcome)
    }

    /// Runs the `llvm.func` that a pass has made of `original`, and records the run for native code.
    /// No symbol is interposed.
    #[cfg(feature = "llvm")]
    pub(crate) fn record(
        &self,
        ir: &Ir,
        function: Op,
        arguments: &[Datum],
        salt: u64,
        fuel: u64,
        original: Original<'_>,
    ) -> (Run, Recording) {
        let mut machine = Machine::new(self, &self.data_model, ir, fuel, salt);
        machine.llvm.recording = Some(Recording::default());
        let outcome = enter(&mut machine, function, arguments, Some(original));
        let recording = machine.llvm.recording.take().unwrap_or_default();
        (machine.finish(outcome), recording)
    }
}

/// Calls `function` from outside the program.
#[cfg_attr(not(feature = "llvm"), expect(unused_variables))]
fn enter(
    machine: &mut Machine<'_>,
    function: Op,
    arguments: &[Datum],
    original: Option<Original<'_>>,
) -> Evaluation {
    #[cfg(feature = "llvm")]
    if let Some(evaluation) = llvm::enter(machine, function, arguments, original) {
        return evaluation;
    }
    machine.enter(function, arguments)
}

impl Evaluator for Interpreter {
    fn evaluate(&self, machine: &mut Machine<'_>, op: Op, operands: &[Datum]) -> Evaluation {
        let ir = machine.ir;
        let mut step = Step { machine, op, operands };
        if let Some(evaluate) = self.ops.get(op.name(ir)) {
            return evaluate(&mut step).inspect(|data| assert_fits_results(ir, op, data));
        }
        if let Some(semantics) = op.interface::<dyn Semantics>(ir) {
            return semantics.evaluate(&mut step).inspect(|data| assert_fits_results(ir, op, data));
        }
        #[cfg(feature = "llvm")]
        if let Some(evaluation) = llvm::evaluate(&mut step) {
            return evaluation;
        }
        standard::evaluate(&mut step).unwrap_or_else(|| step.as_declared())
    }

    fn successor(
        &self,
        machine: &mut Machine<'_>,
        op: Op,
        operands: &[Datum],
    ) -> Result<Option<usize>, Halt> {
        #[cfg(feature = "llvm")]
        if let Some(taken) = llvm::successor(&mut Step { machine, op, operands })? {
            return Ok(Some(taken));
        }
        standard::successor(&Step { machine, op, operands })
    }
}

/// A wrong number of results is a mistake in the semantics, which must not just skip the run.
fn assert_fits_results(ir: &Ir, op: Op, data: &[Datum]) {
    let count = op.results(ir).len();
    assert!(
        data.len() == count || op.has(ir, Traits::TERMINATOR),
        "the semantics of '{}' must give a datum for each result: expected {count}, got {}. To skip \
         the run instead, return `Halt::Unsupported`",
        op.name(ir),
        data.len()
    );
}

impl Default for Interpreter {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Interpreter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interpreter").field("fuel", &self.fuel).finish_non_exhaustive()
    }
}
