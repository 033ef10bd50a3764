//! `llvm.func` and `llvm.return`.

use regionir::prelude::*;
use regionir::transforms::analysis::SymbolLinkage;
use regionir::transforms::inline::{Adapt, Return};
use regionir::{Argument, Dict, IntoProperty, SymbolRef};

use super::body::check_body;
use super::checks::{check_type, ensure};
use super::comdat::check_comdat;
use super::constraints::{Compatible, literal_struct, non_void};
use super::parameters::{
    ARG_ATTRS, Parameter, RES_ATTRS, add_dicts, check_parameter_attrs, check_result_attrs, entries,
    find_entry, print_entries, print_result,
};
use super::syntax::{
    eat_keyword, parse_comdat, parse_optional_region, print_comdat, print_keyword,
};
use crate::attrs::{
    CConv, CConvAttr, FramePointerKindAttr, IntegerAttr, Linkage, LinkageAttr, MemoryEffectsAttr,
    TargetFeaturesAttr, UWTableKindAttr, UnnamedAddr, VScaleRangeAttr, VecTypeHintAttr, Visibility,
};
use crate::types::{FunctionType, VoidType, is_compatible_type};

/// A function. If its body is empty, it is a declaration.
///
/// ```mlir
/// llvm.func @printf(!llvm.ptr, ...) -> i32
/// llvm.func internal @first(%a: i32 {llvm.noundef}, %b: i32) -> i32 {
///   llvm.return %a : i32
/// }
/// ```
#[doc(alias = "LLVMFuncOp")]
#[op("llvm.func", symbol, isolated, custom_syntax, verify = Self::check,
     verify_regions = Self::check_body, implements(Adapt, SymbolLinkage, Function, SymbolUser))]
pub struct FuncOp {
    sym_name: SymbolName,
    sym_visibility: Option<Ident>,
    function_type: FunctionType,
    #[default]
    linkage: LinkageAttr,
    dso_local: Unit,
    #[default]
    #[rename("CConv")]
    cconv: CConvAttr,
    comdat: Option<SymbolRef>,
    convergent: Unit,
    personality: Option<FlatSymbolRef>,
    #[rename("garbageCollector")]
    garbage_collector: Option<Ident>,
    /// LLVM's function attributes that have no property: each a string, or a key and a value.
    passthrough: Option<Vec<Attr>>,
    /// A dictionary for each parameter.
    arg_attrs: Option<Vec<Dict>>,
    /// A dictionary for the result.
    res_attrs: Option<Vec<Dict>>,
    function_entry_count: Option<i64>,
    memory_effects: Option<MemoryEffectsAttr>,
    /// Whether other shared objects see the symbol.
    #[default(Visibility::Default)]
    #[rename("visibility_")]
    linker_visibility: Visibility,
    arm_streaming: Unit,
    arm_locally_streaming: Unit,
    arm_streaming_compatible: Unit,
    arm_new_za: Unit,
    arm_in_za: Unit,
    arm_out_za: Unit,
    arm_inout_za: Unit,
    arm_preserves_za: Unit,
    section: Option<Ident>,
    #[fallback(UnnamedAddr::None)]
    unnamed_addr: Option<UnnamedAddr>,
    alignment: Option<i64>,
    vscale_range: Option<VScaleRangeAttr>,
    frame_pointer: Option<FramePointerKindAttr>,
    target_cpu: Option<Ident>,
    tune_cpu: Option<Ident>,
    reciprocal_estimates: Option<Ident>,
    prefer_vector_width: Option<Ident>,
    target_features: Option<TargetFeaturesAttr>,
    no_infs_fp_math: Option<bool>,
    no_nans_fp_math: Option<bool>,
    no_signed_zeros_fp_math: Option<bool>,
    denormal_fp_math: Option<Ident>,
    denormal_fp_math_f32: Option<Ident>,
    fp_contract: Option<Ident>,
    instrument_function_entry: Option<Ident>,
    instrument_function_exit: Option<Ident>,
    no_inline: Unit,
    always_inline: Unit,
    inline_hint: Unit,
    no_unwind: Unit,
    will_return: Unit,
    optimize_none: Unit,
    vec_type_hint: Option<VecTypeHintAttr>,
    work_group_size_hint: Option<Vec<i32>>,
    reqd_work_group_size: Option<Vec<i32>>,
    intel_reqd_sub_group_size: Option<i32>,
    uwtable_kind: Option<UWTableKindAttr>,
    body: Region,
}

