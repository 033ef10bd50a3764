//! The `memref` dialect. Its text and its verifiers are tested in `tests/cases`, and its
//! patterns in `dialects/standard/tests/files`.

use regionir::dialects::memref::{
    self, MemRefType, MixedIndex, Permutation, Reassociation, Slice, StridedLayout,
};
use regionir::dialects::{self, func};
use regionir::prelude::*;
use regionir::transforms::{link, symbol_dce};

use crate::support::{checked_text, parse};

#[test]
fn strides_come_from_any_linear_layout() {
    let ctx = Context::new(Dialects::new());
    let layout = |text: &str| {
        let ty = ctx.parse_type(format!("memref<{text}>")).unwrap();
        let layout = MemRefType::of(&ctx, ty)?.strided_layout(&ctx);
        layout.map(|layout: StridedLayout| layout.to_attr(&ctx).display(&ctx).to_string())
    };
    for (ty, expected) in [
        ("f32", Some("strided<[]>")),
        ("2x?x3x4xf32", Some("strided<[?, 12, 4, 1]>")),
        ("2x0x3xf32", Some("strided<[?, 3, 1]>")),
        ("2x4611686018427387904x4xf32", Some("strided<[?, 4, 1]>")),
        ("2xf32, strided<[-3], offset: ?>", Some("strided<[-3], offset: ?>")),
        (
            "2x2xf32, affine_map<(i, j) -> ((i * 3 + j + 1) * 2 + i)>",
            Some("strided<[7, 2], offset: 2>"),
        ),
        ("2x2xf32, affine_map<(i, j)[s] -> (s * i + s)>", Some("strided<[?, 0], offset: ?>")),
        ("2x2xf32, affine_map<(i, j) -> (j, i)>", None),
        ("2xf32, affine_map<(i) -> (i mod 2)>", None),
        ("*xf32", None),
    ] {
        assert_eq!(layout(ty).as_deref(), expected, "{ty}");
    }
}

#[test]
fn builders_infer_the_types_of_views() {
    let (mut ir, module) = parse("func.func @f(%m: memref<8x4xf32, 1>, %i: index) { return }");
    let body = module.walk_of::<func::FuncOp>(&ir).next().unwrap().body(&ir).entry(&ir).unwrap();
    let matrix = body.argument_at(&ir, 0);
    let index = MixedIndex::Dynamic(body.argument_at(&ir, 1));
    let mut b = OpBuilder::at_start(&mut ir, body);
    let loc = b.here();

    let row = Slice::new([index, 0.into()], [1, 2], [1, 2]);
    let reduced = b.create::<memref::SubViewOp>(loc, (matrix, &row, &[0][..]));
    assert_eq!((reduced.slice(&b), reduced.dropped_dims(&b)), (row.clone(), vec![0]));
    let sizes = [2, 4, 4].map(MixedIndex::Static);
    let views: [Op; 7] = [
        *reduced,
        *b.create::<memref::SubViewOp>(loc, (matrix, &row)),
        *b.create::<memref::ReinterpretCastOp>(loc, (matrix, &Slice::new([3], [index], [2]))),
        *b.create::<memref::TransposeOp>(loc, (matrix, Permutation(vec![1, 0]))),
        *b.create::<memref::CollapseShapeOp>(loc, (matrix, Reassociation(vec![2]))),
        *b.create::<memref::ExpandShapeOp>(loc, (matrix, Reassociation(vec![2, 1]), &sizes[..])),
        *b.create::<memref::ExtractStridedMetadataOp>(loc, matrix),
    ];
    let expected = [
        "memref<2xf32, strided<[2], offset: ?>, 1>",
        "memref<1x2xf32, strided<[4, 2], offset: ?>, 1>",
        "memref<?xf32, strided<[2], offset: 3>, 1>",
        "memref<4x8xf32, strided<[1, 4]>, 1>",
        "memref<32xf32, 1>",
        "memref<2x4x4xf32, 1>",
        "memref<f32, 1>",
    ];
    assert_eq!(views.map(|op| op.result_at(&b, 0).ty(&b).display(&b).to_string()), expected);

    let revision = b.revision();
    let huge = Slice::new([1, 0], [i64::MAX, 1], [i64::MAX, 1]);
    let errors = [
        b.try_create::<memref::SubViewOp>(loc, (matrix, &huge)).unwrap_err(),
        b.try_create::<memref::SubViewOp>(loc, (matrix, &row, &[7][..])).unwrap_err(),
        b.try_create::<memref::TransposeOp>(loc, (matrix, Permutation(vec![0, 9]))).unwrap_err(),
        b.try_create::<memref::CollapseShapeOp>(loc, (matrix, Reassociation(vec![usize::MAX, 3])))
            .unwrap_err(),
    ];
    let expected = [
        "'memref.subview' op leaves the bounds of its source in dimension 0",
        "'memref.subview' op cannot drop dimension 7: its size is not 1",
        "'memref.transpose' op must permute the 2 dimensions of its source",
        "'memref.collapse_shape' op must put each of the 2 expanded dimensions in a group",
    ];
    assert_eq!(errors.each_ref().map(Diagnostic::message), expected);
    assert_eq!(b.revision(), revision);
    checked_text(&ir, module);
}

