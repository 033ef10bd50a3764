//! TensorFlow's element types and attributes.
//!
//! The functions here take a tensor type or a bare element type alike.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_tensorflow::tf_type;
//!
//! let ctx = Context::new(regionir_tensorflow::dialects());
//! let rows = ctx.parse_type("tensor<*x!tf_type.resource<tensor<2x?xf32>>>")?;
//! let columns = ctx.parse_type("tensor<!tf_type.resource<tensor<?x3xf32>>>")?;
//! let both = tf_type::refine(&ctx, rows, columns).unwrap();
//! assert_eq!(tf_type::subtypes(&ctx, both), [ctx.parse_type("tensor<2x3xf32>")?]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod attrs;
mod compatible;
mod constraints;
mod elements;
mod refs;

use regionir::prelude::*;

pub use self::attrs::{FuncAttr, PlaceholderAttr, ShapeAttr};
pub use self::compatible::{are_broadcastable, are_compatible, refine};
pub(crate) use self::compatible::{do_shapes_broadcast, drop_subtypes};
pub(crate) use self::constraints::{
    BoolScalar, BoolTensor, CallTensor, I32OrRefTensor, I32Tensor, StringTensor, TfTensor,
    VariantTensor,
};
pub use self::elements::{
    QInt8Type, QInt16Type, QInt32Type, QUInt8Type, QUInt16Type, ResourceType, StringType,
    VariantType, element, is_resource, is_variant, subtypes,
};
pub use self::refs::{drop_ref, is_ref};

/// The `tf_type` dialect. The attributes that it does not declare are kept as text.
pub fn dialect() -> Dialect {
    let dialect = Dialect::new("tf_type")
        .ty::<ResourceType>()
        .ty::<VariantType>()
        .attr::<FuncAttr>()
        .attr::<PlaceholderAttr>()
        .attr::<ShapeAttr>()
        .undeclared_attrs();
    refs::add_to(elements::add_plain_types(dialect))
}
