//! Moving work into the conditional regions that need it.
//!
//! ```
//! use regionir::dialects::{self, arith, scf};
//! use regionir::prelude::*;
//! use regionir::transforms::sink;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%c: i1, %x: f32) -> f32 {
//!        %minus = arith.negf %x : f32
//!        %y = scf.if %c -> f32 { scf.yield %minus : f32 } else { scf.yield %x : f32 }
//!        return %y : f32
//!      }",
//! )?;
//! assert!(sink::into_branches(&mut ir, module));
//! let negate = module.walk_of::<arith::NegFOp>(&ir).next().unwrap();
//! assert!(negate.parent_of::<scf::IfOp>(&ir).is_some());
//! # Ok::<(), Diagnostic>(())
//! ```

use hashbrown::{HashMap, HashSet};
use regionir_ir::interfaces::{Loop, Place, RegionFlow};
use regionir_ir::{DominatorTree, InsertionPoint, Ir, Op, Region, Traits};

use crate::fold::KeepsConstants;
use crate::pass_manager::{self, Pass};
use crate::purity::{Purity, is_structural};

/// Moves each op within `root` that has no effects and always ends into a region that may not run,
/// if all its uses are there. Returns whether any moved.
///
/// Of the regions round all its uses, an op goes to the outermost in which it runs least often,
/// counting one for each loop round it and minus one for each condition. So it enters a loop only
/// if more conditions than loops then guard it. It never enters an op that does not say how control
/// flows, or that [keeps its constants](KeepsConstants).
///
/// Each op moves at most once, and each use costs the logarithm of the nesting depth.
#[doc(alias = "controlFlowSink")]
pub fn into_branches(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    let mut tree = Tree::default();
    let mut purity = Purity::default();
    // Uses come before their definitions, and an op is placed before the ops within it.
    let mut pending = Vec::new();
    tree.add_regions(ir, root, None, &mut pending);
    while let Some((op, mut node)) = pending.pop() {
        if let Some(target) = tree.best_place(ir, op, node)
            && let Some(entry) = tree.nodes[target].region.entry(ir)
            && !is_structural(ir, op)
            && purity.only_computes(ir, op)
        {
            ir.move_op(op, InsertionPoint::Start(entry));
            node = target;
        }
        tree.add_regions(ir, op, Some(node), &mut pending);
    }
    ir.revision() != revision
}

/// The pass `control-flow-sink`.
#[doc(alias = "createControlFlowSinkPass")]
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "control-flow-sink",
        "Move ops into the conditional regions that use them",
        |ir, op, _| {
            into_branches(ir, op);
            Ok(())
        },
    )
}

/// The weight of a region that nothing may enter. No nest has enough conditions to make up for it.
const CLOSED: i64 = 1 << 31;

/// The steps that control can take in an op, by where they start.
struct Steps {
    next: HashMap<Place, Vec<Place>>,
    entered: HashSet<Place>,
    /// The ways through the op that run at most one region. They spare a switch a search a case.
    shortcuts: Vec<Place>,
}

impl Steps {
    fn new(ir: &Ir, op: Op) -> Self {
        let edges =
            op.interface::<dyn RegionFlow>(ir).map(|flow| flow.edges(ir)).unwrap_or_default();
        let mut next: HashMap<Place, Vec<Place>> = HashMap::new();
        edges.iter().for_each(|edge| next.entry(edge.from).or_default().push(edge.to));
        let leaves = |place: &Place| {
            *place == Place::Op || next.get(place).is_some_and(|to| to.contains(&Place::Op))
        };
        let shortcuts =
            next.get(&Place::Op).into_iter().flatten().copied().filter(leaves).collect();
        Self { entered: edges.iter().map(|edge| edge.to).collect(), next, shortcuts }
    }

    /// How much more often `region` runs than `op`, which holds it.
    fn weight(&self, ir: &Ir, op: Op, region: Region) -> i64 {
        let place = Place::Region(region);
        if op.has(ir, Traits::GRAPH_REGIONS) || op.interface::<dyn KeepsConstants>(ir).is_some() {
            CLOSED
        } else if op
            .interface::<dyn Loop>(ir)
            .is_some_and(|op| op.loop_regions(ir).contains(&region))
        {
            1
        } else if !self.entered.contains(&place) {
            CLOSED
        } else if self.leads_back(place, Place::Op) {
            1
        } else {
            -i64::from(
                self.shortcuts.iter().any(|&it| it != place) || self.leads_back(Place::Op, place),
            )
        }
    }