#[test]
fn effects_name_the_memref_that_they_act_on() {
    let (ir, module) = parse(
        "func.func @f(%a: memref<1xi32>, %b: memref<1xi32>, %i: index, %k: i32) {
           %0 = memref.alloca() : memref<i32>
           %1 = memref.load %a[%i] : memref<1xi32>
           memref.store %k, %a[%i] : memref<1xi32>
           memref.copy %a, %b : memref<1xi32> to memref<1xi32>
           memref.prefetch %a[%i], write, locality<0>, data : memref<1xi32>
           %2 = memref.atomic_rmw addi %k, %a[%i] : (i32, memref<1xi32>) -> i32
           %3 = memref.reshape %a(%b) : (memref<1xi32>, memref<1xi32>) -> memref<?xi32>
           %4 = memref.realloc %a : memref<1xi32> to memref<2xi32>
           memref.dma_wait %b[%i], %i : memref<1xi32>
           memref.dealloc %b : memref<1xi32>
           %5 = memref.dim %b, %i : memref<1xi32>
           %6 = memref.cast %b : memref<1xi32> to memref<*xi32>
           %7 = memref.cast %6 : memref<*xi32> to memref<?xi32>
           return
         }",
    );
    let describe = |op: Op| {
        let describe_effect = |effect: Effect| {
            let EffectTarget::Value(target) = effect.target else {
                return format!(" {:?}(resource)", effect.kind);
            };
            let position = op.operands(&ir).position(|operand| operand == target);
            format!(
                " {:?}({})",
                effect.kind,
                position.map_or("result".into(), |position| position.to_string())
            )
        };
        let effects =
            op.own_effects(&ir).map(|effects| effects.into_iter().map(describe_effect).collect());
        let removable = if op.is_removable(&ir) { " removable" } else { "" };
        let speculatable = if op.is_speculatable(&ir) { " speculatable" } else { "" };
        format!(
            "{}{}{removable}{speculatable}",
            op.name(&ir),
            effects.unwrap_or(" unknown".to_owned())
        )
    };
    let found: Vec<_> =
        module.walk(&ir).filter(|op| op.dialect_name(&ir) == "memref").map(describe).collect();
    let expected = [
        "memref.alloca Allocate(result) removable",
        "memref.load Read(0) removable",
        "memref.store Write(1)",
        "memref.copy Read(0) Write(1)",
        "memref.prefetch Read(0) Write(resource)",
        "memref.atomic_rmw Read(1) Write(1)",
        "memref.reshape Read(1) removable",
        "memref.realloc Read(0) Free(0) Allocate(result) Write(result)",
        "memref.dma_wait unknown",
        "memref.dealloc Free(0)",
        "memref.dim removable",
        "memref.cast removable speculatable",
        "memref.cast removable",
    ];
    assert_eq!(found, expected);
}

#[test]
fn globals_are_built_linked_and_erased() {
    let (mut ir, program) = parse(
        r#"memref.global @limit : memref<i8>
           memref.global "private" @unused : memref<i8> = uninitialized"#,
    );
    let library = ir.parse("").unwrap();
    let body = library.body(&ir);
    let mut b = OpBuilder::at_end(&mut ir, body);
    let ty = b.parse_type("memref<i8>").unwrap();
    let nine = b.parse_attr("dense<9> : tensor<i8>").unwrap();
    let global = b.create::<memref::GlobalOp>(b.here(), ("limit", ty, nine));
    b.create::<memref::GetGlobalOp>(b.here(), global);

    link::module(&mut ir, program, library).unwrap();
    symbol_dce::run(&mut ir, program);
    let text = checked_text(&ir, program);
    assert_eq!(text.matches("memref.global").count(), 1, "{text}");
    assert!(text.contains("memref.global @limit : memref<i8> = dense<9>\n"), "{text}");
}

#[test]
fn a_dialect_of_ones_own_replaces_a_standard_one() {
    let text = "func.func @f() -> complex<f32> {
      %variable = memref.alloca() : memref<complex<f32>>
      %0 = memref.load %variable[] : memref<complex<f32>>
      return %0 : complex<f32>
    }";
    let promoted = |dialects: Dialects| {
        let (mut ir, module) = crate::support::parse_in(dialects, text);
        let pipeline =
            Pipeline::parse("builtin.module(mem2reg)", &regionir::transforms::pass::builtin());
        pipeline.unwrap().run(&mut ir, module).unwrap();
        checked_text(&ir, module)
    };
    assert!(promoted(dialects::standard()).contains("ub.poison"));
    assert!(promoted(dialects::standard().with(Dialect::new("ub"))).contains("memref.load"));

    let ctx = Context::new(dialects::standard().with(Dialect::new("memref")));
    assert!(!ctx.has_op::<memref::LoadOp>() && ctx.has_op::<func::FuncOp>());
}
