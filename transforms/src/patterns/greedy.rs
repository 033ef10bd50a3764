//! The greedy driver, which applies patterns until none applies. [`apply`] describes its schedule.

use regionir_ir::interfaces::Fold;
use regionir_ir::{Block, Diagnostic, Edit, EditCursor, HandleSet, Ir, Op, Result, Value};

use super::applier::{Applier, Attempt};
use super::cycles::ops_depending_on_cycles;
use super::options::{GreedyOptions, Order, Rewritten};
use super::set::{PatternResult, Patterns};
use super::worklist::Worklist;
use crate::fold::{Folder, is_constant};
use crate::graph::{self, EdgeSnapshot};
use crate::interface_rules::declared_rules;
use crate::purity::Purity;
use crate::simplify::{self, Simplification, Simplifier};
use crate::{refused_constants, sccp};

/// An op with more operands, results or successors than this is expensive to visit.
const MAX_CHEAP_WIDTH: usize = 16;

/// Real programs converge within this many rounds. A program that needs more probably holds a chain
/// in which each link takes a round, and an analysis follows such a chain in one step.
const ROUNDS_WITHOUT_ANALYSIS: usize = 4;

/// The fuel, in rewrites: this many for each op and each operand, and some to spare.
const FUEL_PER_ITEM: usize = 64;
const SPARE_FUEL: usize = 10_000;

/// A round that has used one part in this many of the fuel may be following a cycle of values.
const SUSPECT_FUEL_DIVISOR: usize = 16;

/// Rewrites the ops within `root` until nothing changes, and returns whether anything did.
///
/// The driver works in rounds, until a round changes nothing:
///
/// - A round visits every op. It erases the op if it is dead. Otherwise it [folds](Folder) the op
///   or, failing that, tries the patterns on it.
/// - After a change, it visits the op again, along with the new ops and the ops that the change
///   touched. A touched op that has regions, or more than 16 operands, results or successors, waits
///   for the next round instead.
/// - Each round ends by [simplifying](simplify) the regions.
/// - Each round after the fourth begins with a dataflow analysis, which propagates constants and
///   copies along a whole chain of branches or loop values at once.
///
/// `root` itself is not rewritten, but it may lose results that nothing uses.
///
/// Patterns that undo each other would run for ever, so the driver has *fuel*: 64 rewrites for each
/// op and operand, and 10,000 more. [`apply_with`] reports if that runs out. A pattern could also
/// follow a cycle of values in a graph region for ever. So once a round has used a sixteenth of the
/// fuel, the ops that depend on a cycle are no longer rewritten.
#[doc(alias = "applyPatternsGreedily", alias = "applyPatternsAndFoldGreedily")]
pub fn apply<R: PatternResult>(
    ir: &mut Ir,
    root: impl Into<Op>,
    patterns: &Patterns<'_, R>,
) -> R::Of<bool> {
    let driver = Driver::new(root.into(), Applier::new(ir, patterns), GreedyOptions::default());
    R::from_result(driver.run(ir).map(|rewritten| rewritten.has_changed))
}

/// Like [`apply`], but takes options and reports whether it converged.
pub fn apply_with<R: PatternResult>(
    ir: &mut Ir,
    root: impl Into<Op>,
    patterns: &Patterns<'_, R>,
    options: GreedyOptions,
) -> R::Of<Rewritten> {
    R::from_result(Driver::new(root.into(), Applier::new(ir, patterns), options).run(ir))
}

/// Like [`apply_with`], for testing patterns. Returns whether anything changed.
///
/// # Errors
///
/// If a pattern fails, if it misreports whether it changed the IR, or if the driver does not
/// converge. The error gives the op, and the line of Rust that added the pattern.
#[doc(alias = "MLIR_ENABLE_EXPENSIVE_PATTERN_API_CHECKS")]
pub fn apply_checked<R: PatternResult>(
    ir: &mut Ir,
    root: impl Into<Op>,
    patterns: &Patterns<'_, R>,
    options: GreedyOptions,
) -> Result<bool> {
    let root = root.into();
    let mut driver = Driver::new(root, Applier::new(ir, patterns), options);
    driver.checks_patterns = true;
    let rewritten = driver.run(ir)?;
    if let Some(error) = rewritten.out_of_fuel {
        return Err(error);
    }
    if !rewritten.has_converged {
        return Err(root.error(ir, "did not converge within the given limit on rounds or rewrites"));
    }
    Ok(rewritten.has_changed)
}

