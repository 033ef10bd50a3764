//! Control flow and calls that take handles, and return them only as TensorFlow's tracing does.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir_tensorflow::{tf, tf_type};
use regionir_testkit::{Feature, Generator, Site};

use super::base::{self, outputs, scalar, set};

/// What the handles of a program are.
#[derive(Clone, Copy)]
pub(super) struct Handles {
    /// Adds an op that makes one.
    pub(super) create: fn(&mut Site<'_>) -> Value,
    /// Adds an op that uses one.
    pub(super) touch: fn(&mut Site<'_>, Value),
    /// Whether one resource may be in use under several handles at once.
    pub(super) may_alias: bool,
}

type Hook = fn(Handles, &mut Site<'_>);

impl Handles {
    /// The base programs, with handles that go through the hooks of this file.
    pub(super) fn generator(self, ctx: &Context) -> Generator {
        let plain = base::generator(ctx).without(Feature::Declarations).ops(20..=50).max_slots(3);
        // A `func.call` picks any function, and makes up the handles to pass.
        let plain = if self.may_alias {
            plain
        } else {
            plain.without(Feature::Duplicates).weight("func.call", 0)
        };
        let off = ["variable", "tf.If", "tf.Case", "tf.While", "tf.WhileRegion", "call"];
        let mut generator =
            base::with_weights(plain, &off.map(|name| (name, 0))).weight("pure", 15);
        let hooks: [(_, _, Hook); 7] = [
            ("create", 3, |this, site| {
                (this.create)(site);
            }),
            ("touch", 40, Self::touch_any),
            ("if", 6, |this, site| this.branch(site, "tf.If")),
            ("case", 3, |this, site| this.branch(site, "tf.Case")),
            ("while", 5, Self::functional_loop),
            ("while_region", 4, Self::region_loop),
            ("partitioned_call", 5, Self::call),
        ];
        for (name, weight, hook) in hooks {
            generator = generator.hook(name, move |site| hook(self, site)).weight(name, weight);
        }
        generator
    }

    pub(super) fn any(self, site: &mut Site<'_>) -> Value {
        let known = in_scope(site);
        if known.is_empty() { (self.create)(site) } else { site.choose(&known) }
    }

    fn touch_any(self, site: &mut Site<'_>) {
        let handle = self.any(site);
        if site.chance(1, 6) {
            let op = site.add_op("tf.Identity", &[handle], &[handle.ty(site)]);
            self.use_results(site, op);
        } else {
            (self.touch)(site, handle);
        }
    }

    pub(super) fn use_results(self, site: &mut Site<'_>, op: Op) {
        self.use_second_names(site, &op.results(site).to_vec());
    }

    /// Uses the handles among `values`, whose resources have other handles in scope.
    fn use_second_names(self, site: &mut Site<'_>, values: &[Value]) {
        for &value in values {
            if is_handle(site, value) {
                (self.touch)(site, value);
                if !self.may_alias {
                    site.hide(value);
                }
            }
        }
    }

    /// Some handles, among other values.
    fn inputs(self, site: &mut Site<'_>) -> Vec<Value> {
        let types = site.any_types();
        let mut inputs = site.values(&types);
        for _ in 0..site.number(1..=5) {
            let handle = self.any(site);
            if self.may_alias || !inputs.contains(&handle) {
                inputs.insert(site.number(0..=inputs.len()), handle);
            }
        }
        inputs
    }

    /// A function that returns its arguments `forwarded`, and then values of the types `results`.
    /// It uses each of its arguments `touched`.
    fn function(
        self,
        site: &mut Site<'_>,
        inputs: &[Value],
        touched: &[usize],
        (forwarded, results): (&[usize], &[Type]),
    ) -> FuncOp {
        site.build_function(&types(site, inputs), |site, arguments| {
            for &index in touched {
                (self.touch)(site, arguments[index]);
            }
            site.fill();
            forwarded.iter().map(|&index| arguments[index]).chain(outputs(site, results)).collect()
        })
    }

    fn branch(self, site: &mut Site<'_>, name: &str) {
        let inputs = self.inputs(site);
        let results = site.any_types();
        let forwarded = some_handles(site, &inputs);
        // TensorFlow mixes up the variables of a branch that leaves one of several unused.
        let mut touched: Vec<usize> = handle_positions(site, &inputs);
        if self.may_alias || touched.len() == 1 {
            touched.clear();
        }
        let (width, count) = if name == "tf.If" { (1, 2) } else { (32, site.number(1..=3)) };
        let mut branches = Vec::new();
        for _ in 0..count {
            let touched = std::mem::take(&mut touched);
            let branch = self.function(site, &inputs, &touched, (&forwarded, &results));
            branches.push(site.reference(branch));
        }
        let results: Vec<Type> =
            forwarded.iter().map(|&index| inputs[index].ty(site)).chain(results).collect();
        for _ in 0..self.repeats(site, name == "tf.If" && !forwarded.is_empty()) {
            let selector = site.value(scalar(site, site.int_type(width)));
            let op = site.add_op(name, &[&[selector], &inputs[..]].concat(), &results);
            if name == "tf.If" {
                site.set_attr(op, "then_branch", branches[0]);
                site.set_attr(op, "else_branch", branches[1]);
            } else {
                set(site, op, "branches", |ctx| ctx.array_attr(&branches));
            }
            self.finish(site, op);
        }
    }

    /// How many ops run the same functions.
    fn repeats(self, site: &mut Site<'_>, may_share: bool) -> usize {
        1 + usize::from((may_share || self.may_alias) && site.chance(1, 8))
    }

    fn finish(self, site: &mut Site<'_>, op: Op) {
        set(site, op, "is_stateless", |ctx| ctx.bool_attr(false));
        self.use_results(site, op);
    }

    fn functional_loop(self, site: &mut Site<'_>) {
        let inputs = self.inputs(site);
        let slots = types(site, &inputs);
        let cond = site.build_function(&slots, |site, _| vec![flag(site)]);
        let body = site.build_function(&slots, next_values);
        let [cond, body] = [cond, body].map(|function| site.reference(function));
        for _ in 0..self.repeats(site, true) {
            let op = site.add_op("tf.While", &inputs, &slots);
            site.set_attr(op, "cond", cond);
            site.set_attr(op, "body", body);
            self.finish(site, op);
        }
    }

    /// A loop that captures its handles, or carries the ones that are variables.
    fn region_loop(self, site: &mut Site<'_>) {
        let mut inputs = self.inputs(site);
        let carries = site.chance(1, 2);
        inputs.retain(|&input| {
            !is_handle(site, input) || carries && held_type(site, input).is_some()
        });
        let slots = types(site, &inputs);
        let mut state = site.state("tf.WhileRegion");
        state.add_operands(inputs).add_results(slots.iter().copied()).add_empty_regions(2);
        let op = site.builder().create_op(&state);
        for index in 0..2 {
            site.build_block(op.region_at(site, index), &slots, |site, arguments| {
                self.use_second_names(site, if index == 0 { &[] } else { arguments });
                let values =
                    if index == 0 { vec![flag(site)] } else { next_values(site, arguments) };
                site.add_op("tf.Yield", &values, &[]);
            });
        }
        self.finish(site, op);
    }

    fn call(self, site: &mut Site<'_>) {
        let inputs = self.inputs(site);
        let results = site.any_types();
        let forwarded = some_handles(site, &inputs);
        let callee = self.function(site, &inputs, &[], (&forwarded, &results));
        let name = site.reference(callee);
        let (_, results) = callee.signature(site);
        let results = results.to_vec();
        for _ in 0..site.number(1..=2) {
            let op = site.add_op("tf.StatefulPartitionedCall", &inputs, &results);
            site.set_attr(op, "f", name);
            for key in ["config", "config_proto", "executor_type"] {
                set(site, op, key, |ctx| ctx.string_attr(""));
            }
            self.use_results(site, op);
        }
    }
}

fn is_handle(ir: &Ir, value: Value) -> bool {
    tf_type::is_resource(ir, value.ty(ir))
}

/// What a variable holds. The handle of a variable is a scalar, and that of a stack unranked.
pub(super) fn held_type(ir: &Ir, handle: Value) -> Option<Type> {
    let ty = handle.ty(ir);
    tf_type::subtypes(ir, ty).first().copied().filter(|_| ty == scalar(ir, ty))
}

fn in_scope(site: &mut Site<'_>) -> Vec<Value> {
    site.values_in_scope().into_iter().filter(|&value| is_handle(site, value)).collect()
}

fn types(ir: &Ir, values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty(ir)).collect()
}

fn handle_positions(ir: &Ir, values: &[Value]) -> Vec<usize> {
    (0..values.len()).filter(|&index| is_handle(ir, values[index])).collect()
}

fn some_handles(site: &mut Site<'_>, values: &[Value]) -> Vec<usize> {
    handle_positions(site, values).into_iter().filter(|_| site.chance(1, 4)).collect()
}

/// The flag of a loop's condition, which may read a variable but assigns none.
fn flag(site: &mut Site<'_>) -> Value {
    let ty = scalar(site, site.bool_type());
    let handles = in_scope(site).into_iter();
    let variables: Vec<_> =
        handles.filter_map(|handle| Some((handle, held_type(site, handle)?))).collect();
    if variables.is_empty() || site.chance(1, 2) {
        return site.value(ty);
    }
    let (handle, held) = site.choose(&variables);
    let loc = site.unknown_loc();
    let value = site.add_op("tf.ReadVariableOp", &[handle], &[held]).result_at(site, 0);
    tf::cast(&mut site.builder(), loc, value, ty)
}

/// What the body of a loop hands to the next iteration. Each handle stays in its slot.
fn next_values(site: &mut Site<'_>, arguments: &[Value]) -> Vec<Value> {
    site.fill();
    let data: Vec<Value> =
        arguments.iter().copied().filter(|&value| !is_handle(site, value)).collect();
    let mut data = outputs(site, &types(site, &data)).into_iter();
    let next = |&old: &Value| if is_handle(site, old) { Some(old) } else { data.next() };
    arguments.iter().filter_map(next).collect()
}
