//! Calls of functions, of intrinsics by name, and of inline assembly.

use std::ops::Range;

use regionir::Dict;
use regionir::prelude::*;

use super::body::LandingpadOp;
use super::bundles::{BUNDLE_SIZES, BUNDLE_TAGS, check_bundles, parse_bundles, print_bundles};
use super::call_site::{
    CALLEE, CallSite, ParsedCall, VAR_CALLEE_TYPE, parse_variadic_type, print_signature,
};
use super::checks::{check_weights, ensure};
use super::constraints::Compatible;
use super::function::FuncOp;
use super::memory::memory_access;
use super::parameters::{ARG_ATTRS, RES_ATTRS, find_entry};
use super::syntax::{eat_keyword, print_keyword};
use crate::attrs::{
    AccessGroupAttr, AliasScopeAttr, AsmDialect, CConv, CConvAttr, FastmathFlagsAttr,
    MemoryEffectsAttr, TBAATagAttr, TailCallKind, TailCallKindAttr,
};
use crate::types::FunctionType;

memory_access! {
    /// Calls a function, by name or through a pointer.
    ///
    /// | Its builder takes | For |
    /// |---|---|
    /// | `(function: FuncOp, arguments)` | a direct call, with the function's calling convention |
    /// | `(name: &str, function_type, arguments)` | a direct call |
    /// | `(address: Value, function_type, arguments)` | an indirect call |
    /// | `(Callee, function_type, arguments)` | either kind |
    ///
    /// ```mlir
    /// %y = llvm.call @square(%x) : (f32) -> f32
    /// %n = llvm.call %print(%text, %y) vararg(!llvm.func<i32 (ptr, ...)>) : !llvm.ptr, (!llvm.ptr, f32) -> i32
    /// ```
    #[op("llvm.call", self_contained, operand_segments, custom_syntax, no_builder, verify = Self::check,
         implements(Call, SymbolUser))]
    pub struct CallOp {
        /// The type of the callee, if it is variadic.
        var_callee_type: Option<FunctionType>,
        /// The name of the callee, if the call is direct.
        callee: Option<FlatSymbolRef>,
        /// The address of the callee if the call is indirect, and then the arguments.
        #[ty(Compatible)]
        callee_operands: Vec<Operand>,
        #[default]
        #[rename("fastmathFlags")]
        fastmath_flags: FastmathFlagsAttr,
        #[default]
        #[rename("CConv")]
        cconv: CConvAttr,
        #[default]
        #[rename("TailCallKind")]
        tail_call_kind: TailCallKindAttr,
        memory_effects: Option<MemoryEffectsAttr>,
        convergent: Unit,
        no_unwind: Unit,
        will_return: Unit,
        #[ty(Compatible)]
        #[split_by(op_bundle_sizes)]
        op_bundle_operands: Vec<Operand>,
        op_bundle_sizes: Vec<i32>,
        op_bundle_tags: Option<Vec<Ident>>,
        /// A dictionary for each argument.
        arg_attrs: Option<Vec<Dict>>,
        /// A dictionary for the result.
        res_attrs: Option<Vec<Dict>>,
        no_inline: Unit,
        always_inline: Unit,
        inline_hint: Unit,
        #[ty(Compatible)]
        result: Option<OpResult>,
    }
}

impl<A: AsRef<[Value]>> BuildArgs<CallOp> for (Callee, Type, A) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (callee, ty, arguments) = self;
        CallSite::fill(ir, state, callee, ty, arguments.as_ref());
        state.set_operand_segments(ir, &[state.operands().len(), 0]);
    }
}

impl<A: AsRef<[Value]>> BuildArgs<CallOp> for (&str, Type, A) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (name, ty, arguments) = self;
        let callee = Callee::Symbol(ir.symbol_ref_attr(name));
        BuildArgs::<CallOp>::fill((callee, ty, arguments), ir, state);
    }
}

impl<A: AsRef<[Value]>> BuildArgs<CallOp> for (Value, Type, A) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (address, ty, arguments) = self;
        BuildArgs::<CallOp>::fill((Callee::Value(address), ty, arguments), ir, state);
    }
}

impl<A: AsRef<[Value]>> BuildArgs<CallOp> for (FuncOp, A) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (function, arguments) = self;
        let SymbolName(name) = function.sym_name(ir);
        let callee = Callee::Symbol(FlatSymbolRef(name).to_attr(ir));
        BuildArgs::<CallOp>::fill(
            (callee, function.function_type(ir).to_type(ir), arguments),
            ir,
            state,
        );
        state.set_property(ir, CallOp::CCONV, function.cconv(ir));
    }
}

