//! Compiles the items of an op's format, in order, to `Element`s.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{LitStr, Result};

use super::coverage::{Aspect, Coverage, Part};
use super::custom;
use super::resolve::{DIRECTIVES, Resolver};
use crate::errors::{fail, unknown};
use crate::format::{self, Item, Node, Source, Spacing, first_visible};
use crate::op::model::{Declaration, Field, Kind};
use crate::op::types::Rule;
use crate::tokens::Private;

struct Compiler<'a> {
    source: &'a Source,
    resolver: Resolver<'a>,
    coverage: Coverage<'a>,
    spacing: Spacing,
    /// Which of `attr-dict` and `prop-dict` have come so far.
    dictionaries: Vec<&'static str>,
}

/// An expression of type `Format`.
pub(in crate::op) fn compile(
    op: &Declaration,
    rules: &[Rule],
    format: &LitStr,
) -> Result<TokenStream> {
    let source = &Source::new(format);
    let mut compiler = Compiler {
        source,
        resolver: Resolver { op, source },
        coverage: Coverage::new(op, source),
        spacing: Spacing::START,
        dictionaries: Vec::new(),
    };
    let elements = compiler.sequence(&format::read(source)?, None)?;
    if !compiler.dictionaries.contains(&"attr-dict") {
        return fail(format, "the format has no place for other attributes: add `attr-dict`");
    }
    compiler.coverage.check_complete()?;
    let inference = compiler.coverage.infer_omitted_types(rules)?;
    let inference = inference.iter().map(|rule| rule.expand(op));
    let shown_properties = compiler.coverage.shown_properties()?;
    Ok(quote! {
        #Private::Format {
            elements: #elements,
            inference: &const { [#(#inference),*] },
            shown_properties: #shown_properties,
        }
    })
}

impl Compiler<'_> {
    /// Compiles `items` to a `&[Element]`. `anchor` is the one among them, if any, that decides
    /// whether they are printed.
    fn sequence(&mut self, items: &[Item], anchor: Option<&Item>) -> Result<TokenStream> {
        let mut elements = Vec::new();
        for (position, item) in items.iter().enumerate() {
            let is_anchor = anchor.is_some_and(|anchor| std::ptr::eq(anchor, item));
            if item.is_anchor && !is_anchor {
                let message = "`^` marks the anchor of an optional group: \
                               remove it, or put this inside `( ... )?`";
                return self.source.fail(item, message);
            }
            if let Some(next) = first_visible(&items[position + 1..]) {
                self.check_unambiguous(item, next)?;
            }
            let is_flag = self.resolver.try_field(item).is_some_and(|field| field.is_flag);
            let follows_text = first_visible(&items[..position]).is_some();
            if is_anchor && is_flag && follows_text {
                elements.push(self.flag(item)?);
            } else {
                elements.extend(self.item(item, is_anchor)?);
            }
        }
        Ok(quote!(&[#(#elements),*]))
    }

    fn check_unambiguous(&self, item: &Item, next: &Item) -> Result<()> {
        let is_region_next = next.is_directive("regions")
            || self.resolver.try_field(next).is_some_and(|field| field.kind == Kind::Region);
        if item.is_directive("attr-dict") && is_region_next {
            let message =
                "a dictionary and a region both start with `{`: write `attr-dict-with-keyword`";
            return self.source.fail(item, message);
        }
        Ok(())
    }

    /// A flag with no text of its own: the text before it in its group stands for it.
    fn flag(&mut self, item: &Item) -> Result<TokenStream> {
        let field = self.resolver.field(item)?;
        self.coverage.show(item, Part { field, aspect: Aspect::Itself })?;
        let index = field.index;
        Ok(quote!(#Private::Element::Flag(#index)))
    }

    fn item(&mut self, item: &Item, is_anchor: bool) -> Result<Vec<TokenStream>> {
        if item.is_whitespace() {
            self.spacing.whitespace();
        }
        let element = match &item.node {
            Node::NoSpace => return Ok(Vec::new()),
            Node::Space => quote!(#Private::Element::Space),
            Node::Newline => quote!(#Private::Element::Newline),
            Node::Literal(token) => {
                let printed = self.spacing.literal(token);
                quote!(#Private::Element::Literal(#token, #printed))
            }
            Node::Group { then, otherwise } => self.group(item, then, otherwise)?,
            Node::Clauses(clauses) => self.clauses(item, clauses)?,
            Node::Directive(name, _) if name.starts_with("attr-dict") || name == "prop-dict" => {
                self.dictionary(item, name)?
            }
            _ => return self.fields(item, is_anchor),
        };
        Ok(vec![element])
    }

    /// An item that shows fields or their types, after a space if it needs one.
    fn fields(&mut self, item: &Item, is_anchor: bool) -> Result<Vec<TokenStream>> {
        let element = if let Node::Custom(name, arguments) = &item.node {
            custom::compile(self.resolver, &mut self.coverage, name, arguments)?
        } else {
            let resolved = self.resolver.element(item)?;
            for part in resolved.parts {
                self.coverage.show(item, part)?;
            }
            resolved.code
        };
        let mut elements = Vec::new();
        if self.spacing.field() {
            elements.push(quote!(#Private::Element::Space));
        }
        elements.push(element.clone());

        // An optional property that is not an anchor forms a group of its own.
        if !is_anchor && self.resolver.try_field(item).is_some_and(Field::is_optional_property) {
            let then = quote!(&[#(#elements),*]);
            return Ok(vec![optional_element(&element, &then, &quote!(&[]))]);
        }
        Ok(elements)
    }

    fn dictionary(&mut self, item: &Item, name: &str) -> Result<TokenStream> {
        let variant = match name {
            "attr-dict" => quote!(AttrDict { keyword: false }),
            "attr-dict-with-keyword" => quote!(AttrDict { keyword: true }),
            "prop-dict" => quote!(PropDict),
            _ => return self.source.fail(item, unknown("directive", name, DIRECTIVES)),
        };
        if self.coverage.optional_depth > 0 {
            let message = format!("`{name}` is optional already: move it out of the optional part");
            return self.source.fail(item, message);
        }
        let dictionary = if name == "prop-dict" { "prop-dict" } else { "attr-dict" };
        if self.dictionaries.contains(&dictionary) {
            let message = format!("the format has `{dictionary}` twice: remove one");
            return self.source.fail(item, message);
        }
        self.dictionaries.push(dictionary);
        self.spacing.dictionary();
        Ok(quote!(#Private::Element::#variant))
    }

    fn group(&mut self, group: &Item, then: &[Item], otherwise: &[Item]) -> Result<TokenStream> {
        let anchor = self.source.anchor(group, then)?;
        let presence = self.resolver.presence(anchor)?;
        let first = first_visible(then).unwrap_or(anchor);
        if matches!(first.node, Node::Custom(..) | Node::Group { .. } | Node::Clauses(_)) {
            let message = "the parser cannot tell whether this is next: \
                           start the group with a literal or a field";
            return self.source.fail(first, message);
        }
        self.coverage.optional_depth += 1;
        let then = self.sequence(then, Some(anchor))?;
        let otherwise = self.sequence(otherwise, None)?;
        self.coverage.optional_depth -= 1;
        Ok(optional_element(&presence, &then, &otherwise))
    }

    fn clauses(&mut self, oilist: &Item, clauses: &[Vec<Item>]) -> Result<TokenStream> {
        let mut compiled = Vec::new();
        let mut keywords = Vec::new();
        self.coverage.optional_depth += 1;
        for clause in clauses {
            let first = clause.first().unwrap_or(oilist);
            let Node::Literal(keyword) = &first.node else {
                let message = "a clause is known by its first word: start it with a literal";
                return self.source.fail(first, message);
            };
            if keywords.contains(&keyword) {
                return self.source.fail(first, "two clauses start with this: change one");
            }
            keywords.push(keyword);

            let rest = &clause[1..];
            if rest.iter().all(|item| item.is_whitespace() || matches!(item.node, Node::Literal(_)))
            {
                let message =
                    "nothing keeps whether this clause was written: add a field, such as a `Unit`";
                return self.source.fail(first, message);
            }
            let anchor = if let [only] = rest { Some(only) } else { None };
            compiled.push(self.sequence(clause, anchor)?);
        }
        self.coverage.optional_depth -= 1;
        Ok(quote!(#Private::Element::Clauses(&[#(#compiled),*])))
    }
}

fn optional_element(
    anchor: &TokenStream,
    then: &TokenStream,
    otherwise: &TokenStream,
) -> TokenStream {
    quote!(#Private::Element::Optional { anchor: &#anchor, then: #then, otherwise: #otherwise })
}
