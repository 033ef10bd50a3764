//! Clusters with host ops in their middle, and in their branches and loops.
//!
//! The ops are `tf.Host` and `tf.Device`, which mean nothing. Each has an `id` of its own.

use regionir::prelude::*;
use regionir_tensorflow::tf::YieldOp;
use regionir_tensorflow::tf_device::{ClusterOp, ReturnOp};
use regionir_testkit::{Generator, Site};

use super::base::set;
use super::{Suite, channels, hardware};

/// Builds one cluster.
struct Builder {
    /// The types of plain values.
    types: Vec<Type>,
    is_mapped: bool,
    next_id: i64,
    /// The values in scope that the device has, and those that only a host op can use.
    values: Vec<Value>,
    strings: Vec<Value>,
}

impl Builder {
    /// A recent value, more often than not.
    fn value(&self, site: &mut Site<'_>) -> Value {
        let recent = if site.chance(2, 3) { self.values.len().saturating_sub(3) } else { 0 };
        site.choose(&self.values[recent..])
    }

    /// Adds a `tf.Host` or a `tf.Device`, which `is_marked` unless it is within a marked op.
    fn plain(&mut self, site: &mut Site<'_>, is_host: bool, is_marked: bool, types: &[Type]) -> Op {
        let mut operands: Vec<Value> = (0..site.number(0..=3)).map(|_| self.value(site)).collect();
        if is_host && !self.strings.is_empty() && site.chance(1, 3) {
            operands.push(site.choose(&self.strings));
        }
        let op = site.add_op(if is_host { "tf.Host" } else { "tf.Device" }, &operands, types);
        self.next_id += 1;
        set(site, op, "id", |ctx| ctx.int_attr(ctx.int_type(64), self.next_id));
        if is_marked {
            self.mark(site, op);
        } else if self.is_mapped && !site.chance(1, 60) {
            let sharding = if site.chance(1, 60) { "other" } else { "rows" };
            set(site, op, "_XlaSharding", |ctx| ctx.string_attr(sharding));
        }
        op
    }

    fn mark(&self, site: &mut Site<'_>, op: Op) {
        set(site, op, "_xla_outside_compilation", |ctx| ctx.string_attr("0"));
        if self.is_mapped {
            set(site, op, "_xla_map_outside_compilation", |ctx| ctx.bool_attr(true));
        }
        if site.chance(1, 6) {
            set(site, op, "device", |ctx| ctx.string_attr("/device:TPU:0"));
        }
    }

    /// Adds a plain op of either side, or of the host if the block is `on_host`.
    fn any_plain(&mut self, site: &mut Site<'_>, on_host: bool, types: &[Type]) -> Op {
        let is_marked = !on_host && site.chance(1, 2);
        self.plain(site, on_host || is_marked, is_marked, types)
    }

    /// A value that steers control. A new op makes it, so that a loop's condition changes.
    fn selector(&mut self, site: &mut Site<'_>, on_host: bool, width: u32) -> Value {
        let ty = site.tensor_type(&[], site.int_type(width));
        self.any_plain(site, on_host, &[ty]).result_at(site, 0)
    }

    fn any_types(&self, site: &mut Site<'_>) -> Vec<Type> {
        (0..site.choose(&[1, 1, 1, 2, 0])).map(|_| site.choose(&self.types)).collect()
    }

    fn values_of(&mut self, site: &mut Site<'_>, on_host: bool, types: &[Type]) -> Vec<Value> {
        let mut value_of = |&ty: &Type| {
            let found = (0..3).find_map(|_| {
                let value = self.value(site);
                (value.ty(site) == ty).then_some(value)
            });
            found.unwrap_or_else(|| self.any_plain(site, on_host, &[ty]).result_at(site, 0))
        };
        types.iter().map(&mut value_of).collect()
    }

    fn fill(&mut self, site: &mut Site<'_>, on_host: bool, depth: usize) {
        for _ in 0..site.number(if depth == 0 { 2..=9 } else { 0..=3 }) {
            let types = self.any_types(site);
            if depth < 3 && !self.is_mapped && site.chance(1, 6) {
                let op = self.control_flow(site, on_host, depth + 1, &types);
                self.values.extend(op.results(site));
            } else if site.chance(1, 12) {
                let string = site.parse_type("tensor<!tf_type.string>").unwrap();
                let op = self.plain(site, true, !on_host, &[string]);
                self.strings.extend(op.results(site));
            } else {
                let op = self.any_plain(site, on_host, &types);
                self.values.extend(op.results(site));
            }
        }
    }

