//! Checks the format of a type or attribute, and compiles it to a table of `ParametricElement`s.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{LitStr, Result};

use super::model::Parameter;
use crate::errors::{fail, unknown};
use crate::format::{self, Item, Node, Source, Spacing, first_visible};
use crate::names::custom_functions;
use crate::tokens::{Private, some};

const DIRECTIVES: &[&str] = &["params", "struct", "qualified", "custom"];

struct Compiler<'a> {
    source: Source,
    parameters: &'a [Parameter<'a>],
    /// For each parameter, whether the items so far show it.
    is_shown: Vec<bool>,
    spacing: Spacing,
    /// How many optional groups enclose the current item.
    depth: usize,
}

/// An expression of type `&[ParametricElement]`.
pub(super) fn compile(parameters: &[Parameter<'_>], format: &LitStr) -> Result<TokenStream> {
    let source = Source::new(format);
    let items = format::read(&source)?;
    let is_shown = vec![false; parameters.len()];
    let mut compiler = Compiler { source, parameters, is_shown, spacing: Spacing::START, depth: 0 };
    let table = compiler.sequence(&items)?;
    if let Some(missing) = compiler.is_shown.iter().position(|is_shown| !is_shown) {
        let name = parameters[missing].name();
        return fail(format, format!("the format leaves out `{name}`: add `${name}`"));
    }
    Ok(table)
}

impl<'a> Compiler<'a> {
    fn sequence(&mut self, items: &[Item]) -> Result<TokenStream> {
        let mut variants = Vec::new();
        for item in items {
            variants.extend(self.item(item)?);
        }
        let elements = variants.iter().map(|variant| quote!(#Private::ParametricElement::#variant));
        Ok(quote!(&[#(#elements),*]))
    }

    /// The variants of `ParametricElement` that `item` compiles to.
    fn item(&mut self, item: &Item) -> Result<Vec<TokenStream>> {
        let mut variants = match &item.node {
            Node::Literal(token) => return Ok(vec![literal(token, &self.spacing.literal(token))]),
            Node::NoSpace => {
                self.spacing.whitespace();
                return Ok(Vec::new());
            }
            // A type or attribute is always on one line.
            Node::Space | Node::Newline => {
                self.spacing.whitespace();
                return Ok(vec![quote!(Space)]);
            }
            Node::Group { then, otherwise } => return Ok(vec![self.group(item, then, otherwise)?]),
            Node::Custom(name, arguments) => vec![self.custom(name, arguments)?],
            Node::Directive(name, arguments) if name == "struct" => vec![self.members(arguments)?],
            Node::Directive(name, _) if name != "params" && name != "qualified" => {
                return self.source.fail(item, unknown("directive", name, DIRECTIVES));
            }
            _ => self.fields(item)?,
        };
        if self.spacing.field() {
            variants.insert(0, quote!(Space));
        }
        Ok(variants)
    }

    /// `$name`, `qualified($name)`, or `params` with commas between them.
    fn fields(&mut self, item: &Item) -> Result<Vec<TokenStream>> {
        let is_in_group = self.depth > 0;
        let mut variants = Vec::new();
        for &Parameter { index, is_optional, .. } in self.show(item)? {
            if is_optional != is_in_group {
                let message = "an `Option` stands in an optional group or a `struct`, \
                               and no other parameter in a group: move this";
                return self.source.fail(item, message);
            }
            if !variants.is_empty() {
                variants.push(literal(",", ", "));
            }
            variants.push(if item.is_directive("qualified") {
                quote!(QualifiedField(#index))
            } else {
                quote!(Field(#index))
            });
        }
        Ok(variants)
    }

    fn group(&mut self, group: &Item, then: &[Item], otherwise: &[Item]) -> Result<TokenStream> {
        let anchor = self.index_of(self.source.anchor(group, then)?)?;
        let first = first_visible(then).unwrap_or(group);
        let start = if let Node::Literal(token) = &first.node {
            quote!(#Private::GroupStart::Token(#token))
        } else {
            let index = self.index_of(first)?;
            quote!(#Private::GroupStart::Field(#index))
        };
        self.depth += 1;
        let then = self.sequence(then)?;
        let otherwise = self.sequence(otherwise)?;
        self.depth -= 1;
        Ok(quote!(Optional { anchor: #anchor, start: #start, then: #then, otherwise: #otherwise }))
    }

    /// `struct(arguments)`.
    fn members(&mut self, arguments: &[Item]) -> Result<TokenStream> {
        let members = self.show_all(arguments)?;
        let names = members.iter().map(|member| member.name());
        let indices = members.iter().map(|member| member.index);
        Ok(quote!(Struct(&[#((#names, #indices)),*])))
    }

    /// `custom<Name>(arguments)`. `parse_name(p)` returns the fields, as a tuple if there are
    /// several, and `print_name(p, &field, ...)` writes them.
    fn custom(&mut self, name: &str, arguments: &[Item]) -> Result<TokenStream> {
        let mut outputs = Vec::new();
        let mut stores = Vec::new();
        let mut printed = Vec::new();
        for &Parameter { index, ty, is_optional, .. } in self.show_all(arguments)? {
            let output = format_ident!("__output{index}");
            let value = if is_optional { quote!(#output) } else { some(&output) };
            let field_type =
                if is_optional { quote!(::core::option::Option<#ty>) } else { quote!(#ty) };
            outputs.push(output);
            stores.push(quote!(#Private::fill_slot::<#ty>(__slots[#index], #value);));
            printed.push(quote!(#Private::field_as::<#field_type>(__fields[#index])));
        }
        let (parse, print) = custom_functions(name, self.source.span);
        Ok(quote! {
            Custom {
                parse: |__p, __slots| {
                    #[allow(unused_parens)]
                    let (#(#outputs),*) = #parse(__p)?;
                    #(#stores)*
                    ::core::result::Result::Ok(())
                },
                print: |__p, __fields| {
                    #print(__p, #(#printed),*);
                },
            }
        })
    }

    /// The position of the parameter in `$name` or `qualified($name)`.
    fn index_of(&self, item: &Item) -> Result<usize> {
        let variable = item.only_argument_of("qualified").unwrap_or(item);
        let Node::Variable(name) = &variable.node else {
            return self.source.fail(item, "expected a parameter: write `$name`");
        };
        let names: Vec<_> = self.parameters.iter().map(Parameter::name).collect();
        match names.iter().position(|known| known == name) {
            Some(index) => Ok(index),
            None => self.source.fail(item, unknown("parameter", name, &names)),
        }
    }

    /// Marks the parameters that `item` names as shown, and returns them.
    fn show(&mut self, item: &Item) -> Result<&'a [Parameter<'a>]> {
        let named = if item.is_directive("params") {
            self.parameters
        } else {
            std::slice::from_ref(&self.parameters[self.index_of(item)?])
        };
        for parameter in named {
            if self.is_shown[parameter.index] {
                return self.source.fail(item, "a parameter is shown once: remove this");
            }
            self.is_shown[parameter.index] = true;
        }
        Ok(named)
    }

    fn show_all(&mut self, items: &[Item]) -> Result<Vec<&'a Parameter<'a>>> {
        let mut named = Vec::new();
        for item in items {
            named.extend(self.show(item)?);
        }
        Ok(named)
    }
}

fn literal(token: &str, printed: &str) -> TokenStream {
    quote!(Literal { token: #token, printed: #printed })
}
