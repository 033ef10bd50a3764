//! `sroa` and `mem2reg` on memrefs.

use expect_test::expect;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir::transforms::sroa;

use crate::support::{check, checked_text, parse};

fn promote(ir: &mut Ir, module: ModuleOp) {
    let pipeline = Pipeline::parse("builtin.module(sroa,mem2reg)", &pass::builtin()).unwrap();
    pipeline.run(ir, module).unwrap();
}

#[test]
fn only_the_used_elements_are_made() {
    let input = r#"
      func.func @f(%x: f32) -> f32 {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %m = memref.alloca() {alignment = 16} : memref<1000000x2xf32, 3>
        memref.store %x, %m[%c0, %c1] : memref<1000000x2xf32, 3>
        %other = memref.load %m[%c1, %c0] : memref<1000000x2xf32, 3>
        %same = memref.load %m[%c0, %c1] : memref<1000000x2xf32, 3>
        %sum = arith.addf %same, %other : f32
        return %sum : f32
      }"#;
    check(
        input,
        sroa::run,
        expect![[r#"
        module {
          func.func @f(%arg0: f32) -> f32 {
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %alloca = memref.alloca() {alignment = 16 : i64} : memref<f32, 3>
            %alloca_0 = memref.alloca() {alignment = 16 : i64} : memref<f32, 3>
            memref.store %arg0, %alloca[] : memref<f32, 3>
            %0 = memref.load %alloca_0[] : memref<f32, 3>
            %1 = memref.load %alloca[] : memref<f32, 3>
            %2 = arith.addf %1, %0 : f32
            return %2 : f32
          }
        }
    "#]],
    );
    check(
        input,
        promote,
        expect![[r#"
        module {
          func.func @f(%arg0: f32) -> f32 {
            %c0 = arith.constant 0 : index
            %c1 = arith.constant 1 : index
            %cst = arith.constant 0.000000e+00 : f32
            %0 = arith.addf %arg0, %cst : f32
            return %0 : f32
          }
        }
    "#]],
    );
}

#[test]
fn uninitialized_memory_is_zero_or_else_poison() {
    let input = "
      func.func @f(%i: index) -> (index, vector<2xf16>, memref<?xi8>) {
        %a = memref.alloca() : memref<1x1xindex>
        %b = memref.alloca() : memref<vector<2xf16>>
        %c = memref.alloca() : memref<memref<?xi8>>
        %0 = memref.load %a[%i, %i] : memref<1x1xindex>
        %1 = memref.load %b[] : memref<vector<2xf16>>
        %2 = memref.load %c[] : memref<memref<?xi8>>
        return %0, %1, %2 : index, vector<2xf16>, memref<?xi8>
      }";
    check(
        input,
        promote,
        expect![[r#"
        module {
          func.func @f(%arg0: index) -> (index, vector<2xf16>, memref<?xi8>) {
            %c0 = arith.constant 0 : index
            %cst = arith.constant dense<0.000000e+00> : vector<2xf16>
            %0 = ub.poison : memref<?xi8>
            return %c0, %cst, %0 : index, vector<2xf16>, memref<?xi8>
          }
        }
    "#]],
    );
}

#[test]
fn an_access_that_is_not_to_one_known_element_is_left_alone() {
    for (ty, indices) in [
        ("1xi32", "%c2"),
        ("2xi32", "%c2"),
        ("2xi32", "%minus"),
        ("2xi32", "%i"),
        ("2x2xi32", "%c0, %c2"),
        ("0xi32", "%c0"),
        ("4294967296x4294967296xi32", "%c0, %c0"),
        ("4611686018427387904x3xi32", "%c0, %c0"),
        ("2xi32, strided<[2]>", "%c0"),
        ("2xi32, affine_map<(i) -> (0)>", "%c0"),
    ] {
        let (mut ir, module) = parse(&format!(
            "func.func @f(%i: index, %x: i32) -> i32 {{
               %c0 = arith.constant 0 : index
               %c2 = arith.constant 2 : index
               %minus = arith.constant -1 : index
               %empty = memref.alloca() : memref<3x0xi32>
               %m = memref.alloca() : memref<{ty}>
               memref.store %x, %m[{indices}] : memref<{ty}>
               %r = memref.load %m[{indices}] : memref<{ty}>
               return %r : i32
             }}"
        ));
        let before = checked_text(&ir, module);
        promote(&mut ir, module);
        assert_eq!(checked_text(&ir, module), before);
    }
}

#[test]
fn a_cast_is_the_same_variable() {
    let input = "
      func.func @f(%x: i32) -> i32 {
        %m = memref.alloca() : memref<i32>
        %unranked = memref.cast %m : memref<i32> to memref<*xi32>
        %same = memref.cast %unranked : memref<*xi32> to memref<i32>
        memref.store %x, %same[] : memref<i32>
        %r = memref.load %m[] : memref<i32>
        return %r : i32
      }";
    check(
        input,
        promote,
        expect![[r#"
        module {
          func.func @f(%arg0: i32) -> i32 {
            return %arg0 : i32
          }
        }
    "#]],
    );
}

#[test]
fn a_stored_value_leaves_an_alloca_scope_as_a_result() {
    let input = "
      func.func @f(%x: i32) -> i32 {
        %m = memref.alloca() : memref<i32>
        memref.alloca_scope {
          %square = arith.muli %x, %x : i32
          memref.store %square, %m[] : memref<i32>
        }
        %r = memref.load %m[] : memref<i32>
        return %r : i32
      }";
    check(
        input,
        promote,
        expect![[r#"
        module {
          func.func @f(%arg0: i32) -> i32 {
            %0 = memref.alloca_scope  -> (i32) {
              %1 = arith.muli %arg0, %arg0 : i32
              memref.alloca_scope.return %1 : i32
            }
            return %0 : i32
          }
        }
    "#]],
    );
}

/// The chain is long enough that a round for each copy, or a walk for each cast, would take minutes.
#[test]
fn an_address_is_followed_through_a_long_chain_of_copies_or_casts() {
    const LENGTH: usize = 10_000;
    for next in ["memref.load %vK[] : memref<!p>", "memref.cast %pK : !p to !p"] {
        let link = |k: usize| {
            format!(
                "%v{k} = memref.alloca() : memref<!p>
                 memref.store %p{k}, %v{k}[] : memref<!p>
                 %p{} = {}\n",
                k + 1,
                next.replace('K', &k.to_string())
            )
        };
        let chain: String = (0..LENGTH).map(link).collect();
        let (mut ir, module) = parse(&format!(
            "!p = memref<i32>
             func.func @f(%x: i32) -> i32 {{
               %p0 = memref.alloca() : !p
               {chain}
               memref.store %x, %p{LENGTH}[] : !p
               %r = memref.load %p0[] : !p
               return %r : i32
             }}"
        ));
        promote(&mut ir, module);
        let text = checked_text(&ir, module);
        assert!(!text.contains("memref") && text.contains("return %arg0"), "{text}");
    }
}
