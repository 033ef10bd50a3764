//! The adjacency lists of a graph, in one allocation.

/// A list of items for each of the nodes `0..count`.
pub(super) struct Adjacency<T> {
    /// Where the list of each node starts in `items`, and where the last one ends.
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T: Copy> Adjacency<T> {
    /// Groups `pairs` of a node and an item by node. The items of one node keep their order.
    pub(super) fn new(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        for (node, _) in pairs.clone() {
            starts[node + 1] += 1;
        }
        for node in 0..count {
            starts[node + 1] += starts[node];
        }
        let mut items: Vec<T> = pairs.clone().map(|(_, item)| item).collect();
        let mut next = starts.clone();
        for (node, item) in pairs {
            items[next[node]] = item;
            next[node] += 1;
        }
        Self { starts, items }
    }

    pub(super) fn of(&self, node: usize) -> impl ExactSizeIterator<Item = T> {
        self.items[self.starts[node]..self.starts[node + 1]].iter().copied()
    }
}
