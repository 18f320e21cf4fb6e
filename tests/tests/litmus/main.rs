//! The built-in explorer of litmus tests.

mod axioms;
mod brute_force;
mod command;
mod examples;
mod fixes;
mod optimality;
#[allow(dead_code, reason = "the live tests use the rest")]
mod program;
mod reader;

use runner::{LitmusRun, Model, Stop};

#[track_caller]
fn explore(text: &str, model: Model) -> LitmusRun {
    runner::explore_litmus("test.litmus", text, model, &Stop::default(), &mut |_| {})
        .unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

#[track_caller]
fn verdict(text: &str) -> String {
    explore(text, Model::Rc11).verdict.unwrap()
}

fn example(name: &str) -> &'static str {
    let mut examples = runner::EXAMPLES.iter();
    examples.find(|example| example.name == name).unwrap().text
}
