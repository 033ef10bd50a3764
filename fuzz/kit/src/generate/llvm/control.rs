//! Branches and loops.

use super::types::{I32, I64, Ty, list};
use super::writer::{Label, LoopExit, Place, Val, Writer, op, statement, successor};
use crate::generate::feature::Feature;

/// The most statements in a nested block.
const MAX_NESTED_STATEMENTS: u64 = 3;
/// How many parts of a variable are folded into the checksum at the end of its scope.
const OBSERVED_PARTS: usize = 2;

/// How long the lists of a scope were when a nested scope started.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    values: usize,
    variables: usize,
    pointers: usize,
    cleanups: usize,
}

/// # Scopes
impl Writer<'_> {
    pub(super) fn may_nest(&self) -> bool {
        self.has(Feature::Branches) && self.body.scope.depth < self.options.max_depth
    }

    /// Runs `fill` in a nested scope.
    fn scoped<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        let scope = &mut self.body.scope;
        let mark = Mark {
            values: scope.values.len(),
            variables: scope.variables.len(),
            pointers: scope.pointers.len(),
            cleanups: scope.cleanups.len(),
        };
        scope.depth += 1;
        let result = fill(self);
        self.end_scope(mark);
        self.body.scope.depth -= 1;
        result
    }

    /// Folds the variables and the unused values since `mark` into the checksum, and forgets them.
    pub(super) fn end_scope(&mut self, mark: Mark) {
        let mut observed = Vec::new();
        let variables = self.body.scope.variables[mark.variables..].to_vec();
        for variable in &variables {
            for _ in 0..if variable.ty.is_aggregate() { OBSERVED_PARTS } else { 1 } {
                let part = self.any_part(variable);
                observed.push(self.load(&part));
            }
        }
        for (value, is_used) in self.body.scope.values.split_off(mark.values) {
            if !(is_used || self.has(Feature::DeadCode) && self.one_in(6)) {
                observed.push(value);
            }
        }
        self.observe(observed);

        self.body.scope.variables.truncate(mark.variables);
        self.body.scope.pointers.truncate(mark.pointers);
        for cleanup in self.body.scope.cleanups.split_off(mark.cleanups).iter().rev() {
            self.line(cleanup);
        }
    }

    /// A nested scope of a few statements. It gives values of `types`.
    fn nested_block(&mut self, types: &[Ty]) -> Vec<Val> {
        self.scoped(|writer| {
            for _ in 0..=writer.below(MAX_NESTED_STATEMENTS) {
                writer.add_statement();
            }
            writer.values(types)
        })
    }

    fn values(&mut self, types: &[Ty]) -> Vec<Val> {
        types.iter().map(|ty| self.value(ty)).collect()
    }

    /// The types of the arguments of a block.
    fn argument_types(&mut self) -> Vec<Ty> {
        let count = self.below(self.options.max_slots as u64 + 1);
        (0..count)
            .map(|_| if self.one_in(8) { self.aggregate_type() } else { self.scalar_type() })
            .collect()
    }

    fn jump(&mut self, label: Label, values: &[Val]) {
        statement!(self, "llvm.br {}", successor(label, values));
    }

    fn start_block_and_offer(&mut self, label: Label, types: &[Ty]) {
        for argument in self.start_block(label, types) {
            self.offer(argument);
        }
    }

    /// Adds what `fill` adds, to run only if `condition` holds.
    pub(super) fn when(&mut self, condition: &Val, fill: impl FnOnce(&mut Self)) {
        let then = self.label();
        let join = self.label();
        statement!(self, "llvm.cond_br {condition}, {then}, {join}");
        self.start_block(then, &[]);
        self.scoped(fill);
        self.jump(join, &[]);
        self.start_block(join, &[]);
    }
}

