//! What a generator can make, and how often.

use std::sync::Arc;

use regionir::prelude::*;
use regionir::{OpName, OpSchema, Presence};

use super::typing::Typing;
use super::{Feature, Generator, Hook, constants, standard};

pub(super) struct Table {
    pub(super) types: Vec<Type>,
    /// Every registered op that can stand in a function, whatever its weight.
    pub(super) declared: Vec<Declared>,
    /// The recipes of the steps, each with the sum of the weights up to and including its own.
    steps: Vec<(u64, Recipe)>,
    /// The positions in `declared` of the ops without regions that steps may make.
    pub(super) plain: Vec<usize>,
    /// Whether arith may be used for constants, and to convert and combine values.
    pub(super) has_arith: bool,
}

pub(super) enum Recipe {
    /// An op that is no terminator, by its position in [`Table::declared`].
    Op(usize),
    /// A terminator with successors, likewise.
    Branch(usize),
    /// A hook that may end the block.
    Builtin(fn(&mut super::Site<'_>)),
    Hook(Hook),
}

/// A schema, with what is worth working out only once.
pub(super) struct Declared {
    pub(super) name: OpName,
    pub(super) schema: &'static OpSchema,
    pub(super) typing: Typing,
    /// Values that each property accepts.
    pub(super) samples: Vec<Vec<Attr>>,
    pub(super) adjust: Option<standard::Adjust>,
}

impl Table {
    pub(super) fn new(generator: &Generator) -> Self {
        let ctx = &generator.ctx;
        let types = generator.types.clone().unwrap_or_else(|| default_types(ctx));
        let spare = if generator.types.is_some() { Vec::new() } else { spare_types(ctx) };
        let pool = constants::sample_attrs(ctx);
        let mut table = Self {
            declared: Vec::new(),
            steps: Vec::new(),
            plain: Vec::new(),
            has_arith: ctx.dialect("arith").is_some() && generator.weight_of("arith.constant") > 0,
            types,
        };
        let schemas = ctx.dialects().filter(|it| it.name() != "builtin").flat_map(Dialect::ops);
        for schema in schemas.filter(|it| !it.traits.intersects(Traits::SYMBOL)) {
            let index = table.declared.len();
            let weight = generator.weight_of(schema.name);
            let samples = schema.properties.iter().map(|property| {
                let choices = (property.choices)(ctx);
                let accepted = pool.iter().copied().filter(|&attr| (property.accepts)(ctx, attr));
                if choices.is_empty() { accepted.collect() } else { choices }
            });
            table.declared.push(Declared {
                name: ctx.op_name(schema.name),
                schema,
                typing: Typing::new(ctx, schema, &table.types, &spare),
                samples: samples.collect(),
                adjust: standard::adjustment(schema.name),
            });
            let is_hooked = generator.hooks.iter().any(|(name, _)| name == schema.name);
            if weight == 0 || is_hooked || !is_allowed(generator, schema) {
                continue;
            }
            if let Some(hook) = standard::hook(ctx, schema.name) {
                table.add_step(weight, Recipe::Builtin(hook));
            } else if !schema.successors.is_empty() {
                table.add_step(weight, Recipe::Branch(index));
            } else if !schema.traits.contains(Traits::TERMINATOR) {
                table.add_step(weight, Recipe::Op(index));
                table.plain.extend(schema.regions.is_empty().then_some(index));
            }
        }
        for (weight, shape) in standard::shapes(generator) {
            table.add_step(weight, Recipe::Builtin(shape));
        }
        for (name, hook) in &generator.hooks {
            table.add_step(generator.weight_of(name), Recipe::Hook(Arc::clone(hook)));
        }
        table
    }

    fn add_step(&mut self, weight: u32, recipe: Recipe) {
        self.steps.push((self.total_weight() + u64::from(weight), recipe));
    }

    pub(super) fn total_weight(&self) -> u64 {
        self.steps.last().map_or(0, |step| step.0)
    }

    /// The recipe whose share of the total weight holds `ticket`.
    pub(super) fn recipe(&self, ticket: u64) -> &Recipe {
        &self.steps[self.steps.partition_point(|step| step.0 <= ticket)].1
    }
}

/// Whether the features allow the op, as far as its schema tells.
fn is_allowed(generator: &Generator, schema: &OpSchema) -> bool {
    (schema.regions.is_empty() || generator.has(Feature::Regions))
        && (schema.successors.is_empty() || generator.has(Feature::Branches))
}

fn default_types(ctx: &Context) -> Vec<Type> {
    let mut types = [32, 64, 32, 8, 16, 1].map(|width| ctx.int_type(width)).to_vec();
    types.extend([ctx.index_type(), ctx.f32_type(), ctx.f64_type()]);
    for name in ctx.dialects().flat_map(Dialect::type_names) {
        let parse = |parameters| ctx.parse_type(format!("!{name}{parameters}")).ok();
        types.extend(constants::SAMPLE_PARAMETERS.iter().filter_map(parse).take(2));
    }
    types
}

fn spare_types(ctx: &Context) -> Vec<Type> {
    let texts =
        ["tensor<4xi32>", "tensor<4xf32>", "vector<4xi32>", "vector<4xf32>", "memref<4xi32>"];
    texts.iter().filter_map(|text| ctx.parse_type(text).ok()).collect()
}

impl Declared {
    /// Whether it has a required property with no samples, as a symbol reference is.
    pub(super) fn needs_symbol(&self) -> bool {
        let mut properties = self.schema.properties.iter().zip(&self.samples);
        properties
            .any(|(it, samples)| matches!(it.presence, Presence::Required) && samples.is_empty())
    }
}