    /// Whether control can go from `start` back to it without passing `avoided`.
    fn leads_back(&self, start: Place, avoided: Place) -> bool {
        let mut pending = vec![start];
        let mut reached = HashSet::<_>::from_iter([avoided]);
        while let Some(from) = pending.pop() {
            pending.extend(
                self.next.get(&from).into_iter().flatten().filter(|&&to| reached.insert(to)),
            );
        }
        reached.contains(&start)
    }
}

/// A region, in a tree with Myers's skew-binary jumps, which reach any ancestor in O(log n) steps.
struct Node {
    region: Region,
    depth: usize,
    parent: usize,
    jump: usize,
    /// The sum of the weights from the root to here.
    weight: i64,
    /// The best node from this one up to, but without, `jump`.
    best: usize,
}

#[derive(Default)]
struct Tree {
    nodes: Vec<Node>,
    by_region: HashMap<Region, usize>,
}

impl Tree {
    /// Adds the regions of `op`, which is in `parent`, and queues their reachable ops.
    fn add_regions(
        &mut self,
        ir: &Ir,
        op: Op,
        parent: Option<usize>,
        pending: &mut Vec<(Op, usize)>,
    ) {
        if op.regions(ir).len() == 0 {
            return;
        }
        let steps = Steps::new(ir, op);
        for region in op.regions(ir) {
            let node = self.add(region, parent, steps.weight(ir, op, region));
            let blocks = region
                .only_block(ir)
                .map_or_else(|| DominatorTree::new(ir, region).pre_order(), |it| vec![it]);
            pending.extend(blocks.into_iter().flat_map(|block| block.ops(ir)).map(|op| (op, node)));
        }
    }

    fn add(&mut self, region: Region, parent: Option<usize>, weight: i64) -> usize {
        let index = self.nodes.len();
        self.nodes.push(Node {
            region,
            depth: 0,
            parent: index,
            jump: index,
            weight: 0,
            best: index,
        });
        self.by_region.insert(region, index);
        let Some(parent) = parent else { return index };
        let above = &self.nodes[parent];
        let far = &self.nodes[self.nodes[parent].jump];
        let depth = above.depth + 1;
        let weight = above.weight + weight;
        let is_long =
            above.depth > 0 && above.depth - far.depth == far.depth - self.nodes[far.jump].depth;
        let (jump, rival) =
            if is_long { (far.jump, self.better(above.best, far.best)) } else { (parent, index) };
        self.nodes[index] = Node { region, depth, parent, jump, weight, best: index };
        self.nodes[index].best = self.better(index, rival);
        index
    }

    fn better(&self, a: usize, b: usize) -> usize {
        std::cmp::min_by_key(a, b, |&node| (self.nodes[node].weight, self.nodes[node].depth))
    }

    /// The ancestor of `node` at `depth`, and the best node from there down to `node`.
    fn climb(&self, mut node: usize, depth: usize) -> (usize, usize) {
        let mut best = node;
        while self.nodes[node].depth > depth {
            let here = &self.nodes[node];
            let (next, passed) = if self.nodes[here.jump].depth >= depth {
                (here.jump, here.best)
            } else {
                (here.parent, node)
            };
            (node, best) = (next, self.better(best, passed));
        }
        (node, self.better(best, node))
    }

    fn common_ancestor(&self, a: usize, b: usize) -> usize {
        let depth = self.nodes[a].depth.min(self.nodes[b].depth);
        let mut a = self.climb(a, depth).0;
        let mut b = self.climb(b, depth).0;
        while a != b && self.nodes[a].depth > 0 {
            let x = &self.nodes[a];
            let y = &self.nodes[b];
            (a, b) = if x.jump == y.jump { (x.parent, y.parent) } else { (x.jump, y.jump) };
        }
        a
    }

    /// Where `op` should go, if that is not `home`, where it is.
    fn best_place(&self, ir: &Ir, op: Op, home: usize) -> Option<usize> {
        let region = self.nodes[home].region;
        let mut common = None;
        for user in op.results(ir).flat_map(|result| result.users(ir)) {
            let node = *self.by_region.get(&user.parent_region(ir).filter(|&it| it != region)?)?;
            common = Some(common.map_or(node, |common| self.common_ancestor(common, node)));
        }
        let (top, best) = self.climb(common?, self.nodes[home].depth);
        (top == home && best != home && !region.is_graph(ir)).then_some(best)
    }
}
