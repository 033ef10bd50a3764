//! Choosing the host of a cluster from the devices that its module lists.

use regionir::prelude::*;

use crate::ensure;
use crate::passes::devices::Device;
use crate::tf_device::{ClusterOp, ReplicateOp};

/// What a module's `tf.devices` says about hosts.
pub(super) struct Hosts {
    has_tpu: bool,
    /// The CPU beside the first TPU system, if both are listed.
    of_tpu: Option<Ident>,
    cpu: Option<Ident>,
}

impl Hosts {
    pub(super) fn of(ir: &Ir, module: Op) -> Result<Self> {
        let names: Option<Vec<&str>> = match module.attr(ir, "tf.devices").map(|it| it.kind(ir)) {
            None => Some(Vec::new()),
            Some(AttrKind::Array(items)) => items.iter().map(|it| it.as_str(ir)).collect(),
            Some(AttrKind::Dict(entries)) => entries.iter().map(|it| it.name.as_str(ir)).collect(),
            Some(_) => None,
        };
        let devices: Option<Vec<_>> =
            names.and_then(|names| names.into_iter().map(Device::parse).collect());
        let Some(devices) = devices else {
            let why = "has a bad 'tf.devices' attribute: it must list valid device names";
            return Err(module.error(ir, why));
        };
        let firsts =
            |kind| devices.iter().filter(move |it| it.kind == Some(kind) && it.id == Some(0));
        let system = firsts("TPU_SYSTEM").min_by_key(|it| it.task);
        let of_tpu = system.map(|&it| Device { kind: Some("CPU"), ..it });
        let chief = firsts("CPU").rfind(|it| it.job == Some("chief"));
        let ident = |device: &Device<'_>| ir.ident(device.to_string());
        Ok(Self {
            has_tpu: devices.iter().any(|it| it.kind == Some("TPU")),
            of_tpu: of_tpu.as_ref().filter(|it| devices.contains(it)).map(ident),
            cpu: chief.or(firsts("CPU").next()).map(ident),
        })
    }

    /// The device that runs what is compiled outside `cluster`.
    pub(super) fn host(&self, ir: &Ir, cluster: ClusterOp) -> Result<Ident> {
        if cluster.parent_of::<ReplicateOp>(ir).is_some() {
            return Ok(ir.ident("TPU_REPLICATED_HOST_0"));
        }
        if !self.has_tpu {
            let why = "has no host: 'tf.devices' lists no CPU:0";
            return self.cpu.ok_or_else(|| cluster.error(ir, why));
        }
        let missing = |name| cluster.error(ir, format!("requires attribute '{name}'"));
        let topology = cluster.attr(ir, "topology").and_then(|it| it.as_ident(ir));
        let topology = topology.ok_or_else(|| missing("topology"))?;
        let assignment = cluster.attr(ir, "device_assignment").and_then(|it| it.as_array(ir));
        let assignment = assignment.ok_or_else(|| missing("device_assignment"))?;
        let cores = cluster.attr(ir, "num_cores_per_replica").and_then(|it| it.as_int(ir));
        ensure!(
            topology.as_bytes(ir).is_empty()
                && assignment.is_empty()
                && cores.is_none_or(|it| it.to() == Some(1)),
            cluster,
            ir,
            "has no known host: only one core, with an empty 'topology' and 'device_assignment', \
             is supported"
        );
        self.of_tpu.ok_or_else(|| {
            let why = "error in fetching TPU compilation/execution devices: 'tf.devices' must list \
                       a TPU_SYSTEM:0 and the CPU:0 of its task";
            cluster.error(ir, why)
        })
    }
}
