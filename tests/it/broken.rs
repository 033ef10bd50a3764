//! Any op, however broken, verifies or fails to and prints, without a panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use regionir::prelude::*;

use crate::support::parse;

/// Valid IR to damage. An op whose name is swapped for another's is nearly valid too.
const SAMPLE: &str = r#"
func.func private @declared(i32 {t.a}) -> (i1 {t.b})
func.func @f(%n: index, %i: i32, %x: f32, %v: vector<2xi32>, %t: tensor<4xf32>) -> i32 {
  %zero = arith.constant 0 : index
  %c = arith.cmpi slt, %i, %i : i32
  %sum, %carry = arith.addui_extended %v, %v : vector<2xi32>, vector<2xi1>
  %wide = arith.extf %x : f32 to f64
  %chosen = arith.select %carry, %v, %sum : vector<2xi1>, vector<2xi32>
  %g = constant @declared : (i32) -> i1
  %called = call_indirect %g(%i) : (i32) -> i1
  %for = scf.for %k = %zero to %n step %n iter_args(%a = %i) -> i32 {
    %b = arith.addi %a, %a overflow<nsw> : i32
    scf.yield %b : i32
  }
  %while = scf.while (%a = %i) : (i32) -> i32 {
    %more = func.call @declared(%a) : (i32) -> i1
    scf.condition(%more) %a : i32
  } do {
  ^bb0(%a: i32):
    scf.yield %a : i32
  }
  %if = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %x : f32 }
  scf.index_switch %n case 1 { scf.yield } default { }
  scf.execute_region { scf.yield }
  %all = scf.forall (%k, %l) in (%n, 4) shared_outs(%o = %t) -> tensor<4xf32> { scf.forall.in_parallel { } }
  %total = scf.parallel (%k) = (%zero) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  cf.assert %c, "holds"
  cf.cond_br %c, ^one(%i : i32), ^two
^one(%a: i32):
  cf.switch %a : i32, [default: ^two, 1: ^one(%i : i32), 2: ^two]
^two:
  cf.br ^three
^three:
  return %i : i32
}"#;

const ATTRS: &[&str] = &[
    "unit",
    "0",
    "-1 : i32",
    "1.0",
    "\"private\"",
    "@f",
    "@a::@b",
    "[]",
    "[{}]",
    "[{}, {a}]",
    "[1]",
    "{}",
    "i32",
    "() -> ()",
    "(i32) -> i1",
    "array<i32>",
    "array<i32: 1, 0, 0>",
    "array<i32: 1, 1, 1>",
    "array<i32: -1, 2, 0, 1>",
    "array<i32: 0, 1>",
    "array<i64>",
    "array<i64: 0, 0>",
    "array<i64: -9223372036854775808>",
    "dense<1> : vector<2xi32>",
    "dense<> : tensor<0xi8>",
    "dense<1.0> : tensor<2x2xf32>",
    "#arith.fastmath<fast>",
];

fn pick<T>(items: impl IntoIterator<Item = T>, index: Index) -> Option<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    (!items.is_empty()).then(|| items.swap_remove(index.index(items.len())))
}

