//! Which ops store their properties as a list without names, and in what order.

use regionir::{Context, Ident, OpName, PropertyStorage, StoredProperty};

use crate::format::version;

/// The dialects that come with MLIR 22.
const MLIR_DIALECTS: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async \
    bufferization builtin cf complex dlti emitc func gpu index irdl linalg llvm math memref \
    ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl scf shape shard smt sparse_tensor \
    spirv tensor tosa transform ub vector wasmssa x86vector xegpu xevm";

/// Whether MLIR has the dialect of this name. It decodes the properties of such a dialect's op as
/// a list, even if the file says that the writer did not know the op.
pub(crate) fn is_mlir_dialect(name: &[u8]) -> bool {
    MLIR_DIALECTS.split(' ').any(|known| known.as_bytes() == name)
}

/// The list that the dialect of `name` gives for it.
pub(crate) fn from_encoding(ctx: &Context, name: OpName) -> Option<Vec<StoredProperty>> {
    name.dialect(ctx)?.bytecode_encoding()?.stored_properties(ctx, name)
}

/// The list that follows from the declaration of `name`.
pub(crate) fn from_schema(ctx: &Context, name: OpName) -> Option<Vec<StoredProperty>> {
    name.schema(ctx).map(StoredProperty::of)
}

/// A [`StoredProperty`] with its name interned.
#[derive(Clone, Copy)]
pub(crate) struct ListedProperty {
    pub(crate) name: Ident,
    pub(crate) storage: PropertyStorage,
}

/// `properties` in the order of a file of `file_version`: the attributes by name, then the bare
/// numbers as they are listed, then the bare segment sizes.
pub(crate) fn in_file_order(
    ctx: &Context,
    mut properties: Vec<StoredProperty>,
    file_version: u64,
) -> Vec<ListedProperty> {
    let has_bare_sizes = file_version >= version::BARE_SEGMENT_SIZES;
    properties.sort_by_key(|property| match property.storage {
        PropertyStorage::Number(_) => (1, ""),
        PropertyStorage::SegmentSizes(_) if has_bare_sizes => (2, property.name),
        _ => (0, property.name),
    });
    let intern =
        |StoredProperty { name, storage }| ListedProperty { name: ctx.ident(name), storage };
    properties.into_iter().map(intern).collect()
}
