//! Conversions in which a type becomes several types, or none.

use std::cell::Cell;

use expect_test::expect;
use regionir::dialects::{self, cf, func};
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};

use crate::support::{check, checked_text, parse, parse_in};

fn flattening() -> TypeConverter<'static> {
    TypeConverter::new().expand(|ctx, ty| match ty.kind(ctx) {
        TypeKind::Tuple(elements) => Some(elements.to_vec()),
        _ => None,
    })
}

/// Converts all that is only forwarded. The ops of the dialect `t` stay.
fn convert(ir: &mut Ir, module: ModuleOp, types: &TypeConverter<'_>) -> Result<()> {
    let target =
        Target::new().legal_dialect("t").others_legal_if(|ir, op| types.is_signature_legal(ir, op));
    conversion::partial(ir, module, &target, types, &types.signature_patterns())
}

fn flatten(ir: &mut Ir, module: ModuleOp) {
    convert(ir, module, &flattening()).unwrap();
}

#[test]
fn functions_and_calls_keep_their_attributes() {
    check(
        "!pair = tuple<i8, tuple<tuple<>, f32>>
        func.func private @g(tuple<> {t.gone}, !pair {t.pair}, i1 {t.flag}) -> (tuple<>, !pair {t.out})
        func.func @f(%e: tuple<>, %p: !pair, %c: i1) -> !pair {
          %r:2 = call @g(%e, %p, %c) {arg_attrs = [{}, {}, {t.flag}]}
              : (tuple<>, !pair, i1) -> (tuple<>, !pair)
          return %r#1 : !pair
        }",
        flatten,
        expect![[r#"
            module {
              func.func private @g(i8 {t.pair}, f32 {t.pair}, i1 {t.flag}) -> (i8 {t.out}, f32 {t.out})
              func.func @f(%arg0: i8, %arg1: f32, %arg2: i1) -> (i8, f32) {
                %0:2 = call @g(%arg0, %arg1, %arg2) {arg_attrs = [{}, {}, {t.flag}]} : (i8, f32, i1) -> (i8, f32)
                return %0#0, %0#1 : i8, f32
              }
            }
        "#]],
    );
}

#[test]
fn each_successor_gets_its_own_values() {
    check(
        "func.func @f(%c: i1, %n: i8, %e: tuple<>, %p: tuple<i16, i32>) -> tuple<i16, i32> {
          cf.cond_br %c, ^a(%e : tuple<>), ^b(%p : tuple<i16, i32>)
        ^a(%x: tuple<>):
          cf.switch %n : i8, [default: ^a(%x : tuple<>), 1: ^b(%p : tuple<i16, i32>),
                              2: ^a(%e : tuple<>), 3: ^b(%p : tuple<i16, i32>)]
        ^b(%y: tuple<i16, i32>):
          return %y : tuple<i16, i32>
        }",
        flatten,
        expect![[r#"
            module {
              func.func @f(%arg0: i1, %arg1: i8, %arg2: i16, %arg3: i32) -> (i16, i32) {
                cf.cond_br %arg0, ^bb1, ^bb2(%arg2, %arg3 : i16, i32)
              ^bb1:  // 3 preds: ^bb0, ^bb1, ^bb1
                cf.switch %arg1 : i8, [
                  default: ^bb1,
                  1: ^bb2(%arg2, %arg3 : i16, i32),
                  2: ^bb1,
                  3: ^bb2(%arg2, %arg3 : i16, i32)
                ]
              ^bb2(%0: i16, %1: i32):  // 3 preds: ^bb0, ^bb1, ^bb1
                return %0, %1 : i16, i32
              }
            }
        "#]],
    );
}

#[test]
fn an_index_switch_and_a_loop_are_flattened() {
    check(
        "!pair = tuple<i8, i16>
        func.func @f(%n: index, %p: !pair, %q: !pair, %e: tuple<>) -> !pair {
          %r:2 = scf.for %i = %n to %n step %n iter_args(%none = %e, %a = %p) -> (tuple<>, !pair) {
            %s:3 = scf.index_switch %i -> !pair, index, tuple<>
            case 1 { scf.yield %a, %n, %e : !pair, index, tuple<> }
            default { scf.yield %q, %i, %none : !pair, index, tuple<> }
            scf.yield %s#2, %s#0 : tuple<>, !pair
          }
          return %r#1 : !pair
        }",
        flatten,
        expect![[r#"
            module {
              func.func @f(%arg0: index, %arg1: i8, %arg2: i16, %arg3: i8, %arg4: i16) -> (i8, i16) {
                %0:2 = scf.for %arg5 = %arg0 to %arg0 step %arg0 iter_args(%arg6 = %arg1, %arg7 = %arg2) -> (i8, i16) {
                  %1:3 = scf.index_switch %arg5 -> i8, i16, index 
                  case 1 {
                    scf.yield %arg6, %arg7, %arg0 : i8, i16, index
                  }
                  default {
                    scf.yield %arg3, %arg4, %arg5 : i8, i16, index
                  }
                  scf.yield %1#0, %1#1 : i8, i16
                }
                return %0#0, %0#1 : i8, i16
              }
            }
        "#]],
    );
}

const BORDERS: &str = r#"!nest = tuple<i8, tuple<i16, i32>, tuple<>>
    func.func @f() {
      %made = "t.make"() : () -> !nest
      cf.br ^next(%made : !nest)
    ^next(%x: !nest):
      "t.use"(%x) : (!nest) -> ()
      return
    }"#;

#[test]
fn users_and_definitions_that_stay_get_casts() {
    check(
        BORDERS,
        flatten,
        expect![[r#"
        module {
          func.func @f() {
            %0 = "t.make"() : () -> tuple<i8, tuple<i16, i32>, tuple<>>
            %1:3 = builtin.unrealized_conversion_cast %0 : tuple<i8, tuple<i16, i32>, tuple<>> to i8, i16, i32
            cf.br ^bb1(%1#0, %1#1, %1#2 : i8, i16, i32)
          ^bb1(%2: i8, %3: i16, %4: i32):  // pred: ^bb0
            %5 = builtin.unrealized_conversion_cast %2, %3, %4 : i8, i16, i32 to tuple<i8, tuple<i16, i32>, tuple<>>
            "t.use"(%5) : (tuple<i8, tuple<i16, i32>, tuple<>>) -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn casts_that_stay_are_packed_and_unpacked_level_by_level() {
    fn add(b: &mut OpBuilder<'_>, name: &str, operands: &[Value], types: &[Type]) -> Vec<Value> {
        let mut state = OperationState::new(b.op_name(name), b.unknown_loc());
        state.add_operands(operands.iter().copied()).add_results(types.iter().copied());
        b.create_op(&state).results(b).to_vec()
    }
    let types = flattening().packs(|b, _, parts, ty| add(b, "t.pack", parts, &[ty]).pop()).unpacks(
        |b, _, value| {
            let TypeKind::Tuple(elements) = value.ty(b).kind(b) else { return None };
            let elements = elements.to_vec();
            Some(add(b, "t.unpack", &[value], &elements))
        },
    );
    check(
        BORDERS,
        |ir, module| convert(ir, module, &types).unwrap(),
        expect![[r#"
        module {
          func.func @f() {
            %0 = "t.make"() : () -> tuple<i8, tuple<i16, i32>, tuple<>>
            %1:3 = "t.unpack"(%0) : (tuple<i8, tuple<i16, i32>, tuple<>>) -> (i8, tuple<i16, i32>, tuple<>)
            %2:2 = "t.unpack"(%1#1) : (tuple<i16, i32>) -> (i16, i32)
            cf.br ^bb1(%1#0, %2#0, %2#1 : i8, i16, i32)
          ^bb1(%3: i8, %4: i16, %5: i32):  // pred: ^bb0
            %6 = "t.pack"(%4, %5) : (i16, i32) -> tuple<i16, i32>
            %7 = "t.pack"() : () -> tuple<>
            %8 = "t.pack"(%3, %6, %7) : (i8, tuple<i16, i32>, tuple<>) -> tuple<i8, tuple<i16, i32>, tuple<>>
            "t.use"(%8) : (tuple<i8, tuple<i16, i32>, tuple<>>) -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn casts_cancel_whatever_the_order_of_the_blocks() {
    // `t.first` is converted before `t.pack`, so it cannot look through the casts of that op.
    let (mut ir, module) = parse(
        r#"!inner = tuple<i8, i16>
        func.func @f(%x: i32) {
          %inner = "keep.make"() : () -> !inner
          cf.br ^pack
        ^use:
          %first = "t.first"(%outer) : (tuple<!inner, i32>) -> !inner
          "keep.use"(%first) : (!inner) -> ()
          return
        ^pack:
          %outer = "t.pack"(%inner, %x) : (!inner, i32) -> tuple<!inner, i32>
          cf.br ^use
        }"#,
    );
    let types = flattening();
    let take_first_scalars = |b: &mut OpBuilder<'_>, op: Op| {
        let scalars = types.operands(b, op);
        let count = types.types(b, op.result_at(b, 0).ty(b)).len();
        types.replace_op(b, op, &scalars[..count]);
        true
    };
    let patterns = Patterns::new()
        .on_name("t.pack", take_first_scalars)
        .on_name("t.first", take_first_scalars);
    let target = Target::new().legal_dialect("keep").legal_dialect("func").legal_dialect("cf");
    conversion::full(&mut ir, module, &target, &types, &patterns).unwrap();
    assert!(!checked_text(&ir, module).contains("cast"));
}

#[test]
fn a_failure_after_casts_were_made_changes_nothing() {
    let (mut ir, module) = parse(BORDERS);
    let text = checked_text(&ir, module);
    let ops: Vec<Op> = module.walk(&ir).collect();
    let argument = ops[4].operand_at(&ir, 0);
    let revision = ir.revision();

    let types = flattening();
    let target = Target::new().others_legal_if(|ir, op| {
        op.dialect_name(ir) != "builtin" && types.is_signature_legal(ir, op)
    });
    let error = conversion::full(&mut ir, module, &target, &types, &types.signature_patterns());
    assert!(error.unwrap_err().message().contains("does not cancel"));
    assert_eq!(checked_text(&ir, module), text);
    assert_eq!(module.walk(&ir).collect::<Vec<_>>(), ops);
    assert_eq!(ops[4].operand_at(&ir, 0), argument);
    assert_eq!(ir.revision(), revision);
}

#[test]
fn an_indirect_call_changes_with_the_type_of_its_callee() {
    let input = "func.func @f(%g: (tuple<i8, i16>) -> tuple<>, %p: tuple<i8, i16>) {
          %e = call_indirect %g(%p) : (tuple<i8, i16>) -> tuple<>
          return
        }";
    let types = flattening().function_types();
    check(
        input,
        |ir, module| convert(ir, module, &types).unwrap(),
        expect![[r#"
        module {
          func.func @f(%arg0: (i8, i16) -> (), %arg1: i8, %arg2: i16) {
            call_indirect %arg0(%arg1, %arg2) : (i8, i16) -> ()
            return
          }
        }
    "#]],
    );

    let (mut ir, module) = parse(input);
    flatten(&mut ir, module);
    let call = module.walk_of::<func::CallIndirectOp>(&ir).next().unwrap();
    assert_eq!(call.arguments(&ir).len(), 1);
    checked_text(&ir, module);
}

#[test]
fn a_field_of_one_value_is_not_expanded() {
    /// Passes exactly one value.
    #[op("toy.goto", terminator, implements(Branch))]
    struct GotoOp {
        argument: Operand,
        target: Successor,
    }
    impl Branch for GotoOp {
        fn successor_operands(&self, ir: &Ir) -> Vec<std::ops::Range<usize>> {
            vec![self.operand_group_range(ir, 0)]
        }
    }

    let (mut ir, module) = parse_in(
        dialects::standard().with(Dialect::new("toy").op::<GotoOp>()),
        r#"func.func @f(%p: tuple<i8, i8>) {
          "toy.goto"(%p)[^end] : (tuple<i8, i8>) -> ()
        ^end(%q: tuple<i8, i8>):
          return
        }"#,
    );
    let error = convert(&mut ir, module, &flattening()).unwrap_err();
    assert_eq!(error.message(), "'func.func' op is illegal, and no pattern converts it");

    let goto = module.walk_of::<GotoOp>(&ir).next().unwrap();
    let error = ir.add_successor_operands(goto, 0, &[goto.argument(&ir)]).unwrap_err();
    assert_eq!(error.message(), "'toy.goto' op cannot pass more operands to successor #0");
    checked_text(&ir, module);
}

#[test]
fn shared_parts_are_converted_once() {
    let ctx = Context::new(Dialects::new());
    let mut ty = ctx.parse_type("tuple<>").unwrap();
    for _ in 0..100 {
        ty = ctx.ty(TypeKind::Tuple(&[ty, ty]));
    }
    assert_eq!(flattening().types(&ctx, ty), []);
}

#[test]
#[should_panic = "without end"]
fn a_rule_that_never_ends_panics() {
    let ctx = Context::new(Dialects::new());
    TypeConverter::new().expand(|_, ty| Some(vec![ty, ty])).types(&ctx, ctx.f32_type());
}

/// Checks that flattening `program(size)` takes a number of edits, and of calls of the type rule,
/// that is linear in `size`.
#[track_caller]
fn check_linear(program: impl Fn(usize) -> String) {
    let work = |size| {
        let (mut ir, module) = parse(&format!("!pair = tuple<i8, i16>\n{}", program(size)));
        let rule_calls = Cell::new(0);
        let types = flattening().rule(|_, _| {
            rule_calls.set(rule_calls.get() + 1);
            None
        });
        let target = Target::new()
            .others_legal_if(|ir, op| types.is_legal(ir, op) && types.is_signature_legal(ir, op));
        let patterns = types.signature_patterns().on_name("t.copy", |b, op| {
            let scalars = types.operands(b, op);
            types.replace_op(b, op, &scalars);
            true
        });
        let revision = ir.revision();
        conversion::full(&mut ir, module, &target, &types, &patterns).unwrap();
        assert!(!checked_text(&ir, module).contains("tuple"));
        [ir.revision() - revision, rule_calls.get()]
    };
    for (small, large) in work(100).into_iter().zip(work(400)) {
        assert!(large < 5 * small, "four times the size takes the work from {small} to {large}");
    }
}

fn list(size: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..size).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn a_wide_function_takes_linear_work() {
    check_linear(|size| {
        let arguments = list(size, ", ", |k| format!("%p{k}: !pair"));
        let values = list(size, ", ", |k| format!("%p{k}"));
        let results = list(size, ", ", |k| format!("%r#{k}"));
        let types = list(size, ", ", |_| "!pair".into());
        format!(
            "func.func @f({arguments}) -> ({types}) {{
               %r:{size} = call @f({values}) : ({types}) -> ({types})
               return {results} : {types}
             }}"
        )
    });
}

#[test]
fn a_wide_switch_takes_linear_work() {
    check_linear(|size| {
        let cases = list(size, ", ", |k| format!("{k}: ^b{k}(%p : !pair)"));
        let blocks = list(size, "\n", |k| format!("^b{k}(%q{k}: !pair): return %q{k} : !pair"));
        format!(
            "func.func @f(%n: i32, %p: !pair) -> !pair {{
               cf.switch %n : i32, [default: ^b0(%p : !pair), {cases}]
               {blocks}
             }}"
        )
    });
}

#[test]
fn a_long_chain_takes_linear_work_in_either_order() {
    for is_reversed in [false, true] {
        check_linear(|size| {
            let blocks = list(size, "\n", |position| {
                let k = if is_reversed { size - 1 - position } else { position };
                let next = k + 1;
                format!(
                    r#"^b{k}:
                       %p{next} = "t.copy"(%p{k}) : (!pair) -> !pair
                       cf.br ^b{next}"#
                )
            });
            format!(
                "func.func @f(%p0: !pair) -> !pair {{
                   cf.br ^b0
                   {blocks}
                 ^b{size}:
                   return %p{size} : !pair
                 }}"
            )
        });
    }
}

const EMPTY_EDGES: &str = "func.func @f(%c: i1, %n: i8) {
      cf.cond_br %c, ^a, ^b
    ^a:
      cf.switch %n : i8, [default: ^b, 1: ^c, 2: ^d, 3: ^e(%c : i1), 4: ^b]
    ^b: return
    ^c: return
    ^d: return
    ^e(%x: i1): return
    }";

#[test]
fn operands_are_added_to_the_given_successor() {
    check(
        EMPTY_EDGES,
        |ir, module| {
            let branch = module.walk_of::<cf::CondBranchOp>(ir).next().unwrap();
            let switch = module.walk_of::<cf::SwitchOp>(ir).next().unwrap();
            let flag = switch.flag(ir);
            ir.add_successor_operands(branch, 1, &[flag]).unwrap();
            let additions = [0, 2, 3, 4].map(|index| (index, vec![flag]));
            ir.extend_successor_operands(switch, &additions).unwrap();
            for index in [0, 2, 3] {
                ir.add_argument(switch.successor_at(ir, index), flag.loc(ir), flag.ty(ir));
            }
        },
        expect![[r#"
            module {
              func.func @f(%arg0: i1, %arg1: i8) {
                cf.cond_br %arg0, ^bb1, ^bb2(%arg1 : i8)
              ^bb1:  // pred: ^bb0
                cf.switch %arg1 : i8, [
                  default: ^bb2(%arg1 : i8),
                  1: ^bb3,
                  2: ^bb4(%arg1 : i8),
                  3: ^bb5(%arg0, %arg1 : i1, i8),
                  4: ^bb2(%arg1 : i8)
                ]
              ^bb2(%0: i8):  // 3 preds: ^bb0, ^bb1, ^bb1
                return
              ^bb3:  // pred: ^bb1
                return
              ^bb4(%1: i8):  // pred: ^bb1
                return
              ^bb5(%2: i1, %3: i8):  // pred: ^bb1
                return
              }
            }
        "#]],
    );
}

#[test]
#[should_panic = "could belong to several successors"]
fn an_index_between_two_successors_is_refused() {
    let (mut ir, module) = parse(EMPTY_EDGES);
    let branch = module.walk_of::<cf::CondBranchOp>(&ir).next().unwrap();
    ir.insert_operands(branch, 1, &[branch.condition(&ir)]);
}

#[test]
#[should_panic = "could belong to several successors"]
fn a_longer_list_of_operands_for_two_empty_edges_is_refused() {
    let (mut ir, module) = parse(EMPTY_EDGES);
    let branch = module.walk_of::<cf::CondBranchOp>(&ir).next().unwrap();
    ir.set_operands(branch, &[branch.condition(&ir); 2]);
}
