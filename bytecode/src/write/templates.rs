//! Entering the name, attributes and properties of an op into the tables, once for each combination.

use hashbrown::HashMap;
use regionir::{Attr, Encoder, HandleMap, OpName, OpTemplate};

use super::draft::Draft;
use super::fields::Fields;
use super::properties::to_list;
use super::tables::{OpNameEntry, Subject, Tables};
use crate::format::version;
use crate::stored_properties::{self, ListedProperty, is_mlir_dialect};

/// How the ops of one name store their properties.
enum PropertyForm {
    /// As one attribute. Any reader can decode that, and it survives a change of the declaration.
    Whole,
    /// As a list without names, which is what MLIR expects of an op that it knows.
    Listed(Vec<ListedProperty>),
    /// Among the discardable attributes, where MLIR finds them too. This is for an op that MLIR
    /// knows, but whose list the context does not have.
    Merged,
}

struct UsedName {
    id: u32,
    form: PropertyForm,
}

/// What the file says about an op in place of its [`OpTemplate`].
#[derive(Clone, Copy)]
pub(super) struct StoredTemplate {
    pub(super) name_id: u32,
    /// The id of the entry for the dictionary of attributes.
    pub(super) attrs_id: Option<u32>,
    /// The index in the table of properties.
    pub(super) properties: Option<usize>,
}

#[derive(Default)]
pub(super) struct Templates {
    names: HashMap<OpName, UsedName>,
    stored: HandleMap<OpTemplate, StoredTemplate>,
}

/// Splits an op's name at its first dot. A reader joins the parts with a dot only if the second is
/// not empty, so a name that ends at its first dot stays whole.
fn split_name(name: &[u8]) -> (&[u8], &[u8]) {
    match name.iter().position(|&byte| byte == b'.') {
        Some(dot) if dot + 1 < name.len() => (&name[..dot], &name[dot + 1..]),
        _ => (name, &[]),
    }
}

impl UsedName {
    fn new(tables: &mut Tables<'_>, name: OpName) -> Self {
        let ctx = tables.ctx;
        let (dialect, rest) = split_name(name.as_bytes(ctx));
        let is_known_to_mlir = is_mlir_dialect(dialect);
        let list = stored_properties::from_encoding(ctx, name)
            .or_else(|| stored_properties::from_schema(ctx, name).filter(|_| is_known_to_mlir));
        let form = match list {
            Some(list) => {
                PropertyForm::Listed(stored_properties::in_file_order(ctx, list, version::CURRENT))
            }
            None if is_known_to_mlir => PropertyForm::Merged,
            None => PropertyForm::Whole,
        };

        let entry = OpNameEntry {
            dialect: tables.dialect(dialect),
            rest: tables.strings.number(ctx.ident(rest)),
            has_listed_properties: matches!(form, PropertyForm::Listed(_)),
        };
        tables.op_names.push(entry);
        Self { id: tables.op_names.len() as u32 - 1, form }
    }

    fn store(&self, tables: &mut Tables<'_>, template: OpTemplate) -> StoredTemplate {
        let discardable = template.discardable_attrs();
        let mut attrs = discardable.map(Subject::Attr);
        let mut index = None;
        if let Some(properties) = template.properties() {
            index = self.store_properties(tables, properties);
            if index.is_none() {
                attrs = Some(Subject::Merged { properties, discardable });
            }
        }
        let attrs_id = attrs.map(|subject| tables.entry(subject));
        StoredTemplate { name_id: self.id, attrs_id, properties: index }
    }

    /// The index of `properties` in their table, unless they must be merged with the attributes.
    fn store_properties(&self, tables: &mut Tables<'_>, properties: Attr) -> Option<usize> {
        let ctx = tables.ctx;
        let mut draft = Draft::default();
        let mut fields = Fields { tables, draft: &mut draft };
        match &self.form {
            PropertyForm::Whole => fields.attr(properties),
            PropertyForm::Listed(list) => {
                fields.listed_properties(&to_list(ctx, list, properties)?)
            }
            PropertyForm::Merged => return None,
        }
        let next = tables.properties.len();
        Some(*tables.properties.entry(draft).or_insert(next))
    }
}

impl Templates {
    #[inline]
    pub(super) fn get(&mut self, tables: &mut Tables<'_>, template: OpTemplate) -> StoredTemplate {
        *self.stored.entry(template).or_insert_with(|| {
            let name = template.name();
            let used = self.names.entry(name).or_insert_with(|| UsedName::new(tables, name));
            used.store(tables, template)
        })
    }
}
