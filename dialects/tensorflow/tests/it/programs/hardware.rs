//! The devices that a module lists, and where its clusters run on them.

use regionir::prelude::*;
use regionir_testkit::Site;

use super::base::set;

/// Gives `cluster` cores, a topology and an assignment. The first call for a module lists its devices.
pub(super) fn assign(site: &mut Site<'_>, cluster: Op) {
    let (tasks, tpus_per_task) = system(site);
    if site.chance(1, 3) {
        set(site, cluster, "_xla_compile_device_type", |ctx| ctx.string_attr("TPU"));
    }
    if tpus_per_task == 0 || site.chance(1, 5) {
        set(site, cluster, "topology", |ctx| ctx.string_attr(""));
        set(site, cluster, "device_assignment", |ctx| ctx.array_attr(&[]));
        return;
    }

    let mesh = [3, 2, 1, 2];
    let free = (0..12).map(|number| [number / 4, number / 2 % 2, 0, number % 2]).collect();
    let places = draw(site, free, tasks * tpus_per_task);
    let cores = site.number(1..=places.len().min(2));
    let assignment = draw(site, places.clone(), cores).concat();
    // Each entry is a tag, which is 8 times its field plus its kind, and then its bytes.
    let repeated = |site: &mut Site<'_>, field: u8, numbers: &[u8]| {
        if site.chance(3, 4) {
            [&[8 * field + 2, numbers.len() as u8], numbers].concat()
        } else {
            numbers.iter().flat_map(|&number| [8 * field, number]).collect()
        }
    };
    let entries = vec![
        repeated(site, 1, &mesh),
        vec![8 * 2, tasks as u8],
        vec![8 * 3, tpus_per_task as u8],
        repeated(site, 4, &places.concat()),
        vec![8 * 5 + 2, 2, 8, 1],
    ];
    let topology = draw(site, entries, 5).concat();

    set(site, cluster, "topology", |ctx| ctx.string_attr(topology));
    let int = |ctx: &Context, number: u8| ctx.int_attr(ctx.int_type(64), number);
    set(site, cluster, "num_cores_per_replica", |ctx| int(ctx, cores as u8));
    set(site, cluster, "device_assignment", |ctx| {
        ctx.array_attr(&assignment.iter().map(|&number| int(ctx, number)).collect::<Vec<_>>())
    });
}

/// Now and then cuts the topology of `cluster` short, or changes its assignment.
pub(super) fn sometimes_damage(site: &mut Site<'_>, cluster: Op) {
    let attr = |name| cluster.attr(site, name).unwrap();
    let mut topology = attr("topology").as_ident(site).unwrap().as_bytes(site).to_vec();
    let mut assignment = attr("device_assignment").as_array(site).unwrap().to_vec();
    match site.number(0..=60) {
        1 => topology.truncate(site.number(0..=topology.len())),
        2 => assignment.reverse(),
        3 => {
            assignment.pop();
        }
        _ => {}
    }
    set(site, cluster, "topology", |ctx| ctx.string_attr(topology));
    set(site, cluster, "device_assignment", |ctx| ctx.array_attr(&assignment));
}

/// How many tasks the module has, and how many TPUs each of them.
fn system(site: &mut Site<'_>) -> (usize, usize) {
    let module = site.function().parent_op(site).unwrap();
    if module.attr(site, "tf.devices").is_none() {
        let mut kinds = vec!["CPU:0"];
        kinds.extend(&["TPU_SYSTEM:0", "TPU:0", "TPU:1"][..site.choose(&[2, 3, 3, 0])]);
        let mut names = Vec::new();
        for task in 0..site.number(1..=3) {
            let name = |kind| format!("/job:worker/replica:0/task:{task}/device:{kind}");
            names.extend(kinds.iter().map(|kind| site.string_attr(name(kind))));
        }
        let count = names.len();
        let names = draw(site, names, count);
        set(site, module, "tf.devices", |ctx| ctx.array_attr(&names));
    }
    let names = module.attr(site, "tf.devices").unwrap().as_array(site).unwrap();
    let count =
        |kind| names.iter().filter(|name| name.as_str(site).unwrap().contains(kind)).count();
    (count(":CPU:"), count(":TPU:") / count(":CPU:"))
}

/// `count` of `items`, in a random order.
fn draw<T>(site: &mut Site<'_>, mut items: Vec<T>, count: usize) -> Vec<T> {
    (0..count).map(|_| items.swap_remove(site.number(0..=items.len() - 1))).collect()
}
