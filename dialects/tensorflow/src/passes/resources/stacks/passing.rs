//! Passing a size along with each buffer, into loops, branches and calls.

use std::collections::HashMap;

use regionir::prelude::*;
use regionir::transforms::signature;
use regionir::transforms::unshare::Site;
use regionir::{SymbolUsers, Visibility};

use super::{Stacks, Task};
use crate::checks::ensure;
use crate::passes::resources::callees::{self, Body, Callees, Kind};
use crate::passes::resources::retyping;
use crate::tf::variables::is_handle;

/// What a function is to the op that runs it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Branch,
    LoopBody,
    LoopCondition,
    Callee,
}

/// A stack that is passed: the index of its argument, and the types of its two variables.
type Passed = (usize, Type, Type);

pub(super) struct Passing {
    callees: Callees,
    entered: HandleSet<Block>,
    /// The version of each function that takes certain stacks.
    versions: HashMap<(Op, Role, Vec<Passed>), Body>,
    /// The arguments that are stacks at the first call of each function.
    expected: HandleMap<Op, Vec<usize>>,
    /// The original of each copy that may take its place, if nothing else needs it.
    originals: HandleMap<Op, Op>,
    /// The functions that take stacks, each after those that it runs.
    finished: Vec<Op>,
}

impl Passing {
    pub(super) fn new(ir: &mut Ir, module: Op, main: Block) -> Self {
        let callees = Callees::new(ir, module);
        let entered = [main].into_iter().collect();
        let (versions, expected, originals, finished) = Default::default();
        Self { callees, entered, versions, expected, originals, finished }
    }

    pub(super) fn tables(&mut self) -> &mut SymbolTables {
        &mut self.callees.tables
    }

    /// Gives the functions of `op` their new arguments, and returns what is left to do, in order.
    pub(super) fn start(&mut self, ir: &mut Ir, op: Op, stacks: &mut Stacks) -> Result<Vec<Task>> {
        let inputs = callees::inputs(ir, op).to_vec();
        let mut slots: Vec<usize> = (0..inputs.len()).collect();
        slots.retain(|&index| stacks.size(inputs[index]).is_some());
        let roles = match Kind::of(ir, op) {
            Some(Kind::Call) => {
                let callee = self.callees.called(ir, op)?.function;
                slots = self.expected.get_or_insert_with(callee, || slots).clone();
                [Role::Callee; 2]
            }
            Some(Kind::Loop) => [Role::LoopBody, Role::LoopCondition],
            _ => [Role::Branch; 2],
        };
        let sizes: Option<Vec<Value>> = slots.iter().map(|&at| stacks.size(inputs[at])).collect();
        let sizes = sizes.ok_or_else(|| op.error(ir, "unknown stack"))?;
        let passed =
            slots.iter().zip(&sizes).map(|(&at, size)| (at, inputs[at].ty(ir), size.ty(ir)));
        let passed: Vec<Passed> = passed.collect();

        let mut tasks = Vec::new();
        for (site, role) in callees::sites(ir, op).into_iter().zip(roles) {
            let mut body = Body::of(ir, site.function(ir, self.tables())?)?;
            if !passed.is_empty() {
                body = self.version(ir, site, body, role, &passed, stacks)?;
            }
            if self.entered.insert(body.block) {
                tasks.push(Task::Enter(body.block));
                tasks.extend((!slots.is_empty()).then(|| Task::Finish(body, role, slots.clone())));
            }
        }
        tasks.extend((!sizes.is_empty()).then_some(Task::Pass(op, sizes)));
        Ok(tasks)
    }

