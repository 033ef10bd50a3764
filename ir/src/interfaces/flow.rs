//! Control flow and data flow: between the regions of an op, and between blocks.

use std::ops::{Range, RangeBounds};

use crate::collections::bounds::clamp;
use crate::read::region::exits_from;
use crate::{Attr, Ir, Op, Region, Traits, Type, Values};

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
/// edges may join the same two places, to carry several ranges.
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

    /// Whether this edge is [`without_values`](Self::without_values).
    #[inline]
    pub fn is_control_only(&self) -> bool {
        self.sources == (0..0) && self.targets == (0..0)
    }

    /// The values that this edge feeds in `op`. There are none if it ends in a function.
    #[inline]
    pub fn target_values<'a>(&self, ir: &'a Ir, op: Op) -> Values<'a> {
        match self.to {
            Place::Op => op.results(ir).slice(self.targets.clone()),
            Place::Region(region) => region.arguments(ir).slice(self.targets.clone()),
            Place::Function(_) => Values::from(&[][..]),
        }
    }

    /// Each op at which this edge starts, with the values that the edge takes there. That is `op`
    /// itself, or each exit of the source region that is not `no_return`. Yields nothing if the
    /// edge starts in a function.
    ///
    /// An exit may be an undeclared op, which might not forward its operands.
    #[inline]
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
        let mut exits = exits_from(ir, region.and_then(|region| region.entry(ir)));
        let carries = self.carries;
        let range = self.sources.clone();
        std::iter::from_fn(move || {
            let source = match own.take() {
                Some(op) => op,
                None => exits.find(|exit| !exit.has(ir, Traits::NO_RETURN))?,
            };
            let values = match (carries, region) {
                (Carries::Arguments, Some(region)) => region.arguments(ir),
                _ => source.operands(ir),
            };
            Some((source, values.slice(range.clone())))
        })
    }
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
    fn next(&self, ir: &Ir, from: Place, operands: &[Option<Attr>]) -> Option<Place> {
        let _ = (ir, from, operands);
        None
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