/// The properties that the custom form of a call shows outside its dictionary. An invoke has all
/// but the first.
const SHOWN: [&str; 8] = [
    "TailCallKind",
    "CConv",
    CALLEE,
    VAR_CALLEE_TYPE,
    BUNDLE_SIZES,
    BUNDLE_TAGS,
    ARG_ATTRS,
    RES_ATTRS,
];

/// Gives `llvm.call` and `llvm.invoke` the accessors that they share.
macro_rules! call_accessors {
    ($($name:ident),*) => {$(
        impl $name {
            /// The name or the address of the function that it calls.
            pub fn target(self, ir: &Ir) -> Callee {
                CallSite(*self).callee(ir)
            }

            /// The arguments, with the variadic ones.
            #[doc(alias = "getArgOperands")]
            pub fn arguments(self, ir: &Ir) -> Values<'_> {
                CallSite(*self).arguments(ir)
            }

            /// The type of the function that it calls.
            #[doc(alias = "getCalleeFunctionType")]
            pub fn callee_type(self, ir: &Ir) -> FunctionType {
                CallSite(*self).callee_type(ir)
            }

            /// The attribute `name`, such as `llvm.byval`, of the argument at `index`.
            pub fn arg_attr(self, ir: &Ir, index: usize, name: &str) -> Option<Attr> {
                find_entry(ir, *self, ARG_ATTRS, index, name)
            }

            /// The attribute `name`, such as `llvm.signext`, of the result.
            pub fn res_attr(self, ir: &Ir, name: &str) -> Option<Attr> {
                find_entry(ir, *self, RES_ATTRS, 0, name)
            }
        }
    )*};
}
call_accessors!(CallOp, InvokeOp);

impl CallOp {
    pub(crate) fn is_must_tail(self, ir: &Ir) -> bool {
        self.tail_call_kind(ir).tail_call_kind == TailCallKind::MustTail
    }

    fn check(self, ir: &Ir) -> Result<()> {
        CallSite(*self).check(ir)
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        // Most calls have no keywords, so do not try each.
        if !p.is_next("@") && !p.is_next("%") {
            state.set_property(ctx, Self::CCONV, eat_keyword(p).unwrap_or(CConv::C));
            let kind = eat_keyword(p).unwrap_or(TailCallKind::None);
            state.set_property(ctx, Self::TAIL_CALL_KIND, kind);
        }
        let call = ParsedCall::parse(p, state)?;
        parse_variadic_type(p, state)?;
        let bundled = parse_bundles(p, state)?;
        p.attr_dict(state)?;
        let count = call.parse_types(p, state)?;
        state.set_operand_segments(ctx, &[count, bundled.len()]).add_operands(bundled);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let site = CallSite(*self);
        print_keyword(p, self.cconv(ir).calling_conv, CConv::C);
        print_keyword(p, self.tail_call_kind(ir).tail_call_kind, TailCallKind::None);
        site.print_callee(p);
        site.print_variadic_type(p);
        print_bundles(p, self.op_bundle_tags(ir), self.op_bundle_operands_parts(ir));
        site.print_types(p.attr_dict(self, &SHOWN));
    }
}

impl Call for CallOp {
    fn callee(&self, ir: &Ir) -> Callee {
        match self.target(ir) {
            // Such a call must keep the signature of its caller, and its result must be returned.
            // So it names no callee, and transforms see only that it refers to a function.
            Callee::Symbol(_) if self.is_must_tail(ir) => Callee::Symbol(ir.unit_attr()),
            target => target,
        }
    }

    fn argument_range(&self, ir: &Ir) -> Range<usize> {
        CallSite(**self).fixed_argument_range(ir)
    }

    fn may_inline(&self, ir: &Ir) -> bool {
        !self.no_inline(ir) && self.op_bundle_tags(ir).is_none() && !self.is_must_tail(ir)
    }

    fn may_return_twice(&self, ir: &Ir, tables: &mut SymbolTables) -> bool {
        CallSite(**self).may_return_twice(ir, tables)
    }

    fn signature_changed(&self, ir: &mut Ir, signature: &Signature) {
        CallSite(**self).signature_changed(ir, signature);
    }
}

impl SymbolUser for CallOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let site = CallSite(**self);
        site.check_callee(ir, tables)?.map_or(Ok(()), |callee| site.check_location(ir, callee))
    }
}

