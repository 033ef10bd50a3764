//! `func.func` and `func.return`.

use regionir::{Operand, op};
use regionir_ir::interfaces::{Function, Signature};
use regionir_ir::{
    Argument, Attr, Context, Dict, Ident, Ir, NamedAttr, Op, OpParser, OpPrinter, OperationState,
    Region, RegionStyle, Result, SymbolName, Type, Unit, Visibility,
};
use regionir_transforms::inline::Return;

use crate::ensure;

/// A function, or with an empty body the declaration of one.
///
/// ```mlir
/// func.func private @log(f32)
/// func.func @first(%a: i32, %b: i32 {my.note}) -> i32 {
///   return %a : i32
/// }
/// ```
#[op("func.func", symbol, isolated, default_dialect = "func", custom_syntax, verify = Self::check,
     implements(Function))]
pub struct FuncOp {
    sym_name: SymbolName,
    function_type: Type,
    sym_visibility: Option<Ident>,
    /// A dictionary for each input.
    arg_attrs: Option<Vec<Dict>>,
    /// A dictionary for each result.
    res_attrs: Option<Vec<Dict>>,
    no_inline: Unit,
    body: Region,
}

const ARG_ATTRS: &str = "arg_attrs";
const RES_ATTRS: &str = "res_attrs";

/// The dictionaries in the array called `name`.
fn dicts<'a>(ir: &'a Ir, op: Op, name: &str) -> Option<&'a [Attr]> {
    op.attr(ir, name)?.as_array(ir)
}

fn entries<'a>(ctx: &'a Context, dicts: &[Attr], index: usize) -> &'a [NamedAttr] {
    dicts.get(index).and_then(|dict| dict.as_dict(ctx)).unwrap_or_default()
}

/// The array of these dictionaries, unless they are all empty.
fn dict_array<'a>(
    ctx: &Context,
    dicts: impl Iterator<Item = &'a [NamedAttr]> + Clone,
) -> Option<Attr> {
    let is_needed = dicts.clone().any(|entries| !entries.is_empty());
    is_needed
        .then(|| ctx.array_attr(&dicts.map(|entries| ctx.dict_attr(entries)).collect::<Vec<_>>()))
}

/// Makes the attributes of the inputs and results of a function or call follow them to `signature`.
pub fn move_attrs(ir: &mut Ir, op: impl Into<Op>, signature: &Signature) {
    let op = op.into();
    for (name, items) in [(ARG_ATTRS, &signature.inputs), (RES_ATTRS, &signature.results)] {
        let Some(old) = dicts(ir, op, name) else { continue };
        let ctx = ir.context();
        match dict_array(
            ctx,
            items.iter().map(|item| item.1.map_or(&[][..], |index| entries(ctx, old, index))),
        ) {
            Some(array) => ir.set_attr(op, name, array),
            None => _ = ir.remove_attr(op, name),
        }
    }
}

impl FuncOp {
    /// The types of its inputs and of its results.
    pub fn signature(self, ir: &Ir) -> (&[Type], &[Type]) {
        Self::FUNCTION_TYPE.get(ir, self).and_then(|ty| ty.signature(ir)).unwrap_or_default()
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let Some((inputs, results)) = self.function_type(ir).signature(ir) else {
            return Err(self.error(ir, "must have a function type"));
        };
        for (name, noun, count) in
            [(ARG_ATTRS, "input", inputs.len()), (RES_ATTRS, "result", results.len())]
        {
            let Some(dicts) = dicts(ir, *self, name) else { continue };
            ensure!(
                dicts.len() == count,
                self,
                ir,
                "must have one dictionary in '{name}' for each {noun}"
            );
            for entry in (0..count).flat_map(|index| entries(ir, dicts, index)) {
                let key = entry.name.to_str_lossy(ir);
                ensure!(
                    key.contains('.'),
                    self,
                    ir,
                    "{noun} attribute '{key}' must have a dialect's prefix"
                );
            }
        }
        let Some(entry) = self.body(ir).entry(ir) else {
            let is_public = self.visibility(ir) == Visibility::Public;
            ensure!(!is_public, self, ir, "has no body, so it cannot be public");
            return Ok(());
        };
        crate::check_types(
            ir,
            *self,
            "the arguments of its body",
            entry.arguments(ir),
            "its inputs",
            inputs,
        )
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        if let Some(visibility) =
            ["public", "private", "nested"].into_iter().find(|word| p.eat(word))
        {
            state.set_property(ctx, Self::SYM_VISIBILITY, visibility);
        }
        state.set_property(ctx, Self::SYM_NAME, p.symbol_name()?);

        let (inputs, arguments) = parse_inputs(p)?;
        let results = match p.eat("->") {
            true if p.is_next("(") => p.list("(", ")", |p| Ok((p.ty()?, p.optional_dict()?)))?,
            true => vec![(p.ty()?, Vec::new())],
            false => Vec::new(),
        };
        let types = |items: &[Described]| items.iter().map(|item| item.0).collect::<Vec<_>>();
        state.set_property(
            ctx,
            Self::FUNCTION_TYPE,
            ctx.function_type(&types(&inputs), &types(&results)),
        );
        let mut given = vec!["sym_name", "sym_visibility", "function_type"];
        for (name, items) in [(ARG_ATTRS, &inputs), (RES_ATTRS, &results)] {
            if let Some(array) = dict_array(ctx, items.iter().map(|item| &item.1[..])) {
                state.add_attr(ctx.named_attr(name, array));
                given.push(name);
            }
        }
        if p.eat("attributes") {
            let start = p.mark();
            if !p.is_next("{") {
                return Err(p.expected("'{'"));
            }
            for attr in p.optional_dict()? {
                let name = attr.name.to_str_lossy(ctx);
                if given.contains(&&*name) {
                    let problem = format_args!("'{name}' is already given by the signature");
                    return Err(p.error_at(start, problem));
                }
                state.add_attr(attr);
            }
        }

        if !p.is_next("{") {
            state.add_empty_regions(1);
            return Ok(());
        }
        let start = p.mark();
        let body = p.region(&arguments)?;
        if body.is_empty(p.ir()) {
            return Err(p.error_at(
                start,
                "a function's body cannot be empty: leave it out to declare one",
            ));
        }
        state.add_region(body);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let (inputs, results) = self.signature(ir);
        let entry = self.body(ir).entry(ir);
        let [input_dicts, result_dicts] =
            [ARG_ATTRS, RES_ATTRS].map(|name| dicts(ir, *self, name).unwrap_or_default());
        let describe = |p: &mut OpPrinter<'_>, dicts: &[Attr], index| {
            if !entries(ir, dicts, index).is_empty() {
                p.text(" ").attr(dicts[index]);
            }
        };

