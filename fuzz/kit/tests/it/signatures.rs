//! Passes that change the signatures of public functions, and the data that the kit invents.

use regionir::dialects::{self, func};
use regionir::prelude::*;
use regionir::transforms::conversion::{self, Target, TypeConverter};
use regionir::transforms::{pass, signature};
use regionir_testkit::{Checker, Datum, FailureKind, Generator, Program};

fn checker() -> Checker {
    Checker::new(Generator::new(&Context::new(dialects::standard()))).calls(20)
}

fn parse(checker: &Checker, text: &str) -> Program {
    Program::parse(checker.generator().context(), text).unwrap()
}

#[test]
fn a_map_says_which_argument_and_result_are_gone() {
    let text = "func.func @f(%unused: i32, %x: i32) -> (i32, i32) {
      %square = arith.muli %x, %x : i32
      return %square, %x : i32, i32
    }";
    let program = parse(&checker(), text);
    let drop_first = Pipeline::from(pass::from_fn("drop-first", "", |ir, root, _| {
        for function in root.walk_of::<func::FuncOp>(ir).collect::<Vec<_>>() {
            signature::remove(ir, function, &[0], &[0])?;
        }
        Ok(())
    }));
    let without = |index| {
        move |_: &regionir_testkit::SignatureChange<'_>, mut data: Vec<Datum>| {
            if index < data.len() {
                data.remove(index);
            }
            data
        }
    };
    let checker = Checker::new(Generator::new(&program.ir));
    let check = |checker: Checker| checker.check_program(&drop_first, &program);

    let failure = check(checker.clone()).unwrap_err();
    assert!(failure.message().contains("`Checker::map_arguments`"), "{failure}");

    let checker = checker.map_arguments(without(0));
    assert_eq!(check(checker.clone().map_results(without(0))).unwrap().compared_runs, 6);
    let failure = check(checker.map_results(without(1))).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Behaviour);
}

#[test]
fn tuples_may_be_flattened_wholly_or_in_part() {
    let checker = checker().flatten_aggregates();
    let text = "!inner = tuple<i8, tuple<>, f32>
    !outer = tuple<!inner, i32, memref<2xi8>>
    func.func private @outside(i1, !outer) -> (!outer, i8)
    func.func @f(%flag: i1, %t: !outer, %u: !inner) -> (!inner, i8, !outer) {
      %r:2 = call @outside(%flag, %t) : (i1, !outer) -> (!outer, i8)
      return %u, %r#1, %r#0 : !inner, i8, !outer
    }";
    let program = parse(&checker, text);
    for keeps_inner in [false, true] {
        let flatten = pass::from_fn("flatten", "", move |ir, root, _| {
            let types = TypeConverter::new().expand(|ctx, ty| match ty.kind(ctx) {
                TypeKind::Tuple([first, ..]) if keeps_inner && *first == ctx.int_type(8) => None,
                TypeKind::Tuple(elements) => Some(elements.to_vec()),
                _ => None,
            });
            let target = Target::new().others_legal_if(|ir, op| {
                types.is_legal(ir, op) && types.is_signature_legal(ir, op)
            });
            conversion::full(ir, root, &target, &types, &types.signature_patterns())
        });
        let summary = checker.check_program(&flatten.into(), &program).unwrap();
        assert_eq!((summary.compared_runs, summary.skipped_runs), (20, 0));
    }
}

#[test]
fn a_memref_argument_has_any_layout_that_its_type_allows() {
    // Each pass replaces one result of `extract_strided_metadata` by its contiguous value.
    for (result, assumed) in [(1, 0), (3, 1)] {
        let assume = Pipeline::from(pass::from_fn("assume-contiguous", "", move |ir, root, _| {
            let is_metadata = |op: &Op| op.name(ir) == "memref.extract_strided_metadata";
            for op in root.walk(ir).filter(is_metadata).collect::<Vec<_>>() {
                let mut b = OpBuilder::before(ir, op);
                let number = b.int_attr(b.index_type(), assumed);
                let constant =
                    b.create::<dialects::arith::ConstantOp>(op.loc(&b), number).result(&b);
                ir.replace_all_uses(op.result_at(ir, result), constant);
            }
            Ok(())
        }));
        for (layout, is_wrong) in [("", false), (", strided<[?], offset: ?>", true)] {
            let checker = checker();
            let text = format!(
                "func.func @f(%m: memref<4xi8{layout}>) -> (index, index) {{
                   %r:4 = memref.extract_strided_metadata %m
                     : memref<4xi8{layout}> -> memref<i8>, index, index, index
                   return %r#1, %r#3 : index, index
                 }}"
            );
            let outcome = checker.check_program(&assume, &parse(&checker, &text));
            assert_eq!(outcome.is_err(), is_wrong, "{result} of{layout}: {outcome:?}");
        }
    }
}
