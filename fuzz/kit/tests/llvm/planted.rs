//! Bugs that the kit must find, in passes on the llvm dialect and in the lowering to it.

use regionir::layout::DataLayout;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir_llvm::intrinsics::LifetimeEndOp;
use regionir_llvm::{
    AddOp, AllocaOp, BrOp, CallOp, CondBrOp, ConstantOp, FuncOp, GepIndex, GepOp, LoadOp, MulOp,
    PointerType, PoisonOp, StructType, UndefOp,
};
use regionir_testkit::{Checker, FailureKind, Generator};

use crate::setup::{context, lowerable, pipeline};

/// Checks `passes` and then `bug`.
#[track_caller]
fn assert_found(generator: Generator, passes: Pipeline, bug: fn(&mut Ir, Op)) {
    let planted = pass::from_fn("planted", "", move |ir, op, _| {
        bug(ir, op);
        Ok(())
    });
    let failure = Checker::new(generator).seed(0).try_check(passes.then(planted));
    let failure = failure.expect_err("the bug was not found");
    println!("{failure}");
    assert_eq!(failure.kind(), FailureKind::Behaviour, "{failure}");
    assert_eq!(failure.pass(), Some("planted"), "{failure}");
    assert!(failure.program().unwrap().op_count() <= 15, "{failure}");
}

macro_rules! planted {
    ($generator:expr, $passes:literal; $($name:ident,)*) => {$(
        #[test]
        fn $name() {
            assert_found($generator, pipeline($passes), bugs::$name);
        }
    )*};
}

planted! {
    Generator::llvm(&context()).ops(10..=30), "";
    volatile_load_promoted,
    padding_left_out_of_an_offset,
    nsw_kept_when_merging,
    byval_copy_dropped,
    weak_definition_trusted,
    edges_to_one_block_merged,
    lifetime_ended_early,
    undef_turned_into_poison,
}

planted! {
    lowerable(Generator::new(&context()).ops(10..=30).weight("memref", 5)),
    "convert-scf-to-cf,convert-to-llvm";
    rows_one_element_too_short,
    sizes_passed_after_strides,
}

mod bugs {
    use super::*;

    fn all<O: DeclaredOp>(ir: &Ir, root: Op) -> Vec<O> {
        root.walk_of(ir).collect()
    }

    /// The first step of promoting a variable, without regard to `volatile`.
    pub(super) fn volatile_load_promoted(ir: &mut Ir, root: Op) {
        for load in all::<LoadOp>(ir, root) {
            if load.addr(ir).defining_op(ir).is_some_and(|op| op.is::<AllocaOp>(ir)) {
                ir.remove_attr(load, "volatile_");
            }
        }
    }

    /// Computes the address of a field in bytes, as the sum of the sizes before it.
    pub(super) fn padding_left_out_of_an_offset(ir: &mut Ir, root: Op) {
        let mut layout = DataLayout::at(ir, root);
        for gep in all::<GepOp>(ir, root) {
            let Some(ty) = gep.elem_type(ir).downcast::<StructType>(ir) else { continue };
            let indices: Vec<_> = gep.indices(ir).collect();
            let [GepIndex::Constant(0), GepIndex::Constant(field)] = indices[..] else { continue };
            let sizes =
                ty.body[..field as usize].iter().map(|&ty| layout.layout(ir, ty).unwrap().size());
            let offset = sizes.sum::<u64>() as i32;
            let mut b = OpBuilder::before(ir, gep);
            let bytes = b.create::<GepOp>(gep.loc(&b), (gep.base(&b), b.int_type(8), [offset]));
            b.replace_op(gep, bytes);
        }
    }

    /// Replaces an addition by an equal one just before it, which keeps its flags.
    pub(super) fn nsw_kept_when_merging(ir: &mut Ir, root: Op) {
        for add in all::<AddOp>(ir, root) {
            let earlier = add.prev_op(ir).and_then(|op| op.cast::<AddOp>(ir));
            if let Some(earlier) =
                earlier.filter(|earlier| earlier.operands(ir).eq(add.operands(ir)))
            {
                ir.replace_op(add, earlier);
            }
        }
    }

