//! The nodes of variables, labels and imports.

use regionir::prelude::*;

use super::debug_types::is_stated;
use super::expressions::{check_fragment, write_expression};
use super::table::Metadata;
use crate::debug::dwarf::{DW_TAG_imported_declaration, DW_TAG_imported_module};
use crate::debug::*;
use crate::export::problem::{Outcome, require};
use crate::export::scopes::{block_parent, is_definition};
use crate::export::text::quoted;

impl Metadata<'_> {
    fn local_scope(&mut self, scope: DIScopeAttr) -> Outcome {
        let is_local = DILocalScopeAttr::from_attr(self.ir, scope.attr()).is_some();
        require!(is_local, "the scope of a local variable or a label must be in a subprogram");
        self.node("scope", Some(scope))
    }

    pub(super) fn local_variable(&mut self, variable: DILocalVariableAttr) -> Outcome {
        let is_function =
            variable.ty.is_some_and(|ty| ty.attr().is::<DISubroutineTypeAttr>(self.ir));
        require!(!is_function, "a local variable cannot have the type of a function");
        require!(
            u16::try_from(variable.arg).is_ok(),
            "the position of a parameter does not fit 16 bits"
        );
        self.open("!DILocalVariable");
        self.string("name", variable.name);
        self.count("arg", variable.arg);
        self.local_scope(variable.scope)?;
        self.place(variable.file, variable.line)?;
        self.node("type", variable.ty)?;
        self.count("flags", variable.flags.bits());
        self.count("align", variable.align_in_bits);
        Ok(())
    }

    pub(super) fn global_variable(&mut self, variable: DIGlobalVariableAttr) -> Outcome {
        let ir = self.ir;
        require!(
            is_stated(ir, Some(variable.ty)) || !variable.is_defined,
            "a global variable needs a type"
        );
        self.open("distinct !DIGlobalVariable");
        self.string("name", variable.name.filter(|name| !name.as_bytes(ir).is_empty()));
        self.string("linkageName", variable.linkage_name);
        self.node("scope", variable.scope)?;
        self.place(Some(variable.file), variable.line)?;
        self.node("type", Some(variable.ty))?;
        self.field("isLocal", variable.is_local_to_unit);
        self.field("isDefinition", variable.is_defined);
        self.count("align", variable.align_in_bits);
        Ok(())
    }

    pub(super) fn global_expression(
        &mut self,
        global: DIGlobalVariableExpressionAttr,
        number: usize,
    ) -> Outcome {
        let ir = self.ir;
        let variable = global.var.get(ir);
        let expression = global.expr.map(|attr| attr.get(ir)).unwrap_or_default();
        check_fragment(ir, &expression, Some(variable.ty), &mut self.sized_types)?;
        let top = variable
            .scope
            .map(|scope| self.top_scopes.find(scope.attr(), |inner| toward_unit(ir, inner)));
        self.globals.push((number, top.filter(|top| top.is::<DICompileUnitAttr>(ir))));
        self.open("!DIGlobalVariableExpression");
        self.node("var", Some(global.var))?;
        self.key("expr");
        write_expression(&expression, &mut self.out)
    }

    pub(super) fn label(&mut self, label: DILabelAttr) -> Outcome {
        let ir = self.ir;
        self.open("!DILabel");
        self.local_scope(label.scope)?;
        self.field("name", quoted(ir, label.name.unwrap_or_else(|| ir.ident(""))));
        self.nullable("file", label.file)?;
        self.field("line", label.line);
        Ok(())
    }

    pub(super) fn imported_entity(&mut self, import: DIImportedEntityAttr) -> Outcome {
        self.open("!DIImportedEntity");
        self.tag(
            "di_imported_entity",
            import.tag,
            &[&[DW_TAG_imported_module, DW_TAG_imported_declaration]],
        )?;
        self.string("name", import.name);
        self.node("scope", Some(import.scope))?;
        self.node("entity", Some(import.entity))?;
        self.place(import.file, import.line)?;
        self.nodes("elements", &import.elements)
    }
}

/// The next scope on the way from `scope` to its compile unit.
fn toward_unit(ctx: &Context, scope: Attr) -> Option<Attr> {
    let parent = if let Some(unit) = DISubprogramAttr::compile_unit_of(ctx, scope) {
        return is_definition(ctx, scope).then(|| unit.attr());
    } else if let Some(namespace) = scope.downcast::<DINamespaceAttr>(ctx) {
        namespace.scope
    } else if let Some(module) = scope.downcast::<DIModuleAttr>(ctx) {
        module.scope
    } else {
        scope.downcast::<DICommonBlockAttr>(ctx).map(|block| block.scope)
    };
    parent.map(DIScopeAttr::attr).or_else(|| block_parent(ctx, scope))
}
