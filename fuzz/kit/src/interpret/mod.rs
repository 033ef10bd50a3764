//! Runs functions of any dialect.

mod datum;
mod digest;
mod flow;
mod machine;
mod repetition;
mod run;
mod standard;
mod step;
mod uninterpreted;
mod world;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use regionir::prelude::*;

pub(crate) use self::datum::Shown;
pub use self::datum::{Allocation, Datum};
use self::digest::Digests;
pub(crate) use self::digest::mix;
use self::machine::Machine;
pub use self::run::{Event, Halt, Resource, Run};
pub use self::step::Step;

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
    /// Runs the op, and gives a datum for each result. A terminator gives the data that it hands
    /// to the op round it.
    fn evaluate(&self, step: &mut Step<'_, '_>) -> Result<Vec<Datum>, Halt>;
}

type Evaluate = dyn Fn(&mut Step<'_, '_>) -> Result<Vec<Datum>, Halt> + Send + Sync;
type Representation = dyn Fn(&Context, Type) -> Option<Type> + Send + Sync;
type Confinement = dyn Fn(&Context, Type, &Datum) -> Option<Datum> + Send + Sync;
type NameFilter = dyn Fn(&str) -> bool + Send + Sync;

/// Runs functions, with exact semantics for func, arith, scf and cf on scalars.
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
/// | has region flow | along its edges. Where `RegionFlow::next` does not know the way, the operands that no edge carries choose it, and a loop ends within a few turns |
/// | has regions, but no flow | each region runs once |
/// | folds on these operands | as its fold says |
/// | has no effects | as an uninterpreted function of its name, attributes and operands |
/// | reads | the same, and of what has happened to the resource |
/// | writes, frees or is unknown | the same, and it is an [`Event`] in the trace |
///
/// Poison makes the results of such an op poison. If the op has effects, or may not be speculated,
/// the behaviour is undefined. So is a branch on poison.
#[derive(Clone)]
#[must_use]
pub struct Interpreter {
    pub(crate) fuel: u64,
    ops: HashMap<String, Arc<Evaluate>>,
    representations: Vec<Arc<Representation>>,
    confinements: Vec<Arc<Confinement>>,
    ignored_attrs: Vec<Arc<NameFilter>>,
}

impl Interpreter {
    /// An interpreter with fuel for 20,000 ops.
    pub fn new() -> Self {
        Self {
            fuel: 20_000,
            ops: HashMap::new(),
            representations: Vec::new(),
            confinements: Vec::new(),
            ignored_attrs: Vec::new(),
        }
    }

    /// Sets how many ops a run may execute.
    pub fn fuel(self, fuel: u64) -> Self {
        Self { fuel, ..self }
    }

    /// Gives semantics to the ops of a name, which need not be declared. See [`Step`].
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

    /// Says that values of a type of yours hold the data of a builtin one, such as `i64`. Otherwise
    /// they are [opaque](Datum::Opaque) unless an op says what they are.
    pub fn represent(
        mut self,
        as_builtin: impl Fn(&Context, Type) -> Option<Type> + Send + Sync + 'static,
    ) -> Self {
        self.representations.push(Arc::new(as_builtin));
        self
    }

    /// Limits the data that are made up for a type of yours, as arguments and as the results of
    /// uninterpreted functions. `fit` gives a valid datum in place of one, or `None` to leave it.
    pub fn confine(
        mut self,
        fit: impl Fn(&Context, Type, &Datum) -> Option<Datum> + Send + Sync + 'static,
    ) -> Self {
        self.confinements.push(Arc::new(fit));
        self
    }

    /// What `make` gives for `bits`, as a valid datum of type `ty`.
    pub(crate) fn make_up(
        &self,
        ctx: &Context,
        ty: Type,
        bits: u64,
        make: fn(&Context, Type, u64) -> Datum,
    ) -> Datum {
        let datum = make(ctx, self.representation(ctx, ty), bits);
        self.confinements.iter().rev().find_map(|fit| fit(ctx, ty, &datum)).unwrap_or(datum)
    }

    /// The type whose data the values of `ty` hold.
    fn representation(&self, ctx: &Context, ty: Type) -> Type {
        self.representations.iter().rev().find_map(|it| it(ctx, ty)).unwrap_or(ty)
    }

    /// Keeps uninterpreted functions from depending on the attributes whose names `is_ignored`
    /// accepts, so that a pass may change those.
    pub fn ignore_attrs(
        mut self,
        is_ignored: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.ignored_attrs.push(Arc::new(is_ignored));
        self
    }

    /// Calls `function`, which should verify.
    pub fn run(&self, ir: &Ir, function: impl Into<Op>, arguments: &[Datum]) -> Run {
        let salt = Digests::default().data(ir, arguments).unwrap_or_default().0;
        self.run_salted(ir, function.into(), arguments, salt, self.fuel)
    }

    /// Like [`run`](Self::run), with this much `fuel`. `salt` decides what nothing in the program does.
    pub(crate) fn run_salted(
        &self,
        ir: &Ir,
        function: Op,
        arguments: &[Datum],
        salt: u64,
        fuel: u64,
    ) -> Run {
        Machine::new(self, ir, fuel, salt).run(function, arguments)
    }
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
