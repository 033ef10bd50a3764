//! The place where ops are being added.

use std::fmt;
use std::ops::{Deref, DerefMut};

use regionir::prelude::*;

use super::choices::Choices;
use super::functions::Functions;
use super::scope::Scope;
use super::table::Table;
use super::{Feature, Generator};

/// Where a [hook](Generator::hook) adds its ops: the end of a block of a program in the making.
///
/// It makes random choices, knows the values that may be used here, fills nested blocks and finds
/// callees. It derefs to the program's [`Ir`]. Asking for a value may add ops, so get the operands
/// of an op before making it.
///
/// ```
/// # use regionir::{dialects, prelude::*};
/// # use regionir_testkit::Generator;
/// let ctx = Context::new(dialects::standard());
/// let generator = Generator::new(&ctx).weight("my", 50).hook("my.scope", |site| {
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
    pub(super) generator: &'a Generator,
    pub(super) table: &'a Table,
    pub(super) choices: Choices<'a>,
    pub(super) scope: Scope,
    pub(super) functions: Functions,
    /// The types that this program favours.
    pub(super) palette: Vec<Type>,
    /// How many more ops the program should get.
    pub(super) budget: usize,
    /// Whether this program may be undefined.
    pub(super) is_reckless: bool,
}

impl<'a> Site<'a> {
    pub(super) fn new(generator: &'a Generator, table: &'a Table, choices: Choices<'a>) -> Self {
        let mut ir = Ir::new(&generator.ctx);
        let functions = Functions::new(&mut ir);
        let mut site = Self {
            ir,
            generator,
            table,
            choices,
            scope: Scope::default(),
            functions,
            palette: Vec::new(),
            budget: 0,
            is_reckless: false,
        };
        // Closing the open blocks takes the rest.
        let size = site.number(generator.ops.clone());
        site.budget = size - (size / 5).min(12);
        site.is_reckless = site.sometimes(Feature::Undefined, 6);
        site.palette = (0..site.number(1..=4)).map(|_| site.choose(&table.types)).collect();
        site
    }

    /// Whether the op of this name has any weight.
    pub(super) fn allows(&self, name: &str) -> bool {
        self.generator.weight_of(name) > 0
    }

    /// Whether to use `feature` this time, which is once in `period` if it is on.
    pub(super) fn sometimes(&mut self, feature: Feature, period: usize) -> bool {
        self.has(feature) && self.chance(1, period)
    }
}

/// # Adding ops
impl Site<'_> {
    /// Whether a feature is on.
    pub fn has(&self, feature: Feature) -> bool {
        self.generator.has(feature)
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

    /// An op with nothing in it yet, to fill in and hand to the [`builder`](Self::builder).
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
