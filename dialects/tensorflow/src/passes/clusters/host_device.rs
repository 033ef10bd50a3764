//! Choosing the hosts of a cluster from the devices that its module lists.

use std::collections::{HashMap, HashSet};

use regionir::prelude::*;

use super::topology::Topology;
use crate::passes::devices::Device;
use crate::tf_device::{ClusterOp, ReplicateOp};

/// The most cores that a cluster may have. Each gets a launch, so a typo must not exhaust memory.
const MAX_CORES: usize = 1 << 16;

/// What a module's `tf.devices` says about hosts.
pub(super) enum Hosts {
    /// No TPU is listed. This is the CPU that runs all host ops, if one is listed.
    WithoutTpus(Option<Ident>),
    /// The tasks that have TPUs, or what is wrong with them. That matters only if a host is needed.
    WithTpus(Result<Tasks, String>),
}

/// The tasks of a TPU system, in order.
pub(super) struct Tasks {
    /// The name of each task's `CPU:0`, and whether that is listed.
    cpus: Vec<(Ident, bool)>,
    devices_per_task: usize,
}

impl Hosts {
    pub(super) fn of(ir: &Ir, module: Op) -> Result<Self> {
        let Some(devices) = listed_devices(ir, module) else {
            let why = "has a bad 'tf.devices' attribute: it must list valid device names";
            return Err(module.error(ir, why));
        };
        if devices.iter().any(|device| device.kind == Some("TPU")) {
            return Ok(Self::WithTpus(Tasks::of(ir, &devices)));
        }
        let cpus: Vec<Device<'_>> = first_of_kind(&devices, "CPU").collect();
        let cpu = cpus.iter().rfind(|cpu| cpu.job == Some("chief")).or(cpus.first());
        Ok(Self::WithoutTpus(cpu.map(|cpu| ir.ident(cpu.to_string()))))
    }

    pub(super) fn has_tpus(&self) -> bool {
        matches!(self, Self::WithTpus(_))
    }

    /// The host of the first core of `cluster`.
    pub(super) fn first(&self, ir: &Ir, cluster: ClusterOp) -> Result<Ident> {
        if is_replicated(ir, cluster) {
            return Ok(replicated_host(ir, 0));
        }
        Ok(self.all(ir, cluster)?[0])
    }

    /// The host of each core of `cluster`. There is at least one, and without TPUs only one.
    pub(super) fn all(&self, ir: &Ir, cluster: ClusterOp) -> Result<Vec<Ident>> {
        if is_replicated(ir, cluster) {
            let cores = 0..core_count(ir, cluster)?;
            return Ok(cores.map(|core| replicated_host(ir, core)).collect());
        }
        let tasks = match self {
            Self::WithTpus(tasks) => tasks,
            Self::WithoutTpus(Some(cpu)) => return Ok(vec![*cpu]),
            Self::WithoutTpus(None) => {
                return Err(cluster.error(ir, "has no host: 'tf.devices' lists no CPU:0"));
            }
        };
        let Some(topology) = cluster.attr(ir, "topology").and_then(|attr| attr.as_ident(ir)) else {
            return Err(cluster.error(ir, "requires attribute 'topology'"));
        };
        let assignment = device_assignment(ir, cluster)?;
        let core_count = core_count(ir, cluster)?;
        let hosts = match tasks {
            Ok(tasks) => tasks.hosts(ir, topology.as_bytes(ir), &assignment, core_count),
            Err(why) => Err(why.clone()),
        };
        hosts.map_err(|why| {
            let problem = "error in fetching TPU compilation/execution devices";
            cluster.error(ir, format_args!("{problem}: {why}"))
        })
    }
}

