//! Turning the name, attributes and properties of an op into an [`OpTemplate`], once for each
//! combination.

use hashbrown::hash_map::{Entry, HashMap};
use regionir::{Attr, Context, Ident, NamedAttr, OpName, OpTemplate};

use super::dialects::FileOpName;
use super::error::{Error, Result};
use super::fields::Fields;
use super::tables::Tables;
use crate::format::version;
use crate::stored_properties::{self, ListedProperty};

const SYMBOL_NAME: &str = "sym_name";

/// The names of the segment sizes in files before version 6, each with its present name.
const OLD_NAMES: [(&str, &str); 2] = [
    ("operand_segment_sizes", "operandSegmentSizes"),
    ("result_segment_sizes", "resultSegmentSizes"),
];

/// The positions of the parts of a template in their tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TemplateKey {
    pub(super) name: usize,
    pub(super) attrs: Option<usize>,
    pub(super) properties: Option<usize>,
}

/// What is known about an op name that has been used.
struct UsedName {
    name: OpName,
    /// The properties in the order of the file, if they are known.
    stored_properties: Option<Vec<ListedProperty>>,
    /// The last template of this name. The next op of the name usually has it too.
    last: Option<(TemplateKey, OpTemplate)>,
}

pub(super) struct Templates {
    names: Vec<Option<UsedName>>,
    made: HashMap<TemplateKey, OpTemplate>,
    /// The interned [`SYMBOL_NAME`].
    symbol_name: Ident,
}

impl Templates {
    pub(super) fn new(ctx: &Context, tables: &Tables<'_>) -> Self {
        Self {
            names: tables.dialects.op_names.iter().map(|_| None).collect(),
            made: HashMap::new(),
            symbol_name: ctx.ident(SYMBOL_NAME),
        }
    }

    /// The template of the op that starts at `offset`.
    #[inline]
    pub(super) fn get(
        &mut self,
        fields: &mut Fields<'_, '_>,
        key: TemplateKey,
        offset: usize,
    ) -> Result<OpTemplate> {
        match &self.names[key.name] {
            Some(UsedName { last: Some((last_key, template)), .. }) if *last_key == key => {
                Ok(*template)
            }
            _ => self.find_or_make(fields, key, offset),
        }
    }

    /// The name of the symbol that the op at `offset` defines, if any. Where the format allows,
    /// the op's other properties are not decoded.
    pub(super) fn symbol_name(
        &mut self,
        fields: &mut Fields<'_, '_>,
        key: TemplateKey,
        offset: usize,
    ) -> Result<Option<Ident>> {
        let ctx = fields.ctx;
        let used = UsedName::get(&mut self.names, fields, key.name, offset)?;
        if let Some(list) = &used.stored_properties
            && let Some(index) = key.properties
            && fields.tables.dialects.op_names[key.name].was_registered
        {
            let mut stored = fields.at(fields.tables.properties[index]);
            if let Some(name) = stored.listed_property(list, self.symbol_name)? {
                return Ok(name.as_ident(ctx));
            }
        }
        let template = self.get(fields, key, offset)?;
        let mut dicts = [template.properties(), template.discardable_attrs()].into_iter().flatten();
        Ok(dicts.find_map(|dict| dict.get(ctx, SYMBOL_NAME)).and_then(|name| name.as_ident(ctx)))
    }

    fn find_or_make(
        &mut self,
        fields: &mut Fields<'_, '_>,
        key: TemplateKey,
        offset: usize,
    ) -> Result<OpTemplate> {
        let used = UsedName::get(&mut self.names, fields, key.name, offset)?;
        let template = match self.made.entry(key) {
            Entry::Occupied(made) => *made.get(),
            Entry::Vacant(vacant) => *vacant.insert(used.template(fields, key, offset)?),
        };
        used.last = Some((key, template));
        Ok(template)
    }
}

