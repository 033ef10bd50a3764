//! Finding the nodes that may need an alias. A *node* is a type, an attribute or a location.
//!
//! An alias is defined before its uses. So if anything may need one, the op is first *surveyed*:
//! the printer runs without output, and notes each node instead of writing it. `aliases.rs` then
//! chooses the aliases.

use super::aliases::{choose_aliases, mlir_alias_base};
use super::state::{AliasPolicy, Definitions, Depths, Placement, Printer, Survey, Usage};
use crate::builtin::node::Node;
use crate::builtin::opaque::MentionTarget;
use crate::lexical::decimal;
use crate::stack::with_stack;
use crate::{Attr, Context, Ir, Op, Opaque, Value};

impl Printer<'_> {
    pub(super) fn begin_survey(&mut self, policy: AliasPolicy) {
        self.survey = Some(Survey::new(policy));
    }

    pub(super) fn end_survey(&mut self) {
        let survey = self.survey.take().expect("a survey has begun");
        choose_aliases(self.ctx, survey, &mut self.definitions);
        self.out.clear();
    }

    /// Notes a use of `node`, in place of writing it. `latest` is the latest place at which this
    /// use allows an alias to be defined.
    pub(super) fn survey_use(&mut self, node: Node, latest: Placement) -> &mut Self {
        let ctx = self.ctx;
        let survey = self.survey.as_mut().expect("a survey has begun");
        if let Some(listed) = &mut survey.listed {
            listed.push(node);
        } else if node.needs_survey(ctx) {
            let summary = node.summary(ctx);
            survey.note_weight(match survey.policy {
                AliasPolicy::AsMlir => summary.weight_of_use(),
                AliasPolicy::IfNeeded => summary.weight,
            });
            let mut surveyor = Surveyor { ctx, survey, definitions: &mut self.definitions };
            surveyor.visit(node, Visit { latest, is_new_reference: true });
        }
        self
    }

    /// Notes a use of `attr` under another policy than that of the survey.
    pub(super) fn survey_attr_with(&mut self, attr: Attr, policy: AliasPolicy) {
        let usual_policy = self.replace_policy(policy);
        self.attr(attr);
        self.replace_policy(usual_policy);
    }

    fn replace_policy(&mut self, policy: AliasPolicy) -> AliasPolicy {
        let survey = self.survey.as_mut().expect("a survey has begun");
        std::mem::replace(&mut survey.policy, policy)
    }
}

/// Whether `op` itself has a type or attribute that may need an alias.
#[inline]
pub(super) fn op_needs_survey(ir: &Ir, op: Op) -> bool {
    let data = &ir.ops[op];
    let mut dicts = [data.properties, ir.extras_of(data).attrs].into_iter().flatten();
    let has_such_type = |value: Value| Node::Type(value.ty(ir)).needs_survey(ir);
    let mut blocks = ir.regions_of(data).iter().flat_map(|region| region.blocks(ir));
    dicts.any(|dict| Node::Attr(dict).needs_survey(ir))
        || op.operands(ir).any(has_such_type)
        || op.results(ir).any(has_such_type)
        || blocks.any(|block| block.arguments(ir).any(has_such_type))
}

/// Calls `visit` on each node that the text of `node` holds directly, in the order of that text.
pub(super) fn for_each_written_child(ctx: &Context, node: Node, visit: &mut impl FnMut(Node)) {
    let Some(parameters) = node.as_declared(ctx) else { return node.for_each_child(ctx, visit) };
    // The arrays that store lists and optional fields are not written, so ask the dialect's printer.
    let mut discard = |_: &[u8]| Ok(());
    let mut p = Printer::new(ctx, &mut discard);
    p.survey = Some(Survey { listed: Some(Vec::new()), ..Survey::new(AliasPolicy::IfNeeded) });
    p.body(parameters);
    p.survey.and_then(|survey| survey.listed).into_iter().flatten().for_each(visit);
}

/// How the survey comes to a node.
#[derive(Clone, Copy)]
struct Visit {
    /// The latest place at which the node's alias may be defined.
    latest: Placement,
    /// Whether to count this visit as a reference. It is false when the node's parent is revisited.
    is_new_reference: bool,
}

