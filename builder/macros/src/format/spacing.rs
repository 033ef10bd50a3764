//! Where a custom form has spaces.

use super::item::PUNCTUATION;

/// Decides where spaces go, as MLIR does: by the text of the format, not by what gets printed.
#[derive(Clone, Copy)]
pub(crate) struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

impl Spacing {
    /// The state just after the name of an op, type or attribute.
    pub(crate) const START: Self = Self { wants_space: true, after_punctuation: false };

    /// How `token` is printed here.
    pub(crate) fn literal(&mut self, token: &str) -> String {
        let never_after_space = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let is_attached = token.len() == 1 && never_after_space.contains(token);
        let has_space = self.wants_space && !is_attached;
        self.wants_space = !matches!(token, "<" | "(" | "{" | "[");
        self.after_punctuation = PUNCTUATION.contains(&token);
        if has_space { format!(" {token}") } else { token.into() }
    }

    /// Notes a whitespace literal, which takes the place of any space that would have come.
    pub(crate) fn whitespace(&mut self) {
        *self = Self { wants_space: false, after_punctuation: true };
    }

    /// Notes a dictionary, which brings its own space.
    pub(crate) fn dictionary(&mut self) {
        self.after_punctuation = false;
    }

    /// Whether a space goes before a field here.
    pub(crate) fn field(&mut self) -> bool {
        let has_space = self.wants_space || !self.after_punctuation;
        *self = Self::START;
        has_space
    }
}