/// Calls a function. It continues at one block if the function returns, and at another if the
/// function unwinds.
///
/// As in MLIR, the verifier does not look up the callee.
///
/// Its builder takes the [`Callee`], its function type, the arguments, the normal block with its
/// arguments as a pair, and the unwind block with its arguments as a pair.
///
/// ```mlir
/// %y = llvm.invoke @f(%x) to ^next unwind ^failed : (i32) -> i32
/// ```
#[op("llvm.invoke", terminator, operand_segments, custom_syntax, no_builder, verify = Self::check,
     implements(Branch, Call))]
pub struct InvokeOp {
    /// The type of the callee, if it is variadic.
    var_callee_type: Option<FunctionType>,
    /// The name of the callee, if the call is direct.
    callee: Option<FlatSymbolRef>,
    /// The address of the callee if the call is indirect, and then the arguments.
    #[ty(Compatible)]
    callee_operands: Vec<Operand>,
    /// A dictionary for each argument.
    arg_attrs: Option<Vec<Dict>>,
    /// A dictionary for the result.
    res_attrs: Option<Vec<Dict>>,
    #[ty(Compatible)]
    normal_dest_operands: Vec<Operand>,
    #[ty(Compatible)]
    unwind_dest_operands: Vec<Operand>,
    /// How often each edge is taken, relative to the other.
    branch_weights: Option<Vec<i32>>,
    #[default]
    #[rename("CConv")]
    cconv: CConvAttr,
    #[ty(Compatible)]
    #[split_by(op_bundle_sizes)]
    op_bundle_operands: Vec<Operand>,
    op_bundle_sizes: Vec<i32>,
    op_bundle_tags: Option<Vec<Ident>>,
    #[ty(Compatible)]
    result: Option<OpResult>,
    normal_dest: Successor,
    unwind_dest: Successor,
}

impl<A: AsRef<[Value]>, N: AsRef<[Value]>, U: AsRef<[Value]>> BuildArgs<InvokeOp>
    for (Callee, Type, A, (Block, N), (Block, U))
{
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (callee, ty, arguments, (normal, to_normal), (unwind, to_unwind)) = self;
        let to_normal = to_normal.as_ref();
        let to_unwind = to_unwind.as_ref();
        CallSite::fill(ir, state, callee, ty, arguments.as_ref());
        let sizes = [state.operands().len(), to_normal.len(), to_unwind.len(), 0];
        state.set_operand_segments(ir, &sizes).add_successors([normal, unwind]);
        state.add_operands(to_normal.iter().chain(to_unwind).copied());
    }
}

impl InvokeOp {
    fn check(self, ir: &Ir) -> Result<()> {
        CallSite(*self).check(ir)?;
        let first = self.unwind_dest(ir).first_op(ir);
        ensure!(
            first.is_some_and(|op| op.is::<LandingpadOp>(ir)),
            self,
            ir,
            "must unwind to a block that starts with an 'llvm.landingpad'"
        );
        check_weights(ir, *self, self.branch_weights(ir))
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        state.set_property(ctx, Self::CCONV, eat_keyword(p).unwrap_or(CConv::C));
        let call = ParsedCall::parse(p, state)?;
        p.expect("to")?;
        let (normal, to_normal) = p.successor_with_operands()?;
        p.expect("unwind")?;
        let (unwind, to_unwind) = p.successor_with_operands()?;
        parse_variadic_type(p, state)?;
        let bundled = parse_bundles(p, state)?;
        p.attr_dict(state)?;
        let count = call.parse_types(p, state)?;
        state.set_operand_segments(ctx, &[count, to_normal.len(), to_unwind.len(), bundled.len()]);
        state.add_operands(to_normal).add_operands(to_unwind).add_operands(bundled);
        state.add_successors([normal, unwind]);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        // MLIR's parser would mix up the operands of the bundles with those of the successors.
        let passes_values =
            !self.normal_dest_operands(ir).is_empty() || !self.unwind_dest_operands(ir).is_empty();
        if passes_values && !self.op_bundle_operands(ir).is_empty() {
            return p.generic_instead(self);
        }
        let site = CallSite(*self);
        print_keyword(p, self.cconv(ir).calling_conv, CConv::C);
        site.print_callee(p);
        p.text(" to ").successor_with_operands(self.normal_dest(ir), self.normal_dest_operands(ir));
        p.text(" unwind ");
        p.successor_with_operands(self.unwind_dest(ir), self.unwind_dest_operands(ir));
        site.print_variadic_type(p);
        print_bundles(p, self.op_bundle_tags(ir), self.op_bundle_operands_parts(ir));
        site.print_types(p.attr_dict(self, &SHOWN[1..]));
    }
}

impl Branch for InvokeOp {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.operand_group_range(ir, 1), self.operand_group_range(ir, 2)]
    }
}

