//! The inlining policy: which calls to inline, and in what order.
//!
//! Callees are simplified before their callers copy them. A function with a single call is the
//! exception: it is left alone until it has moved into its caller, so that along a chain of such
//! functions each op moves once rather than once for each link.

use std::rc::Rc;

use regionir_ir::interfaces::{Call, Callee, Function};
use regionir_ir::{HandleMap, HandleSet, Ir, Op, Region, Result, SymbolTables};

use super::adapt::Adapt;
use super::splice::{Body, accepts_blocks, can_erase};
use super::stack::{FrameUsage, Site, is_stack_allocation};
use crate::analysis::references::{is_discardable, linkage_group};
use crate::analysis::{CallGraph, UseCounts};
use crate::{canonicalize, graph, refused_constants, symbol_dce};

/// Regions nest no deeper than this through inlining.
const MAX_DEPTH: usize = 256;

/// How many operands and results count as one more op in the size of a callee.
const VALUES_PER_OP: usize = 8;

/// The bounds of [`run_with`].
#[doc(alias = "InlinerConfig")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InlineOptions {
    /// The maximum number of rounds per function. Canonicalization can expose new direct calls.
    pub max_iterations: usize,
    /// A callee of at most this many ops is inlined whatever is left of the budget.
    pub small_size: usize,
    /// The budget for larger callees, in ops, is this plus `growth` times the ops of the input.
    pub base_budget: usize,
    /// See `base_budget`.
    pub growth: usize,
    /// A call is inlined only if its callee has at most this many percent of the ops of its caller.
    /// With 0, no call is inlined. By default there is no such limit.
    pub threshold: Option<usize>,
}

impl Default for InlineOptions {
    fn default() -> Self {
        Self { max_iterations: 4, small_size: 24, base_budget: 10_000, growth: 2, threshold: None }
    }
}

/// [`run_with`] the default options.
pub fn run(ir: &mut Ir, root: impl Into<Op>) -> bool {
    run_with(ir, root, InlineOptions::default())
}

/// Inlines calls between the functions within `root`, canonicalizes each function, and erases the
/// private definitions that nothing needs any more. Returns whether anything changed.
///
/// A function on a cycle of calls is inlined only if that erases it. A function that holds ops of
/// an unknown dialect is not inlined, nor is anything inlined into an unknown op or a graph region.
/// A callee's stack allocations never stay in a loop of the caller: they move to the entry of the
/// caller's frame if that is sound, and otherwise the call is not inlined.
///
/// The output size and the running time are linear in the input.
#[doc(alias = "Inliner")]
pub fn run_with(ir: &mut Ir, root: impl Into<Op>, options: InlineOptions) -> bool {
    let revision = ir.revision();
    let root = root.into();
    canonicalize_definitions(ir, root);
    let mut simplify = |ir: &mut Ir, function| {
        canonicalize::run(ir, function);
        Ok(())
    };
    inline_calls(ir, root, options, &mut simplify).expect("only `simplify` can fail");
    ir.revision() != revision
}

/// The functions with bodies at or within `root`, except those within another.
pub(super) fn outermost_definitions(ir: &Ir, root: Op) -> Vec<Op> {
    let mut definitions = Vec::new();
    let mut walk = root.walk(ir);
    while let Some(op) = walk.next() {
        if is_definition(ir, op) {
            walk.skip_regions();
            definitions.push(op);
        }
    }
    definitions
}

pub(super) fn canonicalize_definitions(ir: &mut Ir, root: Op) {
    let definitions = outermost_definitions(ir, root);
    canonicalize::edit_each(ir, &definitions, canonicalize::run);
}

/// What is run on a function after calls are inlined into it.
type Simplify<'a> = &'a mut dyn FnMut(&mut Ir, Op) -> Result<()>;

