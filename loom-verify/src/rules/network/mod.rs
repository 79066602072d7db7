//! Checks that the sandbox will keep from the network.

mod fetches;
mod target;

use super::Rule;

pub(super) const RULES: &[Rule] = &[
    fetches::REGISTRY_UNREACHABLE,
    fetches::REGISTRY_COLD_CACHE,
    fetches::NETWORK_UNREACHABLE,
    fetches::LOOPBACK_PROBE,
    fetches::STAGE_NETWORK_DROPS_DOMAINS,
    target::TARGET_UNSET,
];
