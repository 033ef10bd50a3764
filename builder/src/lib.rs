//! Typed builders and op declarations for regionir.
