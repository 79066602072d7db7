//! A language server for loom plans.
