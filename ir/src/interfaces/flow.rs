//! Control flow and data flow: between the regions of an op, and between blocks.

use std::ops::{Range, RangeBounds};

use crate::collections::bounds::clamp;
use crate::read::region::Exits;
use crate::{Attr, DeclaredOp, Ir, Op, Region, Traits, Type, Values};

/// One end of an [`Edge`].
#[doc(alias = "RegionBranchPoint")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// The op itself: its operands at the start of an edge, and its results at the end.
    Op,
    /// A region of the op: the operands of its exits at the start, its arguments at the end.
    Region(Region),
    /// The body of the function that a symbol reference names. Its values are those of a region.
    Function(Attr),
}

/// Which values an [`Edge`] takes from its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Carries {
    /// Operands of the op, or of the region's exit.
    Operands,
    /// The arguments that the region was entered with.
    Arguments,
}

/// A step that control can take in an op with regions, and the values that go along.
///
/// By default, all the operands at its start become all the values at its end, pairwise. Several
/// edges may join the same two places, to carry several ranges. An edge from a region starts at
/// every exit of the region, unless [`from_terminator`](Self::from_terminator) restricts it.
///
/// ```
/// use regionir::dialects::{self, scf};
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%c: i1, %x: i32, %y: i32) {
///        %z = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
///        return
///      }",
/// )?;
/// let if_op = module.walk_of::<scf::IfOp>(&ir).next().unwrap();
///
/// // What may become the result?
/// let edges = if_op.interface::<dyn RegionFlow>(&ir).unwrap().edges(&ir);
/// let sources: Vec<Value> = (edges.iter().filter(|edge| edge.to == Place::Op))
///     .flat_map(|edge| edge.source_values(&ir, *if_op))
///     .flat_map(|(_, values)| values)
///     .collect();
/// assert_eq!(sources, if_op.parent_block(&ir).unwrap().arguments(&ir).slice(1..).to_vec());
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "RegionSuccessor")]
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Edge {
    /// Where the edge starts.
    pub from: Place,
    /// Where the edge ends.
    pub to: Place,
    /// Which values the edge takes.
    pub carries: Carries,
    /// The positions of the source values. The range may reach past the end.
    pub sources: Range<usize>,
    /// The positions of the target arguments or results. The range may reach past the end.
    pub targets: Range<usize>,
    /// Whether transforms must not remove the values at either end.
    pub is_pinned: bool,
    /// Whether the verifier compares the numbers and types of the values at the two ends.
    pub is_checked: bool,
    /// The names of the terminators at which the edge starts. If empty, it starts at every exit.
    pub terminators: Vec<&'static str>,
}

impl Edge {
    /// An edge between any two places.
    #[inline]
    pub fn new(from: Place, to: Place) -> Self {
        Self {
            from,
            to,
            carries: Carries::Operands,
            sources: 0..usize::MAX,
            targets: 0..usize::MAX,
            is_pinned: false,
            is_checked: true,
            terminators: Vec::new(),
        }
    }

    /// From the op's operands to the arguments of `region`.
    #[inline]
    pub fn enter(region: Region) -> Self {
        Self::new(Place::Op, Place::Region(region))
    }

    /// From the exits of `from` to the arguments of `to`.
    #[inline]
    pub fn between(from: Region, to: Region) -> Self {
        Self::new(Place::Region(from), Place::Region(to))
    }

    /// From the exits of `region` to the op's results.
    #[inline]
    pub fn exit(region: Region) -> Self {
        Self::new(Place::Region(region), Place::Op)
    }

    /// From the op's operands to its results, with no region run.
    #[inline]
    pub fn skip() -> Self {
        Self::new(Place::Op, Place::Op)
    }

    /// Carries only the operands in `range`.
    pub fn operands(self, range: impl RangeBounds<usize>) -> Self {
        Self { carries: Carries::Operands, sources: clamp(range, usize::MAX), ..self }
    }

    /// Carries the region's own arguments in `range`, instead of the operands of its exits.
    pub fn arguments(self, range: impl RangeBounds<usize>) -> Self {
        Self { carries: Carries::Arguments, sources: clamp(range, usize::MAX), ..self }
    }

