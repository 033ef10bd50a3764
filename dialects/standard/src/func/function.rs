//! `func.func` and `func.return`.

use regionir::{Operand, op};
use regionir_ir::interfaces::{Function, Signature};
use regionir_ir::{
    Argument, Attr, Dict, Ident, Ir, NamedAttr, OpParser, OpPrinter, OperationState, Region,
    RegionStyle, Result, SymbolName, Type, Unit, Visibility,
};
use regionir_transforms::inline::Return;

use super::signature_attrs::{ARG_ATTRS, RES_ATTRS, dict_array, dicts, entries, move_attrs};
use crate::checks::{check_types, ensure};

/// A function. If its body is empty, it is a declaration.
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

impl FuncOp {
    /// The types of its inputs and of its results.
    pub fn signature(self, ir: &Ir) -> (&[Type], &[Type]) {
        Self::FUNCTION_TYPE.get(ir, self).and_then(|ty| ty.signature(ir)).unwrap_or_default()
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let Some((inputs, results)) = self.function_type(ir).signature(ir) else {
            return Err(self.error(ir, "must have a function type"));
        };
        self.check_dicts(ir, ARG_ATTRS, "input", inputs.len())?;
        self.check_dicts(ir, RES_ATTRS, "result", results.len())?;

        let Some(entry) = self.body(ir).entry(ir) else {
            let is_public = self.visibility(ir) == Visibility::Public;
            ensure!(!is_public, self, ir, "has no body, so it cannot be public");
            return Ok(());
        };
        let arguments = ("the arguments of its body", entry.arguments(ir));
        check_types(ir, self, arguments, ("its inputs", inputs))
    }

    /// Checks the array `name`, which describes `count` inputs or results. `noun` says which.
    fn check_dicts(self, ir: &Ir, name: &str, noun: &str, count: usize) -> Result<()> {
        let Some(dicts) = dicts(ir, *self, name) else { return Ok(()) };
        ensure!(
            dicts.len() == count,
            self,
            ir,
            "must have one dictionary in '{name}' for each {noun}"
        );
        for entry in (0..count).flat_map(|index| entries(ir, dicts, index)) {
            let has_prefix = entry.name.as_bytes(ir).contains(&b'.');
            let key = entry.name.display(ir);
            ensure!(has_prefix, self, ir, "{noun} attribute '{key}' must have a dialect's prefix");
        }
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        for visibility in ["public", "private", "nested"] {
            if p.eat(visibility) {
                state.set_property(ctx, Self::SYM_VISIBILITY, visibility);
                break;
            }
        }
        state.set_property(ctx, Self::SYM_NAME, p.symbol_name()?);

        let (inputs, arguments) = parse_inputs(p)?;
        let results = parse_results(p)?;
        let types = |items: &[Parameter]| items.iter().map(|item| item.ty).collect::<Vec<_>>();
        let ty = ctx.function_type(&types(&inputs), &types(&results));
        state.set_property(ctx, Self::FUNCTION_TYPE, ty);

        let mut given = vec!["sym_name", "sym_visibility", "function_type"];
        for (name, items) in [(ARG_ATTRS, &inputs), (RES_ATTRS, &results)] {
            if let Some(array) = dict_array(ctx, items.iter().map(|item| item.attrs.as_slice())) {
                state.add_attr(ctx.named_attr(name, array));
                given.push(name);
            }
        }
        state.add_attrs(parse_attributes(p, &given)?);

        if !p.is_next("{") {
            state.add_empty_regions(1);
            return Ok(());
        }
        let start = p.mark();
        let body = p.region(&arguments)?;
        if body.is_empty(p.ir()) {
            let problem = "a function's body cannot be empty: leave it out to declare one";
            return Err(p.error_at(start, problem));
        }
        state.add_region(body);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        if let Some(visibility) = self.sym_visibility(ir) {
            p.text(" ").display(visibility.display(ir));
        }
        let SymbolName(name) = self.sym_name(ir);
        p.text(" ").symbol_name(name);
        self.print_inputs(p);
        self.print_results(p);

        let printed = ["sym_name", "function_type", "sym_visibility", ARG_ATTRS, RES_ATTRS];
        p.attr_dict_with_keyword(self, &printed);
        if !self.body(ir).is_empty(ir) {
            p.text(" ").region(self.body(ir), RegionStyle::WHOLE.without_entry_arguments());
        }
    }

    fn print_inputs(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let (inputs, _) = self.signature(ir);
        let dicts = dicts(ir, *self, ARG_ATTRS).unwrap_or_default();
        let entry = self.body(ir).entry(ir);
        p.text("(");
        p.list(inputs.iter().enumerate(), |p, (index, &ty)| {
            if let Some(entry) = entry {
                p.argument_with(entry.argument_at(ir, index), |p| print_dict(p, dicts, index));
            } else {
                p.ty(ty);
                print_dict(p, dicts, index);
            }
        });
        p.text(")");
    }

