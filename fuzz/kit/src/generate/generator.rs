//! The public [`Generator`], and the methods that configure it.

use std::collections::HashSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use regionir::prelude::*;

use super::feature::Feature;
use super::mix::FocusIndex;
use super::options::{Options, dialect_of, is_standard_dialect};
use super::profile::Profile;
use super::site::{Hooks, NamedHook, Site};
use super::table::Table;
use crate::Program;
use crate::random::Random;

/// Makes random programs that verify, out of the ops of a [`Context`].
///
/// A program is a module of `func.func`s. Its entry points are the public ones with a body, of
/// which one is `@main`. Most values reach a return or an effect, and most programs are free of
/// undefined behaviour and poison, so that a wrong transform changes what the program does. Some
/// [do not terminate](Feature::EndlessLoops).
///
/// ```
/// use regionir::{dialects, prelude::*};
/// use regionir_testkit::{Feature, Generator};
///
/// let ctx = Context::new(dialects::standard());
/// let generator = Generator::new(&ctx).ops(10..=30).weight("scf.while", 20).without(Feature::Calls);
/// let program = generator.generate_seeded(7);
/// program.module.verify(&program.ir)?;
/// assert_eq!(program.to_string(), generator.generate_seeded(7).to_string());
/// # Ok::<(), Diagnostic>(())
/// ```
///
/// Each program has its own mix of ops and features, and many consist mostly of a few ops. That is
/// *swarm testing*, which makes rare combinations of ops likely.
///
/// # Your own ops
///
/// Registering an op is enough for it to appear. The generator makes one that matches the
/// declaration, and keeps it if the op verifies.
///
/// | Part of the op | Where it comes from |
/// |---|---|
/// | operand and result types | its constraints and type rules, over the [`types`](Self::types) |
/// | properties | their keywords, or samples of the builtin attributes and of your own |
/// | region arguments and yielded values | the edges of its [`RegionFlow`], or the type of the closure that it makes |
/// | loop termination | a loop-carried counter, if the op can carry an integer and arith is registered |
/// | terminators | `#[ends_in]`, or else a suitable terminator of its dialect |
/// | successors | one variadic operand field for each, as its [`Branch`] confirms |
/// | a variable to load, store or free | an op with [`lift::Allocate`](regionir::transforms::lift::Allocate), of the right type and still live |
/// | a callee | a `func.func` with the signature that its [`Call`] gives |
///
/// Use a [`hook`](Self::hook) for an unregistered op, or an op that needs more than its declaration
/// says.
///
/// ```
/// use regionir::{dialects, prelude::*};
/// use regionir_testkit::Generator;
///
/// /// Adds a number to a float.
/// #[op("toy.bump", pure)]
/// pub struct BumpOp { #[ty(AnyFloat)] input: Operand, by: i32, #[ty(= input)] result: OpResult }
///
/// let ctx = Context::new(dialects::standard().with(Dialect::new("toy").op::<BumpOp>()));
/// let generator = Generator::new(&ctx);
/// assert!((0..20).any(|seed| generator.generate_seeded(seed).to_string().contains("toy.bump")));
/// ```
#[derive(Clone)]
#[must_use]
pub struct Generator {
    options: Options,
    hooks: Hooks,
    /// Computed for the first program, and shared by clones until a setting changes.
    table: Arc<OnceLock<Table>>,
}

impl Generator {
    /// A generator of all the ops of `ctx`, with every [`Feature`].
    ///
    /// # Panics
    ///
    /// If `ctx` lacks the `func` dialect.
    #[track_caller]
    pub fn new(ctx: &Context) -> Self {
        assert!(
            ctx.dialect("func").is_some(),
            "generated code needs the 'func' dialect to hold it"
        );
        Self { options: Options::new(ctx), hooks: Hooks::default(), table: Arc::default() }
    }

    /// A generator of programs in the llvm dialect for x86-64, like those of a C front end. They
    /// have structs and arrays on the stack, type punning, `memcpy`, lifetime markers, volatile and
    /// atomic accesses, `byval` and indirect calls, switches, and symbols of many linkages.
    ///
    /// [`ops`](Self::ops), the limits, the [`types`](Self::types) of numbers and vectors, and the
    /// [`Feature`]s for calls, loops, branches and effects apply. Weights and hooks do not.
    ///
    /// ```
    /// use regionir::{Context, dialects, transforms::cse};
    /// use regionir_testkit::{Checker, Generator};
    ///
    /// let ctx = Context::new(dialects::standard().with(regionir_llvm::dialect()));
    /// let summary = Checker::new(Generator::llvm(&ctx)).cases(5).seed(1).check(cse::pass());
    /// assert!(summary.compared_runs > 0);
    /// ```
    ///
    /// # Panics
    ///
    /// If `ctx` lacks the `llvm` dialect or the `dlti` dialect.
    #[cfg(feature = "llvm")]
    #[track_caller]
    pub fn llvm(ctx: &Context) -> Self {
        for name in ["llvm", "dlti"] {
            assert!(ctx.dialect(name).is_some(), "these programs need the '{name}' dialect");
        }
        let options = Options { is_llvm: true, ..Options::new(ctx) };
        Self { options, hooks: Hooks::default(), table: Arc::default() }.only([])
    }

