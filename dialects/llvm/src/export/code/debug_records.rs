//! Debug records, which say where variables and labels are.

use regionir::prelude::*;

use crate::debug::{DIFlags, DILabelAttr, DILocalVariableAttr, DIScopeAttr};
use crate::export::fragment::Reference;
use crate::export::metadata::expressions::{check_fragment, write_expression};
use crate::export::problem::{Outcome, require};
use crate::export::scopes::is_definition;
use crate::export::text::put;
use crate::export::writer::Writer;
use crate::intrinsics::{DbgDeclareOp, DbgLabelOp, DbgValueOp, Intrinsic};

impl Writer<'_> {
    /// As in MLIR, a record that has no location is left out.
    pub(super) fn debug_record(&mut self, op: Op, kind: Intrinsic) -> Outcome {
        let ir = self.ir;
        let Some(position) = self.locations.of_op(op.loc(ir))? else { return Ok(()) };
        let scope = if let Some(record) = op.cast::<DbgLabelOp>(ir) {
            let label = record.label(ir);
            self.refer_to("    #dbg_label(", label.attr());
            DILabelAttr::scope_of(ir, label.attr()).expect("the attribute is a label")
        } else {
            let (name, handle, expression) = if kind == Intrinsic::DbgDeclare {
                let record = DbgDeclareOp::from_op_unchecked(op);
                ("declare", record.var_info(ir), record.location_expr(ir))
            } else {
                let record = DbgValueOp::from_op_unchecked(op);
                ("value", record.var_info(ir), record.location_expr(ir))
            };
            put!(self.out, "    #dbg_", name, "(", self.names.typed(op.operand_at(ir, 0)));
            self.refer_to(", ", handle.attr());
            put!(self.out, ", ");
            write_expression(&expression, &mut self.out)?;

            let variable = handle.get(ir);
            if !variable.flags.contains(DIFlags::ARTIFICIAL) {
                check_fragment(ir, &expression, variable.ty, &mut self.sized_types)?;
            }
            if self.locations.positions[position].inlined_at.is_none() {
                self.check_parameter(variable)?;
            }
            variable.scope
        };
        let subprogram = self.locations.subprogram_of(scope.attr())?;
        let agrees = subprogram == self.locations.positions[position].subprogram;
        require!(agrees, "it describes something of another subprogram than its location is in");
        self.refer(", ", Reference::Location(position));
        put!(self.out, ")\n");
        Ok(())
    }

    /// Checks that no other variable describes the parameter that `variable` describes, if any.
    fn check_parameter(&mut self, mut variable: DILocalVariableAttr) -> Outcome {
        let ir = self.ir;
        if variable.arg == 0 {
            return Ok(());
        }
        // All attributes for the function's subprogram become one node.
        let own = self.locations.subprogram.and_then(|own| DIScopeAttr::from_attr(ir, own));
        variable.scope =
            own.filter(|_| is_definition(ir, variable.scope.attr())).unwrap_or(variable.scope);
        let first = self.parameter_variables.get_or_insert_with(variable.arg, || variable);
        require!(*first == variable, "another variable describes parameter {}", variable.arg);
        Ok(())
    }
}