    fn print_results(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let (_, results) = self.signature(ir);
        let dicts = dicts(ir, *self, RES_ATTRS).unwrap_or_default();
        if (0..results.len()).all(|index| entries(ir, dicts, index).is_empty()) {
            p.arrow_types(results.iter().copied());
            return;
        }
        p.text(" -> (");
        p.list(results.iter().enumerate(), |p, (index, &ty)| {
            p.ty(ty);
            print_dict(p, dicts, index);
        });
        p.text(")");
    }
}

/// Writes the dictionary at `index`, unless it is empty.
fn print_dict(p: &mut OpPrinter<'_>, dicts: &[Attr], index: usize) {
    if !entries(p.ir(), dicts, index).is_empty() {
        p.text(" ").attr(dicts[index]);
    }
}

/// An input or a result, as the signature's text gives it.
struct Parameter {
    ty: Type,
    attrs: Vec<NamedAttr>,
}

impl Parameter {
    fn parse(p: &mut OpParser<'_>) -> Result<Self> {
        Ok(Self { ty: p.ty()?, attrs: p.optional_dict()? })
    }
}

/// Reads the inputs of a function, and their names. Either all inputs are named or none is.
fn parse_inputs(p: &mut OpParser<'_>) -> Result<(Vec<Parameter>, Vec<Argument>)> {
    let mut arguments = Vec::new();
    let mut are_named = None;
    let inputs = p.list("(", ")", |p| {
        if *are_named.get_or_insert(p.is_next("%")) {
            let (argument, attrs) = p.typed_argument_with(|p| p.optional_dict())?;
            arguments.push(argument);
            return Ok(Parameter { ty: argument.ty, attrs });
        }
        let input = Parameter::parse(p)?;
        // An unnamed input may have a location, which is discarded.
        if p.is_next("loc") {
            p.attr()?;
        }
        Ok(input)
    })?;
    Ok((inputs, arguments))
}

/// Reads `-> type` or `-> (type {attrs}, ...)`, if an arrow comes next.
fn parse_results(p: &mut OpParser<'_>) -> Result<Vec<Parameter>> {
    if !p.eat("->") {
        Ok(Vec::new())
    } else if p.is_next("(") {
        p.list("(", ")", Parameter::parse)
    } else {
        Ok(vec![Parameter { ty: p.ty()?, attrs: Vec::new() }])
    }
}

/// Reads `attributes {...}`, if that comes next. Fails if it repeats a name in `given`.
fn parse_attributes(p: &mut OpParser<'_>, given: &[&str]) -> Result<Vec<NamedAttr>> {
    if !p.eat("attributes") {
        return Ok(Vec::new());
    }
    let start = p.mark();
    if !p.is_next("{") {
        return Err(p.expected("'{'"));
    }
    let attrs = p.optional_dict()?;
    for attr in &attrs {
        let key = attr.name.as_bytes(p.context());
        if let Some(name) = given.iter().find(|name| name.as_bytes() == key) {
            return Err(
                p.error_at(start, format_args!("'{name}' is already given by the signature"))
            );
        }
    }
    Ok(attrs)
}

impl Function for FuncOp {
    fn function_type(&self, ir: &Ir) -> Type {
        Self::function_type(*self, ir)
    }

    fn body(&self, ir: &Ir) -> Region {
        Self::body(*self, ir)
    }

    fn set_signature(&self, ir: &mut Ir, signature: &Signature) {
        let types = |items: &[(Type, _)]| items.iter().map(|&(ty, _)| ty).collect::<Vec<_>>();
        let ty = ir.function_type(&types(&signature.inputs), &types(&signature.results));
        ir.set_property(*self, Self::FUNCTION_TYPE, ty);
        move_attrs(ir, **self, signature);
    }

    fn may_inline(&self, ir: &Ir) -> bool {
        !self.no_inline(ir)
    }
}

/// Returns from a function.
#[op("func.return", pure, terminator, parent(FuncOp), implements(Return), verify = Self::check,
     format = "attr-dict ($values^ `:` type($values))?")]
pub struct ReturnOp {
    values: Vec<Operand>,
}

impl ReturnOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let Some(function) = self.parent_of::<FuncOp>(ir) else { return Ok(()) };
        let (_, results) = function.signature(ir);
        check_types(
            ir,
            self,
            ("its operands", self.values(ir)),
            ("the function's results", results),
        )
    }
}
