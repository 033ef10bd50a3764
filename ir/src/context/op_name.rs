//! The names of ops, as handles.

use std::any::TypeId;
use std::fmt;

use super::registry::{InternedProperties, OpInfo, dialect_prefix, not_registered};
use super::uniqued_handle;
use crate::schema::interface_table::InterfaceTable;
use crate::{Context, DeclaredOp, Diagnostic, Dialect, OpSchema, Result, Traits};

uniqued_handle! {
    /// The name of an op, declared or not, through which its schema and traits are found.
    #[doc(alias = "OperationName")]
    pub struct OpName, common = 0
}

impl Context {
    /// The op name `name`, if a dialect declares it.
    #[inline]
    pub(crate) fn declared_name(&self, name: &[u8]) -> Option<OpName> {
        self.registry().by_name.get(name).map(|&position| OpName::at(self, position))
    }

    /// The op name `name`, whether or not a dialect declares it.
    pub fn op_name(&self, name: impl AsRef<[u8]>) -> OpName {
        self.op_name_from_bytes(name.as_ref())
    }

    /// The part of `op_name` that is not generic.
    fn op_name_from_bytes(&self, name: &[u8]) -> OpName {
        let registry = self.registry();
        if let Some(declared) = self.declared_name(name) {
            return declared;
        }
        let position = registry.undeclared.intern(
            name,
            |info| info.name() == name,
            || {
                let info = self.describe_undeclared(name);
                self.tables(|herd, _| herd.count_bytes(info.heap_bytes()));
                info
            },
        );
        OpName::at(self, registry.declared.len() as u32 + position)
    }

    /// The `OpInfo` of an undeclared op. If the op's dialect is registered, its hooks supply the
    /// traits, properties and interfaces.
    fn describe_undeclared(&self, name: &[u8]) -> OpInfo {
        let registry = self.registry();
        let dialect = registry.dialect_position(dialect_prefix(name));
        let claims_the_op = |&position: &usize| {
            let dialect = &registry.dialects[position];
            dialect.undeclared_traits.is_some() || !dialect.has_unregistered_fallback
        };
        let mut info = OpInfo {
            text: String::from_utf8_lossy(name).into_owned().into(),
            invalid_bytes: str::from_utf8(name).is_err().then(|| name.into()),
            dialect: dialect.filter(claims_the_op),
            schema: None,
            rust_type: TypeId::of::<()>(),
            traits: Traits::NONE,
            properties: InternedProperties::default(),
            interfaces: InterfaceTable::default(),
            interface_mask: 0,
        };
        let Some(position) = info.dialect else { return info };

        let dialect = &registry.dialects[position];
        if let Some(traits) = dialect.undeclared_traits {
            info.traits = traits(&info.text);
        }
        if let Some(list) = dialect.undeclared_properties {
            info.properties = InternedProperties::new(self, list(self, &info.text));
        }
        info.interface_mask = dialect.answers.mask();
        info
    }

    /// Whether a dialect of this context has the op `O`. Check this before creating an op of another
    /// dialect: a dialect of the same name might have other ops.
    pub fn has_op<O: DeclaredOp>(&self) -> bool {
        self.registry().by_rust_type.contains_key(&TypeId::of::<O>())
    }

    /// The name of the declared op `O`, found without hashing a string.
    ///
    /// # Panics
    ///
    /// If no dialect of this context has `O`.
    #[track_caller]
    pub fn op_name_of<O: DeclaredOp>(&self) -> OpName {
        self.op_name_of_type(TypeId::of::<O>(), O::NAME)
    }

    /// The part of `op_name_of` that is not generic.
    #[track_caller]
    fn op_name_of_type(&self, rust_type: TypeId, name: &'static str) -> OpName {
        match self.registry().by_rust_type.get(&rust_type) {
            Some(&position) => OpName::at(self, position),
            None => not_registered(name),
        }
    }
}

impl OpName {
    #[inline]
    pub(crate) fn info(self, ctx: &Context) -> &OpInfo {
        match ctx.registry().declared.get(self.position(ctx) as usize) {
            Some(info) => info,
            None => self.undeclared_info(ctx),
        }
    }

    /// This stays out of line, so that the many getters that need an `OpInfo` can be inlined.
    #[inline(never)]
    fn undeclared_info(self, ctx: &Context) -> &OpInfo {
        let registry = ctx.registry();
        registry.undeclared.get(self.position(ctx) - registry.declared.len() as u32)
    }

    /// The name with its dialect, such as `arith.addi`. Bytes that are not UTF-8 are replaced.
    pub fn as_str(self, ctx: &Context) -> &str {
        &self.info(ctx).text
    }

    /// The exact name, even if it is not UTF-8.
    pub fn as_bytes(self, ctx: &Context) -> &[u8] {
        self.info(ctx).name()
    }

    /// The declaration of the op, if it has one.
    #[inline]
    pub fn schema(self, ctx: &Context) -> Option<&'static OpSchema> {
        self.info(ctx).schema
    }

    /// The dialect that the name starts with, if the context has it.
    pub fn dialect(self, ctx: &Context) -> Option<&Dialect> {
        self.info(ctx).dialect.map(|position| &ctx.registry().dialects[position])
    }

    /// Checks that this is a valid op name. Fails if the name is undeclared, and its dialect is
    /// registered and accepts only declared ops. The error suggests similar names.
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

    /// Like [`verify`](Self::verify), with `error` to make the diagnostic from the problem.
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

    /// The op's traits. For an undeclared op, its dialect may supply them.
    #[inline]
    pub fn traits(self, ctx: &Context) -> Traits {
        self.info(ctx).traits
    }
}
