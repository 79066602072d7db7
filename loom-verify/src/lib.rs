//! Finds what will stop a loom plan, before it runs.
