//! The table of dialects and op names.

use regionir::{Context, Dialect, Encoding, Ident};

use super::cursor::Cursor;
use super::error::{Error, Result};
use super::strings::Strings;
use crate::format::{BUILTIN, section, version};

/// A dialect that the file names.
#[derive(Clone, Copy)]
pub(super) struct FileDialect {
    pub(super) name: Ident,
    pub(super) is_builtin: bool,
    /// The version that wrote the file, or `None` if only a dialect that the context lacks could
    /// decode it.
    version: Option<u64>,
}

/// An op name as the file has it.
#[derive(Clone, Copy)]
pub(super) struct FileOpName {
    pub(super) dialect: FileDialect,
    /// What follows the first dot. It is empty if there is no dot.
    pub(super) rest: Ident,
    /// Whether the op's properties are stored as a list without names.
    pub(super) was_registered: bool,
}

pub(super) struct DialectTable {
    pub(super) dialects: Vec<FileDialect>,
    pub(super) op_names: Vec<FileOpName>,
}

impl FileDialect {
    fn read(
        ctx: &Context,
        cursor: &mut Cursor<'_>,
        strings: &mut Strings<'_>,
        file_version: u64,
    ) -> Result<Self> {
        let may_have_version = file_version >= version::DIALECT_VERSIONS;
        let (name, has_version) = strings.flagged_ident(ctx, cursor, may_have_version)?;
        let mut version = Some(0);
        if has_version {
            let contents = cursor.section_with_id(section::DIALECT_VERSION)?;
            version = find(ctx, name).map(|known| read_version(known, contents)).transpose()?;
        }
        Ok(Self { name, is_builtin: name.as_bytes(ctx) == BUILTIN, version })
    }

    /// The version of this dialect, which is used at `offset`.
    #[inline]
    pub(super) fn version(self, ctx: &Context, offset: usize) -> Result<u64> {
        self.version.ok_or_else(|| {
            let name = self.name.display(ctx);
            let problem = format!("the dialect '{name}' has a version, but is not registered");
            Error::new(offset, problem)
        })
    }
}

/// The dialect `name` of the context. It takes no longer for a long name, which a file may repeat.
pub(super) fn find(ctx: &Context, name: Ident) -> Option<&Dialect> {
    let name = name.as_bytes(ctx);
    ctx.dialects().find(|dialect| dialect.name().as_bytes() == name)
}

fn current_version(dialect: &Dialect) -> u64 {
    dialect.bytecode_encoding().map_or(0, Encoding::version)
}

fn read_version(dialect: &Dialect, mut contents: Cursor<'_>) -> Result<u64> {
    let start = contents;
    let found = contents.number()?;
    let name = dialect.name();
    contents.finish(&format!("the version of the dialect '{name}'"))?;
    let current = current_version(dialect);
    if found > current {
        return Err(start.error(format_args!(
            "the file has version {found} of the dialect '{name}', but the latest known is {current}"
        )));
    }
    Ok(found)
}

impl DialectTable {
    pub(super) fn read(
        ctx: &Context,
        mut section: Cursor<'_>,
        strings: &mut Strings<'_>,
        file_version: u64,
    ) -> Result<Self> {
        let mut dialects = Vec::new();
        for _ in 0..section.count()? {
            dialects.push(FileDialect::read(ctx, &mut section, strings, file_version)?);
        }
        if file_version >= version::OPTIONAL_ARGUMENT_LOCS {
            // The total of the groups is only a hint for allocation.
            section.number()?;
        }

        let mut op_names = Vec::new();
        while !section.is_at_end() {
            let dialect = dialects[section.index(dialects.len(), "dialect")?];
            for _ in 0..section.count()? {
                let has_flag = file_version >= version::PROPERTIES;
                let (rest, was_registered) = strings.flagged_ident(ctx, &mut section, has_flag)?;
                op_names.push(FileOpName { dialect, rest, was_registered });
            }
        }
        Ok(Self { dialects, op_names })
    }

    /// The encodings of the dialects that the file has in an earlier version, each with that
    /// version.
    pub(super) fn outdated<'c>(&self, ctx: &'c Context) -> Vec<(&'c dyn Encoding, u64)> {
        let mut outdated = Vec::new();
        for dialect in ctx.dialects() {
            let Some(encoding) = dialect.bytecode_encoding() else { continue };
            let name = ctx.ident(dialect.name());
            let in_file = self.dialects.iter().find(|found| found.name == name);
            if let Some(version) = in_file.and_then(|found| found.version)
                && version < encoding.version()
            {
                outdated.push((encoding, version));
            }
        }
        outdated
    }
}
