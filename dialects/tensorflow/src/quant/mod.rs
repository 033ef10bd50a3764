//! Quantized element types.

mod encoding;
mod sub_channel;
mod uniform;

use regionir::prelude::*;

use self::sub_channel::SubChannelType;
pub use self::uniform::UniformType;

/// The `quant` dialect. Its ops, and types other than `!quant.uniform`, are kept as they are read.
///
/// A `!quant.uniform` is a [`UniformType`], unless it has scales for blocks of several dimensions.
/// That kind is read, checked and written, but no pass looks into it.
pub fn dialect() -> Dialect {
    Dialect::new("quant")
        .ty::<UniformType>()
        .overloaded_ty::<SubChannelType>(SubChannelType::is_next)
        .undeclared_types()
        .undeclared_attrs()
        .undeclared_ops(|_| Traits::NONE)
}
