//! The parallel branches that `_parallel_execution_ids` puts ops in.

use regionir::prelude::*;
use regionir::transforms::analysis::EffectOrderBuilder;

use super::ResourceId;

/// The branch that the last op took in each of its groups.
#[derive(Default)]
pub(super) struct Branches<'a>(HandleMap<&'a str, &'a str>);

impl<'a> Branches<'a> {
    /// Reads pairs such as `p0:1,r3:0`.
    fn of(ir: &'a Ir, op: Op) -> Result<Self> {
        let Some(ids) = op.attr(ir, "_parallel_execution_ids").and_then(|it| it.as_ident(ir))
        else {
            return Ok(Self::default());
        };
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let is_pair = |&(group, branch): &(&str, &str)| {
            group.strip_prefix(['p', 'r']).is_some_and(is_number) && is_number(branch)
        };
        let pairs = ids.as_str(ir).and_then(|text| {
            let pairs = text.split(',').filter(|_| !text.is_empty());
            pairs.map(|pair| pair.split_once(':').filter(is_pair)).collect()
        });
        pairs.map(Self).ok_or_else(|| {
            let form = "expected pairs of a group and a branch, as in \"p0:1,r3:0\"";
            op.error(ir, format_args!("Malformed _parallel_execution_ids attribute: {form}"))
        })
    }

    /// Leaves and enters branches, to reach those of `op`.
    pub(super) fn go_to(
        &mut self,
        ir: &'a Ir,
        op: Option<Op>,
        builder: &mut EffectOrderBuilder<ResourceId>,
    ) -> Result<()> {
        let next = op.map(|op| Self::of(ir, op)).transpose()?.unwrap_or_default();
        self.0.keys().filter(|&group| !next.0.contains_key(group)).for_each(|_| builder.join());
        if self.0.iter().any(|(group, branch)| next.0.get(group).is_some_and(|it| it != branch)) {
            builder.next_branch();
        }
        next.0.keys().filter(|&group| !self.0.contains_key(group)).for_each(|_| builder.fork());
        *self = next;
        Ok(())
    }
}
