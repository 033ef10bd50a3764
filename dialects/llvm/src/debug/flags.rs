//! The enums and flags of debug attributes.

use regionir::prelude::*;

use crate::attrs::bit_set::{BitNames, bit_set};
use crate::attrs::enums::keywords;

keywords! {
    /// How much debug information a compile unit emits.
    DIEmissionKind {
        None = 0 "None", Full = 1 "Full", LineTablesOnly = 2 "LineTablesOnly",
        DebugDirectivesOnly = 3 "DebugDirectivesOnly",
    }

    /// Which index of names a compile unit emits.
    DINameTableKind { Default = 0 "Default", Gnu = 1 "GNU", None = 2 "None", Apple = 3 "Apple", }
}

bit_set! {
    /// Facts about a type or a variable.
    DIFlags, none = "Zero", is_quoted = true,
    {
        PUBLIC = 0b11 => "Public",
        PROTECTED = 0b10 => "Protected",
        PRIVATE = 0b01 => "Private",
        FWD_DECL = 1 << 2 => "FwdDecl",
        APPLE_BLOCK = 1 << 3 => "AppleBlock",
        RESERVED_BIT4 = 1 << 4 => "ReservedBit4",
        VIRTUAL = 1 << 5 => "Virtual",
        ARTIFICIAL = 1 << 6 => "Artificial",
        EXPLICIT = 1 << 7 => "Explicit",
        PROTOTYPED = 1 << 8 => "Prototyped",
        OBJC_CLASS_COMPLETE = 1 << 9 => "ObjcClassComplete",
        OBJECT_POINTER = 1 << 10 => "ObjectPointer",
        VECTOR = 1 << 11 => "Vector",
        STATIC_MEMBER = 1 << 12 => "StaticMember",
        LVALUE_REFERENCE = 1 << 13 => "LValueReference",
        RVALUE_REFERENCE = 1 << 14 => "RValueReference",
        EXPORT_SYMBOLS = 1 << 15 => "ExportSymbols",
        // MLIR gives this bit three names, and prints them all.
        SINGLE_INHERITANCE = 1 << 16 => "SingleInheritance|MultipleInheritance|VirtualInheritance",
        INTRODUCED_VIRTUAL = 1 << 18 => "IntroducedVirtual",
        BIT_FIELD = 1 << 19 => "BitField",
        NO_RETURN = 1 << 20 => "NoReturn",
        TYPE_PASS_BY_VALUE = 1 << 22 => "TypePassByValue",
        TYPE_PASS_BY_REFERENCE = 1 << 23 => "TypePassByReference",
        ENUM_CLASS = 1 << 24 => "EnumClass",
        THUNK = 1 << 25 => "Thunk",
        NON_TRIVIAL = 1 << 26 => "NonTrivial",
        BIG_ENDIAN = 1 << 27 => "BigEndian",
        LITTLE_ENDIAN = 1 << 28 => "LittleEndian",
        ALL_CALLS_DESCRIBED = 1 << 29 => "AllCallsDescribed",
    }
    also {
        0b01 => "Bit0",
        0b10 => "Bit1",
        1 << 16 => "SingleInheritance",
        1 << 16 => "MultipleInheritance",
        1 << 16 => "VirtualInheritance",
    }
}

bit_set! {
    /// Facts about a subprogram.
    DISubprogramFlags, none = "Zero", is_quoted = true,
    {
        VIRTUAL = 1 => "Virtual",
        PURE_VIRTUAL = 1 << 1 => "PureVirtual",
        LOCAL_TO_UNIT = 1 << 2 => "LocalToUnit",
        DEFINITION = 1 << 3 => "Definition",
        OPTIMIZED = 1 << 4 => "Optimized",
        PURE = 1 << 5 => "Pure",
        ELEMENTAL = 1 << 6 => "Elemental",
        RECURSIVE = 1 << 7 => "Recursive",
        MAIN_SUBPROGRAM = 1 << 8 => "MainSubprogram",
        DELETED = 1 << 9 => "Deleted",
        OBJC_DIRECT = 1 << 11 => "ObjCDirect",
    }
}
