//! Saying what a wrong name may have been meant to be.

use crate::{Context, Diagnostic};

/// Anything longer is no slip, and comparing it would be slow.
const MAX_BYTES: usize = 200;

impl Diagnostic {
    /// Adds `; did you mean 'this'?` to its message, with the few `names` that `wrong` may be a slip
    /// for, a part of, or the initials of. If there are none, it stays as it is.
    ///
    /// ```
    /// # use regionir::Diagnostic;
    /// let error = Diagnostic::new("there is no colour 'gren'").suggesting("gren", ["green", "blue"]);
    /// assert_eq!(error.message(), "there is no colour 'gren'; did you mean 'green'?");
    /// ```
    #[cold]
    #[must_use]
    pub fn suggesting<'a>(self, wrong: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        if wrong.len() > MAX_BYTES {
            return self;
        }
        let wrong = wrong.to_ascii_lowercase();
        let closeness = |name: &str| {
            let distance = strsim::levenshtein(&wrong, &name.to_ascii_lowercase());
            // The prefix of a dialect makes no two names alike.
            let own_len = name.rsplit('.').next().map_or(0, str::len);
            let initials = name.split('-').filter_map(|word| word.chars().next());
            let is_part = wrong.len() >= 3 && name.contains(&wrong);
            let is_slip = distance <= own_len.div_ceil(3).max(2);
            (is_slip || is_part || initials.eq(wrong.chars())).then_some(distance)
        };
        let mut near: Vec<_> =
            names.into_iter().filter_map(|it| Some((closeness(it)?, it))).collect();
        near.sort_unstable();
        let quoted: Vec<_> = near.iter().take(3).map(|(_, name)| format!("'{name}'")).collect();
        match quoted.is_empty() {
            true => self,
            false => self.followed_by(&format!("; did you mean {}?", quoted.join(", "))),
        }
    }

    /// Suggests declared ops for the op name `wrong`.
    pub(crate) fn suggesting_ops(self, ctx: &Context, wrong: &str) -> Self {
        let ops = ctx.dialects().flat_map(|dialect| &dialect.ops);
        self.suggesting(wrong, ops.map(|op| op.schema.name))
    }
}
