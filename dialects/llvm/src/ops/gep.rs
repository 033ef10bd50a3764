//! `llvm.getelementptr`.

use regionir::OperandName;
use regionir::prelude::*;
use regionir::transforms::lift::AddressCast;
use regionir::transforms::memory::Address;
use regionir::transforms::sroa::Path;

use super::checks::ensure;
use super::constraints::{IntegerOrVector, PointerOrVector, is_vector, scalar};
use crate::attrs::{GEPNoWrapFlags, upgrade_flags};
use crate::types::{ArrayType, StructType, member_type};

/// What `rawConstantIndices` holds in the place of an index that is an operand.
const DYNAMIC: i32 = i32::MIN;

/// The address of an element. The first index counts whole values of `elem_type`, and each further
/// index picks a member of a struct, array or vector.
///
/// Its builder takes the base, the element type and a list of [`GepIndex`].
///
/// ```mlir
/// %field = llvm.getelementptr inbounds %base[%i, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, f32)>
/// ```
#[doc(alias = "GEPOp")]
#[op("llvm.getelementptr", self_contained, pure, no_builder, verify = Self::check,
     format = "($no_wrap_flags^)? $base `[` custom<Indices>($dynamic_indices, $raw_constant_indices) `]`
               attr-dict `:` functional-type(operands, results) `,` $elem_type",
     implements(Fold, Canonicalize, AddressCast, Path, Address))]
pub struct GepOp {
    #[ty(PointerOrVector)]
    base: Operand,
    #[ty(IntegerOrVector)]
    dynamic_indices: Vec<Operand>,
    /// Each index, with `i32::MIN` in the place of a dynamic one. [`Self::indices`] decodes them.
    #[rename("rawConstantIndices")]
    raw_constant_indices: Vec<i32>,
    elem_type: Type,
    /// The ways of wrapping that give poison.
    #[native]
    #[upgrade(upgrade_flags)]
    #[default]
    #[rename("noWrapFlags")]
    no_wrap_flags: GEPNoWrapFlags,
    #[ty(PointerOrVector)]
    res: OpResult,
}

/// An index of a [`GepOp`]. An `i32` and a `Value` convert to one.
#[doc(alias = "GEPArg")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GepIndex {
    /// A number other than `i32::MIN`. An index into a struct must be of this kind.
    Constant(i32),
    /// A signed integer, or a vector of them.
    Dynamic(Value),
}

impl From<i32> for GepIndex {
    fn from(index: i32) -> Self {
        Self::Constant(index)
    }
}

impl From<Value> for GepIndex {
    fn from(index: Value) -> Self {
        Self::Dynamic(index)
    }
}

impl<I: IntoIterator<Item: Into<GepIndex>>> BuildArgs<GepOp> for (Value, Type, I) {
    #[track_caller]
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (base, elem_type, indices) = self;
        state.add_operands([base]);
        let mut result_type = base.ty(ir);
        let mut raw_indices = Vec::new();
        for index in indices {
            match index.into() {
                GepIndex::Constant(index) => {
                    assert!(index != DYNAMIC, "the index i32::MIN must be given as a value");
                    raw_indices.push(index);
                }
                GepIndex::Dynamic(index) => {
                    // A vector of indices gives a vector of pointers.
                    if is_vector(ir, index.ty(ir)) && !is_vector(ir, result_type) {
                        result_type = index.ty(ir).with_element_type(ir, result_type);
                    }
                    state.add_operands([index]);
                    raw_indices.push(DYNAMIC);
                }
            }
        }
        state.add_results([result_type]).set_property(ir, GepOp::ELEM_TYPE, elem_type);
        state.set_property(ir, GepOp::RAW_CONSTANT_INDICES, raw_indices);
    }
}

impl GepOp {
    /// Its indices, in order.
    pub fn indices(self, ir: &Ir) -> impl Iterator<Item = GepIndex> {
        merge(self.raw_constant_indices(ir), self.dynamic_indices(ir))
    }

    /// The type of what the result points to. It is `None` only if the op is invalid.
    #[doc(alias = "getResultPtrElementType")]
    pub fn result_element_type(self, ir: &Ir) -> Option<Type> {
        self.follow_indices(ir).ok()
    }

    fn follow_indices(self, ir: &Ir) -> Result<Type> {
        self.indices(ir).enumerate().skip(1).try_fold(
            self.elem_type(ir),
            |ty, (position, index)| {
                element_at(ir, ty, index).map_err(|problem| {
                    let ty = ty.display(ir);
                    self.error(
                        ir,
                        format_args!("has index #{position} into '{ty}', which {problem}"),
                    )
                })
            },
        )
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let places =
            self.raw_constant_indices(ir).into_iter().filter(|&raw| raw == DYNAMIC).count();
        ensure!(
            places == self.dynamic_indices(ir).len(),
            self,
            ir,
            "needs exactly one operand for each dynamic index in 'rawConstantIndices'"
        );
        let flags = self.no_wrap_flags(ir);
        ensure!(
            flags.contains(GEPNoWrapFlags::NUSW) || !flags.contains(GEPNoWrapFlags::INBOUNDS_FLAG),
            self,
            ir,
            "cannot have 'inbounds_flag' alone: write 'inbounds'"
        );
        self.follow_indices(ir).map(drop)
    }
}

/// The type of the element of `ty` at `index`, or else why `ty` has none.
fn element_at(ctx: &Context, ty: Type, index: GepIndex) -> std::result::Result<Type, &'static str> {
    if !ty.is::<StructType>(ctx) {
        let of_vector = || is_vector(ctx, ty).then(|| scalar(ctx, ty));
        return ArrayType::element_type_of(ctx, ty).or_else(of_vector).ok_or("has no elements");
    }
    let GepIndex::Constant(index) = index else { return Err("needs a constant index") };
    let member = u64::try_from(index).ok().and_then(|index| member_type(ctx, ty, index));
    member.ok_or("has no such member")
}

fn merge(
    raw_indices: Vec<i32>,
    mut values: impl Iterator<Item = Value>,
) -> impl Iterator<Item = GepIndex> {
    raw_indices.into_iter().map_while(move |raw| {
        if raw == DYNAMIC { values.next().map(GepIndex::Dynamic) } else { Some(raw.into()) }
    })
}

fn parse_indices(p: &mut OpParser<'_>) -> Result<(Vec<OperandName>, Vec<i32>)> {
    let mut names = Vec::new();
    if p.is_next("]") {
        return Ok((names, Vec::new()));
    }
    let raw_indices = p.comma_separated(|p| {
        if p.is_number_next() {
            return p.integer();
        }
        names.push(p.operand()?);
        Ok(DYNAMIC)
    })?;
    Ok((names, raw_indices))
}

fn print_indices(p: &mut OpPrinter<'_>, values: &[Value], raw_indices: Vec<i32>) {
    p.list(merge(raw_indices, values.iter().copied()), |p, index| {
        match index {
            GepIndex::Constant(index) => p.integer(index),
            GepIndex::Dynamic(index) => p.value(index),
        };
    });
}
