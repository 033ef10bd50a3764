//! `HandleMap` and `HandleSet` against a plain list.

use proptest::collection::vec;
use proptest::prelude::*;
use regionir_ir::{HandleMap, HandleSet};

use crate::support::seeded;

proptest! {
    #![proptest_config(seeded(64))]

    /// Keys of two parts share buckets far more often than handles do.
    #[test]
    fn they_act_as_a_list_does(steps in vec((0..100, (0..6u32, 0..70u32)), 0..400)) {
        let (mut map, mut set) = (HandleMap::<(u32, u32), _>::new(), HandleSet::<(u32, u32)>::new());
        let mut list: Vec<((u32, u32), usize)> = Vec::new();
        for (value, (action, key)) in steps.into_iter().enumerate() {
            let at = list.iter().position(|it| it.0 == key);
            prop_assert_eq!(set.index_of(key), at);
            match action {
                0 => {
                    list.retain(|it| it.0.1 > key.1);
                    map.retain(|it, _| it.1 > key.1);
                    set.retain(|it| it.1 > key.1);
                }
                1 if key.0 < 2 => _ = (list.clear(), map.clear(), set.clear()),
                2..10 => {
                    let last = list.pop();
                    prop_assert_eq!(set.pop(), last.map(|it| it.0));
                    prop_assert_eq!(last.and_then(|it| map.swap_remove(it.0)), last.map(|it| it.1));
                }
                10..40 => {
                    prop_assert_eq!(map.swap_remove(key), at.map(|at| list.swap_remove(at).1));
                    prop_assert_eq!(set.swap_remove(key), at.is_some());
                }
                _ => {
                    let old = at.map(|at| std::mem::replace(&mut list[at].1, value));
                    list.extend(at.is_none().then_some((key, value)));
                    prop_assert_eq!(map.insert(key, value), old);
                    prop_assert_eq!(set.insert(key), at.is_none());
                }
            }
        }
        prop_assert!(list.iter().all(|&(key, value)| map[key] == value && set.contains(key)));
        prop_assert!(set.into_iter().eq(list.iter().map(|it| it.0)));
        prop_assert!(map.into_iter().eq(list));
    }
}
