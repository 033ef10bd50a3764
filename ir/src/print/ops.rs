//! Writing ops.

use std::fmt;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::definitions::Aliases;
use super::names::Names;
use super::regions::RegionStyle;
use super::templates::{Filling, Template};
use super::{PrintOptions, Printer};
use crate::builtin::nested::Node;
use crate::schema::Syntax;
use crate::schema::groups::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use crate::signature::SignatureCache;
use crate::{Attr, Block, Context, Ident, Int, Ir, NamedAttr, Op, OpSchema, Type, Value};

/// Indentation stops growing here, or the text would be quadratic in the nesting.
const MAX_INDENT: usize = 2 * 1024;

/// Writes the custom form of an op: its values, regions and successors, and through [`Printer`]
/// its tokens, types and attributes. It is only given ops that verify.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// /// Prints a value.
/// #[op("toy.print", custom_syntax)]
/// pub struct PrintOp { input: Operand }
///
/// impl PrintOp {
///     fn print(self, p: &mut OpPrinter<'_>) {
///         let (ir, input) = (p.ir(), self.input(p.ir()));
///         p.text(" ").value(input).text(" : ").ty(input.ty(ir));
///         p.attr_dict(self, &[]);
///     }
/// #   fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
/// #       p.generic_rest(state)
/// #   }
/// }
///
/// let toy = Dialect::new("toy").op::<PrintOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse(r#"%x = arith.constant 7 : i8  "toy.print"(%x) : (i8) -> ()"#)?;
/// assert!(module.display(&ir).to_string().contains("toy.print %c7_i8 : i8"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "OpAsmPrinter")]
pub struct OpPrinter<'a> {
    pub(super) printer: Printer<'a>,
    pub(super) ir: &'a Ir,
    pub(super) options: PrintOptions,
    pub(super) names: Names,
    pub(super) templates: SignatureCache<Template>,
    /// While a template is made: the start and end of each value and successor that is written.
    pub(super) fillings: Option<SmallVec<[(usize, usize, Filling); 4]>>,
    /// Where in the buffer the name of the last op in custom form starts.
    name_start: usize,
    pub(super) indent: usize,
    pub(super) default_dialect: Option<&'static str>,
}

impl<'a> Deref for OpPrinter<'a> {
    type Target = Printer<'a>;

    #[inline]
    fn deref(&self) -> &Printer<'a> {
        &self.printer
    }
}

impl DerefMut for OpPrinter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.printer
    }
}

impl fmt::Debug for OpPrinter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.printer.fmt(f)
    }
}

/// Repeats methods of `Printer`, so that a chain stays one of `OpPrinter`.
macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[doc = concat!("See [`Printer::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(&mut self, $($argument: $type),*) -> &mut Self {
            self.printer.$name($($argument),*);
            self
        }
    )*};
}

impl<'a> OpPrinter<'a> {
    pub(super) fn new(
        printer: Printer<'a>,
        ir: &'a Ir,
        options: PrintOptions,
        names: Names,
    ) -> Self {
        Self {
            printer,
            ir,
            options,
            names,
            templates: SignatureCache::new(),
            fillings: None,
            name_start: 0,
            indent: 0,
            default_dialect: Some("builtin"),
        }
    }

