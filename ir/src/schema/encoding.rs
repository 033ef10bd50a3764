//! How a dialect customizes its bytecode. The crate `regionir-bytecode` calls these hooks.

use super::op_schema::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use crate::{Attr, Context, Diagnostic, Ident, Ir, Op, OpName, OpSchema, Presence, Result, Type};

/// The bytecode of a dialect, for [`Dialect::encoding`](crate::Dialect::encoding). Every method is
/// optional.
///
/// A dialect without an encoding stores its types and attributes as text, and the properties of
/// its ops as a dictionary. An encoding can make these smaller and faster to read, but then only a
/// reader that has the dialect can read the file. `docs/bytecode.md` has an example.
#[doc(alias = "BytecodeDialectInterface")]
pub trait Encoding: Send + Sync + 'static {
    /// Writes `ty`, which the dialect declares. Returns `false` to have it stored as text.
    fn write_type(&self, ty: Type, encoder: &mut dyn Encoder) -> bool {
        let _ = (ty, encoder);
        false
    }

    /// Reads what [`write_type`](Self::write_type) wrote. The bytes may be damaged, so this must
    /// not panic.
    fn read_type(&self, decoder: &mut dyn Decoder) -> Result<Type> {
        let _ = decoder;
        Err(Diagnostic::new("the dialect has no encoding of types"))
    }

    /// Writes `attr`, which the dialect declares. Returns `false` to have it stored as text.
    fn write_attr(&self, attr: Attr, encoder: &mut dyn Encoder) -> bool {
        let _ = (attr, encoder);
        false
    }

    /// Reads what [`write_attr`](Self::write_attr) wrote. The bytes may be damaged, so this must
    /// not panic.
    fn read_attr(&self, decoder: &mut dyn Decoder) -> Result<Attr> {
        let _ = decoder;
        Err(Diagnostic::new("the dialect has no encoding of attributes"))
    }

    /// The properties that a tool built with MLIR stores for the op `name`, in any order. Implement
    /// it if such a tool has the dialect too; [`StoredProperty::of`] is usually the answer.
    ///
    /// A file holds no names for these properties, so the list must never change.
    fn stored_properties(&self, ctx: &Context, name: OpName) -> Option<Vec<StoredProperty>> {
        let _ = (ctx, name);
        None
    }

    /// The version that is written into each file. A reader refuses a file of a later version.
    /// Version 0, the default, is not written.
    fn version(&self) -> u64 {
        0
    }

    /// Rewrites the IR in `root`, which was read from a file with the earlier version `from` of the
    /// dialect. The IR is not yet verified, and may hold ops that the dialect no longer declares.
    #[doc(alias = "upgradeFromVersion")]
    fn upgrade(&self, ir: &mut Ir, root: Op, from: u64) -> Result<()> {
        let _ = (ir, root, from);
        Ok(())
    }
}

/// Writes the fields of one type or attribute. Each method has its inverse in [`Decoder`].
#[doc(alias = "DialectBytecodeWriter")]
pub trait Encoder {
    /// The context.
    fn context(&self) -> &Context;
    /// Writes one byte.
    fn byte(&mut self, byte: u8);
    /// Writes a number in one to nine bytes. A number below 128 takes one.
    fn number(&mut self, number: u64);
    /// Writes a number that may be negative.
    fn signed_number(&mut self, number: i64);
    /// Writes `bytes` with their length.
    fn bytes(&mut self, bytes: &[u8]);
    /// Writes a reference to a string, which the file stores once.
    fn string(&mut self, string: Ident);
    /// Writes a reference to a type, which the file stores once.
    fn ty(&mut self, ty: Type);
    /// Writes a reference to an attribute, which the file stores once.
    fn attr(&mut self, attr: Attr);
    /// Writes a reference to an attribute, or that there is none.
    fn optional_attr(&mut self, attr: Option<Attr>);
}

/// Reads the fields of one type or attribute. The reader adds the byte offset to any error.
#[doc(alias = "DialectBytecodeReader")]
pub trait Decoder {
    /// The context.
    fn context(&self) -> &Context;
    /// The [version](Encoding::version) of the dialect that wrote the file.
    fn version(&self) -> u64;
    /// Reads one byte.
    fn byte(&mut self) -> Result<u8>;
    /// Reads a number.
    fn number(&mut self) -> Result<u64>;
    /// Reads a number that counts the items that follow. It is an error if fewer bytes than that
    /// are left, so a damaged count cannot cause a huge allocation.
    fn count(&mut self) -> Result<usize>;
    /// Reads a number that may be negative.
    fn signed_number(&mut self) -> Result<i64>;
    /// Reads bytes with their length.
    fn bytes(&mut self) -> Result<&[u8]>;
    /// Reads a string.
    fn string(&mut self) -> Result<Ident>;
    /// Reads a type.
    fn ty(&mut self) -> Result<Type>;
    /// Reads an attribute.
    fn attr(&mut self) -> Result<Attr>;
    /// Reads an attribute that may be absent.
    fn optional_attr(&mut self) -> Result<Option<Attr>>;
}

/// A property of an op, as MLIR stores it in bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredProperty {
    /// The name in text.
    pub name: &'static str,
    /// How the value is stored.
    pub storage: PropertyStorage,
}

/// How MLIR stores the value of a property in bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PropertyStorage {
    /// As an attribute.
    Required,
    /// As an attribute that may be absent. A property with a default is stored like this too.
    Optional,
    /// As a bare number. In text it is a signless integer of this many bits.
    Number(u32),
    /// As `operandSegmentSizes` or `resultSegmentSizes` with this many sizes.
    SegmentSizes(usize),
}

impl StoredProperty {
    /// The properties of `schema`, in its order, as MLIR stores those of an op that is declared
    /// alike. For a [native](crate::PropertySchema::is_native) property, correct the storage.
    pub fn of(schema: &OpSchema) -> Vec<Self> {
        let mut stored = Vec::new();
        for property in schema.properties {
            let storage = match (property.name, property.presence) {
                (OPERAND_SEGMENTS, _) => PropertyStorage::SegmentSizes(schema.operands.len()),
                (RESULT_SEGMENTS, _) => PropertyStorage::SegmentSizes(schema.results.len()),
                (_, Presence::Required) => PropertyStorage::Required,
                (_, Presence::Optional | Presence::Default(_)) => PropertyStorage::Optional,
            };
            stored.push(Self { name: property.name, storage });
        }
        stored
    }
}
