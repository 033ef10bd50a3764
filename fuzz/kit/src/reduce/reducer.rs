//! The search for a smaller program.

use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

use proptest::strategy::ValueTree;
use regionir::prelude::*;

use super::plan::Plan;
use super::size::Size;
use super::steps;
use crate::Program;

/// A program moves to new storage once its ops have shrunk by this factor. Erased ops leave gaps in
/// an [`Ir`], and cloning the `Ir` copies the gaps too.
const COMPACTION_FACTOR: usize = 4;

/// Test-case reduction: the smallest program that the reducer can derive from `program`, and for
/// which `is_interesting` is true.
///
/// `is_interesting` is assumed to be true for `program`, and is called only on programs that
/// verify. The same answers give the same result, and reducing that result again changes nothing.
/// [`Reducer`] lists the edits.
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
/// let divides = |candidate: &Program| {
///     candidate.module.walk_of::<arith::DivSIOp>(&candidate.ir).next().is_some()
/// };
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
/// Each candidate verifies, and is smaller than the best program: sizes are compared by the number
/// of non-constant ops, then of all ops, blocks, values and so on. So the search terminates. No
/// candidate is offered twice. Each is a new copy of the program, so do not use one candidate's
/// handles on another.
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
    /// The hashes of all the candidates so far.
    offered: HashSet<u64>,
    state: State,
    /// The index of the current step.
    step: usize,
    /// Whether a candidate was accepted since the first step last ran.
    has_progressed: bool,
}

struct Measured {
    program: Program,
    size: Size,
    /// How many ops the program had when it got its storage.
    capacity: usize,
}

enum State {
    /// No candidate has been requested. Most reducers that proptest creates never start.
    NotStarted,
    Running(Cursor),
    Finished,
}

/// How far a step has come. It tries its edits in chunks, which get smaller in each round.
struct Cursor {
    plan: Plan,
    chunk_size: usize,
    /// The index of the first edit of the next chunk.
    next: usize,
}

impl Cursor {
    fn new(step: usize, program: &Program) -> Self {
        let plan = (steps::at(step).plan)(program);
        Self { chunk_size: plan.first_chunk_size(), next: 0, plan }
    }

    /// The edits to try next, or `None` once each edit has been tried alone.
    fn next_chunk(&mut self) -> Option<Range<usize>> {
        let len = self.plan.len();
        while self.next >= len {
            if self.chunk_size <= 1 {
                return None;
            }
            self.chunk_size = self.chunk_size.min(len).div_ceil(2);
            self.next = 0;
        }
        let chunk = self.next..len.min(self.next + self.chunk_size);
        self.next = chunk.end;
        Some(chunk)
    }
}

impl Reducer {
    /// Starts from `program`, which is assumed to be interesting. If it does not verify, there are
    /// no candidates.
    pub fn new(program: Program) -> Self {
        Self {
            best: Measured { program, size: Size::default(), capacity: 0 },
            candidate: None,
            offered: HashSet::new(),
            state: State::NotStarted,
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
        steps::at(self.step).name
    }

    /// The next program to test, if there is one. This rejects the previous candidate if it was not
    /// accepted.
    pub fn next_candidate(&mut self) -> Option<&Program> {
        self.candidate = None;
        if let State::NotStarted = self.state {
            self.start();
        }
        while self.candidate.is_none() {
            let State::Running(cursor) = &mut self.state else { return None };
            let Some(edits) = cursor.next_chunk() else {
                self.start_next_step();
                continue;
            };
            let mut program = self.best.program.clone();
            let succeeded = cursor.plan.apply(&mut program, edits);
            if succeeded {
                self.candidate = self.admit(program);
            }
        }
        self.candidate.as_ref().map(|candidate| &candidate.program)
    }

    /// Makes the last candidate the best program.
    ///
    /// # Panics
    ///
    /// If there is no candidate, or it was accepted already.
    #[track_caller]
    pub fn accept(&mut self) {
        let (Some(candidate), State::Running(cursor)) = (self.candidate.take(), &mut self.state)
        else {
            panic!("there is no candidate to accept: call `next_candidate` first");
        };
        self.best = candidate;
        self.has_progressed = true;

        // The new plan lacks the edits that were just made, so the next ones have taken their
        // place.
        let accepted_chunk = (cursor.next - 1) / cursor.chunk_size;
        cursor.next = accepted_chunk * cursor.chunk_size;
        cursor.plan = (steps::at(self.step).plan)(&self.best.program);
    }

    fn start(&mut self) {
        let Measured { program, size, capacity } = &mut self.best;
        if program.module.verify(&program.ir).is_err() {
            self.state = State::Finished;
            return;
        }
        *size = Size::of(program);
        *capacity = size.ops();
        self.state = State::Running(Cursor::new(0, program));
    }

    /// Goes on to the next step. After the coarse steps and after the fine ones, the search starts
    /// over if it has made progress.
    fn start_next_step(&mut self) {
        let next = self.step + 1;
        let ends_group = next == steps::COARSE.len() || next == steps::COUNT;
        if ends_group && self.has_progressed {
            self.step = 0;
            self.has_progressed = false;
        } else if next < steps::COUNT {
            self.step = next;
        } else {
            self.state = State::Finished;
            return;
        }
        self.state = State::Running(Cursor::new(self.step, &self.best.program));
    }

    /// `program` as a candidate, if it is smaller than the best one, verifies, and is new.
    fn admit(&mut self, program: Program) -> Option<Measured> {
        let size = Size::of(&program);
        if size >= self.best.size || program.module.verify(&program.ir).is_err() {
            return None;
        }
        let is_new = self.offered.insert(hash(&program));
        if !is_new {
            return None;
        }
        if size.ops() < self.best.capacity / COMPACTION_FACTOR {
            return Some(Measured { program: compacted(&program), size, capacity: size.ops() });
        }
        Some(Measured { program, size, capacity: self.best.capacity })
    }
}

/// A copy of `program` in storage without gaps.
fn compacted(program: &Program) -> Program {
    let mut ir = Ir::new(&program.ir);
    let module = ir.import(&program.ir, program.module, &mut Mapping::new());
    Program::new(ir, module)
}

/// A hash that does not depend on handles, which differ between copies of a program.
fn hash(program: &Program) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(&program.to_generic_bytes());
    hasher.finish()
}

/// Proptest simplifies after a failure, which accepts the candidate, and complicates after a
/// success.
impl ValueTree for Reducer {
    type Value = Program;

    fn current(&self) -> Program {
        self.candidate.as_ref().unwrap_or(&self.best).program.clone()
    }

    fn simplify(&mut self) -> bool {
        if self.candidate.is_some() {
            self.accept();
        }
        self.next_candidate().is_some()
    }

    fn complicate(&mut self) -> bool {
        // After the last candidate, going back to the best program is a change too.
        let has_candidate = self.candidate.is_some();
        if has_candidate {
            self.next_candidate();
        }
        has_candidate
    }
}

impl fmt::Debug for Reducer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Reducer");
        fields.field("best", self.best()).field("step", &self.step()).finish_non_exhaustive()
    }
}
