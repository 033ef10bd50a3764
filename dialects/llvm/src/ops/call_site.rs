//! What `llvm.call`, `llvm.invoke` and `llvm.call_intrinsic` share.

use std::ops::Range;

use regionir::prelude::*;
use regionir::{LocKind, OperandName};

use super::bundles::{BUNDLE_SIZES, check_bundles};
use super::checks::{check_type, ensure, wrong_symbol};
use super::constraints::{address_space, non_void};
use super::function::{FuncOp, signature_type};
use super::indirect_symbols::IFuncOp;
use super::parameters::{
    ARG_ATTRS, Parameter, RES_ATTRS, add_dicts, entries, print_entries, print_result, update_attrs,
};
use crate::debug::DISubprogramAttr;
use crate::types::{FunctionType, VoidType};

pub(super) const CALLEE: &str = "callee";
pub(super) const VAR_CALLEE_TYPE: &str = "var_callee_type";

/// An `llvm.call` or an `llvm.invoke`. The first operand field of both has the address of an
/// indirect callee, and then the arguments.
#[derive(Clone, Copy)]
pub(super) struct CallSite(pub(super) Op);

impl CallSite {
    /// Adds the callee, the arguments and the result of a call without bundles to `state`.
    #[track_caller]
    pub(super) fn fill(
        ctx: &Context,
        state: &mut OperationState,
        callee: Callee,
        ty: Type,
        arguments: &[Value],
    ) {
        let ty: FunctionType = ty.downcast(ctx).expect("a callee's type must be an '!llvm.func'");
        match callee {
            Callee::Symbol(name) => state.add_attr(ctx.named_attr(CALLEE, name)),
            Callee::Value(address) => state.add_operands([address]),
        };
        state.add_operands(arguments.iter().copied()).add_results(non_void(ctx, ty.return_type));
        state.add_attr(ctx.named_attr(BUNDLE_SIZES, ctx.i32_array_attr(&[])));
        if ty.var_arg {
            state.add_attr(ctx.named_attr(VAR_CALLEE_TYPE, ty.to_attr(ctx)));
        }
    }

    pub(super) fn callee(self, ir: &Ir) -> Callee {
        match (self.0.attr(ir, CALLEE), self.0.operands(ir).get(0)) {
            (None, Some(address)) => Callee::Value(address),
            (name, _) => Callee::Symbol(name.unwrap_or(ir.unit_attr())),
        }
    }

    fn argument_range(self, ir: &Ir) -> Range<usize> {
        let end = self.0.operand_group_range(ir, 0).end;
        usize::from(self.0.attr(ir, CALLEE).is_none()).min(end)..end
    }

