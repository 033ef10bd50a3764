//! A hash of an op that is the same in every context, process and platform.
//!
//! The op is encoded as bytes, which XXH3 hashes to 128 bits. Each list in the encoding has its
//! length and each choice has its tag, so different ops have different encodings. Users store these
//! hashes: a change to the encoding is a breaking change.

mod encoding;
mod nodes;

use std::fmt;

use xxhash_rust::xxh3::Xxh3Default;

use self::encoding::Encoding;
use self::nodes::NodeHashes;
use crate::builtin::node::Node;
use crate::{Block, HandleSet, Ir, Op, Value};

/// The 128 bits that [`Op::stable_hash`] returns. It displays as 32 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StableHash(u128);

impl StableHash {
    /// The hash as a number.
    pub fn to_u128(self) -> u128 {
        self.0
    }
}

impl fmt::Display for StableHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Whether the locations of ops and block arguments count in a [`StableHash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locations {
    /// They do not count, so [equivalent](Op::is_equivalent) ops with the same
    /// [resources](Op::file_resources) have the same hash.
    Ignore,
    /// They count, as a cache of code with debug information needs.
    Include,
}

struct OpHasher<'a> {
    ir: &'a Ir,
    locations: Locations,
    nodes: NodeHashes<'a>,
    /// Values and blocks are numbered as they first appear, whether in a use or a definition.
    values: HandleSet<Value>,
    blocks: HandleSet<Block>,
    out: Encoding,
}

impl OpHasher<'_> {
    /// Encodes `op` and the outline of its regions. The ops in them follow, in pre-order.
    fn op(&mut self, op: Op) {
        let ir = self.ir;
        self.out.bytes(op.op_name(ir).as_bytes(ir));
        self.loc(Node::Loc(op.loc(ir)));
        let extras = ir.extras_of(&ir.ops[op]);
        for attr in [op.properties(ir), extras.attrs, extras.resources] {
            self.out.option(attr, |out, attr| out.hash(self.nodes.of(Node::Attr(attr))));
        }
        for values in [op.operands(ir), op.results(ir)] {
            self.out.count(values.len());
            values.for_each(|value| self.value(value));
        }
        self.out.count(op.successors(ir).len());
        for successor in op.successors(ir) {
            self.out.count(self.blocks.index_or_insert(successor));
        }
        self.out.count(op.regions(ir).len());
        for region in op.regions(ir) {
            self.out.count(region.blocks(ir).count());
            region.blocks(ir).for_each(|block| self.block(block));
        }
    }

    fn block(&mut self, block: Block) {
        let ir = self.ir;
        self.out.count(self.blocks.index_or_insert(block));
        self.out.count(block.ops(ir).count());
        self.out.count(block.arguments(ir).len());
        for argument in block.arguments(ir) {
            self.value(argument);
            self.loc(Node::Loc(argument.loc(ir)));
        }
    }

    fn value(&mut self, value: Value) {
        let known = self.values.len();
        let number = self.values.index_or_insert(value);
        self.out.count(number);
        if number == known {
            self.out.hash(self.nodes.of(Node::Type(value.ty(self.ir))));
        }
    }

    fn loc(&mut self, loc: Node) {
        let counted = (self.locations == Locations::Include).then_some(loc);
        self.out.option(counted, |out, loc| out.hash(self.nodes.of(loc)));
    }
}

impl Op {
    /// A hash of this op and all that is nested in it, for use as a key in a cache on disk.
    ///
    /// The hash is stable: it is the same on every platform, in every process, in later versions
    /// of this crate, and in every context that has the same declarations for the op's contents. It
    /// is XXH3, which is not cryptographic, so an attacker can construct a collision.
    ///
    /// It ignores:
    ///
    /// - the numbers of handles, and the order of uses;
    /// - which outside values and blocks the op uses, except for the types of the values, and
    ///   which of the uses are of the same one;
    /// - the identities of `distinct` attributes, except for which of them are the same;
    /// - the names of aliases;
    /// - the [resources](Self::file_resources) of enclosing ops, though the blob of a `dense_resource`
    ///   counts;
    /// - the definitions of the outside symbols that the op refers to.
    ///
    /// It takes time linear in the op and in its distinct types, attributes and locations, and does
    /// not recurse.
    ///
    /// ```
    /// use regionir::prelude::*;
    /// use regionir::{Locations, dialects};
    ///
    /// let hash = |text: &str| {
    ///     let mut ir = Ir::new(&Context::new(dialects::standard()));
    ///     ir.parse(text).unwrap().stable_hash(&ir, Locations::Ignore)
    /// };
    /// assert_eq!(hash("%a = arith.constant 1 : i9"), hash("\n%b = arith.constant 1 : i9"));
    /// assert_ne!(hash("%a = arith.constant 1 : i9"), hash("%a = arith.constant 2 : i9"));
    /// ```
    #[doc(alias = "fingerprint", alias = "OperationFingerPrint")]
    #[track_caller]
    pub fn stable_hash(self, ir: &Ir, locations: Locations) -> StableHash {
        let mut hasher = OpHasher {
            ir,
            locations,
            nodes: NodeHashes::new(ir),
            values: HandleSet::new(),
            blocks: HandleSet::new(),
            out: Encoding::default(),
        };
        let mut state = Xxh3Default::new();
        for op in self.walk(ir) {
            hasher.op(op);
            hasher.out.drain_into(&mut state);
        }
        StableHash(state.digest128())
    }
}
