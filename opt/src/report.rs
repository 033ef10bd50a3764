//! The tables that go to standard error.

use std::collections::BTreeMap;
use std::time::Duration;

use regionir::transforms::pass::{Counter, Statistics};

use crate::streams::Streams;

/// The table of `--mlir-timing`, laid out as MLIR's.
pub(crate) fn timing(streams: &Streams, total: Duration, mut rows: Vec<(&str, Duration)>) {
    let rest = total.saturating_sub(rows.iter().map(|&(_, time)| time).sum());
    rows.extend([("Rest", rest), ("Total", total)]);
    let total = total.as_secs_f64();
    heading(streams, "Execution time report");
    streams.report(format_args!(
        "  Total Execution Time: {total:.4} seconds\n\n  ----Wall Time----  ----Name----"
    ));
    for (name, time) in rows {
        let seconds = time.as_secs_f64();
        let percent = 100.0 * seconds / total.max(f64::MIN_POSITIVE);
        streams.report(format_args!("  {seconds:8.4} ({percent:5.1}%)  {name}"));
    }
}

/// The table of `--mlir-pass-statistics`. If it `merges`, it has one entry for each name of a pass.
pub(crate) fn statistics(streams: &Streams, statistics: &Statistics, merges: bool) {
    let mut rows: BTreeMap<(usize, &str), BTreeMap<Counter, usize>> = BTreeMap::new();
    for (index, (name, counts)) in statistics.totals().enumerate() {
        let row = rows.entry((if merges { 0 } else { index }, name)).or_default();
        for (&counter, count) in counts {
            *row.entry(counter).or_default() += count;
        }
    }
    heading(streams, "Pass statistics report");
    for ((_, pass), counts) in rows {
        streams.report(pass);
        let count_width = counts.values().map(|count| count.to_string().len()).max().unwrap_or(0);
        let name_width = counts.keys().map(|counter| counter.name.len()).max().unwrap_or(0);
        for (Counter { name, summary, .. }, count) in counts {
            streams
                .report(format_args!("  (S) {count:count_width$} {name:name_width$} - {summary}"));
        }
    }
}

fn heading(streams: &Streams, title: &str) {
    let rule = format!("==={}===", "-".repeat(73));
    streams.report(format_args!("{rule}\n{:25}... {title} ...\n{rule}", ""));
}
