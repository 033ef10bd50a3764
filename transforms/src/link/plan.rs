//! Deciding what happens to each symbol, before anything changes.

use regionir_ir::{HandleMap, HandleSet, Ident, Ir, Op, Result};

use super::references::unresolved_names;
use super::symbol::{
    conflict, is_declaration, is_local, is_nested_module, symbol_type, symbols_in,
};

/// Symbols of one name that become one.
pub(super) struct Resolved {
    /// The definition, or else the first declaration.
    pub(super) kept: Op,
    /// The other declarations.
    pub(super) declarations: Vec<Op>,
}

pub(super) struct Plan {
    /// For each module, the symbols at any depth in it that are renamed.
    pub(super) new_names: Vec<Vec<(Op, Ident)>>,
    pub(super) resolved: Vec<Resolved>,
    /// Lists of symbol tables, each to be merged into its first.
    pub(super) merged_tables: Vec<Vec<Op>>,
}

/// A symbol or symbol table, with the index of the module that it comes from.
#[derive(Clone, Copy)]
struct Member {
    op: Op,
    module: usize,
}

impl Plan {
    pub(super) fn new(ir: &Ir, modules: &[Op]) -> Result<Self> {
        let mut plan = Self {
            new_names: vec![Vec::new(); modules.len()],
            resolved: Vec::new(),
            merged_tables: Vec::new(),
        };
        let unresolved = unresolved_names(ir, modules);
        let roots = modules.iter().enumerate().map(|(module, &op)| Member { op, module });
        let mut pending = vec![roots.collect::<Vec<_>>()];
        while let Some(tables) = pending.pop() {
            let mut external = HandleMap::<Ident, Vec<Member>>::new();
            let mut locals = Vec::new();
            // A local symbol must not capture a reference that its own module could not resolve.
            let mut reserved = HandleSet::new();
            for table in &tables {
                check_same_kind(ir, table.op, tables[0].op)?;
                reserved.extend(unresolved.get(table.op).into_iter().flatten().copied());
                for (op, name) in symbols_in(ir, table.op) {
                    let member = Member { op, module: table.module };
                    if is_local(ir, op) {
                        locals.push((member, name));
                    } else {
                        reserved.insert(name);
                        external.entry(name).or_default().push(member);
                    }
                }
            }

            plan.rename_locals(ir, locals, reserved);
            for namesakes in external.values().filter(|namesakes| namesakes.len() > 1) {
                let definitions = plan.resolve(ir, namesakes)?;
                if definitions.len() > 1 {
                    pending.push(definitions);
                }
            }
            plan.merged_tables.push(tables.iter().map(|table| table.op).collect());
        }
        Ok(plan)
    }

    /// Chooses a new name for each of `locals` whose name is `taken`, or is that of an earlier one.
    fn rename_locals(
        &mut self,
        ir: &Ir,
        mut locals: Vec<(Member, Ident)>,
        mut taken: HandleSet<Ident>,
    ) {
        locals.retain(|&(_, name)| !taken.insert(name));
        // One counter serves all names, so no number is tried twice.
        let mut suffixes = 0u64..;
        for (local, name) in locals {
            let with_suffix =
                |number| ir.ident([name.as_bytes(ir), format!("_{number}").as_bytes()].concat());
            let mut candidates = suffixes.by_ref().map(with_suffix);
            let new_name = candidates.find(|&name| taken.insert(name)).expect("some name is free");
            self.new_names[local.module].push((local.op, new_name));
        }
    }

    /// Plans to erase the redundant declarations among `namesakes`, and returns the definitions.
    /// If there are several, they are symbol tables.
    fn resolve(&mut self, ir: &Ir, namesakes: &[Member]) -> Result<Vec<Member>> {
        let (declarations, definitions): (Vec<Member>, Vec<Member>) =
            namesakes.iter().partition(|member| is_declaration(ir, member.op));
        let kept = definitions.first().unwrap_or(&namesakes[0]).op;
        for other in definitions.iter().skip(1) {
            if !is_nested_module(ir, kept) || !is_nested_module(ir, other.op) {
                return Err(conflict(ir, other.op, kept, "it is defined twice"));
            }
        }

        let declarations: Vec<Op> =
            declarations.iter().map(|member| member.op).filter(|&op| op != kept).collect();
        for &declaration in &declarations {
            check_same_kind(ir, declaration, kept)?;
        }
        self.resolved.push(Resolved { kept, declarations });
        Ok(definitions)
    }
}

/// Checks that `kept` can take the place of `op` for all users of `op`.
fn check_same_kind(ir: &Ir, op: Op, kept: Op) -> Result<()> {
    if op.op_name(ir) != kept.op_name(ir) {
        return Err(conflict(ir, op, kept, format_args!("the other one is a '{}'", kept.name(ir))));
    }
    if let Some(ours) = symbol_type(ir, op)
        && let Some(theirs) = symbol_type(ir, kept)
        && ours != theirs
    {
        let ours = ours.display(ir);
        let theirs = theirs.display(ir);
        let problem = format!("it has the type '{ours}', but the other one has '{theirs}'");
        return Err(conflict(ir, op, kept, problem));
    }
    if !op.result_types(ir).eq(kept.result_types(ir)) {
        return Err(conflict(ir, op, kept, "the other one has different result types"));
    }
    Ok(())
}
