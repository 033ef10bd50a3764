//! The table of intrinsics.

use regionir::OpSchema;
use regionir::prelude::*;

use super::debug::*;
use super::families::*;
use super::memory::*;
use super::scalar::*;
use super::vector::*;

/// What the table says about an [`Intrinsic`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Row {
    /// The declaration of the op, with its name and its traits.
    pub schema: &'static OpSchema,
    /// The name in LLVM IR, without the suffixes for overloaded types.
    pub llvm_name: &'static str,
    /// The results whose types are suffixes of the name, which come first. If LLVM's intrinsic has
    /// several results, these are positions in the struct that the op gives.
    pub overloaded_results: &'static [usize],
    /// The arguments whose types are suffixes of the name. These are positions in LLVM's call, so
    /// they count the immediates.
    pub overloaded_operands: &'static [usize],
    /// The constant arguments of LLVM's call that the op holds as properties, in order. Metadata
    /// arguments, and the alignments of masked accesses, are not listed.
    pub immediates: &'static [Immediate],
}

/// An argument of LLVM's intrinsic that is a property of the op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Immediate {
    /// The position among the arguments of LLVM's call.
    pub position: usize,
    /// The name of the property, which is an integer or a float attribute.
    pub property: &'static str,
}

/// The op in the row at `INDEX`, which has no typed op of its own.
#[derive(Clone, Copy)]
struct FamilyMember<const INDEX: usize>(Op);

impl<const INDEX: usize> From<FamilyMember<INDEX>> for Op {
    fn from(member: FamilyMember<INDEX>) -> Self {
        member.0
    }
}

impl<const INDEX: usize> AnyOp for FamilyMember<INDEX> {
    fn from_op_unchecked(op: Op) -> Self {
        Self(op)
    }
}

impl<const INDEX: usize> DeclaredOp for FamilyMember<INDEX> {
    const NAME: &'static str = Self::SCHEMA.name;
    const SCHEMA: &'static OpSchema = ROWS[INDEX].schema;
}

/// The schema of a `family`, for its member `name`.
const fn renamed(family: &OpSchema, name: &'static str, summary: &'static str) -> OpSchema {
    let mut schema = *family;
    schema.name = name;
    schema.summary = summary;
    schema
}