    pub(super) fn byval_copy_dropped(ir: &mut Ir, root: Op) {
        for op in root.walk(ir).collect::<Vec<_>>() {
            ir.remove_attr(op, "arg_attrs");
        }
    }

    pub(super) fn weak_definition_trusted(ir: &mut Ir, root: Op) {
        let [weak, trusted] = ["weak", "weak_odr"]
            .map(|name| ir.parse_attr(format!("#llvm.linkage<{name}>")).unwrap());
        for op in root.walk(ir).collect::<Vec<_>>() {
            if op.attr(ir, "linkage") == Some(weak) {
                ir.set_attr(op, "linkage", trusted);
            }
        }
    }

    pub(super) fn edges_to_one_block_merged(ir: &mut Ir, root: Op) {
        for branch in all::<CondBrOp>(ir, root) {
            let target = branch.true_dest(ir);
            if target == branch.false_dest(ir) {
                let operands = branch.true_dest_operands(ir).to_vec();
                let mut b = OpBuilder::before(ir, branch);
                b.create::<BrOp>(branch.loc(&b), (operands, target));
                b.erase_op(branch);
            }
        }
    }

    /// Ends a lifetime after the last direct use of the address in a block, though a pointer that is
    /// derived from it may be used later.
    pub(super) fn lifetime_ended_early(ir: &mut Ir, root: Op) {
        for end in all::<LifetimeEndOp>(ir, root) {
            let pointer = end.ptr(ir);
            let mut earlier = std::iter::successors(end.prev_op(ir), |op| op.prev_op(ir));
            if let Some(user) = earlier.find(|op| op.operands(ir).any(|operand| operand == pointer))
            {
                ir.move_op(end, InsertionPoint::After(user));
            }
        }
    }

    /// Takes each constant stride in the computation of an address to be one less.
    pub(super) fn rows_one_element_too_short(ir: &mut Ir, root: Op) {
        for product in all::<MulOp>(ir, root) {
            let is_offset =
                product.res(ir).users(ir).any(|user| user.is::<GepOp>(ir) || user.is::<AddOp>(ir));
            let stride = product.rhs(ir).constant(ir).and_then(|stride| stride.as_int(ir));
            let (true, Some(stride)) = (is_offset, stride) else { continue };
            let mut b = OpBuilder::before(ir, product);
            let wrong = b.int_attr(product.rhs(&b).ty(&b), stride - Int::from(1));
            let wrong = b.create::<ConstantOp>(product.loc(&b), wrong).res(&b);
            ir.set_operand(product, 1, wrong);
        }
    }

    /// Swaps the two numbers after the offset of a descriptor that goes to an external function.
    pub(super) fn sizes_passed_after_strides(ir: &mut Ir, root: Op) {
        for call in all::<CallOp>(ir, root) {
            let callee = call
                .attr(ir, "callee")
                .and_then(|name| SymbolTables::new().resolve(ir, call, name));
            let is_external =
                callee.and_then(|op| op.cast::<FuncOp>(ir)).is_some_and(|op| op.is_declaration(ir));
            let types: Vec<_> = call.operand_types(ir).collect();
            let [pointer, index] = [PointerType::get(ir), ir.int_type(64)];
            let start =
                types.windows(5).position(|types| types == [pointer, pointer, index, index, index]);
            let (true, Some(start)) = (is_external, start) else { continue };
            let mut operands = call.operands(ir).to_vec();
            operands.swap(start + 3, start + 4);
            ir.set_operands(call, &operands);
        }
    }

    pub(super) fn undef_turned_into_poison(ir: &mut Ir, root: Op) {
        for undef in all::<UndefOp>(ir, root) {
            let mut b = OpBuilder::before(ir, undef);
            let poison = b.create::<PoisonOp>(undef.loc(&b), undef.res(&b).ty(&b));
            b.replace_op(undef, poison);
        }
    }
}
