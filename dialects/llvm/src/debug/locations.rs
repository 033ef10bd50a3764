//! Finding debug information in locations.

use regionir::LocKind;
use regionir::prelude::*;

use super::nodes::DISubprogramAttr;

/// The subprogram of a function that is at `loc`: the first that is the metadata of a fused
/// location, at any depth of names and fused locations.
pub fn subprogram_at(ctx: &Context, loc: Loc) -> Option<AttrOf<DISubprogramAttr>> {
    let mut seen = HandleSet::new();
    let mut pending = vec![loc];
    while let Some(loc) = pending.pop() {
        match loc.kind(ctx) {
            LocKind::Fused { metadata: Some(attr), .. } if attr.is::<DISubprogramAttr>(ctx) => {
                return AttrOf::from_attr(ctx, attr);
            }
            LocKind::Fused { parts, .. } if seen.insert(loc) => pending.extend(parts.iter().rev()),
            LocKind::Name { child, .. } if seen.insert(loc) => pending.push(child),
            _ => {}
        }
    }
    None
}
