//! Types of an op that follow from its other types.

use smallvec::SmallVec;

use crate::{Arity, Attr, Context, OpSchema, Presence, Result, Type, TypeKind};

/// The most types of one field that a message lists.
const MAX_SHOWN_TYPES: usize = 20;

/// A field that has a type, by its position among those of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Field {
    /// An operand field.
    Operand(usize),
    /// A result field.
    Result(usize),
    /// A property. [`TypeRule::infer`] reads its value. Other rules read the type that it is or has.
    Property(usize),
}

/// What [`TypeRule::infer`] receives for one of the rule's sources.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum RuleInput<'a> {
    /// All the types of an operand or result field.
    Types(&'a [Type]),
    /// The value of a property, unless the property is absent.
    Property(Option<Attr>),
}

/// Computes all the types of a field, or says why the inputs allow none.
type InferFn = fn(&Context, &[RuleInput<'_>]) -> Result<Vec<Type>>;

/// Says that the types of one field follow from those of others.
///
/// - With `derive`, each target type is that function's result for the first type of each source.
/// - With `infer`, the target's types are the list that this function returns.
/// - With neither, the rule is an *equality*, and has one source. If the source is variadic or
///   optional, the target's types equal the source's types pairwise. Otherwise each target type
///   equals the source's type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TypeRule {
    /// The field whose types follow.
    pub target: Field,
    /// The fields that the types follow from. A fixed type has none.
    pub sources: &'static [Field],
    /// The function of `#[ty(= f(...))]`, or of a fixed type.
    pub derive: Option<fn(&Context, &[Type]) -> Type>,
    /// The function of `#[infer(f(...))]`. It takes one input for each source. The caller must first
    /// check that each input meets the arity and the constraint of its field.
    pub infer: Option<InferFn>,
    /// Whether a ranked tensor may also differ in which of its sizes are known. The op is then
    /// written in generic form.
    pub allows_compatible: bool,
}

impl TypeRule {
    /// A rule that allows only the exact types.
    pub const fn new(
        target: Field,
        sources: &'static [Field],
        derive: Option<fn(&Context, &[Type]) -> Type>,
    ) -> Self {
        Self { target, sources, derive, infer: None, allows_compatible: false }
    }

    /// Whether the rule says that two fields have equal types, and so has no function.
    #[inline]
    pub const fn is_equality(&self) -> bool {
        self.derive.is_none() && self.infer.is_none()
    }

    #[doc(hidden)]
    pub const fn inferred_by(self, infer: InferFn) -> Self {
        Self { infer: Some(infer), ..self }
    }

    #[doc(hidden)]
    pub const fn allowing_compatible(self, allows_compatible: bool) -> Self {
        Self { allows_compatible, ..self }
    }
}

/// The fields of an op that exists, or of one that is being parsed or built.
pub(crate) trait FieldReader {
    /// The types of `field`. A property gives the type that it is or has, if any.
    fn types(&self, field: Field) -> SmallVec<[Type; 4]>;

    /// The value of the property at `index`, or else its default.
    fn property(&self, index: usize) -> Option<Attr>;
}

impl OpSchema {
    /// The name and arity of a field.
    pub(crate) fn describe(&self, field: Field) -> (&'static str, Arity) {
        match field {
            Field::Operand(index) => (self.operands[index].name, self.operands[index].arity),
            Field::Result(index) => (self.results[index].name, self.results[index].arity),
            Field::Property(index) => (self.properties[index].name, Arity::One),
        }
    }

    fn name_of(&self, field: Field) -> &'static str {
        let (name, _) = self.describe(field);
        name
    }

    #[inline]
    fn arity_of(&self, field: Field) -> Arity {
        let (_, arity) = self.describe(field);
        arity
    }

    /// The types that `rule` gives a target of `count` values, unless a source is absent. The error
    /// is the message of a function that refuses its inputs.
    pub(crate) fn apply_rule(
        &self,
        ctx: &Context,
        rule: &TypeRule,
        count: usize,
        fields: &impl FieldReader,
    ) -> Result<Option<SmallVec<[Type; 4]>>, String> {
        if let Some(infer) = rule.infer {
            return Ok(Some(self.call_infer(ctx, infer, rule.sources, fields)?.into()));
        }
        let first_of = |&source: &Field| fields.types(source).first().copied();
        let ty = match (rule.derive, rule.sources) {
            (Some(derive), sources) => {
                let firsts: Option<SmallVec<[Type; 4]>> = sources.iter().map(first_of).collect();
                firsts.map(|firsts| derive(ctx, &firsts))
            }
            (None, &[source]) if self.arity_of(source) != Arity::One => {
                return Ok(Some(fields.types(source)));
            }
            (None, sources) => sources.first().and_then(first_of),
        };
        Ok(ty.map(|ty| SmallVec::from_elem(ty, count)))
    }

    /// Calls `infer`, unless a source has a number of values that its declaration does not allow.
    fn call_infer(
        &self,
        ctx: &Context,
        infer: InferFn,
        sources: &[Field],
        fields: &impl FieldReader,
    ) -> Result<Vec<Type>, String> {
        let lists: SmallVec<[_; 4]> = sources.iter().map(|&source| fields.types(source)).collect();
        let mut inputs = SmallVec::<[RuleInput<'_>; 4]>::new();
        for (&source, types) in sources.iter().zip(&lists) {
            let (name, arity) = self.describe(source);
            if let Field::Property(index) = source {
                let value = fields.property(index);
                if value.is_none() && !matches!(self.properties[index].presence, Presence::Optional)
                {
                    return Err(format!("requires attribute '{name}'"));
                }
                inputs.push(RuleInput::Property(value));
                continue;
            }
            let count = types.len();
            if (arity == Arity::One && count == 0) || (arity != Arity::Variadic && count > 1) {
                return Err(format!("needs one type for '{name}', but has {count}"));
            }
            inputs.push(RuleInput::Types(types));
        }
        infer(ctx, &inputs).map_err(|error| error.message().to_owned())
    }

    /// The error message if the fields of an op break `rule`.
    pub(crate) fn rule_problem(
        &self,
        ctx: &Context,
        rule: &TypeRule,
        fields: &impl FieldReader,
    ) -> Option<String> {
        let found = &fields.types(rule.target)[..];
        let wanted = match self.apply_rule(ctx, rule, found.len(), fields) {
            Ok(wanted) => wanted?,
            Err(problem) => return Some(problem),
        };
        let agree = |(&found, &wanted): (&Type, &Type)| {
            found == wanted || (rule.allows_compatible && is_compatible_tensor(ctx, found, wanted))
        };
        if found.len() == wanted.len() && found.iter().zip(&wanted).all(agree) {
            return None;
        }

        let list = |types: &[Type]| {
            let texts = types.iter().take(MAX_SHOWN_TYPES).map(|ty| ty.display(ctx).to_string());
            texts.collect::<Vec<_>>().join(", ")
        };
        let name = self.name_of(rule.target);
        let reason = match rule.sources.first() {
            Some(&source) => format!(", going by '{}'", self.name_of(source)),
            None => String::new(),
        };
        Some(format!(
            "'{name}' must have type '{}'{reason}, but has '{}'",
            list(&wanted),
            list(found)
        ))
    }
}

/// Whether both are ranked tensors that could be the same at run time. `found` may add an encoding.
fn is_compatible_tensor(ctx: &Context, found: Type, wanted: Type) -> bool {
    match (found.kind(ctx), wanted.kind(ctx)) {
        (
            TypeKind::Tensor { shape: Some(_), element, encoding },
            TypeKind::Tensor { shape: Some(_), element: wanted_element, encoding: wanted_encoding },
        ) => {
            element == wanted_element
                && (wanted_encoding.is_none() || encoding == wanted_encoding)
                && found.is_shape_compatible(ctx, wanted)
        }
        _ => false,
    }
}
