//! The [`Site`], which holds the state while one program is made, and the hooks that receive it.

use std::fmt;
use std::ops::{Deref, DerefMut, RangeInclusive};
use std::sync::Arc;

use regionir::dialects::func::FuncOp;
use regionir::dialects::memref::GlobalOp;
use regionir::prelude::*;

use super::feature::Feature;
use super::mix::Mix;
use super::options::Options;
use super::profile::Profile;
use super::scope::Scope;
use super::table::Table;
use crate::random::Random;

type StepHook = dyn Fn(&mut Site<'_>) + Send + Sync;
type SourceHook = dyn Fn(&mut Site<'_>, Type) -> Option<Value> + Send + Sync;
type EntryHook = dyn Fn(&mut Site<'_>) -> Vec<Value> + Send + Sync;

/// The user's callbacks, from `Generator::hook`, `Generator::source` and `Generator::entry`.
#[derive(Clone, Default)]
pub(super) struct Hooks {
    pub steps: Vec<NamedHook>,
    pub sources: Vec<Arc<SourceHook>>,
    pub entry: Option<Arc<EntryHook>>,
}

#[derive(Clone)]
pub(super) struct NamedHook {
    pub name: String,
    pub run: Arc<StepHook>,
}

impl Hooks {
    pub(super) fn step_names(&self) -> Vec<&str> {
        self.steps.iter().map(|hook| hook.name.as_str()).collect()
    }
}

/// The functions of the program so far.
#[derive(Default)]
pub(super) struct Functions {
    /// The finished functions, which may be called.
    pub callable: Vec<FuncOp>,
    /// The functions whose bodies are being built, innermost last.
    pub unfinished: Vec<FuncOp>,
    /// How many functions have a body.
    pub definition_count: usize,
    /// How many functions there are, with or without a body.
    pub count: usize,
}

/// The insertion point of a generator, where a [hook](super::Generator::hook) adds its ops: the end
/// of a block of the program that is being built.
///
/// A site makes random decisions, knows the values that may be used here, fills nested blocks and
/// finds callees. It derefs to the program's [`Ir`]. Requesting a value may add ops, so get the
/// operands of an op before making the op.
///
/// ```
/// # use regionir::{dialects, prelude::*};
/// # use regionir_testkit::Generator;
/// let ctx = Context::new(dialects::standard());
/// let generator = Generator::new(&ctx).weight("my", 200).hook("my.scope", |site| {
///     let types = site.any_types();
///     let mut state = site.state("my.scope");
///     state.add_results(types.iter().copied()).add_empty_regions(1);
///     let op = site.builder().create_op(&state);
///     site.build_block(op.region_at(site, 0), &[], |site, _| {
///         site.fill();
///         let values = site.outputs(&types);
///         site.add_op("my.yield", &values, &[]);
///     });
/// });
/// let program = generator.generate_seeded(1);
/// program.module.verify(&program.ir)?;
/// assert!(program.to_string().contains("my.yield"));
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Site<'a> {
    pub(super) ir: Ir,
    pub(super) module: ModuleOp,
    pub(super) options: &'a Options,
    pub(super) hooks: &'a Hooks,
    pub(super) table: &'a Table,
    pub(super) random: Random<'a>,
    pub(super) mix: Mix<'a>,
    pub(super) scope: Scope,
    pub(super) functions: Functions,
    pub(super) globals: Vec<GlobalOp>,
    /// The few types that most values of this program have, so that its ops can feed each other.
    pub(super) favoured_types: Vec<Type>,
    /// How many more ops the program should get.
    pub(super) budget: usize,
    /// Whether this program may have undefined behaviour.
    pub(super) may_be_undefined: bool,
    /// Whether this program has memrefs. Some have none, to leave the whole budget to other ops.
    pub(super) has_memref: bool,
    /// The stand-ins for values that nothing could supply. A program that keeps one is discarded.
    pub(super) missing_values: Vec<Value>,
    /// Whether a declaration may supply such a value, even if the settings forbid declarations.
    pub(super) is_last_attempt: bool,
}

impl<'a> Site<'a> {
    pub(super) fn new(
        options: &'a Options,
        hooks: &'a Hooks,
        table: &'a Table,
        profile: Profile,
        random: Random<'a>,
    ) -> Self {
        let mut ir = Ir::new(&options.ctx);
        let loc = ir.unknown_loc();
        let module = OpBuilder::new(&mut ir).create(loc, ());
        let mut site = Self {
            ir,
            module,
            options,
            hooks,
            table,
            random,
            mix: Mix::new(&options.ctx, table, profile),
            scope: Scope::default(),
            functions: Functions::default(),
            globals: Vec::new(),
            favoured_types: Vec::new(),
            budget: 0,
            may_be_undefined: false,
            has_memref: false,
            missing_values: Vec::new(),
            is_last_attempt: false,
        };

        let size = site.number(options.ops.clone());
        let reserved_for_ending_blocks = (size / 5).min(12);
        site.budget = size - reserved_for_ending_blocks;
        // Half of the focused programs omit the feature, so the others use it twice as often.
        let period = if site.mix.is_focused() { 3 } else { 6 };
        site.may_be_undefined = site.sometimes(Feature::Undefined, period);
        let memref_quarters = match (site.mix.is_focused(), table.has_user_recipes) {
            (_, false) => 3,
            (false, true) => 2,
            (true, true) => 0,
        };
        site.has_memref =
            table.has_memref && (site.mix.needs_memref() || site.chance(memref_quarters, 4));

        site.favoured_types = site.mix.types.clone();
        let type_count = site.number(1..=if site.mix.is_focused() { 2 } else { 4 });
        while site.favoured_types.len() < type_count {
            let ty = site.choose(&table.types);
            site.favoured_types.push(ty);
        }
        site
    }

    /// Whether the op of this name has a weight above 0.
    pub(super) fn allows(&self, name: &str) -> bool {
        self.options.weight_of(name) > 0
    }

    /// Takes `count` ops from the budget.
    pub(super) fn spend(&mut self, count: usize) {
        self.budget = self.budget.saturating_sub(count);
    }
}

/// # Random decisions
///
/// When the bytes have run out, each method gives its first or smallest answer.
impl Site<'_> {
    /// A number in `range`.
    ///
    /// # Panics
    ///
    /// If the range is empty.
    #[track_caller]
    pub fn number(&mut self, range: RangeInclusive<usize>) -> usize {
        assert!(!range.is_empty(), "there is no number in {range:?}");
        range.start() + self.random.up_to((range.end() - range.start()) as u64) as usize
    }

    /// True with a probability of `times` out of `of`.
    pub fn chance(&mut self, times: usize, of: usize) -> bool {
        let of = of.max(1);
        self.number(1..=of) + times > of
    }

    /// One of `items`.
    ///
    /// # Panics
    ///
    /// If there are none.
    #[track_caller]
    pub fn choose<T: Clone>(&mut self, items: &[T]) -> T {
        self.random.pick(items).expect("there is nothing to choose from")
    }

    /// Whether to use `feature` this time: once in `period` times if the feature is on.
    pub(super) fn sometimes(&mut self, feature: Feature, period: usize) -> bool {
        self.has(feature) && self.chance(1, period)
    }

    /// True in this many `eighths` of the calls, which a [habit](super::mix::Habits) gives.
    pub(super) fn by_habit(&mut self, eighths: usize) -> bool {
        eighths > 0 && self.chance(eighths, 8)
    }

    /// All of `items`, starting at a random one and wrapping around.
    pub(super) fn rotated<'i, T>(
        &mut self,
        items: &'i [T],
    ) -> impl Iterator<Item = &'i T> + use<'i, T> {
        let start = self.number(0..=items.len().saturating_sub(1));
        let (front, back) = items.split_at(start);
        back.iter().chain(front)
    }

    /// One of `candidates`, and usually one that this program favours.
    pub(super) fn favoured_type(&mut self, candidates: &[Type]) -> Option<Type> {
        let mut favoured = self.favoured_types.clone();
        favoured.retain(|ty| candidates.contains(ty));
        if favoured.is_empty() || self.chance(1, 5) {
            return self.random.pick(candidates);
        }
        self.random.pick(&favoured)
    }
}

