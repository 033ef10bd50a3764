//! What a context knows about each dialect and op name.

use std::any::TypeId;
use std::fmt;

use hashbrown::HashMap;

use super::interner::Interner;
use super::uniqued_handle;
use crate::schema::dialect::InterfaceTable;
use crate::schema::parametric::ParametricSchema;
use crate::{
    Attr, Context, DeclaredOp, Diagnostic, Dialect, Dialects, Ident, NamedAttr, OpSchema, Result,
    Traits,
};

uniqued_handle! {
    /// The name of an op, declared or not, through which its schema and traits are found.
    #[doc(alias = "OperationName")]
    pub struct OpName, common = 0
}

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
    fn new(ctx: &Context, listed: impl IntoIterator<Item = (&'static str, Option<Attr>)>) -> Self {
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
    declared: Vec<OpInfo>,
    undeclared: Interner<OpInfo>,
    /// Positions in `declared`.
    by_name: HashMap<&'static [u8], u32>,
    by_rust_type: HashMap<TypeId, u32>,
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
        for dialect in [crate::builtin::ops::dialect()].into_iter().chain(dialects) {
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

    #[inline]
    pub(crate) fn declared_name(&self, name: &[u8]) -> Option<OpName> {
        self.registry().by_name.get(name).map(|&position| OpName::at(self, position))
    }

    /// The op name `name`, whether or not a dialect declares it.
    pub fn op_name(&self, name: impl AsRef<[u8]>) -> OpName {
        let registry = self.registry();
        let name = name.as_ref();
        if let Some(declared) = self.declared_name(name) {
            return declared;
        }
        let describe = || {
            let text: Box<str> = String::from_utf8_lossy(name).into();
            let dialect = registry.dialect_position(dialect_prefix(name));
            let traits = dialect.and_then(|at| registry.dialects[at].undeclared_traits);
            let traits = traits.map_or(Traits::NONE, |traits| traits(&text));
            let list = dialect.and_then(|at| registry.dialects[at].undeclared_properties);
            let listed = list.map_or_else(Vec::new, |list| list(self, &text));
            OpInfo {
                bytes: name.into(),
                text,
                dialect,
                schema: None,
                rust_type: TypeId::of::<()>(),
                traits,
                properties: InternedProperties::new(self, listed),
                interfaces: InterfaceTable::default(),
                interface_mask: dialect.map_or(0, |at| registry.dialects[at].answers.mask()),
            }
        };
        let position = registry.undeclared.intern(name, |info| *info.bytes == *name, describe);
        OpName::at(self, registry.declared.len() as u32 + position)
    }

    /// The name of the declared op `O`, found without hashing a string.
    ///
    /// # Panics
    ///
    /// If no dialect of this context has `O`.
    #[inline]
    #[track_caller]
    pub fn op_name_of<O: DeclaredOp>(&self) -> OpName {
        match self.registry().by_rust_type.get(&TypeId::of::<O>()) {
            Some(&position) => OpName::at(self, position),
            None => not_registered(O::SCHEMA.name),
        }
    }
}

#[cold]
#[track_caller]
pub(crate) fn not_registered(name: &str) -> ! {
    panic!("'{name}' is not registered: add it to its `Dialect`, and pass that to `Context::new`")
}

impl OpName {
    #[inline]
    pub(crate) fn info(self, ctx: &Context) -> &OpInfo {
        match ctx.registry().declared.get(self.position(ctx) as usize) {
            Some(info) => info,
            None => self.undeclared_info(ctx),
        }
    }

    /// It stays out of line, so that the many getters that ask for an `OpInfo` can be inlined.
    #[inline(never)]
    fn undeclared_info(self, ctx: &Context) -> &OpInfo {
        let registry = ctx.registry();
        registry.undeclared.get(self.position(ctx) - registry.declared.len() as u32)
    }

    /// The name with its dialect, such as `arith.addi`. Bytes that are not UTF-8 are replaced.
    #[inline]
    pub fn as_str(self, ctx: &Context) -> &str {
        &self.info(ctx).text
    }

    /// The declaration of the op, if it has one.
    #[inline]
    pub fn schema(self, ctx: &Context) -> Option<&'static OpSchema> {
        self.info(ctx).schema
    }

    /// The dialect that the name starts with, if the context has it.
    #[inline]
    pub fn dialect(self, ctx: &Context) -> Option<&Dialect> {
        self.info(ctx).dialect.map(|position| &ctx.registry().dialects[position])
    }

    /// Checks that an op may have this name: not if its dialect is here, and takes only the ops that
    /// it declares, and this is none of them. The error suggests those that are near.
    ///
    /// ```
    /// # use regionir::{Context, dialects};
    /// let ctx = Context::new(dialects::standard());
    /// assert!(ctx.op_name("scf.while").verify(&ctx).is_ok());
    /// assert!(ctx.op_name("unknown.whlie").verify(&ctx).is_ok());
    /// assert!(ctx.op_name("scf.whlie").verify(&ctx).is_err());
    /// ```
    pub fn verify(self, ctx: &Context) -> Result<()> {
        let name = self.as_str(ctx);
        self.verify_with(ctx, |problem| Diagnostic::new(format_args!("'{name}' {problem}")))
    }

    pub(crate) fn verify_with(
        self,
        ctx: &Context,
        error: impl FnOnce(fmt::Arguments<'_>) -> Diagnostic,
    ) -> Result<()> {
        match self.dialect(ctx) {
            Some(dialect) if self.schema(ctx).is_none() && dialect.undeclared_traits.is_none() => {
                let error = error(format_args!("is not an op of the dialect '{}'", dialect.name()));
                Err(error.suggesting_ops(ctx, self.as_str(ctx)))
            }
            _ => Ok(()),
        }
    }

    /// What the op's declaration, or else its dialect, says of it.
    #[inline]
    pub fn traits(self, ctx: &Context) -> Traits {
        self.info(ctx).traits
    }
}