/// Builders also take a function type as a `Type`, which [`FunctionType::get`] returns.
impl IntoProperty<FunctionType> for Type {
    fn into_property(self, ctx: &Context) -> Attr {
        ctx.type_attr(self)
    }
}

impl FuncOp {
    /// Whether the function has no body.
    #[doc(alias = "isExternal")]
    pub fn is_declaration(self, ir: &Ir) -> bool {
        self.body(ir).is_empty(ir)
    }

    /// The type that the function returns, unless that is `void`.
    pub fn result_type(self, ir: &Ir) -> Option<Type> {
        non_void(ir, self.function_type(ir).return_type)
    }

    /// The attribute `name`, such as `llvm.byval`, of the parameter at `index`.
    #[doc(alias = "getArgAttr")]
    pub fn arg_attr(self, ir: &Ir, index: usize, name: &str) -> Option<Attr> {
        find_entry(ir, *self, ARG_ATTRS, index, name)
    }

    /// The attribute `name`, such as `llvm.signext`, of the result.
    #[doc(alias = "getResultAttr")]
    pub fn res_attr(self, ir: &Ir, name: &str) -> Option<Attr> {
        find_entry(ir, *self, RES_ATTRS, 0, name)
    }

    /// Whether its `passthrough` has LLVM's function attribute `name`, such as `returns_twice`.
    pub fn has_passthrough(self, ir: &Ir, name: &str) -> bool {
        let entries = self.attr(ir, "passthrough").and_then(|list| list.as_array(ir));
        entries.unwrap_or_default().iter().any(|&entry| {
            // An attribute with a value is a pair.
            let key = entry.as_array(ir).and_then(<[Attr]>::first).copied().unwrap_or(entry);
            key.as_ident(ir).is_some_and(|key| key.as_bytes(ir) == name.as_bytes())
        })
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let FunctionType { return_type, params, .. } = self.function_type(ir);
        check_parameter_attrs(ir, *self, &params, self.arg_attrs(ir))?;
        check_result_attrs(ir, *self, non_void(ir, return_type), self.res_attrs(ir))?;
        let linkage = self.linkage(ir).linkage;
        ensure!(linkage != Linkage::Common, self, ir, "cannot have 'common' linkage");

        let Some(entry) = self.body(ir).entry(ir) else {
            ensure!(
                matches!(linkage, Linkage::External | Linkage::ExternWeak),
                self,
                ir,
                "has no body, so its linkage must be 'external' or 'extern_weak'"
            );
            return Ok(());
        };
        let no_inline = self.no_inline(ir);
        let conflicts = no_inline && self.always_inline(ir);
        ensure!(!conflicts, self, ir, "cannot have both 'no_inline' and 'always_inline'");
        ensure!(
            no_inline || !self.optimize_none(ir),
            self,
            ir,
            "needs 'no_inline' with 'optimize_none'"
        );

        let arguments = entry.arguments(ir);
        ensure!(
            arguments.len() == params.len(),
            self,
            ir,
            "needs an argument in its entry block for each parameter"
        );
        for (index, (actual, expected)) in arguments.types(ir).zip(params).enumerate() {
            check_type(ir, *self, format_args!("argument #{index}"), actual, expected)?;
            let is_llvm_type = is_compatible_type(ir, actual);
            ensure!(is_llvm_type, self, ir, "must have an LLVM type for argument #{index}");
        }
        Ok(())
    }