    /// The context of its programs.
    pub fn context(&self) -> &Context {
        &self.options.ctx
    }

    /// The program that `bytes` encode. Any bytes are valid: when they run out, the generator
    /// finishes the program. One op takes about a dozen bytes.
    pub fn generate(&self, bytes: &[u8]) -> Program {
        let mut random = Random::Bytes(bytes);
        self.run(Profile::read(&mut random), random)
    }

    /// The program for `seed`, which is expanded to as many bytes as are needed.
    pub fn generate_seeded(&self, seed: u64) -> Program {
        self.run(Profile::of_seed(seed), Random::Seeded(seed))
    }

    fn run<'a>(&'a self, profile: Profile, mut random: Random<'a>) -> Program {
        const MAX_ATTEMPTS: usize = 16;
        #[cfg(feature = "llvm")]
        if self.options.is_llvm {
            return super::llvm::generate(&self.options, random);
        }
        let table = self.table();
        for attempt in 1..=MAX_ATTEMPTS {
            let mut site = Site::new(&self.options, &self.hooks, table, profile, random);
            site.is_last_attempt = attempt == MAX_ATTEMPTS;
            site.add_functions();
            if !site.missing_values.iter().any(|&value| site.contains(value)) {
                site.disorder_graphs();
                return Program::new(site.ir, site.module);
            }
            random = site.random;
        }
        unreachable!("no value is missing in the last attempt")
    }

    fn table(&self) -> &Table {
        self.table.get_or_init(|| Table::new(&self.options, &self.hooks.step_names()))
    }

    pub(crate) fn focus_index(&self) -> FocusIndex<'_> {
        FocusIndex::new(self.table())
    }

    /// Whether programs should have the op `name`: it is one of the user's, and has a weight.
    pub(crate) fn is_expected(&self, name: &str) -> bool {
        !is_standard_dialect(dialect_of(name)) && self.options.weight_of(name) > 0
    }

    /// The items of `names` that the generator does not make, even if it concentrates on them.
    pub(crate) fn impossible_ops(&self, mut names: Vec<&'static str>) -> Vec<&'static str> {
        const SAMPLE_SIZE: u64 = 200;
        const HIGH_WEIGHT: u32 = 100;
        let mut eager = self.clone();
        let mut weighted_count = 0;
        for seed in 0..SAMPLE_SIZE {
            if names.is_empty() {
                break;
            }
            // The ops that have appeared must not crowd out the others.
            if names.len() != weighted_count {
                eager =
                    names.iter().fold(self.clone(), |eager, name| eager.weight(name, HIGH_WEIGHT));
                weighted_count = names.len();
            }
            let Program { ir, module } = eager.generate_seeded(seed);
            let made: HashSet<&str> = module.walk(&ir).map(|op| op.name(&ir)).collect();
            names.retain(|name| !made.contains(name));
        }
        names
    }

    /// Checks that each weight is for a hook, a dialect, or an op that may exist.
    pub(crate) fn verify_names(&self) -> Result<()> {
        let ctx = self.context();
        let mut known = Vec::new();
        for hook in self.hooks.step_names() {
            known.extend([hook, dialect_of(hook)]);
        }
        for dialect in ctx.dialects() {
            known.push(dialect.name());
        }

        for rule in &self.options.weights {
            let name = rule.name.as_str();
            if name.is_empty() || known.contains(&name) {
                continue;
            }
            if name.contains('.') {
                ctx.op_name(name).verify(ctx)?;
            } else if rule.weight != Some(0) {
                let error = Diagnostic::new(format_args!("'{name}' is not a dialect or a hook"));
                return Err(error.suggesting(name, known.iter().copied()));
            }
        }
        Ok(())
    }

    /// Discards the table, after a change to a setting that it depends on.
    fn with_new_table(self) -> Self {
        Self { table: Arc::default(), ..self }
    }
}

/// # Options
impl Generator {
    /// About how many ops a program has: 20 to 80 by default.
    ///
    /// # Panics
    ///
    /// If the range is empty.
    #[track_caller]
    pub fn ops(mut self, count: RangeInclusive<usize>) -> Self {
        assert!(!count.is_empty(), "the range of sizes is empty");
        self.options.ops = count;
        self
    }

    /// How deep regions and branches nest within a function: 4 by default. All the regions that
    /// one call of a hook makes count as one level.
    pub fn max_depth(mut self, depth: usize) -> Self {
        self.options.max_depth = depth;
        self
    }

