//! Checks that the sandbox will keep from the network.

mod domains;
mod fetches;
mod loopback;
mod target;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    fetches::REGISTRY_UNREACHABLE,
    fetches::REGISTRY_COLD_CACHE,
    fetches::NETWORK_UNREACHABLE,
    loopback::LOOPBACK_PROBE,
    domains::STAGE_NETWORK_DROPS_DOMAINS,
    target::TARGET_UNSET,
];
