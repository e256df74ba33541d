//! The crash-safe store.
