//! Checks the format of a type or attribute, and compiles it to a table of `ParametricElement`s.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{LitStr, Result};

use super::ambiguity;
use super::model::Parameter;
use crate::errors::{fail, unknown};
use crate::format::{self, Item, Node, Source, Spacing, first_visible};
use crate::names::custom_functions;
use crate::rust_types::unwrap_type;
use crate::tokens::{Private, some};

const DIRECTIVES: &[&str] = &["params", "struct", "list", "qualified", "custom"];

struct Compiler<'a> {
    source: Source,
    parameters: &'a [Parameter<'a>],
    /// For each parameter, whether the items so far show it.
    is_shown: Vec<bool>,
    spacing: Spacing,
    /// How many optional groups enclose the current item.
    depth: usize,
    /// The anchor of the outermost group, while in the part that is printed if it is present.
    anchor: Option<usize>,
    has_list: bool,
}

/// An expression of type `&[ParametricElement]`.
pub(super) fn compile(parameters: &[Parameter<'_>], format: &LitStr) -> Result<TokenStream> {
    let source = Source::new(format);
    let items = format::read(&source)?;
    let is_shown = vec![false; parameters.len()];
    let mut compiler = Compiler {
        source,
        parameters,
        is_shown,
        spacing: Spacing::START,
        depth: 0,
        anchor: None,
        has_list: false,
    };
    let table = compiler.sequence(&items)?;
    if let Some(missing) = compiler.is_shown.iter().position(|is_shown| !is_shown) {
        let name = parameters[missing].name();
        return fail(format, format!("the format leaves out `{name}`: add `${name}`"));
    }
    if compiler.has_list
        || parameters
            .iter()
            .any(|parameter| parameter.default.is_some() || parameter.list_item.is_some())
    {
        ambiguity::check(&compiler.source, parameters, &items)?;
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
            Node::Directive(name, _) if name == "list" => vec![self.list(item)?],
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
        let mut variants = Vec::new();
        for parameter in self.show(item)? {
            self.check_placement(item, parameter)?;
            let index = parameter.index;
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

    /// Checks that `parameter` is in an optional group if it may be absent, and in none if it is
    /// required.
    fn check_placement(&self, item: &Item, parameter: &Parameter<'_>) -> Result<()> {
        if parameter.list_item.is_some() {
            return self.source.fail(item, "a `#[list]` stands in a `struct`: move this");
        }
        if parameter.default.is_none() && parameter.is_optional != (self.depth > 0) {
            let message = "an `Option` stands in an optional group or a `struct`, \
                           and a parameter in a group is an `Option` or has a `#[default]`: move this";
            return self.source.fail(item, message);
        }
        Ok(())
    }

    /// `list($name)`: the items of a `Vec`, without brackets.
    fn list(&mut self, item: &Item) -> Result<TokenStream> {
        let parameter = &self.show(item)?[0];
        self.check_placement(item, parameter)?;
        let Some(item_type) = unwrap_type(parameter.ty, "Vec") else {
            let name = parameter.name();
            return self.source.fail(item, format!("`{name}` is not a `Vec`: write `${name}`"));
        };
        if unwrap_type(item_type, "Flags").is_some() {
            let message = "a set of flags has commas of its own, so this list would be ambiguous: \
                           use `custom<...>`";
            return self.source.fail(item, message);
        }
        self.has_list = true;
        let index = parameter.index;
        Ok(quote! {
            Custom {
                parse: |__p, __slots| #Private::parse_bare_list::<#item_type>(__p, __slots[#index]),
                print: |__p, __fields| #Private::print_bare_list::<#item_type>(__p, __fields[#index]),
            }
        })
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
        let outer_anchor = self.anchor;
        self.depth += 1;
        self.anchor = (self.depth == 1).then_some(anchor);
        let then = self.sequence(then)?;
        self.anchor = None;
        let otherwise = self.sequence(otherwise)?;
        self.anchor = outer_anchor;
        self.depth -= 1;
        Ok(quote!(Optional { anchor: #anchor, start: #start, then: #then, otherwise: #otherwise }))
    }

    /// `struct(arguments)`.
    fn members(&mut self, arguments: &[Item]) -> Result<TokenStream> {
        if let Some(list) = arguments.iter().find(|argument| argument.is_directive("list")) {
            return self
                .source
                .fail(list, "a list in a `struct` needs its brackets: remove `list`");
        }
        let members = self.show_all(arguments)?.into_iter().map(|member| {
            let Parameter { key, index, .. } = member;
            match member.list_item {
                Some(item) => quote!(#Private::Member::list::<#item>(#key, #index)),
                None => quote!(#Private::Member::plain(#key, #index)),
            }
        });
        Ok(quote!(Struct(&[#(#members),*])))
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

    /// The position of the parameter in `$name`, `qualified($name)` or `list($name)`.
    fn index_of(&self, item: &Item) -> Result<usize> {
        let variable =
            item.only_argument_of("qualified").or(item.only_argument_of("list")).unwrap_or(item);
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
            if parameter.default.is_some() && self.depth > 0 && self.anchor != Some(parameter.index)
            {
                let message = "this value would be lost whenever its group is left out: \
                               make it the anchor `^` of a group that is in no other group";
                return self.source.fail(item, message);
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