struct Driver<'a> {
    root: Op,
    options: GreedyOptions,
    applier: Applier<'a>,
    /// Whether it is an error if a pattern misreports whether it changed the IR.
    checks_patterns: bool,
    /// Whether the root holds a node of a dataflow graph, or is within one.
    has_graphs: bool,
    /// How many more rewrites may be made.
    fuel: usize,
    /// The last rewrite by a pattern, for the report if the fuel runs out.
    last_attempt: Option<Attempt>,
    /// The ops that are no longer rewritten, since they depend on a cycle of values. They stay frozen
    /// in later rounds, which would otherwise each follow the cycle again.
    frozen: HandleSet<Op>,
    worklist: Worklist,
    folder: Folder,
    purity: Purity,
}

impl<'a> Driver<'a> {
    fn new(root: Op, applier: Applier<'a>, options: GreedyOptions) -> Self {
        Self {
            root,
            options,
            applier,
            checks_patterns: false,
            has_graphs: false,
            fuel: 0,
            last_attempt: None,
            frozen: HandleSet::new(),
            worklist: Worklist::new(root, Vec::new()),
            folder: Folder::new(root).with_sharing(options.sharing),
            purity: Purity::default(),
        }
    }

    fn run(mut self, ir: &mut Ir) -> Result<Rewritten> {
        let revision = ir.revision();
        let edges = EdgeSnapshot::of(ir, self.root);
        self.has_graphs = !edges.is_empty();
        self.fuel = initial_fuel(ir, self.root, self.options);
        if self.options.fold {
            ir.offer_rules(|ir| declared_rules::<dyn Fold>(ir).collect());
        }

        let result = self.run_rounds(ir);

        edges.restore(ir);
        let has_changed = ir.revision() != revision;
        if has_changed {
            refused_constants::hide_within(ir, self.root);
        }
        let has_converged = result?;
        let out_of_fuel = (!has_converged && self.fuel == 0).then(|| self.out_of_fuel_error(ir));
        Ok(Rewritten { has_changed, has_converged, out_of_fuel })
    }

    /// Runs rounds until one changes nothing or a limit is reached. Returns whether it converged.
    fn run_rounds(&mut self, ir: &mut Ir) -> Result<bool> {
        let GreedyOptions { max_iterations, simplification, fold, .. } = self.options;
        let may_analyze = fold && simplification != Simplification::Disabled;
        let mut simplifier = Simplifier::new(self.root, simplification);
        // In unreachable code a value may depend on itself, and patterns would follow it for ever.
        simplify::erase_unreachable_within(ir, self.root);

        for round in 0..max_iterations.unwrap_or(usize::MAX) {
            if may_analyze && round >= ROUNDS_WITHOUT_ANALYSIS {
                sccp::propagate_copies(ir, self.root);
            }
            self.start_round(ir);
            let revision = ir.revision();
            let has_visited_all = self.visit_ops(ir)?;
            simplifier.run(ir);
            if ir.revision() == revision {
                return Ok(has_visited_all);
            }
            // A round uses fuel too. Otherwise, patterns that undo each other once per round would
            // get a whole round for each unit of fuel.
            self.fuel = self.fuel.saturating_sub(FUEL_PER_ITEM / 2);
            if self.fuel == 0 {
                break;
            }
        }
        Ok(false)
    }

    /// Shares the constants, and puts every op on the worklist.
    fn start_round(&mut self, ir: &mut Ir) {
        self.purity = Purity::default();
        self.folder.forget_nesting();
        let walk: Vec<Op> = match self.options.order {
            Order::TopDown => self.root.walk(ir).collect(),
            Order::BottomUp => self.root.walk_post_order(ir).collect(),
        };
        let mut ops = Vec::with_capacity(walk.len());
        for op in walk {
            if op == self.root || self.is_foreign_node(ir, op) {
                continue;
            }
            // Sharing constants first lets patterns compare them as values.
            let is_shared = self.options.fold && is_constant(ir, op);
            ops.push(if is_shared { self.folder.share(ir, op) } else { op });
        }
        if self.options.order == Order::TopDown {
            ops.reverse();
        }
        self.worklist = Worklist::new(self.root, ops);
    }

    /// Visits the ops on the worklist. Returns whether it emptied the list before any limit.
    fn visit_ops(&mut self, ir: &mut Ir) -> Result<bool> {
        let mut rewrites_left = self.options.max_rewrites.unwrap_or(usize::MAX);
        let mut cursor = ir.record_edits();
        let fuel_at_start = self.fuel;
        let mut suspect_count = fuel_at_start / SUSPECT_FUEL_DIVISOR;
        while let Some(op) = self.worklist.pop(ir) {
            if rewrites_left == 0 || self.fuel == 0 {
                return Ok(false);
            }
            if self.is_foreign_node(ir, op) {
                continue;
            }
            if self.purity.is_dead(ir, op) {
                ir.erase_op(op);
            } else if !self.frozen.is_empty() && self.frozen.contains(op) {
                continue;
            } else if self.options.fold && self.folder.fold(ir, op) {
                self.fuel -= 1;
            } else if self.apply_patterns(ir, op)? {
                self.fuel -= 1;
                rewrites_left -= 1;
            } else {
                continue;
            }
            // A branch that folds in this round can make code unreachable, and such code may have
            // a cycle of values, as a graph region may. Doubling the count keeps the time linear.
            if fuel_at_start - self.fuel > suspect_count {
                simplify::erase_unreachable_within(ir, self.root);
                self.frozen = ops_depending_on_cycles(ir, self.root);
                suspect_count = 2 * suspect_count + 1;
            }
            self.follow_edits(ir, &mut cursor);
            self.worklist.push(op);
        }
        Ok(true)
    }

