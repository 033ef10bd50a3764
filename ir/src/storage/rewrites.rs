//! The log of rewrites, through which a tool learns which patterns and folds changed the IR.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use crate::collections::journal::Transactional;
use crate::{Ir, Op};

/// Whether a [`RewriteRule`] is a pattern or a fold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RuleKind {
    /// A pattern in a list, or the `Canonicalize` of an op.
    Pattern,
    /// The [`Fold`](crate::interfaces::Fold) of an op.
    Fold,
}

/// Identifies a pattern or a fold. A rule is the same in every `Ir` and every context.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct RewriteRule {
    /// Whether it is a pattern or a fold.
    pub kind: RuleKind,
    /// The name of the ops that it matches, or `None` if it matches every op.
    pub op_name: Option<Cow<'static, str>>,
    /// The path of its Rust function, or else the name of its interface, such as `Fold`.
    pub name: &'static str,
    /// The line of Rust that added the pattern to its list, or that gave the op the interface.
    pub origin: &'static Location<'static>,
}

impl RewriteRule {
    /// A rule for every op, whose origin is the line that calls this.
    #[track_caller]
    pub fn new(kind: RuleKind, name: &'static str) -> Self {
        Self { kind, op_name: None, name, origin: Location::caller() }
    }
}

impl fmt::Display for RewriteRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, op_name, name, origin } = self;
        match (kind, op_name) {
            (RuleKind::Pattern, Some(op)) => write!(f, "the pattern `{name}` on '{op}'")?,
            (RuleKind::Pattern, None) => write!(f, "the pattern `{name}`")?,
            (RuleKind::Fold, Some(op)) => write!(f, "the fold of '{op}'")?,
            (RuleKind::Fold, None) => write!(f, "the fold `{name}`")?,
        }
        write!(f, " ({}:{})", origin.file(), origin.line())
    }
}

/// One application of a rule to an op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewrite {
    /// The pattern or fold.
    pub rule: RewriteRule,
    /// The op that the rule was applied to. The handle is valid in `before`.
    pub op: Op,
    /// How many rewrites were in progress around this one, as when a pattern folds an op.
    pub depth: usize,
    /// Whether it ran in a transaction that began after the log did. The rewrites of a dialect
    /// conversion do, and the IR need not verify until the last of them.
    pub is_in_transaction: bool,
    /// The IR just before the rewrite, if the log [keeps snapshots](RewriteLog::with_snapshots).
    pub before: Option<Arc<Ir>>,
    /// The IR just after the rewrite, if the log keeps snapshots and the rule returned.
    pub after: Option<Arc<Ir>>,
}

/// The patterns and folds that were available to change an [`Ir`], and those that did.
///
/// The `Ir` holds the log, so the log sees every driver that runs on that `Ir`, whichever pass calls
/// the driver. A [rollback](Ir::transaction) removes the rewrites that it undoes. A clone of the `Ir`
/// has no log. Without a log, trying a rule takes one more branch.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::canonicalize;
/// use regionir::{RewriteLog, dialects};
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%x: i32) -> i32 { %y = arith.subi %x, %x : i32  return %y : i32 }",
/// )?;
/// ir.record_rewrites(RewriteLog::new());
/// canonicalize::run(&mut ir, module);
/// let log = ir.take_rewrite_log().unwrap();
///
/// let [rewrite] = log.applied() else { panic!("one fold is enough") };
/// assert!(rewrite.rule.to_string().starts_with("the fold of 'arith.subi'"));
/// assert!(log.never_fired().any(|rule| rule.op_name.as_deref() == Some("arith.muli")));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "Listener", alias = "debug_counter")]
#[derive(Clone, Debug, Default)]
pub struct RewriteLog {
    available: BTreeSet<RewriteRule>,
    applied: Vec<Rewrite>,
    /// The rules that have been called and have not returned, outermost first.
    in_progress: Vec<Rewrite>,
    /// The length of `applied` at the start of each open transaction.
    checkpoints: Vec<usize>,
    keeps_snapshots: bool,
    /// Most tries of a rule change nothing, so they share the latest snapshot.
    latest_snapshot: Option<Arc<Ir>>,
}

impl RewriteLog {
    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty log that keeps a clone of the IR before and after each rewrite. Each rewrite then
    /// takes time and memory linear in the size of the IR, so use this on small programs.
    pub fn with_snapshots() -> Self {
        Self { keeps_snapshots: true, ..Self::default() }
    }

    /// The rewrites that changed the IR and were not undone, in the order in which they ended. So a
    /// nested rewrite comes before the one that encloses it.
    pub fn applied(&self) -> &[Rewrite] {
        &self.applied
    }

    /// The rules that drivers [offered](Ir::offer_rules) or applied.
    pub fn available(&self) -> &BTreeSet<RewriteRule> {
        &self.available
    }

    /// The available rules that are not among the applied ones.
    pub fn never_fired(&self) -> impl Iterator<Item = &RewriteRule> {
        let fired: BTreeSet<_> = self.applied.iter().map(|rewrite| &rewrite.rule).collect();
        self.available.iter().filter(move |rule| !fired.contains(rule))
    }

    /// The innermost rewrite that has not ended. After a panic, it is the one that panicked.
    pub fn in_progress(&self) -> Option<&Rewrite> {
        self.in_progress.last()
    }