/// # Statements
impl Writer<'_> {
    /// An edge to `join`, either direct or through a block in `arms`, which is yet to be written.
    fn edge(&mut self, join: Label, types: &[Ty], arms: &mut Vec<Label>) -> String {
        match self.below(6) {
            4 | 5 => successor(join, &self.values(types)),
            3 if !arms.is_empty() => self.choose(arms).to_string(),
            _ => {
                let arm = self.label();
                arms.push(arm);
                arm.to_string()
            }
        }
    }

    /// Writes the blocks `arms`, and starts `join`. An arm may fall through to the next.
    fn finish_arms(&mut self, arms: &[Label], join: Label, types: &[Ty]) {
        for (index, &arm) in arms.iter().enumerate() {
            self.start_block(arm, &[]);
            let values = self.nested_block(types);
            match arms.get(index + 1) {
                Some(&next) if self.one_in(6) => self.jump(next, &[]),
                _ => self.jump(join, &values),
            }
        }
        self.start_block_and_offer(join, types);
    }

    /// A conditional branch. Both its edges may go to one block, with different operands.
    pub(super) fn add_if(&mut self) {
        if !self.may_nest() {
            return;
        }
        let types = self.argument_types();
        let join = self.label();
        let mut arms = Vec::new();
        let condition = self.condition();
        let edges = [(); 2].map(|()| self.edge(join, &types, &mut arms));
        statement!(self, "llvm.cond_br {condition}, {}", list(edges));
        if self.has(Feature::DeadCode) && self.one_in(12) {
            arms.insert(0, self.label());
        }
        self.finish_arms(&arms, join, &types);
    }

    pub(super) fn add_switch(&mut self) {
        if !self.may_nest() {
            return;
        }
        let types = self.argument_types();
        let join = self.label();
        let mut arms = Vec::new();
        let ty = Ty::Int(8 << self.below(4));
        let first = self.choose(&[0, 0, 1, -2, 100]);
        let flag = if self.one_in(4) {
            self.value(&ty)
        } else {
            let offset = self.index_below(&ty, 4);
            self.with_constant("add", &offset, first)
        };
        let default = self.edge(join, &types, &mut arms);
        let mut cases = Vec::new();
        let mut case = first;
        for _ in 0..self.below(5) {
            cases.push(format!("{case}: {}", self.edge(join, &types, &mut arms)));
            case += self.choose(&[1, 1, 1, 2, 5]);
        }
        statement!(self, "llvm.switch {flag} : {ty}, {default} [{}]", list(cases));
        self.finish_arms(&arms, join, &types);
    }

    /// A loop of up to three iterations. Its counter is a block argument or a variable.
    pub(super) fn add_loop(&mut self) {
        if !self.may_nest() || !self.has(Feature::Loops) || !self.has(Feature::BackEdges) {
            return;
        }
        let [header, body, latch, exit] = [(); 4].map(|()| self.label());
        let bound = if self.has(Feature::ZeroTripLoops) && self.one_in(2) {
            self.index_below(&I32, 4)
        } else {
            self.int(&I32, 2)
        };
        let mut types = self.argument_types();
        let mut initial = self.values(&types);
        let zero = self.int(&I32, 0);
        let variable = self.one_in(2).then(|| Place::anywhere(self.alloca(&I32, 4), I32, 4));
        if let Some(variable) = &variable {
            self.store(variable, &zero);
        }
        types.push(I32);
        initial.push(zero);
        self.jump(header, &initial);

        let mut carried = self.start_block(header, &types);
        let counter = variable
            .as_ref()
            .map_or(carried[types.len() - 1].clone(), |variable| self.load(variable));
        let continues = self.compare("slt", &counter, &bound);
        statement!(self, "llvm.cond_br {continues}, {body}, {exit}");
        carried.pop();
        for value in carried.into_iter().chain([counter.clone()]) {
            self.offer(value);
        }

        self.start_block(body, &[]);
        self.body
            .scope
            .loop_exits
            .extend([exit, latch].map(|label| LoopExit { label, is_used: false }));
        let next = self.nested_block(&types[..types.len() - 1]);
        let has_continue = self.body.scope.loop_exits.pop().is_some_and(|latch| latch.is_used);
        self.body.scope.loop_exits.pop();
        let step = |writer: &mut Self, mut values: Vec<Val>| {
            let one = writer.int(&I32, 1);
            let next = op!(writer, &I32, "llvm.add {counter}, {one} overflow<nsw> : i32");
            if let Some(variable) = &variable {
                writer.store(variable, &next);
            }
            values.push(next);
            writer.jump(header, &values);
        };
        step(self, next);
        if has_continue {
            self.start_block(latch, &[]);
            let next = self.values(&types[..types.len() - 1]);
            step(self, next);
        }
        self.start_block(exit, &[]);
    }

    /// A `break`, a `continue`, a `return`, or a branch to `llvm.unreachable` that is not taken.
    pub(super) fn add_early_exit(&mut self) {
        if !self.has(Feature::Branches) {
            return;
        }
        let rest = self.label();
        let exit_count = self.body.scope.loop_exits.len() as u64;
        let exit = (exit_count > 0).then(|| self.below(exit_count) as usize);
        if let Some(index) = exit.filter(|_| !self.one_in(4)) {
            let exit = &mut self.body.scope.loop_exits[index];
            exit.is_used = true;
            let target = exit.label;
            let condition = self.condition();
            statement!(self, "llvm.cond_br {condition}, {target}, {rest}");
        } else if self.body.scope.depth > 0 {
            let leave = self.label();
            let condition = self.condition();
            statement!(self, "llvm.cond_br {condition}, {leave}, {rest}");
            self.start_block(leave, &[]);
            self.add_return();
        } else {
            let never = self.label();
            let small = self.index_below(&I32, 4);
            let limit = self.int(&I32, 4);
            let condition = self.compare("uge", &small, &limit);
            statement!(self, "llvm.cond_br {condition}, {never}, {rest}");
            self.start_block(never, &[]);
            self.line("llvm.unreachable");
        }
        self.start_block(rest, &[]);
    }

    /// A division or a load that is defined only because of the branch before it.
    pub(super) fn add_guarded_op(&mut self) {
        if !self.may_nest() {
            return;
        }
        let ty = Ty::Int(8 << self.below(4));
        let operand = self.value(&ty);
        let array =
            self.root(|ty| matches!(ty, Ty::Array(..)), |_| true).filter(|_| self.one_in(2));
        if let Some(array @ Place { ty: Ty::Array(element, count), .. }) = &array {
            let limit = self.int(&ty, *count);
            let is_in_bounds = self.compare("ult", &operand, &limit);
            return self.when(&is_in_bounds, |writer| {
                let indices = ["0".to_owned(), operand.to_string()];
                let pointer =
                    writer.element_pointer(&array.pointer, &array.ty, &indices, &[operand]);
                let value = writer.load(&Place::anywhere(pointer, (**element).clone(), 1));
                writer.offer(value);
            });
        }
        let zero = self.int(&ty, 0);
        let is_positive = self.compare("sgt", &operand, &zero);
        self.when(&is_positive, |writer| {
            let dividend = writer.value(&ty);
            let name = writer.choose(&["sdiv", "udiv", "srem", "urem"]);
            let quotient = writer.binary(name, &dividend, &operand);
            writer.offer(quotient);
        });
    }

    /// Returns a value that depends on the checksum.
    pub(super) fn add_return(&mut self) {
        let (Some(ty), Some(checksum)) = (self.body.result.clone(), self.body.checksum.clone())
        else {
            return self.line("llvm.return");
        };
        let addresses: Vec<_> =
            [checksum].into_iter().chain(self.body.risky_results.clone()).collect();
        let loaded: Vec<_> = addresses
            .iter()
            .map(|address| op!(self, &I64, "llvm.load {address} : !llvm.ptr -> i64"))
            .collect();
        let mut result = if ty.is_aggregate() {
            op!(self, &ty, "llvm.mlir.zero : {ty}")
        } else {
            self.convert(loaded[0].clone(), &ty)
        };
        for (index, (_, member)) in ty.members().iter().enumerate() {
            let value = match loaded.get(index) {
                Some(value) if !member.is_aggregate() => self.convert(value.clone(), member),
                _ => self.constant(member),
            };
            result = op!(self, &ty, "llvm.insertvalue {value}, {result}[{index}] : {ty}");
        }
        statement!(self, "llvm.return {result} : {ty}");
    }
}
