//! The state of a survey. `print/survey.rs` explains surveys.

use crate::analysis::signature_cache::SignatureCache;
use crate::builtin::node::Node;
use crate::builtin::summary::HEAVY;
use crate::{HandleMap, Ident};

/// Which nodes get an alias.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AliasPolicy {
    /// The nodes that MLIR gives an alias, and the nodes that need one.
    AsMlir,
    /// Only the nodes that need an alias: opaque text mentions them, or they are shared.
    IfNeeded,
}

pub(crate) struct Survey {
    /// The policy for the nodes that are met next.
    pub(crate) policy: AliasPolicy,
    pub(crate) nodes: HandleMap<Node, Usage>,
    /// How many nodes have a place in MLIR's order.
    pub(crate) mlir_count: usize,
    /// The total weight of all uses of heavy nodes, which is about the size of their text.
    pub(crate) heavy_weight: u64,
    /// If present, the nodes that are met are only listed here.
    pub(crate) listed: Option<Vec<Node>>,
    pub(crate) surveyed_ops: SignatureCache<Surveyed>,
}

/// How often ops with one signature have been surveyed.
#[derive(Clone, Copy)]
pub(crate) enum Surveyed {
    Once,
    /// The second op has added this `weight`, as each later one does.
    Twice {
        weight: u64,
    },
}

impl Survey {
    pub(crate) fn new(policy: AliasPolicy) -> Self {
        Self {
            policy,
            nodes: HandleMap::new(),
            mlir_count: 0,
            heavy_weight: 0,
            listed: None,
            surveyed_ops: SignatureCache::new(),
        }
    }

    /// Counts a piece of the text, if it is heavy.
    pub(crate) fn note_weight(&mut self, weight: u32) {
        if weight > HEAVY {
            self.heavy_weight += u64::from(weight);
        }
    }
}

/// How one node is used.
#[derive(Default)]
pub(crate) struct Usage {
    /// How many ops and other nodes refer to it.
    pub(crate) references: u32,
    /// Its place in the order in which MLIR meets nodes, if it was met under `AsMlir`.
    pub(crate) mlir_order: Option<usize>,
    /// Whether some use needs its alias to be defined before the op.
    pub(crate) must_precede: bool,
    pub(crate) depths: Depths,
    /// The aliases by which opaque text mentions it.
    pub(crate) mentioned_as: Vec<Ident>,
}

/// How deep things nest in a node. Sorting by either depth puts a node after its children.
#[derive(Clone, Copy, Default)]
pub(crate) struct Depths {
    /// The depth down to the deepest node that MLIR gives an alias, or 0 if there is none.
    pub(crate) of_mlir_aliases: u32,
    /// The depth down to the deepest node that was surveyed.
    pub(crate) of_all: u32,
}
