//! Random edits within random nested transactions, each rollback of which must be exact.

use regionir::prelude::*;

use super::edits::Editor;

/// All that can be observed of some ops, with their handles and the order of their uses.
#[derive(Debug, Default, PartialEq)]
struct State {
    revision: u64,
    op_count: usize,
    ops: Vec<OpState>,
    blocks: Vec<BlockState>,
    values: Vec<ValueState>,
}

#[derive(Debug, PartialEq)]
struct OpState {
    op: Op,
    loc: Loc,
    parent: Option<Block>,
    properties: Option<Attr>,
    attrs: Vec<NamedAttr>,
    operands: Vec<Value>,
    successors: Vec<Block>,
    regions: Vec<Region>,
}

#[derive(Debug, PartialEq)]
struct BlockState {
    block: Block,
    parent: Option<Region>,
    uses: Vec<(Op, usize)>,
}

#[derive(Debug, PartialEq)]
struct ValueState {
    value: Value,
    definition: Definition,
    ty: Type,
    loc: Loc,
    uses: Vec<Use>,
}

impl State {
    /// The state of `roots` and of all that they hold.
    fn of(ir: &Ir, roots: &HandleSet<Op>) -> Self {
        let mut state =
            Self { revision: ir.revision(), op_count: ir.op_count(), ..Self::default() };
        for op in roots.iter().flat_map(|root| root.walk(ir)) {
            state.ops.push(OpState {
                op,
                loc: op.loc(ir),
                parent: op.parent_block(ir),
                properties: op.properties(ir),
                attrs: op.discardable_attrs(ir).to_vec(),
                operands: op.operands(ir).to_vec(),
                successors: op.successors(ir).collect(),
                regions: op.regions(ir).collect(),
            });
            state.add_values(ir, op.results(ir));
            for block in op.regions(ir).flat_map(|region| region.blocks(ir)) {
                let uses = block.uses(ir).collect();
                state.blocks.push(BlockState { block, parent: block.parent_region(ir), uses });
                state.add_values(ir, block.arguments(ir));
            }
        }
        state
    }

    fn add_values(&mut self, ir: &Ir, values: Values<'_>) {
        self.values.extend(values.map(|value| ValueState {
            value,
            definition: value.definition(ir),
            ty: value.ty(ir),
            loc: value.loc(ir),
            uses: value.uses(ir).collect(),
        }));
    }

    /// How many of its ops, blocks and values `ir` has.
    fn count_in(&self, ir: &Ir) -> usize {
        self.ops.iter().filter(|state| ir.contains(state.op)).count()
            + self.blocks.iter().filter(|state| ir.contains(state.block)).count()
            + self.values.iter().filter(|state| ir.contains(state.value)).count()
    }
}

/// Makes edits and opens transactions, until the steps run out or the bytes end the transaction
/// that this is in.
pub(super) fn run(editor: &mut Editor<'_>, steps_left: &mut usize, is_in_transaction: bool) {
    while *steps_left > 0 && !editor.is_exhausted() {
        *steps_left -= 1;
        match editor.random.up_to(7) {
            0 => run_transaction(editor, steps_left),
            1 if is_in_transaction => return,
            _ => editor.step(),
        }
        if let Err(error) = editor.program.ir.check_integrity() {
            panic!("the IR is corrupt: {error}");
        }
    }
}

fn run_transaction(editor: &mut Editor<'_>, steps_left: &mut usize) {
    let commits = editor.random.one_in(3);
    let roots = editor.roots.clone();
    let snapshot = editor.program.ir.clone();

    // The editor works on the `Ir` of its program, so the transaction lends its `Ir` to that.
    let mut owned = std::mem::replace(&mut editor.program.ir, Ir::new(&snapshot));
    let mut edited = State::default();
    owned.transaction(|ir| {
        std::mem::swap(ir, &mut editor.program.ir);
        run(editor, steps_left, true);
        std::mem::swap(ir, &mut editor.program.ir);
        edited = State::of(ir, &editor.roots);
        commits
    });
    editor.program.ir = owned;

    let ir = &editor.program.ir;
    if commits {
        assert_eq!(State::of(ir, &editor.roots), edited, "a commit has changed the IR");
    } else {
        assert_eq!(State::of(ir, &roots), State::of(&snapshot, &roots), "a rollback is not exact");
        assert_eq!(edited.count_in(ir), edited.count_in(&snapshot), "an undone handle still works");
        editor.roots = roots;
    }
}
