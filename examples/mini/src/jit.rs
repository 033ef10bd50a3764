//! From func, arith and cf to native code, by Cranelift.

use std::cell::RefCell;
use std::error::Error;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AbiParam, BlockArg, InstBuilder, types};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};
use regionir::DominatorTree;
use regionir::dialects::arith::{self, CmpIPredicate};
use regionir::dialects::{cf, func};
use regionir::prelude::*;

thread_local! {
    static OUTPUT: RefCell<Box<dyn FnMut(i64)>> = RefCell::new(Box::new(drop));
}

extern "C" fn print(number: i64) {
    OUTPUT.with_borrow_mut(|output| output(number));
}

/// Compiles `module`, and calls its `main`. Each number that is printed goes to `output`.
pub fn run(
    ir: &Ir,
    module: ModuleOp,
    output: impl FnMut(i64) + 'static,
) -> Result<i64, Box<dyn Error>> {
    let mut builder = JITBuilder::new(default_libcall_names())?;
    builder.symbol("print", print as *const u8);
    let mut jit = JITModule::new(builder);

    let mut functions = HandleMap::new();
    for function in module.walk_of::<func::FuncOp>(ir) {
        let name = function.symbol_name(ir).expect("a function has a name");
        let linkage = if function.body(ir).is_empty(ir) { Linkage::Import } else { Linkage::Local };
        let signature = signature(ir, function, &jit);
        let name = name.as_str(ir).ok_or_else(|| function.error(ir, "must have a UTF-8 name"))?;
        functions.insert(*function, jit.declare_function(name, linkage, &signature)?);
    }
    let symbols = SymbolTable::new(ir, module);
    let main =
        symbols.lookup(ir, "main").ok_or_else(|| module.error(ir, "has no function 'main'"))?;
    let ty = main.cast::<func::FuncOp>(ir).map(|main| main.function_type(ir));
    if ty != Some(ir.function_type(&[], &[ir.int_type(64)])) {
        return Err(main.error(ir, "must take no arguments, as it is 'main'").into());
    }

    let mut context = jit.make_context();
    let mut scratch = FunctionBuilderContext::new();
    for function in module.walk_of::<func::FuncOp>(ir) {
        if function.body(ir).is_empty(ir) {
            continue;
        }
        context.func.signature = signature(ir, function, &jit);
        let translator = Translator {
            ir,
            b: FunctionBuilder::new(&mut context.func, &mut scratch),
            jit: &mut jit,
            symbols: &symbols,
            functions: &functions,
            values: HandleMap::new(),
            blocks: HandleMap::new(),
        };
        translator.body(function.body(ir))?;
        jit.define_function(functions[*function], &mut context)?;
        jit.clear_context(&mut context);
    }
    jit.finalize_definitions()?;

    OUTPUT.set(Box::new(output));
    let code = jit.get_finalized_function(functions[main]);
    // SAFETY: `main` has this signature, as checked above, and touches no memory.
    let result = unsafe { std::mem::transmute::<*const u8, extern "C" fn() -> i64>(code)() };
    // SAFETY: None of the code is running, and no pointer to it is kept.
    unsafe { jit.free_memory() };
    Ok(result)
}

/// Every value is an `i64` in Cranelift. An `i1` is 0 or 1.
fn signature(ir: &Ir, function: func::FuncOp, jit: &JITModule) -> clif::Signature {
    let (inputs, results) = function.function_type(ir).signature(ir).unwrap_or_default();
    let mut signature = jit.make_signature();
    signature.params = vec![AbiParam::new(types::I64); inputs.len()];
    signature.returns = vec![AbiParam::new(types::I64); results.len()];
    signature
}

/// Translates the body of one function.
struct Translator<'a> {
    ir: &'a Ir,
    b: FunctionBuilder<'a>,
    jit: &'a mut JITModule,
    symbols: &'a SymbolTable,
    functions: &'a HandleMap<Op, FuncId>,
    values: HandleMap<Value, clif::Value>,
    blocks: HandleMap<Block, clif::Block>,
}