    /// Feeds only the arguments or results in `range`. The op itself defines the others, such as a
    /// loop's induction variable.
    pub fn targets(self, range: impl RangeBounds<usize>) -> Self {
        Self { targets: clamp(range, usize::MAX), ..self }
    }

    /// Carries no values, only control.
    #[inline]
    pub fn without_values(self) -> Self {
        Self { sources: 0..0, targets: 0..0, ..self }
    }

    /// Lets values flow, but keeps transforms from removing the values at either end.
    pub fn pinned(self) -> Self {
        Self { is_pinned: true, ..self }
    }

    /// Keeps the verifier from comparing the two ends. If the ends differ, transforms leave them
    /// alone.
    pub fn unchecked(self) -> Self {
        Self { is_checked: false, ..self }
    }

    /// Restricts the edge to the exits that are a `T`. Each further call adds another terminator.
    ///
    /// The terminators of one region can then go to different places, with different types:
    ///
    /// - An exit takes the edges that name it, and the edges of its region that are not restricted.
    /// - If a region has a restricted edge, the verifier rejects an exit that takes no edge, unless
    ///   the exit is `no_return`.
    /// - If the region has no `T`, the edge is never taken. Its targets still gain and lose slots.
    /// - A terminator leaves only the region that it ends, so the verifier rejects a `break` in a
    ///   nested `if`. `T` must declare its `parent` ops, and a nested op whose region ends in a `T`
    ///   must name `T` too, in an edge or with `ends_in`.
    ///
    /// ```
    /// use regionir::prelude::*;
    ///
    /// /// Leaves the loop.
    /// #[op("toy.break", pure, terminator, parent(LoopOp))]
    /// pub struct BreakOp { values: Vec<Operand> }
    ///
    /// /// Starts the next iteration.
    /// #[op("toy.continue", pure, terminator, parent(LoopOp))]
    /// pub struct ContinueOp { values: Vec<Operand> }
    ///
    /// /// Runs its body until a `toy.break`.
    /// #[op("toy.loop", recursive_effects, implements(RegionFlow))]
    /// pub struct LoopOp { inits: Vec<Operand>, results: Vec<OpResult>, body: Region }
    ///
    /// impl RegionFlow for LoopOp {
    ///     fn edges(&self, ir: &Ir) -> Vec<Edge> {
    ///         let body = self.body(ir);
    ///         vec![
    ///             Edge::enter(body),
    ///             Edge::between(body, body).from_terminator::<ContinueOp>(),
    ///             Edge::exit(body).from_terminator::<BreakOp>(),
    ///         ]
    ///     }
    /// }
    /// # fn main() {}
    /// ```
    ///
    /// # Panics
    ///
    /// If the edge does not start in a region.
    #[track_caller]
    pub fn from_terminator<T: DeclaredOp>(self) -> Self {
        self.from_terminator_named(T::NAME)
    }

    /// Like [`from_terminator`](Self::from_terminator), but by name.
    ///
    /// # Panics
    ///
    /// If the edge does not start in a region.
    #[track_caller]
    pub fn from_terminator_named(mut self, name: &'static str) -> Self {
        assert!(
            matches!(self.from, Place::Region(_)),
            "only an edge from a region can be restricted to the terminator '{name}'"
        );
        self.terminators.push(name);
        self
    }

    /// Whether this edge starts only at [certain terminators](Self::from_terminator).
    #[inline]
    pub fn is_restricted(&self) -> bool {
        !self.terminators.is_empty()
    }

    /// Whether this edge applies to `exit`, which ends a block of its source region: the edge is
    /// not restricted, or it names `exit`.
    #[inline]
    pub fn applies_to(&self, ir: &Ir, exit: Op) -> bool {
        is_among(ir, exit, &self.terminators)
    }

    /// Whether this edge is restricted to terminators that its region does not have. It takes time
    /// linear in the blocks of the region.
    pub fn is_never_taken(&self, ir: &Ir) -> bool {
        let Place::Region(region) = self.from else { return false };
        let takes_edge = |exit: Op| self.applies_to(ir, exit) && !exit.has(ir, Traits::NO_RETURN);
        self.is_restricted() && !region.exits(ir).any(takes_edge)
    }

    /// Whether this edge is [`without_values`](Self::without_values).
    #[inline]
    pub fn is_control_only(&self) -> bool {
        self.sources == (0..0) && self.targets == (0..0)
    }

