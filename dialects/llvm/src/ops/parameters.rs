//! The parameters and results of functions and calls, with their attributes.
//!
//! An op keeps those attributes in two arrays, `arg_attrs` and `res_attrs`, each with a dictionary
//! for each parameter or result. An array whose dictionaries are all empty is left out.

use regionir::Dict;
use regionir::dialects::func::move_attrs;
use regionir::prelude::*;

use super::checks::ensure;
use super::constraints::{Compatible, address_space};

pub(super) const ARG_ATTRS: &str = "arg_attrs";
pub(super) const RES_ATTRS: &str = "res_attrs";
const RETURNED: &str = "llvm.returned";

/// A parameter or a result, as the text of a signature gives it.
pub(super) struct Parameter {
    pub(super) ty: Type,
    pub(super) attrs: Vec<NamedAttr>,
}

impl Parameter {
    pub(super) fn parse(p: &mut OpParser<'_>) -> Result<Self> {
        Ok(Self { ty: p.ty()?, attrs: p.optional_dict()? })
    }

    /// Reads what follows the arrow of a signature: `type`, `()` or `(type {attrs})`.
    pub(super) fn parse_result(p: &mut OpParser<'_>) -> Result<Option<Self>> {
        if !p.is_next("(") {
            return Ok(Some(Self { ty: p.ty()?, attrs: Vec::new() }));
        }
        let start = p.mark();
        let mut results = p.list("(", ")", Self::parse)?;
        if results.len() > 1 {
            return Err(p.error_at(start, "expected at most one result"));
        }
        Ok(results.pop())
    }
}

/// Adds the attributes of `parameters` to `state` as the array `name`, unless there are none.
pub(super) fn add_dicts(
    ctx: &Context,
    state: &mut OperationState,
    name: &str,
    parameters: &[Parameter],
) {
    if parameters.iter().any(|parameter| !parameter.attrs.is_empty()) {
        let dicts: Vec<Attr> = parameters.iter().map(|item| ctx.dict_attr(&item.attrs)).collect();
        state.add_attr(ctx.named_attr(name, ctx.array_attr(&dicts)));
    }
}

/// The entries of the dictionary at `index` in the array `name` of `op`. A missing one has none.
pub(super) fn entries<'a>(ir: &'a Ir, op: Op, name: &str, index: usize) -> &'a [NamedAttr] {
    let dict = op.attr(ir, name).and_then(|dicts| dicts.as_array(ir)?.get(index));
    dict.and_then(|dict| dict.as_dict(ir)).unwrap_or_default()
}

/// The value of `key` in the dictionary at `index` in the array `name` of `op`.
pub(super) fn find_entry(ir: &Ir, op: Op, name: &str, index: usize, key: &str) -> Option<Attr> {
    let mut entries = entries(ir, op, name, index).iter();
    entries.find(|entry| entry.name.as_bytes(ir) == key.as_bytes()).map(|entry| entry.value)
}

/// Writes a space and a dictionary, unless it is empty.
pub(super) fn print_entries(p: &mut OpPrinter<'_>, entries: &[NamedAttr]) {
    if !entries.is_empty() {
        p.text(" ").dict(entries.iter().copied());
    }
}

/// Writes the arrow and the result of the signature of `op`.
pub(super) fn print_result(p: &mut OpPrinter<'_>, op: Op, ty: Type) {
    match entries(p.ir(), op, RES_ATTRS, 0) {
        [] => p.arrow_types([ty]),
        entries => p.text(" -> (").ty(ty).text(" ").dict(entries.iter().copied()).text(")"),
    };
}

/// Checks the attributes of the `parameters` of a function.
pub(super) fn check_parameter_attrs(
    ir: &Ir,
    function: Op,
    parameters: &[Type],
    dicts: Option<Vec<Dict>>,
) -> Result<()> {
    let Some(dicts) = dicts else { return Ok(()) };
    let has_all = dicts.len() == parameters.len();
    ensure!(has_all, function, ir, "must have one dictionary in '{ARG_ATTRS}' for each parameter");
    for (&ty, Dict(dict)) in parameters.iter().zip(dicts) {
        for &entry in dict.as_dict(ir).unwrap_or_default() {
            check_entry(ir, function, ty, entry)?;
        }
    }
    Ok(())
}

