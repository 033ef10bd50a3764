//! Writing a program as an ELF object file.

use std::collections::HashMap;

use object::write::{self, Object, SectionId, StandardSection, SymbolSection};
use object::{
    BinaryFormat, Endianness, RelocationFlags, SectionFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};
use regionir::prelude::*;
use regionir_llvm::Visibility;

use crate::abi::Abi;
use crate::contents::{Contents, Encoding, SymbolId};
use crate::program::{Body, Program};
use crate::refusal::Refusal;
use crate::symbols::{Binding, Class, Hook, Symbol};

/// The priority of a constructor that states none.
const DEFAULT_PRIORITY: u32 = 65535;

pub(crate) fn write(
    ir: &Ir,
    module: ModuleOp,
    abi: &dyn Abi,
    program: &Program,
) -> Result<Vec<u8>> {
    let refuse = |feature: &str| Refusal::Unsupported(feature.into()).at(ir, *module);
    let architecture =
        abi.elf_architecture().ok_or_else(|| refuse("object files on this target"))?;
    let object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let mut writer = Writer { object, abi, program, ids: HashMap::new(), named: HashMap::new() };
    // Without this section, the linker would make the stack executable.
    writer.object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Linker);

    for id in program.imports() {
        writer.add_symbol(id, id, SymbolSection::Undefined, 0, 0);
    }
    let places: HashMap<SymbolId, (SectionId, u64)> = program
        .definitions()
        .filter_map(|(id, contents)| Some((id, writer.define(id, contents)?)))
        .collect();
    for (id, body) in program.bodies.iter().enumerate() {
        if let &Body::Alias(target, offset) = body {
            let Some(&(section, start)) = places.get(&target) else {
                let problem = "it must not lead to a global with 'common' linkage";
                return Err(Refusal::Invalid(problem.into()).at(ir, program.symbols.list[id].op));
            };
            let size = writer.object.symbol(writer.ids[&target]).size;
            let value = start.wrapping_add_signed(offset);
            let size = size.saturating_sub(offset as u64);
            writer.add_symbol(id, target, SymbolSection::Section(section), value, size);
        }
    }
    writer.relocate_all(&places).map_err(|cause| refuse(&cause))?;
    writer.object.write().map_err(|cause| refuse(&cause.to_string()))
}

struct Writer<'a> {
    object: Object<'a>,
    abi: &'a dyn Abi,
    program: &'a Program,
    ids: HashMap<SymbolId, write::SymbolId>,
    /// The sections that are not standard ones.
    named: HashMap<Vec<u8>, SectionId>,
}