    fn check_body(self, ir: &Ir) -> Result<()> {
        check_body(ir, self.body(ir), self.personality(ir))
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let ctx = p.context();
        state.set_property(ctx, Self::LINKAGE, eat_keyword(p).unwrap_or(Linkage::External));
        let visibility = eat_keyword(p).unwrap_or(Visibility::Default);
        state.set_property(ctx, Self::LINKER_VISIBILITY, visibility);
        state.set_property(ctx, Self::UNNAMED_ADDR, eat_keyword(p).unwrap_or(UnnamedAddr::None));
        state.set_property(ctx, Self::CCONV, eat_keyword(p).unwrap_or(CConv::C));
        state.set_property(ctx, Self::SYM_NAME, p.symbol_name()?);
        let arguments = parse_signature(p, state)?;

        if p.eat("vscale_range") {
            p.expect("(")?;
            let min_range = parse_vscale_bound(p)?;
            p.expect(",")?;
            let max_range = parse_vscale_bound(p)?;
            p.expect(")")?;
            state.set_property(ctx, Self::VSCALE_RANGE, VScaleRangeAttr { min_range, max_range });
        }
        if let Some(comdat) = parse_comdat(p)? {
            state.set_property(ctx, Self::COMDAT, comdat);
        }
        p.attr_dict_with_keyword(state)?;
        parse_optional_region(p, state, &arguments)
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        print_keyword(p, self.linkage(ir).linkage, Linkage::External);
        print_keyword(p, self.linker_visibility(ir), Visibility::Default);
        print_keyword(p, self.unnamed_addr(ir), UnnamedAddr::None);
        print_keyword(p, self.cconv(ir).calling_conv, CConv::C);
        let SymbolName(name) = self.sym_name(ir);
        p.text(" ").symbol_name(name);
        self.print_signature(p);

        if let Some(VScaleRangeAttr { min_range, max_range }) = self.vscale_range(ir) {
            p.text(" vscale_range(").integer(min_range.value(ir));
            p.text(", ").integer(max_range.value(ir)).text(")");
        }
        print_comdat(p, self.comdat(ir));
        let printed = [
            "linkage",
            "visibility_",
            "unnamed_addr",
            "CConv",
            "sym_name",
            "function_type",
            ARG_ATTRS,
            RES_ATTRS,
            "vscale_range",
            "comdat",
        ];
        p.attr_dict_with_keyword(self, &printed);
        if !self.is_declaration(ir) {
            p.text(" ").region(self.body(ir), RegionStyle::WHOLE.without_entry_arguments());
        }
    }

    fn print_signature(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        let FunctionType { return_type, params, var_arg } = self.function_type(ir);
        let entry = self.body(ir).entry(ir);
        p.text("(").list(params.iter().enumerate(), |p, (index, &ty)| {
            let attrs = entries(ir, *self, ARG_ATTRS, index);
            match entry {
                Some(entry) => {
                    p.argument_with(entry.argument_at(ir, index), |p| print_entries(p, attrs));
                }
                None => print_entries(p.ty(ty), attrs),
            }
        });
        if var_arg {
            p.text(if params.is_empty() { "..." } else { ", ..." });
        }
        p.text(")");
        if let Some(ty) = non_void(ir, return_type) {
            print_result(p, *self, ty);
        }
    }
}

fn parse_vscale_bound(p: &mut OpParser<'_>) -> Result<IntegerAttr> {
    let ctx = p.context();
    let bound = ctx.int_attr(ctx.int_type(32), p.integer::<i64>()?);
    Ok(IntegerAttr::from_attr(ctx, bound).expect("this is an integer"))
}

