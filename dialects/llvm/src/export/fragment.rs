//! Text whose references to metadata have no numbers yet.

use regionir::prelude::*;

/// A metadata node that any function may refer to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Of(Attr),
    /// The tuple of the nodes of an array attribute.
    List(Attr),
    /// The tuple of one node.
    Singleton(Attr),
}

/// What a [`Hole`] refers to.
#[derive(Clone, Copy)]
pub(super) enum Reference {
    Shared(Node),
    /// The subprogram that is attached to a function's definition.
    OwnSubprogram(Attr),
    /// A location of this fragment, by its index.
    Location(usize),
    /// A loop's node of this fragment, by its index.
    Loop(usize),
}

/// A place in the text at which `!` and a number belong.
#[derive(Clone, Copy)]
pub(super) struct Hole {
    pub(super) offset: usize,
    pub(super) reference: Reference,
    /// The op to blame if the node is invalid.
    pub(super) user: Op,
}

/// The LLVM IR of one op of the module.
pub(super) struct Fragment {
    /// The code, and then the definitions of the fragment's own metadata.
    pub(super) text: Vec<u8>,
    pub(super) holes: Vec<Hole>,
    pub(super) code_length: usize,
    /// How many of the holes are in the code.
    pub(super) code_holes: usize,
    pub(super) location_count: usize,
    pub(super) loop_count: usize,
    /// The named structs that its writer had not met before.
    pub(super) new_structs: Vec<Type>,
    /// One for each call of an intrinsic.
    pub(super) intrinsics: Vec<IntrinsicDeclaration>,
}

pub(super) struct IntrinsicDeclaration {
    pub(super) name: Vec<u8>,
    pub(super) text: Vec<u8>,
    /// The name that the call spells, for an intrinsic that is not called through an op of its own.
    pub(super) given_name: Option<Ident>,
}
