//! Everything that the ops of a file refer to.

use regionir::{Context, FilePoints, FragmentParser, ParseOptions};

use super::cursor::Cursor;
use super::dialects::DialectTable;
use super::entries::Entries;
use super::error::Result;
use super::limits::ExpansionBudget;
use super::notes::Notes;
use super::resources::Resources;
use super::sections::Sections;
use super::strings::Strings;
use crate::format::{note, section, version};

pub(super) struct Tables<'a> {
    pub(super) options: ParseOptions,
    pub(super) version: u64,
    pub(super) budget: ExpansionBudget,
    pub(super) strings: Strings<'a>,
    pub(super) dialects: DialectTable,
    pub(super) entries: Entries<'a>,
    /// The positions of the entries whose decoding was put off, innermost first.
    pub(super) postponed: Vec<usize>,
    pub(super) notes: Notes<'a>,
    pub(super) resources: Resources<'a>,
    /// The bytes of each distinct set of properties.
    pub(super) properties: Vec<Cursor<'a>>,
    pub(super) fragments: FragmentParser,
    /// Whether `fragments` has been given the blobs.
    pub(super) has_defined_resources: bool,
    /// The source file of the last point location that was read.
    pub(super) last_source: Option<SourceFile>,
}

/// A file that locations point into.
pub(super) struct SourceFile {
    /// The index of the attribute that holds its name.
    pub(super) name_index: usize,
    pub(super) points: FilePoints,
}

impl<'a> Tables<'a> {
    /// Finds the tables of `file`, and returns them with its section of ops. No attribute or type
    /// is decoded yet.
    pub(super) fn read(
        ctx: &Context,
        file: &'a [u8],
        options: &ParseOptions,
    ) -> Result<(Self, Cursor<'a>)> {
        let sections = Sections::read(file)?;
        let mut strings = Strings::read(sections.required(section::STRINGS)?)?;
        let dialects = sections.required(section::DIALECTS)?;
        let dialects = DialectTable::read(ctx, dialects, &mut strings, sections.version)?;
        let entries = Entries::read(
            sections.required(section::ENTRY_SIZES)?,
            sections.required(section::ENTRIES)?,
            dialects.dialects.len(),
            dialects
                .dialects
                .iter()
                .position(|dialect| dialect.name.as_bytes(ctx) == note::DIALECT),
        )?;
        let tables = Self {
            options: options.clone(),
            version: sections.version,
            budget: ExpansionBudget::new(file.len()),
            notes: Notes::read(&entries)?,
            resources: Resources::read(ctx, &sections, &mut strings, &dialects.dialects)?,
            properties: read_properties(&sections)?,
            strings,
            dialects,
            entries,
            postponed: Vec::new(),
            fragments: FragmentParser::new(ctx, options),
            has_defined_resources: false,
            last_source: None,
        };
        Ok((tables, sections.required(section::OPS)?))
    }
}

fn read_properties<'a>(sections: &Sections<'a>) -> Result<Vec<Cursor<'a>>> {
    if sections.version < version::PROPERTIES {
        return Ok(Vec::new());
    }
    let mut section = sections.required(section::PROPERTIES)?;
    let count = if section.is_at_end() { 0 } else { section.count()? };
    let properties = (0..count).map(|_| section.sized()).collect::<Result<_>>()?;
    section.finish("the properties")?;
    Ok(properties)
}
