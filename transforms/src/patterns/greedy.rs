//! Applying patterns until none has anything left to do.

use std::panic::Location;

use regionir_ir::{Block, Diagnostic, Edit, EditCursor, Ir, Loc, Op, OpName, Result};

use super::set::{Applier, Attempt};
use super::worklist::Worklist;
use super::{Canonicalize, Patterns};
use crate::fold::{Folder, folds_to_value, is_constant};
use crate::graph::{self, Edges};
use crate::purity::Purity;
use crate::refused_constants;
use crate::simplify::{self, Simplification};

/// Without a limit, a round may still rewrite only this many times for each op at the start, so
/// that patterns that undo each other cannot hang the compiler.
const REWRITES_PER_OP: usize = 64;
const SPARE_REWRITES: usize = 10_000;
/// How many uses or ops may be passed up from one op to the next.
const MANY: usize = 32;
/// Up to this many ops, a round costs about as much as coming back to each op with regions.
const FEW_OPS: usize = 128;
/// With fewer rounds allowed than this, none leaves its work to the next.
const MIN_ROUNDS: usize = 10;

/// The order in which each round first looks at the ops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Definitions before their uses, and an op before those within it.
    #[default]
    TopDown,
    /// Uses before their definitions, so that a larger pattern can match before its parts change.
    BottomUp,
}

/// How [`apply_with`] works.
#[doc(alias = "GreedyRewriteConfig")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GreedyOptions {
    /// The order of each round.
    pub order: Order,
    /// The most rounds. At first 10.
    pub max_iterations: Option<usize>,
    /// The most rewrites in a round. With `None`, it is 10,000 plus 64 for each op at the start.
    pub max_rewrites: Option<usize>,
    /// What is done to regions after each round.
    pub simplification: Simplification,
    /// Whether ops are folded, and constants shared. At first true.
    pub fold: bool,
}

impl Default for GreedyOptions {
    fn default() -> Self {
        let (order, simplification) = Default::default();
        Self { order, max_iterations: Some(10), max_rewrites: None, simplification, fold: true }
    }
}

/// What the greedy driver achieved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewritten {
    /// Whether the IR changed.
    pub has_changed: bool,
    /// Whether a whole round found nothing to rewrite, before a limit was reached.
    pub has_converged: bool,
}

/// Rewrites the ops within `root` until nothing changes, and returns whether anything did.
///
/// Each round offers every op to the [folder](Folder) and then to the patterns, erases dead ops,
/// comes back to whatever an edit touches, and [simplifies](simplify) the regions. It costs the ops
/// plus the edits. `root` itself is not rewritten, but it may lose results that nothing uses.
#[doc(alias = "applyPatternsGreedily", alias = "applyPatternsAndFoldGreedily")]
pub fn apply(ir: &mut Ir, root: impl Into<Op>, patterns: &Patterns<'_>) -> bool {
    apply_with(ir, root, patterns, GreedyOptions::default()).has_changed
}

/// Like [`apply`], with options.
pub fn apply_with(
    ir: &mut Ir,
    root: impl Into<Op>,
    patterns: &Patterns<'_>,
    options: GreedyOptions,
) -> Rewritten {
    let Ok(rewritten) = Driver::new(root.into(), patterns, options)
        .run(ir, |_, _, _| Ok::<_, std::convert::Infallible>(()));
    rewritten
}

/// Like [`apply_with`], for testing patterns. It is an error if one changes the IR but says that it
/// did not, says that it did but does not, or never settles. The error gives the op, and the line
/// of Rust that added the pattern.
#[doc(alias = "MLIR_ENABLE_EXPENSIVE_PATTERN_API_CHECKS")]
pub fn apply_checked(
    ir: &mut Ir,
    root: impl Into<Op>,
    patterns: &Patterns<'_>,
    options: GreedyOptions,
) -> Result<bool> {
    let root = root.into();
    let mut last = None;
    let rewritten = Driver::new(root, patterns, options).run(ir, |ir, site, attempt| {
        last = Some((site, attempt.pattern.origin));
        let problem = match (attempt.has_changed, attempt.says_changed) {
            (true, false) => "changed the IR, but said that it did not",
            (false, true) => "said that it changed the IR, but did not",
            _ => return Ok(()),
        };
        Err(site.blame(ir, attempt.pattern.origin, problem))
    })?;
    match last {
        _ if rewritten.has_converged => Ok(rewritten.has_changed),
        Some((site, origin)) => {
            Err(site.blame(ir, origin, "never settles: it still applied at the driver's limit"))
        }
        None => Err(root.error(ir, "never settles: it still changed at the driver's limit")),
    }
}

