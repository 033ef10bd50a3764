//! Numeric blocks: `[[#%FORMAT, NAME: == EXPRESSION]]`, in which each part is optional.

use std::collections::HashMap;

use regionir::{Diagnostic, Result};

use super::variables::{Variables, check_name, name_len};

/// Parsing recurses on parentheses.
const MAX_DEPTH: usize = 64;

/// How a number is spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Format {
    /// One of `u`, `d`, `x` and `X`, as in `printf`.
    conversion: char,
    min_digits: usize,
    /// `0x`, or nothing.
    prefix: &'static str,
}

impl Format {
    const UNSIGNED: Self = Self { conversion: 'u', min_digits: 0, prefix: "" };

    fn parse(text: &str) -> Option<Self> {
        let rest = text.trim().strip_prefix('%')?;
        let (prefix, rest) = rest.strip_prefix('#').map_or(("", rest), |rest| ("0x", rest));
        let conversions = if prefix.is_empty() { "udxX" } else { "xX" };
        let conversion = rest.chars().last().filter(|&last| conversions.contains(last))?;
        let min_digits = match &rest[..rest.len() - 1] {
            "" => 0,
            precision => precision.strip_prefix('.')?.parse::<u8>().ok()?.into(),
        };
        Some(Self { conversion, min_digits, prefix })
    }

    /// A regex for any number in this format.
    pub(super) fn regex(self) -> String {
        let Self { conversion, min_digits, prefix } = self;
        let sign = if conversion == 'd' { "-?" } else { "" };
        let letters = match conversion {
            'x' => "a-f",
            'X' => "A-F",
            _ => "",
        };
        let digit = format!("[0-9{letters}]");
        if min_digits == 0 {
            return format!("{sign}{prefix}{digit}+");
        }
        format!("{sign}{prefix}([1-9{letters}]{digit}*)?{digit}{{{min_digits}}}")
    }

    pub(super) fn print(self, value: i128) -> Result<String> {
        let Self { conversion, min_digits, prefix } = self;
        let magnitude = value.unsigned_abs();
        match conversion {
            'd' if value < 0 => Ok(format!("-{magnitude:0min_digits$}")),
            _ if value < 0 => Err(Diagnostic::new(format_args!("{value} needs the format %d"))),
            'x' => Ok(format!("{prefix}{magnitude:0min_digits$x}")),
            'X' => Ok(format!("{prefix}{magnitude:0min_digits$X}")),
            _ => Ok(format!("{magnitude:0min_digits$}")),
        }
    }

    /// The value of `text`, which matches [`regex`](Self::regex).
    pub(super) fn read(self, text: &[u8]) -> Result<i128> {
        let radix = if matches!(self.conversion, 'x' | 'X') { 16 } else { 10 };
        let digits = String::from_utf8_lossy(&text[self.prefix.len()..]);
        i128::from_str_radix(&digits, radix)
            .map_err(|_| Diagnostic::new(format_args!("{digits} does not fit in 128 bits")))
    }
}

/// A parsed numeric block.
pub(super) struct NumericBlock {
    pub(super) format: Format,
    /// The variable that it defines.
    pub(super) name: Option<String>,
    /// Without one, the block matches any number.
    pub(super) expression: Option<Expression>,
}

impl NumericBlock {
    /// Parses what follows the `#`. `line` is the value of `@LINE`, and `formats` has the format of
    /// each variable that earlier lines define.
    pub(super) fn parse(
        text: &str,
        line: Option<u32>,
        formats: &HashMap<String, Format>,
    ) -> Result<Self> {
        let invalid = |reason: &str| {
            Diagnostic::new(format_args!("invalid numeric expression '{text}': {reason}"))
        };
        let mut rest = text;
        let mut explicit_format = None;
        if let Some((format, after)) =
            rest.split_once(',').filter(|(start, _)| !start.contains('('))
        {
            explicit_format =
                Some(Format::parse(format).ok_or_else(|| invalid("its format is unknown"))?);
            rest = after;
        }
        let mut name = None;
        if let Some((defined, after)) = rest.split_once(':') {
            check_name(defined.trim())?;
            name = Some(defined.trim().to_owned());
            rest = after;
        }

        let mut parser = Parser { rest, line, steps: Vec::new() };
        let mut expression = None;
        if parser.eat("==") || !parser.rest.is_empty() {
            parser.sum(0).map_err(invalid)?;
            if !parser.rest.is_empty() {
                return Err(invalid("expected '+' or '-'"));
            }
            expression = Some(Expression(parser.steps));
        }

        let used: Vec<_> = expression
            .iter()
            .flat_map(Expression::names)
            .flat_map(|name| formats.get(name))
            .collect();
        let implied_format = used.first().map_or(Format::UNSIGNED, |first| **first);
        if explicit_format.is_none() && used.iter().any(|&&other| other != implied_format) {
            return Err(invalid("its variables differ in format, so it must name one"));
        }
        Ok(Self { format: explicit_format.unwrap_or(implied_format), name, expression })
    }
}

