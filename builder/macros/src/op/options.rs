//! Reading the arguments of `#[op(...)]`.

use proc_macro2::Ident;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, LitStr, Path, Result, Token};

use crate::errors::{fail, likely_meant, unknown};
use crate::names::check_qualified;

// The macro's own options: bare words, `word(A, B)` and `word = value`. Any other bare word is taken
// for a trait, which the compiler looks up in `regionir-ir`.
const SWITCHES: &[&str] =
    &["same_type", "operand_segments", "result_segments", "custom_syntax", "no_builder"];
const LISTS: &[&str] = &["parent", "implements"];
const SETTINGS: &[&str] = &["format", "default_dialect", "verify", "verify_regions", "value_names"];

pub(super) struct Options {
    pub(super) name: LitStr,
    /// Every option that is given, by its first word.
    words: Vec<Ident>,
    pub(super) traits: Vec<Ident>,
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
        self.words.iter().find(|given| *given == word)
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.word(word).is_some()
    }

    fn read_option(&mut self, input: ParseStream<'_>) -> Result<()> {
        let word: Ident = input.parse()?;
        let name = word.to_string();
        if LISTS.contains(&name.as_str()) {
            self.read_list(&word, input)?;
        } else if self.has(&name) {
            return fail(word, format!("`{name}` is given twice: remove one"));
        } else if SETTINGS.contains(&name.as_str()) {
            self.read_setting(&word, input)?;
        } else if !SWITCHES.contains(&name.as_str()) {
            check_may_be_trait(&word, input)?;
            self.traits.push(word.clone());
        }
        self.words.push(word);
        Ok(())
    }

    /// Reads the `(A, B)` after `word`.
    fn read_list(&mut self, word: &Ident, input: ParseStream<'_>) -> Result<()> {
        if !input.peek(syn::token::Paren) {
            return fail(word, format!("`{word}` takes a list: write `{word}(First, Second)`"));
        }
        let inside;
        syn::parenthesized!(inside in input);
        let list = if word == "parent" { &mut self.parents } else { &mut self.interfaces };
        list.extend(inside.parse_terminated(Path::parse, Token![,])?);
        Ok(())
    }

    /// Reads the `= value` after `word`.
    fn read_setting(&mut self, word: &Ident, input: ParseStream<'_>) -> Result<()> {
        if input.parse::<Token![=]>().is_err() {
            return fail(word, format!("`{word}` takes a value: write `{word} = ...`"));
        }
        match word.to_string().as_str() {
            "format" => self.format = Some(input.parse()?),
            "default_dialect" => self.default_dialect = Some(input.parse()?),
            "verify" => self.verify = Some(input.parse()?),
            "verify_regions" => self.verify_regions = Some(input.parse()?),
            "value_names" => self.value_names = Some(input.parse()?),
            _ => unreachable!("`{word}` is not in `SETTINGS`"),
        }
        Ok(())
    }
}

/// Refuses an unknown `word` that misspells one of the macro's own options, or that has a value.
fn check_may_be_trait(word: &Ident, input: ParseStream<'_>) -> Result<()> {
    let name = word.to_string();
    let own_options = [SWITCHES, LISTS, SETTINGS].concat();
    if likely_meant(&name, &own_options).is_some() {
        return fail(word, unknown("option", &name, &own_options));
    }
    if input.peek(Token![=]) || input.peek(syn::token::Paren) {
        return fail(word, unknown("option with a value", &name, &[LISTS, SETTINGS].concat()));
    }
    Ok(())
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let missing = input.error("start with the op's name: `#[op(\"dialect.name\")]`");
        let mut options = Self {
            name: input.parse().map_err(|_| missing)?,
            words: Vec::new(),
            traits: Vec::new(),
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
