//! Showing a line of source text under a diagnostic.

/// The maximum number of bytes shown on each side of the caret.
const MAX_SIDE_BYTES: usize = 100;

/// `text` without its byte order mark, which counts as no column.
pub(crate) fn strip_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text)
}

/// Replaces a control character, which could move the cursor or restyle the terminal.
pub(super) fn printable(character: char) -> char {
    if character.is_control() && character != '\t' {
        char::REPLACEMENT_CHARACTER
    } else {
        character
    }
}

/// Two lines: `line`, clipped if it is long, and a caret under its byte `offset`.
pub(super) fn excerpt(line: &[u8], offset: usize) -> String {
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    let offset = offset.min(line.len());
    let start = offset.saturating_sub(MAX_SIDE_BYTES);
    let end = line.len().min(offset + MAX_SIDE_BYTES);

    let shown = |bytes| String::from_utf8_lossy(bytes).chars().map(printable).collect::<String>();
    let ellipsis = |is_clipped| if is_clipped { "..." } else { "" };
    let before = format!("{}{}", ellipsis(start > 0), shown(&line[start..offset]));
    let after = format!("{}{}", shown(&line[offset..end]), ellipsis(end < line.len()));

    // Tabs stay, so that the caret lines up whatever their width.
    let blank = |character| if character == '\t' { '\t' } else { ' ' };
    let margin: String = before.chars().map(blank).collect();
    format!("{before}{after}\n{margin}^")
}
