//! How a [log of rewrites](regionir_ir::RewriteLog) names the rules that ops implement as interfaces.

use std::borrow::Cow;

use regionir_ir::{Context, OpName, RewriteRule, RuleKind};

/// An interface whose implementation by each op is a rule.
pub(crate) trait InterfaceRule: 'static {
    const KIND: RuleKind;
    const NAME: &'static str;
}

/// The rule `I` of the ops named `op_name`, if they might implement `I`.
pub(crate) fn rule_of<I: InterfaceRule + ?Sized>(
    ctx: &Context,
    op_name: OpName,
) -> Option<RewriteRule> {
    let mut rule = RewriteRule::new(I::KIND, I::NAME);
    rule.origin = op_name.interface_origin::<I>(ctx)?;
    rule.op_name = Some(match op_name.schema(ctx) {
        Some(schema) => Cow::Borrowed(schema.name),
        None => Cow::Owned(op_name.as_str(ctx).to_string()),
    });
    Some(rule)
}

/// The rule `I` of each declared op that might implement it.
pub(crate) fn declared_rules<I: InterfaceRule + ?Sized>(
    ctx: &Context,
) -> impl Iterator<Item = RewriteRule> {
    declared_op_names(ctx).filter_map(|name| rule_of::<I>(ctx, name))
}

/// The names of the ops that the dialects of `ctx` declare.
pub(crate) fn declared_op_names(ctx: &Context) -> impl Iterator<Item = OpName> {
    let schemas = ctx.dialects().flat_map(|dialect| dialect.ops());
    schemas.map(|schema| ctx.op_name(schema.name))
}