    /// The `Ir` that is being written.
    #[inline]
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.ir
    }

    forward! {
        text(text: &str);
        display(value: impl fmt::Display);
        integer(value: impl Into<Int>);
        string(text: impl AsRef<[u8]>);
        keyword_or_string(text: impl AsRef<[u8]>);
        symbol_name(name: Ident);
        ty(ty: Type);
        types(types: impl IntoIterator<Item = Type>);
        result_types(types: impl IntoIterator<Item = Type>);
        arrow_types(types: impl IntoIterator<Item = Type>);
        function_type(inputs: impl IntoIterator<Item = Type>, results: impl IntoIterator<Item = Type>);
        attr(attr: Attr);
        dict(entries: impl IntoIterator<Item = NamedAttr>);
    }

    /// Like [`Printer::list`], for items that need this printer.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        self.separated(", ", items, print)
    }

    /// Like [`Printer::separated`], for items that need this printer.
    #[inline]
    pub fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        super::separated(self, |p| &mut p.printer, separator, items, print)
    }

    /// Starts a new line, indented as the op is.
    #[inline]
    pub fn newline(&mut self) -> &mut Self {
        let out = &mut self.printer.out;
        let end = out.len() + 1 + self.indent.min(MAX_INDENT);
        out.extend_from_slice(b"\n               ");
        out.resize(end, b' ');
        self
    }

    /// Runs `print` with new lines indented one level more.
    #[doc(alias = "increaseIndent")]
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) -> &mut Self {
        self.indent += 2;
        print(self);
        self.indent -= 2;
        self
    }

    /// Writes `%name`.
    #[doc(alias = "printOperand")]
    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        let start = self.out.len();
        self.names.write_value(self.ir, value, &mut self.printer);
        if let Some(written) = &mut self.fillings {
            written.push((start, self.printer.out.len(), Filling::Operand(value)));
        }
        self
    }

    /// Writes values, with commas between.
    #[doc(alias = "printOperands")]
    #[inline]
    pub fn values(&mut self, values: impl IntoIterator<Item = Value>) -> &mut Self {
        self.list(values, |p, value| _ = p.value(value))
    }

    /// Writes a block argument as `%name: type`, with its location if those are written.
    #[doc(alias = "printRegionArgument")]
    pub fn argument(&mut self, argument: Value) -> &mut Self {
        self.argument_with(argument, |_| {})
    }

    /// Like [`argument`](Self::argument), with `more` written between the type and the location.
    pub fn argument_with(&mut self, argument: Value, more: impl FnOnce(&mut Self)) -> &mut Self {
        let ir = self.ir;
        more(self.value(argument).text(": ").ty(argument.ty(ir)));
        if self.options.debug_info {
            self.argument_loc(argument.loc(ir));
        }
        self
    }

    /// Writes `^name`.
    #[doc(alias = "printSuccessor")]
    pub fn successor(&mut self, block: Block) -> &mut Self {
        let start = self.out.len();
        self.names.write_block(self.ir, block, &mut self.printer);
        if let Some(written) = &mut self.fillings {
            written.push((start, self.printer.out.len(), Filling::Successor(block)));
        }
        self
    }

    /// Writes `^name`, and then `(%a, %b : i32, i32)` if there are operands.
    #[doc(alias = "printSuccessorAndUseList")]
    pub fn successor_with_operands(
        &mut self,
        block: Block,
        operands: crate::Values<'_>,
    ) -> &mut Self {
        let ir = self.ir;
        self.successor(block);
        if operands.is_empty() {
            self
        } else {
            self.text("(")
                .values(operands.clone())
                .text(" : ")
                .types(operands.map(|it| it.ty(ir)))
                .text(")")
        }
    }

    /// Writes a space and `{name = value, ...}`, unless that would be empty. It has the attributes
    /// of `op` but for those `elided`, segment sizes, and properties that have their default.
    #[doc(alias = "printOptionalAttrDict")]
    pub fn attr_dict(&mut self, op: impl Into<Op>, elided: &[&str]) -> &mut Self {
        self.attrs_except(" ", op.into(), elided)
    }

    /// Like [`attr_dict`](Self::attr_dict), with the keyword `attributes` before it.
    #[doc(alias = "printOptionalAttrDictWithKeyword")]
    pub fn attr_dict_with_keyword(&mut self, op: impl Into<Op>, elided: &[&str]) -> &mut Self {
        self.attrs_except(" attributes ", op.into(), elided)
    }

    fn attrs_except(&mut self, prefix: &str, op: Op, elided: &[&str]) -> &mut Self {
        let ir = self.ir;
        let is_among = |names: &[&str], attr: &NamedAttr| {
            names.iter().any(|it| it.as_bytes() == attr.name.as_bytes(ir))
        };
        let properties = self
            .changed_properties(op)
            .filter(|it| !is_among(&[OPERAND_SEGMENTS, RESULT_SEGMENTS], it));
        let all = properties.chain(op.discardable_attrs(ir).iter().copied());
        self.sorted_dict(prefix, all.filter(|attr| !is_among(elided, attr)))
    }

    /// The properties of `op` that differ from their defaults.
    pub(super) fn changed_properties(&self, op: Op) -> impl Iterator<Item = NamedAttr> + use<'a> {
        let ir = self.ir;
        let defaults = op
            .op_name(ir)
            .info(ir)
            .properties
            .defaults
            .and_then(|it| it.as_dict(ir))
            .unwrap_or_default();
        op.property_entries(ir).iter().copied().filter(move |entry| !defaults.contains(entry))
    }

    /// Writes `prefix` and a dictionary, unless there are no entries.
    pub(super) fn sorted_dict(
        &mut self,
        prefix: &str,
        entries: impl Iterator<Item = NamedAttr>,
    ) -> &mut Self {
        let mut entries = entries.peekable();
        if entries.peek().is_none() {
            return self;
        }
        let mut entries: SmallVec<[NamedAttr; 8]> = entries.collect();
        entries.sort_by_key(|entry| entry.name.as_bytes(self.ir));
        self.text(prefix).dict(entries)
    }

    #[inline]
    pub(super) fn op(&mut self, op: Op) {
        let counters = (op.regions(self.ir).len() > 0).then(|| self.names.postponed.get(op));
        let Some(counters) = counters.flatten() else { return self.named_op(op) };
        let outer =
            std::mem::replace(&mut self.names, Names::new(self.ir, op, self.options, counters));
        self.named_op(op);
        self.names = outer;
    }

    fn named_op(&mut self, op: Op) {
        let ir = self.ir;
        let has_loc = self.options.debug_info;
        let is_survey = self.definitions.is_surveying();
        // MLIR numbers the alias of an op's location before those within the op.
        if has_loc && is_survey {
            self.survey(Node::Loc(op.loc(ir)), true);
        }
        self.result_names(op);
        match op
            .schema(ir)
            .filter(|_| !self.options.generic)
            .map(|schema| (schema, schema.hooks.syntax))
        {
            Some((schema, syntax @ Syntax::Format(format))) => {
                self.custom_name(schema.name).through_template(op, syntax, |p| {
                    if has_stray_property(ir, op) || has_unequal_types(ir, op, schema) {
                        // A template cannot take the name back.
                        p.fillings = None;
                        p.generic_instead(op);
                    } else {
                        p.by_format(op, schema, format);
                    }
                });
            }
            Some((schema, Syntax::Custom { print, .. })) if !has_stray_property(ir, op) => {
                print(op, self.custom_name(schema.name))
            }
            _ => self.through_template(op, Syntax::Generic, |p| _ = p.generic_op(op)),
        }
        if has_loc && !is_survey {
            self.op_loc(op.loc(ir));
        }
    }

    #[inline]
    fn result_names(&mut self, op: Op) {
        if let Some(only) = self.ir.ops[op].only_result {
            self.names.write_value(self.ir, only, &mut self.printer);
            self.text(" = ");
            return;
        }
        let mut results = op.results(self.ir).peekable();
        while let Some(name) = results.next().and_then(|first| self.names.values.get(first)) {
            name.write(&self.names, &mut self.printer.out);
            if name.is_group {
                let is_member = |result: &Value| {
                    self.names.values.get(*result).is_some_and(|it| it.first == name.first)
                };
                let size = 1 + std::iter::from_fn(|| results.next_if(is_member)).count();
                self.printer.text(":").number(size);
            }
            if results.peek().is_some() {
                self.text(", ")
            } else {
                self.text(" = ")
            };
        }
    }

    #[inline]
    fn custom_name(&mut self, name: &str) -> &mut Self {
        self.name_start = self.out.len();
        let dialect =
            self.default_dialect.filter(|it| name.as_bytes().get(it.len()) == Some(&b'.'));
        let short = dialect.and_then(|dialect| name.strip_prefix(dialect)?.get(1..));
        self.text(short.filter(|short| !short.contains('.')).unwrap_or(name))
    }

    /// Writes `op` in generic form, without the names of its results or its location.
    #[doc(alias = "printGenericOp")]
    pub fn generic_op(&mut self, op: impl Into<Op>) -> &mut Self {
        let op = op.into();
        let ir = self.ir;
        self.string(&op.op_name(ir).info(ir).bytes).generic_rest(op)
    }

    /// Takes back the name of `op` and writes it in generic form, for an op that is valid but that
    /// its custom form cannot express. Call it before writing anything else.
    pub fn generic_instead(&mut self, op: impl Into<Op>) {
        self.printer.out.truncate(self.name_start);
        self.generic_op(op);
    }

    /// Writes all that follows the name of `op` in generic form.
    pub fn generic_rest(&mut self, op: impl Into<Op>) -> &mut Self {
        let op = op.into();
        let ir = self.ir;
        if self.definitions.is_surveying() {
            return self.survey_generic(op);
        }
        self.text("(").values(op.operands(ir)).text(")");
        if op.successors(ir).len() > 0 {
            self.text("[").list(op.successors(ir), |p, block| _ = p.successor(block)).text("]");
        }
        op.properties(ir).inspect(|&properties| _ = self.text(" <").attr(properties).text(">"));
        if op.regions(ir).len() > 0 {
            let style = RegionStyle::GENERIC;
            self.text(" (").list(op.regions(ir), |p, region| _ = p.region(region, style)).text(")");
        }
        if let attrs @ [_, ..] = op.discardable_attrs(ir) {
            self.text(" ").dict(attrs.iter().copied());
        }
        self.text(" : ").function_type(op.operand_types(ir), op.result_types(ir))
    }

    /// MLIR numbers its aliases in this order, and makes none for an undeclared op's properties.
    fn survey_generic(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        self.list(op.regions(ir), |p, region| _ = p.region(region, RegionStyle::WHOLE));
        self.types(op.operand_types(ir).chain(op.result_types(ir)));
        if op.schema(ir).is_some() && op.properties(ir).is_none_or(|it| it.as_dict(ir).is_some()) {
            return self.sorted_dict("", op.attrs(ir));
        }
        let wanted = self.definitions.aliases_wanted.replace(Aliases::IfNeeded);
        op.properties(ir).inspect(|&properties| _ = self.attr(properties));
        self.definitions.aliases_wanted = wanted;
        self.dict(op.discardable_attrs(ir).iter().copied())
    }
}

/// Whether `op` has a property that it does not declare, and so that no custom form has a place for.
#[inline]
fn has_stray_property(ir: &Ir, op: Op) -> bool {
    let declared = &op.op_name(ir).info(ir).properties;
    op.properties(ir) != declared.defaults
        && op.property_entries(ir).iter().any(|entry| !declared.names.contains(&entry.name))
}

/// Whether two types of `op` are only compatible, where its format takes them to be equal.
fn has_unequal_types(ir: &Ir, op: Op, schema: &OpSchema) -> bool {
    let types_of = |field| crate::verify::schema::field_types(ir, op, field);
    let mut loose_rules = schema.type_rules.iter().filter(|rule| rule.allows_compatible);
    loose_rules
        .any(|rule| schema.rule_problem(ir, &rule.allowing_compatible(false), types_of).is_some())
}
