//! `explain --sarif`.

use genmc_trace_tests::{cli, cli_command, repository, run};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The copy of SARIF's schema in the package `serde-sarif`.
fn schema() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(repository())
        .args(["metadata", "--format-version=1", "--locked"]);
    let metadata = run(&mut cargo).succeeded().json();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages
        .find(|package| package["name"] == "serde-sarif")
        .unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json")
}

/// The file and line of a location.
fn place(location: &Value) -> (&str, u64) {
    let physical = &location["physicalLocation"];
    let uri = physical["artifactLocation"]["uri"].as_str().unwrap();
    (uri, physical["region"]["startLine"].as_u64().unwrap())
}

#[test]
fn every_input_gives_a_log_that_the_schema_accepts() {
    let (folder, schema) = (tempfile::tempdir().unwrap(), schema());
    let validate = |logs: &[String]| {
        // Debian's, which has the package python3-jsonschema.
        let mut python = Command::new("/usr/bin/python3");
        python.args(["-m", "jsonschema"]).arg(&schema);
        for (index, log) in logs.iter().enumerate() {
            let path = folder.path().join(index.to_string());
            fs::write(&path, log).unwrap();
            python.arg("-i").arg(path);
        }
        run(&mut python)
    };
    let log = |input: PathBuf| cli(&[&"explain", &"--sarif", &input]).succeeded().stdout;
    let logs: Vec<_> = crate::inputs().into_iter().map(log).collect();
    validate(&logs).succeeded();
    validate(&[logs[0].replace("\"driver\"", "\"diver\"")])
        .exited(1)
        .said("driver");
}

#[test]
fn a_result_has_the_stacks_the_chain_and_the_place_of_the_fix() {
    let trace = "tests/fixtures/stacks/ticket-release.gtrace";
    let finding = &cli(&[&"explain", &"--json", &trace]).json()["findings"][0];
    let result = &cli(&[&"explain", &"--sarif", &trace]).json()["runs"][0]["results"][0];
    assert_eq!(
        (&result["ruleId"], &result["level"]),
        (&json!("error"), &json!("error"))
    );
    assert_eq!(
        finding["marks"][0]["line"],
        place(&result["locations"][0]).1
    );
    let depth = |frames: &Value| frames.as_array().unwrap().len();
    assert_eq!(
        depth(&result["stacks"][0]["frames"]),
        depth(&finding["marks"][0]["stack"])
    );

    let (fix, change) = (
        &result["relatedLocations"][0],
        &finding["fixes"][0]["changes"][0],
    );
    assert_eq!(change["line"], place(fix).1);
    assert_eq!(
        change["column"],
        fix["physicalLocation"]["region"]["startColumn"]
    );
    let flow = &result["codeFlows"][0]["threadFlows"][0]["locations"];
    assert_eq!(depth(flow), depth(&finding["chain"]) + 1);
    assert_eq!(place(&flow[1]["location"]), place(fix));
    let weak = flow[2]["location"]["message"]["text"].as_str().unwrap();
    assert!(weak.contains("does not synchronise"), "{weak}");
}

#[test]
fn paths_are_relative_to_the_repository_wherever_the_commands_run() {
    let folder = tempfile::tempdir().unwrap();
    let (root, elsewhere) = (
        folder.path().join("repository"),
        folder.path().join("elsewhere"),
    );
    for path in [
        root.join(".git"),
        root.join("build"),
        root.join("my tests"),
        elsewhere.join(".git"),
    ] {
        fs::create_dir_all(path).unwrap();
    }
    let test = root.join("my tests/räce#1.litmus");
    fs::copy(repository().join("examples/race.litmus"), &test).unwrap();
    let trace = folder.path().join("run.gtrace");
    let mut record = cli_command();
    record
        .current_dir(root.join("build"))
        .args(["run", "../my tests/räce#1.litmus", "-o"]);
    run(record.arg(&trace)).succeeded();
    let uri_from = |folder: &Path| {
        let log = run(cli_command()
            .current_dir(folder)
            .args(["explain", "--sarif"])
            .arg(&trace))
        .json();
        place(&log["runs"][0]["results"][0]["locations"][0])
            .0
            .to_owned()
    };
    let relative = "my%20tests/r%C3%A4ce%231.litmus";
    for folder in [&root, &root.join("build"), folder.path()] {
        assert_eq!(uri_from(folder), relative, "{folder:?}");
    }
    let outside = uri_from(&elsewhere);
    assert!(
        outside.starts_with("file:///") && outside.ends_with(relative),
        "{outside}"
    );
}
