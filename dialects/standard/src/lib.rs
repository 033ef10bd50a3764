//! The func, arith, scf and cf dialects for regionir.