/// # Adding ops
impl Site<'_> {
    /// Whether a feature is on, and this program uses it.
    pub fn has(&self, feature: Feature) -> bool {
        self.options.has(feature) && !self.mix.omitted.contains(&feature)
    }

    /// The block that ops go into.
    pub fn block(&self) -> Block {
        self.scope.frame().block
    }

    /// A builder at the end of the block, or before its terminator if it has one.
    pub fn builder(&mut self) -> OpBuilder<'_> {
        let block = self.block();
        match block.last_op(self).filter(|last| last.has(self, Traits::TERMINATOR)) {
            Some(terminator) => OpBuilder::before(&mut self.ir, terminator),
            None => OpBuilder::at_end(&mut self.ir, block),
        }
    }

    /// Adds a declared op, as [`OpBuilder::create`] does.
    #[track_caller]
    pub fn add<O: DeclaredOp>(&mut self, args: impl BuildArgs<O>) -> O {
        let loc = self.unknown_loc();
        self.builder().create(loc, args)
    }

    /// Adds an op that has just operands and results.
    pub fn add_op(&mut self, name: &str, operands: &[Value], results: &[Type]) -> Op {
        let mut state = self.state(name);
        state.add_operands(operands.iter().copied()).add_results(results.iter().copied());
        self.builder().create_op(&state)
    }

    /// The empty state of an op, to fill in and give to the [`builder`](Self::builder).
    pub fn state(&self, name: &str) -> OperationState {
        OperationState::new(self.op_name(name), self.unknown_loc())
    }

    /// Appends a block to `region`, and runs `build` [`within`](Self::within) it, with its
    /// arguments. `build` must end the block.
    pub fn build_block<R>(
        &mut self,
        region: Region,
        argument_types: &[Type],
        build: impl FnOnce(&mut Self, &[Value]) -> R,
    ) -> R {
        let block = self.append_block(region, argument_types);
        let arguments = block.arguments(self).to_vec();
        self.within(block, |site| build(site, &arguments))
    }

    pub(super) fn append_block(&mut self, region: Region, argument_types: &[Type]) -> Block {
        let block = self.ir.create_block(self.ir.unknown_loc(), argument_types);
        self.ir.move_block(block, BlockPosition::End(region));
        block
    }
}

impl Deref for Site<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        &self.ir
    }
}

impl DerefMut for Site<'_> {
    fn deref_mut(&mut self) -> &mut Ir {
        &mut self.ir
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site").field("block", &self.block()).finish_non_exhaustive()
    }
}
