//! Checks an op's assembly format, and compiles it to the `Format` that the parser and printer run.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{LitStr, Result};

use super::model::{Arity, Declaration, Field, Kind};
use super::types::{Rule, infer};
use crate::format::{Item, Node, Source, Spacing};
use crate::support::{Private, fail, unknown};

const DIRECTIVES: &[&str] = &[
    "attr-dict",
    "attr-dict-with-keyword",
    "prop-dict",
    "operands",
    "results",
    "regions",
    "successors",
    "type",
    "functional-type",
    "qualified",
    "oilist",
    "custom",
];

/// What an element shows: the fields themselves, or their types.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aspect {
    Itself,
    Types,
}

pub(super) struct Compiler<'a> {
    pub(super) op: &'a Declaration,
    pub(super) source: Source<'a>,
    spacing: Spacing,
    /// For each aspect and field, whether the elements so far show it.
    shown: [Vec<bool>; 2],
    /// The directives that may come once, and have.
    seen: Vec<&'a str>,
    /// How many optional groups and clauses the current element is in.
    depth: usize,
}

pub(super) fn compile(op: &Declaration, rules: &[Rule], format: &LitStr) -> Result<TokenStream> {
    let source = Source::new(format);
    let items = source.items()?;
    let nothing = vec![false; op.fields.len()];
    let shown = [nothing.clone(), nothing];
    let mut compiler =
        Compiler { op, source, spacing: Spacing::START, shown, seen: Vec::new(), depth: 0 };
    let elements = compiler.sequence(&items, None)?;
    if !compiler.seen.contains(&"attr-dict") {
        return fail(format, "the format has no place for other attributes: add `attr-dict`");
    }
    let inference = compiler.check_complete(rules)?;
    let inference = inference.iter().map(|rule| rule.expand(op));
    let shown_properties = compiler.shown_properties()?;
    Ok(quote! {
        #Private::Format {
            elements: &[#(#elements),*],
            inference: &const { [#(#inference),*] },
            shown_properties: #shown_properties,
        }
    })
}

impl<'a> Compiler<'a> {
    pub(super) fn fail<T>(&self, item: &Item, message: impl std::fmt::Display) -> Result<T> {
        Err(self.source.error(item, message))
    }

    /// The position of the field that `item`, a `$name`, stands for.
    pub(super) fn position(&self, item: &Item) -> Result<usize> {
        let Node::Variable(name) = &item.node else {
            return self.fail(item, "expected a field: write `$name`");
        };
        self.op.position(name).or_else(|message| self.fail(item, message))
    }

    pub(super) fn is_shown(&self, position: usize, aspect: Aspect) -> bool {
        self.shown[aspect as usize][position]
    }

    pub(super) fn show(&mut self, item: &Item, position: usize, aspect: Aspect) -> Result<()> {
        let field = &self.op.fields[position];
        let name = field.name();
        let of = if aspect == Aspect::Types { "the type of " } else { "" };
        if field.kind == Kind::Result && aspect == Aspect::Itself {
            return self.fail(
                item,
                format!("a result is named before the op: show its type with `type(${name})`"),
            );
        }
        if !field.kind.is_value() && aspect == Aspect::Types {
            return self.fail(
                item,
                format!("`{name}` is a {}: name an operand or a result", field.kind.noun()),
            );
        }
        if std::mem::replace(&mut self.shown[aspect as usize][position], true) {
            return self.fail(item, format!("the format shows {of}`{name}` twice: remove one"));
        }
        if self.depth > 0 && !field.may_be_absent() && field.kind != Kind::Region {
            return self.fail(
                item,
                format!("{of}`{name}` is always there: move it out of the optional part"),
            );
        }
        Ok(())
    }

    /// Compiles `items`. `anchor` is the one among them, if any, whose presence is that of them all.
    fn sequence(&mut self, items: &'a [Item], anchor: Option<&Item>) -> Result<Vec<TokenStream>> {
        let mut elements = Vec::new();
        for (at, item) in items.iter().enumerate() {
            let is_anchor = anchor.is_some_and(|anchor| std::ptr::eq(anchor, item));
            if item.is_anchor && !is_anchor {
                return self.fail(item, "`^` marks the anchor of an optional group: remove it, or write `( ... )?` round this");
            }
            self.check_ambiguity(item, &items[at + 1..])?;
            let follows_text = items[..at].iter().any(|it| !it.is_whitespace());
            if is_anchor && follows_text && self.field_of(item).is_some_and(|field| field.is_flag) {
                let position = self.position(item)?;
                self.show(item, position, Aspect::Itself)?;
                let index = self.op.fields[position].index;
                elements.push(quote!(#Private::Element::Flag(#index)));
            } else {
                elements.extend(self.element(item, anchor)?);
            }
        }
        Ok(elements)
    }

    /// The field that `item` shows, alone or through `qualified`.
    fn field_of(&self, item: &Item) -> Option<&'a Field> {
        match &item.node {
            Node::Directive(name, arguments) if name == "qualified" => {
                self.field_of(arguments.first()?)
            }
            _ => self.position(item).ok().map(|position| &self.op.fields[position]),
        }
    }

    fn check_ambiguity(&self, item: &Item, rest: &[Item]) -> Result<()> {
        let Some(next) = rest.iter().find(|it| !it.is_whitespace()) else { return Ok(()) };
        let is_region = self.field_of(next).is_some_and(|field| field.kind == Kind::Region)
            || matches!(&next.node, Node::Directive(name, _) if name == "regions");
        if is_region && matches!(&item.node, Node::Directive(name, _) if name == "attr-dict") {
            return self.fail(
                item,
                "a dictionary and a region both start with `{`: write `attr-dict-with-keyword`",
            );
        }
        Ok(())
    }

    fn element(&mut self, item: &'a Item, anchor: Option<&Item>) -> Result<Vec<TokenStream>> {
        let is_anchor = anchor.is_some_and(|anchor| std::ptr::eq(anchor, item));
        let element = match &item.node {
            Node::Literal(token) => {
                let printed = self.spacing.literal(token);
                quote!(#Private::Element::Literal(#token, #printed))
            }
            Node::Space | Node::NoSpace | Node::Newline => {
                self.spacing.whitespace();
                match item.node {
                    Node::Space => quote!(#Private::Element::Space),
                    Node::Newline => quote!(#Private::Element::Newline),
                    _ => return Ok(Vec::new()),
                }
            }
            Node::Group { then, otherwise } => self.group(item, then, otherwise)?,
            Node::Clauses(clauses) => self.clauses(item, clauses)?,
            Node::Directive(name, _) if name.starts_with("attr-dict") || name == "prop-dict" => {
                self.dictionary(item, name)?
            }
            _ => {
                let space = self.spacing.field().then(|| quote!(#Private::Element::Space));
                let element = self.field(item)?;
                let is_optional =
                    |it: &Field| it.kind == Kind::Property && it.arity == Arity::Optional;
                // An optional property that nothing else guards is a group of its own.
                if !is_anchor && self.field_of(item).is_some_and(is_optional) {
                    let space = space.iter();
                    quote!(#Private::Element::Optional { anchor: &#element, then: &[#(#space,)* #element], otherwise: &[] })
                } else {
                    return Ok(space.into_iter().chain([element]).collect());
                }
            }
        };
        Ok(vec![element])
    }

    fn dictionary(&mut self, item: &Item, name: &'a str) -> Result<TokenStream> {
        let (family, element) = match name {
            "attr-dict" => (name, quote!(AttrDict { keyword: false })),
            "attr-dict-with-keyword" => ("attr-dict", quote!(AttrDict { keyword: true })),
            "prop-dict" => (name, quote!(PropDict)),
            _ => return self.fail(item, unknown("directive", name, DIRECTIVES)),
        };
        if self.depth > 0 {
            return self.fail(
                item,
                format!("`{name}` is optional already: move it out of the optional part"),
            );
        } else if self.seen.contains(&family) {
            return self.fail(item, format!("the format has `{family}` twice: remove one"));
        }
        self.seen.push(family);
        self.spacing.dictionary();
        Ok(quote!(#Private::Element::#element))
    }

    /// Compiles an element that shows fields, and notes that it does.
    fn field(&mut self, item: &'a Item) -> Result<TokenStream> {
        if let Node::Custom(name, arguments) = &item.node {
            return self.custom(name, arguments);
        }
        let (element, parts) = self.resolve(item)?;
        parts.into_iter().try_for_each(|(position, aspect)| self.show(item, position, aspect))?;
        Ok(element)
    }

    /// The `Element` for `item`, and what it shows.
    fn resolve(&self, item: &Item) -> Result<(TokenStream, Vec<(usize, Aspect)>)> {
        let itself =
            |positions: Vec<usize>| positions.into_iter().map(|it| (it, Aspect::Itself)).collect();
        let (name, arguments) = match &item.node {
            Node::Directive(name, arguments) => (name.as_str(), &arguments[..]),
            _ => ("", &[][..]),
        };
        let (element, parts) = match (name, arguments) {
            ("" | "operands" | "regions" | "successors", _) => {
                let (kind, group, positions) = self.fields(item)?;
                let element = match kind {
                    Kind::Operand | Kind::Result => quote!(Operands(#group)),
                    Kind::Region => quote!(Regions(#group)),
                    Kind::Successor => quote!(Successors(#group)),
                    Kind::Property => {
                        let index = self.op.fields[positions[0]].index;
                        quote!(Property(#index))
                    }
                };
                (element, itself(positions))
            }
            ("type", [values]) => {
                self.typed(values).map(|(typed, parts)| (quote!(Types(#typed)), parts))?
            }
            ("functional-type", [inputs, results]) => {
                let (inputs, first) = self.typed(inputs)?;
                let (results, second) = self.typed(results)?;
                (quote!(FunctionalType(#inputs, #results)), [first, second].concat())
            }
            ("qualified", [inner]) => match self.field_of(inner) {
                Some(Field { kind: Kind::Property, index, .. }) => {
                    (quote!(QualifiedProperty(#index)), itself(vec![self.position(inner)?]))
                }
                // Types are always written in full.
                _ => return self.resolve(inner),
            },
            ("type" | "qualified", _) => {
                return self
                    .fail(item, format!("`{name}` takes one argument: write `{name}($field)`"));
            }
            ("functional-type", _) => {
                return self.fail(
                    item,
                    "this takes two arguments: write `functional-type($inputs, $results)`",
                );
            }
            ("results", _) => {
                return self.fail(
                    item,
                    "results are named before the op: show their types with `type(results)`",
                );
            }
            ("ref", _) => return self.fail(
                item,
                "`ref` passes an earlier field to a directive: use it inside `custom<...>(...)`",
            ),
            _ if self.op.position(name).is_ok() => {
                return self.fail(item, format!("a field needs a `$`: write `${name}`"));
            }
            _ => {
                return self.fail(
                    item,
                    unknown("directive", name, DIRECTIVES) + "; a keyword goes in backticks",
                );
            }
        };
        Ok((quote!(#Private::Element::#element), parts))
    }

    /// The kind, the `Group` and the positions of the fields in `$name`, `operands` and the like.
    fn fields(&self, item: &Item) -> Result<(Kind, TokenStream, Vec<usize>)> {
        let kinds = [Kind::Operand, Kind::Result, Kind::Region, Kind::Successor];
        let is_all = |kind: &Kind| matches!(&item.node, Node::Directive(name, _) if name.strip_suffix('s') == Some(kind.noun()));
        if let Some(kind) = kinds.into_iter().find(is_all) {
            let positions = (0..self.op.fields.len()).filter(|&it| self.op.fields[it].kind == kind);
            return Ok((kind, super::optional(None::<usize>), positions.collect()));
        }
        let position = self.position(item)?;
        let field = &self.op.fields[position];
        Ok((field.kind, super::optional(Some(field.index)), vec![position]))
    }

    fn typed(&self, item: &Item) -> Result<(TokenStream, Vec<(usize, Aspect)>)> {
        let (kind, group, positions) = self.fields(item)?;
        let typed = match kind {
            Kind::Operand => quote!(#Private::Typed::Operands(#group)),
            Kind::Result => quote!(#Private::Typed::Results(#group)),
            _ => {
                return self
                    .fail(item, format!("this is a {}: name an operand or a result", kind.noun()));
            }
        };
        Ok((typed, positions.into_iter().map(|it| (it, Aspect::Types)).collect()))
    }

    fn group(
        &mut self,
        item: &Item,
        then: &'a [Item],
        otherwise: &'a [Item],
    ) -> Result<TokenStream> {
        let anchor = self.source.anchor(item, then)?;
        let test = self.presence(anchor)?;
        let first = then.iter().find(|it| !it.is_whitespace()).unwrap_or(anchor);
        if matches!(first.node, Node::Custom(..) | Node::Group { .. } | Node::Clauses(_)) {
            return self.fail(first, "the parser cannot tell whether this is next: start the group with a literal or a field");
        }
        self.depth += 1;
        let then = self.sequence(then, Some(anchor))?;
        let otherwise = self.sequence(otherwise, None)?;
        self.depth -= 1;
        Ok(
            quote!(#Private::Element::Optional { anchor: &#test, then: &[#(#then),*], otherwise: &[#(#otherwise),*] }),
        )
    }

    /// The element whose presence is that of `anchor`.
    fn presence(&self, anchor: &Item) -> Result<TokenStream> {
        const ADVICE: &str = "an anchor must be able to be absent: mark an `Option`, a `Vec`, a region, a flag or a property with a default";
        match &anchor.node {
            Node::Custom(_, arguments) => {
                match arguments.iter().find_map(|it| self.presence(it).ok()) {
                    Some(element) => Ok(element),
                    None => self.fail(anchor, ADVICE),
                }
            }
            Node::Variable(_) | Node::Directive(..) => {
                let (element, parts) = self.resolve(anchor)?;
                let mut fields = parts.iter().map(|&(position, _)| &self.op.fields[position]);
                if fields.all(|it| it.may_be_absent() || it.kind == Kind::Region) {
                    Ok(element)
                } else {
                    self.fail(anchor, ADVICE)
                }
            }
            _ => self.fail(anchor, ADVICE),
        }
    }

    fn clauses(&mut self, item: &Item, clauses: &'a [Vec<Item>]) -> Result<TokenStream> {
        let mut compiled = Vec::new();
        let mut keywords = Vec::new();
        self.depth += 1;
        for clause in clauses {
            let [first @ Item { node: Node::Literal(keyword), .. }, rest @ ..] = &clause[..] else {
                return self.fail(
                    clause.first().unwrap_or(item),
                    "a clause is known by its first word: start it with a literal",
                );
            };
            if keywords.contains(&keyword) {
                return self.fail(first, "two clauses start with this: change one");
            } else if rest
                .iter()
                .all(|it| it.is_whitespace() || matches!(it.node, Node::Literal(_)))
            {
                return self.fail(
                    first,
                    "nothing keeps whether this clause was written: add a field, such as a `Unit`",
                );
            }
            keywords.push(keyword);
            let elements =
                self.sequence(clause, if let [only] = rest { Some(only) } else { None })?;
            compiled.push(quote!(&[#(#elements),*]));
        }
        self.depth -= 1;
        Ok(quote!(#Private::Element::Clauses(&[#(#compiled),*])))
    }

    /// Checks that the text holds the whole op, and returns the rules for the types that it omits.
    fn check_complete(&self, rules: &[Rule]) -> Result<Vec<Rule>> {
        let fields = self.op.fields.iter().enumerate();
        for (position, field) in fields.clone() {
            if !matches!(field.kind, Kind::Result | Kind::Property)
                && !self.is_shown(position, Aspect::Itself)
            {
                let noun = field.kind.noun();
                let name = field.name();
                return fail(
                    &field.ident,
                    format!("the format leaves out this {noun}: add `${name}` to it"),
                );
            }
        }
        let mut known: Vec<_> = fields
            .clone()
            .map(|(at, it)| !it.kind.is_value() || self.is_shown(at, Aspect::Types))
            .collect();
        let inference = infer(self.op, rules, &mut known);
        let Some((_, field)) = fields.into_iter().find(|&(position, _)| !known[position]) else {
            return Ok(inference);
        };
        let noun = field.kind.noun();
        let name = field.name();
        let is_uncounted = field.kind == Kind::Result && field.arity != Arity::One;
        let other = if is_uncounted {
            "pair it with a list by `#[ty(= list)]`"
        } else {
            "say what it is with `#[ty(= ...)]`"
        };
        fail(
            &field.ident,
            format!(
                "the parser cannot know the type of this {noun}: add `type(${name})` to the format, or {other}"
            ),
        )
    }

    /// A bit for each property that the text shows.
    fn shown_properties(&self) -> Result<u64> {
        let op = self.op;
        let fields = op.fields.iter().enumerate();
        let shown = fields.filter(|&(at, field)| {
            field.kind == Kind::Property && self.is_shown(at, Aspect::Itself)
        });
        shown.map(|(_, field)| field.index).try_fold(0, |bits, index| {
            match 1u64.checked_shl(index as u32) {
                Some(bit) => Ok(bits | bit),
                None => fail(
                    &op.name,
                    "a format can show only the first 64 properties: use `custom_syntax`",
                ),
            }
        })
    }
}
