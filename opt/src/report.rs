//! The tables that go to standard error.

use std::time::Duration;

use crate::streams::Streams;

/// The table of `--mlir-timing`, laid out as MLIR's.
pub(crate) fn timing(streams: &Streams, total: Duration, mut rows: Vec<(&str, Duration)>) {
    let rest = total.saturating_sub(rows.iter().map(|&(_, time)| time).sum());
    rows.extend([("Rest", rest), ("Total", total)]);
    let rule = format!("==={}===", "-".repeat(73));
    let total = total.as_secs_f64();
    streams.report(format_args!("{rule}\n{:25}... Execution time report ...\n{rule}", ""));
    streams.report(format_args!(
        "  Total Execution Time: {total:.4} seconds\n\n  ----Wall Time----  ----Name----"
    ));
    for (name, time) in rows {
        let seconds = time.as_secs_f64();
        let percent = 100.0 * seconds / total.max(f64::MIN_POSITIVE);
        streams.report(format_args!("  {seconds:8.4} ({percent:5.1}%)  {name}"));
    }
}
