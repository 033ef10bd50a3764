//! The table of the attributes that have an encoding.

use regionir::{Attr, Decoder, Diagnostic, DialectAttr, Encoder, Result};

use super::fields::*;
use crate::attrs::LoopAnnotationAttr;
use crate::debug::*;

/// Defines `write_listed` and `read`. A row has the code that starts an attribute, its struct, and
/// its fields in the order of the file, each with its [`Storage`].
macro_rules! table {
    ($($code:literal $name:ident { $($field:ident: $storage:ty),* $(,)? })*) => {
        /// Writes `attr`, and returns `true`, if the table has it.
        fn write_listed(attr: Attr, encoder: &mut dyn Encoder) -> bool {
            $(if let Some($name { $($field),* }) = attr.downcast(encoder.context()) {
                encoder.number($code);
                $(<$storage>::write(encoder, &$field);)*
                return true;
            })*
            false
        }

        pub(super) fn read(decoder: &mut dyn Decoder) -> Result<Attr> {
            match decoder.number()? {
                $($code => $name { $($field: <$storage>::read(decoder)?),* }
                    .try_to_attr(decoder.context()),)*
                code => Err(Diagnostic::new(format_args!("no llvm attribute has the code {code}"))),
            }
        }
    };
}

table! {
    0 DIBasicTypeAttr { tag: Number, name: Text, size_in_bits: Number, encoding: NumberOrZero }
    1 DICompileUnitAttr {
        id: Required, source_language: Number, file: Required, producer: Optional,
        is_optimized: Byte, emission_kind: Number, name_table_kind: Number,
        split_debug_filename: Omitted,
    }
    2 DICompositeTypeAttr {
        rec_id: Optional, is_rec_self: Byte, tag: Number, name: Optional, file: Optional,
        line: Number, scope: Optional, base_type: Optional, flags: Number, size_in_bits: Number,
        align_in_bits: Number, data_location: Optional, rank: Optional, allocated: Optional,
        associated: Optional, elements: List<Present>,
    }
    3 DIDerivedTypeAttr {
        tag: Number, name: Optional, base_type: Optional, size_in_bits: Number,
        align_in_bits: Number, offset_in_bits: Number, dwarf_address_space: FlaggedNumber,
        extra_data: Optional,
    }
    4 DIExpressionElemAttr { opcode: Number, arguments: List<Number> }
    5 DIExpressionAttr { operations: List<ShortOperation> }
    6 DIFileAttr { name: Text, directory: Text }
    7 DIGlobalVariableAttr {
        scope: Optional, name: Optional, linkage_name: Optional, file: Required, line: Number,
        ty: Required, is_local_to_unit: Byte, is_defined: Byte, align_in_bits: Number,
    }
    8 DIGlobalVariableExpressionAttr { var: Required, expr: Optional }
    9 DIImportedEntityAttr {
        tag: Number, scope: Required, entity: Required, file: Optional, line: Number,
        name: Optional, elements: List<Present>,
    }
    10 DILabelAttr { scope: Required, name: Optional, file: Optional, line: Number }
    11 DILexicalBlockAttr { scope: Required, file: Optional, line: Number, column: Number }
    12 DILexicalBlockFileAttr { scope: Required, file: Optional, discriminator: Number }
    13 DILocalVariableAttr {
        scope: Required, name: Optional, file: Optional, line: Number, arg: Number,
        align_in_bits: Number, ty: Optional, flags: Number,
    }
    14 DINamespaceAttr { name: Optional, scope: Optional, export_symbols: Byte }
    15 DISubprogramAttr {
        rec_id: Optional, is_rec_self: Byte, id: Optional, compile_unit: Optional, scope: Optional,
        name: Optional, linkage_name: Optional, file: Optional, line: Number, scope_line: Number,
        subprogram_flags: Number, ty: Optional, retained_nodes: List<Present>,
        annotations: List<Present>,
    }
    16 DISubrangeAttr {
        count: Optional, lower_bound: Optional, upper_bound: Optional, stride: Optional,
    }
    17 DISubroutineTypeAttr { calling_convention: NumberOrZero, types: List<Present> }
    18 LoopAnnotationAttr {
        disable_nonforced: Optional, vectorize: Optional, interleave: Optional, unroll: Optional,
        unroll_and_jam: Optional, licm: Optional, distribute: Optional, pipeline: Optional,
        peeled: Optional, unswitch: Optional, must_progress: Optional, is_vectorized: Optional,
        start_loc: Optional, end_loc: Optional, parallel_accesses: List<Present>,
    }
}

/// Writes `attr`, and returns `true`, if an encoding can hold all of it.
pub(super) fn write(attr: Attr, encoder: &mut dyn Encoder) -> bool {
    let ctx = encoder.context();
    let unit = attr.downcast::<DICompileUnitAttr>(ctx);
    let has_omitted_field = unit.is_some_and(|unit| unit.split_debug_filename.is_some());
    let expression = attr.downcast::<DIExpressionAttr>(ctx).unwrap_or_default();
    !has_omitted_field && expression.operations.iter().all(is_short) && write_listed(attr, encoder)
}