impl Writer<'_> {
    /// Adds the symbol `id`, as the same kind of thing as `like`.
    fn add_symbol(
        &mut self,
        id: SymbolId,
        like: SymbolId,
        section: SymbolSection,
        value: u64,
        size: u64,
    ) {
        let symbols = &self.program.symbols.list;
        let Symbol { ref name, binding, visibility, .. } = symbols[id];
        let (kind, symbol_type) = match symbols[like].class {
            Class::ThreadLocal => (SymbolKind::Tls, elf::STT_TLS),
            _ if section == SymbolSection::Undefined => (SymbolKind::Unknown, elf::STT_NOTYPE),
            Class::Function => (SymbolKind::Text, elf::STT_FUNC),
            Class::Constant | Class::Variable => (SymbolKind::Data, elf::STT_OBJECT),
        };
        let (scope, symbol_binding) = match binding {
            Binding::Local => (SymbolScope::Compilation, elf::STB_LOCAL),
            Binding::Global | Binding::Common => (SymbolScope::Dynamic, elf::STB_GLOBAL),
            Binding::Weak => (SymbolScope::Dynamic, elf::STB_WEAK),
        };
        let st_other = match visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let flags = SymbolFlags::Elf { st_info: symbol_binding << 4 | symbol_type, st_other };
        let weak = binding == Binding::Weak;
        let name = name.clone();
        let symbol = write::Symbol { name, value, size, kind, scope, weak, section, flags };
        self.ids.insert(id, self.object.add_symbol(symbol));
    }

    /// Returns the section and the offset of the symbol, unless it is left to the linker.
    fn define(&mut self, id: SymbolId, contents: &Contents<SymbolId>) -> Option<(SectionId, u64)> {
        let symbol = &self.program.symbols.list[id];
        let is_zero = contents.bytes.is_empty();
        // Even empty globals have different addresses.
        let size = contents.size.max(1);
        let standard = match symbol.class {
            Class::Function => StandardSection::Text,
            Class::Constant if contents.relocations.is_empty() => StandardSection::ReadOnlyData,
            Class::Constant => StandardSection::ReadOnlyDataWithRel,
            Class::Variable if is_zero => StandardSection::UninitializedData,
            Class::Variable => StandardSection::Data,
            Class::ThreadLocal if is_zero => StandardSection::UninitializedTls,
            Class::ThreadLocal => StandardSection::Tls,
        };
        let section = match &symbol.section {
            Some(name) if symbol.class != Class::ThreadLocal => self.named_section(name, standard),
            _ if symbol.binding == Binding::Common
                && symbol.class == Class::Variable
                && is_zero =>
            {
                self.add_symbol(id, id, SymbolSection::Common, contents.alignment, size);
                return None;
            }
            _ => self.object.section_id(standard),
        };
        let output = self.object.section_mut(section);
        let offset = if output.is_bss() {
            output.append_bss(size, contents.alignment)
        } else if is_zero {
            output.append_data(&vec![0; size as usize], contents.alignment)
        } else {
            output.append_data(&contents.bytes, contents.alignment)
        };
        self.add_symbol(id, id, SymbolSection::Section(section), offset, contents.size);
        Some((section, offset))
    }

    /// The section of this name, with at least the permissions of `like`.
    fn named_section(&mut self, name: &[u8], like: StandardSection) -> SectionId {
        let section = *self.named.entry(name.into()).or_insert_with(|| {
            let kind = match name {
                _ if name.starts_with(b".init_array") => SectionKind::Elf(elf::SHT_INIT_ARRAY),
                _ if name.starts_with(b".fini_array") => SectionKind::Elf(elf::SHT_FINI_ARRAY),
                _ => SectionKind::Data,
            };
            self.object.add_section(Vec::new(), name.into(), kind)
        });
        let needed = match like {
            StandardSection::Text => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            StandardSection::ReadOnlyData => elf::SHF_ALLOC,
            _ => elf::SHF_ALLOC | elf::SHF_WRITE,
        };
        let flags = &mut self.object.section_mut(section).flags;
        let had = if let SectionFlags::Elf { sh_flags } = *flags { sh_flags } else { 0 };
        *flags = SectionFlags::Elf { sh_flags: had | u64::from(needed) };
        section
    }

    fn relocate_all(&mut self, places: &HashMap<SymbolId, (SectionId, u64)>) -> Result<(), String> {
        let program = self.program;
        for (id, contents) in program.definitions() {
            let is_code = program.symbols.list[id].class == Class::Function;
            for relocation in &contents.relocations {
                let (section, start) = places[&id];
                let r_type = self.relocation_type(relocation.encoding, is_code)?;
                let offset = start + relocation.offset;
                self.relocate(section, offset, r_type, (relocation.target, relocation.addend))?;
            }
        }
        self.add_hooks(".init_array", &program.symbols.constructors)?;
        self.add_hooks(".fini_array", &program.symbols.destructors)
    }

    fn add_hooks(&mut self, array: &str, hooks: &[Hook]) -> Result<(), String> {
        for &Hook { function, priority } in hooks {
            // The linker sorts the sections by this number.
            let name = match priority {
                DEFAULT_PRIORITY => array.into(),
                _ => format!("{array}.{priority:05}"),
            };
            let section = self.named_section(name.as_bytes(), StandardSection::Data);
            let offset = self.object.append_section_data(section, &[0; 8], 8);
            let r_type = self.relocation_type(Encoding::Absolute, false)?;
            self.relocate(section, offset, r_type, (function, 0))?;
        }
        Ok(())
    }

    fn relocation_type(&self, encoding: Encoding, is_in_code: bool) -> Result<u32, String> {
        let r_type = self.abi.elf_relocation(encoding, is_in_code);
        r_type.ok_or_else(|| format!("the relocation {encoding:?}"))
    }

    fn relocate(
        &mut self,
        section: SectionId,
        offset: u64,
        r_type: u32,
        (target, addend): (SymbolId, i64),
    ) -> Result<(), String> {
        let flags = RelocationFlags::Elf { r_type };
        let relocation = write::Relocation { offset, symbol: self.ids[&target], addend, flags };
        self.object.add_relocation(section, relocation).map_err(|error| error.to_string())
    }
}
