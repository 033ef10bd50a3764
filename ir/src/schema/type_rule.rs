//! Types of an op that follow from its other types.

use smallvec::SmallVec;

use crate::{Arity, Context, OpSchema, Type, TypeKind};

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
    /// A property that is a type or has one.
    Property(usize),
}

/// Says that the types of one field follow from those of others.
///
/// - With `derive`, each target type is that function's result for the first type of each source.
/// - Without `derive`, there is one source. If it is variadic or optional, the target's types equal
///   the source's types pairwise. Otherwise each target type equals the source's type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TypeRule {
    /// The field whose types follow.
    pub target: Field,
    /// The fields that the types follow from. A fixed type has none.
    pub sources: &'static [Field],
    /// How the types follow, unless they are equal.
    pub derive: Option<fn(&Context, &[Type]) -> Type>,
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
        Self { target, sources, derive, allows_compatible: false }
    }

    #[doc(hidden)]
    pub const fn allowing_compatible(self, allows_compatible: bool) -> Self {
        Self { allows_compatible, ..self }
    }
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

    /// The types that `rule` gives a target of `count` values, unless a source is absent.
    #[inline]
    pub(crate) fn apply_rule<T: AsRef<[Type]>>(
        &self,
        ctx: &Context,
        rule: &TypeRule,
        count: usize,
        types_of: impl Fn(Field) -> T,
    ) -> Option<SmallVec<[Type; 4]>> {
        let first_of = |&source| types_of(source).as_ref().first().copied();
        let ty = match (rule.derive, rule.sources) {
            (Some(derive), sources) => {
                let firsts: Option<SmallVec<[Type; 4]>> = sources.iter().map(first_of).collect();
                derive(ctx, &firsts?)
            }
            (None, &[source]) if self.arity_of(source) != Arity::One => {
                return Some(types_of(source).as_ref().into());
            }
            (None, sources) => first_of(sources.first()?)?,
        };
        Some(SmallVec::from_elem(ty, count))
    }

    /// The error message if the types of an op break `rule`.
    pub(crate) fn rule_problem<T: AsRef<[Type]>>(
        &self,
        ctx: &Context,
        rule: &TypeRule,
        types_of: impl Fn(Field) -> T,
    ) -> Option<String> {
        let found = types_of(rule.target);
        let found = found.as_ref();
        let wanted = self.apply_rule(ctx, rule, found.len(), &types_of)?;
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
