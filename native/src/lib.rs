//! Machine code, through Cranelift.
