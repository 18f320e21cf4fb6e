//! Recognises tests for the Linux kernel's memory model, which also begin with `C`.

use super::token::*;
use winnow::Parser;
use winnow::combinator::{alt, opt};
use winnow::token::any;

/// How the names of the kernel's types and primitives begin.
const KERNEL_NAMES: [&str; 20] = [
    "READ_ONCE",
    "WRITE_ONCE",
    "smp_",
    "rcu_read_",
    "rcu_dereference",
    "rcu_assign_pointer",
    "srcu_",
    "synchronize_",
    "spin_",
    "spinlock_t",
    "xchg",
    "cmpxchg",
    "atomic_read",
    "atomic_set",
    "atomic_add",
    "atomic_sub",
    "atomic_inc",
    "atomic_dec",
    "atomic_xchg",
    "atomic_cmpxchg",
];

/// Refuses the text at its first use of one of those, outside comments. Whatever else is wrong with
/// such a test, mending it would not help.
pub fn refuse_kernel_test(input: &mut Input) -> Parsed<()> {
    input.state.is_code = true;
    while blanks_between_statements(input).is_ok() {
        let place = here(input);
        let Ok(Some(name)) = opt(alt((word, any.value("")))).parse_next(input) else {
            break;
        };
        let is_used = input.starts_with(['(', '*']);
        let is_kernels = name == "atomic_t" || KERNEL_NAMES.iter().any(|at| name.starts_with(at));
        if is_used && is_kernels {
            return place.refuse(format!(
                "`{name:.40}` makes this a test for the Linux kernel's memory model, which is not \
                 supported; run it with herd7, or write it with C11's atomics"
            ));
        }
    }
    Ok(())
}