impl UsedName {
    /// The item of `names` at `index`, which is filled in at its first use.
    #[inline]
    fn get<'n>(
        names: &'n mut [Option<Self>],
        fields: &mut Fields<'_, '_>,
        index: usize,
        offset: usize,
    ) -> Result<&'n mut Self> {
        match &mut names[index] {
            Some(used) => Ok(used),
            unused => {
                let in_file = fields.tables.dialects.op_names[index];
                Ok(unused.insert(Self::new(fields, in_file, offset)?))
            }
        }
    }

    fn new(fields: &mut Fields<'_, '_>, in_file: FileOpName, offset: usize) -> Result<Self> {
        let ctx = fields.ctx;
        in_file.dialect.version(ctx, offset)?;
        let mut text = in_file.dialect.name.as_bytes(ctx).to_vec();
        let rest = in_file.rest.as_bytes(ctx);
        if !rest.is_empty() {
            text.push(b'.');
            text.extend_from_slice(rest);
        }
        // Many names may be joined from a few long strings.
        fields.spend(text.len())?;
        if text.is_empty() || text.contains(&0) {
            let problem = "an op's name must not be empty or hold a null character";
            return Err(Error::new(offset, problem));
        }

        let name = ctx.op_name(text);
        let options = &fields.tables.options;
        if !options.allow_unregistered_dialects && name.dialect(ctx).is_none() {
            let name = name.as_str(ctx);
            let hint = options.unregistered_dialect_hint;
            let problem =
                format!("'{name}' is of an unregistered dialect: {hint} if that is intended");
            return Err(Error::new(offset, problem));
        }

        let stored_properties = stored_properties::from_encoding(ctx, name)
            .or_else(|| stored_properties::from_schema(ctx, name));
        let stored_properties = stored_properties
            .map(|list| stored_properties::in_file_order(ctx, list, fields.tables.version));
        Ok(Self { name, stored_properties, last: None })
    }

    fn template(
        &self,
        fields: &mut Fields<'_, '_>,
        key: TemplateKey,
        offset: usize,
    ) -> Result<OpTemplate> {
        let ctx = fields.ctx;
        let merged = key.attrs.and_then(|index| fields.tables.notes.merged_properties.get(&index));
        let mut properties = None;
        let dict = if let Some(&note) = merged {
            let mut note = fields.at(note);
            properties = note.optional_attr()?;
            note.optional_attr()?
        } else {
            key.attrs.map(|index| fields.attr_at(index)).transpose()?
        };
        if let Some(index) = key.properties {
            properties = Some(self.properties(fields, key.name, index, offset)?);
        }

        let attrs = dict.map_or(Some(&[][..]), |dict| dict.as_dict(ctx));
        let attrs =
            attrs.ok_or_else(|| Error::new(offset, "expected a dictionary of attributes"))?;
        let mut attrs = attrs.to_vec();
        if fields.tables.version < version::BARE_SEGMENT_SIZES {
            self.rename_segment_sizes(ctx, &mut attrs);
        }
        let template = OpTemplate::new(ctx, self.name, properties, &attrs);

        // Moving properties out of the attributes, or adding defaults, copies a dictionary.
        let stored_and_made =
            [(properties, template.properties()), (dict, template.discardable_attrs())];
        for (stored, made) in stored_and_made {
            if let Some(copy) = made.filter(|_| made != stored).and_then(|made| made.as_dict(ctx)) {
                fields.spend(copy.len())?;
            }
        }
        Ok(template)
    }

    fn properties(
        &self,
        fields: &mut Fields<'_, '_>,
        name: usize,
        index: usize,
        offset: usize,
    ) -> Result<Attr> {
        let in_file = fields.tables.dialects.op_names[name];
        let mut stored = fields.at(fields.tables.properties[index]);
        let properties = match &self.stored_properties {
            _ if !in_file.was_registered => stored.attr()?,
            Some(list) => stored.listed_properties(list)?,
            None => {
                return Err(Error::new(
                    offset,
                    format_args!(
                        "only the dialect '{}' can decode the properties of '{}': write the file \
                         with `mlir-opt --emit-bytecode --emit-bytecode-version=4`, which stores \
                         them as attributes",
                        in_file.dialect.name.display(stored.ctx),
                        self.name.as_str(stored.ctx)
                    ),
                ));
            }
        };
        stored.cursor.finish("the properties of an op")?;
        Ok(properties)
    }

    fn rename_segment_sizes(&self, ctx: &Context, attrs: &mut [NamedAttr]) {
        let declared = self.stored_properties.as_deref().unwrap_or_default();
        for (old, new) in OLD_NAMES {
            if let Some(attr) =
                attrs.iter_mut().find(|attr| attr.name.as_bytes(ctx) == old.as_bytes())
                && declared.iter().any(|property| property.name == ctx.ident(new))
            {
                attr.name = ctx.ident(new);
            }
        }
    }
}
