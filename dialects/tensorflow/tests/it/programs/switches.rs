//! Graphs that branch by `Switch` and `Merge`, as those of `tf.compat.v1.cond` do.
//!
//! The nodes that matter form a chain, so the graph has one meaning. Most links of the chain are
//! uses that a pass would remove anywhere else: by a dead op, an ignored argument or a dead slot.

use regionir::prelude::*;
use regionir::transforms::capture;
use regionir_tensorflow::tf;
use regionir_tensorflow::tf_executor::{ControlType, IslandOp};
use regionir_testkit::{Datum, Generator, Halt, Interpreter, Site, Step};

use super::base::{self, scalar, set};
use super::islands::add_with_region;
use super::{Suite, semantics};

suites! {
    general_passes_on_switches: Suite::new("sccp,cse,remove-dead-values,inline", conditions)
        .interpreter(interpreter)
        .not_in_tensorflow(),
}

/// Programs whose entry point is a graph with nested conditions.
pub(super) fn conditions(ctx: &Context) -> Generator {
    base::generator(ctx).max_functions(1).entry(|site| {
        let ty = scalar(site, site.f32_type());
        let flag = scalar(site, site.bool_type());
        let mut argument = |ty| site.argument(ty).expect("the entry point takes any arguments");
        let input = argument(ty);
        let predicates = [argument(flag), argument(flag)];
        let chain = Chain { ty, input, predicates };

        let mut state = site.state("tf_executor.graph");
        state.add_results([ty]);
        let graph = add_with_region(site, state, "tf_executor.fetch", |site| {
            let first = chain.island(site, &[], |site| vec![chain.effect(site, input)]);
            vec![chain.extend(site, first, 0)]
        });
        graph.results(site).to_vec().into_iter().filter(|_| site.chance(2, 3)).collect()
    })
}

struct Chain {
    /// The type of all data.
    ty: Type,
    input: Value,
    predicates: [Value; 2],
}

impl Chain {
    /// Adds nodes that wait for `last`, and returns a value that waits for them all.
    fn extend(&self, site: &mut Site<'_>, mut last: Value, depth: usize) -> Value {
        for _ in 0..site.number(1..=3) {
            let branches = depth < 2 && site.chance(2, 5);
            last = if branches { self.condition(site, last, depth) } else { self.link(site, last) };
        }
        last
    }

    fn condition(&self, site: &mut Site<'_>, last: Value, depth: usize) -> Value {
        let control = ControlType.to_type(site);
        let predicate = site.choose(&self.predicates);
        let switch =
            site.add_op("tf_executor.Switch", &[last, predicate], &[self.ty, self.ty, control]);
        let ends = [0, 1].map(|side| {
            let output = switch.result_at(site, side);
            self.extend(site, output, depth + 1)
        });
        let index = scalar(site, site.int_type(32));
        site.add_op("tf_executor.Merge", &ends, &[self.ty, index, control]).result_at(site, 0)
    }

    /// Adds an island that waits for `last`, and returns its first output.
    fn link(&self, site: &mut Site<'_>, last: Value) -> Value {
        match site.number(0..=7) {
            0 => {
                let pivot =
                    self.island(site, &[], |site| vec![self.unary(site, "tf.Identity", last)]);
                let control = pivot.defined_by::<IslandOp>(site).unwrap().control(site);
                self.island(site, &[control], |site| vec![self.work(site)])
            }
            1 => self.island(site, &[], |site| {
                self.unary(site, "tf.Neg", last);
                vec![self.work(site)]
            }),
            2 => self
                .island(site, &[], |site| vec![self.work(site), self.unary(site, "tf.Abs", last)]),
            3 => self.island(site, &[], |site| {
                let loc = site.unknown_loc();
                vec![tf::cast(&mut site.builder(), loc, last, self.ty)]
            }),
            4 => self.island(site, &[], |site| {
                self.dead_slot(site, last);
                vec![self.work(site)]
            }),
            5 => self.island(site, &[], |site| vec![self.effect(site, last)]),
            _ => self.island(site, &[], |site| vec![self.call(site, last)]),
        }
    }

