//! The nodes of files, compile units, subprograms and other scopes.

use regionir::prelude::*;

use super::fields::read;
use super::table::{Metadata, write_list};
use crate::debug::*;
use crate::export::problem::{Outcome, refuse, require};
use crate::export::scopes::{identity, is_definition};
use crate::export::text::{comma, put, quoted};

impl Metadata<'_> {
    /// Defines the compile units, and lists them in `code`.
    pub(in crate::export) fn write_units(&mut self, code: &mut Vec<u8>) -> Result<()> {
        self.try_write_units(code).map_err(|problem| problem.at(self.ir, self.user))
    }

    fn try_write_units(&mut self, code: &mut Vec<u8>) -> Outcome {
        let units = std::mem::take(&mut self.units);
        let mut globals_by_unit: HandleMap<Attr, Vec<usize>> = HandleMap::new();
        for (number, unit) in std::mem::take(&mut self.globals) {
            // A debugger sees only the variables that some unit lists.
            let unit = unit.map(|unit| self.canonical(unit)).transpose()?;
            if let Some(unit) = unit.or(units.first().map(|&(first, ..)| first)) {
                globals_by_unit.entry(unit).or_default().push(number);
            }
        }
        for &(attr, number, user) in &units {
            self.user = user;
            put!(self.out, "!", number, " = ");
            self.unit(read(self.ir, attr), globals_by_unit.get(attr).map_or(&[], Vec::as_slice))?;
            put!(self.out, ")\n");
        }
        write_list(
            "llvm.dbg.cu",
            &Vec::from_iter(units.iter().map(|&(_, number, _)| number)),
            code,
        );
        self.define_pending()
    }

    fn unit(&mut self, unit: DICompileUnitAttr, globals: &[usize]) -> Outcome {
        let has_name = !unit.file.get(self.ir).name.as_bytes(self.ir).is_empty();
        require!(has_name, "the file of a compile unit must have a name");
        self.open("distinct !DICompileUnit");
        self.field("language", unit.source_language.name());
        self.node("file", Some(unit.file))?;
        self.string("producer", unit.producer);
        self.field("isOptimized", unit.is_optimized);
        self.string("splitDebugFilename", unit.split_debug_filename);
        let emission_kind = match unit.emission_kind {
            DIEmissionKind::None => "NoDebug",
            DIEmissionKind::Full => "FullDebug",
            other => other.keyword(),
        };
        self.field("emissionKind", emission_kind);
        if !globals.is_empty() {
            self.field("globals", "!{");
            for (index, number) in globals.iter().enumerate() {
                put!(self.out, comma(index), "!", number);
            }
            put!(self.out, "}");
        }
        let name_table =
            Some(unit.name_table_kind).filter(|&kind| kind != DINameTableKind::Default);
        self.optional("nameTableKind", name_table.map(|kind| kind.keyword()));
        Ok(())
    }

    pub(super) fn file(&mut self, file: DIFileAttr) {
        self.open("!DIFile");
        self.string("filename", file.name);
        self.string("directory", file.directory);
    }

    pub(super) fn subprogram(&mut self, attr: Attr, subprogram: DISubprogramAttr) -> Outcome {
        let ir = self.ir;
        let has_body = is_definition(ir, attr);
        let has_unit = subprogram.compile_unit.is_some();
        require!(has_unit || !has_body, "the subprogram of a definition needs a 'compileUnit'");
        self.open(if has_body { "distinct !DISubprogram" } else { "!DISubprogram" });
        self.string("name", subprogram.name);
        self.string("linkageName", subprogram.linkage_name);
        self.node("scope", subprogram.scope)?;
        self.place(subprogram.file, subprogram.line)?;
        match subprogram.ty {
            Some(ty) => self.node("type", Some(ty))?,
            // LLVM's code generator reads the type.
            None => self.field("type", "!DISubroutineType(types: !{})"),
        }
        self.count("scopeLine", subprogram.scope_line);
        self.field("spFlags", subprogram.subprogram_flags.bits());
        self.node("unit", subprogram.compile_unit.filter(|_| has_body))?;

        for node in &subprogram.retained_nodes {
            let scope = DILocalVariableAttr::scope_of(ir, node.attr())
                .or_else(|| DILabelAttr::scope_of(ir, node.attr()))
                .or_else(|| Some(node.attr().downcast::<DIImportedEntityAttr>(ir)?.scope));
            let Some(scope) = scope else {
                refuse!("a subprogram retains only variables, labels and imports")
            };
            let owner = self.subprograms.outside_blocks(ir, scope.attr());
            let is_own = identity(ir, self.canonical(owner)?) == identity(ir, attr);
            require!(is_own, "a subprogram retains a node of another scope");
        }
        self.nodes("retainedNodes", &subprogram.retained_nodes)?;
        self.annotations(&subprogram.annotations)
    }

    fn annotations(&mut self, annotations: &[DINodeAttr]) -> Outcome {
        let ir = self.ir;
        if annotations.is_empty() {
            return Ok(());
        }
        self.field("annotations", "!{");
        for (index, node) in annotations.iter().enumerate() {
            let Some(DIAnnotationAttr { name, value }) = node.attr().downcast(ir) else {
                refuse!("the annotations of a subprogram must be #llvm.di_annotation")
            };
            put!(self.out, comma(index), "!{!", quoted(ir, name), ", !", quoted(ir, value), "}");
        }
        put!(self.out, "}");
        Ok(())
    }

    /// Writes the scope of a lexical block, which must be in code.
    fn block_scope(&mut self, scope: DIScopeAttr) -> Outcome {
        let outer = self.subprograms.outside_blocks(self.ir, scope.attr());
        let is_in_code = is_definition(self.ir, self.canonical(outer)?);
        require!(is_in_code, "a lexical block is not within the subprogram of a definition");
        self.node("scope", Some(scope))
    }

    pub(super) fn lexical_block(&mut self, block: DILexicalBlockAttr) -> Outcome {
        self.open("distinct !DILexicalBlock");
        self.block_scope(block.scope)?;
        self.node("file", block.file)?;
        self.count("line", block.line);
        self.count(
            "column",
            u16::try_from(block.column).ok().filter(|_| block.line != 0).unwrap_or(0),
        );
        Ok(())
    }

    pub(super) fn lexical_block_file(&mut self, block: DILexicalBlockFileAttr) -> Outcome {
        self.open("distinct !DILexicalBlockFile");
        self.block_scope(block.scope)?;
        self.node("file", block.file)?;
        self.field("discriminator", block.discriminator);
        Ok(())
    }

    pub(super) fn module(&mut self, module: DIModuleAttr) -> Outcome {
        let has_name = module.name.is_some_and(|name| !name.as_bytes(self.ir).is_empty());
        require!(has_name, "a #llvm.di_module needs a name");
        self.open("!DIModule");
        self.nullable("scope", module.scope)?;
        self.string("name", module.name);
        self.string("configMacros", module.config_macros);
        self.string("includePath", module.include_path);
        self.string("apinotes", module.apinotes);
        self.place(module.file, module.line)?;
        self.optional("isDecl", module.is_decl.then_some(true));
        Ok(())
    }

    pub(super) fn namespace(&mut self, namespace: DINamespaceAttr) -> Outcome {
        self.open("!DINamespace");
        self.string("name", namespace.name);
        self.nullable("scope", namespace.scope)?;
        self.optional("exportSymbols", namespace.export_symbols.then_some(true));
        Ok(())
    }

    pub(super) fn common_block(&mut self, block: DICommonBlockAttr) -> Outcome {
        self.open("!DICommonBlock");
        self.node("scope", Some(block.scope))?;
        self.node("declaration", block.decl)?;
        self.string("name", block.name);
        self.place(block.file, block.line)
    }
}
