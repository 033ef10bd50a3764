//! The states of a dataflow analysis.

use regionir_ir::HandleSet;

/// What an analysis knows of one value. A state may rise only a finite number of times.
///
/// [`dataflow`](crate::dataflow) has an example.
#[doc(alias = "AbstractSparseLattice")]
pub trait Lattice: Clone {
    /// Makes `self` the least state that covers both, and returns whether it changed.
    fn join(&mut self, other: &Self) -> bool;
}

impl<A: Lattice, B: Lattice> Lattice for (A, B) {
    fn join(&mut self, other: &Self) -> bool {
        self.0.join(&other.0) | self.1.join(&other.1)
    }
}

/// Sets of handles, joined by union.
impl<K: Copy + Eq + std::hash::Hash> Lattice for HandleSet<K> {
    fn join(&mut self, other: &Self) -> bool {
        let old_len = self.len();
        self.extend(other.iter());
        self.len() > old_len
    }
}
