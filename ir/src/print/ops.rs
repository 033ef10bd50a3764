//! Writing an op: the names of its results, its generic or custom form, and its location.

use super::properties::has_only_defaults;
use super::state::{Names, OpPrinter, Placement, Printer};
use super::survey::op_needs_survey;
use crate::analysis::signature_cache::OpSignature;
use crate::builtin::node::Node;
use crate::schema::Syntax;
use crate::verify::schema::OpFields;
use crate::{Ir, Op, OpSchema, Value};

impl Printer<'_> {
    /// Writes the name of an op in custom form. It leaves out the prefix of `default_dialect`,
    /// unless the rest has a dot of its own.
    #[inline]
    pub(super) fn op_name(&mut self, name: &str, default_dialect: Option<&str>) {
        // The test for the dot comes first because it rules out most names cheaply.
        if let Some(dialect) = default_dialect
            && name.as_bytes().get(dialect.len()) == Some(&b'.')
            && name.starts_with(dialect)
        {
            let short = &name[dialect.len() + 1..];
            self.text(if short.contains('.') { name } else { short });
        } else {
            self.text(name);
        }
    }
}

/// # Ops
impl OpPrinter<'_> {
    /// Writes a whole op. If the naming of its regions was postponed, it names them first.
    #[inline]
    pub(super) fn op(&mut self, op: Op) {
        if op.regions(self.ir).len() > 0
            && !self.is_surveying()
            && let Some(&counters) = self.names.postponed.get(op)
        {
            let inner_names = Names::new(self.ir, op, self.options, counters);
            let outer_names = std::mem::replace(&mut self.names, inner_names);
            self.named_op(op);
            self.names = outer_names;
        } else {
            self.named_op(op);
        }
    }

    /// Writes a whole op whose values all have names.
    fn named_op(&mut self, op: Op) {
        let ir = self.ir;
        let has_loc = self.options.debug_info;
        let is_survey = self.is_surveying();
        // MLIR numbers the alias of an op's location before the aliases within the op.
        if has_loc && is_survey {
            self.survey_use(Node::Loc(op.loc(ir)), Placement::After);
        }
        if is_survey {
            self.survey_op(op);
            return;
        }

        self.result_names(op);
        let signature = OpSignature::of(ir, &ir.ops[op], |_| {});
        let was_cached = signature.is_some_and(|signature| self.op_from_cache(op, &signature));
        if !was_cached {
            self.op_by_syntax(op, self.schema_to_print(op), signature);
        }

        if has_loc {
            self.op_loc(op.loc(ir));
        }
    }

    /// Notes the types and attributes that writing `op` would write.
    fn survey_op(&mut self, op: Op) {
        let ir = self.ir;
        if op.regions(ir).len() == 0 && !op_needs_survey(ir, op) {
            return;
        }
        let schema = self.schema_to_print(op);
        let signature = OpSignature::of(ir, &ir.ops[op], |_| {});
        let signature =
            signature.filter(|_| schema.is_none_or(OpSchema::has_self_contained_syntax));
        self.survey_unless_repeated(signature, |p| p.op_by_syntax(op, schema, None));
    }

    /// The declaration that gives `op` its custom form, unless the generic form is wanted.
    #[inline]
    fn schema_to_print(&self, op: Op) -> Option<&'static OpSchema> {
        if self.options.generic { None } else { op.schema(self.ir) }
    }

    /// Writes an op from its name up to its location: in the custom form of `schema` if that can
    /// express the op, and otherwise in generic form. With a `signature`, it also caches the text.
    fn op_by_syntax(
        &mut self,
        op: Op,
        schema: Option<&'static OpSchema>,
        signature: Option<OpSignature>,
    ) {
        let schema = schema.filter(|schema| can_use_custom_form(self.ir, op, schema));
        let Some(schema) = schema else {
            self.cache_text(op, signature, None, |p| {
                p.generic_op(op);
            });
            return;
        };
        self.name_start = self.out.len();
        self.printer.op_name(schema.name, self.default_dialect);
        let signature = signature.filter(|_| schema.has_self_contained_syntax());
        self.cache_text(op, signature, Some(schema.name), |p| match schema.hooks.syntax {
            Syntax::Format(format) => p.by_format(op, schema, format),
            Syntax::Custom { print, .. } => print(op, p),
            Syntax::Generic => unreachable!("the op has a custom form"),
        });
    }

    /// Writes `%a, %b:2 = `, unless there are no results.
    #[inline]
    fn result_names(&mut self, op: Op) {
        if let Some(only) = self.ir.ops[op].only_result {
            self.names.write_value(self.ir, only, &mut self.printer);
            self.text(" = ");
            return;
        }
        let mut results = op.results(self.ir).peekable();
        while let Some(first) = results.next()
            && let Some(&name) = self.names.values.get(first)
        {
            name.write(&self.names.texts, &mut self.printer.out);
            if name.is_group {
                let is_in_group = |&result: &Value| {
                    let other = self.names.values.get(result);
                    other.is_some_and(|other| other.first_result == name.first_result)
                };
                let mut size = 1;
                while results.next_if(is_in_group).is_some() {
                    size += 1;
                }
                self.printer.text(":").number(size);
            }
            self.text(if results.peek().is_some() { ", " } else { " = " });
        }
    }

    /// Discards the already printed name of `op`, and writes `op` in generic form. Use it for a
    /// valid op that its custom form cannot express. Call it before writing anything else.
    pub fn generic_instead(&mut self, op: impl Into<Op>) {
        self.recording = None;
        self.printer.out.truncate(self.name_start);
        self.generic_op(op);
    }
}

/// Whether `schema` has a custom form from which `op` would be read back as it is.
fn can_use_custom_form(ir: &Ir, op: Op, schema: &OpSchema) -> bool {
    match schema.hooks.syntax {
        Syntax::Generic => false,
        Syntax::Custom { .. } => !has_undeclared_property(ir, op),
        Syntax::Format(_) => !has_undeclared_property(ir, op) && !has_unequal_types(ir, op, schema),
    }
}

/// Whether `op` has a property that it does not declare. No custom form can print such a property.
#[inline]
fn has_undeclared_property(ir: &Ir, op: Op) -> bool {
    let declared = &op.op_name(ir).info(ir).properties.names;
    !has_only_defaults(ir, op)
        && op.property_entries(ir).iter().any(|entry| !declared.contains(&entry.name))
}

/// Whether two types of `op` are compatible but different, where its format assumes that they are
/// equal.
fn has_unequal_types(ir: &Ir, op: Op, schema: &OpSchema) -> bool {
    let mut loose_rules = schema.type_rules.iter().filter(|rule| rule.allows_compatible);
    loose_rules.any(|rule| {
        let strict_rule = rule.allowing_compatible(false);
        schema.rule_problem(ir, &strict_rule, &OpFields { ir, op }).is_some()
    })
}
