//! Analyses and transforms for any regionir dialect.
