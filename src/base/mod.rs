//! Runs statements and returns typed outcomes.
