//! What a front end builds, and what a back end reads from it.

use expect_test::expect;
use regionir::prelude::*;
use regionir_llvm::intrinsics::{self, Intrinsic};
use regionir_llvm::{
    self as llvm, ArrayType, FunctionType, GepIndex, Linkage, PointerType, StructType, Structor,
    SwitchCase, VoidType,
};

use crate::dialects_of_cases;
use crate::support::checked_text;

/// The text of a module whose body `build` fills.
fn built(build: impl FnOnce(&mut OpBuilder<'_>, Loc)) -> String {
    let mut ir = Ir::new(&Context::new(dialects_of_cases()));
    let mut b = OpBuilder::new(&mut ir);
    let loc = b.unknown_loc();
    let module = b.create::<ModuleOp>(loc, ());
    b.set_insertion_point_to_end(module.body(&b));
    build(&mut b, loc);
    checked_text(&ir, module)
}

/// Adds a function `f` that returns nothing. `build` fills its entry block.
fn function(
    b: &mut OpBuilder<'_>,
    params: &[Type],
    build: impl FnOnce(&mut OpBuilder<'_>, &[Value]),
) -> llvm::FuncOp {
    let loc = b.unknown_loc();
    let ty = FunctionType::get(b, VoidType.to_type(b), params);
    let function = b.create::<llvm::FuncOp>(loc, ("f", ty));
    b.build_block(function.body(b), loc, params, |b, args| build(b, args));
    function
}

#[test]
fn memory_and_addresses() {
    let text = built(|b, loc| {
        let int = b.int_type(32);
        let lanes = b.vector_type(&[2], int);
        let record = StructType::literal(b, &[int, ArrayType::get(b, b.f32_type(), 4)]);
        function(b, &[int, lanes], |b, args| {
            let one = b.create::<llvm::ConstantOp>(loc, b.int_attr(int, 1)).res(b);
            let slot = b.create::<llvm::AllocaOp>(loc, (one, record)).res(b);
            let indices = [0.into(), 1.into(), GepIndex::Dynamic(args[0])];
            let gep = b.create::<llvm::GepOp>(loc, (slot, record, indices));
            assert_eq!(Vec::from_iter(gep.indices(b)), indices);
            assert_eq!(gep.result_element_type(b), Some(b.f32_type()));
            b.create::<llvm::GepOp>(loc, (slot, int, [args[1]]));
            let first = b.create::<llvm::GepOp>(loc, (slot, record, [0, 0])).res(b);
            let loaded = b.create::<llvm::LoadOp>(loc, (int, first)).res(b);
            let sum = b.create::<llvm::AddOp>(loc, (loaded, one));
            b.set_property(sum, llvm::AddOp::OVERFLOW_FLAGS, llvm::IntegerOverflowFlag::Nsw);
            b.create::<llvm::StoreOp>(loc, (sum.res(b), first));
            b.create::<intrinsics::MemcpyOp>(loc, (slot, first, one, false));
            let whole = b.create::<llvm::PoisonOp>(loc, record).res(b);
            let whole = b.create::<llvm::InsertValueOp>(loc, (whole, one, vec![0])).res(b);
            b.create::<llvm::ExtractValueOp>(loc, (whole, vec![1, 3]));
            b.create::<llvm::ICmpOp>(loc, (llvm::ICmpPredicate::Slt, args[1], args[1]));
            Intrinsic::SMax.call(b, loc, int, &[one, loaded]);
            b.create::<llvm::ReturnOp>(loc, ());
        });
    });
    expect![[r#"
        module {
          llvm.func @f(%arg0: i32, %arg1: vector<2xi32>) {
            %0 = llvm.mlir.constant(1 : i32) : i32
            %1 = llvm.alloca %0 x !llvm.struct<(i32, array<4 x f32>)> : (i32) -> !llvm.ptr
            %2 = llvm.getelementptr %1[0, 1, %arg0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, array<4 x f32>)>
            %3 = llvm.getelementptr %1[%arg1] : (!llvm.ptr, vector<2xi32>) -> vector<2x!llvm.ptr>, i32
            %4 = llvm.getelementptr %1[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, array<4 x f32>)>
            %5 = llvm.load %4 : !llvm.ptr -> i32
            %6 = llvm.add %5, %0 overflow<nsw> : i32
            llvm.store %6, %4 : i32, !llvm.ptr
            "llvm.intr.memcpy"(%1, %4, %0) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
            %7 = llvm.mlir.poison : !llvm.struct<(i32, array<4 x f32>)>
            %8 = llvm.insertvalue %0, %7[0] : !llvm.struct<(i32, array<4 x f32>)> 
            %9 = llvm.extractvalue %8[1, 3] : !llvm.struct<(i32, array<4 x f32>)> 
            %10 = llvm.icmp "slt" %arg1, %arg1 : vector<2xi32>
            %11 = llvm.intr.smax(%0, %5) : (i32, i32) -> i32
            llvm.return
          }
        }
    "#]].assert_eq(&text);
}

#[test]
fn globals_and_calls() {
    let text = built(|b, loc| {
        let int = b.int_type(32);
        let pointer = PointerType::get(b);
        let format = b.create::<llvm::GlobalOp>(loc, ("format", b"%d\n\0"));
        b.create::<llvm::GlobalOp>(loc, ("count", int, Linkage::Internal, b.int_attr(int, 7)));
        let indirect = b.create::<llvm::GlobalOp>(loc, ("indirect", pointer, Linkage::External));
        assert!(indirect.is_declaration(b));
        b.build_block(indirect.initializer(b), loc, &[], |b, _| {
            let address = b.create::<llvm::AddressOfOp>(loc, format).res(b);
            b.create::<llvm::ReturnOp>(loc, address);
            assert_eq!(indirect.initializer_value(b), Some(address));
        });

        let printf_type = FunctionType::variadic(b, int, &[pointer]);
        let printf = b.create::<llvm::FuncOp>(loc, ("printf", printf_type));
        function(b, &[], |b, _| {
            let text = b.create::<llvm::AddressOfOp>(loc, format).res(b);
            let count = b.create::<llvm::CallOp>(loc, (printf, [text])).result(b).unwrap();
            b.create::<llvm::CallOp>(loc, ("printf", printf_type, [text, count]));
            let address = b.create::<llvm::AddressOfOp>(loc, printf).res(b);
            let call = b.create::<llvm::CallOp>(loc, (address, printf_type, [text, count]));
            assert_eq!(call.target(b), Callee::Value(address));
            assert_eq!(call.arguments(b).to_vec(), [text, count]);
            assert_eq!(call.callee_type(b).to_type(b), printf_type);
            b.create::<llvm::CallIntrinsicOp>(loc, (None, "llvm.donothing", []));
            b.create::<llvm::ReturnOp>(loc, ());
        });
        let entries = [Structor { function: b.ident("f"), priority: 101, data: None }];
        assert_eq!(b.create::<llvm::GlobalCtorsOp>(loc, &entries[..]).entries(b), entries);
    });
    expect![[r#"
        module {
          llvm.mlir.global private constant @format("%d\0A\00") {addr_space = 0 : i32}
          llvm.mlir.global internal @count(7 : i32) {addr_space = 0 : i32} : i32
          llvm.mlir.global external @indirect() {addr_space = 0 : i32} : !llvm.ptr {
            %0 = llvm.mlir.addressof @format : !llvm.ptr
            llvm.return %0 : !llvm.ptr
          }
          llvm.func @printf(!llvm.ptr, ...) -> i32
          llvm.func @f() {
            %0 = llvm.mlir.addressof @format : !llvm.ptr
            %1 = llvm.call @printf(%0) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
            %2 = llvm.call @printf(%0, %1) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
            %3 = llvm.mlir.addressof @printf : !llvm.ptr
            %4 = llvm.call %3(%0, %1) vararg(!llvm.func<i32 (ptr, ...)>) : !llvm.ptr, (!llvm.ptr, i32) -> i32
            llvm.call_intrinsic "llvm.donothing"() : () -> ()
            llvm.return
          }
          llvm.mlir.global_ctors ctors = [@f], priorities = [101 : i32], data = [#llvm.zero]
        }
    "#]].assert_eq(&text);
}

#[test]
fn branches() {
    let text = built(|b, loc| {
        let byte = b.int_type(8);
        let function = function(b, &[byte, b.bool_type()], |_, _| {});
        b.set_property(function, llvm::FuncOp::PERSONALITY, "f");
        let body = function.body(b);
        let entry = body.entry(b).unwrap();
        let value = entry.argument_at(b, 0);
        let condition = entry.argument_at(b, 1);
        let [test, call, failed, done] = [(); 4].map(|()| {
            let block = b.create_block(loc, &[]);
            b.move_block(block, BlockPosition::End(body));
            block
        });
        b.add_argument(done, loc, byte);

        b.set_insertion_point_to_end(entry);
        let cases = [SwitchCase { value: (-1).into(), destination: done, operands: vec![value] }];
        let switch = b.create::<llvm::SwitchOp>(loc, (value, test, [], &cases));
        assert_eq!(Vec::from_iter(switch.cases(b)), cases);

        b.set_insertion_point_to_end(test);
        b.create::<llvm::CondBrOp>(loc, (condition, [], [value], call, done));
        b.set_insertion_point_to_end(call);
        let callee = Callee::Symbol(b.symbol_ref_attr("f"));
        let ty = function.function_type(b).to_type(b);
        let args = (callee, ty, [value, condition], (done, [value]), (failed, []));
        b.create::<llvm::InvokeOp>(loc, args);
        b.set_insertion_point_to_end(failed);
        let pad = b.create::<llvm::LandingpadOp>(loc, (byte, []));
        b.set_property(pad, llvm::LandingpadOp::CLEANUP, Unit);
        b.create::<llvm::BrOp>(loc, ([pad.res(b)], done));
        b.set_insertion_point_to_end(done);
        b.create::<llvm::UnreachableOp>(loc, ());
    });
    expect![[r#"
        module {
          llvm.func @f(%arg0: i8, %arg1: i1) attributes {personality = @f} {
            llvm.switch %arg0 : i8, ^bb1 [
              -1: ^bb4(%arg0 : i8)
            ]
          ^bb1:  // pred: ^bb0
            llvm.cond_br %arg1, ^bb2, ^bb4(%arg0 : i8)
          ^bb2:  // pred: ^bb1
            llvm.invoke @f(%arg0, %arg1) to ^bb4(%arg0 : i8) unwind ^bb3 : (i8, i1) -> ()
          ^bb3:  // pred: ^bb2
            %0 = llvm.landingpad cleanup : i8
            llvm.br ^bb4(%0 : i8)
          ^bb4(%1: i8):  // 4 preds: ^bb0, ^bb1, ^bb2, ^bb3
            llvm.unreachable
          }
        }
    "#]]
    .assert_eq(&text);
}
