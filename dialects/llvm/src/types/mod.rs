//! The dialect's types. Integers, floats and vectors are the builtin types.

mod aggregates;
mod classes;
mod function;
mod layout;
mod layout_string;
mod nested;
mod scalars;

use regionir::layout::HasLayout;
use regionir::prelude::*;

pub use self::aggregates::{ArrayType, StructRefType, StructType, member_count, member_type};
pub use self::classes::{CompatibleType, is_compatible_float, is_compatible_type};
pub use self::function::FunctionType;
pub(crate) use self::layout_string::LAYOUT_DEFAULTS;
pub use self::layout_string::{DATA_LAYOUT, parse_data_layout};
pub use self::nested::{parse_nested_type, print_nested_type};
pub use self::scalars::{
    LabelType, MetadataType, PPCFP128Type, PointerType, TargetExtType, TokenType, VoidType,
    X86AMXType,
};

/// Adds the types to `dialect`.
pub(crate) fn register(dialect: Dialect) -> Dialect {
    // The parser tries the names in this order, so the common ones come first.
    dialect
        .layout_attr(DATA_LAYOUT, layout_string::read_attr)
        .ty::<PointerType>()
        .overloaded_ty::<StructRefType>(StructRefType::is_next)
        .ty::<StructType>()
        .ty::<ArrayType>()
        .ty::<FunctionType>()
        .ty::<VoidType>()
        .ty::<TokenType>()
        .ty::<LabelType>()
        .ty::<MetadataType>()
        .ty::<TargetExtType>()
        .ty::<X86AMXType>()
        .ty::<PPCFP128Type>()
        .implement::<PointerType, dyn HasLayout>(|ty| Box::new(ty))
        .implement::<StructType, dyn HasLayout>(|ty| Box::new(ty))
        .implement::<ArrayType, dyn HasLayout>(|ty| Box::new(ty))
        .implement::<PPCFP128Type, dyn HasLayout>(|ty| Box::new(ty))
}