    /// The values that this edge feeds in `op`. There are none if it ends in a function.
    pub fn target_values<'a>(&self, ir: &'a Ir, op: Op) -> Values<'a> {
        match self.to {
            Place::Op => op.results(ir).slice(self.targets.clone()),
            Place::Region(region) => region.arguments(ir).slice(self.targets.clone()),
            Place::Function(_) => Values::from(&[][..]),
        }
    }

    /// Each op at which this edge starts, with the values that the edge takes there. That is `op`
    /// itself, or each exit of the source region that the edge [applies to](Self::applies_to) and
    /// that is not `no_return`. Yields nothing if the edge starts in a function.
    ///
    /// An exit may be an undeclared op, which might not forward its operands.
    pub fn source_values<'a>(
        &self,
        ir: &'a Ir,
        op: Op,
    ) -> impl Iterator<Item = (Op, Values<'a>)> + use<'a> {
        let region = match self.from {
            Place::Region(region) => Some(region),
            _ => None,
        };
        let mut own = (self.from == Place::Op).then_some(op);
        let mut exits = Exits { ir, block: region.and_then(|region| region.entry(ir)) };
        let carries = self.carries;
        let range = self.sources.clone();
        let terminators = self.terminators.clone();
        std::iter::from_fn(move || {
            let source = match own.take() {
                Some(op) => op,
                None => exits.find(|&exit| {
                    !exit.has(ir, Traits::NO_RETURN) && is_among(ir, exit, &terminators)
                })?,
            };
            let values = match (carries, region) {
                (Carries::Arguments, Some(region)) => region.arguments(ir),
                _ => source.operands(ir),
            };
            Some((source, values.slice(range.clone())))
        })
    }
}

/// Whether `exit` is one of `terminators`. An empty list stands for all terminators.
fn is_among(ir: &Ir, exit: Op, terminators: &[&str]) -> bool {
    terminators.is_empty() || terminators.contains(&exit.name(ir))
}

/// An op that describes how control and values flow through its regions.
///
/// The verifier compares the types along each edge. Positions that edges tie together form a
/// *slot*, which transforms remove or add as a whole. For example, one `iter_args` value of
/// `scf.for` is a slot: an operand, a block argument, a yielded operand and a result. An operand
/// that no edge carries, such as a loop's bound, is used by the op itself.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::prune;
///
/// /// Runs its region once, on its operands.
/// #[op("toy.scope", recursive_effects, implements(RegionFlow))]
/// pub struct ScopeOp { inputs: Vec<Operand>, results: Vec<OpResult>, body: Region }
///
/// impl RegionFlow for ScopeOp {
///     fn edges(&self, ir: &Ir) -> Vec<Edge> {
///         vec![Edge::enter(self.body(ir)), Edge::exit(self.body(ir))]
///     }
/// }
///
/// /// Ends a region.
/// #[op("toy.yield", pure, terminator)]
/// pub struct YieldOp { values: Vec<Operand> }
///
/// let toy = Dialect::new("toy").op::<ScopeOp>().op::<YieldOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse(
///     r#"%x = arith.constant 1 : i32
///        %unused = "toy.scope"(%x) ({
///        ^entry(%y: i32):
///          "toy.yield"(%y) : (i32) -> ()
///        }) : (i32) -> i32"#,
/// )?;
/// let scope = module.walk_of::<ScopeOp>(&ir).next().unwrap();
/// prune::dead_results(&mut ir, scope);
/// assert!(scope.inputs(&ir).is_empty() && scope.results(&ir).is_empty());
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "RegionBranchOpInterface")]
pub trait RegionFlow {
    /// Every step that control can take. It is only called on an op that matches its schema.
    #[doc(alias = "getSuccessorRegions")]
    fn edges(&self, ir: &Ir) -> Vec<Edge>;

    /// Whether a value of type `from` may become one of type `to`.
    #[doc(alias = "areTypesCompatible")]
    fn are_compatible(&self, _: &Ir, from: Type, to: Type) -> bool {
        from == to
    }

