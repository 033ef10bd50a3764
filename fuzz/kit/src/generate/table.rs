//! What a generator can make, and how often. The table is computed once, from the options.

use regionir::prelude::*;
use regionir::{OpName, OpSchema, Presence};

use super::feature::Feature;
use super::options::Options;
use super::samples;
use super::special_ops::{Adjustment, StandardStep};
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
    recipes: Vec<WeightedRecipe>,
}

/// How to perform one step.
#[derive(Clone, Copy)]
pub(super) enum Recipe {
    /// An op that is not a terminator, by its index in [`Table::templates`].
    Op(usize),
    /// A terminator with successors, by its index in [`Table::templates`].
    Branch(usize),
    Standard(StandardStep),
    /// A hook of the user's, by its index in the list that [`Table::new`] was given.
    Hook(usize),
}

struct WeightedRecipe {
    recipe: Recipe,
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
}

impl Table {
    pub(super) fn new(options: &Options, hook_names: &[&str]) -> Self {
        let ctx = &options.ctx;
        let (types, fallback_types) = match &options.types {
            Some(types) => (types.clone(), Vec::new()),
            None => (samples::default_types(ctx), samples::shaped_types(ctx)),
        };
        let sample_attrs = samples::attrs(ctx);
        let mut table = Self {
            types,
            templates: Vec::new(),
            plain: Vec::new(),
            has_arith: options.may_add("arith.constant"),
            recipes: Vec::new(),
        };

        let dialects = ctx.dialects().filter(|dialect| dialect.name() != "builtin");
        for schema in dialects.flat_map(Dialect::ops) {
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
            });

            let weight = options.weight_of(schema.name);
            if weight == 0 || hook_names.contains(&schema.name) || !features_allow(options, schema)
            {
                continue;
            }
            if let Some(step) = StandardStep::for_op(ctx, schema.name) {
                table.add_recipe(weight, Recipe::Standard(step));
            } else if !schema.successors.is_empty() {
                table.add_recipe(weight, Recipe::Branch(index));
            } else if !schema.traits.contains(Traits::TERMINATOR) {
                table.add_recipe(weight, Recipe::Op(index));
                if schema.regions.is_empty() {
                    table.plain.push(index);
                }
            }
        }

        for (weight, step) in StandardStep::patterns(options) {
            table.add_recipe(weight, Recipe::Standard(step));
        }
        for (index, name) in hook_names.iter().enumerate() {
            table.add_recipe(options.weight_of(name), Recipe::Hook(index));
        }
        table
    }

    fn add_recipe(&mut self, weight: u32, recipe: Recipe) {
        let cumulative_weight = self.total_weight() + u64::from(weight);
        self.recipes.push(WeightedRecipe { recipe, cumulative_weight });
    }

    fn total_weight(&self) -> u64 {
        self.recipes.last().map_or(0, |last| last.cumulative_weight)
    }

    /// A random recipe, chosen in proportion to the weights. Returns `None` if all weights are 0.
    pub(super) fn pick_recipe(&self, random: &mut Random<'_>) -> Option<Recipe> {
        let max = self.total_weight().checked_sub(1)?;
        let number = random.up_to(max);
        let index = self.recipes.partition_point(|entry| entry.cumulative_weight <= number);
        Some(self.recipes[index].recipe)
    }

    /// The template of the op `name`, if the op is in `plain` and has no adjustment. The operands
    /// and properties of such an op can change without making the program undefined.
    pub(super) fn freely_mutable_template(&self, name: OpName) -> Option<&OpTemplate> {
        let mut plain = self.plain.iter().map(|&index| &self.templates[index]);
        plain.find(|template| template.name == name && template.adjustment.is_none())
    }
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

    pub(super) fn has_no_effects(&self) -> bool {
        self.schema.traits.contains(Traits::NO_EFFECTS)
    }
}
