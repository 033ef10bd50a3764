//! The parallel branches that `_parallel_execution_ids` puts ops in.

use regionir::prelude::*;
use regionir::transforms::analysis::EffectOrderBuilder;

use super::resources::ResourceId;

/// The branch that an op is in, for each of its groups.
#[derive(Default)]
pub(super) struct Branches<'a> {
    by_group: HandleMap<&'a str, &'a str>,
}

impl<'a> Branches<'a> {
    fn of(ir: &'a Ir, op: Op) -> Result<Self> {
        let attr = op.attr(ir, "_parallel_execution_ids");
        let Some(ids) = attr.and_then(|attr| attr.as_ident(ir)) else { return Ok(Self::default()) };
        ids.as_str(ir).and_then(Self::parse).ok_or_else(|| {
            let form = "expected pairs of a group and a branch, as in \"p0:1,r3:0\"";
            op.error(ir, format_args!("Malformed _parallel_execution_ids attribute: {form}"))
        })
    }

    /// Reads pairs such as `p0:1,r3:0`.
    fn parse(text: &'a str) -> Option<Self> {
        let is_number =
            |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let mut branches = Self::default();
        if text.is_empty() {
            return Some(branches);
        }
        for pair in text.split(',') {
            let (group, branch) = pair.split_once(':')?;
            if !group.strip_prefix(['p', 'r']).is_some_and(is_number) || !is_number(branch) {
                return None;
            }
            branches.by_group.insert(group, branch);
        }
        Some(branches)
    }

    /// Leaves and enters branches in `builder`, to get from the current branches to the branches of
    /// `op`. If `op` is `None`, it leaves all branches.
    pub(super) fn go_to(
        &mut self,
        ir: &'a Ir,
        op: Option<Op>,
        builder: &mut EffectOrderBuilder<ResourceId>,
    ) -> Result<()> {
        let next = match op {
            Some(op) => Self::of(ir, op)?,
            None => Self::default(),
        };
        let mut changes_branch = false;
        for (group, branch) in self.by_group.iter() {
            match next.by_group.get(group) {
                Some(next_branch) => changes_branch |= next_branch != branch,
                None => builder.join(),
            }
        }
        if changes_branch {
            builder.next_branch();
        }
        for group in next.by_group.keys() {
            if !self.by_group.contains_key(group) {
                builder.fork();
            }
        }
        *self = next;
        Ok(())
    }
}
