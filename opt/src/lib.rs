//! An mlir-opt work-alike for regionir, and a main for your own.
