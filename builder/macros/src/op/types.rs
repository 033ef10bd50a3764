//! Which types follow from which, for the verifier, the builder and the parser.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Result};

use super::model::{Arity, Declaration, Field, Kind};
use crate::errors::fail;
use crate::tokens::{Private, optional, reported_at};

/// The types of `target` follow from those of `sources`. Both are positions in the fields.
#[derive(Clone)]
pub(super) struct Rule {
    pub(super) target: usize,
    pub(super) sources: Vec<usize>,
    /// The function that computes the types. Without one, the types are equal.
    pub(super) function: Option<TokenStream>,
    /// Whether the function is that of `#[infer]`, which takes whole fields and returns a `Result`.
    pub(super) is_fallible: bool,
    /// Whether a tensor of a compatible shape will do.
    allows_compatible: bool,
}

/// The rules of `op`, in the order in which to check them.
pub(super) fn rules(op: &Declaration) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    if let Some(word) = op.options.word("same_type") {
        rules = same_type_rules(op, word)?;
    }
    for (target, field) in op.fields.iter().enumerate() {
        for equation in &field.notes.equations {
            rules.push(read_rule(op, target, equation)?);
        }
        for equation in &field.notes.loose_equations {
            rules.push(Rule { allows_compatible: true, ..read_rule(op, target, equation)? });
        }
        if let Some(call) = &field.notes.infer {
            rules.push(read_infer(op, target, call)?);
        }
    }
    Ok(in_checking_order(op, rules))
}

