//! Functions and calls.
//!
//! A function is made when a call needs it, and may be called again only once it is complete. So
//! the call graph has no cycles but those that are made on purpose, which count down.

use regionir::Visibility;
use regionir::dialects::arith::SelectOp;
use regionir::dialects::func::{CallIndirectOp, CallOp, ConstantOp, FuncOp, ReturnOp};
use regionir::prelude::*;

use super::branches::Exits;
use super::{Feature, Site};
use crate::Program;

/// How many functions may be in the making at once and still get random ops.
const MAX_OPEN: usize = 4;
/// How many of the latest functions a call considers.
const RECENT: usize = 32;

pub(super) struct Functions {
    module: ModuleOp,
    /// Those that may be called.
    complete: Vec<FuncOp>,
    /// Those in the making, innermost last.
    open: Vec<FuncOp>,
    /// How many have a body, and how many there are in all.
    defined: usize,
    count: usize,
}

impl Functions {
    pub(super) fn new(ir: &mut Ir) -> Self {
        let loc = ir.unknown_loc();
        let module = OpBuilder::new(ir).create(loc, ());
        Self { module, complete: Vec::new(), open: Vec::new(), defined: 0, count: 0 }
    }
}

/// # Functions
impl Site<'_> {
    /// The function round the site.
    pub fn function(&self) -> FuncOp {
        *self.functions.open.last().expect("a site is in a function")
    }

    /// A function of this signature that may be called here: an earlier one, or a new one with a
    /// random body. It does not call the function round the site.
    pub fn callee(&mut self, inputs: &[Type], results: &[Type]) -> FuncOp {
        let fits = |ir: &Ir, it: FuncOp| {
            !it.body(ir).is_empty(ir) && it.signature(ir) == (inputs, results)
        };
        let earlier = self.earlier_function(fits).filter(|_| self.is_full() || self.chance(1, 3));
        earlier.unwrap_or_else(|| {
            self.build_function(inputs, |site, _| {
                site.fill_function(Some(results));
                site.outputs(results)
            })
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
        self.symbol_ref_attr(&*name.to_str_lossy(self))
    }

    pub(super) fn declare(&mut self, prefix: &str, inputs: &[Type], results: &[Type]) -> FuncOp {
        let name = match self.functions.count {
            0 => "main".to_owned(),
            count => format!("{prefix}{count}"),
        };
        self.functions.count += 1;
        let loc = self.unknown_loc();
        let ty = self.function_type(inputs, results);
        let body = self.functions.module.body(self);
        let function = OpBuilder::at_end(self, body).create::<FuncOp>(loc, (&*name, ty));
        if self.functions.count > 1 {
            self.set_visibility(function, Visibility::Private);
        }
        function
    }

    /// Gives `function` a body, and the type that goes with it.
    pub(super) fn define(
        &mut self,
        function: FuncOp,
        build: impl FnOnce(&mut Self, &[Value]) -> Vec<Value>,
    ) {
        let outer = std::mem::take(&mut self.scope);
        self.functions.open.push(function);
        self.functions.defined += 1;
        self.budget = self.budget.saturating_sub(2);
        let inputs = function.signature(self).0.to_vec();
        let returned = self.build_block(function.body(self), &inputs, |site, arguments| {
            let values = build(site, arguments);
            site.add::<ReturnOp>(values)
        });
        let inputs: Vec<_> = function.body(self).arguments(self).types(self).collect();
        let ty = self.function_type(&inputs, &returned.operand_types(self).collect::<Vec<_>>());
        self.set_property(function, FuncOp::FUNCTION_TYPE, ty);
        self.functions.complete.extend(self.functions.open.pop());
        self.scope = outer;
    }

    pub(super) fn is_full(&self) -> bool {
        self.functions.defined >= self.generator.max_functions
            || self.functions.open.len() >= MAX_OPEN
    }

    fn earlier_function(&mut self, accept: impl Fn(&Ir, FuncOp) -> bool) -> Option<FuncOp> {
        let recent = self.functions.complete.iter().rev().take(RECENT).copied();
        let found: Vec<_> = recent.filter(|&it| accept(self, it)).collect();
        self.choose_any(&found)
    }

    /// Lets the body of a new function branch, and return early.
    fn open_body(&mut self, results: Option<&[Type]>) {
        let terminator = OperationState::new(self.op_name_of::<ReturnOp>(), self.unknown_loc());
        self.scope.exits.push(Exits { terminator, types: results.map(<[_]>::to_vec) });
        self.scope.frame_mut().may_branch = true;
        for argument in self.block().arguments(self).to_vec() {
            if self.sometimes(Feature::DeadSlots, 8) {
                self.hide(argument);
            }
        }
    }

    pub(super) fn fill_function(&mut self, results: Option<&[Type]>) {
        self.open_body(results);
        if self.functions.open.len() <= MAX_OPEN {
            self.fill();
        }
    }

    /// Values to return: up to `most` unused ones, unless an early return has settled the types.
    fn returned_values(&mut self, most: usize) -> Vec<Value> {
        let types = self.scope.exits[0].types.clone().unwrap_or_else(|| {
            let unused = self.unused_values();
            let types = unused.iter().rev().map(|it| it.ty(self));
            let types: Vec<_> =
                types.filter(|it| self.table.types.contains(it)).take(most).collect();
            if types.is_empty() { self.any_types() } else { types }
        });
        self.outputs(&types)
    }

    pub(super) fn into_program(mut self) -> Program {
        if let Some(hook) = &self.generator.entry {
            let main = self.declare("f", &[], &[]);
            self.define(main, |site, _| {
                site.scope.open_entry = Some(site.block());
                hook(site)
            });
            return Program::new(self.ir, self.functions.module);
        }
        let has_second = self.generator.max_functions > 1 && self.budget > 24 && self.chance(1, 5);
        let kept = if has_second { self.budget / 4 } else { 0 };
        self.functions.defined += usize::from(has_second);
        self.add_entry_point(kept);
        if has_second {
            self.functions.defined -= 1;
            let second = self.add_entry_point(0);
            if self.sometimes(Feature::DeadCode, 3) {
                self.set_visibility(second, Visibility::Private);
            }
        }
        Program::new(self.ir, self.functions.module)
    }

    /// Adds a public function that leaves about `kept` ops of the budget.
    fn add_entry_point(&mut self, kept: usize) -> FuncOp {
        let mut inputs = self.palette.clone();
        inputs.extend((0..self.number(0..=2)).map(|_| self.any_type()));
        let function = self.declare("f", &inputs, &[]);
        self.set_visibility(function, Visibility::Public);
        self.define(function, |site, _| {
            site.scope.open_entry = Some(site.block());
            site.open_body(None);
            site.fill_with(site.budget.saturating_sub(kept));
            site.returned_values(8)
        });
        function
    }

    /// Any function to call: earlier or new, declared or defined.
    fn any_callee(&mut self) -> Option<FuncOp> {
        let may_declare = self.has(Feature::Declarations) && self.has(Feature::Effects);
        if may_declare && self.chance(1, 3) {
            let earlier = self.earlier_function(|ir, it| it.body(ir).is_empty(ir));
            return earlier.filter(|_| self.chance(1, 2)).or_else(|| {
                let inputs = self.any_types();
                let results = self.any_types();
                Some(self.external(&inputs, &results[..results.len().min(1)]))
            });
        }
        let earlier = self.earlier_function(|ir, it| !it.body(ir).is_empty(ir));
        if self.is_full() || earlier.is_some() && self.chance(1, 2) {
            return earlier;
        }
        let inputs = self.any_types();
        let recursive =
            self.sometimes(Feature::Recursion, 6).then(|| self.recursive_function(&inputs));
        let function = recursive.flatten().unwrap_or_else(|| {
            self.build_function(&inputs, |site, _| {
                site.fill_function(None);
                site.returned_values(site.generator.max_slots.max(1))
            })
        });
        if self.generator.entry.is_none() && self.chance(1, 8) {
            self.set_visibility(function, Visibility::Public);
        }
        Some(function)
    }

    /// A function that passes its arguments on to `target`. Nothing else calls it, as `target` is
    /// not complete.
    pub(super) fn forwarder(&mut self, target: FuncOp) -> FuncOp {
        let inputs = target.signature(self).0.to_vec();
        let function = self.build_function(&inputs, |site, arguments| {
            site.add::<CallOp>((target, arguments)).results(site).to_vec()
        });
        self.functions.complete.pop();
        function
    }

    fn external(&mut self, inputs: &[Type], results: &[Type]) -> FuncOp {
        let function = self.declare("external", inputs, results);
        self.functions.complete.push(function);
        self.budget = self.budget.saturating_sub(1);
        function
    }

    /// Passes `value` to a function without a body, if such calls are allowed.
    pub(super) fn report(&mut self, value: Value) -> bool {
        let is_allowed = self.has(Feature::Calls) && self.has(Feature::Declarations);
        if !is_allowed || !self.allows(CallOp::NAME) || !self.table.types.contains(&value.ty(self))
        {
            return false;
        }
        let inputs = [value.ty(self)];
        let fits =
            |ir: &Ir, it: FuncOp| it.body(ir).is_empty(ir) && it.signature(ir) == (&inputs, &[]);
        let callee = self.earlier_function(fits).unwrap_or_else(|| self.external(&inputs, &[]));
        self.add::<CallOp>((callee, [value]));
        true
    }
}

/// A hook for `func.call`, which goes by the callee, so that one function has several callers.
pub(super) fn call(site: &mut Site<'_>) {
    if let Some((callee, arguments)) = prepare_call(site) {
        let call = site.add::<CallOp>((callee, arguments));
        site.dead_slots(*call);
    }
}

/// A hook for `func.call_indirect`, of a function or of a choice between two.
pub(super) fn call_indirect(site: &mut Site<'_>) {
    let Some((callee, arguments)) = prepare_call(site) else { return };
    let ty = callee.function_type(site);
    let address = |site: &mut Site<'_>, function| {
        let name = FlatSymbolRef::from_attr(site, site.reference(function)).expect("it is flat");
        let address = site.add::<ConstantOp>((ty, name)).result(site);
        site.hide(address);
        address
    };
    let mut target = address(site, callee);
    let other = site.earlier_function(|ir, it| it != callee && it.function_type(ir) == ty);
    if let Some(other) = other.filter(|_| site.table.has_arith && site.allows(SelectOp::NAME)) {
        let condition = site.value(site.bool_type());
        let other = address(site, other);
        target = site.add::<SelectOp>((condition, target, other)).result(site);
        site.hide(target);
    }
    site.add::<CallIndirectOp>((target, arguments));
}

fn prepare_call(site: &mut Site<'_>) -> Option<(FuncOp, Vec<Value>)> {
    let callee = site.has(Feature::Calls).then(|| site.any_callee())??;
    let inputs = callee.signature(site).0.to_vec();
    Some((callee, site.values(&inputs)))
}
