//! `sroa` and `mem2reg` on a dialect of untyped pointers, with casts, markers and nested structs.

use expect_test::{Expect, expect};
use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::lift::{self, AddressCast, Allocate, Load, Marker, Store};
use regionir::transforms::sroa::{self, Aggregate, Path, Step};

use crate::support::{checked_text, parse_in};

/// The members of a struct, which is a tuple here.
fn members(ir: &Ir, ty: Type) -> Option<&[Type]> {
    if let TypeKind::Tuple(members) = ty.kind(ir) { Some(members) } else { None }
}

/// Allocates a value of a type.
#[op("p.alloca", implements(Allocate, Aggregate), format = "$held attr-dict")]
struct AllocaOp {
    held: Type,
    #[ty(= IndexType)]
    address: OpResult,
}

impl Allocate for AllocaOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.address(ir)
    }

    fn value_type(&self, ir: &Ir) -> Type {
        self.held(ir)
    }

    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value {
        b.create::<dialects::ub::PoisonOp>(self.loc(b), self.held(b)).result(b)
    }
}

impl Aggregate for AllocaOp {
    fn aggregate_type(&self, ir: &Ir) -> Type {
        self.held(ir)
    }

    fn field_count(&self, ir: &Ir) -> Option<u64> {
        Some(members(ir, self.held(ir))?.len() as u64)
    }

    fn allocate_field(&self, b: &mut OpBuilder<'_>, field: u64) -> Value {
        let ty = members(b, self.held(b)).unwrap()[field as usize];
        b.create::<AllocaOp>(self.loc(b), ty).address(b)
    }
}

/// The address of a member of a struct.
#[op("p.member", pure, implements(Path), format = "$base `[` $index `]` attr-dict")]
struct MemberOp {
    #[ty(= IndexType)]
    base: Operand,
    index: i64,
    #[ty(= IndexType)]
    address: OpResult,
}

impl Path for MemberOp {
    fn step(&self, ir: &Ir, _: Value, pointee: Type) -> Option<Step> {
        let index = self.index(ir) as usize;
        let &member = members(ir, pointee)?.get(index)?;
        Some(Step::field(index as u64).with_result(self.address(ir), member))
    }

    fn redirect(&self, b: &mut OpBuilder<'_>, _: Value, field: Value) {
        b.replace_op(*self, [field]);
    }
}

/// The same address.
#[op("p.cast", pure, implements(AddressCast), format = "$base attr-dict")]
struct CastOp {
    #[ty(= IndexType)]
    base: Operand,
    #[ty(= IndexType)]
    address: OpResult,
}

impl AddressCast for CastOp {
    fn same_address(&self, ir: &Ir) -> Option<Value> {
        Some(self.base(ir))
    }
}

/// Reads a value. An `i8` is the low byte of an `i32`.
#[op("p.load", implements(Load), format = "$address attr-dict `:` type($value)")]
struct LoadOp {
    #[ty(= IndexType)]
    address: Operand,
    value: OpResult,
}

impl Load for LoadOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.address(ir)
    }

    fn is_promotable(&self, ir: &Ir) -> bool {
        self.attr(ir, "volatile").is_none()
    }

    fn can_convert(&self, ir: &Ir, held: Type) -> bool {
        held == ir.int_type(32) && self.value(ir).ty(ir) == ir.int_type(8)
    }

    fn convert(&self, b: &mut OpBuilder<'_>, held: Value) -> Value {
        b.create::<arith::TruncIOp>(self.loc(b), (b.int_type(8), held)).result_at(b, 0)
    }
}

/// Writes a value. An `i8` replaces the low byte of an `i32`.
#[op("p.store", implements(Store), format = "$address `,` $value attr-dict `:` type($value)")]
struct StoreOp {
    #[ty(= IndexType)]
    address: Operand,
    value: Operand,
}

impl Store for StoreOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.address(ir)
    }

    fn stored(&self, ir: &Ir) -> Value {
        self.value(ir)
    }

    fn can_convert(&self, ir: &Ir, held: Type) -> bool {
        held == ir.int_type(32) && self.value(ir).ty(ir) == ir.int_type(8)
    }

    fn convert(&self, b: &mut OpBuilder<'_>, previous: Value) -> Value {
        b.create::<WithByteOp>(self.loc(b), (previous.ty(b), previous, self.value(b))).result(b)
    }
}

