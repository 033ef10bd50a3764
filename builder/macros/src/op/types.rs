//! Which types follow from which, for the verifier, the builder and the parser.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Result};

use super::model::{Arity, Declaration, Field, Kind};
use crate::support::{Private, fail};

/// The types of `target` follow from those of `sources`. Both are positions in the fields.
#[derive(Clone)]
pub(super) struct Rule {
    pub(super) target: usize,
    pub(super) sources: Vec<usize>,
    /// A `fn(&Context, Type, ...) -> Type`. Without one, the types are equal.
    pub(super) function: Option<TokenStream>,
    /// Whether a tensor of a compatible shape will do.
    allows_compatible: bool,
}

/// The rules of `op`, in the order in which to check them.
pub(super) fn rules(op: &Declaration) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    if let Some(word) = op.options.word("same_type") {
        let values = (0..op.fields.len()).filter(|&it| op.fields[it].kind.is_value());
        let singles = values.clone().filter(|&it| op.fields[it].arity == Arity::One);
        let Some(model) = singles.min_by_key(|&it| op.fields[it].kind != Kind::Operand) else {
            return fail(
                word,
                "`same_type` needs an operand or result that is always there: declare one, or use `verify`",
            );
        };
        let others = values.filter(|&target| target != model);
        rules.extend(others.map(|target| Rule::new(target, vec![model], None)));
    }
    for (target, field) in op.fields.iter().enumerate() {
        for equation in &field.notes.equations {
            rules.push(read_rule(op, target, equation)?);
        }
        for equation in &field.notes.loose_equations {
            rules.push(Rule { allows_compatible: true, ..read_rule(op, target, equation)? });
        }
    }
    Ok(in_checking_order(op, rules))
}

/// Puts the equalities first, and each function after those that give its sources, so that a
/// function never sees a type that another rule would refuse.
fn in_checking_order(op: &Declaration, rules: Vec<Rule>) -> Vec<Rule> {
    let (mut ordered, mut functions): (Vec<_>, Vec<_>) =
        rules.into_iter().partition(|rule| rule.function.is_none());
    // Fields whose types are equal get the same class.
    let mut classes: Vec<usize> = (0..op.fields.len()).collect();
    for equality in &ordered {
        let old = classes[equality.target];
        let new = classes[equality.sources[0]];
        classes.iter_mut().filter(|class| **class == old).for_each(|class| *class = new);
    }
    while !functions.is_empty() {
        let is_pending =
            |&source: &usize| functions.iter().any(|rule| classes[rule.target] == classes[source]);
        let ready = functions.iter().position(|rule| !rule.sources.iter().any(is_pending));
        // Functions that depend on each other stay in the order of their declaration.
        ordered.push(functions.remove(ready.unwrap_or(0)));
    }
    ordered
}

/// The name in `expr`, if it is written like that of a field.
fn field_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Group(group) => field_name(&group.expr),
        Expr::Path(path) => Some(path.path.get_ident()?.unraw().to_string())
            .filter(|it| !it.starts_with(char::is_uppercase)),
        _ => None,
    }
}

/// The `FixedType` that an equation names, if it names one.
pub(super) fn fixed_type(equation: &Expr) -> Option<&Expr> {
    match equation {
        Expr::Group(group) => fixed_type(&group.expr),
        Expr::Path(_) if field_name(equation).is_none() => Some(equation),
        _ => None,
    }
}

fn read_rule(op: &Declaration, target: usize, equation: &Expr) -> Result<Rule> {
    const FORMS: &str =
        "write a field, a fixed type such as `I1`, or a function of fields such as `f(lhs, rhs)`";
    let source = |expr: &Expr| {
        let Some(name) = field_name(expr) else { return fail(expr, FORMS) };
        let position = op.position(&name).or_else(|message| fail(expr, message))?;
        match op.fields[position].kind {
            Kind::Region | Kind::Successor => {
                fail(expr, format!("`{name}` has no type: name an operand, a result or a property"))
            }
            _ if position == target => {
                fail(expr, "a type cannot follow from itself: name another field")
            }
            _ => Ok(position),
        }
    };
    if let Some(fixed) = fixed_type(equation) {
        let function = quote_spanned!(fixed.span()=> <#fixed as #Private::FixedType>::get);
        return Ok(Rule::new(target, Vec::new(), Some(function)));
    }
    if let Expr::Call(call) = equation {
        let sources = call.args.iter().map(source).collect::<Result<_>>()?;
        return Ok(Rule::new(target, sources, Some(call.func.to_token_stream())));
    }
    let source = source(equation)?;
    if op.fields[source].arity == Arity::Variadic && op.fields[target].arity != Arity::Variadic {
        return fail(
            equation,
            "this field has any number of types: make both fields a `Vec`, or name another",
        );
    }
    Ok(Rule::new(target, vec![source], None))
}

impl Rule {
    fn new(target: usize, sources: Vec<usize>, function: Option<TokenStream>) -> Self {
        Self { target, sources, function, allows_compatible: false }
    }

    /// Whether it pairs the types of two lists, and so also gives their number.
    pub(super) fn is_pairwise(&self, op: &Declaration) -> bool {
        self.function.is_none() && op.fields[self.sources[0]].arity != Arity::One
    }

    /// Whether it gives all the types of its target, given all those of its sources.
    fn determines(&self, op: &Declaration) -> bool {
        let target = &op.fields[self.target];
        if self.is_pairwise(op) {
            return target.arity == op.fields[self.sources[0]].arity;
        }
        // Operands can be counted without their types, but results cannot.
        let is_counted = target.kind == Kind::Operand || target.arity == Arity::One;
        is_counted && self.sources.iter().all(|&source| op.fields[source].arity == Arity::One)
    }

    /// The `TypeRule`.
    pub(super) fn expand(&self, op: &Declaration) -> TokenStream {
        let field = |position: usize| {
            let Field { kind, index, .. } = op.fields[position];
            match kind {
                Kind::Operand => quote!(#Private::Field::Operand(#index)),
                Kind::Result => quote!(#Private::Field::Result(#index)),
                _ => quote!(#Private::Field::Property(#index)),
            }
        };
        let target = field(self.target);
        let sources = self.sources.iter().map(|&source| field(source));
        let derive = super::optional(self.function.as_ref().map(|function| {
            let positions = 0..self.sources.len();
            let types = format_ident!("_types");
            quote!(|__ctx, #types| #function(__ctx #(, #types[#positions])*))
        }));
        let loosened = self.allows_compatible.then(|| quote!(.allowing_compatible(true)));
        quote!(#Private::TypeRule::new(#target, &[#(#sources),*], #derive) #loosened)
    }
}

/// The rules that give the types of fields that are not `known`, each after those that it needs.
/// It marks the fields that they give. A function waits until no equality gives more, so that the
/// constraints on all equal fields can be checked before it runs.
pub(super) fn infer(op: &Declaration, rules: &[Rule], known: &mut [bool]) -> Vec<Rule> {
    let equalities = rules.iter().filter(|rule| rule.function.is_none());
    let reversed =
        equalities.clone().map(|rule| Rule::new(rule.sources[0], vec![rule.target], None));
    let functions = rules.iter().filter(|rule| rule.function.is_some());
    let all = equalities.cloned().chain(reversed).chain(functions.cloned());
    let usable: Vec<Rule> = all.filter(|rule| rule.determines(op)).collect();
    let mut order = Vec::new();
    while let Some(rule) =
        usable.iter().find(|rule| !known[rule.target] && rule.sources.iter().all(|&it| known[it]))
    {
        known[rule.target] = true;
        order.push(rule.clone());
    }
    order
}