impl Tasks {
    fn of(ir: &Ir, devices: &[Device<'_>]) -> Result<Self, String> {
        let mut systems: Vec<Device<'_>> = first_of_kind(devices, "TPU_SYSTEM").collect();
        systems.sort_by_key(|system| system.task);
        let Some(&first) = systems.first() else {
            return Err("'tf.devices' lists no TPU_SYSTEM:0".into());
        };
        if systems.iter().any(|other| other.job != first.job || other.replica != first.replica) {
            return Err("each TPU_SYSTEM:0 must have the same job and replica".into());
        }

        let mut tpu_counts = HashMap::new();
        for tpu in devices.iter().filter(|device| device.kind == Some("TPU")) {
            *tpu_counts.entry((tpu.job, tpu.replica, tpu.task)).or_insert(0) += 1;
        }
        let tpu_count = |system: &Device<'_>| {
            tpu_counts.get(&(system.job, system.replica, system.task)).copied().unwrap_or(0)
        };
        let devices_per_task = tpu_count(&first);
        if systems.iter().any(|system| tpu_count(system) != devices_per_task) {
            return Err("each task with a TPU_SYSTEM:0 must have equally many TPUs".into());
        }

        let listed: HashSet<Device<'_>> = first_of_kind(devices, "CPU").collect();
        let cpus = systems.iter().map(|&system| Device { kind: Some("CPU"), ..system });
        let cpus = cpus.map(|cpu| (ir.ident(cpu.to_string()), listed.contains(&cpu))).collect();
        Ok(Self { cpus, devices_per_task })
    }

    fn hosts(
        &self,
        ir: &Ir,
        topology: &[u8],
        assignment: &[i64],
        core_count: usize,
    ) -> Result<Vec<Ident>, String> {
        let tasks = if !topology.is_empty() {
            let topology = Topology::decode(topology, self.cpus.len(), self.devices_per_task)?;
            topology.tasks(assignment, core_count)?
        } else if assignment.is_empty() && core_count == 1 {
            vec![0]
        } else {
            return Err(
                "an empty 'topology' needs one core and an empty 'device_assignment'".into()
            );
        };
        let host = |task: usize| match self.cpus[task] {
            (cpu, true) => Ok(cpu),
            (cpu, false) => Err(format!("'tf.devices' does not list {}", cpu.to_str_lossy(ir))),
        };
        tasks.into_iter().map(host).collect()
    }
}

/// Whether `cluster` is within a `tf_device.replicate`.
pub(super) fn is_replicated(ir: &Ir, cluster: ClusterOp) -> bool {
    cluster.parent_of::<ReplicateOp>(ir).is_some()
}

/// The name that stands for the host of `core` in each replica.
fn replicated_host(ir: &Ir, core: usize) -> Ident {
    ir.ident(format!("TPU_REPLICATED_HOST_{core}"))
}

/// The devices of `module`, or `None` if its list is malformed.
fn listed_devices(ir: &Ir, module: Op) -> Option<Vec<Device<'_>>> {
    match module.attr(ir, "tf.devices").map(|list| list.kind(ir)) {
        None => Some(Vec::new()),
        Some(AttrKind::Array(names)) => {
            names.iter().map(|name| Device::parse(name.as_str(ir)?)).collect()
        }
        Some(AttrKind::Dict(entries)) => {
            entries.iter().map(|entry| Device::parse(entry.name.as_str(ir)?)).collect()
        }
        Some(_) => None,
    }
}

/// The devices of this kind that have the number 0.
fn first_of_kind<'a>(devices: &[Device<'a>], kind: &str) -> impl Iterator<Item = Device<'a>> {
    devices.iter().copied().filter(move |device| device.kind == Some(kind) && device.id == Some(0))
}

fn core_count(ir: &Ir, cluster: ClusterOp) -> Result<usize> {
    let Some(attr) = cluster.attr(ir, "num_cores_per_replica") else { return Ok(1) };
    match attr.as_int(ir).and_then(|count| count.to::<usize>()) {
        Some(count @ 1..=MAX_CORES) => Ok(count),
        _ => {
            let why = format!("needs a 'num_cores_per_replica' from 1 to {MAX_CORES}");
            Err(cluster.error(ir, why))
        }
    }
}

fn device_assignment(ir: &Ir, cluster: ClusterOp) -> Result<Vec<i64>> {
    let Some(items) = cluster.attr(ir, "device_assignment").and_then(|attr| attr.as_array(ir))
    else {
        return Err(cluster.error(ir, "requires attribute 'device_assignment'"));
    };
    let number = |(index, item): (usize, &Attr)| {
        item.as_int(ir).and_then(|number| number.to()).ok_or_else(|| {
            let why = format!("has a bad 'device_assignment': item {index} is not an int");
            cluster.error(ir, why)
        })
    };
    items.iter().enumerate().map(number).collect()
}