    /// Tries the patterns on `op`, and returns whether one changed the IR.
    fn apply_patterns(&mut self, ir: &mut Ir, op: Op) -> Result<bool> {
        let Some(attempt) = self.applier.rewrite(ir, op)? else { return Ok(false) };
        if self.checks_patterns {
            attempt.check(ir)?;
        }
        if attempt.has_changed {
            self.last_attempt = Some(attempt);
        }
        Ok(attempt.has_changed)
    }

    /// Only the folds and patterns of a graph's own dialect know what its edges mean.
    fn is_foreign_node(&self, ir: &Ir, op: Op) -> bool {
        self.has_graphs && graph::is_foreign_node(ir, op)
    }

    /// Puts the ops that the latest edits touched on the worklist, and drops outdated facts.
    fn follow_edits(&mut self, ir: &Ir, cursor: &mut EditCursor) {
        while let Some(edit) = ir.next_edit(cursor) {
            match edit {
                Edit::OpCreated(op) => {
                    self.worklist.push(op);
                    self.op_changed(ir, op);
                }
                Edit::OpChanged(op) => self.op_changed(ir, op),
                Edit::OpMoved { op, from } => {
                    if from.is_some() && ir.contains(op) && op.regions(ir).len() > 0 {
                        self.forget_nesting();
                    }
                    self.op_changed(ir, op);
                    self.block_changed(ir, from);
                }
                Edit::OpErased { parent, .. } => self.block_changed(ir, parent),
                Edit::ArgumentsChanged(block) => self.block_changed(ir, Some(block)),
                Edit::BlockMoved { block, from } => {
                    if from.is_some() {
                        self.forget_nesting();
                    }
                    self.block_changed(ir, Some(block));
                }
                // Revisit when at most one use is left: the definition might be dead, and many
                // patterns need a single use.
                Edit::UseRemoved(value)
                    if ir.contains(value) && value.users(ir).nth(1).is_none() =>
                {
                    for op in definition_and_users(ir, value) {
                        self.revisit(ir, op);
                    }
                }
                Edit::TypeChanged(value) if ir.contains(value) => {
                    for op in definition_and_users(ir, value) {
                        self.op_changed(ir, op);
                    }
                }
                _ => {}
            }
        }
    }

    fn op_changed(&mut self, ir: &Ir, op: Op) {
        if ir.contains(op) {
            self.purity.forget(ir, op);
            self.revisit(ir, op);
            self.block_changed(ir, op.parent_block(ir));
        }
    }

    fn block_changed(&mut self, ir: &Ir, block: Option<Block>) {
        let block = block.filter(|&block| ir.contains(block));
        if let Some(parent) = block.and_then(|block| block.parent_op(ir)) {
            self.purity.forget(ir, parent);
        }
    }

    /// Visits `op` again in this round, if that is cheap. Without this limit, a thousand edits
    /// within a loop would visit the loop a thousand times.
    fn revisit(&mut self, ir: &Ir, op: Op) {
        let width = op.operands(ir).len().max(op.results(ir).len()).max(op.successors(ir).len());
        if op.regions(ir).len() == 0 && width <= MAX_CHEAP_WIDTH {
            self.worklist.push(op);
        }
    }

    fn forget_nesting(&mut self) {
        self.worklist.forget_nesting();
        self.folder.forget_nesting();
    }

    fn out_of_fuel_error(&self, ir: &Ir) -> Diagnostic {
        match self.last_attempt {
            Some(attempt) => {
                attempt.error(ir, "never settles: it still applied when the driver ran out of fuel")
            }
            None => {
                self.root.error(ir, "holds folds that never settle: the driver ran out of fuel")
            }
        }
    }
}

/// The fuel for `root`. A caller who allows more rewrites in a round gets the fuel for them too.
fn initial_fuel(ir: &Ir, root: Op, options: GreedyOptions) -> usize {
    let items: usize = root.walk(ir).map(|op| 1 + op.operands(ir).len()).sum();
    (SPARE_FUEL + FUEL_PER_ITEM * items).saturating_add(options.max_rewrites.unwrap_or(0))
}

fn definition_and_users(ir: &Ir, value: Value) -> impl Iterator<Item = Op> {
    value.defining_op(ir).into_iter().chain(value.users(ir))
}
