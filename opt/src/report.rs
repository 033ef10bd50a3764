//! What goes to standard error. Nothing here panics if that is closed.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

/// Writes `text` and a line break.
pub(crate) fn line(text: impl Display) {
    // Standard error has no buffer, so this makes it one write.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

/// The table of `--mlir-timing`, laid out as MLIR's.
pub(crate) fn timing(total: Duration, mut rows: Vec<(&str, Duration)>) {
    let rest = total.saturating_sub(rows.iter().map(|&(_, time)| time).sum());
    rows.extend([("Rest", rest), ("Total", total)]);
    let rule = format!("==={}===", "-".repeat(73));
    let total = total.as_secs_f64();
    line(format_args!("{rule}\n{:25}... Execution time report ...\n{rule}", ""));
    line(format_args!(
        "  Total Execution Time: {total:.4} seconds\n\n  ----Wall Time----  ----Name----"
    ));
    for (name, time) in rows {
        let seconds = time.as_secs_f64();
        let percent = 100.0 * seconds / total.max(f64::MIN_POSITIVE);
        line(format_args!("  {seconds:8.4} ({percent:5.1}%)  {name}"));
    }
}