    /// Where control goes from `from`, if that is certain. `operands` has the known constants among
    /// the operands of the op or, if `from` is a region, of the region's exit.
    ///
    /// In a region with [restricted](Edge::from_terminator) edges, it is only asked about an exit
    /// whose edges lead to several places.
    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        let _ = (ir, from, operands);
        None
    }

    /// Like [`next`](Self::next) from the region that `exit` ends, which it calls by default.
    /// Implement it if the answer depends on which terminator `exit` is.
    fn next_from_exit(&self, ir: &Ir, exit: Op, operands: &[Option<Attr>]) -> Option<Place> {
        self.next(ir, Place::Region(exit.parent_region(ir)?), operands)
    }
}

impl dyn RegionFlow + '_ {
    /// Where control goes from `exit`, if that is certain. `edges` must include all the edges from
    /// the region of `exit`, and `operands` has the known constants among its operands.
    ///
    /// If the region has [restricted](Edge::from_terminator) edges, and those of `exit` all lead to
    /// one place, that is the answer. Otherwise [`next_from_exit`](RegionFlow::next_from_exit)
    /// decides. With restricted edges, it can only choose a place that an edge of `exit` leads to.
    pub fn place_after<'e>(
        &self,
        ir: &Ir,
        exit: Op,
        edges: impl Iterator<Item = &'e Edge> + Clone,
        operands: &[Option<Attr>],
    ) -> Option<Place> {
        let from = Place::Region(exit.parent_region(ir)?);
        let outgoing = edges.filter(|edge| edge.from == from);
        if !outgoing.clone().any(Edge::is_restricted) {
            return self.next_from_exit(ir, exit, operands);
        }
        let mut places = outgoing.filter(|edge| edge.applies_to(ir, exit)).map(|edge| edge.to);
        let first = places.clone().next()?;
        if places.clone().all(|place| place == first) {
            return Some(first);
        }
        let next = self.next_from_exit(ir, exit, operands)?;
        places.find(|&place| place == next)
    }
}

/// An op that may run some of its regions many times.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
/// use regionir::transforms::hoist;
///
/// /// Runs its region a thousand times.
/// #[op("toy.repeat", no_terminator, recursive_effects, implements(Loop),
///      format = "$body attr-dict")]
/// pub struct RepeatOp { #[blocks(1)] body: Region }
///
/// impl Loop for RepeatOp {
///     fn loop_regions(&self, ir: &Ir) -> Vec<Region> {
///         vec![self.body(ir)]
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<RepeatOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse(
///     "func.func @f(%x: f32) { toy.repeat { %y = arith.negf %x : f32 }  return }",
/// )?;
/// hoist::invariant_ops(&mut ir, module);
/// let negate = module.walk_of::<arith::NegFOp>(&ir).next().unwrap();
/// assert_eq!(negate.parent_of::<RepeatOp>(&ir), None);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "LoopLikeOpInterface")]
pub trait Loop {
    /// The regions out of which invariant work may move, to just before the op.
    #[doc(alias = "getLoopRegions")]
    fn loop_regions(&self, ir: &Ir) -> Vec<Region>;

    /// Whether each iteration is known to end before the next starts, so that the iterations may
    /// share scratch memory.
    fn is_sequential(&self, _: &Ir) -> bool {
        false
    }
}

/// A terminator that passes operands to the arguments of its successors.
///
/// ```
/// use std::ops::Range;
///
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// /// Goes to a block.
/// #[op("toy.goto", pure, terminator, implements(Branch))]
/// pub struct GotoOp { arguments: Vec<Operand>, target: Successor }
///
/// impl Branch for GotoOp {
///     fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
///         vec![0..self.arguments(ir).len()]
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<GotoOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let text = r#"func.func @f(%x: i32) { "toy.goto"(%x)[^end] : (i32) -> ()
///               ^end(%y: i32): return }"#;
/// assert!(ir.parse(text).is_ok());
/// assert!(ir.parse(text.replace("%y: i32", "%y: f32")).is_err());
/// ```
#[doc(alias = "BranchOpInterface")]
pub trait Branch {
    /// For each successor, the positions of the operands that it gets.
    #[doc(alias = "getSuccessorOperands")]
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>>;

    /// Which successor is taken, if that is certain, given the value of each known operand.
    #[doc(alias = "getSuccessorForOperands")]
    fn taken(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<usize> {
        let _ = (ir, operands);
        None
    }
}
