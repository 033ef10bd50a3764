//! How the dialect is stored in bytecode, which is as MLIR stores it.
//!
//! The debug attributes and the loop annotation have an encoding. All other attributes, and all
//! types, are stored as text.

mod attrs;
mod fields;

use regionir::{
    Attr, Context, Decoder, Encoder, Encoding, OpName, PropertyStorage, Result, StoredProperty,
};

pub(crate) struct LlvmEncoding;

impl Encoding for LlvmEncoding {
    fn write_attr(&self, attr: Attr, encoder: &mut dyn Encoder) -> bool {
        attrs::write(attr, encoder)
    }

    fn read_attr(&self, decoder: &mut dyn Decoder) -> Result<Attr> {
        attrs::read(decoder)
    }

    fn stored_properties(&self, ctx: &Context, name: OpName) -> Option<Vec<StoredProperty>> {
        let schema = name.schema(ctx)?;
        let mut properties = StoredProperty::of(schema);
        for (stored, declared) in properties.iter_mut().zip(schema.properties) {
            // Each native property of the dialect is a set of flags.
            if declared.is_native {
                stored.storage = PropertyStorage::Number(u32::BITS);
            }
        }
        Some(properties)
    }
}
