//! Passing a size along with each buffer, into loops, branches and calls.

use std::collections::HashMap;

use regionir::prelude::*;
use regionir::transforms::unshare::Site;
use regionir::transforms::{rename, signature};
use regionir::{SymbolUsers, Visibility};

use super::state::Stacks;
use crate::passes::resources::callees::{self, Body, Callees, Kind};
use crate::passes::resources::retyping;
use crate::tf::variables::is_handle;

/// The role of a function for the op that runs it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Branch,
    LoopBody,
    LoopCondition,
    Callee,
}

/// A step of the pass, which keeps a stack of these in place of recursion.
pub(super) enum Task {
    /// Visits the ops of a block.
    Enter(Block),
    Visit(Op),
    /// Completes a function that has been visited, and whose `arguments` are stacks.
    Finish {
        body: Body,
        role: Role,
        arguments: Vec<usize>,
    },
    /// Makes `op`, whose functions are complete, pass them `sizes`.
    Pass {
        op: Op,
        sizes: Vec<Value>,
    },
}

/// A stack that is passed to a function, with the types of its two variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Passed {
    argument: usize,
    buffer_type: Type,
    size_type: Type,
}

/// Makes versions of functions that take a size variable along with each buffer variable.
pub(super) struct Passing {
    callees: Callees,
    /// The blocks of the functions that have been visited, or are being visited.
    entered: HandleSet<Block>,
    /// The version of each function that takes certain stacks.
    versions: HashMap<(Op, Role, Vec<Passed>), Body>,
    /// The arguments that are stacks at the first call of each function.
    expected: HandleMap<Op, Vec<usize>>,
    /// Maps a copy to its original, if the copy may replace the original once that is unused.
    originals: HandleMap<Op, Op>,
    /// The functions that take stacks, each after those that it runs.
    finished: Vec<Op>,
}

impl Passing {
    pub(super) fn new(ir: &mut Ir, module: Op, main: Block) -> Self {
        Self {
            callees: Callees::new(ir, module),
            entered: [main].into_iter().collect(),
            versions: HashMap::new(),
            expected: HandleMap::new(),
            originals: HandleMap::new(),
            finished: Vec::new(),
        }
    }

    pub(super) fn tables(&mut self) -> &mut SymbolTables {
        &mut self.callees.tables
    }

    /// Gives the functions of `op` their new arguments, and returns the remaining tasks, in order.
    pub(super) fn start(&mut self, ir: &mut Ir, op: Op, stacks: &mut Stacks) -> Result<Vec<Task>> {
        let inputs = callees::inputs(ir, op).to_vec();
        let mut arguments: Vec<usize> = (0..inputs.len()).collect();
        arguments.retain(|&index| stacks.size(inputs[index]).is_some());
        let roles: &[Role] = match Kind::of(ir, op) {
            Some(Kind::Call) => {
                let callee = self.callees.called(ir, op)?.function;
                arguments = self.expected.get_or_insert_with(callee, || arguments).clone();
                &[Role::Callee]
            }
            Some(Kind::Loop) => &[Role::LoopBody, Role::LoopCondition],
            _ => &[Role::Branch, Role::Branch],
        };

        let mut sizes = Vec::new();
        let mut passed = Vec::new();
        for &argument in &arguments {
            let buffer = inputs[argument];
            let size = stacks.size(buffer).ok_or_else(|| op.error(ir, "unknown stack"))?;
            sizes.push(size);
            passed.push(Passed { argument, buffer_type: buffer.ty(ir), size_type: size.ty(ir) });
        }

        let passes_stacks = !passed.is_empty();
        let mut tasks = Vec::new();
        for (site, &role) in callees::sites(ir, op).into_iter().zip(roles) {
            let mut body = Body::of(ir, site.function(ir, self.tables())?)?;
            if passes_stacks {
                body = self.version(ir, site, body, role, &passed, stacks)?;
            }
            let is_new = self.entered.insert(body.block);
            if is_new {
                tasks.push(Task::Enter(body.block));
            }
            if is_new && passes_stacks {
                tasks.push(Task::Finish { body, role, arguments: arguments.clone() });
            }
        }
        if passes_stacks {
            tasks.push(Task::Pass { op, sizes });
        }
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
            site.redirect(ir, body.name(ir));
            return Ok(body);
        }

        let may_change =
            role != Role::Callee || original.function.visibility(ir) == Visibility::Private;
        let has_other_users =
            self.entered.contains(original.block) || self.callees.is_shared(ir, original);
        let mut body = original;
        if !may_change || has_other_users {
            body = self.callees.copy(ir, site, "_stack_decomposed")?;
            if may_change {
                self.originals.insert(body.function, original.function);
            }
        }

        for stack in passed {
            let buffer = body.block.argument_at(ir, stack.argument);
            retyping::prepare(ir, buffer, stack.buffer_type, &mut self.callees.tables);
            ir.set_type(buffer, stack.buffer_type);
        }
        let size_types: Vec<Type> = passed.iter().map(|stack| stack.size_type).collect();
        let sizes = signature::add_inputs(ir, body.function, &size_types);
        if role != Role::LoopCondition {
            for (stack, size) in passed.iter().zip(sizes) {
                stacks.add(body.block.argument_at(ir, stack.argument), size);
            }
        }
        self.versions.insert(key, body);
        Ok(body)
    }

    /// Completes a function whose `arguments` are stacks.
    pub(super) fn finish(
        &mut self,
        ir: &mut Ir,
        body: Body,
        role: Role,
        arguments: &[usize],
        stacks: &Stacks,
    ) -> Result<()> {
        let mut sizes = Vec::new();
        if role == Role::LoopBody {
            // A body may return its stacks in another order, and then their sizes must follow.
            for &index in arguments {
                let buffer = body.returned(ir).get(index);
                let Some(&size) = buffer.and_then(|buffer| stacks.sizes.get(buffer)) else {
                    let problem = format!("returns an unknown stack as result #{index}");
                    return Err(body.function.error(ir, problem));
                };
                sizes.push(size);
            }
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
        let mut types = bodies[0].returned_types(ir);
        if is_loop {
            // Only the body matters, and the results take the types of its arguments.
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
    pub(super) fn restore_names(mut self, ir: &mut Ir, module: Op) -> Result<()> {
        if self.originals.is_empty() {
            return Ok(());
        }
        let users = SymbolUsers::new(ir, module, self.tables());
        let mut new_names = HandleMap::new();
        // Callers go first, since erasing an original may leave its callees unused.
        for &copy in self.finished.iter().rev() {
            let Some(&original) = self.originals.get(copy) else { continue };
            let is_used = users.of(original).iter().any(|&user| ir.contains(user));
            if is_used || !ir.contains(original) || !ir.contains(copy) {
                continue;
            }
            // The original may itself be a copy that was to get another name.
            let name = new_names.swap_remove(original).or(original.symbol_name(ir));
            new_names.insert(copy, name.expect("a function has a name"));
            ir.set_visibility(copy, original.visibility(ir));
            ir.move_op(copy, InsertionPoint::Before(original));
            ir.erase_op(original);
        }
        rename::symbols(ir, module, new_names)?;
        Ok(())
    }
}