/// Makes one edit of this `kind`, and returns the op that it picked, unless the edit does not apply.
/// `choices` pick the op, a part of it, and what is put there.
fn damage(ir: &mut Ir, module: ModuleOp, kind: u8, choices: [Index; 3]) -> Option<Op> {
    let [op_index, part, other] = choices;
    let op = pick(module.body(ir).walk(ir), op_index)?;
    let blocks: Vec<Block> = module
        .walk(ir)
        .flat_map(|op| op.regions(ir))
        .flat_map(|region| region.blocks(ir))
        .collect();
    let values = module
        .walk(ir)
        .flat_map(|op| op.results(ir))
        .chain(blocks.iter().flat_map(|block| block.arguments(ir)));
    let value = pick(values, other)?;
    let attr = ir.parse_attr(pick(ATTRS, other)?).unwrap();
    let property = pick(op.schema(ir)?.properties, part).map_or("t.note", |property| property.name);
    let region = pick(op.regions(ir), part);
    let inner = region.and_then(|region| region.entry(ir));
    match kind {
        0 => ir.set_operand(op, pick(0..op.operands(ir).len(), part)?, value),
        // On a branch with several successors, a longer list of operands can be misuse.
        1 if op.successors(ir).len() > 1 => {
            ir.extend_operand_group(op, op.schema(ir)?.operands.len().checked_sub(1)?, &[value]);
        }
        1 => ir.set_operands(op, &Vec::from_iter(op.operands(ir).chain([value]))),
        2 => ir.remove_operands(op, pick(0..op.operands(ir).len(), part)),
        3 => ir.set_operands(op, &[]),
        4 => {
            ir.add_result(op, value.ty(ir));
        }
        5 => ir.set_type(pick(op.results(ir).chain(op.operands(ir)), part)?, value.ty(ir)),
        6 | 7 => ir.set_attr(op, property, attr),
        8 => {
            ir.remove_attr(op, property);
        }
        9 => ir.set_properties(op, Some(attr)),
        10 => ir.detach_op(op),
        11 => ir.detach_block(inner?),
        12 => {
            ir.add_argument(inner?, ir.unknown_loc(), value.ty(ir));
        }
        13 => {
            ir.split_block(InsertionPoint::Before(op));
        }
        14 => ir.set_successor(op, pick(0..op.successors(ir).len(), part)?, pick(blocks, other)?),
        15 => {
            let block = pick(blocks, other)?;
            if block.parent_op(ir).is_some_and(|parent| op.is_ancestor_of(ir, parent)) {
                return None;
            }
            ir.move_op(op, InsertionPoint::End(block));
        }
        16 => {
            let argument = pick(inner?.arguments(ir), other)?;
            if argument == value {
                return None;
            }
            ir.replace_all_uses(argument, value);
            ir.remove_arguments(inner?, [argument.index(ir)]);
        }
        _ => rename(ir, op, pick(ir.dialects().flat_map(|dialect| dialect.ops()), other)?.name),
    }
    Some(op)
}

/// Replaces `op` by one that differs only in its name.
fn rename(ir: &mut Ir, op: Op, name: &str) {
    let mut state = OperationState::new(ir.op_name(name), op.loc(ir));
    state
        .add_operands(op.operands(ir))
        .add_results(op.result_types(ir))
        .add_successors(op.successors(ir));
    state.add_attrs(op.attrs(ir)).add_empty_regions(op.regions(ir).len());
    let new = ir.create_op(&state);
    ir.move_op(new, InsertionPoint::Before(op));
    for index in 0..op.regions(ir).len() {
        ir.take_body(new.region_at(ir, index), op.region_at(ir, index));
    }
    ir.replace_op(op, new);
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_ir_prints(damages in vec((0..19u8, any::<[Index; 3]>()), 1..4), shown: Index) {
        let (mut ir, module) = parse(SAMPLE);
        for (kind, choices) in damages {
            damage(&mut ir, module, kind, choices);
        }
        let text = module.display(&ir).to_string();
        // Each op of the module gives at most one error, and so does the module itself.
        let errors = module.verify_all(&ir);
        let members = module.walk(&ir).filter(|op| op.parent_op(&ir).is_none_or(|parent| parent.has(&ir, Traits::SYMBOL_TABLE)));
        prop_assert!(errors.len() <= members.count());
        prop_assert_eq!(errors.is_empty(), module.verify(&ir).is_ok());
        if errors.is_empty() {
            let reread = ir.parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            prop_assert_eq!(reread.display(&ir).to_string(), text);
        } else {
            prop_assert!(text.starts_with("\"builtin.module\"("), "{text}");
        }
        let op = pick(module.walk(&ir), shown).unwrap();
        let _ = op.verify(&ir);
        prop_assert!(op.display(&ir).to_string().contains(op.name(&ir).split_once('.').unwrap().1));
    }
}
