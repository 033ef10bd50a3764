//! Branches and switches.

use crate::support::{call, compile};

#[test]
fn a_loop_carries_an_aggregate() {
    let executable = compile(
        r#"!pair = !llvm.struct<(i64, i64)>
        llvm.func @fibonacci(%n: i32) -> i64 {
          %start = llvm.mlir.constant([0, 1]) : !pair
          %zero = llvm.mlir.zero : i32
          %one = llvm.mlir.constant(1 : i32) : i32
          llvm.br ^test(%n, %start : i32, !pair)
        ^done:
          llvm.return %a : i64
        ^test(%left: i32, %pair: !pair):
          %a = llvm.extractvalue %pair[0] : !pair
          %b = llvm.extractvalue %pair[1] : !pair
          %sum = llvm.add %a, %b : i64
          %0 = llvm.insertvalue %b, %pair[0] : !pair
          %1 = llvm.insertvalue %sum, %0[1] : !pair
          %fewer = llvm.sub %left, %one : i32
          %ends = llvm.icmp "eq" %left, %zero : i32
          llvm.cond_br %ends, ^done, ^test(%fewer, %1 : i32, !pair)
        }"#,
    );
    assert_eq!(call!(executable, "fibonacci"(50) -> u64), 12_586_269_025);
}

#[test]
fn a_switch_finds_dense_and_sparse_cases() {
    let keys = [-128, -3, -2, -1, 0, 1, 2, 4, 5, 9, 60, 100, 127];
    for width in [8, 24, 32, 64, 100] {
        let constants = keys.map(|key| format!("%c{key} = llvm.mlir.constant({key}) : i64\n"));
        let cases = keys.map(|key| format!("{key}: ^exit(%c{key} : i64)"));
        let executable = compile(&format!(
            "llvm.func @f(%x: i128) -> i64 {{
               {}
               %other = llvm.mlir.constant(1000) : i64
               %key = llvm.trunc %x : i128 to i{width}
               llvm.switch %key : i{width}, ^exit(%other : i64) [{}]
             ^exit(%r: i64):
               llvm.return %r : i64
             }}",
            constants.concat(),
            cases.join(", "),
        ));
        let far = (width > 32).then_some((1 << 32) + 2);
        for x in (-128..128).chain(far) {
            let expected = if keys.contains(&x) { x } else { 1000 };
            assert_eq!(call!(executable, "f"(i128::from(x)) -> i64), expected, "i{width}");
        }
    }
}

#[test]
fn a_computed_goto_reaches_the_block_whose_address_it_has() {
    let executable = compile(
        "llvm.mlir.global internal constant @stored() : !llvm.ptr {
          %0 = llvm.blockaddress <function = @f, tag = <id = 7>> : !llvm.ptr
          llvm.return %0 : !llvm.ptr
        }
        llvm.func @f(%first: i1, %x: i32, %y: i32) -> i32 {
          %a = llvm.blockaddress <function = @f, tag = <id = 0>> : !llvm.ptr
          %table = llvm.mlir.addressof @stored : !llvm.ptr
          %b = llvm.load %table : !llvm.ptr -> !llvm.ptr
          %target = llvm.select %first, %a, %b : i1, !llvm.ptr
          llvm.indirectbr %target : !llvm.ptr, [^a(%x : i32), ^b]
        ^a(%r: i32):
          llvm.blocktag <id = 0>
          llvm.return %r : i32
        ^b:
          llvm.blocktag <id = 7>
          llvm.return %y : i32
        }",
    );
    assert_eq!(call!(executable, "f"(true, 1, 2) -> i32), 1);
    assert_eq!(call!(executable, "f"(false, 1, 2) -> i32), 2);
}
