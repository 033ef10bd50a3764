//! Random programs that verify, from the declarations of their ops.
//!
//! | File | Its job |
//! |---|---|
//! | `table` | what can be made, and how often; worked out once for a [`Generator`] |
//! | `site`, `scope`, `choices` | where ops go, which values they may use, and the bytes that decide |
//! | `steps` | filling a block |
//! | `typing`, `declared` | one op from its schema |
//! | `flow`, `counters`, `branches`, `functions` | regions, loops that end, blocks and calls |
//! | `values`, `constants` | making a value of a type, and finding a use for each value |
//! | `standard` | what the schemas of arith, scf and cf do not say |
//!
//! Generating recurses on nesting, which [`Generator::max_depth`] bounds, and into callees, each of
//! which gets a fraction of the ops that are left.

mod branches;
mod choices;
mod constants;
mod counters;
mod declared;
mod feature;
mod flow;
mod functions;
mod scope;
mod site;
mod standard;
mod steps;
mod table;
mod typing;
mod values;

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use regionir::prelude::*;

pub(crate) use self::choices::Choices;
pub use self::feature::Feature;
pub use self::site::Site;
use self::table::Table;
use crate::Program;

type Hook = Arc<dyn Fn(&mut Site<'_>) + Send + Sync>;
type SourceHook = Arc<dyn Fn(&mut Site<'_>, Type) -> Option<Value> + Send + Sync>;
type EntryHook = Arc<dyn Fn(&mut Site<'_>) -> Vec<Value> + Send + Sync>;

/// Makes random programs that verify, out of the ops of a [`Context`].
///
/// A program is a module of `func.func`s. Its entry points are the public ones with a body, of
/// which one is `@main`. Most values reach a return or an effect, and most programs are free of
/// undefined behaviour and poison, so that a wrong transform changes what the program does. Some
/// [never end](Feature::EndlessLoops).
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
/// # Your own ops
///
/// An op joins by being registered. The generator proposes one that fits the declaration, and keeps
/// it if the op's own `verify` agrees.
///
/// | Part of the op | Where it comes from |
/// |---|---|
/// | operand and result types | its constraints and type rules, over the [`types`](Self::types) |
/// | properties | their keywords, or samples of the builtin attributes and of your own |
/// | region arguments and yielded values | the edges of its [`RegionFlow`] |
/// | the end of a loop | a counter that it carries, if it can carry an integer and arith is there |
/// | terminators | `#[ends_in]`, or else the terminators of its dialect that fit |
/// | successors | one variadic operand field for each, as its [`Branch`] confirms |
/// | a callee | a `func.func` with the signature that its [`Call`] gives |
///
/// An op that needs more, or is not declared, takes a [`hook`](Self::hook).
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
    ctx: Context,
    ops: RangeInclusive<usize>,
    max_depth: usize,
    max_functions: usize,
    max_slots: usize,
    disabled: Vec<Feature>,
    types: Option<Vec<Type>>,
    /// The last that matches counts. The empty name matches every op, and `None` is the default.
    weights: Vec<(String, Option<u32>)>,
    hooks: Vec<(String, Hook)>,
    sources: Vec<SourceHook>,
    entry: Option<EntryHook>,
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
        Self {
            ctx: ctx.clone(),
            ops: 20..=80,
            max_depth: 4,
            max_functions: 6,
            max_slots: 3,
            disabled: Vec::new(),
            types: None,
            weights: Vec::new(),
            hooks: Vec::new(),
            sources: Vec::new(),
            entry: None,
            table: Arc::default(),
        }
    }

    /// The context of its programs.
    pub fn context(&self) -> &Context {
        &self.ctx
    }

    /// The program that `bytes` stand for. Any bytes will do; when they run out, the program is
    /// brought to an end. One op takes about a dozen.
    pub fn generate(&self, bytes: &[u8]) -> Program {
        self.run(Choices::Bytes(bytes))
    }

    /// The program of an endless stream of bytes that follows from `seed`.
    pub fn generate_seeded(&self, seed: u64) -> Program {
        self.run(Choices::Seeded(seed))
    }

    fn run(&self, choices: Choices<'_>) -> Program {
        Site::new(self, self.table.get_or_init(|| Table::new(self)), choices).into_program()
    }

    /// A dialect of the user's that has ops to be chosen, but none in the first hundred programs.
    pub(crate) fn absent_dialect(&self) -> Option<&'static str> {
        let is_wanted = |dialect: &&Dialect| {
            !matches!(dialect.name(), "builtin" | "func" | "arith" | "scf" | "cf")
                && dialect.ops().any(|op| self.weight_of(op.name) > 0)
        };
        let mut absent: Vec<_> = self.ctx.dialects().filter(is_wanted).map(Dialect::name).collect();
        for seed in 0..100 {
            absent.first()?;
            let Program { ir, module } = self.generate_seeded(seed);
            absent.retain(|&name| module.walk(&ir).all(|op| op.dialect_name(&ir) != name));
        }
        absent.first().copied()
    }

    /// Applies a change that the table depends on.
    fn changed(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self.table = Arc::default();
        self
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
    pub fn ops(self, count: RangeInclusive<usize>) -> Self {
        assert!(!count.is_empty(), "the range of sizes is empty");
        Self { ops: count, ..self }
    }

    /// How deep regions and branches nest within a function: 4 by default. All the regions that
    /// one call of a hook makes count as one level.
    pub fn max_depth(self, depth: usize) -> Self {
        Self { max_depth: depth, ..self }
    }

    /// How many functions with a body a program has, unless a hook or a call needs one of another
    /// signature: 6 by default.
    pub fn max_functions(self, count: usize) -> Self {
        Self { max_functions: count, ..self }
    }

    /// How many values a loop carries, a region yields or a branch passes: 3 by default.
    pub fn max_slots(self, count: usize) -> Self {
        Self { max_slots: count, ..self }
    }

    /// Switches a feature on.
    pub fn with(self, feature: Feature) -> Self {
        self.changed(|it| it.disabled.retain(|&other| other != feature))
    }

    /// Switches a feature off.
    pub fn without(self, feature: Feature) -> Self {
        self.changed(|it| it.disabled.push(feature))
    }

    /// The types to choose from. Each program favours a few, so that its ops can feed each other.
    /// Types that an op fixes, such as the `i1` of a condition, appear as well, but are not
    /// passed between functions.
    ///
    /// By default they are `i1`, `i8`, `i16`, `i32`, `i64`, `index`, `f32`, `f64`, and each dialect
    /// type that takes no parameters, or just types and numbers. An op that accepts none of those
    /// gets a small tensor, vector or memref.
    ///
    /// # Panics
    ///
    /// If there are none.
    #[track_caller]
    pub fn types(self, types: impl IntoIterator<Item = Type>) -> Self {
        let types: Vec<_> = types.into_iter().collect();
        assert!(!types.is_empty(), "a generator needs at least one type");
        self.changed(|it| it.types = Some(types))
    }

    /// How often to choose the op or hook of this name, or each of this dialect. A later call
    /// overrides an earlier one.
    ///
    /// Your ops and hooks weigh 10 each by default, and the standard dialects about 170 in all. An
    /// op of weight 0 appears only as a part of another: as a terminator, or as the arithmetic that
    /// keeps a loop short or an operand in range. Without `arith.constant`, the generator does not
    /// turn to arith for loops of other dialects, back edges or recursion.
    pub fn weight(self, name: &str, weight: u32) -> Self {
        self.changed(|it| it.weights.push((name.to_owned(), Some(weight))))
    }

    /// Gives these ops, hooks and dialects their default weights, and all others the weight 0.
    pub fn only<'n>(self, names: impl IntoIterator<Item = &'n str>) -> Self {
        self.changed(|it| {
            it.weights = vec![(String::new(), Some(0))];
            it.weights.extend(names.into_iter().map(|name| (name.to_owned(), None)));
        })
    }

    /// Checks that each weight is for a hook, a dialect, or an op that may exist.
    pub(crate) fn verify_names(&self) -> Result<()> {
        let hooks = self.hooks.iter().flat_map(|(name, _)| [&**name, dialect_of(name)]);
        let known: Vec<_> = hooks.chain(self.ctx.dialects().map(|it| it.name())).collect();
        for (name, weight) in self.weights.iter().filter(|it| !known.contains(&&*it.0)) {
            if name.contains('.') {
                self.ctx.op_name(name).verify(&self.ctx)?;
            } else if *weight != Some(0) && !name.is_empty() {
                let error = Diagnostic::new(format_args!("'{name}' is no dialect and no hook"));
                return Err(error.suggesting(name, known.iter().copied()));
            }
        }
        Ok(())
    }

    fn weight_of(&self, op: &str) -> u32 {
        let dialect = dialect_of(op);
        let rule = self.weights.iter().rfind(|(name, _)| ["", op, dialect].contains(&&**name));
        rule.and_then(|rule| rule.1).unwrap_or_else(|| standard::default_weight(op))
    }

    /// Whether the context has the dialect of `op`, and `op` has any weight.
    fn may_add(&self, op: &str) -> bool {
        self.ctx.dialect(dialect_of(op)).is_some() && self.weight_of(op) > 0
    }

    fn has(&self, feature: Feature) -> bool {
        !self.disabled.contains(&feature)
    }
}

