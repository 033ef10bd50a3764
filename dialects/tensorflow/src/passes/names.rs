//! The names that TensorFlow gives to new functions.
//!
//! A counter that all names share is that of [`SymbolTable::unique_name`].

use std::collections::HashMap;

use regionir::LocKind;
use regionir::prelude::*;

/// Gives each op a name of its own, made from its location or else from its op name.
#[doc(alias = "OpOrArgLocNameMapper")]
#[derive(Default)]
pub(crate) struct OpNames {
    given: HandleMap<Op, Ident>,
    /// Every name that is taken, with the next suffix to try on it.
    suffixes: HashMap<Ident, usize>,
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
        while self.suffixes.contains_key(&name) {
            let suffix = self.suffixes.entry(base).or_default();
            name = ir.ident([base.as_bytes(ir), suffix.to_string().as_bytes()].concat());
            *suffix += 1;
        }
        self.suffixes.insert(name, 1);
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
    /// For each table and base, the suffix at which the last search ended.
    suffixes: HashMap<(Op, Ident), usize>,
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
        let suffix = self.suffixes.entry((table.op(), base)).or_default();
        loop {
            let name = ir.ident([base.as_bytes(ir), format!("_{suffix}").as_bytes()].concat());
            if table.get(ir, name).is_none() {
                return name;
            }
            *suffix += 1;
        }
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
            let all: Vec<_> = ops.map(|op| names.of(&ir, op).to_str_lossy(&ir)).collect();
            assert_eq!(all, ["a", "a1", "a2", "b;c", "t.op", "t.op1"]);
        }
    }

    #[test]
    fn each_base_has_its_own_counter() {
        let mut ir = Ir::new(&Context::new(Dialects::new()));
        let symbols =
            ["a", "a_0", "b"].map(|it| format!(r#""t.f"() {{sym_name = "{it}"}} : () -> ()"#));
        let module = ir.parse(symbols.join("\n")).unwrap();
        let table = SymbolTable::new(&ir, module);
        let mut names = FreshNames::default();
        let free = ["a", "b", "c", "a"].map(|it| names.free(&ir, &table, it).to_str_lossy(&ir));
        assert_eq!(free, ["a_1", "b_0", "c", "a_1"]);
    }
}
