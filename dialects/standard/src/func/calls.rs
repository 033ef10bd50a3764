//! Ops that refer to functions.

use std::ops::Range;

use regionir::{OpBuilder, OpResult, Operand, op};
use regionir_ir::constraints::AnyFunction;
use regionir_ir::interfaces::{Call, Callee, Signature, SymbolUser};
use regionir_ir::{
    AttrValue, BuildArgs, Dict, FlatSymbolRef, Ir, Op, OpParser, OpPrinter, OperationState, Result,
    SymbolName, SymbolTables, Type, Unit, Value, Values,
};
use regionir_transforms::patterns::Canonicalize;

use super::FuncOp;
use super::signature_attrs::move_attrs;
use crate::checks::{check_types, ensure};

/// Calls a function by name. Its builder also takes just a [`FuncOp`] and the arguments.
///
/// ```mlir
/// %y = func.call @square(%x) : (f32) -> f32
/// ```
#[op(
    "func.call",
    implements(Call, SymbolUser),
    format = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $results)"
)]
pub struct CallOp {
    callee: FlatSymbolRef,
    arguments: Vec<Operand>,
    results: Vec<OpResult>,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
    no_inline: Unit,
}

impl<A: AsRef<[Value]>> BuildArgs<CallOp> for (FuncOp, A) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (function, arguments) = self;
        state.add_operands(arguments.as_ref().iter().copied());
        let (_, results) = function.signature(ir);
        state.add_results(results.iter().copied());
        let SymbolName(name) = function.sym_name(ir);
        state.set_property(ir, CallOp::CALLEE, name);
    }
}

/// The function that `user` refers to as `symbol`.
fn resolve(ir: &Ir, user: Op, symbol: FlatSymbolRef, tables: &mut SymbolTables) -> Result<FuncOp> {
    let function = tables.resolve(ir, user, symbol.to_attr(ir)).and_then(|op| op.cast(ir));
    function.ok_or_else(|| {
        let FlatSymbolRef(name) = symbol;
        user.error(ir, format_args!("refers to @{}, which is not a function", name.display(ir)))
    })
}

/// Checks the `arguments` and the results of `call` against the signature of its callee.
fn check_call(
    ir: &Ir,
    call: Op,
    arguments: Values<'_>,
    (inputs, results): (&[Type], &[Type]),
) -> Result<()> {
    check_types(ir, call, ("its arguments", arguments), ("the callee's inputs", inputs))?;
    check_types(ir, call, ("its results", call.results(ir)), ("the callee's", results))
}

impl SymbolUser for CallOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let callee = resolve(ir, **self, Self::callee(*self, ir), tables)?;
        check_call(ir, **self, self.operands(ir), callee.signature(ir))
    }
}

impl Call for CallOp {
    fn callee(&self, ir: &Ir) -> Callee {
        // Read the callee's attribute directly, as the first property, to avoid interning it again.
        Callee::Symbol(self.property_at(ir, 0).unwrap_or(ir.unit_attr()))
    }

    fn argument_range(&self, ir: &Ir) -> Range<usize> {
        0..self.operands(ir).len()
    }

    fn may_inline(&self, ir: &Ir) -> bool {
        !self.no_inline(ir)
    }

    fn signature_changed(&self, ir: &mut Ir, signature: &Signature) {
        move_attrs(ir, **self, signature);
    }
}

/// Calls a function that is a value. Its builder takes that value and the arguments.
#[op("func.call_indirect", custom_syntax, no_builder, verify = Self::check, implements(Call, Canonicalize))]
pub struct CallIndirectOp {
    #[ty(AnyFunction)]
    callee: Operand,
    arguments: Vec<Operand>,
    results: Vec<OpResult>,
    arg_attrs: Option<Vec<Dict>>,
    res_attrs: Option<Vec<Dict>>,
}

impl<A: AsRef<[Value]>> BuildArgs<CallIndirectOp> for (Value, A) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (callee, arguments) = self;
        state.add_operands([callee]).add_operands(arguments.as_ref().iter().copied());
        let (_, results) = callee.ty(ir).signature(ir).unwrap_or_default();
        state.add_results(results.iter().copied());
    }
}

impl CallIndirectOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let signature = self.callee(ir).ty(ir).signature(ir).unwrap_or_default();
        check_call(ir, *self, self.arguments(ir), signature)
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        let callee = p.operand()?;
        let arguments = p.list("(", ")", OpParser::operand)?;
        p.attr_dict(state)?;
        p.expect(":")?;
        let (inputs, results) = p.function_type()?;
        let ty = p.context().function_type(&inputs, &results);
        state
            .add_operands([p.resolve(callee, ty)?])
            .add_operands(p.resolve_all(&arguments, &inputs)?);
        state.add_results(results);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        p.text(" ").value(self.callee(ir)).text("(").values(self.arguments(ir)).text(")");
        p.attr_dict(self, &[]).text(" : ").ty(self.callee(ir).ty(ir));
    }
}

impl Call for CallIndirectOp {
    fn callee(&self, ir: &Ir) -> Callee {
        Callee::Value(Self::callee(*self, ir))
    }

    fn argument_range(&self, ir: &Ir) -> Range<usize> {
        1..self.operands(ir).len()
    }

    fn signature_changed(&self, ir: &mut Ir, signature: &Signature) {
        move_attrs(ir, **self, signature);
    }
}

impl Canonicalize for CallIndirectOp {
    /// An indirect call of a `func.constant` becomes a direct call.
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let Some(constant) = Self::callee(*self, b).defined_by::<ConstantOp>(b) else {
            return false;
        };
        let types: Vec<_> = self.result_types(b).collect();
        let args = (types, constant.value(b), self.arguments(b).to_vec());
        let mut state = OperationState::of::<CallOp>(b, self.loc(b), args);
        state.add_attrs(self.attrs(b));
        let call = b.create_op(&state);
        b.replace_op(*self, call);
        true
    }
}

/// A function, as a value.
#[op(
    "func.constant",
    pure,
    constant,
    implements(SymbolUser),
    format = "attr-dict $value `:` type($result)"
)]
pub struct ConstantOp {
    value: FlatSymbolRef,
    #[hint("f")]
    result: OpResult,
}

impl SymbolUser for ConstantOp {
    fn verify_symbol_uses(&self, ir: &Ir, tables: &mut SymbolTables) -> Result<()> {
        let ty = resolve(ir, **self, self.value(ir), tables)?.function_type(ir);
        ensure!(
            ty == self.result(ir).ty(ir),
            self,
            ir,
            "must have the function's type, '{}'",
            ty.display(ir)
        );
        Ok(())
    }
}