struct Surveyor<'a> {
    ctx: &'a Context,
    survey: &'a mut Survey,
    definitions: &'a mut Definitions,
}

impl Surveyor<'_> {
    /// Notes `node` and its descendants. The children are revisited only if `mlir_order` or
    /// `must_precede` is newly set, so at most twice.
    fn visit(&mut self, node: Node, visit: Visit) -> Depths {
        let survey = &mut *self.survey;
        let usage = survey.nodes.get_or_insert_with(node, Usage::default);
        let is_first = usage.references == 0;
        let joins_mlir_order = survey.policy == AliasPolicy::AsMlir && usage.mlir_order.is_none();
        let starts_to_precede = visit.latest == Placement::Before && !usage.must_precede;

        if is_first || visit.is_new_reference {
            usage.references = usage.references.saturating_add(1);
        }
        if joins_mlir_order {
            usage.mlir_order = Some(survey.mlir_count);
            survey.mlir_count += 1;
        }
        if starts_to_precede {
            usage.must_precede = true;
        }
        if !(is_first || joins_mlir_order || starts_to_precede) {
            return usage.depths;
        }

        // The uses of an alias are light, but its definition is written once.
        let summary = node.summary(self.ctx);
        if joins_mlir_order && summary.has_alias {
            self.survey.note_weight(summary.weight_with_aliases);
        }
        if is_first && let Some(opaque) = node.as_opaque(self.ctx) {
            self.note_mentions(opaque);
        }
        let below = self.visit_children(node, Visit { is_new_reference: is_first, ..visit });

        let has_mlir_alias = below.of_mlir_aliases > 0 || mlir_alias_base(self.ctx, node).is_some();
        let depths = Depths {
            of_mlir_aliases: if has_mlir_alias { below.of_mlir_aliases + 1 } else { 0 },
            of_all: below.of_all + 1,
        };
        self.survey.nodes.get_mut(node).expect("the node was noted above").depths = depths;
        depths
    }

    /// Visits the children of `node` that may need an alias, and returns their greatest depths.
    fn visit_children(&mut self, node: Node, visit: Visit) -> Depths {
        let ctx = self.ctx;
        // The children of opaque text are the nodes that it mentions, so always visit them.
        let is_opaque = node.as_opaque(ctx).is_some();
        let mut deepest = Depths::default();
        for_each_written_child(ctx, node, &mut |child| {
            let child = if let Node::Attr(attr) = child { Node::of_attr(ctx, attr) } else { child };
            if is_opaque || child.needs_survey(ctx) {
                let depths = with_stack(|| self.visit(child, visit));
                deepest.of_mlir_aliases = deepest.of_mlir_aliases.max(depths.of_mlir_aliases);
                deepest.of_all = deepest.of_all.max(depths.of_all);
            }
        });
        deepest
    }

    /// Reserves the aliases and distinct numbers that `opaque` mentions, so that its text can stay
    /// as it is.
    fn note_mentions(&mut self, opaque: Opaque<'_>) {
        for mention in opaque.mentions {
            let text = &opaque.body[mention.start..mention.end];
            match mention.target {
                // Reserve an undefined name, so that no new alias captures it.
                MentionTarget::Alias(None) => {
                    self.definitions.alias_names.claim(self.ctx.ident(text));
                }
                MentionTarget::Alias(Some(value)) => self.note_mentioned_alias(text, value),
                MentionTarget::Distinct(id) => {
                    if let Some(number) = decimal(text) {
                        self.definitions.propose_distinct_number(id, number);
                    }
                }
                MentionTarget::Resource(..) | MentionTarget::Symbol(_) => {}
            }
        }
    }

    /// Notes that opaque text calls `value` by the alias `text`. If that name is taken, `value`
    /// gets another.
    fn note_mentioned_alias(&mut self, text: &[u8], value: Attr) {
        let ctx = self.ctx;
        let old_name = ctx.ident(text);
        if self.definitions.mentioned.contains_key((old_name, value)) {
            return;
        }
        let name = self.definitions.claim_mentioned_name(ctx, old_name, value);
        let usage = self.survey.nodes.get_or_insert_with(Node::of_attr(ctx, value), Usage::default);
        usage.mentioned_as.push(name);
    }
}