    pub(super) fn arguments(self, ir: &Ir) -> Values<'_> {
        self.0.operands(ir).slice(self.argument_range(ir))
    }

    /// The arguments for the callee's fixed parameters. The others become no block's arguments.
    pub(super) fn fixed_argument_range(self, ir: &Ir) -> Range<usize> {
        let all = self.argument_range(ir);
        let count = self.variadic_type(ir).map_or(all.len(), |ty| ty.params.len().min(all.len()));
        all.start..all.start + count
    }

    fn variadic_type(self, ir: &Ir) -> Option<FunctionType> {
        FunctionType::from_attr(ir, self.0.attr(ir, VAR_CALLEE_TYPE)?)
    }

    pub(super) fn callee_type(self, ir: &Ir) -> FunctionType {
        self.variadic_type(ir).unwrap_or_else(|| FunctionType {
            return_type: self.0.result_types(ir).next().unwrap_or_else(|| VoidType.to_type(ir)),
            params: self.arguments(ir).types(ir).collect(),
            var_arg: false,
        })
    }

    /// Whether the callee is known to be `returns_twice`.
    pub(super) fn may_return_twice(self, ir: &Ir, tables: &mut SymbolTables) -> bool {
        let reference = match self.callee(ir) {
            Callee::Symbol(reference) => Some(reference),
            Callee::Value(address) => address.constant(ir),
        };
        let callee =
            reference.and_then(|name| tables.resolve(ir, self.0, name)?.cast::<FuncOp>(ir));
        callee.is_some_and(|callee| callee.has_passthrough(ir, "returns_twice"))
    }

    /// Updates the attributes after the fixed arguments or the result have changed.
    pub(super) fn signature_changed(self, ir: &mut Ir, signature: &Signature) {
        let Some(old_type) = self.variadic_type(ir) else {
            return update_attrs(ir, self.0, signature);
        };
        let ty = signature_type(ir, signature, true).to_attr(ir);
        ir.set_attr(self.0, VAR_CALLEE_TYPE, ty);

        // The variadic arguments keep their attributes too.
        let mut whole = signature.clone();
        let variadic = self.arguments(ir).types(ir).skip(signature.inputs.len());
        whole.inputs.extend(variadic.zip((old_type.params.len()..).map(Some)));
        update_attrs(ir, self.0, &whole);
    }

    pub(super) fn check(self, ir: &Ir) -> Result<()> {
        let op = self.0;
        check_bundles(ir, op)?;
        if op.attr(ir, CALLEE).is_none() {
            let address = op.operand_group(ir, 0).get(0);
            let is_pointer = address.is_some_and(|value| address_space(ir, value.ty(ir)).is_some());
            ensure!(is_pointer, op, ir, "needs a 'callee', or a pointer as its first operand");
        }
        let Some(ty) = self.variadic_type(ir) else { return Ok(()) };
        ensure!(ty.var_arg, op, ir, "must have a variadic type as its '{VAR_CALLEE_TYPE}'");
        self.check_against(ir, &ty)
    }

    /// Checks the arguments and the result against the type of the callee.
    fn check_against(self, ir: &Ir, ty: &FunctionType) -> Result<()> {
        let op = self.0;
        let arguments = self.arguments(ir);
        let count = arguments.len();
        let needed = ty.params.len();
        let fits = count == needed || (ty.var_arg && count > needed);
        let at_least = if ty.var_arg { "at least " } else { "" };
        ensure!(
            fits,
            op,
            ir,
            "has an argument count of {count}, but the callee takes {at_least}{needed}"
        );
        for (index, (actual, &expected)) in arguments.types(ir).zip(&ty.params).enumerate() {
            check_type(ir, op, format_args!("argument #{index}"), actual, expected)?;
        }
        match (op.result_types(ir).next(), non_void(ir, ty.return_type)) {
            (None, None) => Ok(()),
            (Some(actual), Some(expected)) => check_type(ir, op, "its result", actual, expected),
            (Some(_), None) => Err(op.error(ir, "has a result, but the callee returns nothing")),
            (None, Some(_)) => Err(op.error(ir, "needs a result for what the callee returns")),
        }
    }

    /// Checks a direct call against the symbol that it names, which it returns.
    pub(super) fn check_callee(self, ir: &Ir, tables: &mut SymbolTables) -> Result<Option<Op>> {
        let op = self.0;
        let Some(reference) = op.attr(ir, CALLEE) else { return Ok(None) };
        let callee = tables.resolve(ir, op, reference);
        let ty = callee.and_then(|callee| match callee.cast::<FuncOp>(ir) {
            Some(function) => Some(function.function_type(ir)),
            None => callee.cast::<IFuncOp>(ir)?.i_func_type(ir).downcast(ir),
        });
        let Some(ty) = ty else {
            let name = reference.as_symbol_ref(ir).expect("the property was checked")[0];
            return Err(wrong_symbol(
                ir,
                op,
                name,
                "an 'llvm.func' or an ifunc of a function type",
            ));
        };
        let states_type = !ty.var_arg || op.attr(ir, VAR_CALLEE_TYPE).is_some();
        ensure!(states_type, op, ir, "calls a variadic function, so it needs 'vararg(...)'");
        self.check_against(ir, &ty)?;
        Ok(callee)
    }

    /// Checks LLVM's rule that a call which could be inlined, between two functions with debug
    /// information, has a location.
    pub(super) fn check_location(self, ir: &Ir, callee: Op) -> Result<()> {
        let op = self.0;
        if op.loc(ir) != ir.unknown_loc() {
            return Ok(());
        }
        let is_described = |function: FuncOp| {
            let LocKind::Fused { metadata: Some(metadata), .. } = function.loc(ir).kind(ir) else {
                return false;
            };
            !function.is_declaration(ir) && metadata.is::<DISubprogramAttr>(ir)
        };
        let needs_location =
            callee.cast(ir).is_some_and(is_described) && op.parent_of(ir).is_some_and(is_described);
        ensure!(
            !needs_location,
            op,
            ir,
            "needs a location, since both functions have debug information"
        );
        Ok(())
    }

    /// Writes ` @callee(%a, %b)` or ` %address(%a, %b)`.
    pub(super) fn print_callee(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        match self.callee(ir) {
            Callee::Symbol(name) => p.text(" ").attr(name),
            Callee::Value(address) => p.text(" ").value(address),
        };
        p.text("(").values(self.arguments(ir)).text(")");
    }

    /// Writes ` vararg(type)`, if the callee is variadic.
    pub(super) fn print_variadic_type(self, p: &mut OpPrinter<'_>) {
        if let Some(ty) = self.0.attr(p.ir(), VAR_CALLEE_TYPE) {
            p.text(" vararg(").attr(ty).text(")");
        }
    }

    /// Writes the types, from the colon on.
    pub(super) fn print_types(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(" : ");
        if let Callee::Value(address) = self.callee(ir) {
            p.ty(address.ty(ir)).text(", ");
        }
        print_signature(p, self.0, self.arguments(ir));
    }
}