    /// Points `site` at a version of `original` that takes the stacks `passed`.
    fn version(
        &mut self,
        ir: &mut Ir,
        site: Site,
        original: Body,
        role: Role,
        passed: &[Passed],
        stacks: &mut Stacks,
    ) -> Result<Body> {
        let key = (original.function, role, passed.to_vec());
        if let Some(&body) = self.versions.get(&key) {
            site.redirect(ir, body.function.symbol_name(ir).expect("a function has a name"));
            return Ok(body);
        }
        let may_change =
            role != Role::Callee || original.function.visibility(ir) == Visibility::Private;
        let is_ours =
            !self.entered.contains(original.block) && !self.callees.is_shared(ir, original);
        let mut body = original;
        if !(may_change && is_ours) {
            body = self.callees.copy(ir, site, "_stack_decomposed")?;
            self.originals.extend(may_change.then_some((body.function, original.function)));
        }
        for &(index, ty, _) in passed {
            let buffer = body.block.argument_at(ir, index);
            retyping::prepare(ir, buffer, ty, &mut self.callees.tables);
            ir.set_type(buffer, ty);
        }
        let types: Vec<Type> = passed.iter().map(|it| it.2).collect();
        for (size, it) in signature::add_inputs(ir, body.function, &types).into_iter().zip(passed) {
            if role != Role::LoopCondition {
                stacks.add(body.block.argument_at(ir, it.0), size);
            }
        }
        self.versions.insert(key, body);
        Ok(body)
    }

    /// Completes a function whose arguments `slots` are stacks.
    pub(super) fn finish(
        &mut self,
        ir: &mut Ir,
        body: Body,
        role: Role,
        slots: &[usize],
        stacks: &Stacks,
    ) -> Result<()> {
        let mut sizes = Vec::new();
        // A body may return its stacks in another order, and then their sizes must follow.
        for &index in slots.iter().filter(|_| role == Role::LoopBody) {
            let size = body.returned(ir).get(index).and_then(|buffer| stacks.sizes.get(buffer));
            ensure!(
                size.is_some(),
                body.function,
                ir,
                "returns an unknown stack as result #{index}"
            );
            sizes.extend(size);
        }
        signature::add_results(ir, body.function, &sizes);
        self.finished.push(body.function);
        Ok(())
    }

    /// Makes `op` pass `sizes`, and gives the users of its resource results the operands instead.
    pub(super) fn pass(&mut self, ir: &mut Ir, op: Op, sizes: &[Value]) -> Result<()> {
        let mut bodies = self.callees.bodies(ir, op)?;
        let inputs = callees::inputs(ir, op).to_vec();
        let is_loop = Kind::of(ir, op) == Some(Kind::Loop);
        let mut types: Vec<Type> = bodies[0].returned(ir).types(ir).collect();
        if is_loop {
            bodies.truncate(1);
            types = bodies[0].block.arguments(ir).types(ir).collect();
        }
        for (index, result) in op.results(ir).to_vec().into_iter().enumerate() {
            if let Some(argument) = bodies[0].returned_argument(ir, index)
                && let Some(&input) = inputs.get(argument)
                && is_handle(ir, result)
                && bodies.iter().all(|body| body.returned_argument(ir, index) == Some(argument))
                && (!is_loop || argument == index)
            {
                retyping::replace(ir, result, input, &mut self.callees.tables);
            }
        }
        signature::add_at_call(ir, op, sizes, &types[op.results(ir).len()..]);
        retyping::set_result_types(ir, op, types, &mut self.callees.tables);
        Ok(())
    }

    /// Lets each copy take the place of its original if all the users have moved to it. So a
    /// function seems changed in place wherever that is safe.
    pub(super) fn restore_names(mut self, ir: &mut Ir, module: Op) {
        if self.originals.is_empty() {
            return;
        }
        let users = SymbolUsers::new(ir, module, self.tables());
        for copy in std::mem::take(&mut self.finished).into_iter().rev() {
            let original = self.originals.get(copy).copied().filter(|&it| ir.contains(it));
            let is_unused = |&it: &Op| users.of(it).iter().all(|&user| !ir.contains(user));
            let Some(original) = original.filter(is_unused).filter(|_| ir.contains(copy)) else {
                continue;
            };
            let name = original.symbol_name(ir).expect("a function has a name");
            let users = users.of(copy).iter().filter(|&&user| ir.contains(user));
            let mut sites: Vec<Site> = users.flat_map(|&user| callees::sites(ir, user)).collect();
            sites.retain(|site| site.function(ir, self.tables()).is_ok_and(|it| it == copy));
            sites.into_iter().for_each(|site| site.redirect(ir, name));
            ir.set_visibility(copy, original.visibility(ir));
            ir.set_attr(copy, "sym_name", ir.string_attr(name.as_bytes(ir)));
            ir.move_op(copy, InsertionPoint::Before(original));
            ir.erase_op(original);
        }
    }
}