/// Defines [`Intrinsic`], `ROWS` and `register`. A row has the variant, the name in LLVM IR after
/// `llvm.`, the family or the typed op, the overloaded results and the overloaded operands. A typed
/// row also has its immediates. The op of a family's member is named `llvm.intr.` and that name.
macro_rules! table {
    (
        families { $($member:ident $name:literal $family:ident $results:tt $operands:tt;)* }
        typed {
            $($typed:ident $typed_name:literal $op:ident $typed_results:tt $typed_operands:tt
              [$($position:literal $property:literal),*];)*
        }
    ) => {
        /// An intrinsic that has an op. See the [module](super) for an example.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Intrinsic {
            $(#[doc = concat!("`llvm.intr.", $name, "`")] $member,)*
            $(#[doc = concat!("[`", stringify!($op), "`]")] $typed,)*
        }

        const ROWS: &[Row] = &[
            $(Row {
                schema: &renamed(
                    $family::SCHEMA,
                    concat!("llvm.intr.", $name),
                    concat!("LLVM's intrinsic `llvm.", $name, "`."),
                ),
                llvm_name: concat!("llvm.", $name),
                overloaded_results: &$results,
                overloaded_operands: &$operands,
                immediates: &[],
            },)*
            $(Row {
                schema: $op::SCHEMA,
                llvm_name: concat!("llvm.", $typed_name),
                overloaded_results: &$typed_results,
                overloaded_operands: &$typed_operands,
                immediates: &[$(Immediate { position: $position, property: $property }),*],
            },)*
        ];

        impl Intrinsic {
            /// Every intrinsic.
            pub const ALL: &[Self] = &[$(Self::$member,)* $(Self::$typed,)*];

            /// The intrinsic whose op has this name, such as `llvm.intr.sqrt`.
            pub fn from_op_name(name: &str) -> Option<Self> {
                if !name.starts_with("llvm.intr.") {
                    return None;
                }
                match name {
                    $(concat!("llvm.intr.", $name) => Some(Self::$member),)*
                    $($op::NAME => Some(Self::$typed),)*
                    _ => None,
                }
            }
        }

        /// Adds the intrinsics to `dialect`.
        pub(crate) fn register(dialect: Dialect) -> Dialect {
            dialect
                $(.op::<FamilyMember<{ Intrinsic::$member as usize }>>())*
                $(.op::<$op>())*
        }
    };
}

impl Intrinsic {
    /// The intrinsic that `op` is, if it is one.
    pub fn of(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        Self::from_op_name(op.into().schema(ir)?.name)
    }

    /// Its row of the table.
    pub fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The description of an op of this intrinsic, for [`OpBuilder::create_op`]. Add to it any
    /// property that the op requires.
    pub fn state(
        self,
        ctx: &Context,
        loc: Loc,
        result: Option<Type>,
        operands: &[Value],
    ) -> OperationState {
        let mut state = OperationState::new(ctx.op_name(self.row().schema.name), loc);
        state.add_results(result).add_operands(operands.iter().copied());
        state
    }

    /// Creates an op of this intrinsic, which has one result and requires no property. Returns the
    /// result, whose type is `ty`.
    pub fn call(self, b: &mut OpBuilder<'_>, loc: Loc, ty: Type, operands: &[Value]) -> Value {
        let state = self.state(b, loc, Some(ty), operands);
        b.create_op(&state).result_at(b, 0)
    }
}

table! {
    families {
        FAbs "fabs" UnaryFloat [] [0];
        Ceil "ceil" UnaryFloat [] [0];
        Floor "floor" UnaryFloat [] [0];
        Trunc "trunc" UnaryFloat [] [0];
        Round "round" UnaryFloat [] [0];
        RoundEven "roundeven" UnaryFloat [] [0];
        Rint "rint" UnaryFloat [] [0];
        Nearbyint "nearbyint" UnaryFloat [] [0];
        Sqrt "sqrt" UnaryFloat [] [0];
        Exp "exp" UnaryFloat [] [0];
        Exp2 "exp2" UnaryFloat [] [0];
        Exp10 "exp10" UnaryFloat [] [0];
        Log "log" UnaryFloat [] [0];
        Log2 "log2" UnaryFloat [] [0];
        Log10 "log10" UnaryFloat [] [0];
        Sin "sin" UnaryFloat [] [0];
        Cos "cos" UnaryFloat [] [0];
        Tan "tan" UnaryFloat [] [0];
        ASin "asin" UnaryFloat [] [0];
        ACos "acos" UnaryFloat [] [0];
        ATan "atan" UnaryFloat [] [0];
        Sinh "sinh" UnaryFloat [] [0];
        Cosh "cosh" UnaryFloat [] [0];
        Tanh "tanh" UnaryFloat [] [0];
        CopySign "copysign" BinaryFloat [] [0];
        Pow "pow" BinaryFloat [] [0];
        ATan2 "atan2" BinaryFloat [] [0];
        MaxNum "maxnum" BinaryFloat [] [0];
        MinNum "minnum" BinaryFloat [] [0];
        Maximum "maximum" BinaryFloat [] [0];
        Minimum "minimum" BinaryFloat [] [0];
        Fma "fma" TernaryFloat [] [0];
        FMulAdd "fmuladd" TernaryFloat [] [0];
        PowI "powi" FloatAndPower [] [0, 1];
        Ldexp "ldexp" FloatAndPower [] [0, 1];
        Frexp "frexp" SplitFloat [0, 1] [];
        Sincos "sincos" FloatPair [] [0];
        Lround "lround" RoundToInteger [0] [0];
        Lrint "lrint" RoundToInteger [0] [0];
        Llrint "llrint" RoundToInteger [0] [0];
        Llround "llround" RoundScalar [0] [0];
        BitReverse "bitreverse" UnaryInteger [] [0];
        ByteSwap "bswap" UnaryInteger [] [0];
        CtPop "ctpop" UnaryInteger [] [0];
        SMax "smax" BinaryInteger [] [0];
        SMin "smin" BinaryInteger [] [0];
        UMax "umax" BinaryInteger [] [0];
        UMin "umin" BinaryInteger [] [0];
        SAddSat "sadd.sat" BinaryInteger [] [0];
        UAddSat "uadd.sat" BinaryInteger [] [0];
        SSubSat "ssub.sat" BinaryInteger [] [0];
        USubSat "usub.sat" BinaryInteger [] [0];
        SShlSat "sshl.sat" BinaryInteger [] [0];
        UShlSat "ushl.sat" BinaryInteger [] [0];
        Fshl "fshl" TernaryInteger [] [0];
        Fshr "fshr" TernaryInteger [] [0];
        SCmp "scmp" ThreeWayCompare [0] [0];
        UCmp "ucmp" ThreeWayCompare [0] [0];
        SAddWithOverflow "sadd.with.overflow" WithOverflow [0] [];
        UAddWithOverflow "uadd.with.overflow" WithOverflow [0] [];
        SSubWithOverflow "ssub.with.overflow" WithOverflow [0] [];
        USubWithOverflow "usub.with.overflow" WithOverflow [0] [];
        SMulWithOverflow "smul.with.overflow" WithOverflow [0] [];
        UMulWithOverflow "umul.with.overflow" WithOverflow [0] [];
        ReduceAdd "vector.reduce.add" IntegerReduction [] [0];
        ReduceMul "vector.reduce.mul" IntegerReduction [] [0];
        ReduceAnd "vector.reduce.and" IntegerReduction [] [0];
        ReduceOr "vector.reduce.or" IntegerReduction [] [0];
        ReduceXor "vector.reduce.xor" IntegerReduction [] [0];
        ReduceSMax "vector.reduce.smax" IntegerReduction [] [0];
        ReduceSMin "vector.reduce.smin" IntegerReduction [] [0];
        ReduceUMax "vector.reduce.umax" IntegerReduction [] [0];
        ReduceUMin "vector.reduce.umin" IntegerReduction [] [0];
        ReduceFMax "vector.reduce.fmax" FloatReduction [] [0];
        ReduceFMin "vector.reduce.fmin" FloatReduction [] [0];
        ReduceFMaximum "vector.reduce.fmaximum" FloatReduction [] [0];
        ReduceFMinimum "vector.reduce.fminimum" FloatReduction [] [0];
        ReduceFAdd "vector.reduce.fadd" OrderedReduction [] [1];
        ReduceFMul "vector.reduce.fmul" OrderedReduction [] [1];
        ConstrainedSIToFP "experimental.constrained.sitofp" ConstrainedRounding [0] [0];
        ConstrainedUIToFP "experimental.constrained.uitofp" ConstrainedRounding [0] [0];
        ConstrainedFPTrunc "experimental.constrained.fptrunc" ConstrainedRounding [0] [0];
        ConstrainedFPExt "experimental.constrained.fpext" ConstrainedExact [0] [0];
    }
    typed {
        Abs "abs" AbsOp [] [0] [1 "is_int_min_poison"];
        CountLeadingZeros "ctlz" CountLeadingZerosOp [] [0] [1 "is_zero_poison"];
        CountTrailingZeros "cttz" CountTrailingZerosOp [] [0] [1 "is_zero_poison"];
        IsFPClass "is.fpclass" IsFPClassOp [] [0] [1 "bit"];
        Assume "assume" AssumeOp [] [] [];
        Expect "expect" ExpectOp [] [0] [];
        ExpectWithProbability "expect.with.probability" ExpectWithProbabilityOp [] [0] [2 "prob"];
        IsConstant "is.constant" IsConstantOp [] [0] [];
        SSACopy "ssa.copy" SSACopyOp [] [0] [];
        Trap "trap" TrapOp [] [] [];
        DebugTrap "debugtrap" DebugTrapOp [] [] [];
        UBSanTrap "ubsantrap" UBSanTrapOp [] [] [0 "failureKind"];
        EhTypeidFor "eh.typeid.for" EhTypeidForOp [] [0] [];
        Annotation "annotation" AnnotationOp [0] [2] [];
        PtrAnnotation "ptr.annotation" PtrAnnotationOp [0] [2] [];
        VarAnnotation "var.annotation" VarAnnotationOp [] [0, 1] [];
        Memcpy "memcpy" MemcpyOp [] [0, 1, 2] [3 "isVolatile"];
        Memmove "memmove" MemmoveOp [] [0, 1, 2] [3 "isVolatile"];
        Memset "memset" MemsetOp [] [0, 2] [3 "isVolatile"];
        MemcpyInline "memcpy.inline" MemcpyInlineOp [] [0, 1, 2] [2 "len", 3 "isVolatile"];
        MemsetInline "memset.inline" MemsetInlineOp [] [0, 2] [2 "len", 3 "isVolatile"];
        LifetimeStart "lifetime.start" LifetimeStartOp [] [0] [];
        LifetimeEnd "lifetime.end" LifetimeEndOp [] [0] [];
        InvariantStart "invariant.start" InvariantStartOp [] [1] [0 "size"];
        InvariantEnd "invariant.end" InvariantEndOp [] [2] [1 "size"];
        LaunderInvariantGroup "launder.invariant.group" LaunderInvariantGroupOp [] [0] [];
        StripInvariantGroup "strip.invariant.group" StripInvariantGroupOp [] [0] [];
        StackSave "stacksave" StackSaveOp [0] [] [];
        StackRestore "stackrestore" StackRestoreOp [] [0] [];
        VaStart "va_start" VaStartOp [] [0] [];
        VaCopy "va_copy" VaCopyOp [] [0] [];
        VaEnd "va_end" VaEndOp [] [0] [];
        Prefetch "prefetch" PrefetchOp [] [0] [1 "rw", 2 "hint", 3 "cache"];
        ThreadlocalAddress "threadlocal.address" ThreadlocalAddressOp [] [0] [];
        PtrMask "ptrmask" PtrMaskOp [] [0, 1] [];
        NoAliasScopeDecl "experimental.noalias.scope.decl" NoAliasScopeDeclOp [] [] [];
        DbgDeclare "dbg.declare" DbgDeclareOp [] [] [];
        DbgValue "dbg.value" DbgValueOp [] [] [];
        DbgLabel "dbg.label" DbgLabelOp [] [] [];
        MaskedLoad "masked.load" MaskedLoadOp [0] [0] [];
        MaskedStore "masked.store" MaskedStoreOp [] [0, 1] [];
        MaskedGather "masked.gather" MaskedGatherOp [0] [0] [];
        MaskedScatter "masked.scatter" MaskedScatterOp [] [0, 1] [];
        MaskedExpandLoad "masked.expandload" MaskedExpandLoadOp [0] [] [];
        MaskedCompressStore "masked.compressstore" MaskedCompressStoreOp [] [0] [];
        GetActiveLaneMask "get.active.lane.mask" GetActiveLaneMaskOp [0] [0] [];
        VScale "vscale" VScaleOp [0] [] [];
        StepVector "stepvector" StepVectorOp [0] [] [];
        VectorInsert "vector.insert" VectorInsertOp [0] [1] [2 "pos"];
        VectorExtract "vector.extract" VectorExtractOp [0] [0] [1 "pos"];
        VectorInterleave2 "vector.interleave2" VectorInterleave2Op [0] [] [];
        VectorDeinterleave2 "vector.deinterleave2" VectorDeinterleave2Op [] [0] [];
    }
}
