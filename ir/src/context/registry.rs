//! What a context knows about each dialect and op name.

use std::any::TypeId;
use std::borrow::Cow;

use hashbrown::HashMap;

use super::interner::Interner;
use crate::schema::interface_table::InterfaceTable;
use crate::schema::parametric::ParametricSchema;
use crate::{Attr, Context, Dialect, Dialects, Ident, NamedAttr, OpSchema, Traits};

/// The data that all ops of one name share.
pub(crate) struct OpInfo {
    /// The name, with anything that is not UTF-8 replaced.
    pub(super) text: Cow<'static, str>,
    /// The exact name, in the rare case that it is not UTF-8 and so differs from `text`.
    pub(super) invalid_bytes: Option<Box<[u8]>>,
    /// The position of its dialect in the registry.
    pub(crate) dialect: Option<usize>,
    pub(crate) schema: Option<&'static OpSchema>,
    /// The type of its typed handle, or `()` if the op is undeclared.
    pub(crate) rust_type: TypeId,
    pub(crate) traits: Traits,
    pub(crate) properties: InternedProperties,
    pub(crate) interfaces: InterfaceTable,
    /// The mask of `interfaces`, and of the interfaces that its dialect provides.
    pub(crate) interface_mask: u64,
}

impl OpInfo {
    /// The heap memory that the `OpInfo` of an undeclared op owns.
    pub(super) fn heap_bytes(&self) -> usize {
        let invalid_bytes = self.invalid_bytes.as_deref().unwrap_or_default();
        self.text.len() + invalid_bytes.len() + size_of_val(&*self.properties.names)
    }

    /// The exact name.
    #[inline]
    pub(super) fn name(&self) -> &[u8] {
        self.invalid_bytes.as_deref().unwrap_or(self.text.as_bytes())
    }
}

/// The names and defaults of the properties of an op.
#[derive(Default)]
pub(crate) struct InternedProperties {
    /// In the order of the schema.
    pub(crate) names: Box<[Ident]>,
    /// The dictionary that every op with only default properties shares.
    pub(crate) defaults: Option<Attr>,
}

impl InternedProperties {
    /// Interns `listed`, which has each name with its default.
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
        let defaults = ctx.dict_attr_unless_empty(&defaults);
        Self { names: names.into(), defaults }
    }
}

/// The dialects of a context, and the tables that find their ops, types and attributes.
pub(crate) struct Registry {
    pub(crate) dialects: Vec<Dialect>,
    /// The interfaces that were attached to ops, which a fresh context needs again.
    attached: Vec<(TypeId, InterfaceTable)>,
    /// The position of an [`OpName`](crate::OpName) indexes `declared` followed by `undeclared`.
    pub(super) declared: Vec<OpInfo>,
    pub(super) undeclared: Interner<OpInfo>,
    /// This map and the next give positions in `declared`.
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
            attached: attached.clone(),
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
            // Skip ops whose dialect is not registered in this context.
            let Some(&position) = registry.by_rust_type.get(&op) else { continue };
            let info = &mut registry.declared[position as usize];
            info.interface_mask |= interfaces.mask();
            info.interfaces.extend(interfaces);
        }
        registry
    }

    /// What this registry was made from.
    pub(super) fn to_dialects(&self) -> Dialects {
        Dialects { dialects: self.dialects.clone(), attached: self.attached.clone() }
    }

    /// Registers `dialect`. It panics if a name is taken.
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
            let previous = self.by_name.insert(text.as_bytes(), position);
            assert!(previous.is_none(), "two ops are named '{text}'");
            self.by_rust_type.insert(op.rust_type, position);
            self.declared.push(OpInfo {
                text: Cow::Borrowed(text),
                invalid_bytes: None,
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
            let is_duplicate = |other: &ParametricSchema| {
                other.name == schema.name
                    && other.is_type == schema.is_type
                    && other.overload.is_none()
            };
            assert!(
                !self.parametrics.iter().any(is_duplicate),
                "'{}' is declared twice",
                schema.name
            );
            self.parametric_by_rust_type.insert(schema.rust_type, self.parametrics.len() as u32);
            self.parametrics.push(*schema);
        }
        self.dialects.push(dialect);
    }

    /// Interns the property names and defaults of each declared op. This is a separate step,
    /// because a default can be a dialect attribute, which needs the context to exist.
    pub(crate) fn intern_properties(&self, ctx: &Context) -> Vec<InternedProperties> {
        let intern = |schema: &OpSchema| {
            let listed =
                schema.properties.iter().map(|field| (field.name, field.default_value(ctx)));
            InternedProperties::new(ctx, listed)
        };
        self.declared.iter().filter_map(|info| info.schema).map(intern).collect()
    }

    /// Stores the result of [`intern_properties`](Self::intern_properties).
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
