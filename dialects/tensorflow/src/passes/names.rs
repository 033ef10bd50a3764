//! The names that TensorFlow gives to new functions.
//!
//! TensorFlow numbers names in three ways, and each shows in its output. [`OpNames`] counts for
//! each base and has no separator, [`FreshNames`] counts for each base after `_`, and
//! [`SymbolTable::unique_name`] has one counter for all the names of a table.

use regionir::LocKind;
use regionir::prelude::*;

/// The first name that is not taken among those made of `prefix` and a number. The numbers start at
/// `counter`, which is left at the one that was found.
fn first_free(
    ir: &Ir,
    prefix: &[u8],
    counter: &mut usize,
    is_taken: impl Fn(Ident) -> bool,
) -> Ident {
    loop {
        let name = ir.ident([prefix, counter.to_string().as_bytes()].concat());
        if !is_taken(name) {
            return name;
        }
        *counter += 1;
    }
}

/// Gives each op a name of its own, made from its location or else from its op name.
#[doc(alias = "OpOrArgLocNameMapper")]
#[derive(Default)]
pub(crate) struct OpNames {
    given: HandleMap<Op, Ident>,
    taken: HandleSet<Ident>,
    /// For each base, the number at which the last search ended.
    counters: HandleMap<Ident, usize>,
}

impl OpNames {
    /// The name of `op`, which is the same each time.
    pub(crate) fn of(&mut self, ir: &Ir, op: impl Into<Op>) -> Ident {
        let op = op.into();
        if let Some(&name) = self.given.get(op) {
            return name;
        }
        let text = location_name(ir, op.loc(ir)).unwrap_or_else(|| op.name(ir).into());
        let name = self.numbered(ir, ir.ident(text));
        self.given.insert(op, name);
        name
    }

    /// `base` the first time, and then `base1`, `base2` and so on, but no name twice.
    pub(crate) fn numbered(&mut self, ir: &Ir, base: Ident) -> Ident {
        let mut name = base;
        if self.taken.contains(base) {
            let counter = self.counters.get_or_insert_with(base, || 1);
            name = first_free(ir, base.as_bytes(ir), counter, |name| self.taken.contains(name));
        }
        self.taken.insert(name);
        name
    }
}

/// The names in `loc`, joined by `;`, if it has any.
#[doc(alias = "GetNameFromLoc")]
pub(crate) fn location_name(ctx: &Context, loc: Loc) -> Option<Vec<u8>> {
    // Locations that share their parts could stand for more names than memory holds.
    const MAX_PARTS: usize = 1 << 12;
    let mut names = Vec::<&[u8]>::new();
    let mut pending = vec![loc];
    for _ in 0..MAX_PARTS {
        match pending.pop().map(|loc| loc.kind(ctx)) {
            None => break,
            Some(LocKind::Name { name, .. }) => {
                // Drop a function name after `@`, and skip a name that ends in `:`, which is an op
                // type.
                let name = name.as_bytes(ctx).split(|&byte| byte == b'@').next();
                names.extend(name.filter(|name| !name.ends_with(b":")));
            }
            Some(LocKind::CallSite { callee, .. }) => pending.push(callee),
            Some(LocKind::Fused { parts, .. }) => pending.extend(parts.iter().rev()),
            // A part without a name still gets its separator.
            Some(_) => names.push(b""),
        }
    }
    names.iter().any(|name| !name.is_empty()).then(|| names.join(&b';'))
}

/// Finds free symbol names with a counter that starts at 0 for each.
#[derive(Default)]
pub(crate) struct FreshNames {
    /// For each table and base, the number at which the last search ended.
    counters: HandleMap<(Op, Ident), usize>,
}

impl FreshNames {
    /// `base` if `table` lacks it, and otherwise the first `base_N` that it lacks.
    ///
    /// A search goes on where the last one for `base` ended, which keeps many of them linear.
    pub(crate) fn free(&mut self, ir: &Ir, table: &SymbolTable, base: impl AsRef<[u8]>) -> Ident {
        let base = ir.ident(base);
        if table.get(ir, base).is_none() {
            return base;
        }
        let prefix = [base.as_bytes(ir), b"_"].concat();
        let counter = self.counters.get_or_insert_with((table.op(), base), || 0);
        first_free(ir, &prefix, counter, |name| table.get(ir, name).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_from_locations_and_never_repeat() {
        let mut ir = Ir::new(&Context::new(Dialects::new()));
        let locs = [
            r#""a@f""#,
            r#""a1""#,
            r#"callsite("a" at "b")"#,
            r#"fused["If:", "b", "c"]"#,
            "unknown",
            r#""If:""#,
        ];
        let text = locs.map(|loc| format!(r#""t.op"() : () -> () loc({loc})"#)).join("\n");
        let module = ir.parse(text).unwrap();
        let mut names = OpNames::default();
        for _ in 0..2 {
            let ops = module.body(&ir).ops(&ir);
            let all: Vec<_> = ops.map(|op| names.of(&ir, op).as_str(&ir).unwrap()).collect();
            assert_eq!(all, ["a", "a1", "a2", "b;c", "t.op", "t.op1"]);
        }
    }

    #[test]
    fn each_base_has_its_own_counter() {
        let mut ir = Ir::new(&Context::new(Dialects::new()));
        let symbols =
            ["a", "a_0", "b"].map(|name| format!(r#""t.f"() {{sym_name = "{name}"}} : () -> ()"#));
        let module = ir.parse(symbols.join("\n")).unwrap();
        let table = SymbolTable::new(&ir, module);
        let mut names = FreshNames::default();
        let free =
            ["a", "b", "c", "a"].map(|base| names.free(&ir, &table, base).as_str(&ir).unwrap());
        assert_eq!(free, ["a_1", "b_0", "c", "a_1"]);
    }
}
