//! The constants of the format. MLIR's `BytecodeFormat.md` is its specification.

use regionir::FloatFormat;

pub(crate) const MAGIC: &[u8] = b"ML\xEFR";

/// Whether `bytes` start as bytecode does. No valid text starts like that.
///
/// ```
/// assert!(regionir_bytecode::is_bytecode(b"ML\xEFR\x0d"));
/// assert!(!regionir_bytecode::is_bytecode(b"module {}"));
/// ```
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The version of the format that introduced each feature.
pub(crate) mod version {
    pub(crate) const DIALECT_VERSIONS: u64 = 1;
    /// The regions of an isolated op are in a section, which a reader can skip.
    pub(crate) const REGION_SECTIONS: u64 = 2;
    pub(crate) const USE_ORDER: u64 = 3;
    /// A block argument leaves out an unknown location, and the op names are counted.
    pub(crate) const OPTIONAL_ARGUMENT_LOCS: u64 = 4;
    /// Properties are stored apart from the discardable attributes.
    pub(crate) const PROPERTIES: u64 = 5;
    /// Segment sizes are stored as numbers, and not as an attribute.
    pub(crate) const BARE_SEGMENT_SIZES: u64 = 6;
    pub(crate) const CURRENT: u64 = 6;
}

/// The first byte of a section.
pub(crate) mod section {
    pub(crate) const STRINGS: u8 = 0;
    pub(crate) const DIALECTS: u8 = 1;
    pub(crate) const ENTRIES: u8 = 2;
    pub(crate) const ENTRY_SIZES: u8 = 3;
    pub(crate) const OPS: u8 = 4;
    pub(crate) const RESOURCES: u8 = 5;
    pub(crate) const RESOURCE_SIZES: u8 = 6;
    pub(crate) const DIALECT_VERSION: u8 = 7;
    pub(crate) const PROPERTIES: u8 = 8;
    pub(crate) const COUNT: usize = 9;
    /// A flag that says that an alignment and padding follow the length.
    pub(crate) const IS_ALIGNED: u8 = 0x80;
}

/// The byte that fills the space before aligned data.
pub(crate) const PADDING: u8 = 0xCB;

/// The bits that say which optional parts an op has.
pub(crate) mod op_has {
    pub(crate) const ATTRS: u8 = 1;
    pub(crate) const RESULTS: u8 = 1 << 1;
    pub(crate) const OPERANDS: u8 = 1 << 2;
    pub(crate) const SUCCESSORS: u8 = 1 << 3;
    pub(crate) const REGIONS: u8 = 1 << 4;
    pub(crate) const USE_ORDERS: u8 = 1 << 5;
    pub(crate) const PROPERTIES: u8 = 1 << 6;
}

/// The number that starts a builtin attribute or a location.
pub(crate) mod attr_code {
    pub(crate) const ARRAY: u64 = 0;
    pub(crate) const DICT: u64 = 1;
    pub(crate) const STRING: u64 = 2;
    pub(crate) const TYPED_STRING: u64 = 3;
    pub(crate) const FLAT_SYMBOL_REF: u64 = 4;
    pub(crate) const SYMBOL_REF: u64 = 5;
    pub(crate) const TYPE: u64 = 6;
    pub(crate) const UNIT: u64 = 7;
    pub(crate) const INT: u64 = 8;
    pub(crate) const FLOAT: u64 = 9;
    pub(crate) const CALL_SITE_LOC: u64 = 10;
    pub(crate) const FILE_POINT_LOC: u64 = 11;
    pub(crate) const FUSED_LOC: u64 = 12;
    pub(crate) const FUSED_LOC_WITH_METADATA: u64 = 13;
    pub(crate) const NAME_LOC: u64 = 14;
    pub(crate) const UNKNOWN_LOC: u64 = 15;
    pub(crate) const DENSE_RESOURCE: u64 = 16;
    pub(crate) const DENSE_ARRAY: u64 = 17;
    pub(crate) const DENSE: u64 = 18;
    pub(crate) const DENSE_STRINGS: u64 = 19;
    pub(crate) const SPARSE: u64 = 20;
    pub(crate) const DISTINCT: u64 = 21;
    pub(crate) const FILE_RANGE_LOC: u64 = 22;
}

/// The number that starts a builtin type. [`FLOAT_CODES`] has the others.
pub(crate) mod type_code {
    pub(crate) const INT: u64 = 0;
    pub(crate) const INDEX: u64 = 1;
    pub(crate) const FUNCTION: u64 = 2;
    pub(crate) const COMPLEX: u64 = 9;
    pub(crate) const MEMREF: u64 = 10;
    pub(crate) const MEMREF_WITH_SPACE: u64 = 11;
    pub(crate) const NONE: u64 = 12;
    pub(crate) const TENSOR: u64 = 13;
    pub(crate) const TENSOR_WITH_ENCODING: u64 = 14;
    pub(crate) const TUPLE: u64 = 15;
    pub(crate) const UNRANKED_MEMREF: u64 = 16;
    pub(crate) const UNRANKED_MEMREF_WITH_SPACE: u64 = 17;
    pub(crate) const UNRANKED_TENSOR: u64 = 18;
    pub(crate) const VECTOR: u64 = 19;
    pub(crate) const SCALABLE_VECTOR: u64 = 20;
}

/// The float types that have a code. The others are stored as text.
pub(crate) const FLOAT_CODES: [(u64, FloatFormat); 6] = [
    (3, FloatFormat::BF16),
    (4, FloatFormat::F16),
    (5, FloatFormat::F32),
    (6, FloatFormat::F64),
    (7, FloatFormat::F80),
    (8, FloatFormat::F128),
];

/// The size that stands for `?` in a shape.
pub(crate) const DYNAMIC_SIZE: i64 = i64::MIN;

/// The kind of value that a resource has.
pub(crate) mod resource_kind {
    pub(crate) const BLOB: u8 = 0;
    pub(crate) const BOOL: u8 = 1;
    pub(crate) const STRING: u8 = 2;
}

pub(crate) const BUILTIN: &[u8] = b"builtin";

/// The two values of [`FileResource::section`](regionir::FileResource::section).
pub(crate) const DIALECT_RESOURCES: &str = "dialect_resources";
pub(crate) const EXTERNAL_RESOURCES: &str = "external_resources";

/// *Notes* hold what the IR means beyond what MLIR's format can say.
///
/// They are the bytes of one attribute of the dialect [`DIALECT`](note::DIALECT). Nothing refers to
/// that attribute, so MLIR never decodes it. Each note is one of these codes, the index of the
/// *subject* that it is about, and the fields that the code describes.
pub(crate) mod note {
    /// No real dialect has a dot in its name.
    pub(crate) const DIALECT: &[u8] = b"regionir.notes";

    /// The subject is a dictionary in which an op's properties and discardable attributes are
    /// merged. The fields are those two, each as an optional attribute.
    pub(crate) const MERGED_PROPERTIES: u64 = 0;
    /// The text of the subject uses an alias. The fields are its name and its value.
    pub(crate) const ALIAS_IN_ATTR: u64 = 1;
    pub(crate) const ALIAS_IN_TYPE: u64 = 2;
    /// The subject has a distinct attribute that another entry has too. The fields are its number
    /// in the subject's text, or 0 if the subject is not text, and its identity in the file.
    pub(crate) const DISTINCT_IN_ATTR: u64 = 3;
    pub(crate) const DISTINCT_IN_TYPE: u64 = 4;
}