/// Writes the types of the `arguments` and the result of `call`, with their attributes.
pub(super) fn print_signature(p: &mut OpPrinter<'_>, call: Op, arguments: Values<'_>) {
    let ir = p.ir();
    p.text("(").list(arguments.types(ir).enumerate(), |p, (index, ty)| {
        print_entries(p.ty(ty), entries(ir, call, ARG_ATTRS, index));
    });
    p.text(")");
    match call.result_types(ir).next() {
        Some(ty) => print_result(p, call, ty),
        None => {
            p.text(" -> ()");
        }
    }
}

/// The callee and the arguments of a call, as text gives them before their types.
pub(super) struct ParsedCall {
    pub(super) address: Option<OperandName>,
    pub(super) arguments: Vec<OperandName>,
}

impl ParsedCall {
    /// Reads `@callee(%a, %b)` or `%address(%a, %b)`.
    pub(super) fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<Self> {
        let ctx = p.context();
        let address = if p.is_next("%") { Some(p.operand()?) } else { None };
        if address.is_none() {
            state.add_attr(ctx.named_attr(CALLEE, FlatSymbolRef(p.symbol_name()?).to_attr(ctx)));
        }
        Ok(Self { address, arguments: p.list("(", ")", OpParser::operand)? })
    }

    /// Reads the types, from the colon on. Adds the first operands and the result to `state`, and
    /// returns the number of those operands.
    pub(super) fn parse_types(
        self,
        p: &mut OpParser<'_>,
        state: &mut OperationState,
    ) -> Result<usize> {
        let ctx = p.context();
        p.expect(":")?;
        if let Some(address) = self.address {
            let ty = p.ty()?;
            state.add_operands([p.resolve(address, ty)?]);
            p.expect(",")?;
        }
        let parameters = p.list("(", ")", Parameter::parse)?;
        let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty).collect();
        state.add_operands(p.resolve_all(&self.arguments, &types)?);
        p.expect("->")?;
        let start = p.mark();
        let result = Parameter::parse_result(p)?;
        if let Some(result) = &result {
            let ty = non_void(ctx, result.ty);
            state.add_results([ty.ok_or_else(|| p.error_at(start, "write '()' for no result"))?]);
        }
        add_dicts(ctx, state, ARG_ATTRS, &parameters);
        add_dicts(ctx, state, RES_ATTRS, result.as_slice());
        Ok(state.operands().len())
    }
}

/// Reads `vararg(type)` into `state`, if that comes next.
pub(super) fn parse_variadic_type(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
    if p.eat("vararg") {
        let ctx = p.context();
        p.expect("(")?;
        state.add_attr(ctx.named_attr(VAR_CALLEE_TYPE, ctx.type_attr(p.ty()?)));
        p.expect(")")?;
    }
    Ok(())
}
