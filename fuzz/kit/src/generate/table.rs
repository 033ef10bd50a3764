//! What a generator can make, and how often. The table is computed once, from the options.

use std::collections::HashMap;

use regionir::prelude::*;
use regionir::{Arity, Field, OpName, OpSchema, Presence, RuleInput};

use super::compound::inner_types;
use super::feature::Feature;
use super::options::{Options, default_weight, dialect_of, is_standard_dialect, source_dialects};
use super::samples;
use super::special_ops::{Adjustment, Role, StandardStep};
use super::typing::Typing;
use crate::random::Random;

pub(super) struct Table {
    /// The types to choose from.
    pub types: Vec<Type>,
    /// Every registered op that can appear in a function, whatever its weight.
    pub templates: Vec<OpTemplate>,
    /// The indices in `templates` of the *plain* ops: those that a step may make from their schema,
    /// and that have no regions or successors.
    pub plain: Vec<usize>,
    /// Whether arith may be used for constants, and to convert and combine values.
    pub has_arith: bool,
    /// The numbers among `types`, which memrefs may hold.
    pub element_types: Vec<Type>,
    /// Whether memrefs may be allocated and accessed.
    pub has_memref: bool,
    /// Whether a hook, or an op outside the standard dialects, has a weight.
    pub has_user_recipes: bool,
    recipes: Recipes,
    /// The items of `recipes` that the user has added, or has given more than their default weight.
    preferred: Recipes,
}

/// How to perform one step.
#[derive(Clone, Copy)]
pub(super) enum Recipe {
    /// An op that is not a terminator, by its index in [`Table::templates`].
    Op(usize),
    /// A terminator with successors, by its index in [`Table::templates`].
    Branch(usize),
    Standard(StandardStep),
    /// An op on the variables of a dialect other than memref, by its index in [`Table::templates`].
    Variable(usize, Role),
    /// A hook of the user's, by its index in the list that [`Table::new`] was given.
    Hook(usize),
}

/// A list of recipes, each with a weight above 0.
#[derive(Default)]
struct Recipes(Vec<WeightedRecipe>);

impl Recipes {
    fn push(&mut self, name: &str, weight: u64, recipe: Recipe) {
        if weight > 0 {
            let cumulative_weight = self.total_weight() + weight;
            self.0.push(WeightedRecipe { recipe, name: name.to_owned(), cumulative_weight });
        }
    }

    fn total_weight(&self) -> u64 {
        self.0.last().map_or(0, |last| last.cumulative_weight)
    }

    /// A random recipe, chosen in proportion to the weights.
    fn pick(&self, random: &mut Random<'_>) -> Option<&WeightedRecipe> {
        let max = self.total_weight().checked_sub(1)?;
        let number = random.up_to(max);
        let index = self.0.partition_point(|entry| entry.cumulative_weight <= number);
        Some(&self.0[index])
    }

    fn iter(&self) -> impl Iterator<Item = Recipe> {
        self.0.iter().map(|entry| entry.recipe)
    }
}

pub(super) struct WeightedRecipe {
    pub recipe: Recipe,
    /// The name of the op or hook. It is empty for a pattern of several ops.
    pub name: String,
    /// The sum of the weights up to and including this recipe's.
    cumulative_weight: u64,
}

/// The schema of an op, with what the generator precomputes about it.
pub(super) struct OpTemplate {
    pub name: OpName,
    pub schema: &'static OpSchema,
    pub typing: Typing,
    /// For each property, some values that it accepts.
    pub samples: Vec<Vec<Attr>>,
    pub adjustment: Option<Adjustment>,
    pub is_loop: bool,
    /// What the op does to variables, if its recipe is [`Recipe::Variable`].
    pub role: Option<Role>,
}

