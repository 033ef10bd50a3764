//! Operand bundles: lists of extra operands of a call, each with a tag.

use regionir::prelude::*;

use super::checks::ensure;

pub(crate) const BUNDLE_SIZES: &str = "op_bundle_sizes";
pub(crate) const BUNDLE_TAGS: &str = "op_bundle_tags";

/// Reads `["tag"(%a : i32), ...]` if that comes next, and sets the sizes and tags in `state`.
/// Returns the operands of all bundles, which the caller adds.
pub(crate) fn parse_bundles(
    p: &mut OpParser<'_>,
    state: &mut OperationState,
) -> Result<Vec<Value>> {
    let ctx = p.context();
    let mut operands = Vec::new();
    let mut tags = Vec::new();
    let mut sizes = Vec::new();
    if p.is_next("[") {
        sizes = p.list("[", "]", |p| {
            tags.push(p.string()?);
            p.expect("(")?;
            let names = p.operands()?;
            if !names.is_empty() {
                p.expect(":")?;
                let types = p.types()?;
                operands.extend(p.resolve_all(&names, &types)?);
            }
            p.expect(")")?;
            Ok(names.len() as i32)
        })?;
    }
    state.add_attr(ctx.named_attr(BUNDLE_SIZES, ctx.i32_array_attr(&sizes)));
    if !tags.is_empty() {
        state.add_attr(ctx.named_attr(BUNDLE_TAGS, tags.to_attr(ctx)));
    }
    Ok(operands)
}

/// Writes a space and the bundles, unless there are none.
pub(crate) fn print_bundles<'a>(
    p: &mut OpPrinter<'_>,
    tags: Option<Vec<Ident>>,
    bundles: impl Iterator<Item = Values<'a>>,
) {
    let ir = p.ir();
    let Some(tags) = tags.filter(|tags| !tags.is_empty()) else { return };
    p.text(" [").list(tags.into_iter().zip(bundles), |p, (tag, operands)| {
        p.string(tag.as_bytes(ir)).text("(");
        if !operands.is_empty() {
            p.values(operands.clone()).text(" : ").types(operands.types(ir));
        }
        p.text(")");
    });
    p.text("]");
}

/// Checks that `op` has a tag for each of its bundles.
pub(crate) fn check_bundles(ir: &Ir, op: Op) -> Result<()> {
    let tags = op.attr(ir, BUNDLE_TAGS).and_then(|tags| tags.as_array(ir)).unwrap_or_default();
    let sizes = op.attr(ir, BUNDLE_SIZES).and_then(|sizes| sizes.as_elements(ir));
    let count = sizes.map_or(0, |sizes| sizes.len());
    ensure!(tags.len() as u64 == count, op, ir, "needs exactly one tag for each operand bundle");
    Ok(())
}
