//! Lowering the `memref` dialect.

mod access;
mod allocation;
mod atomic;
mod casts;
mod copy;
mod global;
mod operands;
mod views;

use super::rules::Rules;

pub(super) fn add_rules(rules: &mut Rules) {
    access::add_rules(rules);
    allocation::add_rules(rules);
    atomic::add_rules(rules);
    casts::add_rules(rules);
    copy::add_rules(rules);
    global::add_rules(rules);
    views::add_rules(rules);
}
