//! Marker types for the fields of an op declaration. None of them has values.

/// In an [`op`](crate::op) declaration, a value that the op uses. Its accessor returns a `Value`.
#[derive(Clone, Copy, Debug)]
pub enum Operand {}

/// In an [`op`](crate::op) declaration, a value that the op defines. Its accessor returns a `Value`.
#[derive(Clone, Copy, Debug)]
pub enum OpResult {}

/// In an [`op`](crate::op) declaration, a block that the op may branch to. Its accessor returns a
/// `Block`.
#[derive(Clone, Copy, Debug)]
pub enum Successor {}
