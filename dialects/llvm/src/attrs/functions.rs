//! The attributes of functions, globals, calls and parameters.

use regionir::prelude::*;

use super::classes::IntegerAttr;
use super::enums::{
    CConv, Comdat, FramePointerKind, Linkage, ModRefInfo, TailCallKind, UWTableKind,
};

/// `#llvm.linkage<internal>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.linkage")]
pub struct LinkageAttr {
    /// How the linker treats the symbol.
    pub linkage: Linkage,
}

/// `#llvm.cconv<fastcc>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.cconv")]
pub struct CConvAttr {
    /// The calling convention.
    pub calling_conv: CConv,
}

/// `#llvm.tailcallkind<tail>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.tailcallkind")]
pub struct TailCallKindAttr {
    /// Whether the call may reuse the frame of its caller.
    pub tail_call_kind: TailCallKind,
}

/// `#llvm.framePointerKind<all>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.framePointerKind")]
pub struct FramePointerKindAttr {
    /// When the function keeps a frame pointer.
    pub frame_pointer_kind: FramePointerKind,
}

/// `#llvm.uwtableKind<async>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.uwtableKind")]
pub struct UWTableKindAttr {
    /// The unwind table that the function needs.
    pub uwtable_kind: UWTableKind,
}

/// `#llvm<comdat any>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.comdat", format = "$comdat")]
pub struct ComdatAttr {
    /// How the linker chooses a section.
    pub comdat: Comdat,
}

/// `#llvm.memory_effects<other = none, argMem = read, ...>`: what a function or a call may do to
/// each kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.memory_effects", camel_case, format = "`<` struct(params) `>`")]
pub struct MemoryEffectsAttr {
    /// The memory that no other field covers.
    pub other: ModRefInfo,
    /// The memory that the pointer arguments point into.
    pub arg_mem: ModRefInfo,
    /// The memory that the module cannot reach.
    pub inaccessible_mem: ModRefInfo,
    /// C's `errno`.
    pub errno_mem: ModRefInfo,
    /// The first kind of state that the target defines.
    pub target_mem0: ModRefInfo,
    /// The second kind of state that the target defines.
    pub target_mem1: ModRefInfo,
}

/// `#llvm.vscale_range<minRange = 1 : i32, maxRange = 16 : i32>`: the bounds on the factor by which
/// scalable vectors are scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.vscale_range", camel_case, format = "`<` struct(params) `>`")]
pub struct VScaleRangeAttr {
    /// The least factor.
    pub min_range: IntegerAttr,
    /// The greatest factor, or 0 if there is no bound.
    pub max_range: IntegerAttr,
}

/// `#llvm.vec_type_hint<hint = i32, is_signed = true>`: the type that an OpenCL kernel mostly
/// computes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.vec_type_hint")]
pub struct VecTypeHintAttr {
    /// The type.
    pub hint: Type,
    /// Whether its integers are signed.
    #[default]
    pub is_signed: bool,
}

/// `#llvm.mlir.workgroup_attribution<512 : i64, f32>`: a parameter that points to memory that a
/// workgroup shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.mlir.workgroup_attribution")]
pub struct WorkgroupAttributionAttr {
    /// The number of elements in that memory.
    pub num_elements: IntegerAttr,
    /// The type of each element.
    pub element_type: Type,
}

/// `#llvm.dereferenceable<bytes = 4>`: a promise that memory can be read through a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.dereferenceable", camel_case)]
pub struct DereferenceableAttr {
    /// How many bytes can be read.
    pub bytes: u64,
    /// Whether the pointer may be null instead.
    #[default]
    pub may_be_null: bool,
}

/// `#llvm.address_space<3>`
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("llvm.address_space")]
pub struct AddressSpaceAttr {
    /// The number of the address space.
    pub address_space: u32,
}

/// Lets a builder take each enum for the attribute that wraps it, and gives the default of LLVM IR.
macro_rules! wrappers {
    ($($attr:ident { $field:ident: $enum:ident $(= $default:ident)? })*) => {$(
        impl From<$enum> for $attr {
            fn from($field: $enum) -> Self {
                Self { $field }
            }
        }

        impl regionir::IntoProperty<$attr> for $enum {
            fn into_property(self, ctx: &Context) -> Attr {
                $attr::from(self).to_attr(ctx)
            }
        }

        $(impl Default for $attr {
            fn default() -> Self {
                $enum::$default.into()
            }
        })?
    )*};
}

wrappers! {
    LinkageAttr { linkage: Linkage = External }
    CConvAttr { calling_conv: CConv = C }
    TailCallKindAttr { tail_call_kind: TailCallKind = None }
    FramePointerKindAttr { frame_pointer_kind: FramePointerKind }
    UWTableKindAttr { uwtable_kind: UWTableKind }
    ComdatAttr { comdat: Comdat }
}

impl MemoryEffectsAttr {
    /// The same `access` to every kind of memory.
    pub fn uniform(access: ModRefInfo) -> Self {
        Self {
            other: access,
            arg_mem: access,
            inaccessible_mem: access,
            errno_mem: access,
            target_mem0: access,
            target_mem1: access,
        }
    }

    /// The access to each kind of memory, in the order of the fields.
    pub fn accesses(self) -> [ModRefInfo; 6] {
        let Self { other, arg_mem, inaccessible_mem, errno_mem, target_mem0, target_mem1 } = self;
        [other, arg_mem, inaccessible_mem, errno_mem, target_mem0, target_mem1]
    }
}
