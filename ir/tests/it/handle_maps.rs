//! `HandleMap` and `HandleSet` against a plain list.

use proptest::collection::vec;
use proptest::prelude::*;
use regionir_ir::{HandleMap, HandleSet};

use crate::support::seeded;

type Key = (u32, u32);

/// A map, a set and a list that should all have the same keys in the same order.
#[derive(Default)]
struct Collections {
    map: HandleMap<Key, usize>,
    set: HandleSet<Key>,
    list: Vec<(Key, usize)>,
}

impl Collections {
    /// Does one thing to all three. `action` is a percentage, so that inserts are the most
    /// frequent.
    fn step(&mut self, action: u32, key: Key, value: usize) {
        let Self { map, set, list } = self;
        let position = list.iter().position(|&(other, _)| other == key);
        assert_eq!(set.index_of(key), position);
        let (major, minor) = key;
        match action {
            0 => {
                let is_kept = |(_, other_minor): Key| other_minor > minor;
                list.retain(|&(key, _)| is_kept(key));
                map.retain(|key, _| is_kept(key));
                set.retain(is_kept);
            }
            1 if major < 2 => {
                list.clear();
                map.clear();
                set.clear();
            }
            2..10 => {
                let last = list.pop();
                assert_eq!(set.pop(), last.map(|(key, _)| key));
                assert_eq!(map.pop(), last);
            }
            10..40 => {
                let removed = position.map(|position| list.swap_remove(position));
                assert_eq!(map.swap_remove(key), removed.map(|(_, value)| value));
                assert_eq!(set.swap_remove(key), removed.is_some());
            }
            40..50 => {
                let position = position.unwrap_or_else(|| {
                    list.push((key, value));
                    list.len() - 1
                });
                assert_eq!((key, *map.entry(key).or_insert(value)), list[position]);
                assert_eq!(set.index_or_insert(key), position);
            }
            _ => {
                let old = match position {
                    Some(position) => Some(std::mem::replace(&mut list[position], (key, value))),
                    None => {
                        list.push((key, value));
                        None
                    }
                };
                assert_eq!(map.insert(key, value), old.map(|(_, value)| value));
                assert_eq!(set.insert(key), old.is_none());
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn they_act_as_a_list_does(steps in vec((0..100u32, (0..6u32, 0..70u32)), 0..400)) {
        let mut all = Collections::default();
        for (value, (action, key)) in steps.into_iter().enumerate() {
            all.step(action, key, value);
        }
        let Collections { map, set, list } = all;
        prop_assert!(list.iter().all(|&(key, value)| map[key] == value && set.contains(key)));
        prop_assert!(set.into_iter().eq(list.iter().map(|&(key, _)| key)));
        prop_assert!(map.into_iter().eq(list));
    }
}

/// Wiping the whole table each time would write terabytes.
#[test]
fn clearing_a_large_table_costs_only_its_entries() {
    let mut set = HandleSet::with_capacity(1 << 22);
    for key in 0..200_000u32 {
        assert!(set.insert(key));
        set.clear();
        assert!(!set.contains(key));
    }
}