    fn control_flow(
        &mut self,
        site: &mut Site<'_>,
        on_host: bool,
        depth: usize,
        types: &[Type],
    ) -> Op {
        let is_marked = !on_host && site.chance(1, 5);
        let (name, operands) = match site.number(0..=15) {
            0..=8 => ("tf.IfRegion", vec![self.selector(site, on_host, 1)]),
            9 => ("tf.CaseRegion", vec![self.selector(site, on_host, 32)]),
            _ => ("tf.WhileRegion", self.values_of(site, on_host, types)),
        };
        let is_loop = name == "tf.WhileRegion";
        let on_host = on_host || is_marked;
        let mut state = site.state(name);
        for index in 0..2 {
            let region = site.create_region();
            let outer_values = self.values.len();
            let outer_strings = self.strings.len();
            site.build_block(region, if is_loop { types } else { &[] }, |site, arguments| {
                self.values.extend(arguments);
                self.fill(site, on_host, depth);
                let yielded = match index {
                    0 if is_loop => vec![self.selector(site, on_host, 1)],
                    _ => self.values_of(site, on_host, types),
                };
                site.add::<YieldOp>(&yielded[..]);
            });
            self.values.truncate(outer_values);
            self.strings.truncate(outer_strings);
            state.add_region(region);
        }
        let op = site.builder().create_op(state.add_operands(operands).add_results(types.to_vec()));
        let is_stateless = site.chance(1, 2);
        set(site, op, "is_stateless", |ctx| ctx.bool_attr(is_stateless));
        if is_marked {
            self.mark(site, op);
        }
        op
    }

    fn cluster(&mut self, site: &mut Site<'_>) -> Op {
        let region = site.create_region();
        let exit = site.build_block(region, &[], |site, _| {
            self.fill(site, false, 0);
            let mut returned: Vec<Value> =
                (0..site.number(0..=3)).map(|_| self.value(site)).collect();
            returned.extend(self.strings.last().filter(|_| !self.is_mapped && site.chance(1, 3)));
            site.add::<ReturnOp>(&returned[..])
        });
        let mut state = site.state(ClusterOp::SCHEMA.name);
        state.add_results(exit.operand_types(site)).add_region(region);
        let cluster = site.builder().create_op(&state);
        hardware::assign(site, cluster);
        hardware::sometimes_damage(site, cluster);
        let results = cluster.results(site).to_vec();
        let user = site.add_op("tf.Use", &results, &[]);
        set(site, user, "id", |ctx| ctx.int_attr(ctx.int_type(64), 0));
        cluster
    }
}

fn clusters(ctx: &Context) -> Generator {
    Generator::new(ctx).max_functions(1).entry(|site| {
        let is_mapped = site.chance(1, 6);
        let mut types = vec!["tensor<4xf32>", "tensor<2xi32>"];
        if site.chance(1, 3) {
            types.push(if is_mapped { "tensor<2x?xf32>" } else { "tensor<?xf32>" });
        }
        let types: Vec<Type> = types.iter().map(|text| site.parse_type(text).unwrap()).collect();
        let values = types.iter().filter_map(|&ty| site.argument(ty)).collect();
        let mut builder = Builder { types, is_mapped, next_id: 0, values, strings: Vec::new() };
        if site.chance(1, 2) {
            builder.cluster(site);
            return Vec::new();
        }

        let region = site.create_region();
        site.build_block(region, &[], |site, _| {
            builder.cluster(site);
            site.add::<ReturnOp>(&[][..]);
        });
        let mut state = site.state("tf_device.replicate");
        state.add_attr(site.named_attr("n", site.int_attr(site.int_type(32), 2)));
        state.set_operand_segments(site, &[0, 0]).add_region(region);
        site.builder().create_op(&state);
        Vec::new()
    })
}

suites! {
    outside_compilation: Suite::new("tf-extract-outside-compilation", clusters)
        .cases(400)
        .checked_by(channels::check),
}
