//! The natural loops of a control-flow graph.

use std::ops::Range;

use regionir_ir::__private::sort_by_key;
use regionir_ir::{Block, DominatorTree, HandleSet, Ir, Region};

/// The natural loops among the blocks of one region, as they were when it was made.
///
/// A *back edge* is a branch from a block, the *latch*, to a block that dominates it, the *header*.
/// The loop of a header has the blocks that reach one of its latches without passing through the
/// header. Two loops are disjoint, or one is nested in the other. An irreducible cycle, which has
/// several entries, is not a loop. An unreachable block is in no loop.
///
/// Making it takes O(edges × log blocks).
///
/// ```
/// use regionir::dialects::{self, func};
/// use regionir::prelude::*;
/// use regionir::transforms::analysis::NaturalLoops;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%c: i1) {
///        cf.br ^test
///      ^test:
///        cf.cond_br %c, ^step, ^end
///      ^step:
///        cf.br ^test
///      ^end:
///        return
///      }",
/// )?;
/// let body = module.walk_of::<func::FuncOp>(&ir).next().unwrap().body(&ir);
/// let [_, test, step, end] = body.blocks(&ir).collect::<Vec<_>>()[..] else { panic!() };
/// let loops = NaturalLoops::new(&ir, body);
/// let found = loops.innermost(step).unwrap();
/// assert_eq!(found.header(), test);
/// assert_eq!(found.latches(), [step]);
/// assert_eq!(found.exits(&ir).collect::<Vec<_>>(), [(test, end)]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "LoopInfo", alias = "CFGLoopInfo")]
#[derive(Clone, Debug)]
pub struct NaturalLoops {
    dominators: DominatorTree,
    /// The reachable blocks, in reverse post-order. A block's index here is its *number*.
    numbers: HandleSet<Block>,
    /// For each number, the block's index in `blocks`.
    positions: Vec<usize>,
    /// For each number, the innermost loop of the block.
    innermost: Vec<Option<usize>>,
    blocks: Vec<Block>,
    /// Each loop comes before the loops that enclose it.
    loops: Vec<LoopData>,
}

#[derive(Clone, Debug)]
struct LoopData {
    header: Block,
    latches: Vec<Block>,
    parent: Option<usize>,
    depth: usize,
    /// The loop's part of [`NaturalLoops::blocks`].
    span: Range<usize>,
}

/// One of the [`NaturalLoops`].
#[derive(Clone, Copy, Debug)]
pub struct NaturalLoop<'a> {
    all: &'a NaturalLoops,
    data: &'a LoopData,
}

