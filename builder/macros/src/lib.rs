//! The macros that declare ops, types and attributes for regionir.