/// # Hooks
impl Generator {
    /// Says how to make the op `name`, in place of its schema or of an earlier hook. The name need
    /// not be that of an op: it is what [`weight`](Self::weight) goes by. If its weight was 0, it
    /// gets the default one.
    ///
    /// The hook adds any ops at the [`Site`], or none if it cannot. Their results come into scope
    /// by themselves. They are not verified, but are taken back if they need a [`Feature`] that is
    /// off, or have regions at the greatest depth.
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
    pub fn hook(self, name: &str, hook: impl Fn(&mut Site<'_>) + Send + Sync + 'static) -> Self {
        self.changed(|it| {
            it.hooks.retain(|(other, _)| other != name);
            it.hooks.push((name.to_owned(), Arc::new(hook)));
            if it.weight_of(name) == 0 {
                it.weights.push((name.to_owned(), None));
            }
        })
    }

    /// Says how to make a new value of a type, for [`Site::fresh`]. The hook returns `None` for
    /// types that it leaves to earlier hooks and to the generator. It must not ask the site for a
    /// value of the type that it is making.
    pub fn source(
        mut self,
        hook: impl Fn(&mut Site<'_>, Type) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        self.sources.push(Arc::new(hook));
        self
    }

    /// Says how to fill the body of `@main`, for programs that need a certain shape. The hook
    /// starts with no arguments, adds those it wants with [`Site::argument`], and gives the values
    /// to return. No other function is then public.
    pub fn entry(self, hook: impl Fn(&mut Site<'_>) -> Vec<Value> + Send + Sync + 'static) -> Self {
        Self { entry: Some(Arc::new(hook)), ..self }
    }
}

fn dialect_of(op: &str) -> &str {
    op.split('.').next().unwrap_or(op)
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator")
            .field("ops", &self.ops)
            .field("disabled", &self.disabled)
            .field("weights", &self.weights)
            .finish_non_exhaustive()
    }
}
