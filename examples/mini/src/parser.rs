//! Tokens to IR, in one pass.
//!
//! ```text
//! file       = ("fn" name "(" names ")" block)*
//! block      = "{" statement* expression? "}"        its value is the expression, or else 0
//! statement  = "let"? name "=" expression ";" | "while" expression block | if | expression ";"
//! expression = operand (operator operand)*
//! operand    = number | name | name "(" expressions ")" | "(" expression ")" | "-" operand | if
//! if         = "if" expression block ("else" (block | if))?
//! ```

use std::collections::HashMap;

use regionir::dialects::func;
use regionir::prelude::*;

use crate::dialect::{
    BinaryOp, ConstOp, ContinueOp, GetOp, IfOp, LetOp, NumType, Operator, SetOp, WhileOp, YieldOp,
};
use crate::lexer::{Token, tokens};

/// The binary operators, from the lowest precedence to the highest.
const OPERATORS: [&[&str]; 3] =
    [&["==", "!=", "<", ">", "<=", ">="], &["+", "-"], &["*", "/", "%"]];
const MAX_NESTING: usize = 100;

/// Builds a module from `source`. The verifier checks the calls, and its errors point into
/// `source` too, as each op has the location of its token.
pub(crate) fn parse(ir: &mut Ir, file: &str, source: &str) -> Result<ModuleOp> {
    let tokens = tokens(ir, file, source);
    let mut parser = Parser { tokens: &tokens, scopes: Vec::new(), nesting: 0 };
    let b = &mut OpBuilder::new(ir);
    let module = b.create::<ModuleOp>(tokens[0].loc, ());
    b.set_insertion_point_to_end(module.body(b));
    let ty = b.function_type(&[NumType.to_type(b)], &[]);
    let print = b.create::<func::FuncOp>(b.unknown_loc(), ("print", ty));
    b.set_visibility(print, Visibility::Private);
    while !parser.peek().text.is_empty() {
        parser.function(b)?;
    }
    module.verify(b)?;
    Ok(module)
}

struct Parser<'a> {
    /// The tokens that are left. The last, for the end of the file, is never consumed.
    tokens: &'a [Token<'a>],
    /// The variables of each enclosing block, the innermost last.
    scopes: Vec<HashMap<&'a str, Value>>,
    nesting: usize,
}

fn error(ir: &Ir, token: Token<'_>, message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(message).at(ir, token.loc)
}

