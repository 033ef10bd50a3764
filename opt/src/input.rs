//! The bytes of the input, which a command can free once it has parsed them.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use memmap2::MmapMut;
use regionir::Result;

use crate::files;
use crate::streams::Streams;

/// A smaller file is not worth freeing.
const MIN_LARGE_BYTES: u64 = 1 << 20;

pub(crate) enum Input<'a> {
    /// A small file, or a stream that cannot be read again.
    Kept(Vec<u8>),
    Large {
        path: &'a Path,
        modified: SystemTime,
        /// The bytes, until they are released. They are not on the heap, because an allocator keeps
        /// a large block for a while after it is freed.
        pages: Option<MmapMut>,
    },
}

impl<'a> Input<'a> {
    /// Reads the file at `path`, or else standard input.
    pub(crate) fn read(path: Option<&'a Path>, streams: &Streams) -> Result<Self> {
        let Some((file, modified)) = path.zip(path.and_then(modified_if_large)) else {
            return files::read(path, streams).map(Self::Kept);
        };
        let pages = files::check_read(path, read_into_pages(file))?;
        Ok(Self::Large { path: file, modified, pages: Some(pages) })
    }

    /// Frees the bytes of a large file.
    pub(crate) fn release(&mut self) {
        if let Self::Large { pages, .. } = self {
            *pages = None;
        }
    }

    /// The bytes. Released ones are read again, and there are none if the file has changed since.
    pub(crate) fn bytes(&self) -> Cow<'_, [u8]> {
        match *self {
            Self::Kept(ref bytes) => Cow::Borrowed(bytes),
            Self::Large { pages: Some(ref pages), .. } => Cow::Borrowed(pages),
            Self::Large { path, modified, .. } if modified_if_large(path) == Some(modified) => {
                Cow::Owned(fs::read(path).unwrap_or_default())
            }
            Self::Large { .. } => Cow::Borrowed(&[]),
        }
    }
}

/// When the file at `path` was last modified, if it is a large regular file.
fn modified_if_large(path: &Path) -> Option<SystemTime> {
    let metadata = fs::metadata(path).ok()?;
    let is_large = metadata.is_file() && metadata.len() >= MIN_LARGE_BYTES;
    metadata.modified().ok().filter(|_| is_large)
}

fn read_into_pages(path: &Path) -> io::Result<MmapMut> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len().try_into().map_err(io::Error::other)?;
    let mut pages = MmapMut::map_anon(length)?;
    file.read_exact(&mut pages)?;
    Ok(pages)
}