/// Reads the parameters and the result of a function into `state`. Returns the names of the
/// parameters: either all have one, or none has.
fn parse_signature(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<Vec<Argument>> {
    let ctx = p.context();
    let start = p.mark();
    let mut arguments = Vec::new();
    let mut parameters = Vec::new();
    let mut are_named = None;
    let mut var_arg = false;
    p.list("(", ")", |p| {
        if var_arg {
            return Err(p.error("'...' must be the last parameter"));
        } else if p.eat("...") {
            var_arg = true;
        } else if *are_named.get_or_insert(p.is_next("%")) {
            let (argument, attrs) = p.typed_argument_with(|p| p.optional_dict())?;
            arguments.push(argument);
            parameters.push(Parameter { ty: argument.ty, attrs });
        } else {
            parameters.push(Parameter::parse(p)?);
            // An unnamed parameter may have a location, which is discarded.
            if p.is_next("loc") {
                p.attr()?;
            }
        }
        Ok(())
    })?;
    let result = if p.eat("->") { Parameter::parse_result(p)? } else { None };

    let mut types = parameters.iter().chain(&result).map(|parameter| parameter.ty);
    if let Some(ty) = types.find(|&ty| !is_compatible_type(ctx, ty)) {
        return Err(p.error_at(start, format_args!("'{}' is not an LLVM type", ty.display(ctx))));
    }
    let ty = FunctionType {
        return_type: result.as_ref().map_or_else(|| VoidType.to_type(ctx), |result| result.ty),
        params: parameters.iter().map(|parameter| parameter.ty).collect(),
        var_arg,
    };
    ty.try_to_type(ctx).map_err(|error| p.error_at(start, error.message()))?;
    state.set_property(ctx, FuncOp::FUNCTION_TYPE, ty);
    add_dicts(ctx, state, ARG_ATTRS, &parameters);
    add_dicts(ctx, state, RES_ATTRS, result.as_slice());
    Ok(arguments)
}

/// The LLVM function type for a `signature`. Several results become a struct, which leaves the
/// function's returns for the verifier to report.
pub(crate) fn signature_type(ctx: &Context, signature: &Signature, var_arg: bool) -> FunctionType {
    let types = |items: &[(Type, _)]| items.iter().map(|&(ty, _)| ty).collect::<Vec<_>>();
    let return_type = match types(&signature.results)[..] {
        [] => VoidType.to_type(ctx),
        [ty] => ty,
        ref several => literal_struct(ctx, several).unwrap_or_else(|_| VoidType.to_type(ctx)),
    };
    FunctionType { return_type, params: types(&signature.inputs), var_arg }
}

impl SymbolUser for FuncOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        check_comdat(ir, **self, self.comdat(ir), tables)
    }
}

/// Returns from a function, or gives the value of a global or an alias.
#[op("llvm.return", pure, terminator, verify = Self::check,
     format = "attr-dict ($arg^ `:` type($arg))?", implements(Return))]
pub struct ReturnOp {
    #[ty(Compatible)]
    arg: Option<Operand>,
}

impl BuildArgs<ReturnOp> for Value {
    fn fill(self, _: &Ir, state: &mut OperationState) {
        state.add_operands([self]);
    }
}

impl BuildArgs<ReturnOp> for () {
    fn fill(self, _: &Ir, _: &mut OperationState) {}
}

impl ReturnOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let function = self.parent_of::<FuncOp>(ir);
        // If the function's own type is broken, the function reports that.
        let Some(ty) = function.and_then(|function| FuncOp::FUNCTION_TYPE.get(ir, function)) else {
            return Ok(());
        };
        match (self.arg(ir), non_void(ir, ty.return_type)) {
            (None, None) => Ok(()),
            (Some(value), Some(ty)) => check_type(ir, *self, "its operand", value.ty(ir), ty),
            (Some(_), None) => {
                Err(self.error(ir, "has an operand, but the function returns nothing"))
            }
            (None, Some(_)) => Err(self.error(ir, "needs an operand for the function's result")),
        }
    }
}
