//! What a context knows about each dialect and op name.

use std::any::TypeId;

use hashbrown::HashMap;

use super::interner::Interner;
use crate::schema::interface_table::InterfaceTable;
use crate::schema::parametric::ParametricSchema;
use crate::{Attr, Context, Dialect, Dialects, Ident, NamedAttr, OpSchema, Traits};

pub(crate) struct OpInfo {
    pub(crate) bytes: Box<[u8]>,
    /// `bytes`, with anything that is not UTF-8 replaced.
    pub(crate) text: Box<str>,
    pub(crate) dialect: Option<usize>,
    pub(crate) schema: Option<&'static OpSchema>,
    /// That of `()`, if the op is undeclared.
    pub(crate) rust_type: TypeId,
    pub(crate) traits: Traits,
    pub(crate) properties: InternedProperties,
    pub(crate) interfaces: InterfaceTable,
    /// The mask of those, and of what its dialect answers.
    pub(crate) interface_mask: u64,
}

#[derive(Default)]
pub(crate) struct InternedProperties {
    /// In the order of the schema.
    pub(crate) names: Box<[Ident]>,
    /// The dictionary that every op with only default properties shares.
    pub(crate) defaults: Option<Attr>,
}

impl InternedProperties {
    /// Those of `listed`, which has each name with its default.
    pub(super) fn new(
        ctx: &Context,
        listed: impl IntoIterator<Item = (&'static str, Option<Attr>)>,
    ) -> Self {
        let mut names = Vec::new();
        let mut defaults = Vec::new();
        for (name, default) in listed {
            let name = ctx.ident(name);
            names.push(name);
            defaults.extend(default.map(|value| NamedAttr { name, value }));
        }
        let defaults = (!defaults.is_empty()).then(|| ctx.dict_attr(&defaults));
        Self { names: names.into(), defaults }
    }
}

pub(crate) struct Registry {
    pub(crate) dialects: Vec<Dialect>,
    pub(super) declared: Vec<OpInfo>,
    pub(super) undeclared: Interner<OpInfo>,
    /// Positions in `declared`.
    pub(super) by_name: HashMap<&'static [u8], u32>,
    pub(super) by_rust_type: HashMap<TypeId, u32>,
    /// Dialect types and attributes.
    pub(crate) parametrics: Vec<ParametricSchema>,
    pub(crate) parametric_by_rust_type: HashMap<TypeId, u32>,
}

impl Registry {
    #[track_caller]
    pub(crate) fn new(Dialects { dialects, attached }: Dialects) -> Self {
        let mut registry = Self {
            dialects: Vec::new(),
            declared: Vec::new(),
            undeclared: Interner::default(),
            by_name: HashMap::new(),
            by_rust_type: HashMap::new(),
            parametrics: Vec::new(),
            parametric_by_rust_type: HashMap::new(),
        };
        for dialect in dialects {
            registry.add(dialect);
        }
        for (op, interfaces) in attached {
            // The op's dialect may be one that this context does without.
            let Some(&position) = registry.by_name.get(op.as_bytes()) else { continue };
            let info = &mut registry.declared[position as usize];
            info.interface_mask |= interfaces.mask();
            info.interfaces.extend(interfaces);
        }
        registry
    }

    #[track_caller]
    fn add(&mut self, dialect: Dialect) {
        let name = dialect.name();
        assert!(
            self.dialect_position(name.as_bytes()).is_none(),
            "two dialects are named '{name}'"
        );
        for op in &dialect.ops {
            let text = op.schema.name;
            let position = self.declared.len() as u32;
            let twin = self.by_name.insert(text.as_bytes(), position);
            assert!(twin.is_none(), "two ops are named '{text}'");
            self.by_rust_type.insert(op.rust_type, position);
            self.declared.push(OpInfo {
                bytes: text.as_bytes().into(),
                text: text.into(),
                dialect: Some(self.dialects.len()),
                schema: Some(op.schema),
                rust_type: op.rust_type,
                traits: op.schema.traits,
                properties: InternedProperties::default(),
                interfaces: op.interfaces.clone(),
                interface_mask: op.interfaces.mask() | dialect.answers.mask(),
            });
        }
        for schema in &dialect.parametrics {
            let is_twin = |other: &ParametricSchema| {
                (other.name, other.is_type) == (schema.name, schema.is_type)
                    && other.overload.is_none()
            };
            assert!(!self.parametrics.iter().any(is_twin), "'{}' is declared twice", schema.name);
            self.parametric_by_rust_type.insert(schema.rust_type, self.parametrics.len() as u32);
            self.parametrics.push(*schema);
        }
        self.dialects.push(dialect);
    }

    /// Default values may be dialect attributes, so they are made once the context exists.
    pub(crate) fn intern_properties(&self, ctx: &Context) -> Vec<InternedProperties> {
        let intern = |schema: &OpSchema| {
            InternedProperties::new(
                ctx,
                schema.properties.iter().map(|p| (p.name, p.default_value(ctx))),
            )
        };
        self.declared.iter().filter_map(|info| info.schema).map(intern).collect()
    }

    pub(crate) fn set_properties(&mut self, interned: Vec<InternedProperties>) {
        for (info, properties) in self.declared.iter_mut().zip(interned) {
            info.properties = properties;
        }
    }

    pub(crate) fn dialect_position(&self, name: &[u8]) -> Option<usize> {
        self.dialects.iter().position(|dialect| dialect.name().as_bytes() == name)
    }
}

/// The part of an op's name before the first dot.
pub(crate) fn dialect_prefix(name: &[u8]) -> &[u8] {
    name.split(|&byte| byte == b'.').next().unwrap_or(name)
}

impl Context {
    /// The dialects, the builtin one first.
    pub fn dialects(&self) -> impl ExactSizeIterator<Item = &Dialect> {
        self.registry().dialects.iter()
    }

    /// The dialect of this name.
    pub fn dialect(&self, name: impl AsRef<[u8]>) -> Option<&Dialect> {
        let registry = self.registry();
        registry.dialect_position(name.as_ref()).map(|position| &registry.dialects[position])
    }
}

#[cold]
#[track_caller]
pub(crate) fn not_registered(name: &str) -> ! {
    panic!("'{name}' is not registered: add it to its `Dialect`, and pass that to `Context::new`")
}
