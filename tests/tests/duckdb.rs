//! JSON Lines in the real DuckDB, which `DUCKDB` names or the path has. Ignored without it.

use genmc_trace_tests::{cli, repository, run};
use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::{Value, json};
use std::process::Command;

fn duckdb() -> Command {
    let named = std::env::var_os("DUCKDB").filter(|path| !path.is_empty());
    Command::new(named.unwrap_or("duckdb".into()))
}

/// Runs `query` beside `run.jsonl`, which is made from `input`.
fn answer(input: &str, query: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    cli(&[&"convert", &input, &"-o", &folder.path().join("run.jsonl")]).succeeded();
    run(duckdb().current_dir(&folder).args(["-json", "-c", query]))
        .succeeded()
        .json()
}

fn the_documented_query_gives_the_documented_answer() -> Result<(), Failed> {
    let page = std::fs::read_to_string(repository().join("docs/json-lines.md"))?;
    let query = page
        .split("```sql")
        .nth(1)
        .and_then(|rest| rest.split("```").next());
    let row = |line, location, value| json!({"line": line, "location": location, "value": value, "executions": 2});
    let expected = [
        row(10, "y", "0"),
        row(10, "y", "1"),
        row(17, "x", "0"),
        row(17, "x", "1"),
    ];
    // DuckDB may choose a 128-bit type for a column of numbers, and prints those as strings.
    let query = query.unwrap().trim().trim_end_matches(';');
    let query = format!("SELECT * REPLACE ((line + 0)::INTEGER AS line) FROM ({query})");
    assert_eq!(answer("examples/traces/sb.gtrace", &query), json!(expected));
    Ok(())
}

fn names_and_hashes_come_back_as_they_were() -> Result<(), Failed> {
    let query = "SELECT location, typeof(hash) AS hash FROM 'run.jsonl' WHERE role = 'read'";
    let expected = json!([{"location": r#"a"b'c`<d>&lt;\N\"#, "hash": "VARCHAR"}]);
    assert_eq!(
        answer("tests/fixtures/printed/odd-names.txt", query),
        expected
    );
    Ok(())
}

fn main() {
    let is_named = std::env::var_os("DUCKDB").is_some_and(|path| !path.is_empty());
    let is_missing = !is_named && duckdb().arg("-version").output().is_err();
    let trials = [
        Trial::test(
            "documented_query",
            the_documented_query_gives_the_documented_answer,
        ),
        Trial::test("names_and_hashes", names_and_hashes_come_back_as_they_were),
    ];
    let trials = trials.map(|trial| trial.with_ignored_flag(is_missing));
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}