impl Table {
    pub(super) fn new(options: &Options, hook_names: &[&str]) -> Self {
        let ctx = &options.ctx;
        let (types, fallback_types) = match &options.types {
            Some(types) => (types.clone(), Vec::new()),
            None => (samples::default_types(ctx), samples::shaped_types(ctx)),
        };
        let sample_attrs = samples::attrs(ctx);
        let mut element_types = types.clone();
        element_types.retain(|&ty| is_element_type(ctx, ty));
        let has_memref = options.has(Feature::Effects)
            && !element_types.is_empty()
            && ["arith.constant", "memref.load", "memref.store"]
                .iter()
                .all(|op| options.may_add(op))
            && ["memref.alloca", "memref.alloc"].iter().any(|op| options.may_add(op));
        let roles = roles(options, hook_names);
        let mut table = Self {
            element_types,
            has_memref,
            types,
            templates: Vec::new(),
            plain: Vec::new(),
            has_arith: options.may_add("arith.constant"),
            has_user_recipes: false,
            recipes: Recipes::default(),
            preferred: Recipes::default(),
        };

        for schema in source_dialects(ctx).flat_map(Dialect::ops) {
            if schema.traits.contains(Traits::SYMBOL) {
                continue;
            }
            let index = table.templates.len();
            table.templates.push(OpTemplate {
                name: ctx.op_name(schema.name),
                schema,
                typing: Typing::new(ctx, schema, &table.types, &fallback_types),
                samples: samples::for_properties(ctx, schema, &sample_attrs),
                adjustment: Adjustment::for_op(schema.name),
                is_loop: ctx.op_name(schema.name).interface_origin::<dyn Loop>(ctx).is_some(),
                role: roles.get(schema.name).copied(),
            });

            let weight = options.weight_of(schema.name);
            if weight == 0 || hook_names.contains(&schema.name) || !features_allow(options, schema)
            {
                continue;
            }
            if let Some(step) = StandardStep::for_op(ctx, schema.name) {
                table.add_recipe(schema.name, weight, Recipe::Standard(step));
            } else if let Some(&role) = roles.get(schema.name) {
                table.add_recipe(schema.name, weight, Recipe::Variable(index, role));
                if role == Role::Allocate {
                    table.plain.push(index);
                }
            } else if !schema.successors.is_empty() {
                table.add_recipe(schema.name, weight, Recipe::Branch(index));
            } else if !schema.traits.contains(Traits::TERMINATOR) {
                table.add_recipe(schema.name, weight, Recipe::Op(index));
                if schema.regions.is_empty() {
                    table.plain.push(index);
                }
            }
        }

        for (weight, step) in StandardStep::patterns(options) {
            // A higher weight for the whole of memref also holds for the patterns of its ops.
            let memref_weight = options.dialect_weight("memref").filter(|&raised| raised > weight);
            match (step, memref_weight) {
                (StandardStep::Memory(_), Some(raised)) => {
                    table.recipes.push("", raised, Recipe::Standard(step));
                    table.preferred.push("", raised, Recipe::Standard(step));
                }
                _ => table.add_recipe("", weight, Recipe::Standard(step)),
            }
        }
        for (index, name) in hook_names.iter().enumerate() {
            table.add_recipe(name, options.weight_of(name), Recipe::Hook(index));
        }
        table
    }

    fn add_recipe(&mut self, name: &str, weight: u64, recipe: Recipe) {
        let is_from_user = match recipe {
            Recipe::Op(index) | Recipe::Branch(index) | Recipe::Variable(index, _) => {
                !is_standard_dialect(dialect_of(self.templates[index].schema.name))
            }
            Recipe::Standard(_) => false,
            Recipe::Hook(_) => true,
        };
        self.recipes.push(name, weight, recipe);
        self.has_user_recipes |= is_from_user && weight > 0;
        if is_from_user || (!name.is_empty() && weight > default_weight(name)) {
            self.preferred.push(name, weight, recipe);
        }
    }

    pub(super) fn preferred(&self) -> impl Iterator<Item = Recipe> {
        self.preferred.iter()
    }

    /// A random recipe, chosen in proportion to the weights. Returns `None` if all weights are 0.
    pub(super) fn pick_recipe(&self, random: &mut Random<'_>) -> Option<Recipe> {
        Some(self.recipes.pick(random)?.recipe)
    }

    /// A recipe for a program to concentrate on. It is mostly a preferred one. Otherwise the
    /// weights are sometimes ignored, so that each rare op is common in some programs.
    pub(super) fn pick_focus(&self, random: &mut Random<'_>) -> Option<&WeightedRecipe> {
        if self.preferred().next().is_some() && !random.one_in(4) {
            self.preferred.pick(random)
        } else if random.one_in(3) {
            let last = self.recipes.0.len().checked_sub(1)?;
            self.recipes.0.get(random.up_to(last as u64) as usize)
        } else {
            self.recipes.pick(random)
        }
    }