impl Call for InvokeOp {
    fn callee(&self, ir: &Ir) -> Callee {
        self.target(ir)
    }

    fn argument_range(&self, ir: &Ir) -> Range<usize> {
        CallSite(**self).fixed_argument_range(ir)
    }

    /// The calls in the callee's body would have to become invokes.
    fn may_inline(&self, _: &Ir) -> bool {
        false
    }

    fn may_return_twice(&self, ir: &Ir, tables: &mut SymbolTables) -> bool {
        CallSite(**self).may_return_twice(ir, tables)
    }

    fn signature_changed(&self, ir: &mut Ir, signature: &Signature) {
        CallSite(**self).signature_changed(ir, signature);
    }
}

/// Calls an intrinsic that has no op of its own. Its builder takes the result type as an `Option`,
/// the name and the arguments.
///
/// ```mlir
/// %cycles = llvm.call_intrinsic "llvm.readcyclecounter"() : () -> i64
/// ```
#[op("llvm.call_intrinsic", operand_segments, custom_syntax, no_builder, verify = Self::check)]
pub struct CallIntrinsicOp {
    /// The name, which starts with `llvm.`.
    intrin: Ident,
    #[ty(Compatible)]
    args: Vec<Operand>,
    #[default]
    #[rename("fastmathFlags")]
    fastmath_flags: FastmathFlagsAttr,
    #[ty(Compatible)]
    #[split_by(op_bundle_sizes)]
    op_bundle_operands: Vec<Operand>,
    op_bundle_sizes: Vec<i32>,
    op_bundle_tags: Option<Vec<Ident>>,
    /// A dictionary for each argument.
    arg_attrs: Option<Vec<Dict>>,
    /// A dictionary for the result.
    res_attrs: Option<Vec<Dict>>,
    #[ty(Compatible)]
    result: Option<OpResult>,
}

impl<A: AsRef<[Value]>> BuildArgs<CallIntrinsicOp> for (Option<Type>, &str, A) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (result, name, args) = self;
        state.add_results(result).add_operands(args.as_ref().iter().copied());
        state.set_operand_segments(ir, &[args.as_ref().len(), 0]);
        state.set_property(ir, CallIntrinsicOp::INTRIN, name);
        state.set_property(ir, CallIntrinsicOp::OP_BUNDLE_SIZES, Vec::new());
    }
}

impl CallIntrinsicOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let has_prefix = self.intrin(ir).as_bytes(ir).starts_with(b"llvm.");
        ensure!(has_prefix, self, ir, "must name an intrinsic that starts with 'llvm.'");
        check_bundles(ir, *self)
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        state.set_property(ctx, Self::INTRIN, p.string()?);
        let call = ParsedCall { address: None, arguments: p.list("(", ")", OpParser::operand)? };
        let bundled = parse_bundles(p, state)?;
        p.attr_dict(state)?;
        let count = call.parse_types(p, state)?;
        state.set_operand_segments(ctx, &[count, bundled.len()]).add_operands(bundled);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(" ").string(self.intrin(ir).as_bytes(ir)).text("(").values(self.args(ir)).text(")");
        print_bundles(p, self.op_bundle_tags(ir), self.op_bundle_operands_parts(ir));
        p.attr_dict(self, &["intrin", BUNDLE_SIZES, BUNDLE_TAGS, ARG_ATTRS, RES_ATTRS]).text(" : ");
        print_signature(p, *self, self.args(ir));
    }
}

/// Runs inline assembly.
///
/// ```mlir
/// %y = llvm.inline_asm "bswap $0", "=r,0" %x : (i32) -> i32
/// ```
#[op("llvm.inline_asm", verify = Self::check,
     format = "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)?
               (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)?
               (`operand_attrs` `=` qualified($operand_attrs)^)? attr-dict
               $asm_string `,` $constraints operands `:` functional-type(operands, results)")]
pub struct InlineAsmOp {
    #[ty(Compatible)]
    arguments: Vec<Operand>,
    asm_string: Ident,
    constraints: Ident,
    has_side_effects: Unit,
    is_align_stack: Unit,
    #[default]
    tail_call_kind: TailCallKindAttr,
    asm_dialect: Option<AsmDialect>,
    /// A dictionary for each operand.
    operand_attrs: Option<Vec<Attr>>,
    #[ty(Compatible)]
    res: Option<OpResult>,
}

impl InlineAsmOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let kind = self.tail_call_kind(ir).tail_call_kind;
        ensure!(kind != TailCallKind::MustTail, self, ir, "cannot be a 'musttail' call");
        Ok(())
    }
}
