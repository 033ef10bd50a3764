//! Tokens to IR, without a syntax tree.
//!
//! ```text
//! file       = ("fn" name "(" parameters ")" ("->" type)? block)*
//! parameter  = name (":" type)?                      a type that is left out is `num`
//! type       = "num" | "[" "num" "]" | "(" types ")"
//! block      = "{" statement* expression? "}"        its value is the expression, or else 0
//! statement  = "let"? name "=" expression ";" | operand "[" expression "]" "=" expression ";"
//!            | "while" expression block | if | exit ";" | expression ";"
//! exit       = "return" expression? | "break" | "continue"
//! expression = operand (operator operand)*
//! operand    = "-" operand | if | atom ("." number | "." "len" | "[" expression "]")*
//! atom       = number | name | name "(" expressions ")" | "(" expressions ")"
//!            | "[" expression ";" expression "]"
//! if         = "if" expression block ("else" (block | if))?
//! ```

use std::collections::HashMap;

use regionir::dialects::{cf, func};
use regionir::prelude::*;

use crate::dialect::{
    ArrayOp, ArrayType, BinaryOp, ConstOp, ContinueOp, FieldOp, GetOp, IfOp, LenOp, LetOp, NumType,
    Operator, ReadOp, SetOp, TupleOp, WhileOp, WriteOp, YieldOp, fields_of,
};
use crate::exits::{self, LoopTargets};
use crate::lexer::{Token, tokens};

/// The binary operators, from the lowest precedence to the highest.
const OPERATORS: [&[&str]; 3] =
    [&["==", "!=", "<", ">", "<=", ">="], &["+", "-"], &["*", "/", "%"]];
const MAX_NESTING: usize = 100;
/// Without a limit, each `let t = (t, t);` would double the size of the lowered code.
const MAX_FIELDS: usize = 100;

/// Builds a module from `source`. The verifier checks the types, and its errors point into
/// `source` too, as each op has the location of its token.
pub(crate) fn parse(ir: &mut Ir, file: &str, source: &str) -> Result<ModuleOp> {
    let tokens = tokens(ir, file, source);
    let mut parser = Parser { tokens: &tokens, ..Parser::default() };
    let b = &mut OpBuilder::new(ir);
    let module = b.create::<ModuleOp>(tokens[0].loc, ());
    b.set_insertion_point_to_end(module.body(b));
    let ty = b.function_type(&[NumType.to_type(b)], &[]);
    let print = b.create::<func::FuncOp>(b.unknown_loc(), ("print", ty));
    b.set_visibility(print, Visibility::Private);

    // The signatures come first, since a call needs the result type of a later function.
    let mut signatures = Vec::new();
    while !parser.peek().text.is_empty() {
        signatures.push(parser.signature(b)?);
        while !parser.is_between_functions() {
            parser.advance();
        }
    }
    for signature in signatures {
        parser.body(b, signature)?;
    }
    module.verify(b)?;

    let Some(main) = parser.functions.get("main") else {
        return Err(error(b, tokens[0], "there is no function 'main'"));
    };
    if main.function_type(b) != b.function_type(&[], &[NumType.to_type(b)]) {
        return Err(
            Diagnostic::new("'main' must take nothing and return a number").at(b, main.loc(b))
        );
    }
    Ok(module)
}

#[derive(Default)]
struct Parser<'a> {
    /// The tokens that are left. The last, for the end of the file, is never consumed.
    tokens: &'a [Token<'a>],
    functions: HashMap<&'a str, func::FuncOp>,
    /// The variables of each enclosing block, the innermost last.
    scopes: Vec<HashMap<&'a str, Value>>,
    /// The enclosing loops, the innermost last.
    loops: Vec<LoopTargets>,
    nesting: usize,
}

/// A function whose body has not been read yet.
struct Signature<'a> {
    function: func::FuncOp,
    parameters: Vec<Token<'a>>,
    /// The tokens from the start of the body on.
    body: &'a [Token<'a>],
}

fn error(ir: &Ir, token: Token<'_>, message: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(message).at(ir, token.loc)
}

fn constant(b: &mut OpBuilder<'_>, loc: Loc, value: i64) -> Value {
    b.create::<ConstOp>(loc, value).result(b)
}