/// Checks the attributes of the `result` of a function.
pub(super) fn check_result_attrs(
    ir: &Ir,
    function: Op,
    result: Option<Type>,
    dicts: Option<Vec<Dict>>,
) -> Result<()> {
    let Some(dicts) = dicts else { return Ok(()) };
    let has_all = dicts.len() == usize::from(result.is_some());
    ensure!(has_all, function, ir, "must have one dictionary in '{RES_ATTRS}' for each result");
    let Some(ty) = result else { return Ok(()) };
    for &entry in entries(ir, function, RES_ATTRS, 0) {
        ensure!(
            rule(ir, entry).is_none_or(|rule| rule.suits_results),
            function,
            ir,
            "cannot have '{}' on its result",
            entry.name.display(ir)
        );
        check_entry(ir, function, ty, entry)?;
    }
    Ok(())
}

/// The kind of value that a parameter attribute has.
#[derive(Clone, Copy)]
enum Holds {
    Anything,
    Unit,
    Integer,
    Type,
}

/// The kind of parameter that an attribute may describe.
#[derive(Clone, Copy)]
enum Describes {
    Anything,
    Integer,
    Pointer,
}

struct Rule {
    holds: Holds,
    describes: Describes,
    suits_results: bool,
}

/// What MLIR demands of the parameter attribute `entry`, if it demands anything.
fn rule(ctx: &Context, entry: NamedAttr) -> Option<Rule> {
    let (holds, describes, suits_results) = match entry.name.as_str(ctx)?.strip_prefix("llvm.")? {
        "noalias" | "nonnull" => (Holds::Unit, Describes::Pointer, true),
        "nest" | "nocapture" | "nofree" | "readnone" | "readonly" | "writeonly" => {
            (Holds::Unit, Describes::Pointer, false)
        }
        "byref" | "byval" | "inalloca" | "preallocated" | "sret" => {
            (Holds::Type, Describes::Pointer, false)
        }
        "elementtype" => (Holds::Type, Describes::Pointer, true),
        "align" | "dereferenceable" | "dereferenceable_or_null" => {
            (Holds::Integer, Describes::Pointer, true)
        }
        "signext" | "zeroext" => (Holds::Unit, Describes::Integer, true),
        "inreg" | "noundef" => (Holds::Unit, Describes::Anything, true),
        "returned" => (Holds::Unit, Describes::Anything, false),
        "alignstack" => (Holds::Integer, Describes::Anything, false),
        "allocalign" | "allocptr" => (Holds::Anything, Describes::Anything, false),
        _ => return None,
    };
    Some(Rule { holds, describes, suits_results })
}

fn check_entry(ir: &Ir, function: Op, ty: Type, entry: NamedAttr) -> Result<()> {
    let key = entry.name.display(ir);
    let has_prefix = entry.name.as_bytes(ir).contains(&b'.');
    ensure!(has_prefix, function, ir, "attribute '{key}' must have a dialect's prefix");
    let Some(Rule { holds, describes, .. }) = rule(ir, entry) else { return Ok(()) };

    let (has_value, value) = match holds {
        Holds::Anything => (true, ""),
        Holds::Unit => (entry.value == ir.unit_attr(), "unit"),
        Holds::Integer => (entry.value.as_int(ir).is_some(), "an integer"),
        Holds::Type => (entry.value.as_type(ir).is_some(), "a type"),
    };
    ensure!(has_value, function, ir, "attribute '{key}' must be {value}");

    let (has_type, subject) = match describes {
        Describes::Anything => (true, ""),
        Describes::Integer => (ty.int_width(ir).is_some(), "an integer"),
        Describes::Pointer => (address_space(ir, ty).is_some(), "a pointer"),
    };
    // A type of another dialect may yet be lowered to the right kind.
    let may_fit = has_type || !Compatible::accepts(ir, ty);
    ensure!(may_fit, function, ir, "attribute '{key}' must describe {subject}");
    Ok(())
}

/// Updates the attributes of the parameters and the result of `op` for its new `signature`.
pub(crate) fn update_attrs(ir: &mut Ir, op: Op, signature: &Signature) {
    move_attrs(ir, op, signature);
    let Some(dicts) = op.attr(ir, ARG_ATTRS).and_then(|dicts| dicts.as_array(ir)) else { return };
    // Without a result, no argument can be the one that is returned.
    if signature.results.is_empty() && dicts.iter().any(|dict| dict.get(ir, RETURNED).is_some()) {
        let without_returned = |dict: &Attr| {
            let mut entries = dict.as_dict(ir).unwrap_or_default().to_vec();
            entries.retain(|entry| entry.name.as_bytes(ir) != RETURNED.as_bytes());
            ir.dict_attr(&entries)
        };
        let dicts = ir.array_attr(&dicts.iter().map(without_returned).collect::<Vec<_>>());
        ir.set_attr(op, ARG_ATTRS, dicts);
    }
}