/// A word with another low byte.
#[op("p.with_byte", pure)]
struct WithByteOp {
    word: Operand,
    byte: Operand,
    result: OpResult,
}

/// Annotates a variable. With the attribute `debug`, it wants to see the values.
#[op("p.mark", implements(Marker), format = "$address attr-dict")]
struct MarkOp {
    #[ty(= IndexType)]
    address: Operand,
}

impl Marker for MarkOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.address(ir)
    }

    fn observes_values(&self, ir: &Ir) -> bool {
        self.attr(ir, "debug").is_some()
    }

    fn observe(&self, b: &mut OpBuilder<'_>, value: Value) {
        b.create::<SeenOp>(self.loc(b), value);
    }
}

/// Tells the debugger a value.
#[op("p.seen", format = "$value attr-dict `:` type($value)")]
struct SeenOp {
    value: Operand,
}

/// Puts `body` into a function that returns `%r`.
fn parse(body: &str) -> (Ir, ModuleOp) {
    let addresses = Dialect::new("p").op::<AllocaOp>().op::<MemberOp>().op::<CastOp>();
    let accesses = addresses.op::<LoadOp>().op::<StoreOp>().op::<WithByteOp>();
    let dialects = dialects::standard().with(accesses.op::<MarkOp>().op::<SeenOp>());
    let start = "func.func @f(%c: i1, %a: i32, %b: i32, %byte: i8) -> i32";
    parse_in(dialects, &format!("{start} {{ {body}\n return %r : i32 }}"))
}

#[track_caller]
fn check(body: &str, expected: Expect) {
    let (mut ir, module) = parse(body);
    sroa::run(&mut ir, module);
    assert!(lift::variables(&mut ir, module));
    expected.assert_eq(&checked_text(&ir, module));
}