/// Like [`run_with`], for functions that are simplified already, and with `simplify` in place of
/// canonicalization. Returns how many calls it inlined.
pub(super) fn inline_calls(
    ir: &mut Ir,
    root: Op,
    options: InlineOptions,
    simplify: Simplify<'_>,
) -> Result<usize> {
    symbol_dce::erase_dead(ir, root, is_definition);

    let graph = CallGraph::new(ir, root);
    if graph.functions().all(|function| function == root) {
        return Ok(0);
    }
    let mut inliner = Inliner::new(ir, root, &graph, &options);
    let order = inliner.plan(ir, &graph);
    for function in order {
        inliner.roots.push(function);
        while let Some(function) = inliner.roots.pop() {
            inliner.process(ir, function, simplify)?;
        }
    }
    if inliner.inlined_count > 0 {
        symbol_dce::erase_dead(ir, root, is_definition);
    }
    Ok(inliner.inlined_count)
}

/// Whether `op` is a function with a body.
fn is_definition(ir: &Ir, op: Op) -> bool {
    op.regions(ir).len() > 0
        && op.interface::<dyn Function>(ir).is_some_and(|function| !function.body(ir).is_empty(ir))
}

/// A function that may be inlined, as it stood when it was measured.
struct Candidate {
    body: Body,
    /// The cost of a copy, in ops.
    size: usize,
    /// How many ops its body has.
    op_count: usize,
    /// How deep regions nest within its body.
    depth: usize,
    has_references: bool,
    frame_usage: FrameUsage,
}

impl Candidate {
    /// Measures `function`. Returns `None` if it cannot be inlined anywhere.
    fn of(ir: &Ir, function: Op, uses: &mut UseCounts, tables: &mut SymbolTables) -> Option<Self> {
        let body = Body::of(ir, function, tables).ok()?;
        let mut pending = vec![(body.region, 0)];
        let frame_usage = FrameUsage::Unused;
        let mut candidate =
            Self { body, size: 0, op_count: 0, depth: 0, has_references: false, frame_usage };
        let mut allocates = false;
        while let Some((region, depth)) = pending.pop() {
            candidate.depth = candidate.depth.max(depth);
            for op in region.ops(ir) {
                // Refuse an unknown op, which might depend on the function that it is in.
                let is_unknown = op.op_name(ir).dialect(ir).is_none();
                if is_unknown || graph::is_graph(ir, op) {
                    return None;
                }
                // Long lists of values cost as much to copy as many ops.
                candidate.size +=
                    1 + (op.operands(ir).len() + op.results(ir).len()) / VALUES_PER_OP;
                candidate.op_count += 1;
                candidate.has_references |= uses.is_user(ir, op);
                allocates |= is_stack_allocation(ir, op);
                pending.extend(op.regions(ir).map(|region| (region, depth + 1)));
            }
        }
        if allocates && function.interface::<dyn Adapt>(ir).is_none() {
            candidate.frame_usage = FrameUsage::of(ir, function, candidate.body.region);
        }
        Some(candidate)
    }

    /// Whether the body of `function`, which is this candidate, may replace `call`.
    fn can_replace(&self, ir: &Ir, function: Op, call: Op, tables: &mut SymbolTables) -> bool {
        let is_known = |op: Op| op.schema(ir).is_some();
        call.parent_op(ir).is_some_and(is_known)
            && call.parent_region(ir).is_some_and(|region| !region.is_graph(ir))
            && !graph::is_node(ir, call)
            && (self.depth == 0 || self.depth + call.ancestors(ir).count() <= MAX_DEPTH)
            && (!self.has_references
                || tables.nearest_possible_table(ir, call) == function.parent_op(ir))
            && self.body.check_site(ir, call).is_ok()
    }
}

struct Inliner<'a> {
    root: Op,
    options: &'a InlineOptions,
    /// How many more ops of large callees may be copied.
    budget: usize,
    tables: SymbolTables,
    functions: HandleSet<Op>,
    uses: UseCounts,
    /// The functions that have been measured. `None` marks one that cannot be inlined anywhere.
    candidates: HandleMap<Op, Option<Rc<Candidate>>>,
    recursive: HandleSet<Op>,
    /// The functions that wait to move into their only caller.
    deferred: HandleSet<Op>,
    /// The functions to inline into next.
    roots: Vec<Op>,
    /// Whether the input has any stack allocation. If not, no sites are recorded.
    uses_stack: bool,
    /// The site of each call that waits to be inlined.
    sites: HandleMap<Op, Site>,
    /// How many ops the function that is being processed has. It is kept only for a threshold.
    caller_op_count: usize,
    inlined_count: usize,
}

