//! The serialized `topology` of a cluster, which says where each task's TPUs are.

use std::collections::{HashMap, HashSet};

use prost::Message;

/// Where a TPU is in the mesh: its x, y, z and core.
type Coordinates = [i64; 4];

/// The fields of TensorFlow's `TopologyProto` that decide hosts.
#[derive(Message)]
struct TopologyMessage {
    #[prost(int32, repeated, tag = "1")]
    mesh_shape: Vec<i32>,
    #[prost(int32, tag = "2")]
    task_count: i32,
    #[prost(int32, tag = "3")]
    devices_per_task: i32,
    /// The coordinates of each device, task by task.
    #[prost(int32, repeated, tag = "4")]
    device_coordinates: Vec<i32>,
}

/// A checked topology. Its errors are reasons, which the caller reports at the cluster.
pub(super) struct Topology {
    mesh: Coordinates,
    task_at: HashMap<Coordinates, usize>,
}

impl Topology {
    /// Decodes `bytes`, which must describe `task_count` tasks with `devices_per_task` TPUs each.
    pub(super) fn decode(
        bytes: &[u8],
        task_count: usize,
        devices_per_task: usize,
    ) -> Result<Self, String> {
        let message = TopologyMessage::decode(bytes)
            .map_err(|error| format!("'topology' is damaged: {error}"))?;
        let mesh = match message.mesh_shape[..] {
            [x, y, z, core] if x.min(y).min(z).min(core) > 0 => [x, y, z, core].map(i64::from),
            _ => return Err("the mesh of 'topology' must have four positive sizes".into()),
        };
        if usize::try_from(message.task_count) != Ok(task_count) {
            let found = message.task_count;
            return Err(format!("'topology' has {found} tasks, but 'tf.devices' has {task_count}"));
        }
        if usize::try_from(message.devices_per_task) != Ok(devices_per_task) {
            return Err(format!(
                "'topology' has {} TPUs for each task, but 'tf.devices' has {devices_per_task}",
                message.devices_per_task
            ));
        }

        let numbers: Vec<i64> = message.device_coordinates.into_iter().map(i64::from).collect();
        let mut topology = Self { mesh, task_at: HashMap::new() };
        let places = topology.places("topology", &numbers, task_count * devices_per_task)?;
        for (device, &place) in places.iter().enumerate() {
            topology.task_at.insert(place, device / devices_per_task);
        }
        Ok(topology)
    }

    /// The task of each core, given the cluster's `device_assignment`.
    pub(super) fn tasks(
        &self,
        assignment: &[i64],
        core_count: usize,
    ) -> Result<Vec<usize>, String> {
        let task_of = |place: &Coordinates| {
            let task = self.task_at.get(place).copied();
            task.ok_or_else(|| format!("'device_assignment' has {place:?}, where there is no TPU"))
        };
        self.places("device_assignment", assignment, core_count)?.iter().map(task_of).collect()
    }

    /// Splits the numbers of the attribute `name` into `count` different locations within the mesh.
    fn places<'a>(
        &self,
        name: &str,
        numbers: &'a [i64],
        count: usize,
    ) -> Result<&'a [Coordinates], String> {
        let (places, rest) = numbers.as_chunks();
        if places.len() != count || !rest.is_empty() {
            let found = numbers.len();
            return Err(format!("'{name}' needs {} coordinates, but has {found}", 4 * count));
        }
        let mut seen = HashSet::new();
        for place in places {
            if !place.iter().zip(self.mesh).all(|(index, size)| (0..size).contains(index)) {
                return Err(format!("'{name}' has {place:?}, outside the mesh {:?}", self.mesh));
            }
            if !seen.insert(place) {
                return Err(format!("'{name}' has {place:?} twice"));
            }
        }
        Ok(places)
    }
}
