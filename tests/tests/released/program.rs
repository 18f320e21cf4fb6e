//! A caller that records a litmus test, asks about it and draws it.

use std::ops::ControlFlow;

#[test]
fn a_released_caller_records_questions_and_draws() {
    let folder = tempfile::tempdir().unwrap();
    let job = runner::Job {
        program: genmc_trace_tests::repository().join("examples/race.litmus"),
        output: folder.path().join("race.gtrace"),
        model: Some("rc11".into()),
        ..runner::Job::default()
    };
    let outcome = runner::run(&job, &runner::Stop::default(), &mut |_| {}).unwrap();
    assert_eq!((outcome.status, outcome.wrote_trace), (0, true));

    let trace = trace::load(&job.output, &trace::Progress::default()).unwrap();
    assert_eq!(trace::check(&trace, 1), []);
    let step = analysis::findings::find(&trace)[0].step;
    let scene = figure::step_scene(&trace.tree, step, &figure::GraphStyle::default());
    let svg = export::render(scene, export::Format::Svg, &export::Options::default()).unwrap();
    assert!(String::from_utf8(svg).unwrap().contains("<svg"));

    let test = litmus::parse(&std::fs::read_to_string(&job.program).unwrap()).unwrap();
    let settings = litmus::Settings {
        file: "race.litmus",
        model: litmus::Model::Rc11,
        omit_source: true,
        max_steps: None,
    };
    let explored = litmus::record(&test, settings, &job.output, &mut |_| {
        ControlFlow::Continue(())
    });
    assert_eq!(
        explored.unwrap().counts.steps,
        trace.tree.step_count() as u64
    );

    assert!(genmc_patch::Plan::install(folder.path()).is_err());
}
