//! Making a program smaller while it stays interesting.
//!
//! A *step* lists the places where one kind of edit may apply. The reducer makes the edit on a copy,
//! at many places at once and then at ever fewer. An edit need not be right: the verifier and the
//! [`Size`] judge the copy first, and then the user does. That is why no step knows a dialect.

mod attrs;
mod blocks;
mod functions;
mod ops;
mod plan;
mod regions;
mod size;
mod slots;
mod stand_in;
mod strategy;

use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};

use regionir::prelude::*;

use self::plan::Plan;
use self::size::Size;
use self::stand_in::Choice;
use crate::Program;

/// What it does, in words, and how to find its edits.
type Step = (&'static str, fn(&Program) -> Plan);

const STEPS: &[Step] = &[
    ("keep one function", functions::keep_one),
    ("drop symbols", ops::drop_symbols),
    ("prune dead values", slots::prune),
    ("erase ops", |program| ops::erase(program, Choice::Related(0))),
    ("remove slots", |program| slots::remove(program, Choice::Related(0))),
    ("drop unreachable blocks", blocks::drop_unreachable),
    ("turn branches into jumps", blocks::jump),
    ("merge blocks", blocks::merge),
    ("replace ops by their bodies", regions::unwrap),
    ("inline calls", functions::inline),
    ("replace ops by arguments", |program| ops::erase(program, Choice::Argument)),
    ("return earlier values", functions::return_earlier),
    ("empty regions", regions::empty),
    // The fine steps, which try many edits for a small gain.
    ("replace ops by other values", ops::replace),
    ("replace slots by other values", slots::replace),
    ("replace ops by their bodies", regions::unwrap_otherwise),
    ("leave regions early", blocks::leave),
    ("bypass blocks", blocks::bypass),
    ("hoist ops", regions::hoist),
    ("fold ops", ops::fold),
    ("drop operands", slots::drop_operands),
    ("drop unused values", slots::drop_values),
    ("use earlier values", ops::rewire),
    ("drop attributes", attrs::drop),
    ("simplify numbers", attrs::simplify),
];

/// Where the fine steps start. They wait until the others are stuck.
const FIRST_FINE: usize = 13;

/// The smallest program that can be found, starting from `program`, of which `is_interesting` holds.
///
/// It is taken to hold of `program`, and is asked only about programs that verify. The same answers
/// give the same result, and reducing that again changes nothing. [`Reducer`] lists the edits.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
/// use regionir_testkit::{Program, reduce};
///
/// let program = Program::parse(
///     &Context::new(dialects::standard()),
///     "func.func @f(%x: i32, %c: i1) -> i32 {
///        %sum = arith.addi %x, %x : i32
///        %y = scf.if %c -> i32 {
///          %quotient = arith.divsi %x, %sum : i32
///          scf.yield %quotient : i32
///        } else {
///          scf.yield %sum : i32
///        }
///        return %y : i32
///      }",
/// )?;
/// let divides = |it: &Program| it.module.walk_of::<arith::DivSIOp>(&it.ir).next().is_some();
/// let small = reduce(program, divides);
/// let names: Vec<_> = small.module.walk(&small.ir).map(|op| op.name(&small.ir)).collect();
/// assert_eq!(names, ["builtin.module", "func.func", "arith.divsi", "func.return"]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "mlir-reduce", alias = "shrink")]
pub fn reduce(program: Program, mut is_interesting: impl FnMut(&Program) -> bool) -> Program {
    let mut reducer = Reducer::new(program);
    while let Some(candidate) = reducer.next_candidate() {
        if is_interesting(candidate) {
            reducer.accept();
        }
    }
    reducer.into_best()
}

/// [`reduce`], one candidate at a time. It is also a proptest `ValueTree`.
///
/// It works on any dialect, through what the ops declare. From coarse to fine, it tries to:
///
/// - keep one function, as the public entry, and drop symbols with their users;
/// - erase ops, with another value, a new function argument or a constant for each result;
/// - remove slots, arguments, results and variadic operands;
/// - turn branches into jumps or exits, and merge, bypass or drop blocks;
/// - replace an op or a call by a body of it, empty a region, and move an op out of one;
/// - return or use an earlier value;
/// - fold ops, drop attributes, and bring numbers closer to zero.
///
/// Each candidate verifies, and is smaller than the best program: it has fewer ops other than
/// constants or, failing that, fewer ops, blocks, values, and so on. So the candidates run out. None
/// is offered twice, each costs a copy of the program, and handles into one mean nothing in another.
///
/// ```
/// # use regionir::{Context, Diagnostic, dialects};
/// # use regionir_testkit::{Program, Reducer};
/// # let ctx = Context::new(dialects::standard());
/// let program = Program::parse(&ctx, "func.func private @a() func.func private @b()")?;
/// let mut reducer = Reducer::new(program);
/// while let Some(candidate) = reducer.next_candidate() {
///     if candidate.to_string().contains("@b") {
///         reducer.accept();
///         eprintln!("{}: {} ops are left", reducer.step(), reducer.best().op_count());
///     }
/// }
/// assert_eq!(reducer.best().op_count(), 1);
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Reducer {
    best: Measured,
    candidate: Option<Measured>,
    /// The digests of all the candidates so far.
    offered: HashSet<u64>,
    /// It is `None` until the first candidate is asked for, which proptest seldom does.
    cursor: Option<Cursor>,
    step: usize,
    /// Whether a candidate was accepted since the first step last ran.
    has_progressed: bool,
}

struct Measured {
    program: Program,
    size: Size,
    /// How many ops its storage has room for, which is what a copy costs.
    capacity: usize,
}

/// How far a step has come: it makes `chunk` edits at a time, and is at `start`.
struct Cursor {
    plan: Plan,
    chunk: usize,
    start: usize,
}

impl Cursor {
    fn new(plan: Plan) -> Self {
        Self { chunk: plan.first_chunk(), start: 0, plan }
    }
}

impl Reducer {
    /// Starts from `program`, which is taken to be interesting. If it does not verify, there are no
    /// candidates.
    pub fn new(program: Program) -> Self {
        Self {
            best: Measured { program, size: Size::default(), capacity: 0 },
            candidate: None,
            offered: HashSet::new(),
            cursor: None,
            step: 0,
            has_progressed: false,
        }
    }

    /// The last candidate that was accepted, or else the first program.
    pub fn best(&self) -> &Program {
        &self.best.program
    }

    /// Ends the search, with the [best](Self::best) program.
    pub fn into_best(self) -> Program {
        self.best.program
    }

    /// What was done to make the last candidate, such as `"erase ops"`.
    pub fn step(&self) -> &'static str {
        STEPS[self.step.min(STEPS.len() - 1)].0
    }

    /// Another program to judge, if there is one. Unless it was accepted, the last one is rejected.
    pub fn next_candidate(&mut self) -> Option<&Program> {
        self.candidate = None;
        let mut cursor = self.cursor.take().or_else(|| self.start())?;
        while self.candidate.is_none() {
            if cursor.start < cursor.plan.len() {
                let edits = cursor.start..cursor.plan.len().min(cursor.start + cursor.chunk);
                cursor.start = edits.end;
                let mut program = self.best.program.clone();
                self.candidate =
                    cursor.plan.apply(&mut program, edits).and_then(|()| self.admit(program));
            } else if cursor.chunk > 1 {
                (cursor.chunk, cursor.start) = (cursor.chunk.min(cursor.plan.len()).div_ceil(2), 0);
            } else {
                cursor = self.next_step()?;
            }
        }
        self.cursor = Some(cursor);
        self.candidate.as_ref().map(|it| &it.program)
    }

    /// Makes the last candidate the best program.
    ///
    /// # Panics
    ///
    /// If there is no candidate, or it was accepted already.
    #[track_caller]
    pub fn accept(&mut self) {
        let (Some(candidate), Some(cursor)) = (self.candidate.take(), &mut self.cursor) else {
            panic!("there is no candidate to accept: call `next_candidate` first");
        };
        (self.best, self.has_progressed) = (candidate, true);
        // The edits that were made have left the list, so the next ones have moved up.
        cursor.start = (cursor.start - 1) / cursor.chunk * cursor.chunk;
        cursor.plan = STEPS[self.step].1(&self.best.program);
    }

    fn start(&mut self) -> Option<Cursor> {
        let Measured { program, size, capacity } = &mut self.best;
        if self.step == STEPS.len() || program.module.verify(&program.ir).is_err() {
            return None;
        }
        *size = Size::of(program);
        *capacity = size.ops();
        Some(Cursor::new(STEPS[0].1(program)))
    }

    fn next_step(&mut self) -> Option<Cursor> {
        self.step += 1;
        if [FIRST_FINE, STEPS.len()].contains(&self.step) && self.has_progressed {
            (self.step, self.has_progressed) = (0, false);
        }
        STEPS.get(self.step).map(|(_, plan)| Cursor::new(plan(&self.best.program)))
    }

    /// `program`, if it is worth the user's time.
    fn admit(&mut self, mut program: Program) -> Option<Measured> {
        let size = Size::of(&program);
        let mut capacity = self.best.capacity;
        if size >= self.best.size || program.module.verify(&program.ir).is_err() {
            return None;
        }
        if !self.offered.insert(digest(&program)) {
            return None;
        }
        if size.ops() < capacity / 4 {
            let mut ir = Ir::new(&program.ir);
            let module = ir.import(&program.ir, program.module, &mut Mapping::new());
            (program, capacity) = (Program::new(ir, module), size.ops());
        }
        Some(Measured { program, size, capacity })
    }
}

fn digest(program: &Program) -> u64 {
    let mut text = Vec::new();
    let mut options = PrintOptions::GENERIC;
    options.assume_verified = true;
    program.module.write(&program.ir, options, &mut text).expect("a vector takes any write");
    let mut hasher = DefaultHasher::new();
    hasher.write(&text);
    hasher.finish()
}

impl fmt::Debug for Reducer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Reducer");
        fields.field("best", self.best()).field("step", &self.step()).finish_non_exhaustive()
    }
}
