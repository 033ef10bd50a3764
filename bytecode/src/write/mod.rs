//! Writing bytecode.
//!
//! | Files | Their job |
//! |---|---|
//! | `output`, `draft` | Numbers and sections, and bytes with holes for the indices |
//! | `tables`, `fields` | Numbering all that is referred to |
//! | `properties`, `templates`, `use_order`, `ops` | Drafting the ops |
//! | `builtin_types`, `builtin_attrs`, `entries` | Drafting the types and attributes that the ops use |
//! | `resources`, `sections` | The other sections |

mod builtin_attrs;
mod builtin_types;
mod draft;
mod entries;
mod fields;
mod ops;
mod output;
mod properties;
mod resources;
mod sections;
mod tables;
mod templates;
mod use_order;

use regionir::{Ir, Op, Result};

use self::draft::{Draft, Indices};
use self::entries::Entries;
use self::output::Output;
use self::resources::Resources;
use self::tables::Tables;
use crate::format::{MAGIC, section, version};

/// The name of the writer, which MLIR shows in its errors. It has no version, so that the same IR
/// gives the same bytes for as long as the format stays.
const PRODUCER: &[u8] = b"regionir\0";

/// Writes `op`, which is usually a module, as a file in the current version of the format.
///
/// The file keeps the locations, the resources, the identities of distinct attributes and the order
/// of each value's uses. The same IR always gives the same bytes. The IR is not verified.
///
/// # Errors
///
/// - If `op` has results or successors.
/// - If an operand or a successor is defined outside `op`, or is out of scope in invalid IR.
/// - If a resource needs an alignment above 2 MiB.
#[doc(alias = "writeBytecodeToFile")]
pub fn write(ir: &Ir, op: impl Into<Op>) -> Result<Vec<u8>> {
    let root = op.into();
    // Lists that grow step by step would touch twice the memory.
    let op_count = root.walk(ir).count();
    let mut tables = Tables::new(ir, op_count);
    let ops = ops::write_ops(ir, root, &mut tables, Draft::for_ops(op_count))?;
    let mut entries = Entries::encode(&mut tables);
    let resources = Resources::write(&mut tables, root.file_resources(ir))?;

    let order = entries.order(&tables);
    let indices = Indices { entries: order.indices(), op_names: tables.op_name_indices() };
    let [entry_sizes, entry_data] = entries.sections(&mut tables, &order, &indices);

    let mut file = MAGIC.to_vec();
    file.number(version::CURRENT);
    file.extend_from_slice(PRODUCER);
    file.section(section::DIALECTS, &tables.dialect_section());
    file.section(section::ENTRY_SIZES, &entry_sizes);
    file.section(section::ENTRIES, &entry_data);
    ops.fill(&indices, &mut file);
    if let Some(Resources { sizes, data, alignment }) = resources {
        file.section(section::RESOURCE_SIZES, &sizes);
        file.aligned_section(section::RESOURCES, alignment, &data);
    }
    file.section(section::STRINGS, &tables.string_section());
    file.section(section::PROPERTIES, &tables.properties_section(&indices));
    Ok(file)
}
