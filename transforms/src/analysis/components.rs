//! The strongly connected components of a directed graph, by Tarjan's algorithm without recursion.

/// The low link of a node that the search has not reached.
const UNSEEN: usize = 0;
/// The low link of a node whose component is complete.
const DONE: usize = usize::MAX;

/// A node on the path of the depth-first search.
struct Visit {
    node: usize,
    /// The node's position on the stack of open nodes, from 1.
    position: usize,
    /// How many of the node's successors have been dealt with.
    successors_done: usize,
}

/// The components of the graph with the nodes `0..count`, in reverse topological order.
/// `successor(node, n)` is the `n`th successor of `node`.
pub(super) fn strongly_connected(
    count: usize,
    successor: impl Fn(usize, usize) -> Option<usize>,
) -> Vec<Vec<usize>> {
    let mut components = Vec::new();
    // The nodes that have been reached, and are in no component yet.
    let mut open = Vec::new();
    // For each open node, the lowest position in `open` that it is known to reach.
    let mut low_links = vec![UNSEEN; count];
    let mut path = Vec::new();
    for start in 0..count {
        if low_links[start] == UNSEEN {
            path.push(enter(start, &mut open, &mut low_links));
        }
        while let Some(visit) = path.last_mut() {
            let Visit { node, position, successors_done } = *visit;
            match successor(node, successors_done) {
                Some(next) if low_links[next] == UNSEEN => {
                    path.push(enter(next, &mut open, &mut low_links));
                }
                Some(next) => {
                    low_links[node] = low_links[node].min(low_links[next]);
                    visit.successors_done += 1;
                }
                None => {
                    path.pop();
                    if low_links[node] == position {
                        let members: Vec<usize> = open.drain(position - 1..).collect();
                        for &member in &members {
                            low_links[member] = DONE;
                        }
                        components.push(members);
                    }
                }
            }
        }
    }
    components
}

fn enter(node: usize, open: &mut Vec<usize>, low_links: &mut [usize]) -> Visit {
    open.push(node);
    low_links[node] = open.len();
    Visit { node, position: open.len(), successors_done: 0 }
}