fn constant(b: &mut OpBuilder<'_>, loc: Loc, value: i64) -> Value {
    b.create::<ConstOp>(loc, value).result(b)
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[0]
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        if self.tokens.len() > 1 {
            self.tokens = &self.tokens[1..];
        }
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expect(&mut self, ir: &Ir, text: &str) -> Result<Token<'a>> {
        let token = self.advance();
        if token.text == text {
            Ok(token)
        } else {
            Err(error(ir, token, format!("expected '{text}'")))
        }
    }

    fn name(&mut self, ir: &Ir) -> Result<Token<'a>> {
        let token = self.advance();
        if token.is_name() { Ok(token) } else { Err(error(ir, token, "expected a name")) }
    }

    /// Items with commas between them, up to a closing parenthesis.
    fn list<T>(
        &mut self,
        b: &mut OpBuilder<'_>,
        item: fn(&mut Self, &mut OpBuilder<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(")") {
            if !items.is_empty() {
                self.expect(b, ",")?;
            }
            items.push(item(self, b)?);
        }
        Ok(items)
    }

    fn declare(&mut self, b: &mut OpBuilder<'_>, name: Token<'a>, value: Value) {
        let variable = b.create::<LetOp>(name.loc, value).variable(b);
        self.scopes.last_mut().expect("a function is open").insert(name.text, variable);
    }

    fn variable(&self, ir: &Ir, name: Token<'_>) -> Result<Value> {
        let found = self.scopes.iter().rev().find_map(|scope| scope.get(name.text).copied());
        found.ok_or_else(|| error(ir, name, format!("there is no variable '{}'", name.text)))
    }

    fn function(&mut self, b: &mut OpBuilder<'_>) -> Result<()> {
        self.expect(b, "fn")?;
        let name = self.name(b)?;
        self.expect(b, "(")?;
        let parameters = self.list(b, |parser, b| parser.name(b))?;
        let num = NumType.to_type(b);
        let inputs = vec![num; parameters.len()];
        let ty = b.function_type(&inputs, &[num]);
        let function = b.create::<func::FuncOp>(name.loc, (name.text, ty));
        if name.text != "main" {
            b.set_visibility(function, Visibility::Private);
        }
        b.build_block(function.body(b), name.loc, &inputs, |b, arguments| {
            self.scopes = vec![HashMap::new()];
            for (&parameter, &argument) in parameters.iter().zip(arguments) {
                self.declare(b, parameter, argument);
            }
            let result = self.block(b)?;
            b.create::<func::ReturnOp>(name.loc, [result]);
            Ok(())
        })
    }

    /// Runs `parse` one nesting level deeper. The depth is limited, so no input overflows the
    /// stack.
    fn nested(
        &mut self,
        b: &mut OpBuilder<'_>,
        parse: fn(&mut Self, &mut OpBuilder<'_>) -> Result<Value>,
    ) -> Result<Value> {
        if self.nesting == MAX_NESTING {
            return Err(error(b, self.peek(), "the code is nested too deeply"));
        }
        self.nesting += 1;
        let value = parse(self, b);
        self.nesting -= 1;
        value
    }

    fn block(&mut self, b: &mut OpBuilder<'_>) -> Result<Value> {
        let open = self.expect(b, "{")?;
        self.scopes.push(HashMap::new());
        let mut value = None;
        while !self.eat("}") {
            value = self.statement(b)?;
        }
        self.scopes.pop();
        Ok(value.unwrap_or_else(|| constant(b, open.loc, 0)))
    }

    /// Returns the statement's value, or `None` if the statement ends in a semicolon.
    fn statement(&mut self, b: &mut OpBuilder<'_>) -> Result<Option<Value>> {
        let is_assignment = self.tokens.get(1).is_some_and(|next| next.text == "=");
        if self.eat("let") {
            let name = self.name(b)?;
            self.expect(b, "=")?;
            let value = self.expression(b)?;
            self.declare(b, name, value);
        } else if is_assignment {
            let name = self.name(b)?;
            let equals = self.advance();
            let variable = self.variable(b, name)?;
            let value = self.expression(b)?;
            b.create::<SetOp>(equals.loc, (variable, value));
        } else if self.peek().text == "while" {
            return self.nested(b, Self::while_loop).map(Some);
        } else if self.peek().text == "if" {
            let value = self.nested(b, Self::if_else)?;
            return Ok(if self.eat(";") { None } else { Some(value) });
        } else {
            let value = self.expression(b)?;
            if self.peek().text == "}" {
                return Ok(Some(value));
            }
        }
        self.expect(b, ";")?;
        Ok(None)
    }

    fn while_loop(&mut self, b: &mut OpBuilder<'_>) -> Result<Value> {
        let loc = self.advance().loc;
        let op = b.create::<WhileOp>(loc, ());
        b.build_block(op.test(b), loc, &[], |b, _| -> Result<_> {
            let condition = self.expression(b)?;
            Ok(b.create::<ContinueOp>(loc, (condition, [])))
        })?;
        b.build_block(op.body(b), loc, &[], |b, _| -> Result<_> {
            self.block(b)?;
            Ok(b.create::<YieldOp>(loc, ()))
        })?;
        Ok(constant(b, loc, 0))
    }

    fn if_else(&mut self, b: &mut OpBuilder<'_>) -> Result<Value> {
        let loc = self.advance().loc;
        let condition = self.expression(b)?;
        let op = b.create::<IfOp>(loc, ([NumType.to_type(b)], condition));
        b.build_block(op.then_region(b), loc, &[], |b, _| -> Result<_> {
            let value = self.block(b)?;
            Ok(b.create::<YieldOp>(loc, [value]))
        })?;
        b.build_block(op.else_region(b), loc, &[], |b, _| -> Result<_> {
            let value = if !self.eat("else") {
                constant(b, loc, 0)
            } else if self.peek().text == "if" {
                self.nested(b, Self::if_else)?
            } else {
                self.block(b)?
            };
            Ok(b.create::<YieldOp>(loc, [value]))
        })?;
        Ok(op.result_at(b, 0))
    }

    fn expression(&mut self, b: &mut OpBuilder<'_>) -> Result<Value> {
        self.binary_expression(b, 0)
    }

    /// Reads operands with operators of this precedence `level`, or a higher one, between them.
    fn binary_expression(&mut self, b: &mut OpBuilder<'_>, level: usize) -> Result<Value> {
        let Some(operators) = OPERATORS.get(level) else { return self.nested(b, Self::operand) };
        let mut lhs = self.binary_expression(b, level + 1)?;
        while operators.contains(&self.peek().text) {
            let operator = self.advance();
            let rhs = self.binary_expression(b, level + 1)?;
            lhs = binary(b, operator.loc, operator.text, lhs, rhs);
        }
        Ok(lhs)
    }

    fn operand(&mut self, b: &mut OpBuilder<'_>) -> Result<Value> {
        if self.peek().text == "if" {
            return self.if_else(b);
        }
        let token = self.advance();
        if token.text == "(" {
            let value = self.expression(b)?;
            self.expect(b, ")")?;
            Ok(value)
        } else if token.text == "-" {
            let zero = constant(b, token.loc, 0);
            let value = self.nested(b, Self::operand)?;
            Ok(binary(b, token.loc, "-", zero, value))
        } else if token.text.starts_with(|first: char| first.is_ascii_digit()) {
            let number =
                token.text.parse().map_err(|_| error(b, token, "expected a 64-bit number"))?;
            Ok(constant(b, token.loc, number))
        } else if !token.is_name() {
            Err(error(b, token, "expected an expression"))
        } else if self.eat("(") {
            let arguments = self.list(b, Self::expression)?;
            let results = if token.text == "print" { vec![] } else { vec![NumType.to_type(b)] };
            let call = b.create::<func::CallOp>(token.loc, (results, token.text, arguments));
            Ok(call.results(b).get(0).unwrap_or_else(|| constant(b, token.loc, 0)))
        } else {
            let variable = self.variable(b, token)?;
            Ok(b.create::<GetOp>(token.loc, variable).result(b))
        }
    }
}

/// Builds an operator of the language from the dialect's smaller set of operators.
fn binary(b: &mut OpBuilder<'_>, loc: Loc, operator: &str, lhs: Value, rhs: Value) -> Value {
    let mut negation_of =
        |opposite| (Operator::Equal, binary(b, loc, opposite, lhs, rhs), constant(b, loc, 0));
    let parts = match operator {
        "+" => (Operator::Add, lhs, rhs),
        "-" => (Operator::Sub, lhs, rhs),
        "*" => (Operator::Mul, lhs, rhs),
        "/" => (Operator::Div, lhs, rhs),
        "==" => (Operator::Equal, lhs, rhs),
        "<" => (Operator::Less, lhs, rhs),
        ">" => (Operator::Less, rhs, lhs),
        "!=" => negation_of("=="),
        "<=" => negation_of(">"),
        ">=" => negation_of("<"),
        // The remainder, `%`.
        _ => {
            let quotient = binary(b, loc, "/", lhs, rhs);
            (Operator::Sub, lhs, binary(b, loc, "*", quotient, rhs))
        }
    };
    b.create::<BinaryOp>(loc, parts).result(b)
}
