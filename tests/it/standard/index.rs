//! The `index` dialect, and the width of `index` in the folds of every dialect.

use regionir::dialects::{arith, func, index, scf};
use regionir::prelude::*;
use regionir::transforms::patterns::matchers;
use regionir::transforms::{canonicalize, sccp};

use super::folding::{in_module, simplified};
use crate::support::parse;

/// What is left of `op`, which uses the constants `%0` and `%1`.
#[track_caller]
fn on_constants(width: Option<u32>, [lhs, rhs]: [i64; 2], op: &str, ty: &str) -> String {
    let body = format!("%0 = index.constant {lhs}  %1 = index.constant {rhs}  %r = {op}");
    simplified(width, &body, ty)
}

#[test]
fn without_a_stated_width_a_fold_is_right_for_32_and_64_bits() {
    let fold = |name, operands| {
        let left = on_constants(None, operands, &format!("index.{name} %0, %1"), "index");
        left.strip_prefix("index.constant ")?.parse::<i64>().ok()
    };
    assert_eq!(fold("add", [i32::MAX.into(), 1]), Some(1 << 31));
    assert_eq!(fold("ceildivs", [-7, 2]), Some(-3));
    assert_eq!(fold("floordivs", [-7, 2]), Some(-4));
    assert_eq!(fold("shl", [1, 31]), Some(1 << 31));
    assert_eq!(fold("shl", [1, 32]), None);
    assert_eq!(fold("shru", [-1, 1]), None);
    assert_eq!(fold("divu", [1 << 32, 2]), None);
    assert_eq!(fold("rems", [1, 1 << 32]), None);
    assert_eq!(fold("divs", [i32::MIN.into(), -1]), None);
    assert_eq!(fold("maxs", [1 << 31, 0]), None);
}

#[test]
fn comparisons_and_casts_depend_on_the_width() {
    let cases = [
        ([1 << 31, 0], "index.cmp slt(%0, %1)", "i1", ["true", "false"]),
        ([-1, 0], "index.castu %0 : index to i64", "i64", ["4294967295 : i64", "-1 : i64"]),
        ([0, 0], "index.sizeof", "index", ["32", "64"]),
    ];
    for (operands, op, ty, [narrow, wide]) in cases {
        assert!(on_constants(Some(32), operands, op, ty).ends_with(&format!("constant {narrow}")));
        assert!(on_constants(Some(64), operands, op, ty).ends_with(&format!("constant {wide}")));
        let name = op.split(' ').next().unwrap();
        assert!(on_constants(None, operands, op, ty).contains(name), "{op}");
    }
    let truncated = on_constants(None, [258, 0], "index.casts %0 : index to i8", "i8");
    assert_eq!(truncated, "arith.constant 2 : i8");
}

#[test]
fn arith_and_math_compute_at_the_stated_width() {
    let cases = [
        (32, [i32::MAX.into(), 1], "arith.addi %0, %1 : index", "-2147483648"),
        (32, [-1, 2], "arith.divui %0, %1 : index", "2147483647"),
        (32, [0, 1 << 32], "arith.muli %x, %1 : index", "0"),
        (16, [1, 0], "math.ctlz %0 : index", "15"),
        (128, [1 << 40, 40], "arith.shrui %0, %1 : index", "1"),
    ];
    for (width, operands, op, expected) in cases {
        let left = on_constants(Some(width), operands, op, "index");
        assert_eq!(left, format!("arith.constant {expected} : index"), "{op}");
    }
    for (width, operands, op) in [
        (32, [1, 32], "arith.shli %0, %1 : index"),
        (32, [1, 1 << 32], "arith.divui %0, %1 : index"),
        // An attribute cannot store the result.
        (128, [i64::MAX, 1], "arith.addi %0, %1 : index"),
    ] {
        let name = op.split(' ').next().unwrap();
        assert!(on_constants(Some(width), operands, op, "index").contains(name), "{op}");
    }

    let dense = "%0 = arith.constant dense<[65535, 65536]> : vector<2xindex>
                 %r = arith.index_cast %0 : vector<2xindex> to vector<2xi32>";
    let left = simplified(Some(16), dense, "vector<2xi32>");
    assert_eq!(left, "arith.constant dense<[-1, 0]> : vector<2xi32>");
}

#[test]
fn loops_and_switches_read_their_constants_at_the_stated_width() {
    let text = r#"func.func @f() -> index {
      %zero = index.constant 0
      %one = index.constant 1
      %big = index.constant 4294967297
      scf.for %i = %zero to %big step %one {}
      %r = scf.index_switch %big -> index case 1 { scf.yield %one : index } default { scf.yield %zero : index }
      return %r : index
    }"#;
    for (width, trips, returned) in [(Some(32), 1, 1), (None, (1_i64 << 32) + 1, 0)] {
        let (mut ir, module) = parse(&in_module(width, text));
        let counted = module.walk_of::<scf::ForOp>(&ir).next().unwrap();
        assert_eq!(counted.trip_count(&ir), Some(trips.into()));
        sccp::run(&mut ir, module);
        let end = module.walk_of::<func::ReturnOp>(&ir).next().unwrap();
        assert_eq!(matchers::integer(&ir, end.operand_at(&ir, 0)), Some(returned.into()));
    }

    let forall = r#"scf.forall (%i) in (4294967296) { "t.use"(%i) : (index) -> () }"#;
    for (width, is_kept) in [(Some(32), false), (None, true)] {
        let function = format!("func.func @f() {{ {forall}  return }}");
        let (mut ir, module) = parse(&in_module(width, &function));
        canonicalize::run(&mut ir, module);
        assert_eq!(module.walk_of::<scf::ForallOp>(&ir).next().is_some(), is_kept);
    }
}

#[test]
fn a_step_or_divisor_that_is_zero_at_the_stated_width_proves_nothing() {
    let text = "func.func @f(%x: index) {
      %zero = arith.constant 0 : index
      %big = arith.constant 4294967296 : index
      %0 = arith.divui %x, %big : index
      %1 = index.divu %x, %big
      %2 = scf.while (%i = %zero) : (index) -> index {
        %more = arith.cmpi eq, %i, %zero : index
        scf.condition(%more) %i : index
      } do {
      ^body(%j: index):
        %next = arith.addi %j, %big : index
        scf.yield %next : index
      }
      return
    }";
    for (width, expected) in
        [(Some(32), [false; 3]), (Some(64), [true; 3]), (None, [true, false, true])]
    {
        let (ir, module) = parse(&in_module(width, text));
        let by_arith = module.walk_of::<arith::DivUIOp>(&ir).next().unwrap();
        let by_index = module.walk_of::<index::DivUOp>(&ir).next().unwrap();
        let repeat = module.walk_of::<scf::WhileOp>(&ir).next().unwrap();
        let proved = [
            Speculation::is_speculatable(&by_arith, &ir),
            Speculation::is_speculatable(&by_index, &ir),
            Termination::terminates(&repeat, &ir),
        ];
        assert_eq!(proved, expected, "{width:?}");
    }
}
