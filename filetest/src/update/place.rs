//! Putting new directives in a test file, each function's above that function.

use std::collections::HashMap;

use super::generate::{Chunk, chunks, defined_symbol};
use crate::check::{Options, find_head};

const SPLIT_MARKER: &str = "// -----";

/// `source` with directives that match `output` in place of those that `options` selects. The new
/// ones have its first prefix. All other lines stay.
pub(crate) fn with_new_checks(source: &str, output: &str, options: &Options) -> String {
    // Directives may be added above the first line, but a byte-order mark must stay first.
    let text = source.strip_prefix('\u{FEFF}').unwrap_or(source);
    let byte_order_mark = &source[..source.len() - text.len()];
    let kept: Vec<&str> =
        text.lines().filter_map(|line| without_directive(line, options)).collect();
    let output: Vec<&str> = output.lines().collect();
    let is_marker = |line: &&str| line.starts_with(SPLIT_MARKER);
    let mut source_parts: Vec<_> = kept.split_inclusive(is_marker).collect();
    let mut output_parts: Vec<_> = output.split(is_marker).collect();
    // A marker in a directive would split the test there.
    let unmarked: Vec<&str> =
        output.iter().map(|line| if is_marker(line) { "" } else { line }).collect();
    if source_parts.len() != output_parts.len() {
        source_parts = vec![&kept];
        output_parts = vec![&unmarked];
    }

    let mut lines = Vec::new();
    for (source_part, output_part) in source_parts.into_iter().zip(output_parts) {
        let chunks = chunks(output_part, &options.check_file);
        interleave(source_part, &chunks, &options.prefixes[0], &mut lines);
    }
    let line_break = if source.contains("\r\n") { "\r\n" } else { "\n" };
    [byte_order_mark, &lines.join(line_break), line_break].concat()
}

/// What remains of `line` without its directive, or `None` if that is only a comment's start.
fn without_directive<'a>(line: &'a str, options: &Options) -> Option<&'a str> {
    let Ok(Some(head)) = find_head(line, options) else { return Some(line) };
    let before = line[..head.offset].trim_end().trim_end_matches('/').trim_end();
    (!before.is_empty()).then_some(before)
}

/// Adds the lines of `source` and of `chunks` to `lines`. The chunks stay in their order.
fn interleave(source: &[&str], chunks: &[Chunk<'_>], prefix: &str, lines: &mut Vec<String>) {
    let mut definitions = HashMap::new();
    for (index, line) in source.iter().enumerate() {
        if let Some((symbol, _)) = defined_symbol(line.trim_start()) {
            // Of the lines that name a symbol, the least indented is its definition, not a call.
            let candidate = (line.len() - line.trim_start().len(), index);
            let best = definitions.entry(symbol).or_insert(candidate);
            *best = candidate.min(*best);
        }
    }
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with("//");
    let first_code = source.iter().position(is_code).unwrap_or(source.len());

    let mut copied = 0;
    for (index, chunk) in chunks.iter().enumerate() {
        // A chunk without a symbol, such as the start of a module, stays with the next one.
        let symbol = chunk.symbol.or_else(|| chunks.get(index + 1)?.symbol);
        let definition = symbol.and_then(|symbol| definitions.get(symbol));
        let mut place = definition.map_or(first_code, |&(_, index)| index).max(copied);
        // An expected diagnostic must stay next to its line.
        while place > copied && source[place - 1].trim_start().starts_with("// expected-") {
            place -= 1;
        }
        lines.extend(source[copied..place].iter().map(|&line| line.to_owned()));
        copied = place;
        let width = prefix.len() + "-LABEL:".len();
        for (suffix, pattern) in &chunk.directives {
            lines.push(format!("// {:width$} {pattern}", format!("{prefix}{suffix}:")));
        }
    }
    lines.extend(source[copied..].iter().map(|&line| line.to_owned()));
}
