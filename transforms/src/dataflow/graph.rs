//! The states of values, and what depends on each.

use regionir_ir::{HandleMap, Value};

use super::Lattice;

/// The number of a value, or of a junction where the values that a function returns meet.
pub(super) type Node = u32;

/// What hears of a change to a node.
#[derive(Clone, Copy)]
pub(super) enum Listener {
    /// A node whose state covers this one's.
    Node(Node),
    /// The number of an op to visit again.
    Task(u32),
}

const END: u32 = u32::MAX;

pub(super) struct Graph<S> {
    pub(super) nodes: HandleMap<Value, Node>,
    pub(super) states: Vec<Option<S>>,
    /// For each node, the head of its list in `listeners`.
    first_listener: Vec<u32>,
    listeners: Vec<(Listener, u32)>,
}

impl<S: Lattice> Graph<S> {
    pub(super) fn new(nodes: HandleMap<Value, Node>, states: Vec<Option<S>>) -> Self {
        Self { nodes, first_listener: vec![END; states.len()], states, listeners: Vec::new() }
    }

    pub(super) fn junction(&mut self) -> Node {
        self.states.push(None);
        self.first_listener.push(END);
        self.states.len() as Node - 1
    }

    pub(super) fn node(&mut self, value: Value) -> Node {
        let fresh = self.states.len() as Node;
        let node = *self.nodes.get_or_insert_with(value, || fresh);
        if node == fresh { self.junction() } else { node }
    }

    pub(super) fn state(&self, node: Node) -> Option<&S> {
        self.states[node as usize].as_ref()
    }

    pub(super) fn listen(&mut self, node: Node, listener: Listener) {
        let next = &mut self.first_listener[node as usize];
        self.listeners.push((listener, *next));
        *next = self.listeners.len() as u32 - 1;
    }

    pub(super) fn listeners(&self, node: Node) -> impl Iterator<Item = Listener> {
        let at = |index: u32| self.listeners.get(index as usize);
        std::iter::successors(at(self.first_listener[node as usize]), move |it| at(it.1))
            .map(|it| it.0)
    }

    /// Joins `state` into `node` and all that cover it. `wake` gets each task that listens to one
    /// that changes, and whether that is the first state of the node.
    pub(super) fn raise(&mut self, node: Node, state: &S, mut wake: impl FnMut(u32, bool)) {
        // Each node already covers those that it listens to, so `state` is all that can be new.
        let mut next = Some(node);
        let mut pending = Vec::new();
        while let Some(node) = next.take().or_else(|| pending.pop()) {
            let slot = &mut self.states[node as usize];
            let is_first = slot.is_none();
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
                    Listener::Node(other) => pending.extend(next.replace(other)),
                    Listener::Task(task) => wake(task, is_first),
                }
            }
        }
    }
}
