//! Small jobs that all the macros have.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, Error, GenericArgument, LitStr, PathArguments, Result, Type};

/// The module that expansions name everything through. It stands for itself in `quote!`.
#[derive(Clone, Copy)]
pub(crate) struct Private;

impl ToTokens for Private {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(quote!(::regionir::__private));
    }
}

/// Points errors at `span`, but sees the expansion's own variables, even if `span` is from a `macro_rules!`.
pub(crate) fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

pub(crate) fn fail<T>(at: impl ToTokens, message: impl std::fmt::Display) -> Result<T> {
    Err(Error::new_spanned(at, message))
}

/// The last name in the path of `ty`.
pub(crate) fn type_name(ty: &Type) -> Option<String> {
    last_segment(ty).map(|segment| segment.ident.to_string())
}

fn last_segment(ty: &Type) -> Option<&syn::PathSegment> {
    match ty {
        Type::Path(path) => path.path.segments.last(),
        // What a `macro_rules!` passes on is wrapped.
        Type::Group(group) => last_segment(&group.elem),
        _ => None,
    }
}

/// The `T` of `wrapper<T>`.
pub(crate) fn unwrap_type<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let segment = last_segment(ty).filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    if let GenericArgument::Type(inner) = arguments.args.first()? { Some(inner) } else { None }
}

pub(crate) fn snake_case(name: &str) -> String {
    let (letters, mut snake): (Vec<char>, _) = (name.chars().collect(), String::new());
    for (index, letter) in letters.iter().enumerate() {
        let ends_acronym = || letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && index > 0 && letters[index - 1] != '_' {
            snake.extend((!letters[index - 1].is_uppercase() || ends_acronym()).then_some('_'));
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// The functions `parse_name` and `print_name` of `custom<Name>`.
pub(crate) fn custom_functions(name: &str, span: Span) -> (Ident, Ident) {
    let name = snake_case(name);
    (format_ident!("parse_{name}", span = span), format_ident!("print_{name}", span = span))
}

/// `a, b or c`, with each between `quote`s.
pub(crate) fn alternatives(
    words: impl IntoIterator<Item = impl AsRef<str>>,
    quote: char,
) -> String {
    let words: Vec<_> =
        words.into_iter().map(|word| format!("{quote}{}{quote}", word.as_ref())).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// Says that `word` is no `noun`, and what to write instead.
pub(crate) fn unknown(
    noun: &str,
    word: &str,
    known: impl IntoIterator<Item = impl AsRef<str>>,
) -> String {
    let known: Vec<String> = known.into_iter().map(|it| it.as_ref().into()).collect();
    let nearest = known.iter().map(|it| (strsim::levenshtein(word, it), it)).min_by_key(|it| it.0);
    match nearest {
        Some((distance, near)) if distance * 3 <= word.len() => {
            format!("there is no {noun} `{word}`: did you mean `{near}`?")
        }
        Some(_) => format!("there is no {noun} `{word}`: use {}", alternatives(&known, '`')),
        None => format!("there is no {noun} `{word}`: declare it, or remove this"),
    }
}

/// Checks that `name` is a dialect's name, a dot, and a name within the dialect.
pub(crate) fn check_qualified(name: &LitStr) -> Result<()> {
    let text = name.value();
    if !text.split_once('.').is_some_and(|(dialect, rest)| !dialect.is_empty() && !rest.is_empty())
    {
        return fail(
            name,
            format!("a name starts with its dialect: write \"dialect.{}\"", text.trim_matches('.')),
        );
    }
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
    if is_plain {
        Ok(())
    } else {
        fail(name, "a name starts with a letter: use only letters, digits, `_`, `$` and `.`")
    }
}

/// The first paragraph of a doc comment. It is an expression, as a macro may have written the lines.
pub(crate) fn summary(attributes: &[Attribute]) -> TokenStream {
    let docs = attributes
        .iter()
        .filter(|it| it.path().is_ident("doc"))
        .filter_map(|it| it.meta.require_name_value().ok());
    let mut parts = Vec::new();
    for doc in docs {
        let part = match syn::parse2::<LitStr>(doc.value.to_token_stream()).map(|line| line.value())
        {
            Ok(line) if line.trim().is_empty() => break,
            Ok(line) => line.trim().to_token_stream(),
            Err(_) => doc.value.to_token_stream(),
        };
        parts.push(if parts.is_empty() { part } else { quote!(" ", #part) });
    }
    quote!(::core::concat!(#(#parts),*))
}