    fn snapshot(&mut self, ir: &Ir) -> Option<Arc<Ir>> {
        let is_current = |snapshot: &Arc<Ir>| snapshot.revision() == ir.revision();
        if self.keeps_snapshots && !self.latest_snapshot.as_ref().is_some_and(is_current) {
            self.latest_snapshot = Some(Arc::new(ir.clone()));
        }
        self.latest_snapshot.clone()
    }
}

impl Transactional for Option<Box<RewriteLog>> {
    fn begin(&mut self) {
        if let Some(log) = self {
            log.checkpoints.push(log.applied.len());
        }
    }

    fn commit(&mut self) {
        if let Some(log) = self {
            log.checkpoints.pop();
        }
    }

    fn roll_back(&mut self) {
        if let Some(log) = self {
            // A transaction that began before the log has no checkpoint, and holds all its rewrites.
            let start = log.checkpoints.pop().unwrap_or(0);
            log.applied.truncate(start);
        }
    }
}

/// The state of the log and the IR when a rule was called.
struct Start {
    depth: usize,
    revision: u64,
}

impl Ir {
    /// Starts to record rewrites in `log`, which replaces any earlier log.
    ///
    /// # Panics
    ///
    /// If `log` has been used before.
    #[track_caller]
    pub fn record_rewrites(&mut self, log: RewriteLog) {
        let is_new =
            log.available.is_empty() && log.checkpoints.is_empty() && log.in_progress.is_empty();
        assert!(is_new, "this log of rewrites has been used before");
        self.rewrite_log = Some(Box::new(RewriteLog { latest_snapshot: None, ..log }));
    }

    /// The log so far, if rewrites are being recorded.
    pub fn rewrite_log(&self) -> Option<&RewriteLog> {
        self.rewrite_log.as_deref()
    }

    /// Stops recording rewrites, and returns the log.
    pub fn take_rewrite_log(&mut self) -> Option<RewriteLog> {
        self.rewrite_log.take().map(|log| *log)
    }

    /// For drivers: notes the rules that are about to be tried. `rules` is called only if rewrites
    /// are being recorded.
    #[inline]
    pub fn offer_rules(&mut self, rules: impl FnOnce(&Ir) -> Vec<RewriteRule>) {
        if self.rewrite_log.is_some() {
            let rules = rules(self);
            self.update_log(|log, _| log.available.extend(rules));
        }
    }

    /// For drivers: runs `edit`, and records it as a rewrite of `op` if it changes the IR.
    ///
    /// `rule` is called only if rewrites are being recorded. If it returns `None`, this call is not
    /// recorded. A pass that uses no driver can call this to name its own steps:
    ///
    /// ```
    /// # use regionir::{Context, Dialects, Ir, RewriteLog, RewriteRule, RuleKind};
    /// let mut ir = Ir::new(&Context::new(Dialects::new()));
    /// let module = ir.parse(r#""t.nop"() : () -> ()"#)?;
    /// let nop = module.body(&ir).first_op(&ir).unwrap();
    /// ir.record_rewrites(RewriteLog::new());
    ///
    /// let rule = RewriteRule::new(RuleKind::Pattern, "erase_nop");
    /// ir.apply_rule(nop, |_| Some(rule), |ir| ir.erase_op(nop));
    /// assert_eq!(ir.rewrite_log().unwrap().applied()[0].rule.name, "erase_nop");
    /// # Ok::<(), regionir::Diagnostic>(())
    /// ```
    #[inline]
    pub fn apply_rule<R>(
        &mut self,
        op: impl Into<Op>,
        rule: impl FnOnce(&Ir) -> Option<RewriteRule>,
        edit: impl FnOnce(&mut Ir) -> R,
    ) -> R {
        let mut start = None;
        if self.rewrite_log.is_some()
            && let Some(rule) = rule(self)
        {
            start = self.begin_rewrite(op.into(), rule);
        }
        let result = edit(self);
        if let Some(start) = start {
            self.end_rewrite(start);
        }
        result
    }

    #[cold]
    fn begin_rewrite(&mut self, op: Op, rule: RewriteRule) -> Option<Start> {
        self.update_log(|log, ir| {
            let depth = log.in_progress.len();
            let before = log.snapshot(ir);
            let is_in_transaction = !log.checkpoints.is_empty();
            log.in_progress.push(Rewrite {
                rule,
                op,
                depth,
                is_in_transaction,
                before,
                after: None,
            });
            Start { depth, revision: ir.revision() }
        })
    }

    #[cold]
    fn end_rewrite(&mut self, start: Start) {
        self.update_log(|log, ir| {
            // The rule may have caught the panic of a nested rule, which then never ended.
            let depth = start.depth.min(log.in_progress.len());
            let Some(rewrite) = log.in_progress.drain(depth..).next() else { return };
            if ir.revision() != start.revision {
                let after = log.snapshot(ir);
                log.available.insert(rewrite.rule.clone());
                log.applied.push(Rewrite { after, ..rewrite });
            }
        });
    }

    /// Calls `update` on the log, if there is one, and on the rest of the `Ir`.
    fn update_log<R>(&mut self, update: impl FnOnce(&mut RewriteLog, &Ir) -> R) -> Option<R> {
        let mut log = self.rewrite_log.take()?;
        let result = update(&mut log, self);
        self.rewrite_log = Some(log);
        Some(result)
    }
}
