//! Reading the arguments of `#[op(...)]`.

use proc_macro2::Ident;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, LitStr, Path, Result, Token};

use crate::support::{check_qualified, fail, unknown};

/// The constants of `Traits`, in lower case.
const TRAITS: &[&str] = &[
    "pure",
    "terminator",
    "no_return",
    "isolated",
    "no_effects",
    "recursive_effects",
    "speculatable",
    "recursively_speculatable",
    "commutative",
    "constant",
    "symbol",
    "symbol_table",
    "no_terminator",
    "graph_regions",
    "no_region_arguments",
    "implicit_terminator",
    "elementwise",
    "kept_if_unused",
    "terminates",
    "frame_independent",
];
const SWITCHES: &[&str] =
    &["same_type", "operand_segments", "result_segments", "custom_syntax", "no_builder"];
const LISTS: &[&str] = &["parent", "implements"];
const SETTINGS: &[&str] = &["format", "default_dialect", "verify", "verify_regions", "value_names"];

pub(super) struct Options {
    pub(super) name: LitStr,
    /// Every option that is given, by its first word.
    words: Vec<Ident>,
    pub(super) parents: Vec<Path>,
    pub(super) interfaces: Vec<Path>,
    pub(super) format: Option<LitStr>,
    pub(super) default_dialect: Option<LitStr>,
    pub(super) verify: Option<Expr>,
    pub(super) verify_regions: Option<Expr>,
    pub(super) value_names: Option<Expr>,
}

impl Options {
    pub(super) fn word(&self, word: &str) -> Option<&Ident> {
        self.words.iter().find(|it| *it == word)
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.word(word).is_some()
    }

    /// The constants of `Traits` that it names.
    pub(super) fn traits(&self) -> impl Iterator<Item = Ident> {
        let named = self.words.iter().filter(|word| TRAITS.iter().any(|it| *word == it));
        named.map(|word| Ident::new(&word.to_string().to_uppercase(), word.span()))
    }

    fn read_option(&mut self, input: ParseStream<'_>) -> Result<()> {
        let word: Ident = input.parse()?;
        let text = word.to_string();
        let text = text.as_str();
        if LISTS.contains(&text) {
            if !input.peek(syn::token::Paren) {
                return fail(word, format!("`{text}` takes a list: write `{text}(First, Second)`"));
            }
            let inside;
            syn::parenthesized!(inside in input);
            let list = if text == "parent" { &mut self.parents } else { &mut self.interfaces };
            list.extend(inside.parse_terminated(Path::parse, Token![,])?);
        } else if self.has(text) {
            return fail(word, format!("`{text}` is given twice: remove one"));
        } else if SETTINGS.contains(&text) {
            if input.parse::<Token![=]>().is_err() {
                return fail(word, format!("`{text}` takes a value: write `{text} = ...`"));
            }
            match text {
                "format" => self.format = Some(input.parse()?),
                "default_dialect" => self.default_dialect = Some(input.parse()?),
                "verify" => self.verify = Some(input.parse()?),
                "verify_regions" => self.verify_regions = Some(input.parse()?),
                _ => self.value_names = Some(input.parse()?),
            }
        } else if !TRAITS.contains(&text) && !SWITCHES.contains(&text) {
            return fail(
                word,
                unknown("option", text, [TRAITS, SWITCHES, LISTS, SETTINGS].concat()),
            );
        }
        self.words.push(word);
        Ok(())
    }
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let missing = input.error("start with the op's name: `#[op(\"dialect.name\")]`");
        let mut options = Self {
            name: input.parse().map_err(|_| missing)?,
            words: Vec::new(),
            parents: Vec::new(),
            interfaces: Vec::new(),
            format: None,
            default_dialect: None,
            verify: None,
            verify_regions: None,
            value_names: None,
        };
        check_qualified(&options.name)?;
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if !input.is_empty() {
                options.read_option(input)?;
            }
        }
        match options.word("custom_syntax") {
            Some(word) if options.format.is_some() => {
                fail(word, "an op has `format` or `custom_syntax`: remove one")
            }
            _ => Ok(options),
        }
    }
}