        if let Some(visibility) = self.sym_visibility(ir) {
            p.text(" ").display(visibility.to_str_lossy(ir));
        }
        p.text(" ").symbol_name(self.sym_name(ir).0).text("(");
        p.list(inputs.iter().enumerate(), |p, (index, &ty)| match entry {
            Some(entry) => {
                _ = p.argument_with(entry.argument_at(ir, index), |p| {
                    describe(p, input_dicts, index)
                })
            }
            None => describe(p.ty(ty), input_dicts, index),
        });
        p.text(")");
        if (0..results.len()).all(|index| entries(ir, result_dicts, index).is_empty()) {
            p.arrow_types(results.iter().copied());
        } else {
            p.text(" -> (");
            p.list(results.iter().enumerate(), |p, (index, &ty)| {
                describe(p.ty(ty), result_dicts, index)
            })
            .text(")");
        }
        p.attr_dict_with_keyword(
            self,
            &["sym_name", "function_type", "sym_visibility", ARG_ATTRS, RES_ATTRS],
        );
        if entry.is_some() {
            p.text(" ").region(self.body(ir), RegionStyle::WHOLE.without_entry_arguments());
        }
    }
}

/// An input or result, with its attributes.
type Described = (Type, Vec<NamedAttr>);

/// Reads the inputs of a function, and their names if they have any.
fn parse_inputs(p: &mut OpParser<'_>) -> Result<(Vec<Described>, Vec<Argument>)> {
    let mut arguments = Vec::new();
    let mut are_named = None;
    let inputs = p.list("(", ")", |p| {
        if *are_named.get_or_insert(p.is_next("%")) {
            let (argument, attrs) = p.typed_argument_with(|p| p.optional_dict())?;
            arguments.push(argument);
            return Ok((argument.ty, attrs));
        }
        let input = (p.ty()?, p.optional_dict()?);
        if p.is_next("loc") {
            p.attr()?;
        }
        Ok(input)
    })?;
    Ok((inputs, arguments))
}

impl Function for FuncOp {
    fn function_type(&self, ir: &Ir) -> Type {
        Self::function_type(*self, ir)
    }

    fn body(&self, ir: &Ir) -> Region {
        Self::body(*self, ir)
    }

    fn set_signature(&self, ir: &mut Ir, signature: &Signature) {
        let types = |items: &[(Type, _)]| items.iter().map(|item| item.0).collect::<Vec<_>>();
        let ty = ir.function_type(&types(&signature.inputs), &types(&signature.results));
        ir.set_property(*self, Self::FUNCTION_TYPE, ty);
        move_attrs(ir, **self, signature);
    }

    fn may_inline(&self, ir: &Ir) -> bool {
        !self.no_inline(ir)
    }
}

/// Leaves a function, with its results.
#[op("func.return", pure, terminator, parent(FuncOp), implements(Return), verify = Self::check,
     format = "attr-dict ($values^ `:` type($values))?")]
pub struct ReturnOp {
    values: Vec<Operand>,
}

impl ReturnOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let Some(function) = self.parent_of::<FuncOp>(ir) else { return Ok(()) };
        let results = function.signature(ir).1;
        crate::check_types(
            ir,
            *self,
            "its operands",
            self.values(ir),
            "the function's results",
            results,
        )
    }
}