/// What outlives the op that a pattern was offered.
#[derive(Clone, Copy)]
struct Site(OpName, Loc);

impl Site {
    fn blame(self, ir: &Ir, origin: &Location<'_>, problem: &str) -> Diagnostic {
        let note = Diagnostic::new("the pattern is added here").at_position(
            origin.file(),
            origin.line(),
            origin.column(),
        );
        Diagnostic::new(format_args!("a pattern on '{}' {problem}", self.0.as_str(ir)))
            .at(ir, self.1)
            .with_note(note)
    }
}

struct Driver<'a> {
    root: Op,
    options: GreedyOptions,
    applier: Applier<'a>,
    worklist: Worklist,
    folder: Folder,
    purity: Purity,
    /// Whether it may meet the nodes of a dataflow graph.
    has_graphs: bool,
}

impl<'a> Driver<'a> {
    fn new(root: Op, patterns: &'a Patterns<'a>, options: GreedyOptions) -> Self {
        let applier = Applier::new(patterns);
        let worklist = Worklist::new(root);
        let folder = Folder::new(root);
        Self {
            root,
            options,
            applier,
            worklist,
            folder,
            purity: Purity::default(),
            has_graphs: false,
        }
    }

    fn run<E>(
        mut self,
        ir: &mut Ir,
        judge: impl FnMut(&Ir, Site, &Attempt<'a>) -> Result<(), E>,
    ) -> Result<Rewritten, E> {
        let revision = ir.revision();
        let edges = Edges::of(ir, self.root);
        self.has_graphs = !edges.is_empty();
        let outcome = self.run_rounds(ir, judge);
        edges.restore(ir);
        if ir.revision() != revision {
            refused_constants::hide_within(ir, self.root);
        }
        outcome
    }

    fn run_rounds<E>(
        &mut self,
        ir: &mut Ir,
        mut judge: impl FnMut(&Ir, Site, &Attempt<'a>) -> Result<(), E>,
    ) -> Result<Rewritten, E> {
        let start = ir.revision();
        let mut limit = self.options.max_rewrites;
        // In unreachable code a value may depend on itself, and patterns would chase it for ever.
        simplify::run_within_edges(ir, self.root, Simplification::Disabled);
        let rounds = self.options.max_iterations.unwrap_or(usize::MAX);
        for round in 0..rounds {
            let revision = ir.revision();
            let count = self.seed(ir);
            let seeded = ir.revision();
            // If the first round changes anything, a second follows, on regions that are pruned.
            self.worklist.revisits_costly = round > 0 || count > FEW_OPS || rounds < MIN_ROUNDS;
            let limit = *limit.get_or_insert(SPARE_REWRITES + REWRITES_PER_OP * count);
            let is_drained = self.drain(ir, limit, &mut judge)?;
            // The last round ended with a simplification, which leaves nothing for another.
            if round == 0
                || ir.revision() != revision
                || self.options.simplification == Simplification::Aggressive
            {
                simplify::run_within_edges(ir, self.root, self.options.simplification);
            }
            // Sharing constants comes before any op is looked at, so it calls for no other round.
            if ir.revision() == seeded {
                return Ok(Rewritten { has_changed: seeded != start, has_converged: is_drained });
            }
            if !is_drained && self.options.max_rewrites.is_none() {
                break;
            }
        }
        Ok(Rewritten { has_changed: ir.revision() != start, has_converged: false })
    }

    /// Fills the worklist, and returns with how many ops.
    fn seed(&mut self, ir: &mut Ir) -> usize {
        let mut ops = Vec::with_capacity(64);
        let add = |op| {
            if op != self.root {
                ops.push(op);
            }
        };
        match self.options.order {
            Order::TopDown => self.root.walk(ir).for_each(add),
            Order::BottomUp => self.root.walk_post_order(ir).for_each(add),
        }
        if self.has_graphs {
            ops.retain(|&op| !graph::is_foreign_node(ir, op));
        }
        self.purity = Purity::default();
        self.folder.forget_homes();
        if self.options.fold {
            // Sharing them first, in order, lets patterns compare constants as values.
            ops.retain(|&op| !is_constant(ir, op) || self.folder.share(ir, op) == op);
        }
        if self.options.order == Order::TopDown {
            ops.reverse();
        }
        let count = ops.len();
        self.worklist.reset(ops);
        count
    }

    /// Works until the list is empty, or else returns false after `limit` rewrites.
    fn drain<E>(
        &mut self,
        ir: &mut Ir,
        mut limit: usize,
        judge: &mut impl FnMut(&Ir, Site, &Attempt<'a>) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut cursor = ir.record_edits();
        let seeded = ir.revision();
        while let Some(op) = self.worklist.pop(ir) {
            if limit == 0 {
                return Ok(false);
            }
            if self.is_foreign_node(ir, op) {
                continue;
            }
            let revision = ir.revision();
            let site = Site(op.op_name(ir), op.loc(ir));
            let is_shared = revision == seeded && is_constant(ir, op);
            if self.purity.is_dead(ir, op) {
                ir.erase_op(op);
            } else if self.options.order == Order::BottomUp
                && may_pass_much_up(ir, op)
                && self.worklist.put_off(op)
            {
                continue;
            } else if !(self.options.fold && !is_shared && self.folder.fold(ir, op))
                && let Some(attempt) = self.applier.rewrite(ir, op)
            {
                judge(ir, site, &attempt)?;
                limit -= usize::from(attempt.has_changed);
            }
            if ir.revision() != revision {
                self.worklist.note_edit();
                self.follow_edits(ir, &mut cursor);
                self.worklist.push(ir, op);
            }
        }
        Ok(true)
    }

    /// Only the folds and patterns of a graph's own dialect know what its edges mean.
    fn is_foreign_node(&self, ir: &Ir, op: Op) -> bool {
        self.has_graphs && graph::is_foreign_node(ir, op)
    }

    fn follow_edits(&mut self, ir: &Ir, cursor: &mut EditCursor) {
        while let Some(edit) = ir.next_edit(cursor) {
            match edit {
                Edit::OpCreated(op) | Edit::OpChanged(op) => self.touch(ir, op),
                Edit::OpMoved { op, from } => {
                    if from.is_some() && ir.contains(op) && op.regions(ir).len() > 0 {
                        self.forget_places();
                    }
                    self.touch(ir, op);
                    self.touch_owner(ir, from);
                }
                Edit::OpErased { parent, .. } => self.touch_owner(ir, parent),
                Edit::ArgumentsChanged(block) => self.touch_owner(ir, Some(block)),
                Edit::BlockMoved { block, from } => {
                    if from.is_some() {
                        self.forget_places();
                    }
                    self.touch_owner(ir, Some(block));
                }
                // Many patterns wait for a value to be down to one use.
                Edit::UseRemoved(value)
                    if ir.contains(value) && value.users(ir).nth(1).is_none() =>
                {
                    value
                        .defining_op(ir)
                        .into_iter()
                        .chain(value.users(ir))
                        .for_each(|op| self.worklist.push(ir, op));
                }
                Edit::TypeChanged(value) if ir.contains(value) => {
                    value
                        .defining_op(ir)
                        .into_iter()
                        .chain(value.users(ir))
                        .for_each(|op| self.touch(ir, op));
                }
                _ => {}
            }
        }
    }

    fn touch(&mut self, ir: &Ir, op: Op) {
        if ir.contains(op) {
            self.purity.forget(ir, op);
            self.worklist.push(ir, op);
            self.touch_owner(ir, op.parent_block(ir));
        }
    }

    fn touch_owner(&mut self, ir: &Ir, block: Option<Block>) {
        if let Some(owner) =
            block.filter(|&block| ir.contains(block)).and_then(|block| block.parent_op(ir))
        {
            self.purity.forget(ir, owner);
            self.worklist.push(ir, owner);
        }
    }

    fn forget_places(&mut self) {
        self.worklist.forget_places();
        self.folder.forget_homes();
    }
}

/// Whether rewriting `op` may give many uses to an earlier value, or many ops to the block round it.
/// From the bottom up, each link of a chain or a nest would then move all that again.
fn may_pass_much_up(ir: &Ir, op: Op) -> bool {
    let has_many_uses = || op.results(ir).any(|result| result.users(ir).nth(MANY).is_some());
    if op.regions(ir).len() == 0 {
        return has_many_uses() && folds_to_value(ir, op);
    }
    (has_many_uses() || op.walk(ir).nth(MANY).is_some())
        && op.interface::<dyn Canonicalize>(ir).is_some()
}
