//! The ops that must agree with the others of their kind in a function's body.

use regionir::prelude::*;

use super::checks::{check_type, ensure};
use super::constraints::Compatible;
use crate::attrs::BlockTagAttr;
use crate::types::ArrayType;

/// Gives its block a tag, by which an [`llvm.blockaddress`](crate::BlockAddressOp) names the block.
#[op("llvm.blocktag", format = "$tag attr-dict")]
pub struct BlockTagOp {
    tag: BlockTagAttr,
}

/// Starts the block to which an [`llvm.invoke`](crate::InvokeOp) unwinds, and gives the exception.
///
/// ```mlir
/// %exception = llvm.landingpad cleanup (catch %type : !llvm.ptr) : !llvm.struct<(ptr, i32)>
/// ```
#[op("llvm.landingpad", custom_syntax, verify = Self::check)]
pub struct LandingpadOp {
    /// Whether the block also runs for an exception that no clause matches.
    cleanup: Unit,
    /// Constants. An array is a `filter` clause, and any other value a `catch` clause.
    #[ty(Compatible)]
    clauses: Vec<Operand>,
    #[ty(Compatible)]
    res: OpResult,
}

impl LandingpadOp {
    // This names other ops by their text, since they are declared in terms of this one.
    fn check(self, ir: &Ir) -> Result<()> {
        let function = self.ancestors(ir).find(|op| op.name(ir) == "llvm.func");
        let has_personality = function.is_none_or(|op| op.attr(ir, "personality").is_some());
        ensure!(has_personality, self, ir, "must be in a function with a 'personality'");
        let has_purpose = self.cleanup(ir) || !self.clauses(ir).is_empty();
        ensure!(has_purpose, self, ir, "needs a clause or 'cleanup'");

        let source = |value: Value, name| value.defining_op(ir).filter(|op| op.name(ir) == name);
        for (index, clause) in self.clauses(ir).enumerate() {
            let cast = source(clause, "llvm.bitcast").and_then(|cast| cast.operands(ir).get(0));
            let is_known = clause.ty(ir).is::<ArrayType>(ir)
                || source(clause, "llvm.mlir.zero").is_some()
                || source(cast.unwrap_or(clause), "llvm.mlir.addressof").is_some();
            ensure!(
                is_known,
                self,
                ir,
                "must catch null or the address of a global in clause #{index}"
            );
        }
        Ok(())
    }

    fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
        if p.eat("cleanup") {
            state.set_property(p.context(), Self::CLEANUP, Unit);
        }
        while p.eat("(") {
            if !p.eat("catch") && !p.eat("filter") {
                return Err(p.expected("'catch' or 'filter'"));
            }
            let name = p.operand()?;
            p.expect(":")?;
            let ty = p.ty()?;
            state.add_operands([p.resolve(name, ty)?]);
            p.expect(")")?;
        }
        p.expect(":")?;
        state.add_results([p.ty()?]);
        Ok(())
    }

    fn print(self, p: &mut OpPrinter<'_>) {
        let ir = p.ir();
        // MLIR cannot parse attributes in this custom form.
        if !self.discardable_attrs(ir).is_empty() {
            return p.generic_instead(self);
        }
        if self.cleanup(ir) {
            p.text(" cleanup");
        }
        for clause in self.clauses(ir) {
            p.text(if clause.ty(ir).is::<ArrayType>(ir) { " (filter " } else { " (catch " });
            p.value(clause).text(" : ").ty(clause.ty(ir)).text(")");
        }
        p.text(" : ").ty(self.res(ir).ty(ir));
    }
}

/// Continues unwinding with an exception that an [`llvm.landingpad`](LandingpadOp) gave.
///
/// It is `no_return`, because its operand is not a result of the function.
#[op("llvm.resume", terminator, no_return, format = "$value attr-dict `:` type($value)")]
pub struct ResumeOp {
    #[ty(Compatible)]
    value: Operand,
}

/// Checks that the exceptions in the verified `body` of a function have one type, and that its
/// block tags differ.
pub(super) fn check_body(ir: &Ir, body: Region) -> Result<()> {
    let mut exception_type = None;
    let mut tags = HandleSet::new();
    for op in body.ops(ir) {
        let exception = if let Some(landingpad) = op.cast::<LandingpadOp>(ir) {
            landingpad.res(ir)
        } else if let Some(resume) = op.cast::<ResumeOp>(ir) {
            resume.value(ir)
        } else {
            if let Some(tag) = op.cast::<BlockTagOp>(ir) {
                let is_new = tags.insert(tag.tag(ir).to_attr(ir));
                ensure!(is_new, op, ir, "repeats a tag of its function");
            }
            continue;
        };
        let ty = exception.ty(ir);
        check_type(ir, op, "the function's exceptions", ty, *exception_type.get_or_insert(ty))?;
    }
    Ok(())
}
