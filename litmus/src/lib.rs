//! A small TruSt for litmus tests.
