//! Tests on real GenMC, which are reported as ignored unless their variables are set:
//! `GENMC` names a patched binary, `GENMC_UNPATCHED` the same release without the patch, and
//! `GENMC_TESTS` the `tests` folder of its source tree. `ISP` names an ISP.

mod debugging;
mod genmc;
mod isp;
mod linking;
mod litmus_tests;
mod mishaps;
mod names;
mod orders;
mod parallel;
mod printed;
mod reference;
mod stacks;
mod suite;
mod v0_20;

use libtest_mimic::{Arguments, Trial};

macro_rules! trials {
    ($($($test:path),+ => $variables:expr;)*) => {
        vec![$($(trial(stringify!($test), $test, &$variables)),+),*]
    };
}

fn trial(name: &str, test: fn(), variables: &[&str]) -> Trial {
    let is_skipped = variables
        .iter()
        .any(|variable| std::env::var_os(variable).is_none_or(|value| value.is_empty()));
    // In v0.20 a plain read always sees the latest write, so that test's program has no error.
    let is_skipped = is_skipped || (name.ends_with("beside_a_plain_access") && genmc::is_v0_20());
    let run = move || {
        test();
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(is_skipped)
}

fn main() {
    let mut trials = trials! {
        reference::small_programs_give_the_reference_trees,
        reference::counts_reports_and_leaves_are_genmcs,
        reference::run_records_a_program_with_an_awkward_name,
        reference::an_optional_revisit_after_a_moot_leaf_keeps_the_count,
        names::events_have_their_kinds_names_and_lines,
        names::cpp_names_are_demangled,
        stacks::with_the_inliner_and_the_cache,
        stacks::without_the_inliner,
        stacks::without_the_cache_or_in_place_revisits,
        stacks::with_several_workers,
        stacks::classes_are_wrappers_too,
        parallel::workers_find_the_same_executions,
        parallel::without_the_cache_workers_build_the_same_tree,
        parallel::an_error_halts_the_other_workers,
        linking::files_are_linked_with_the_flags_of_their_build,
        linking::a_pipe_works_and_a_busy_or_good_file_is_spared,
        orders::relax_finds_minimal_orders_for_the_example_library,
        orders::fix_mends_three_bugs_at_once,
        orders::a_fence_can_go_beside_a_plain_access,
        orders::fix_changes_one_call_of_a_wrapper,
        orders::cpp_atomics_are_fixed_and_relaxed,
        orders::all_clients_of_a_library_must_pass,
        orders::a_weakening_that_hangs_or_never_ends_is_no_pass,
        orders::a_fix_can_be_tried_alone,
        mishaps::an_error_in_estimation_leaves_a_sample,
        mishaps::estimation_leaves_no_steps_otherwise,
        mishaps::a_crash_keeps_the_last_event,
        mishaps::a_signal_keeps_an_endless_run,
        mishaps::a_lack_of_memory_or_stack_keeps_the_status_and_the_trace,
        mishaps::a_thousand_signals_at_any_moment_keep_the_status_and_the_trace,
        mishaps::a_bad_output_is_refused_or_survived,
        mishaps::the_step_limit_stops_only_the_recording => ["GENMC"];
        reference::output_and_status_are_those_of_an_unpatched_build => ["GENMC", "GENMC_UNPATCHED"];
        isp::counts_verdicts_and_statuses_are_isps,
        isp::awkward_names_and_cpp_compile,
        isp::ranks_that_never_reach_mpi_end_the_run,
        isp::no_process_outlives_an_interrupted_or_killed_run => ["ISP"];
        suite::genmcs_own_tests_have_the_printed_leaves => ["GENMC", "GENMC_UNPATCHED", "GENMC_TESTS"];
    };
    trials.extend(
        [
            debugging::trials(),
            printed::trials(),
            litmus_tests::trials(),
            v0_20::trials(),
        ]
        .into_iter()
        .flatten(),
    );
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
