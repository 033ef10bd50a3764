//! Helpers for the tests of folds.

use regionir::transforms::canonicalize;

use crate::support::{checked_text, parse};

/// `text` in a module whose `index` has `width` bits, if that is given.
pub(super) fn in_module(width: Option<u32>, text: &str) -> String {
    match width {
        Some(width) => {
            format!(
                "module attributes {{dlti.dl_spec = #dlti.dl_spec<index = {width}>}} {{ {text} }}"
            )
        }
        None => text.to_owned(),
    }
}

/// The ops that `canonicalize` leaves of `body`, joined by `; `, without the names of their results.
/// The body may use the `index` `%x` and the `i1` `%c`, and must define `%r` of type `ty`.
#[track_caller]
pub(super) fn simplified(width: Option<u32>, body: &str, ty: &str) -> String {
    let function =
        format!("func.func @f(%x: index, %c: i1) -> {ty} {{ {body}\n return %r : {ty} }}");
    let (mut ir, module) = parse(&in_module(width, &function));
    canonicalize::run(&mut ir, module);
    let text = checked_text(&ir, module);
    let lines = text.lines().map(str::trim).filter(|line| line.starts_with('%'));
    let ops: Vec<_> = lines.filter_map(|line| Some(line.split_once(" = ")?.1)).collect();
    ops.join("; ")
}