/// The steps of a stack machine.
pub(super) struct Expression(Vec<Step>);

enum Step {
    Literal(i128),
    Variable(String),
    Apply(Operator),
}

/// Returns `None` on an overflow or a division by zero.
type Operator = fn(i128, i128) -> Option<i128>;

impl Expression {
    /// The variables that it uses.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Variable(name) => Some(name.as_str()),
            _ => None,
        })
    }

    pub(super) fn evaluate(&self, variables: &Variables) -> Result<i128> {
        let mut stack = Vec::new();
        for step in &self.0 {
            let value = match step {
                Step::Literal(value) => *value,
                Step::Variable(name) => variables.number(name)?,
                Step::Apply(operator) => {
                    let operands = stack.split_off(stack.len() - 2);
                    operator(operands[0], operands[1]).ok_or_else(|| {
                        Diagnostic::new("a numeric expression overflows or divides by zero")
                    })?
                }
            };
            stack.push(value);
        }
        Ok(stack[0])
    }
}

struct Parser<'a> {
    rest: &'a str,
    line: Option<u32>,
    steps: Vec<Step>,
}

impl<'a> Parser<'a> {
    /// Skips spaces, and then `token` if it is next.
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let Some(rest) = self.rest.strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    fn sum(&mut self, depth: usize) -> Result<(), &'static str> {
        if depth > MAX_DEPTH {
            return Err("it nests too deeply");
        }
        self.operand(depth)?;
        loop {
            let operator: Operator = if self.eat("+") {
                i128::checked_add
            } else if self.eat("-") {
                i128::checked_sub
            } else {
                return Ok(());
            };
            self.operand(depth)?;
            self.steps.push(Step::Apply(operator));
        }
    }

    fn operand(&mut self, depth: usize) -> Result<(), &'static str> {
        if self.eat("(") {
            return self.sum_until(")", depth);
        }
        let step = if self.eat("@LINE") {
            Step::Literal(self.line.ok_or("@LINE has no value here")?.into())
        } else {
            match self.take(name_len(self.rest)) {
                "" => Step::Literal(self.literal().ok_or("expected a number or a variable")?),
                name if self.eat("(") => {
                    let operator = function(name).ok_or("a function is unknown")?;
                    self.sum_until(",", depth)?;
                    self.sum_until(")", depth)?;
                    Step::Apply(operator)
                }
                name => Step::Variable(name.to_owned()),
            }
        };
        self.steps.push(step);
        Ok(())
    }

    fn sum_until(&mut self, end: &str, depth: usize) -> Result<(), &'static str> {
        self.sum(depth + 1)?;
        if self.eat(end) { Ok(()) } else { Err("a ',' or a ')' is missing") }
    }

    fn literal(&mut self) -> Option<i128> {
        let sign = if self.eat("-") { -1 } else { 1 };
        let word = self.take(self.rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', ..] => (word, 8),
            _ => (word, 10),
        };
        Some(sign * i128::from_str_radix(digits, radix).ok()?)
    }
}

fn function(name: &str) -> Option<Operator> {
    Some(match name {
        "add" => i128::checked_add,
        "sub" => i128::checked_sub,
        "mul" => i128::checked_mul,
        "div" => i128::checked_div,
        "min" => |left, right| Some(left.min(right)),
        "max" => |left, right| Some(left.max(right)),
        _ => return None,
    })
}
