//! Pieces of text that several `scf` ops share.

use regionir_ir::{Argument, OpParser, OpPrinter, OperandName, Result, Type, Value, Values};

/// `(%argument = %init, ...)`, before the types are known.
#[derive(Default)]
pub(super) struct Assignments {
    arguments: Vec<Argument>,
    inits: Vec<OperandName>,
}

impl Assignments {
    pub(super) fn parse(p: &mut OpParser<'_>) -> Result<Self> {
        let assignment = |p: &mut OpParser<'_>| {
            let argument = p.argument()?;
            p.expect("=")?;
            Ok((argument, p.operand()?))
        };
        let (arguments, inits) = p.list("(", ")", assignment)?.into_iter().unzip();
        Ok(Self { arguments, inits })
    }

    /// Reads `keyword(...) -> types`, if that keyword comes next.
    pub(super) fn parse_clause(p: &mut OpParser<'_>, keyword: &str) -> Result<(Self, Vec<Type>)> {
        if !p.eat(keyword) {
            return Ok((Self::default(), Vec::new()));
        }
        let assignments = Self::parse(p)?;
        p.expect("->")?;
        Ok((assignments, p.result_types()?))
    }

    /// Appends the arguments with their `types` to `arguments`, and returns the initial values.
    pub(super) fn resolve(
        self,
        p: &mut OpParser<'_>,
        types: &[Type],
        arguments: &mut Vec<Argument>,
    ) -> Result<Vec<Value>> {
        for (argument, &ty) in self.arguments.into_iter().zip(types) {
            arguments.push(argument.with_type(ty));
        }
        p.resolve_all(&self.inits, types)
    }

    /// Writes `prefix` and the assignments, if there are any.
    pub(super) fn print(
        p: &mut OpPrinter<'_>,
        prefix: &str,
        arguments: Values<'_>,
        inits: Values<'_>,
    ) {
        if !inits.is_empty() {
            p.text(prefix).text("(");
            p.list(arguments.zip(inits), |p, (argument, init)| {
                p.value(argument).text(" = ").value(init);
            });
            p.text(")");
        }
    }
}

/// Writes ` -> (types)`, with parentheses even around one type, if there are any.
pub(super) fn print_result_types(p: &mut OpPrinter<'_>, results: Values<'_>) {
    if !results.is_empty() {
        let types = results.types(p.ir());
        p.text(" -> (").types(types).text(")");
    }
}

/// Reads `keyword (items)`, with an item for each of `rank` dimensions.
pub(super) fn parse_dimensions<'a, T>(
    p: &mut OpParser<'a>,
    keyword: &str,
    rank: usize,
    item: impl FnMut(&mut OpParser<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    p.expect(keyword)?;
    let start = p.mark();
    let items = p.list("(", ")", item)?;
    if items.len() != rank {
        return Err(p.error_at(
            start,
            format_args!("expected one value for each of the {rank} induction variables"),
        ));
    }
    Ok(items)
}

/// Reads an operand of type `index`.
pub(super) fn parse_index(p: &mut OpParser<'_>) -> Result<Value> {
    let name = p.operand()?;
    let ty = p.context().index_type();
    p.resolve(name, ty)
}
