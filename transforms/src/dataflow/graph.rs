//! The states of values, and what depends on each.

use regionir_ir::{HandleMap, Value};
use smallvec::SmallVec;

use super::lattice::Lattice;

/// The number of something that has a state: a value, or a result of a function, in which the
/// values that its exits return are joined.
pub(super) type Node = u32;

/// Something to update when a node's state changes.
#[derive(Clone, Copy)]
pub(super) enum Listener {
    /// Another node, whose state must cover this one's.
    Node(Node),
    /// The number of an op to visit again.
    Task(u32),
}

/// An item of a node's linked list of listeners.
#[derive(Clone, Copy)]
struct ListItem {
    listener: Listener,
    next: u32,
}

/// The index that ends a linked list.
const END: u32 = u32::MAX;

/// The nodes, with their states and listeners.
pub(super) struct Graph<S> {
    pub(super) nodes: HandleMap<Value, Node>,
    pub(super) states: Vec<Option<S>>,
    /// For each node, the index in `items` at which its list starts.
    heads: Vec<u32>,
    items: Vec<ListItem>,
}

impl<S: Lattice> Graph<S> {
    pub(super) fn new() -> Self {
        Self { nodes: HandleMap::new(), states: Vec::new(), heads: Vec::new(), items: Vec::new() }
    }

    /// The same nodes, each with the state `initial`, and with the links between them reversed.
    pub(super) fn reversed<T: Lattice>(mut self, initial: T) -> Graph<T> {
        let count = self.states.len();
        let mut reversed = Graph {
            nodes: std::mem::take(&mut self.nodes),
            states: vec![Some(initial); count],
            heads: vec![END; count],
            items: Vec::new(),
        };
        for source in 0..count as Node {
            for listener in self.listeners(source) {
                if let Listener::Node(target) = listener {
                    reversed.listen(target, Listener::Node(source));
                }
            }
        }
        reversed
    }

    /// Adds a node that stands for no value.
    pub(super) fn add_node(&mut self) -> Node {
        self.states.push(None);
        self.heads.push(END);
        self.states.len() as Node - 1
    }

    /// The node of `value`, which is added if it is new.
    pub(super) fn node(&mut self, value: Value) -> Node {
        let next = self.states.len() as Node;
        let node = *self.nodes.get_or_insert_with(value, || next);
        if node == next { self.add_node() } else { node }
    }

    pub(super) fn state(&self, node: Node) -> Option<&S> {
        self.states[node as usize].as_ref()
    }

    pub(super) fn listen(&mut self, node: Node, listener: Listener) {
        let head = &mut self.heads[node as usize];
        self.items.push(ListItem { listener, next: *head });
        *head = self.items.len() as u32 - 1;
    }

    fn listeners(&self, node: Node) -> impl Iterator<Item = Listener> {
        let item_at = |index: u32| self.items.get(index as usize);
        let first = item_at(self.heads[node as usize]);
        std::iter::successors(first, move |item| item_at(item.next)).map(|item| item.listener)
    }

    /// Joins `state` into `node`, and into the nodes that listen to it in turn.
    ///
    /// For each node that changes, `wake` gets each task that listens to it, and whether the node
    /// had no state before.
    pub(super) fn raise(&mut self, node: Node, state: &S, mut wake: impl FnMut(u32, bool)) {
        // Each node already covers those that it listens to, so `state` is all that can be new.
        let mut pending = SmallVec::<[Node; 4]>::from_slice(&[node]);
        while let Some(node) = pending.pop() {
            let slot = &mut self.states[node as usize];
            let is_first_state = slot.is_none();
            match slot {
                None => *slot = Some(state.clone()),
                Some(old) => {
                    if !old.join(state) {
                        continue;
                    }
                }
            }
            for listener in self.listeners(node) {
                match listener {
                    Listener::Node(other) => pending.push(other),
                    Listener::Task(task) => wake(task, is_first_state),
                }
            }
        }
    }
}
