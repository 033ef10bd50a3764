//! The dialect's enums and attributes, apart from debug information.

mod aliasing;
pub(crate) mod bit_set;
pub(crate) mod classes;
mod constants;
pub(crate) mod enums;
mod flags;
mod functions;
mod loops;
mod module;

use regionir::Dialect;

pub use self::aliasing::*;
pub use self::classes::{DistinctAttr, FloatAttr, FusedLoc, IntegerAttr};
pub use self::constants::*;
pub use self::enums::*;
pub use self::flags::*;
pub use self::functions::*;
pub use self::loops::*;
pub use self::module::*;

/// Adds the attributes to `dialect`.
pub(crate) fn register(dialect: Dialect) -> Dialect {
    dialect
        .undeclared_attrs()
        .attr::<FastmathFlagsAttr>()
        .attr::<IntegerOverflowFlagsAttr>()
        .attr::<LinkageAttr>()
        .attr::<CConvAttr>()
        .attr::<TailCallKindAttr>()
        .attr::<FramePointerKindAttr>()
        .attr::<UWTableKindAttr>()
        .attr::<ComdatAttr>()
        .attr::<MemoryEffectsAttr>()
        .attr::<VScaleRangeAttr>()
        .attr::<VecTypeHintAttr>()
        .attr::<WorkgroupAttributionAttr>()
        .attr::<DereferenceableAttr>()
        .attr::<AddressSpaceAttr>()
        .attr::<ZeroAttr>()
        .attr::<UndefAttr>()
        .attr::<PoisonAttr>()
        .attr::<DSOLocalEquivalentAttr>()
        .attr::<BlockTagAttr>()
        .attr::<BlockAddressAttr>()
        .attr::<ConstantRangeAttr>()
        .attr::<AliasScopeDomainAttr>()
        .attr::<AliasScopeAttr>()
        .attr::<AccessGroupAttr>()
        .attr::<TBAARootAttr>()
        .attr::<TBAAMemberAttr>()
        .attr::<TBAATypeDescriptorAttr>()
        .attr::<TBAATagAttr>()
        .attr::<MMRATagAttr>()
        .attr::<LoopAnnotationAttr>()
        .attr::<LoopVectorizeAttr>()
        .attr::<LoopInterleaveAttr>()
        .attr::<LoopUnrollAttr>()
        .attr::<LoopUnrollAndJamAttr>()
        .attr::<LoopLICMAttr>()
        .attr::<LoopDistributeAttr>()
        .attr::<LoopPipelineAttr>()
        .attr::<LoopPeeledAttr>()
        .attr::<LoopUnswitchAttr>()
        .attr::<TargetFeaturesAttr>()
        .attr::<TargetAttr>()
        .attr::<DependentLibrariesAttr>()
        .attr::<ModuleFlagAttr>()
        .attr::<ModuleFlagCGProfileEntryAttr>()
        .attr::<ModuleFlagProfileSummaryDetailedAttr>()
        .attr::<ModuleFlagProfileSummaryAttr>()
}
