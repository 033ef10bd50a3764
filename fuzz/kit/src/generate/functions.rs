//! The functions of a program, starting with its entry points.
//!
//! A function is made when a call needs it, and other calls may use it only once it is finished. So
//! the only cycles in the call graph are those that are made on purpose.

use regionir::Visibility;
use regionir::dialects::func::{FuncOp, ReturnOp};
use regionir::prelude::*;

use super::feature::Feature;
use super::scope::RegionExit;
use super::site::Site;

/// How many functions may be unfinished at once and still get random ops.
const MAX_UNFINISHED: usize = 4;
/// How many of the most recent functions a call considers.
const MAX_CALLEE_CANDIDATES: usize = 32;
/// How many values an entry point returns at most, unless it has an early return.
const MAX_ENTRY_RESULTS: usize = 8;
/// The smallest budget that is split between two entry points.
const MIN_BUDGET_FOR_TWO_ENTRIES: usize = 25;

/// # Functions
impl Site<'_> {
    /// The function that encloses the site.
    pub fn function(&self) -> FuncOp {
        *self.functions.unfinished.last().expect("a site is in a function")
    }

    /// A function of this signature that may be called here: an earlier one, or a new one with a
    /// random body. It does not call the function that encloses the site.
    pub fn callee(&mut self, inputs: &[Type], results: &[Type]) -> FuncOp {
        let earlier = self.earlier_function(|ir, function| {
            !is_external(ir, function) && function.signature(ir) == (inputs, results)
        });
        if let Some(earlier) = earlier
            && (self.has_enough_functions() || self.chance(1, 3))
        {
            return earlier;
        }
        self.build_function(inputs, |site, _| {
            site.fill_function(Some(results));
            site.outputs(results)
        })
    }

    /// A new private function that takes `inputs`. `build` runs with the site in its body, gets its
    /// arguments, and gives the values to return.
    pub fn build_function(
        &mut self,
        inputs: &[Type],
        build: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) -> FuncOp {
        let function = self.declare("f", inputs, &[]);
        self.define(function, build);
        function
    }

    /// The symbol reference to `function`.
    pub fn reference(&self, function: FuncOp) -> Attr {
        let name = function.symbol_name(self).expect("a function has a name");
        self.symbol_ref_attr(name.as_bytes(self))
    }

    /// Adds a function without a body. The first is the public `@main`, and the others are private.
    pub(super) fn declare(&mut self, prefix: &str, inputs: &[Type], results: &[Type]) -> FuncOp {
        let name = match self.functions.count {
            0 => "main".to_owned(),
            count => format!("{prefix}{count}"),
        };
        self.functions.count += 1;
        let loc = self.unknown_loc();
        let ty = self.function_type(inputs, results);
        let body = self.module.body(self);
        let function = OpBuilder::at_end(self, body).create::<FuncOp>(loc, (&*name, ty));
        if self.functions.count > 1 {
            self.set_visibility(function, Visibility::Private);
        }
        function
    }

    /// Gives `function` the body that `build` makes, and updates its type to match.
    pub(super) fn define(
        &mut self,
        function: FuncOp,
        build: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) {
        let outer_scope = std::mem::take(&mut self.scope);
        self.functions.unfinished.push(function);
        self.functions.definition_count += 1;
        // The function and its return.
        self.spend(2);

        let inputs = input_types(self, function);
        let return_op = self.build_block(function.body(self), &inputs, |site, arguments| {
            let values = build(site, arguments);
            site.add::<ReturnOp>(values)
        });

        // The body may have gained arguments.
        let inputs: Vec<_> = function.body(self).arguments(self).types(self).collect();
        let results: Vec<_> = return_op.operand_types(self).collect();
        let ty = self.function_type(&inputs, &results);
        self.set_property(function, FuncOp::FUNCTION_TYPE, ty);

        self.functions.unfinished.pop();
        self.functions.callable.push(function);
        self.scope = outer_scope;
    }

    /// Whether a call should reuse a function if it can.
    pub(super) fn has_enough_functions(&self) -> bool {
        self.functions.definition_count >= self.options.max_functions
            || self.functions.unfinished.len() >= MAX_UNFINISHED
    }

    /// A recent, finished function that `accept` accepts.
    pub(super) fn earlier_function(
        &mut self,
        accept: impl Fn(&Ir, FuncOp) -> bool,
    ) -> Option<FuncOp> {
        let recent = self.functions.callable.iter().rev().take(MAX_CALLEE_CANDIDATES).copied();
        let candidates: Vec<_> = recent.filter(|&function| accept(self, function)).collect();
        self.random.pick(&candidates)
    }

    /// Lets the body of a new function branch and return early, and hides some of its arguments.
    /// `results` is `None` if the body may decide the result types.
    fn start_body(&mut self, results: Option<&[Type]>) {
        let terminator = OperationState::new(self.op_name_of::<ReturnOp>(), self.unknown_loc());
        self.scope.exits.push(RegionExit { terminator, types: results.map(<[_]>::to_vec) });
        self.scope.frame_mut().may_branch = true;
        for argument in self.block().arguments(self).to_vec() {
            if self.sometimes(Feature::DeadSlots, 8) {
                self.hide(argument);
            }
        }
        self.declare_variables();
    }

    /// Adds random ops to the body of a new function.
    pub(super) fn fill_function(&mut self, results: Option<&[Type]>) {
        self.start_body(results);
        if self.functions.unfinished.len() <= MAX_UNFINISHED {
            self.fill();
        }
    }

    /// Values to return. If an early return has fixed the result types, the values have those
    /// types. Otherwise they are up to `max` unused values.
    pub(super) fn returned_values(&mut self, max: usize) -> Vec<Value> {
        self.consume_compound_values();
        self.load_variables();
        if let Some(types) = self.scope.exits[0].types.clone() {
            return self.outputs(&types);
        }
        let unused = self.unused_values();
        let mut types: Vec<_> = unused.iter().rev().map(|value| value.ty(self)).collect();
        types.retain(|&ty| self.is_passable(ty));
        types.truncate(max);
        if types.is_empty() {
            types = self.any_types();
        }
        // Without a result, nothing might show the unused values.
        if types.is_empty() && !unused.is_empty() && self.scope.extensible_entry.is_some() {
            types.push(self.any_type());
        }
        self.outputs(&types)
    }

    /// Generates the whole program.
    pub(super) fn add_functions(&mut self) {
        if let Some(hook) = &self.hooks.entry {
            let main = self.declare("f", &[], &[]);
            self.define(main, |site, _| {
                site.scope.extensible_entry = Some(site.block());
                hook(site)
            });
        } else if self.options.max_functions > 1
            && self.budget >= MIN_BUDGET_FOR_TWO_ENTRIES
            && self.chance(1, 5)
        {
            self.add_two_entry_points();
        } else {
            self.add_entry_point(0);
        }
    }

    /// Adds `@main` and a smaller function, which is sometimes private and therefore dead.
    fn add_two_entry_points(&mut self) {
        // Count the second function now, so that the callees of `@main` leave room for it.
        self.functions.definition_count += 1;
        self.add_entry_point(self.budget / 4);
        self.functions.definition_count -= 1;

        let second = self.add_entry_point(0);
        if self.sometimes(Feature::DeadCode, 3) {
            self.set_visibility(second, Visibility::Private);
        }
    }

    /// Adds a public function that uses up all of the budget but about `reserved` ops.
    fn add_entry_point(&mut self, reserved: usize) -> FuncOp {
        let mut inputs = self.favoured_types.clone();
        // A focused program has few types. With one input of each, most values would be related.
        if self.mix.is_focused() {
            inputs.push(self.choose(&inputs));
        }
        for _ in 0..self.number(0..=2) {
            inputs.push(self.any_type());
        }
        let function = self.declare("f", &inputs, &[]);
        self.set_visibility(function, Visibility::Public);
        self.define(function, |site, _| {
            site.scope.extensible_entry = Some(site.block());
            site.start_body(None);
            site.fill_with(site.budget.saturating_sub(reserved));
            let mut results = site.returned_values(MAX_ENTRY_RESULTS);
            site.expose_values(&mut results);
            results
        });
        function
    }

    /// By habit, adds values that have other uses to the `results` of an entry point.
    fn expose_values(&mut self, results: &mut Vec<Value>) {
        let has_fixed_types = self.scope.exits[0].types.is_some();
        if has_fixed_types || self.mix.habits.exposed == 0 {
            return;
        }
        let mut values = self.values_in_scope();
        values.retain(|&value| {
            value.defining_op(self).is_some()
                && value.constant(self).is_none()
                && self.is_passable(value.ty(self))
                && !self.scope.variables.contains_key(value)
                && !results.contains(&value)
        });
        for &value in self.rotated(&values).take(MAX_ENTRY_RESULTS.saturating_sub(results.len())) {
            if self.by_habit(self.mix.habits.exposed) {
                results.push(value);
            }
        }
    }
}

/// Whether `function` has no body.
pub(super) fn is_external(ir: &Ir, function: FuncOp) -> bool {
    function.body(ir).is_empty(ir)
}

pub(super) fn input_types(ir: &Ir, function: FuncOp) -> Vec<Type> {
    let (inputs, _) = function.signature(ir);
    inputs.to_vec()
}