    /// The indices in `templates` of the ops with this role.
    pub(super) fn ops_with(&self, role: Role) -> Vec<usize> {
        let has_role = |recipe| match recipe {
            Recipe::Variable(index, other) if other == role => Some(index),
            _ => None,
        };
        self.recipes.iter().filter_map(has_role).collect()
    }

    /// The template of the op `name`, if the op is in `plain`, and no adjustment keeps its operands
    /// in range. The operands and properties of such an op can change.
    pub(super) fn freely_mutable_template(&self, name: OpName) -> Option<&OpTemplate> {
        let mut plain = self.plain.iter().map(|&index| &self.templates[index]);
        let template = plain.find(|template| template.name == name)?;
        template.adjustment.is_none_or(Adjustment::only_adds_flags).then_some(template)
    }
}

fn is_element_type(ctx: &Context, ty: Type) -> bool {
    let is_usual_integer = SignlessInteger::accepts(ctx, ty) && ty.int_width(ctx) > Some(0);
    is_usual_integer || [ctx.index_type(), ctx.f32_type(), ctx.f64_type()].contains(&ty)
}

/// The roles of the ops outside memref. If the generator cannot allocate variables by itself, no op
/// has a role, and loads and stores take any address that they find.
fn roles(options: &Options, hook_names: &[&str]) -> HashMap<&'static str, Role> {
    let mut scratch = Ir::new(&options.ctx);
    let dialects = options.ctx.dialects().filter(|dialect| !is_standard_dialect(dialect.name()));
    let mut roles = HashMap::new();
    for schema in dialects.flat_map(Dialect::ops) {
        let is_made = options.weight_of(schema.name) > 0 && !hook_names.contains(&schema.name);
        if is_made && schema.regions.is_empty() && schema.successors.is_empty() {
            roles.extend(Role::for_op(&mut scratch, schema.name).map(|role| (schema.name, role)));
        }
    }
    if !roles.values().any(|&role| role == Role::Allocate) {
        roles.clear();
    }
    roles
}

/// Whether the features allow the op, as far as its schema tells.
fn features_allow(options: &Options, schema: &OpSchema) -> bool {
    (schema.regions.is_empty() || options.has(Feature::Regions))
        && (schema.successors.is_empty() || options.has(Feature::Branches))
}

impl OpTemplate {
    /// Whether a required property has no samples. The generator assumes that it names a symbol.
    pub(super) fn needs_symbol(&self) -> bool {
        let mut properties = self.schema.properties.iter().zip(&self.samples);
        properties.any(|(property, samples)| {
            matches!(property.presence, Presence::Required) && samples.is_empty()
        })
    }

    /// Whether a value of type `ty` can be the first operand to be chosen.
    pub(super) fn can_start_from(&self, ctx: &Context, ty: Type) -> bool {
        self.typing.operand_classes().any(|class| class.can_start_from(ctx, ty))
    }

    /// Whether an operand can only be an `i1`.
    pub(super) fn takes_condition(&self, ctx: &Context) -> bool {
        let bool_type = ctx.bool_type();
        let mut classes = self.typing.operand_classes();
        classes.any(|class| {
            class.fixed_type(ctx) == Some(bool_type)
                || (class.is_constrained() && class.candidates == [bool_type])
        })
    }

    /// Whether the op makes a value of the compound type `ty` from values of its inner types, as an
    /// op that makes a tuple does.
    pub(super) fn builds(&self, ctx: &Context, ty: Type) -> bool {
        let [field] = self.schema.operands else { return false };
        let [rule] = self.schema.type_rules else { return false };
        let parts = inner_types(ctx, ty);
        let takes_parts = !parts.is_empty()
            && (field.arity == Arity::Variadic || parts.len() == 1)
            && parts.iter().all(|&part| self.can_start_from(ctx, part));
        takes_parts
            && rule.sources == [Field::Operand(0)]
            && rule.infer.is_some_and(|infer| {
                infer(ctx, &[RuleInput::Types(&parts)]).is_ok_and(|types| types == [ty])
            })
    }

    pub(super) fn is_constant(&self) -> bool {
        self.schema.traits.contains(Traits::CONSTANT) && self.schema.operands.is_empty()
    }

    pub(super) fn has_no_effects(&self) -> bool {
        self.schema.traits.contains(Traits::NO_EFFECTS)
    }
}
