//! The edges that leave a region, by terminator.

use regionir::prelude::*;

/// The terminators that the edges from `region` name, each once.
pub(super) fn named_terminators(edges: &[Edge], region: Region) -> Vec<&'static str> {
    let outgoing = edges.iter().filter(|edge| edge.from == Place::Region(region));
    let mut names = Vec::new();
    for &name in outgoing.flat_map(|edge| &edge.terminators) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// The edges that an exit of `region` takes. `terminator` is its name, if that matters.
pub(super) fn edges_from<'e>(
    edges: &'e [Edge],
    region: Region,
    terminator: Option<&'e str>,
) -> impl Iterator<Item = &'e Edge> + Clone {
    edges.iter().filter(move |edge| {
        let is_named = terminator.is_some_and(|name| edge.terminators.contains(&name));
        edge.from == Place::Region(region) && (is_named || !edge.is_restricted())
    })
}