#[test]
fn markers_go_away_and_may_see_each_value() {
    let body = "
      %x = p.alloca i32
      p.mark %x
      %same = p.cast %x
      p.mark %same {debug}
      p.store %x, %a : i32
      cf.cond_br %c, ^set, ^end
    ^set:
      p.store %same, %b : i32
      cf.br ^end
    ^end:
      %r = p.load %same : i32";
    check(
        body,
        expect![[r#"
        module {
          func.func @f(%arg0: i1, %arg1: i32, %arg2: i32, %arg3: i8) -> i32 {
            p.seen %arg1 : i32
            cf.cond_br %arg0, ^bb1, ^bb2(%arg1 : i32)
          ^bb1:  // pred: ^bb0
            p.seen %arg2 : i32
            cf.br ^bb2(%arg2 : i32)
          ^bb2(%0: i32):  // 2 preds: ^bb0, ^bb1
            p.seen %0 : i32
            return %0 : i32
          }
        }
    "#]],
    );
}

#[test]
fn accesses_of_another_type_convert_only_where_needed() {
    let body = "
      %x = p.alloca i32  %low = p.alloca i8  %unread = p.alloca i32
      p.store %x, %a : i32
      scf.if %c { p.store %unread, %b : i32 }
      p.store %unread, %byte : i8
      %unused = p.load %unread : i8
      %l = p.load %x : i8
      p.store %low, %l : i8
      p.store %x, %b : i32
      scf.if %c {
        %again = p.load %low : i8
        p.store %x, %again : i8
      }
      %r = p.load %x : i32";
    check(
        body,
        expect![[r#"
        module {
          func.func @f(%arg0: i1, %arg1: i32, %arg2: i32, %arg3: i8) -> i32 {
            scf.if %arg0 {
            }
            %0 = arith.trunci %arg1 : i32 to i8
            %1 = scf.if %arg0 -> (i32) {
              %2 = "p.with_byte"(%arg2, %0) : (i32, i8) -> i32
              scf.yield %2 : i32
            } else {
              scf.yield %arg2 : i32
            }
            return %1 : i32
          }
        }
    "#]],
    );
}

#[test]
fn a_variable_whose_address_is_in_promoted_variables_is_promoted() {
    let body = "
      %x = p.alloca i32  %p = p.alloca index  %pp = p.alloca index  %q = p.alloca index
      %y = p.alloca i32  %unread = p.alloca i32
      p.store %p, %x : index
      p.store %pp, %p : index
      %p1 = p.load %pp : index
      %x1 = p.load %p1 : index
      p.store %q, %x1 : index
      %x2 = p.load %q : index
      p.store %x2, %a : i32
      scf.if %c { p.store %y, %b : i32 }
      %dead = p.load %y : i32
      p.store %p1, %unread : index
      %unread1 = p.load %p : index
      p.store %unread1, %dead : i32
      %r = p.load %x : i32";
    check(
        body,
        expect![[r#"
        module {
          func.func @f(%arg0: i1, %arg1: i32, %arg2: i32, %arg3: i8) -> i32 {
            scf.if %arg0 {
            }
            return %arg1 : i32
          }
        }
    "#]],
    );
}

#[test]
fn variables_whose_addresses_meet_stay_in_memory() {
    let body = "
      %x = p.alloca i32  %y = p.alloca i32  %p = p.alloca index
      p.store %p, %x : index
      scf.if %c { p.store %p, %y : index }
      %either = p.load %p : index
      p.store %either, %a : i32
      %r = p.load %x : i32";
    check(
        body,
        expect![[r#"
        module {
          func.func @f(%arg0: i1, %arg1: i32, %arg2: i32, %arg3: i8) -> i32 {
            %0 = p.alloca i32
            %1 = p.alloca i32
            %2 = scf.if %arg0 -> (index) {
              scf.yield %1 : index
            } else {
              scf.yield %0 : index
            }
            p.store %2, %arg1 : i32
            %3 = p.load %0 : i32
            return %3 : i32
          }
        }
    "#]],
    );
}

#[test]
fn nested_structs_are_split_into_the_fields_that_are_used() {
    let body = r#"
      %s = p.alloca tuple<i64, tuple<i8, tuple<i32, f32>>, tuple<i32, i32>>
      p.mark %s
      %s1 = p.member %s[1]  %s11 = p.member %s1[1]  %s110 = p.member %s11[0]
      p.store %s110, %a : i32
      %s2 = p.member %s[2]
      %pair = p.load %s2 : tuple<i32, i32>
      "t.use"(%pair) : (tuple<i32, i32>) -> ()
      %t1 = p.member %s[1]  %t11 = p.member %t1[1]  %t110 = p.member %t11[0]
      %r = p.load %t110 : i32"#;
    check(
        body,
        expect![[r#"
        module {
          func.func @f(%arg0: i1, %arg1: i32, %arg2: i32, %arg3: i8) -> i32 {
            %0 = ub.poison : tuple<i32, i32>
            "t.use"(%0) : (tuple<i32, i32>) -> ()
            return %arg1 : i32
          }
        }
    "#]],
    );
}

#[test]
fn what_may_reach_other_memory_is_left_alone() {
    for uses in [
        "%m = p.member %s[2]",
        "%m = p.member %s[0]  %wide = p.load %m : i64",
        "%m = p.member %s[0]  %n = p.member %m[0]",
        "%m = p.member %s[0]  %n = p.cast %m  p.store %n, %n : index",
        "%m = p.member %s[0]  %v = p.load %m {volatile} : i32",
        r#"%m = p.member %s[1]  "t.escape"(%m) : (index) -> ()"#,
        r#"%m = p.cast %s  "t.escape"(%m) : (index) -> ()"#,
        "%v = p.load %s {volatile} : tuple<i32, i32>",
    ] {
        let (mut ir, module) =
            parse(&format!("%s = p.alloca tuple<i32, i32>  {uses}  %r = arith.addi %a, %b : i32"));
        let before = checked_text(&ir, module);
        assert!(!sroa::run(&mut ir, module) && !lift::variables(&mut ir, module), "{uses}");
        assert_eq!(checked_text(&ir, module), before);
    }
}
