//! Logs that real ISP wrote for our programs, against what it printed meanwhile.

use genmc_trace_tests::IspRun;

#[test]
fn counts_and_verdicts_are_those_that_isp_printed() {
    let runs = IspRun::all();
    assert!(runs.len() >= 10);
    for run in runs {
        let file = IspRun::folder().join(&run.name);
        let printed = std::fs::read_to_string(file.with_extension("printed")).unwrap();
        run.assert_agrees(&file.with_extension("log"), &printed);
    }
}
