//! Making a context, which always has the builtin dialect.

use crate::{Context, Dialect, Dialects, ModuleOp, UnrealizedConversionCastOp};

impl Context {
    /// A context that knows `dialects` and the builtin one.
    ///
    /// # Panics
    ///
    /// If a dialect is named `builtin`, or if two ops, types or attributes have the same name.
    #[track_caller]
    pub fn new(dialects: impl Into<Dialects>) -> Self {
        let builtin = Dialect::new("builtin")
            .strict_text()
            .op::<ModuleOp>()
            .op::<UnrealizedConversionCastOp>();
        Self::with_dialects(Dialects::from(builtin).with(dialects))
    }
}