impl<'a> Inliner<'a> {
    fn new(ir: &Ir, root: Op, graph: &CallGraph, options: &'a InlineOptions) -> Self {
        let growth = options.growth.saturating_mul(root.walk(ir).count());
        let mut inliner = Self {
            root,
            options,
            budget: options.base_budget.saturating_add(growth),
            tables: SymbolTables::new(),
            functions: graph.functions().collect(),
            uses: UseCounts::default(),
            candidates: HandleMap::new(),
            recursive: graph.on_reference_cycles(),
            deferred: HandleSet::new(),
            roots: Vec::new(),
            uses_stack: root.walk(ir).any(|op| is_stack_allocation(ir, op)),
            sites: HandleMap::new(),
            caller_op_count: 0,
            inlined_count: 0,
        };
        inliner.count_uses(ir, root.walk(ir), 1);
        inliner
    }

    /// Finds the deferred functions, and returns the others, callees first.
    fn plan(&mut self, ir: &Ir, graph: &CallGraph) -> Vec<Op> {
        let mut order = Vec::new();
        // The functions that have several blocks, or may get them from their own callees.
        let mut branching = HandleSet::new();
        for component in graph.reference_components() {
            if self.recursive.contains(component[0]) {
                order.extend(component);
                continue;
            }
            let function = component[0];
            let body = function.interface::<dyn Function>(ir).map(|function| function.body(ir));
            if body.is_some_and(|body| body.blocks(ir).nth(1).is_some()) {
                branching.insert(function);
            }
            let sites = graph.call_sites(function);
            let takes_blocks =
                |call: Op| call.parent_region(ir).is_some_and(|region| accepts_blocks(ir, region));
            let is_branching = branching.contains(function);
            if is_branching {
                branching.extend(sites.iter().filter_map(|call| call.parent_op(ir)));
            }
            match *sites {
                [call]
                    if !graph.is_exposed(function)
                        && self.callee(ir, call) == Some(function)
                        && call.ancestors(ir).any(|op| self.functions.contains(op))
                        && (!is_branching || takes_blocks(call)) =>
                {
                    self.deferred.insert(function);
                }
                _ => order.push(function),
            }
        }
        order
    }

    /// Adds `change` to the count of uses of each function that one of `ops` refers to.
    fn count_uses(&mut self, ir: &Ir, ops: impl IntoIterator<Item = Op>, change: isize) {
        for op in ops {
            self.uses.update(ir, &mut self.tables, op, change);
        }
    }

    /// The function within the root that `call` calls directly, if any.
    fn callee(&mut self, ir: &Ir, call: Op) -> Option<Op> {
        let Callee::Symbol(name) = call.interface::<dyn Call>(ir)?.callee(ir) else { return None };
        self.tables.resolve(ir, call, name).filter(|&function| self.functions.contains(function))
    }

    /// Adds the calls in and within `ops` to `calls`, except those of nested functions.
    fn find_calls(&self, ir: &Ir, ops: impl IntoIterator<Item = Op>, calls: &mut Vec<Op>) {
        for mut walk in ops.into_iter().map(|op| op.walk(ir)) {
            while let Some(op) = walk.next() {
                if is_definition(ir, op) {
                    walk.skip_regions();
                } else if op.interface::<dyn Call>(ir).is_some() {
                    calls.push(op);
                }
            }
        }
    }

    /// Records the sites of the calls within `region`, whose entry block runs at `entry`.
    fn record_sites(&mut self, ir: &Ir, region: Region, entry: Site) {
        if !self.uses_stack {
            return;
        }
        entry.walk(ir, region, |op, site| {
            if op.interface::<dyn Call>(ir).is_some() {
                self.sites.insert(op, site);
            }
        });
    }