impl Translator<'_> {
    fn body(mut self, body: Region) -> Result<()> {
        let ir = self.ir;
        // In this order, each value is translated before its uses.
        let order = DominatorTree::new(ir, body).pre_order();
        for &block in &order {
            let new = self.b.create_block();
            self.blocks.insert(block, new);
            for argument in block.arguments(ir) {
                self.values.insert(argument, self.b.append_block_param(new, types::I64));
            }
        }
        for block in order {
            self.b.switch_to_block(self.blocks[block]);
            for op in block.ops(ir) {
                let operands: Vec<_> = op.operands(ir).map(|value| self.values[value]).collect();
                let results = self.op(op, &operands)?;
                self.values.extend(op.results(ir).zip(results));
            }
        }
        self.b.seal_all_blocks();
        self.b.finalize();
        Ok(())
    }

    fn op(&mut self, op: Op, operands: &[clif::Value]) -> Result<Vec<clif::Value>> {
        let ir = self.ir;
        let passed = |values: Values<'_>| -> Vec<_> {
            values.map(|value| BlockArg::Value(self.values[value])).collect()
        };
        if let Some(branch) = op.cast::<cf::BranchOp>(ir) {
            self.b.ins().jump(self.blocks[branch.target(ir)], &passed(branch.arguments(ir)));
        } else if let Some(branch) = op.cast::<cf::CondBranchOp>(ir) {
            let true_block = self.blocks[branch.true_target(ir)];
            let false_block = self.blocks[branch.false_target(ir)];
            let true_arguments = passed(branch.true_arguments(ir));
            let false_arguments = passed(branch.false_arguments(ir));
            self.b.ins().brif(
                operands[0],
                true_block,
                &true_arguments,
                false_block,
                &false_arguments,
            );
        } else if op.is::<func::ReturnOp>(ir) {
            self.b.ins().return_(operands);
        } else if let Some(call) = op.cast::<func::CallOp>(ir) {
            let FlatSymbolRef(name) = call.callee(ir);
            let callee = self.symbols.get(ir, name).expect("the call is verified");
            let callee = self.jit.declare_func_in_func(self.functions[callee], self.b.func);
            let call = self.b.ins().call(callee, operands);
            return Ok(self.b.inst_results(call).to_vec());
        } else {
            let value = self.arithmetic(op, operands);
            return Ok(vec![value.ok_or_else(|| op.error(ir, "cannot be compiled"))?]);
        }
        Ok(Vec::new())
    }

    fn arithmetic(&mut self, op: Op, operands: &[clif::Value]) -> Option<clif::Value> {
        let ir = self.ir;
        let ins = self.b.ins();
        let value = match (op.name(ir), operands) {
            ("arith.constant", []) => {
                ins.iconst(types::I64, op.constant_value(ir)?.as_int(ir)?.to::<i64>()?)
            }
            ("arith.addi", &[lhs, rhs]) => ins.iadd(lhs, rhs),
            ("arith.subi", &[lhs, rhs]) => ins.isub(lhs, rhs),
            ("arith.muli", &[lhs, rhs]) => ins.imul(lhs, rhs),
            ("arith.divsi", &[lhs, rhs]) => ins.sdiv(lhs, rhs),
            ("arith.andi", &[lhs, rhs]) => ins.band(lhs, rhs),
            ("arith.ori", &[lhs, rhs]) => ins.bor(lhs, rhs),
            ("arith.xori", &[lhs, rhs]) => ins.bxor(lhs, rhs),
            ("arith.select", &[flag, if_true, if_false]) => ins.select(flag, if_true, if_false),
            ("arith.extui", &[flag]) => flag,
            ("arith.cmpi", &[lhs, rhs]) => {
                let code = condition_code(op.cast::<arith::CmpIOp>(ir)?.predicate(ir));
                let is_narrow = op.operand_at(ir, 0).ty(ir) == ir.bool_type();
                // Shift an `i1` to the top bit, where both signed and unsigned comparisons are
                // correct.
                let shift = if is_narrow { i64::from(i64::BITS - 1) } else { 0 };
                let lhs = self.b.ins().ishl_imm(lhs, shift);
                let rhs = self.b.ins().ishl_imm(rhs, shift);
                let holds = self.b.ins().icmp(code, lhs, rhs);
                self.b.ins().uextend(types::I64, holds)
            }
            _ => return None,
        };
        let is_narrow = op.result_at(ir, 0).ty(ir) == ir.bool_type();
        Some(if is_narrow { self.b.ins().band_imm(value, 1) } else { value })
    }
}

fn condition_code(predicate: CmpIPredicate) -> IntCC {
    match predicate {
        CmpIPredicate::Eq => IntCC::Equal,
        CmpIPredicate::Ne => IntCC::NotEqual,
        CmpIPredicate::Slt => IntCC::SignedLessThan,
        CmpIPredicate::Sle => IntCC::SignedLessThanOrEqual,
        CmpIPredicate::Sgt => IntCC::SignedGreaterThan,
        CmpIPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
        CmpIPredicate::Ult => IntCC::UnsignedLessThan,
        CmpIPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
        CmpIPredicate::Ugt => IntCC::UnsignedGreaterThan,
        CmpIPredicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}
