//! Writing the sections of dialects, strings and properties.

use regionir::Encoding;

use super::draft::Indices;
use super::output::Output;
use super::tables::Tables;
use crate::format::section;

impl Tables<'_> {
    /// The ids of the op names in the order of the file, which groups them by dialect.
    fn op_name_order(&self) -> Vec<usize> {
        let mut ids: Vec<usize> = (0..self.op_names.len()).collect();
        ids.sort_by_key(|&id| self.op_names[id].dialect);
        ids
    }

    /// The index of each op name, by its id.
    pub(super) fn op_name_indices(&self) -> Vec<u32> {
        let mut indices = vec![0; self.op_names.len()];
        for (index, id) in (0..).zip(self.op_name_order()) {
            indices[id] = index;
        }
        indices
    }

    /// It adds strings, so it must precede the [section of strings](Self::string_section).
    pub(super) fn dialect_section(&mut self) -> Vec<u8> {
        let ctx = self.ctx;
        let version_of =
            |dialect: &regionir::Dialect| dialect.bytecode_encoding().map_or(0, Encoding::version);
        // Any text may hold a type or attribute of any dialect, so every version is recorded.
        for dialect in ctx.dialects().filter(|dialect| version_of(dialect) > 0) {
            self.dialect(dialect.name().as_bytes());
        }

        let mut out = Vec::new();
        out.count(self.dialects.items().len());
        for name in self.dialects.items() {
            let version = ctx.dialect(name.as_bytes(ctx)).map_or(0, version_of);
            out.flagged(self.strings.number(name) as usize, version > 0);
            if version > 0 {
                let mut contents = Vec::new();
                contents.number(version);
                out.section(section::DIALECT_VERSION, &contents);
            }
        }

        out.count(self.op_names.len());
        let names: Vec<_> = self.op_name_order().into_iter().map(|id| self.op_names[id]).collect();
        for group in names.chunk_by(|first, second| first.dialect == second.dialect) {
            out.number(group[0].dialect.into());
            out.count(group.len());
            for name in group {
                out.flagged(name.rest as usize, name.has_listed_properties);
            }
        }
        out
    }

    /// The lengths from the last string to the first, and then the strings. Each ends with a null
    /// byte.
    pub(super) fn string_section(&self) -> Vec<u8> {
        let texts = || self.strings.items().map(|string| string.as_bytes(self.ctx));
        let mut out = Vec::new();
        out.count(texts().len());
        for text in texts().rev() {
            out.count(text.len() + 1);
        }
        for text in texts() {
            out.extend_from_slice(text);
            out.push(0);
        }
        out
    }

    pub(super) fn properties_section(&self, indices: &Indices) -> Vec<u8> {
        let mut drafts: Vec<_> = self.properties.iter().collect();
        drafts.sort_unstable_by_key(|&(_, &index)| index);
        let mut out = Vec::new();
        let mut filled = Vec::new();
        out.count(drafts.len());
        for (draft, _) in drafts {
            filled.clear();
            draft.fill(indices, &mut filled);
            out.sized(&filled);
        }
        out
    }
}