/// The type of a tuple that starts at `open`, if it is not too small or too large.
fn tuple_type(ir: &Ir, open: Token<'_>, fields: &[Type]) -> Result<Type> {
    fn count(ir: &Ir, fields: &[Type]) -> usize {
        fields.iter().map(|&field| 1 + count(ir, fields_of(ir, field))).sum()
    }
    if fields.len() < 2 || count(ir, fields) > MAX_FIELDS {
        let message = format!("a tuple must have 2 to {MAX_FIELDS} fields, counting nested ones");
        return Err(error(ir, open, message));
    }
    Ok(ir.tuple_type(fields))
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

    fn find_variable(&self, name: &str) -> Option<Value> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name).copied())
    }

    fn variable(&self, ir: &Ir, name: Token<'_>) -> Result<Value> {
        let found = self.find_variable(name.text);
        found.ok_or_else(|| error(ir, name, format!("there is no variable '{}'", name.text)))
    }

    fn is_between_functions(&self) -> bool {
        matches!(self.peek().text, "fn" | "")
    }

    fn signature(&mut self, b: &mut OpBuilder<'_>) -> Result<Signature<'a>> {
        self.expect(b, "fn")?;
        let name = self.name(b)?;
        if name.text == "print" {
            return Err(error(b, name, "the function 'print' is built in"));
        }
        self.expect(b, "(")?;
        let typed = self.list(b, |parser, b| Ok((parser.name(b)?, parser.type_after(b, ":")?)))?;
        let (parameters, inputs): (Vec<_>, Vec<_>) = typed.into_iter().unzip();
        let result = self.type_after(b, "->")?;
        let ty = b.function_type(&inputs, &[result]);
        let function = b.create::<func::FuncOp>(name.loc, (name.text, ty));
        if name.text != "main" {
            b.set_visibility(function, Visibility::Private);
        }
        self.functions.insert(name.text, function);
        Ok(Signature { function, parameters, body: self.tokens })
    }

    /// Reads `marker` and a type. Without them, the type is `num`.
    fn type_after(&mut self, b: &mut OpBuilder<'_>, marker: &str) -> Result<Type> {
        if self.eat(marker) { self.ty(b) } else { Ok(NumType.to_type(b)) }
    }

    fn ty(&mut self, b: &mut OpBuilder<'_>) -> Result<Type> {
        let token = self.advance();
        match token.text {
            "num" => Ok(NumType.to_type(b)),
            "[" => {
                self.expect(b, "num")?;
                self.expect(b, "]")?;
                Ok(ArrayType.to_type(b))
            }
            "(" => {
                let fields = self.list(b, |parser, b| parser.nested(b, Self::ty))?;
                tuple_type(b, token, &fields)
            }
            _ => Err(error(b, token, "expected a type")),
        }
    }

    fn body(&mut self, b: &mut OpBuilder<'_>, signature: Signature<'a>) -> Result<()> {
        let Signature { function, parameters, body } = signature;
        self.tokens = body;
        let loc = function.loc(b);
        let inputs = function.signature(b).0.to_vec();
        b.build_block(function.body(b), loc, &inputs, |b, arguments| -> Result<()> {
            self.scopes = vec![HashMap::new()];
            for (&parameter, &argument) in parameters.iter().zip(arguments) {
                self.declare(b, parameter, argument);
            }
            let result = self.block(b)?;
            if !exits::end_if_unreachable(b, loc) {
                b.create::<func::ReturnOp>(loc, [result]);
            }
            Ok(())
        })?;
        if self.is_between_functions() {
            Ok(())
        } else {
            Err(error(b, self.peek(), "expected 'fn'"))
        }
    }

    /// Runs `parse` one nesting level deeper. The depth is limited, so no input overflows the
    /// stack.
    fn nested<T>(
        &mut self,
        b: &mut OpBuilder<'_>,
        parse: fn(&mut Self, &mut OpBuilder<'_>) -> Result<T>,
    ) -> Result<T> {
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
        } else if self.is_at_exit() {
            self.exit(b)?;
            if self.peek().text == "}" {
                return Ok(None);
            }
        } else {
            let value = self.expression(b)?;
            if self.peek().text == "}" {
                return Ok(Some(value));
            }
            if let Some(read) = value.defined_by::<ReadOp>(b)
                && self.eat("=")
            {
                // What looked like a read of `a[i]` is the target of an assignment.
                let value = self.expression(b)?;
                b.create::<WriteOp>(read.loc(b), (read.array(b), read.index(b), value));
                b.erase_op(read);
            }
        }
        self.expect(b, ";")?;
        Ok(None)
    }

    /// These words are not reserved: a variable or a function of the same name hides one.
    fn is_at_exit(&self) -> bool {
        let word = self.peek().text;
        matches!(word, "return" | "break" | "continue")
            && self.find_variable(word).is_none()
            && !self.functions.contains_key(word)
    }

    fn exit(&mut self, b: &mut OpBuilder<'_>) -> Result<()> {
        let word = self.advance();
        if word.text == "return" {
            let has_value = !matches!(self.peek().text, ";" | "}");
            let value = if has_value { self.expression(b)? } else { constant(b, word.loc, 0) };
            b.create::<func::ReturnOp>(word.loc, [value]);
        } else {
            let Some(targets) = self.loops.last() else {
                return Err(error(b, word, format!("'{}' is outside of a loop", word.text)));
            };
            let target = if word.text == "break" { targets.after } else { targets.test };
            b.create::<cf::BranchOp>(word.loc, ([], target));
        }
        exits::start_unreachable_block(b, word.loc);
        Ok(())
    }

    fn while_loop(&mut self, b: &mut OpBuilder<'_>) -> Result<Value> {
        let loc = self.advance().loc;
        let op = b.create::<WhileOp>(loc, ());
        let after = b.create_block(loc, &[]);
        b.build_block(op.test(b), loc, &[], |b, _| -> Result<_> {
            self.loops.push(LoopTargets { test: exits::current_block(b), after });
            let condition = self.expression(b)?;
            Ok(b.create::<ContinueOp>(loc, (condition, [])))
        })?;
        b.build_block(op.body(b), loc, &[], |b, _| -> Result<_> {
            self.block(b)?;
            Ok(b.create::<YieldOp>(loc, ()))
        })?;
        let targets = self.loops.pop().expect("the loop is open");
        exits::finish_while(b, op, targets);
        Ok(constant(b, loc, 0))
    }

    fn if_else(&mut self, b: &mut OpBuilder<'_>) -> Result<Value> {
        let loc = self.advance().loc;
        let condition = self.expression(b)?;
        let op = b.create::<IfOp>(loc, ([], condition));
        let then_type = b.build_block(op.then_region(b), loc, &[], |b, _| -> Result<_> {
            let value = self.block(b)?;
            Ok(yield_value(b, loc, value))
        })?;
        let else_type = b.build_block(op.else_region(b), loc, &[], |b, _| -> Result<_> {
            let value = if !self.eat("else") {
                constant(b, loc, 0)
            } else if self.peek().text == "if" {
                self.nested(b, Self::if_else)?
            } else {
                self.block(b)?
            };
            Ok(yield_value(b, loc, value))
        })?;
        let ty = then_type.or(else_type).unwrap_or(NumType.to_type(b));
        b.add_result(op, ty);
        Ok(exits::finish_if(b, op))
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
        if self.peek().text == "-" {
            let loc = self.advance().loc;
            let zero = constant(b, loc, 0);
            let value = self.nested(b, Self::operand)?;
            return Ok(binary(b, loc, "-", zero, value));
        }
        let mut value = self.atom(b)?;
        while matches!(self.peek().text, "." | "[") {
            value = self.part_of(b, value)?;
        }
        Ok(value)
    }

    /// Reads what follows `whole` in `whole[index]`, `whole.len` or `whole.0`.
    fn part_of(&mut self, b: &mut OpBuilder<'_>, whole: Value) -> Result<Value> {
        let Token { text, loc } = self.advance();
        if text == "[" {
            let index = self.expression(b)?;
            self.expect(b, "]")?;
            Ok(b.create::<ReadOp>(loc, (whole, index)).result(b))
        } else if self.eat("len") {
            Ok(b.create::<LenOp>(loc, whole).result(b))
        } else {
            let field = self.advance();
            let Ok(index) = field.text.parse::<u32>() else {
                return Err(error(b, field, "expected 'len' or the number of a field"));
            };
            Ok(b.try_create::<FieldOp>(loc, (whole, index as usize))?.result(b))
        }
    }

    fn atom(&mut self, b: &mut OpBuilder<'_>) -> Result<Value> {
        let token = self.advance();
        if token.text == "(" {
            let fields = self.list(b, Self::expression)?;
            if let [parenthesized] = fields[..] {
                return Ok(parenthesized);
            }
            let types: Vec<_> = fields.iter().map(|field| field.ty(b)).collect();
            tuple_type(b, token, &types)?;
            Ok(b.create::<TupleOp>(token.loc, fields).result(b))
        } else if token.text == "[" {
            let element = self.expression(b)?;
            self.expect(b, ";")?;
            let length = self.expression(b)?;
            self.expect(b, "]")?;
            Ok(b.create::<ArrayOp>(token.loc, (element, length)).result(b))
        } else if token.text.starts_with(|first: char| first.is_ascii_digit()) {
            let number =
                token.text.parse().map_err(|_| error(b, token, "expected a 64-bit number"))?;
            Ok(constant(b, token.loc, number))
        } else if !token.is_name() {
            Err(error(b, token, "expected an expression"))
        } else if self.eat("(") {
            let arguments = self.list(b, Self::expression)?;
            let results = match self.functions.get(token.text) {
                Some(callee) => callee.signature(b).1.to_vec(),
                None if token.text == "print" => Vec::new(),
                None => {
                    return Err(error(b, token, format!("there is no function '{}'", token.text)));
                }
            };
            let call = b.create::<func::CallOp>(token.loc, (results, token.text, arguments));
            Ok(call.results(b).get(0).unwrap_or_else(|| constant(b, token.loc, 0)))
        } else {
            let variable = self.variable(b, token)?;
            Ok(b.create::<GetOp>(token.loc, variable).result(b))
        }
    }
}

/// Ends a branch of an `if`. Returns the type of its value, or `None` if it always exits early.
fn yield_value(b: &mut OpBuilder<'_>, loc: Loc, value: Value) -> Option<Type> {
    if exits::end_if_unreachable(b, loc) {
        return None;
    }
    b.create::<YieldOp>(loc, [value]);
    Some(value.ty(b))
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
