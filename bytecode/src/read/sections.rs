//! Reading the header of a file, and finding its sections.

use super::cursor::Cursor;
use super::error::{Error, Result};
use crate::format::{MAGIC, is_bytecode, section, version};

pub(super) struct Sections<'a> {
    pub(super) version: u64,
    by_id: [Option<Cursor<'a>>; section::COUNT],
    file_len: usize,
}

impl<'a> Sections<'a> {
    pub(super) fn read(file: &'a [u8]) -> Result<Self> {
        let mut cursor = Cursor::new(file);
        if !is_bytecode(file) {
            return Err(cursor.error("this is not MLIR bytecode"));
        }
        cursor.split(MAGIC.len() as u64)?;

        let version_start = cursor;
        let file_version = cursor.number()?;
        if file_version > version::CURRENT {
            return Err(version_start.error(format_args!(
                "the file has version {file_version} of the format, but the latest known is {0}: \
                 write it with `mlir-opt --emit-bytecode --emit-bytecode-version={0}`",
                version::CURRENT
            )));
        }
        // The name of the tool that wrote the file ends with a null byte.
        while cursor.byte()? != 0 {}

        let mut by_id = [None; section::COUNT];
        while !cursor.is_at_end() {
            let start = cursor;
            let (id, contents) = cursor.section()?;
            match by_id.get_mut(usize::from(id)) {
                Some(slot @ None) => *slot = Some(contents),
                Some(_) => return Err(start.error(format_args!("section {id} appears twice"))),
                None => return Err(start.error(format_args!("section {id} is unknown"))),
            }
        }
        Ok(Self { version: file_version, by_id, file_len: file.len() })
    }

    pub(super) fn optional(&self, id: u8) -> Option<Cursor<'a>> {
        self.by_id[usize::from(id)]
    }

    pub(super) fn required(&self, id: u8) -> Result<Cursor<'a>> {
        let missing = || Error::new(self.file_len, format_args!("section {id} is missing"));
        self.optional(id).ok_or_else(missing)
    }
}
