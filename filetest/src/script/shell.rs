//! The shell syntax of a `RUN` line: words, quotes, pipes, redirections and `&&`.

use std::path::Path;
use std::str::Chars;

use regionir::{Diagnostic, Result};

/// Commands, of which each reads what the previous one writes.
pub(crate) type Pipeline = Vec<Invocation>;

/// A command with its arguments and redirections.
pub(crate) struct Invocation {
    /// There is at least one.
    pub(crate) words: Vec<String>,
    pub(crate) input_file: Option<String>,
    pub(crate) stdout: Sink,
    pub(crate) stderr: Sink,
}

/// Where a command's output goes.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Sink {
    /// To the next command.
    Pipe,
    /// To the message of a test that fails.
    Log,
    File {
        path: String,
        appends: bool,
    },
}

/// What `%s` and `%t` stand for.
pub(crate) struct Paths {
    pub(crate) source: String,
    pub(crate) temporary: String,
}

/// Each comes before those that it starts with.
const OPERATORS: [&str; 14] =
    ["2>&1", "1>&2", ">&2", "2>>", "2>", "1>", "&>", ">>", ">", "<", "&&", "||", "|", ";"];

enum Token {
    Word(String),
    Operator(&'static str),
}

/// The pipelines of `text`, which `&&` separates.
pub(super) fn parse(text: &str, paths: &Paths) -> Result<Vec<Pipeline>> {
    let tokens = tokenize(text, paths)?;
    let pipelines = tokens.split(|token| matches!(token, Token::Operator("&&")));
    pipelines
        .map(|tokens| {
            tokens.split(|token| matches!(token, Token::Operator("|"))).map(invocation).collect()
        })
        .collect()
}

fn invocation(tokens: &[Token]) -> Result<Invocation> {
    let mut invocation =
        Invocation { words: Vec::new(), input_file: None, stdout: Sink::Pipe, stderr: Sink::Log };
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        let operator = match token {
            Token::Word(word) => {
                invocation.words.push(word.clone());
                continue;
            }
            Token::Operator(operator) => *operator,
        };
        let mut path = || match tokens.next() {
            Some(Token::Word(path)) => Ok(path.clone()),
            _ => Err(Diagnostic::new(format_args!("'{operator}' needs a file"))),
        };
        let appends = operator.ends_with(">>");
        match operator {
            "2>&1" => invocation.stderr = invocation.stdout.clone(),
            "1>&2" | ">&2" => invocation.stdout = invocation.stderr.clone(),
            "<" => invocation.input_file = Some(path()?),
            ">" | "1>" | ">>" => invocation.stdout = Sink::File { path: path()?, appends },
            "2>" | "2>>" => invocation.stderr = Sink::File { path: path()?, appends },
            "&>" => {
                invocation.stdout = Sink::File { path: path()?, appends };
                invocation.stderr = invocation.stdout.clone();
            }
            _ => return Err(unsupported(operator)),
        }
    }
    if invocation.words.is_empty() {
        return Err(Diagnostic::new("a command is missing"));
    }
    Ok(invocation)
}

fn unsupported(syntax: &str) -> Diagnostic {
    Diagnostic::new(format_args!("'{syntax}' is not supported in a RUN line"))
}

fn tokenize(text: &str, paths: &Paths) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if let Some(operator) = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)) {
            tokens.push(Token::Operator(operator));
            rest = &rest[operator.len()..];
        } else if rest.starts_with('&') {
            return Err(unsupported("&"));
        } else {
            let mut characters = rest.chars();
            // Substituting within a word keeps a path with spaces in one piece.
            tokens.push(Token::Word(substitute(&word(&mut characters)?, paths)?));
            rest = characters.as_str();
        }
        rest = rest.trim_start();
    }
    Ok(tokens)
}

/// Reads one word, and removes its quotes.
fn word(characters: &mut Chars<'_>) -> Result<String> {
    let ends_word = |next: char| next.is_whitespace() || "|&;<>".contains(next);
    let mut word = String::new();
    let mut quote = None;
    while quote.is_some() || !characters.as_str().starts_with(ends_word) {
        let Some(character) = characters.next() else { break };
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (None, '\\') => word.extend(characters.next()),
            (None, '`') => return Err(unsupported("`")),
            (None, '$') if characters.as_str().starts_with('(') => return Err(unsupported("$(")),
            (Some('"'), '\\') if characters.as_str().starts_with(['"', '\\']) => {
                word.extend(characters.next());
            }
            (Some(open), _) if character == open => quote = None,
            _ => word.push(character),
        }
    }
    match quote {
        Some(open) => Err(Diagnostic::new(format_args!("a {open} is not closed"))),
        None => Ok(word),
    }
}

/// Replaces `%s`, `%S`, `%p`, `%t` and `%%`. Any other `%` stays, since values are spelled with it.
fn substitute(word: &str, paths: &Paths) -> Result<String> {
    let mut substituted = String::new();
    let mut rest = word;
    while let Some((before, after)) = rest.split_once('%') {
        substituted += before;
        let mut characters = after.chars();
        match characters.next() {
            Some('s') => substituted += &paths.source,
            Some('t') => substituted += &paths.temporary,
            Some('S' | 'p') => {
                let folder = Path::new(&paths.source).parent().and_then(Path::to_str);
                // The parent of a bare file name is empty.
                substituted += folder.filter(|folder| !folder.is_empty()).unwrap_or(".");
            }
            Some('%') => substituted.push('%'),
            Some('{' | '(' | '/' | 'T') => {
                return Err(Diagnostic::new(format_args!(
                    "the substitution in '{word}' is not defined"
                )));
            }
            other => substituted.extend(['%'].into_iter().chain(other)),
        }
        rest = characters.as_str();
    }
    Ok(substituted + rest)
}
