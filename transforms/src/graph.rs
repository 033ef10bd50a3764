//! Dataflow graphs, in which a use of a value also decides when, and whether, an op runs.
//!
//! The ops directly in a [`DataflowGraph`] are its *nodes*. A node has an *edge* from each result
//! of another node that it uses, itself or at any depth within it. A node runs once all those
//! results arrive, and not at all if one never does. So even an ignored operand is a scheduling
//! dependency.
//!
//! Every general transform therefore keeps to these rules:
//!
//! - A node is not erased, merged, moved, folded or inlined, and neither it nor the graph loses a
//!   result. Only patterns on the graph's own dialect see it.
//! - The ops within a node are transformed as anywhere else, but its only op is not erased.
//! - `sccp` does not insert a constant into a single-op node, or into a block that holds only a
//!   graph and its terminator.
//! - If a node loses an edge or all its ops, the graph [repairs](DataflowGraph::restore_edges) it.
//! - A function that holds a graph is not inlined, so graphs do not end up within nodes.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::canonicalize;
//! use regionir::transforms::graph::{DataflowGraph, LostEdge};
//!
//! /// Runs tasks in any order that their uses allow.
//! #[op("toy.tasks", no_terminator, implements(DataflowGraph), format = "$body attr-dict")]
//! pub struct TasksOp { #[blocks(1)] body: Region }
//!
//! impl DataflowGraph for TasksOp {
//!     fn restore_edges(&self, ir: &mut Ir, lost: &[LostEdge]) {
//!         // A task waits for its operands, and ignores their values.
//!         for edge in lost {
//!             ir.add_operands(edge.node, &[edge.value]);
//!         }
//!     }
//! }
//!
//! let toy = Dialect::new("toy").op::<TasksOp>();
//! let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
//! let module = ir.parse(
//!     r#"toy.tasks {
//!          %written = "t.write"() : () -> i32
//!          "t.task"() ({
//!            %unused = arith.addi %written, %written : i32
//!            "t.read"() : () -> ()
//!          }) : () -> ()
//!        }"#,
//! )?;
//! canonicalize::run(&mut ir, module);
//! let text = module.display(&ir).to_string();
//! assert!(text.contains(r#""t.task"(%0)"#) && !text.contains("arith.addi"));
//! # Ok::<(), Diagnostic>(())
//! ```

use regionir_ir::{HandleMap, HandleSet, Ir, Op, Traits, Value};

/// An op whose regions are [dataflow graphs](self).
pub trait DataflowGraph {
    /// Makes each node wait again for a value that it no longer uses. The edges are in the order of
    /// their nodes. The graph may leave out one that it knows not to matter.
    fn restore_edges(&self, ir: &mut Ir, lost: &[LostEdge]);

    /// Repairs a node that has lost all its ops but its terminator. By default it stays empty.
    fn fill_node(&self, _ir: &mut Ir, _node: Op) {}
}

/// An edge that a transform has dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LostEdge {
    /// The node that waited.
    pub node: Op,
    /// The value that the node waited for: a result of another node.
    pub value: Value,
}

/// Runs `transform`, which changes only what is within `root`, and then has each graph repair the
/// nodes that lost an edge or all their ops. `root` may hold graphs, or be within one.
///
/// The general transforms call it themselves. Call it for a pass of your own that drops uses, such
/// as by erasing an op or an operand. It walks `root` once, and again if a graph might have
/// changed.
///
/// An edge is forgotten if `transform` erases its node or its value.
pub fn preserve_edges<R>(
    ir: &mut Ir,
    root: impl Into<Op>,
    transform: impl FnOnce(&mut Ir) -> R,
) -> R {
    let edges = EdgeSnapshot::of(ir, root.into());
    let result = transform(ir);
    edges.restore(ir);
    result
}

/// Whether `op` is a [`DataflowGraph`].
pub(crate) fn is_graph(ir: &Ir, op: Op) -> bool {
    op.regions(ir).len() > 0 && op.interface::<dyn DataflowGraph>(ir).is_some()
}

/// Whether `op` is directly in a [`DataflowGraph`].
pub(crate) fn is_node(ir: &Ir, op: Op) -> bool {
    op.parent_op(ir).is_some_and(|parent| is_graph(ir, parent))
}

/// Whether `op` is a node of a graph of another dialect.
pub(crate) fn is_foreign_node(ir: &Ir, op: Op) -> bool {
    let is_foreign = |graph: Op| graph.dialect_name(ir) != op.dialect_name(ir);
    op.parent_op(ir).is_some_and(|parent| is_graph(ir, parent) && is_foreign(parent))
}

