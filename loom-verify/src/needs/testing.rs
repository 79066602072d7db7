//! Needs as short strings, for tables of tests.