    fn island(
        &self,
        site: &mut Site<'_>,
        controls: &[Value],
        build: impl FnOnce(&mut Site<'_>) -> Vec<Value>,
    ) -> Value {
        let mut state = site.state("tf_executor.island");
        state.add_operands(controls.to_vec()).add_results([ControlType.to_type(site)]);
        let island = add_with_region(site, state, "tf_executor.yield", build);
        let count = island.region_at(site, 0).exits(site).next().unwrap().operands(site).len();
        site.insert_results(island, 0, &vec![self.ty; count]);
        island.result_at(site, 0)
    }

    fn unary(&self, site: &mut Site<'_>, name: &str, operand: Value) -> Value {
        site.add_op(name, &[operand], &[self.ty]).result_at(site, 0)
    }

    fn effect(&self, site: &mut Site<'_>, operand: Value) -> Value {
        let name = site.choose(&["tf.Opaque", "tf.Obscure"]);
        self.unary(site, name, operand)
    }

    fn constant(&self, site: &mut Site<'_>) -> Value {
        let number = site.number(0..=3) as f64;
        let value = site.dense_float_attr(self.ty, [number]).unwrap();
        let loc = site.unknown_loc();
        tf::constant(&mut site.builder(), loc, value)
    }

    /// A constant or an effect, neither of which needs another node.
    fn work(&self, site: &mut Site<'_>) -> Value {
        if site.chance(1, 2) { self.constant(site) } else { self.effect(site, self.input) }
    }

    /// Adds a branch with effects, whose unused result is `value`.
    fn dead_slot(&self, site: &mut Site<'_>, value: Value) {
        let mut state = site.state("tf.IfRegion");
        state.add_operands([self.predicates[0]]).add_results([self.ty]);
        for _ in 0..2 {
            let region = site.create_region();
            site.build_block(region, &[], |site, _| {
                self.effect(site, self.input);
                site.add_op("tf.Yield", &[value], &[]);
            });
            state.add_region(region);
        }
        let op = site.builder().create_op(&state);
        set(site, op, "is_stateless", |ctx| ctx.bool_attr(false));
    }

    /// Calls a new function, which may ignore `argument` or be a graph.
    fn call(&self, site: &mut Site<'_>, argument: Value) -> Value {
        let callee = site.build_function(&[self.ty], |site, arguments| {
            let operand = arguments[0];
            vec![match site.number(0..=3) {
                0 => operand,
                1 => self.constant(site),
                2 => {
                    self.unary(site, "tf.Neg", operand);
                    let constant = self.constant(site);
                    self.effect(site, constant)
                }
                _ => {
                    let mut state = site.state("tf_executor.graph");
                    state.add_results([self.ty]);
                    let graph = add_with_region(site, state, "tf_executor.fetch", |site| {
                        let first = self.island(site, &[], |site| vec![self.effect(site, operand)]);
                        vec![self.island(site, &[], |site| vec![self.effect(site, first)])]
                    });
                    graph.result_at(site, 0)
                }
            }]
        });
        set(site, *callee, "sym_visibility", |ctx| ctx.string_attr("private"));
        let op = site.add_op("tf.StatefulPartitionedCall", &[argument], &[self.ty]);
        let name = site.reference(callee);
        site.set_attr(op, "f", name);
        for key in ["config", "config_proto", "executor_type"] {
            set(site, op, key, |ctx| ctx.string_attr(""));
        }
        op.result_at(site, 0)
    }
}

/// Runs graphs as TensorFlow does: the side of a `Switch` that is not taken is *dead*, and so is
/// each node that waits for a dead value, but for a `Merge`. An island that is not fetched does not
/// run. The others run in the order written.
pub(super) fn interpreter() -> Interpreter {
    semantics::interpreter()
        .op("tf_executor.graph", |step| {
            let mut fetched = step.run_region(step.op().region_at(step.ir(), 0), &[])?;
            fetched.truncate(step.op().results(step.ir()).len());
            if fetched.contains(&dead(step)) {
                Err(Halt::Undefined("a graph fetches a dead value".into()))
            } else {
                Ok(fetched)
            }
        })
        .op("tf_executor.island", |step| {
            let ir = step.ir();
            let op = step.op();
            let mut used = capture::uses_from_outside(ir, op).map(|operand| operand.value(ir));
            if !is_fetched(ir, op) || used.any(|value| step.datum(value) == Some(&dead(step))) {
                return Ok(all_dead(step));
            }
            let outputs = step.run_region(op.region_at(ir, 0), &[])?;
            Ok([outputs, vec![control(step)]].concat())
        })
        .op("tf_executor.Switch", |step| {
            let mut results = all_dead(step);
            if !step.operands().contains(&dead(step)) {
                let side = step.apply("truth", &step.operands()[1..2], step.ir().bool_type());
                let is_false = matches!(side, Datum::Int(side) if side.is_zero());
                results[usize::from(!is_false)] = step.operands()[0].clone();
                results[2] = control(step);
            }
            Ok(results)
        })
        .op("tf_executor.Merge", |step| {
            let is_data =
                |&index: &usize| !ControlType::accepts(step.ir(), step.operand_type(index));
            let data = (0..step.operands().len()).filter(is_data);
            match data.filter(|&index| step.operands()[index] != dead(step)).collect::<Vec<_>>()[..]
            {
                [] => Ok(all_dead(step)),
                [index] => Ok(vec![
                    step.operands()[index].clone(),
                    Datum::Int((index as i64).into()),
                    control(step),
                ]),
                _ => Err(Halt::Undefined("two inputs of a Merge race".into())),
            }
        })
}

/// Whether the fetch waits for `node`, directly or not.
fn is_fetched(ir: &Ir, node: Op) -> bool {
    let graph = node.parent_region(ir).unwrap();
    let mut waiting: HandleSet<Op> = [node].into_iter().collect();
    let mut next = 0;
    while let Some(op) = waiting.get(next) {
        let users = op.results(ir).flat_map(|result| result.users(ir));
        waiting.extend(users.filter_map(|user| user.ancestor_in(ir, graph)));
        next += 1;
    }
    graph.exits(ir).any(|fetch| waiting.contains(fetch))
}

fn dead(step: &Step<'_, '_>) -> Datum {
    Datum::Constant(step.ir().string_attr("dead"))
}

fn control(step: &Step<'_, '_>) -> Datum {
    Datum::Constant(step.ir().unit_attr())
}

fn all_dead(step: &Step<'_, '_>) -> Vec<Datum> {
    vec![dead(step); step.op().results(step.ir()).len()]
}
