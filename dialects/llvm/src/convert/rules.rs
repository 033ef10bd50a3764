//! The table from ops to their lowerings.

use std::panic::Location;

use regionir::prelude::*;
use regionir::{OpName, RewriteRule, RuleKind};

use super::elementwise::{self, Row};
use super::lowering::{LowerToLlvm, Lowering};

type Lower = Box<dyn Fn(&mut Lowering<'_>, Op) -> Result<()>>;

struct Rule {
    lower: Lower,
    /// The line of Rust that added the rule.
    origin: &'static Location<'static>,
}

/// The built-in lowerings of the ops that a context has.
pub(super) struct Rules {
    ctx: Context,
    by_name: HandleMap<OpName, Rule>,
}

impl Rules {
    pub(super) fn new(ctx: &Context) -> Self {
        Self { ctx: ctx.clone(), by_name: HandleMap::new() }
    }

    pub(super) fn get(&self, ir: &Ir, op: Op) -> Option<&Lower> {
        self.by_name.get(op.op_name(ir)).map(|rule| &rule.lower)
    }

    /// How a log of rewrites names the lowering of the ops named `name`, if they have one.
    pub(super) fn logged_rule(&self, name: OpName) -> Option<RewriteRule> {
        let (rule_name, origin) = match name.interface_origin::<dyn LowerToLlvm>(&self.ctx) {
            Some(origin) => ("LowerToLlvm", origin),
            None => ("convert-to-llvm", self.by_name.get(name)?.origin),
        };
        let mut rule = RewriteRule::new(RuleKind::Pattern, rule_name);
        rule.op_name = Some(name.as_str(&self.ctx).to_owned().into());
        rule.origin = origin;
        Some(rule)
    }

    #[track_caller]
    pub(super) fn add<O: DeclaredOp>(&mut self, lower: fn(&mut Lowering<'_>, O) -> Result<()>) {
        if self.ctx.has_op::<O>() {
            let lower: Lower = Box::new(move |l, op| lower(l, O::from_op_unchecked(op)));
            self.insert(self.ctx.op_name_of::<O>(), lower);
        }
    }

    /// Adds an elementwise op with one result. `lower` gets scalars, or vectors of one dimension.
    #[track_caller]
    pub(super) fn map<O: DeclaredOp>(
        &mut self,
        lower: fn(&mut Lowering<'_>, &Row) -> Result<Value>,
    ) {
        if self.ctx.has_op::<O>() {
            self.add_map(self.ctx.op_name_of::<O>(), lower);
        }
    }

    #[track_caller]
    fn add_map(&mut self, name: OpName, lower: fn(&mut Lowering<'_>, &Row) -> Result<Value>) {
        let lower: Lower = Box::new(move |l, _| {
            elementwise::check_float_formats(l)?;
            elementwise::lower(l, &|l, row| Ok(vec![lower(l, row)?]))
        });
        self.insert(name, lower);
    }

    #[track_caller]
    fn insert(&mut self, name: OpName, lower: Lower) {
        self.by_name.insert(name, Rule { lower, origin: Location::caller() });
    }
}
