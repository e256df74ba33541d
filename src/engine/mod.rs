//! Evaluates plain rules.
