//! The attributes that mark an op of a cluster to run on the host.

/// The op, with all the ops within it, runs on the host.
pub(super) const MARK: &str = "_xla_outside_compilation";

/// Together with [`MARK`], it makes an op *mapped*: the op runs on the host of every core, each
/// time on that core's shard.
pub(super) const MAP_MARK: &str = "_xla_map_outside_compilation";
