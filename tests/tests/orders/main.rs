//! `fix` and `relax` on litmus tests. The live tests do the same on C.

mod brute_force;
mod command;