/// Equates all operands and results with one that is always there, an operand if possible.
fn same_type_rules(op: &Declaration, word: &Ident) -> Result<Vec<Rule>> {
    let mut candidates = op.of_kind(Kind::Operand).chain(op.of_kind(Kind::Result));
    let Some(model) = candidates.find(|field| field.arity == Arity::One) else {
        let message = "`same_type` needs an operand or result that is always there: \
                       declare one, or use `verify`";
        return fail(word, message);
    };
    let values = op.fields.iter().filter(|field| field.kind.is_value());
    let others = values.filter(|field| field.position != model.position);
    Ok(others.map(|field| Rule::equality(field.position, model.position)).collect())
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
        for class in &mut classes {
            if *class == old {
                *class = new;
            }
        }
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
        Expr::Path(path) => {
            let name = path.path.get_ident()?.unraw().to_string();
            if name.starts_with(char::is_uppercase) { None } else { Some(name) }
        }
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

/// The rule for `#[ty(= equation)]` on the field at `target`.
fn read_rule(op: &Declaration, target: usize, equation: &Expr) -> Result<Rule> {
    if let Some(fixed) = fixed_type(equation) {
        let function = quote_spanned!(fixed.span()=> <#fixed as #Private::FixedType>::get);
        return Ok(Rule::new(target, Vec::new(), Some(function)));
    }
    if let Expr::Call(call) = equation {
        let sources = call.args.iter().map(|argument| read_source(op, target, argument));
        let sources = sources.collect::<Result<_>>()?;
        return Ok(Rule::new(target, sources, Some(call.func.to_token_stream())));
    }
    let source = read_source(op, target, equation)?;
    if op.fields[source].arity == Arity::Variadic && op.fields[target].arity != Arity::Variadic {
        let message =
            "this field has any number of types: make both fields a `Vec`, or name another";
        return fail(equation, message);
    }
    Ok(Rule::equality(target, source))
}

/// The rule for `#[infer(call)]` on the field at `target`.
fn read_infer(op: &Declaration, target: usize, call: &Expr) -> Result<Rule> {
    let call = match call {
        Expr::Group(group) => return read_infer(op, target, &group.expr),
        Expr::Call(call) if !call.args.is_empty() => call,
        _ => {
            let message = "`#[infer]` takes a function of fields: write `#[infer(f(lhs, rhs))]`";
            return fail(call, message);
        }
    };
    let mut sources = Vec::new();
    for argument in &call.args {
        if field_name(argument).is_none() {
            return fail(argument, "the function's arguments are fields: write the name of one");
        }
        sources.push(read_source(op, target, argument)?);
    }
    let function = Some(call.func.to_token_stream());
    Ok(Rule { is_fallible: true, ..Rule::new(target, sources, function) })
}

/// A closure for `TypeRule::infer`. It gives `function` each source in the form that the source's
/// declaration has, and expects the form of `target` back.
fn infer_closure(function: &TokenStream, sources: &[&Field], target: &Field) -> TokenStream {
    // A function of the wrong signature is reported at its name in the attribute.
    let span = reported_at(function.span());
    let values = sources.iter().enumerate().map(|(index, source)| {
        let ty = &source.ty;
        let types = quote!(#Private::input_types(__inputs[#index]));
        let value = quote!(#Private::input_value::<#ty>(__ctx, __inputs[#index]));
        match (source.kind, source.arity) {
            (Kind::Property, _) if source.is_flag => quote!(#value.is_some()),
            (Kind::Property, Arity::One) => {
                quote!(#value.expect("the caller has checked the property"))
            }
            (Kind::Property, _) => match &source.notes.fallback {
                Some(fallback) => quote!(#value.unwrap_or_else(|| #fallback)),
                None => value,
            },
            (_, Arity::One) => quote!(#types[0]),
            (_, Arity::Optional) => quote!(#types.first().copied()),
            (_, Arity::Variadic) => types,
        }
    });
    let (output, list) = match target.arity {
        Arity::One => (quote!(#Private::Type), quote!(|ty| ::std::vec![ty])),
        Arity::Optional => {
            (quote!(::core::option::Option<#Private::Type>), quote!(|ty| ty.as_slice().to_vec()))
        }
        Arity::Variadic => {
            (quote!(::std::vec::Vec<#Private::Type>), quote!(::core::convert::identity))
        }
    };
    let arguments: Vec<_> =
        (0..sources.len()).map(|index| format_ident!("__input{index}", span = span)).collect();
    let call = quote_spanned!(span=> (#function)(__ctx #(, #arguments)*));
    quote! {
        |__ctx, __inputs| {
            #(let #arguments = #values;)*
            let __output: #Private::Result<#output> = #call;
            __output.map(#list)
        }
    }
}

/// The position of the field that `expr` names, from which the type of `target` follows.
fn read_source(op: &Declaration, target: usize, expr: &Expr) -> Result<usize> {
    let Some(name) = field_name(expr) else {
        let message = "write a field, a fixed type such as `I1`, \
                       or a function of fields such as `f(lhs, rhs)`";
        return fail(expr, message);
    };
    let field = op.field(&name).or_else(|message| fail(expr, message))?;
    if matches!(field.kind, Kind::Region | Kind::Successor) {
        return fail(
            expr,
            format!("`{name}` has no type: name an operand, a result or a property"),
        );
    }
    if field.position == target {
        return fail(expr, "a type cannot follow from itself: name another field");
    }
    Ok(field.position)
}

impl Rule {
    fn new(target: usize, sources: Vec<usize>, function: Option<TokenStream>) -> Self {
        Self { target, sources, function, is_fallible: false, allows_compatible: false }
    }

    fn equality(target: usize, source: usize) -> Self {
        Self::new(target, vec![source], None)
    }

    /// Whether all its sources are `known`, and its target is not.
    fn gives_new_type(&self, known: &[bool]) -> bool {
        !known[self.target] && self.sources.iter().all(|&source| known[source])
    }

    /// Whether it pairs the types of two lists, and so also gives their number.
    pub(super) fn is_pairwise(&self, op: &Declaration) -> bool {
        self.function.is_none() && op.fields[self.sources[0]].arity != Arity::One
    }

    /// Whether it gives all the types of its target, given all those of its sources.
    fn determines(&self, op: &Declaration) -> bool {
        let target = &op.fields[self.target];
        if self.is_fallible {
            return true;
        }
        if self.is_pairwise(op) {
            return target.arity == op.fields[self.sources[0]].arity;
        }
        // Operands can be counted without their types, but results cannot.
        let is_counted = target.kind == Kind::Operand || target.arity == Arity::One;
        is_counted && self.sources.iter().all(|&source| op.fields[source].arity == Arity::One)
    }

    /// An expression of type `TypeRule`.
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
        if let (true, Some(function)) = (self.is_fallible, &self.function) {
            let fields: Vec<_> = self.sources.iter().map(|&source| &op.fields[source]).collect();
            let closure = infer_closure(function, &fields, &op.fields[self.target]);
            return quote! {
                #Private::TypeRule::new(#target, &[#(#sources),*], ::core::option::Option::None)
                    .inferred_by(#closure)
            };
        }
        let derive = optional(self.function.as_ref().map(|function| {
            let positions = 0..self.sources.len();
            quote!(|__ctx, _types| #function(__ctx #(, _types[#positions])*))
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
    let mut candidates: Vec<Rule> = equalities.clone().cloned().collect();
    // An equality also holds from right to left.
    candidates.extend(equalities.map(|rule| Rule::equality(rule.sources[0], rule.target)));
    candidates.extend(rules.iter().filter(|rule| rule.function.is_some()).cloned());
    candidates.retain(|rule| rule.determines(op));

    let mut order = Vec::new();
    while let Some(rule) = candidates.iter().find(|rule| rule.gives_new_type(known)) {
        known[rule.target] = true;
        order.push(rule.clone());
    }
    order
}