/// Whether `op` is a node, or the only op of one.
pub(crate) fn is_part_of_structure(ir: &Ir, op: Op) -> bool {
    op.parent_op(ir)
        .is_some_and(|parent| is_graph(ir, parent) || (is_alone(ir, op) && is_node(ir, parent)))
}

/// Whether a constant for `value` would share a block with an op that must stay alone in it: a
/// graph, or the only op of a node.
pub(crate) fn has_no_room_for_constant(ir: &Ir, value: Value) -> bool {
    let Some(first) = value.parent_block(ir).and_then(|block| block.first_op(ir)) else {
        return false;
    };
    if !is_alone(ir, first) {
        return false;
    }
    // The constant may take the place of a node's only op.
    let dies_with_value = || first.results(ir).eq([value]) && first.is_removable(ir);
    is_graph(ir, first) || (is_part_of_structure(ir, first) && !dies_with_value())
}

/// Whether `op` shares its block with nothing but a terminator.
fn is_alone(ir: &Ir, op: Op) -> bool {
    op.prev_op(ir).is_none() && op.next_op(ir).is_none_or(|next| next.has(ir, Traits::TERMINATOR))
}

/// The scheduling edges of dataflow graphs before a transform, kept to restore any that it drops.
pub(crate) struct EdgeSnapshot {
    nodes: Vec<Watched>,
    revision: u64,
}

/// A node, with the values that it waited for.
struct Watched {
    node: Op,
    /// The node, or the op within it that is being transformed.
    scope: Op,
    values: HandleSet<Value>,
    was_empty: bool,
}

impl EdgeSnapshot {
    pub(crate) fn of(ir: &Ir, root: Op) -> Self {
        let watch = |node, scope| Watched {
            node,
            scope,
            values: edge_values(ir, node, scope),
            was_empty: is_empty(ir, node),
        };
        let enclosing = [root].into_iter().chain(root.ancestors(ir)).filter(|&op| is_node(ir, op));
        let mut nodes: Vec<Watched> = enclosing.map(|node| watch(node, root)).collect();
        for graph in root.walk(ir).filter(|&op| is_graph(ir, op)) {
            let own = graph.regions(ir).flat_map(|region| region.ops(ir));
            nodes.extend(own.map(|node| watch(node, node)));
        }
        Self { nodes, revision: ir.revision() }
    }

    /// Whether the transformed op neither holds a node nor is in one.
    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Has each graph repair the nodes that have lost an edge or all their ops.
    pub(crate) fn restore(self, ir: &mut Ir) {
        if ir.revision() == self.revision {
            return;
        }
        let mut lost = HandleMap::<Op, Vec<LostEdge>>::new();
        for watched in self.nodes {
            let node = watched.node;
            if !ir.contains(node) {
                continue;
            }
            let Some(graph) = node.parent_op(ir).filter(|&graph| is_graph(ir, graph)) else {
                continue;
            };
            for value in watched.lost_values(ir) {
                lost.get_or_insert_with(graph, Vec::new).push(LostEdge { node, value });
            }
            if !watched.was_empty && is_empty(ir, node) {
                as_graph(ir, graph).fill_node(ir, node);
            }
        }
        for (graph, edges) in lost {
            as_graph(ir, graph).restore_edges(ir, &edges);
        }
    }
}

impl Watched {
    fn lost_values(&self, ir: &Ir) -> Vec<Value> {
        let region = self.node.parent_region(ir);
        let is_available = |&value: &Value| ir.contains(value) && value.parent_region(ir) == region;
        let mut lost: Vec<Value> = self.values.iter().filter(is_available).collect();
        // Search the scope first: it can be far smaller than the node, and usually still has every
        // edge.
        for scope in [self.scope, self.node] {
            if !lost.is_empty() && ir.contains(scope) {
                let kept = edge_values(ir, self.node, scope);
                lost.retain(|&value| !kept.contains(value));
            }
        }
        lost
    }
}

fn as_graph(ir: &Ir, op: Op) -> Box<dyn DataflowGraph> {
    op.interface(ir).expect("the op is a graph")
}

/// The results of the siblings of `node` that `scope` and the ops within it use.
fn edge_values(ir: &Ir, node: Op, scope: Op) -> HandleSet<Value> {
    let region = node.parent_region(ir);
    let is_edge =
        |value: &Value| value.defining_op(ir).is_some_and(|op| op.parent_region(ir) == region);
    scope.walk(ir).flat_map(|op| op.operands(ir)).filter(is_edge).collect()
}

fn is_empty(ir: &Ir, node: Op) -> bool {
    node.regions(ir).flat_map(|region| region.ops(ir)).all(|op| op.has(ir, Traits::TERMINATOR))
}
