//! Writing the *metadata* of a file: the `{-# ... #-}` block, which holds resources.

use super::state::Printer;
use crate::resources::{BLOB_GROUP, DIALECT_SECTION, EXTERNAL_SECTION, FileResource};
use crate::{Attr, Blob, HandleMap, Ident};

/// The entries of one section by group, both in the order of their first mention.
type Groups = HandleMap<Ident, Vec<Entry>>;

struct Entry {
    key: Ident,
    value: EntryValue,
}

enum EntryValue {
    Blob(Blob),
    Attr(Attr),
}

impl Printer<'_> {
    /// Writes the blobs that were used, and the entries that were `kept` from a file, if there are
    /// any.
    pub(super) fn metadata(&mut self, kept: impl Iterator<Item = FileResource>) {
        let ctx = self.ctx;
        let mut dialect_groups = Groups::new();
        let mut external_groups = Groups::new();
        for (key, blob) in self.definitions.blobs() {
            let entries = dialect_groups.get_or_insert_with(ctx.ident(BLOB_GROUP), Vec::new);
            entries.push(Entry { key, value: EntryValue::Blob(blob) });
        }
        for FileResource { section, group, key, value } in kept {
            let is_external = section.as_bytes(ctx) == EXTERNAL_SECTION.as_bytes();
            let groups = if is_external { &mut external_groups } else { &mut dialect_groups };
            let entries = groups.get_or_insert_with(group, Vec::new);
            entries.push(Entry { key, value: EntryValue::Attr(value) });
        }
        if dialect_groups.is_empty() && external_groups.is_empty() {
            return;
        }

        let sections = [(DIALECT_SECTION, dialect_groups), (EXTERNAL_SECTION, external_groups)];
        let sections = sections.iter().filter(|(_, groups)| !groups.is_empty());
        self.text("\n{-#\n");
        self.separated(",\n", sections, |p, (name, groups)| p.section(name, groups));
        self.text("\n#-}\n");
    }

    fn section(&mut self, name: &str, groups: &Groups) {
        self.text("  ").text(name).text(": {\n");
        self.separated(",\n", groups.iter(), |p, (name, entries)| p.group(name, entries));
        self.text("\n  }");
    }

    fn group(&mut self, name: Ident, entries: &[Entry]) {
        self.text("    ").ident(name).text(": {\n");
        self.separated(",\n", entries, Self::entry);
        self.text("\n    }");
    }

    fn entry(&mut self, entry: &Entry) {
        let ctx = self.ctx;
        self.text("      ").keyword_or_string(entry.key.as_bytes(ctx)).text(": ");
        match entry.value {
            EntryValue::Blob(Blob { alignment, data }) => {
                self.text("\"0x").hex(&alignment.to_le_bytes()).hex(data.as_bytes(ctx)).text("\"")
            }
            EntryValue::Attr(value) => self.attr(value),
        };
        self.flush_if_full();
    }
}
