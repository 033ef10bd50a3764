//! Compiled code and data, before addresses are known.

use cranelift_codegen::binemit::Reloc;

/// The position of a symbol in the list of a module's symbols.
pub(crate) type SymbolId = usize;

/// What code or data refers to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reference {
    Symbol(SymbolId),
    /// A function of the C library or of the compiler's runtime, which the module need not declare.
    Library(&'static str),
    Routine(Routine),
}

/// Machine code for something that Cranelift has no instruction for. A module gets one copy.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    pub(crate) name: String,
    pub(crate) code: Vec<u8>,
}

/// How an address is written into code or data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// The address itself, in 64 bits.
    Absolute,
    /// The distance from the place of the relocation, in 32 bits.
    Relative32,
    /// The distance from the place of the relocation, in 64 bits.
    Relative64,
    /// A part of an instruction, which only the target's ABI understands.
    Instruction(Reloc),
}

/// A place that gets the address of `target` plus `addend`.
#[derive(Clone, Debug)]
pub(crate) struct Relocation<Target = Reference> {
    pub(crate) offset: u64,
    pub(crate) encoding: Encoding,
    pub(crate) target: Target,
    pub(crate) addend: i64,
}

/// The bytes of one function or global.
#[derive(Clone, Debug)]
pub(crate) struct Contents<Target = Reference> {
    /// Either `size` bytes, or none if they are all zero.
    pub(crate) bytes: Vec<u8>,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) relocations: Vec<Relocation<Target>>,
}

impl<Target> Contents<Target> {
    /// The alignment of a function that asks for none.
    const CODE_ALIGNMENT: u64 = 16;

    pub(crate) fn code(bytes: Vec<u8>, relocations: Vec<Relocation<Target>>) -> Self {
        Self { size: bytes.len() as u64, bytes, alignment: Self::CODE_ALIGNMENT, relocations }
    }
}
