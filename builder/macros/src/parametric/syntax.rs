//! The parser and printer of a type or attribute, from its format.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, LitStr, Result};

use super::Parameter;
use crate::format::{Item, Node, Source, Spacing};
use crate::support::{Private, custom_functions, unknown};

/// Statements that read, and statements that write.
type Code = (TokenStream, TokenStream);

struct Compiler<'a> {
    source: Source<'a>,
    parameters: &'a [Parameter<'a>],
    is_shown: Vec<bool>,
    spacing: Spacing,
}

/// The `Option` that holds a parameter while the rest is read.
fn slot(parameter: &Parameter<'_>) -> Ident {
    format_ident!("read_{}", parameter.name)
}

/// The bodies of `parse_body` and `print_body`.
pub(super) fn compile(
    parameters: &[Parameter<'_>],
    format: Option<&LitStr>,
    span: Span,
) -> Result<Code> {
    let default = match parameters {
        [] => "",
        _ if parameters.iter().any(|it| it.is_optional) => "`<` struct(params) `>`",
        _ => "`<` params `>`",
    };
    let default = LitStr::new(default, span);
    let source = Source::new(format.unwrap_or(&default));
    let items = source.items()?;
    let span = source.span();
    let mut compiler = Compiler {
        source,
        parameters,
        is_shown: vec![false; parameters.len()],
        spacing: Spacing::START,
    };
    let (parse, print) = compiler.sequence(&items, false)?;
    if let Some((missing, _)) =
        parameters.iter().zip(&compiler.is_shown).find(|(_, is_shown)| !**is_shown)
    {
        return Err(Error::new(
            span,
            format!("the format leaves out `{0}`: add `${0}`", missing.name),
        ));
    }
    let slots = parameters.iter().map(slot);
    let fields = parameters.iter().map(|parameter| {
        let name = parameter.name;
        let slot = slot(parameter);
        let wanted = format!("a value for '{}'", parameter.name);
        if parameter.is_optional {
            quote!(#name: #slot)
        } else {
            quote!(#name: #slot.ok_or_else(|| p.expected(#wanted))?)
        }
    });
    let parse = quote! {
        #(#[allow(unused_assignments)] let mut #slots = ::core::option::Option::None;)*
        #parse
        ::core::result::Result::Ok(Self { #(#fields),* })
    };
    Ok((parse, print))
}

impl<'a> Compiler<'a> {
    fn sequence(&mut self, items: &[Item], is_in_group: bool) -> Result<Code> {
        let parts =
            items.iter().map(|item| self.item(item, is_in_group)).collect::<Result<Vec<_>>>()?;
        Ok(parts.into_iter().unzip())
    }

    fn find(&self, item: &Item) -> Result<usize> {
        let Node::Variable(name) = &item.only_argument_of("qualified").unwrap_or(item).node else {
            return Err(self.source.error(item, "expected a parameter: write `$name`"));
        };
        let names = || self.parameters.iter().map(|it| it.name.to_string());
        names()
            .position(|it| it == *name)
            .ok_or_else(|| self.source.error(item, unknown("parameter", name, names())))
    }

    /// The parameters that `item` stands for, which are then shown.
    fn show(&mut self, item: &Item) -> Result<Vec<&'a Parameter<'a>>> {
        let is_all = matches!(&item.node, Node::Directive(name, _) if name == "params");
        let indices =
            if is_all { (0..self.parameters.len()).collect() } else { vec![self.find(item)?] };
        if indices.iter().any(|&index| std::mem::replace(&mut self.is_shown[index], true)) {
            return Err(self.source.error(item, "a parameter is shown once: remove this"));
        }
        Ok(indices.into_iter().map(|index| &self.parameters[index]).collect())
    }

    fn item(&mut self, item: &Item, is_in_group: bool) -> Result<Code> {
        let (parse, print) = match &item.node {
            Node::Literal(token) => {
                let text = self.spacing.literal(token);
                return Ok((quote!(p.expect(#token)?;), quote!(p.text(#text);)));
            }
            Node::Space | Node::Newline | Node::NoSpace => {
                self.spacing.whitespace();
                return Ok((
                    quote!(),
                    if matches!(item.node, Node::NoSpace) {
                        quote!()
                    } else {
                        quote!(p.text(" ");)
                    },
                ));
            }
            Node::Group { then, otherwise } => return self.group(item, then, otherwise),
            Node::Directive(name, arguments) if name == "struct" => self.named(arguments)?,
            Node::Custom(name, arguments) => self.custom(name, arguments)?,
            Node::Directive(name, _) if name != "params" && name != "qualified" => {
                return Err(self.source.error(
                    item,
                    unknown("directive", name, ["params", "struct", "qualified", "custom"]),
                ));
            }
            _ => {
                let shown = self.show(item)?;
                if shown.iter().any(|it| it.is_optional != is_in_group) {
                    let message = "an `Option` stands in an optional group or a `struct`, and no other parameter in a group: move this";
                    return Err(self.source.error(item, message));
                }
                let is_qualified = item.only_argument_of("qualified").is_some();
                let (parses, prints): (Vec<_>, Vec<_>) =
                    shown.iter().map(|it| value(it, is_qualified)).unzip();
                (join(parses, quote!(p.expect(",")?;)), join(prints, quote!(p.text(", ");)))
            }
        };
        let space = self.spacing.field().then(|| quote!(p.text(" ");));
        Ok((parse, quote!(#space #print)))
    }

    fn group(&mut self, group: &Item, then: &[Item], otherwise: &[Item]) -> Result<Code> {
        let anchor = self.parameters[self.find(self.source.anchor(group, then)?)?].name;
        let first = then.iter().find(|item| !item.is_whitespace()).unwrap_or(group);
        let is_next = match &first.node {
            Node::Literal(token) => quote!(p.is_next(#token)),
            _ => {
                let ty = self.parameters[self.find(first)?].ty;
                quote!(<#ty as #Private::AttrValue>::is_next(p))
            }
        };
        let (parse, print) = self.sequence(then, true)?;
        let (parse_else, print_else) = self.sequence(otherwise, true)?;
        Ok((
            quote!(if #is_next { #parse } else { #parse_else }),
            quote!(if self.#anchor.is_some() { #print } else { #print_else }),
        ))
    }

    /// `name = value` for each parameter that is there, in any order.
    fn named(&mut self, arguments: &[Item]) -> Result<Code> {
        let shown =
            arguments.iter().map(|item| self.show(item)).collect::<Result<Vec<_>>>()?.concat();
        let (parses, prints): (Vec<_>, Vec<_>) = (shown.iter())
            .map(|parameter| {
                let name = parameter.name;
                let slot = slot(parameter);
                let (parse, print) = value(parameter, false);
                let key = syn::ext::IdentExt::unraw(name).to_string();
                let is_there = if parameter.is_optional { quote!(self.#name.is_some()) } else { quote!(true) };
                (
                    quote!(if #slot.is_none() && p.eat(#key) { p.expect("=")?; #parse } else),
                    quote!(if #is_there { p.text(::core::mem::replace(&mut separator, ", ")).text(#key).text(" = "); #print }),
                )
            })
            .unzip();
        let parse = quote! {
            for index in 0.. {
                if index > 0 && !p.eat(",") {
                    break;
                }
                #(#parses)* if index == 0 {
                    break;
                } else {
                    return ::core::result::Result::Err(p.error("expected the name of a parameter that is not yet given"));
                }
            }
        };
        Ok((parse, quote!(let mut separator = ""; #(#prints)*)))
    }

    /// `parse_name(p)` returns the fields, as a tuple if there are several, and `print_name(p, &field, ..)` writes them.
    fn custom(&mut self, name: &str, arguments: &[Item]) -> Result<Code> {
        let (parse, print) = custom_functions(name, self.source.span());
        let shown =
            arguments.iter().map(|item| self.show(item)).collect::<Result<Vec<_>>>()?.concat();
        let names: Vec<_> = shown.iter().map(|it| it.name).collect();
        let stores = shown.iter().map(|parameter| {
            let name = parameter.name;
            let slot = slot(parameter);
            if parameter.is_optional {
                quote!(#slot = #name;)
            } else {
                quote!(#slot = ::core::option::Option::Some(#name);)
            }
        });
        let pattern = if let [only] = &names[..] { quote!(#only) } else { quote!((#(#names),*)) };
        Ok((
            quote!({ let #pattern = #parse(p)?; #(#stores)* }),
            quote!(#print(p, #(&self.#names),*);),
        ))
    }
}

fn value(parameter: &Parameter<'_>, is_qualified: bool) -> Code {
    let &Parameter { name, ty, is_optional } = parameter;
    let slot = slot(parameter);
    let value = quote!(<#ty as #Private::AttrValue>);
    let print = if is_qualified {
        quote!(p.attr(#value::to_attr(it, p.context()));)
    } else {
        quote!(#value::print(it, p);)
    };
    let print = if is_optional {
        quote!(if let ::core::option::Option::Some(it) = &self.#name { #print })
    } else {
        quote!({ let it = &self.#name; #print })
    };
    let parse = if is_qualified {
        quote!(#Private::parse_qualified::<#ty>(p))
    } else {
        quote!(#value::parse(p))
    };
    (quote!(#slot = ::core::option::Option::Some(#parse?);), print)
}

fn join(parts: Vec<TokenStream>, separator: TokenStream) -> TokenStream {
    parts.into_iter().reduce(|all, part| quote!(#all #separator #part)).unwrap_or_default()
}
