//! Writing an op in generic form.

use super::regions::RegionStyle;
use super::state::{AliasPolicy, OpPrinter};
use crate::Op;

/// # The generic form
impl OpPrinter<'_> {
    /// Writes `op` in generic form, without the names of its results or its location.
    #[doc(alias = "printGenericOp")]
    pub fn generic_op(&mut self, op: impl Into<Op>) -> &mut Self {
        let op = op.into();
        let ir = self.ir;
        self.string(op.op_name(ir).as_bytes(ir)).generic_rest(op)
    }

    /// Writes all that follows the name of `op` in generic form.
    pub fn generic_rest(&mut self, op: impl Into<Op>) -> &mut Self {
        let op = op.into();
        let ir = self.ir;
        if self.is_surveying() {
            return self.survey_generic(op);
        }

        self.text("(").values(op.operands(ir)).text(")");
        if op.successors(ir).len() > 0 {
            self.text("[");
            self.list(op.successors(ir), |p, block| {
                p.successor(block);
            });
            self.text("]");
        }
        if let Some(properties) = op.properties(ir) {
            self.text(" <").attr(properties).text(">");
        }
        if op.regions(ir).len() > 0 {
            let style = RegionStyle::GENERIC;
            self.text(" (");
            self.list(op.regions(ir), |p, region| {
                p.region(region, style);
            });
            self.text(")");
        }
        let attrs = op.discardable_attrs(ir);
        if !attrs.is_empty() {
            self.text(" ").dict(attrs.iter().copied());
        }
        self.text(" : ").function_type(op.operand_types(ir), op.result_types(ir))
    }

    /// Surveys the parts of `op` in the order in which MLIR numbers their aliases.
    fn survey_generic(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        for region in op.regions(ir) {
            self.region(region, RegionStyle::WHOLE);
        }
        self.types(op.operand_types(ir).chain(op.result_types(ir)));

        let properties = op.properties(ir);
        let are_named = properties.is_none_or(|properties| properties.as_dict(ir).is_some());
        if op.schema(ir).is_some() && are_named {
            return self.sorted_dict("", op.attrs(ir));
        }
        // MLIR makes no aliases for the properties of an op that it does not know.
        if let Some(properties) = properties {
            self.survey_attr_with(properties, AliasPolicy::IfNeeded);
        }
        self.dict(op.discardable_attrs(ir).iter().copied())
    }
}