impl NaturalLoops {
    /// Finds the loops of `region`. It does not look into nested regions.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let numbers = reverse_post_order(ir, region);
        let mut loops = Self {
            dominators: DominatorTree::new(ir, region),
            positions: Vec::with_capacity(numbers.len()),
            innermost: vec![None; numbers.len()],
            blocks: numbers.to_vec(),
            loops: Vec::new(),
            numbers,
        };
        loops.find_loops(ir);
        loops.order_blocks();
        loops
    }

    /// All the loops, each before those that are nested in it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = NaturalLoop<'_>> {
        self.loops.iter().rev().map(|data| NaturalLoop { all: self, data })
    }

    /// The innermost loop that contains `block`.
    #[doc(alias = "getLoopFor")]
    pub fn innermost(&self, block: Block) -> Option<NaturalLoop<'_>> {
        let index = self.innermost[self.numbers.index_of(block)?]?;
        Some(NaturalLoop { all: self, data: &self.loops[index] })
    }

    /// The reachable blocks, ordered so that the blocks of each loop are adjacent. Only a back edge
    /// or an edge of an irreducible cycle leads to an earlier block.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The index of `block` in [`blocks`](Self::blocks), if it is reachable.
    pub fn position(&self, block: Block) -> Option<usize> {
        Some(self.positions[self.numbers.index_of(block)?])
    }

    /// The dominator tree of the region.
    pub fn dominators(&self) -> &DominatorTree {
        &self.dominators
    }

    /// Searches backwards from the latches of each header, inner headers first. The search crosses
    /// an inner loop in one step, so each edge is followed once.
    fn find_loops(&mut self, ir: &Ir) {
        // For each loop, a loop that encloses it, or itself if none is known yet.
        let mut enclosing: Vec<usize> = Vec::new();
        for (number, &header) in self.blocks.iter().enumerate().rev() {
            let is_latch = |&block: &Block| {
                self.numbers.contains(block) && self.dominators.dominates(header, block)
            };
            let mut pending: Vec<Block> = header.predecessors(ir).filter(is_latch).collect();
            if pending.is_empty() {
                continue;
            }
            sort_by_key(&mut pending, |&latch| self.numbers.index_of(latch));
            pending.dedup();

            let index = self.loops.len();
            let latches = pending.clone();
            self.loops.push(LoopData { header, latches, parent: None, depth: 1, span: 0..0 });
            enclosing.push(index);
            self.innermost[number] = Some(index);
            while let Some(block) = pending.pop() {
                let Some(number) = self.numbers.index_of(block) else { continue };
                let Some(mut inner) = self.innermost[number] else {
                    self.innermost[number] = Some(index);
                    pending.extend(block.predecessors(ir));
                    continue;
                };
                while enclosing[inner] != inner {
                    enclosing[inner] = enclosing[enclosing[inner]];
                    inner = enclosing[inner];
                }
                if inner != index {
                    enclosing[inner] = index;
                    self.loops[inner].parent = Some(index);
                    pending.extend(self.loops[inner].header.predecessors(ir));
                }
            }
        }
    }

    /// Moves the blocks of each loop up to its header, and otherwise keeps the reverse post-order.
    fn order_blocks(&mut self) {
        let whole_region = self.loops.len();
        let mut sizes = vec![0; whole_region + 1];
        for innermost in &self.innermost {
            sizes[innermost.unwrap_or(whole_region)] += 1;
        }
        for (index, data) in self.loops.iter().enumerate() {
            sizes[data.parent.unwrap_or(whole_region)] += sizes[index];
        }

        let mut next_free = vec![0; whole_region + 1];
        for (block, innermost) in self.numbers.iter().zip(&self.innermost) {
            let index = innermost.unwrap_or(whole_region);
            if self.loops.get(index).is_some_and(|data| data.header == block) {
                let parent = self.loops[index].parent;
                let start = next_free[parent.unwrap_or(whole_region)];
                next_free[parent.unwrap_or(whole_region)] += sizes[index];
                next_free[index] = start;
                self.loops[index].span = start..start + sizes[index];
                self.loops[index].depth += parent.map_or(0, |parent| self.loops[parent].depth);
            }
            self.blocks[next_free[index]] = block;
            self.positions.push(next_free[index]);
            next_free[index] += 1;
        }
    }
}

impl<'a> NaturalLoop<'a> {
    /// The block through which control enters the loop.
    pub fn header(self) -> Block {
        self.data.header
    }

    /// The blocks of the loop that branch to the header.
    pub fn latches(self) -> &'a [Block] {
        &self.data.latches
    }

    /// The blocks of the loop and of its nested loops, the header first.
    pub fn blocks(self) -> &'a [Block] {
        &self.all.blocks[self.data.span.clone()]
    }

    /// Whether `block` is in this loop or in a nested one. O(1).
    pub fn contains(self, block: Block) -> bool {
        self.all.position(block).is_some_and(|position| self.data.span.contains(&position))
    }

    /// The loop directly around this one.
    pub fn parent(self) -> Option<Self> {
        Some(Self { all: self.all, data: &self.all.loops[self.data.parent?] })
    }

    /// How many loops contain the header: 1 for an outermost loop.
    pub fn depth(self) -> usize {
        self.data.depth
    }

    /// The edges that leave the loop, each as its source and its target. It takes time linear in
    /// the edges of the loop's blocks.
    #[doc(alias = "getExitEdges")]
    pub fn exits(self, ir: &'a Ir) -> impl Iterator<Item = (Block, Block)> {
        let edges = |&source: &Block| source.successors(ir).map(move |target| (source, target));
        self.blocks().iter().flat_map(edges).filter(move |&(_, target)| !self.contains(target))
    }
}

/// The reachable blocks of `region`. Of two successors, the first comes first where it can.
fn reverse_post_order(ir: &Ir, region: Region) -> HandleSet<Block> {
    let mut seen: HandleSet<Block> = region.entry(ir).into_iter().collect();
    let mut path: Vec<_> = seen.iter().map(|entry| (entry, entry.successors(ir))).collect();
    let mut post_order = Vec::new();
    while let Some((block, successors)) = path.last_mut() {
        match successors.next_back() {
            Some(next) if seen.insert(next) => path.push((next, next.successors(ir))),
            Some(_) => {}
            None => {
                post_order.push(*block);
                path.pop();
            }
        }
    }
    post_order.into_iter().rev().collect()
}