    /// Inlines the calls in `function` and simplifies it, repeatedly.
    fn process(&mut self, ir: &mut Ir, function: Op, simplify: Simplify<'_>) -> Result<()> {
        if !ir.contains(function) {
            return Ok(());
        }
        for _ in 0..self.options.max_iterations {
            let mut calls = Vec::new();
            let mut has_inlined = false;
            self.find_calls(ir, function.regions(ir).flat_map(|region| region.ops(ir)), &mut calls);
            if calls.is_empty() {
                break;
            }
            if self.options.threshold.is_some() {
                self.caller_op_count = function.walk(ir).count() - 1;
            }
            for region in function.regions(ir) {
                self.record_sites(ir, region, Site::entry_of(region));
            }
            graph::preserve_edges(ir, function, |ir| {
                // Last first, so that splitting a block moves no op twice.
                while let Some(call) = calls.pop() {
                    has_inlined |= self.try_inline(ir, call, &mut calls);
                }
            });
            if !has_inlined {
                break;
            }
            // Simplifying may add and erase references, so they are counted anew.
            self.count_uses(ir, function.walk(ir), -1);
            simplify(ir, function)?;
            let ops: Vec<Op> = function.walk(ir).collect();
            self.count_uses(ir, ops.iter().copied(), 1);
            for op in ops {
                if op.regions(ir).len() > 0 {
                    self.candidates.swap_remove(op);
                    refused_constants::hide(ir, op);
                }
            }
        }
        Ok(())
    }

    /// Inlines `call` if the policy allows it, and returns whether it did. If the callee's body
    /// moves, the calls in it are added to `calls`.
    fn try_inline(&mut self, ir: &mut Ir, call: Op, calls: &mut Vec<Op>) -> bool {
        let site = self.sites.swap_remove(call);
        let Some(function) = self.callee(ir, call) else { return false };
        let is_deferred = self.deferred.swap_remove(function);
        if is_deferred {
            // If the function is not erased below, it is processed later like any other.
            self.roots.push(function);
        }
        let is_last = self.uses.of(function) == 1
            && is_discardable(ir, function, self.root)
            && linkage_group(ir, function).is_none()
            && can_erase(ir, function, call);
        if !is_last && self.recursive.contains(function) {
            return false;
        }
        let measure = || Candidate::of(ir, function, &mut self.uses, &mut self.tables).map(Rc::new);
        let Some(candidate) = self.candidates.entry(function).or_insert_with(measure).clone()
        else {
            return false;
        };
        if !candidate.can_replace(ir, function, call, &mut self.tables) {
            return false;
        }
        let allocates = candidate.frame_usage != FrameUsage::Unused;
        if allocates && !site.is_some_and(|site| site.accepts(candidate.frame_usage)) {
            return false;
        }
        let percent = candidate.op_count * 100 / self.caller_op_count.max(1);
        let is_requested = || {
            function.interface::<dyn Adapt>(ir).is_some_and(|callee| callee.is_requested(ir, call))
        };
        let is_refused = |threshold| threshold == 0 || (percent > threshold && !is_requested());
        if self.options.threshold.is_some_and(is_refused) {
            return false;
        }
        if candidate.size > self.options.small_size && !(is_deferred && is_last) {
            if candidate.size > self.budget {
                return false;
            }
            self.budget -= candidate.size;
        }

        self.count_uses(ir, [call], -1);
        self.inlined_count += 1;
        // The call goes, and so does the return of a body with one block.
        let gone = if candidate.body.region.blocks(ir).nth(1).is_none() { 2 } else { 1 };
        self.caller_op_count = (self.caller_op_count + candidate.op_count).saturating_sub(gone);
        let inlined = if is_last {
            self.candidates.swap_remove(function);
            if let Some(site) = site {
                self.record_sites(ir, candidate.body.region, site);
            }
            let moved = candidate.body.move_to(ir, call);
            self.find_calls(ir, moved.iter().copied(), calls);
            moved
        } else {
            let copies = candidate.body.copy_to(ir, call);
            self.count_uses(ir, copies.iter().flat_map(|op| op.walk(ir)), 1);
            copies
        };
        if allocates && let Some(site) = site {
            site.hoist_allocations(ir, &inlined);
        }
        true
    }
}
