//! The ops that must agree with the others of their kind in a function's body.

use regionir::prelude::*;
use regionir::transforms::simplify::BlockLabel;

use super::casts::BitcastOp;
use super::checks::{check_type, ensure};
use super::constants::ZeroOp;
use super::constraints::Compatible;
use crate::attrs::BlockTagAttr;
use crate::types::ArrayType;

/// Gives its block a tag, by which an [`llvm.blockaddress`](crate::BlockAddressOp) names the block.
#[op("llvm.blocktag", format = "$tag attr-dict", implements(BlockLabel))]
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
    fn check(self, ir: &Ir) -> Result<()> {
        let has_purpose = self.cleanup(ir) || !self.clauses(ir).is_empty();
        ensure!(has_purpose, self, ir, "needs a clause or 'cleanup'");

        let is_address = |constant: Attr| constant.as_symbol_ref(ir).is_some();
        for (index, clause) in self.clauses(ir).enumerate() {
            let cast = clause.defined_by::<BitcastOp>(ir).and_then(|cast| cast.operands(ir).get(0));
            let is_known = clause.ty(ir).is::<ArrayType>(ir)
                || clause.defined_by::<ZeroOp>(ir).is_some()
                || cast.unwrap_or(clause).constant(ir).is_some_and(is_address);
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

/// Checks that the exceptions in the verified `body` of a function have one type, that landing
/// pads have a `personality` to serve them, and that the block tags differ.
pub(super) fn check_body(ir: &Ir, body: Region, personality: Option<FlatSymbolRef>) -> Result<()> {
    let mut exception_type = None;
    let mut tags = HandleSet::new();
    for op in body.ops(ir) {
        let exception = if let Some(landingpad) = op.cast::<LandingpadOp>(ir) {
            ensure!(personality.is_some(), op, ir, "must be in a function with a 'personality'");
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