    /// The most functions with a body that a program has: 6 by default. The limit is exceeded if a
    /// hook or a call needs a signature that no function has.
    pub fn max_functions(mut self, count: usize) -> Self {
        self.options.max_functions = count;
        self
    }

    /// How many values a loop carries, a region yields or a branch passes: 3 by default.
    pub fn max_slots(mut self, count: usize) -> Self {
        self.options.max_slots = count;
        self
    }

    /// Switches a feature on.
    pub fn with(mut self, feature: Feature) -> Self {
        self.options.disabled.retain(|&disabled| disabled != feature);
        self.with_new_table()
    }

    /// Switches a feature off.
    pub fn without(mut self, feature: Feature) -> Self {
        self.options.disabled.push(feature);
        self.with_new_table()
    }

    /// The types to choose from. Each program favours a few, so that its ops can feed each other.
    /// Types that an op fixes, such as the `i1` of a condition, appear as well, but are not
    /// passed between functions.
    ///
    /// By default they are `i1`, `i8`, `i16`, `i32`, `i64`, `index`, `f32`, `f64`, and each dialect
    /// type that takes no parameters, or just types and numbers. An op that accepts none of those
    /// gets a small tensor, vector or memref. The types with type parameters that ops infer, such as
    /// nested tuples, are then passed between functions too.
    ///
    /// # Panics
    ///
    /// If there are none.
    #[track_caller]
    pub fn types(mut self, types: impl IntoIterator<Item = Type>) -> Self {
        let types: Vec<_> = types.into_iter().collect();
        assert!(!types.is_empty(), "a generator needs at least one type");
        self.options.types = Some(types);
        self.with_new_table()
    }

    /// How often to choose the op or hook of this name, or each op of this dialect. A later call
    /// overrides an earlier one.
    ///
    /// Your ops and hooks weigh 10 each by default, and the standard dialects about 240 in all. An
    /// op of weight 0 appears only as a part of another: as a terminator, or as the arithmetic that
    /// keeps a loop short or an operand in range. Without `arith.constant`, the generator does not
    /// use arith for the loops of other dialects, for back edges or for recursion.
    pub fn weight(mut self, name: &str, weight: u32) -> Self {
        self.options.add_weight_rule(name, Some(weight));
        self.with_new_table()
    }

    /// Gives these ops, hooks and dialects their default weights, and all others the weight 0.
    pub fn only<'n>(mut self, names: impl IntoIterator<Item = &'n str>) -> Self {
        self.options.weights.clear();
        self.options.add_weight_rule("", Some(0));
        for name in names {
            self.options.add_weight_rule(name, None);
        }
        self.with_new_table()
    }
}

/// # Hooks
impl Generator {
    /// Says how to make the op `name`, in place of its schema or of an earlier hook. The name need
    /// not be that of an op: [`weight`](Self::weight) just refers to the hook by it. If the weight
    /// of the name was 0, it gets the default weight.
    ///
    /// The hook adds any ops at the [`Site`], or none if it cannot. Their results come into scope
    /// automatically. The ops are not verified. They are erased again if one needs a [`Feature`]
    /// that is off, or would nest too deeply.
    ///
    /// ```
    /// # use regionir::{dialects, prelude::*};
    /// # use regionir_testkit::Generator;
    /// let ctx = Context::new(dialects::standard());
    /// let generator = Generator::new(&ctx).only([]).hook("my.twice", |site| {
    ///     let input = site.any_value();
    ///     site.add_op("my.twice", &[input], &[input.ty(site)]);
    /// });
    /// assert!(generator.generate_seeded(0).to_string().contains("my.twice"));
    /// ```
    pub fn hook(
        mut self,
        name: &str,
        hook: impl Fn(&mut Site<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.hooks.steps.retain(|earlier| earlier.name != name);
        self.hooks.steps.push(NamedHook { name: name.to_owned(), run: Arc::new(hook) });
        if self.options.weight_of(name) == 0 {
            self.options.add_weight_rule(name, None);
        }
        self.with_new_table()
    }

    /// Says how to make a new value of a type, for [`Site::fresh`]. The hook returns `None` for
    /// types that it leaves to earlier hooks and to the generator. It must not request from the
    /// site a value of the type that it is making.
    pub fn source(
        mut self,
        hook: impl Fn(&mut Site<'_>, Type) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.sources.push(Arc::new(hook));
        self
    }

    /// Says how to fill the body of `@main`, for programs that need a certain shape. The hook
    /// starts with no arguments, adds those it wants with [`Site::argument`], and gives the values
    /// to return. No other function is then public.
    pub fn entry(
        mut self,
        hook: impl Fn(&mut Site<'_>) -> Vec<Value> + Send + Sync + 'static,
    ) -> Self {
        self.hooks.entry = Some(Arc::new(hook));
        self
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator")
            .field("ops", &self.options.ops)
            .field("disabled", &self.options.disabled)
            .field("weights", &self.options.weights)
            .finish_non_exhaustive()
    }
}
