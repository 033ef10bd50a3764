//! Choosing the hosts of a cluster from the devices that its module lists.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use regionir::prelude::*;

use super::topology::Topology;
use crate::devices::Device;
use crate::tf_device::{ClusterOp, ReplicateOp};

/// The most cores that a cluster may have. Each gets a launch, so a typo must not exhaust memory.
const MAX_CORES: usize = 1 << 16;

/// Finds the hosts of clusters. Each cluster uses the `tf.devices` of its nearest module.
pub(super) struct Hosts {
    root: Op,
    systems: HandleMap<Op, System>,
}

/// The hosts that one `tf.devices` attribute lists.
enum System {
    /// No TPU is listed. This is the CPU that runs all host ops, if one is listed.
    WithoutTpus(Option<Ident>),
    /// The tasks that have TPUs, or an error message. The error is reported only if a cluster needs
    /// a host.
    WithTpus(Result<Tasks, String>),
}

/// The tasks of a TPU system, in order.
struct Tasks {
    cpus: Vec<Cpu>,
    devices_per_task: usize,
    /// The topologies decoded so far, which clusters mostly share.
    topologies: HashMap<Ident, Topology>,
}

/// The `CPU:0` of a task.
struct Cpu {
    name: Ident,
    is_listed: bool,
}

impl System {
    fn of(ir: &Ir, module: Op) -> Result<Self> {
        let Some(devices) = listed_devices(ir, module) else {
            let why = "has a bad 'tf.devices' attribute: it must list valid device names";
            return Err(module.error(ir, why));
        };
        if devices.iter().any(|device| device.kind == Some("TPU")) {
            return Ok(Self::WithTpus(Tasks::of(ir, &devices)));
        }
        // The last CPU of the job `chief` is preferred.
        let cpus: Vec<Device<'_>> = numbered_zero(&devices, "CPU").collect();
        let cpu = cpus.iter().rfind(|cpu| cpu.job == Some("chief")).or(cpus.first());
        Ok(Self::WithoutTpus(cpu.map(|cpu| ir.ident(cpu.to_string()))))
    }
}

impl Hosts {
    /// Prepares for the clusters within `root`, whose own `tf.devices` must be well-formed.
    pub(super) fn of(ir: &Ir, root: Op) -> Result<Self> {
        Ok(Self { root, systems: [(root, System::of(ir, root)?)].into_iter().collect() })
    }

    /// The system of the module that `cluster` is in.
    fn system(&mut self, ir: &Ir, cluster: ClusterOp) -> Result<&mut System> {
        let module = cluster.parent_of::<ModuleOp>(ir).map_or(self.root, Op::from);
        if !self.systems.contains_key(module) {
            self.systems.insert(module, System::of(ir, module)?);
        }
        Ok(&mut self.systems[module])
    }

    pub(super) fn has_tpus(&mut self, ir: &Ir, cluster: ClusterOp) -> Result<bool> {
        Ok(matches!(self.system(ir, cluster)?, System::WithTpus(_)))
    }

    /// The host of the first core of `cluster`.
    pub(super) fn first(&mut self, ir: &Ir, cluster: ClusterOp) -> Result<Ident> {
        if is_replicated(ir, cluster) {
            return Ok(replicated_host(ir, 0));
        }
        Ok(self.all(ir, cluster)?[0])
    }

    /// The host of each core of `cluster`. There is at least one, and without TPUs only one.
    pub(super) fn all(&mut self, ir: &Ir, cluster: ClusterOp) -> Result<Vec<Ident>> {
        if is_replicated(ir, cluster) {
            let cores = 0..core_count(ir, cluster)?;
            return Ok(cores.map(|core| replicated_host(ir, core)).collect());
        }
        let tasks = match self.system(ir, cluster)? {
            System::WithTpus(tasks) => tasks,
            System::WithoutTpus(Some(cpu)) => return Ok(vec![*cpu]),
            System::WithoutTpus(None) => {
                return Err(cluster.error(ir, "has no host: 'tf.devices' lists no CPU:0"));
            }
        };
        let Some(topology) = cluster.attr(ir, "topology").and_then(|attr| attr.as_ident(ir)) else {
            return Err(cluster.error(ir, "requires attribute 'topology'"));
        };
        let assignment = device_assignment(ir, cluster)?;
        let core_count = core_count(ir, cluster)?;
        let hosts = match tasks {
            Ok(tasks) => tasks.hosts(ir, topology, &assignment, core_count),
            Err(why) => Err(why.clone()),
        };
        hosts.map_err(|why| {
            let problem = "error in fetching TPU compilation/execution devices";
            cluster.error(ir, format_args!("{problem}: {why}"))
        })
    }
}

impl Tasks {
    /// Finds a task for each `TPU_SYSTEM:0` among `devices`, or says what is wrong with them.
    fn of(ir: &Ir, devices: &[Device<'_>]) -> Result<Self, String> {
        let mut systems: Vec<Device<'_>> = numbered_zero(devices, "TPU_SYSTEM").collect();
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

        let listed: HashSet<Device<'_>> = numbered_zero(devices, "CPU").collect();
        let cpus = systems.iter().map(|&system| Device { kind: Some("CPU"), ..system });
        let cpus = cpus
            .map(|cpu| Cpu { name: ir.ident(cpu.to_string()), is_listed: listed.contains(&cpu) })
            .collect();
        Ok(Self { cpus, devices_per_task, topologies: HashMap::new() })
    }

    /// The host of each core, or why the attributes of the cluster give none.
    fn hosts(
        &mut self,
        ir: &Ir,
        topology: Ident,
        assignment: &[i64],
        core_count: usize,
    ) -> Result<Vec<Ident>, String> {
        let bytes = topology.as_bytes(ir);
        let tasks = if !bytes.is_empty() {
            let topology = match self.topologies.entry(topology) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(Topology::decode(bytes, self.cpus.len(), self.devices_per_task)?)
                }
            };
            topology.tasks(assignment, core_count)?
        } else if assignment.is_empty() && core_count == 1 {
            vec![0]
        } else {
            return Err(
                "an empty 'topology' needs one core and an empty 'device_assignment'".into()
            );
        };
        let host = |task: usize| match self.cpus[task] {
            Cpu { name, is_listed: true } => Ok(name),
            Cpu { name, .. } => Err(format!("'tf.devices' does not list {}", name.display(ir))),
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
fn numbered_zero<'a>(devices: &[Device<'a>], kind: &str) -> impl Iterator<Item = Device<'a>> {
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
