//! The syntax of queries.

use crate::example;
use genmc_trace_analysis::questions::{MAX_NESTING, MAX_QUERY_BYTES, Query, QueryError, find};
use proptest::prelude::*;

fn count(name: &str, query: &str) -> Result<usize, QueryError> {
    Ok(find(&example(name), &query.parse()?)?.steps.len())
}

#[test]
fn each_kind_of_condition_selects_its_executions() {
    for (name, query, expected) in [
        ("sb", "complete", 4),
        ("sb", "read x = 0 and read y = 0", 1),
        ("sb-sc", "read x = 0 and read y = 0", 0),
        ("sb", "read x=0||read y==0", 3),
        ("sb", "\u{feff} !(read x = 0 && read y = 0)\r\n", 3),
        ("sb", "read x = 0 or read y = 0 and blocked", 2),
        ("sb", "(read x = 0 or read y = 0) and blocked", 0),
        ("sb", "not read x = 0 and read y = 0", 1),
        ("sb", "thread 1 read value != 1", 2),
        ("sb", "thread first read > -1 < 0x1", 2),
        ("sb", "thread 1 read x", 0),
        ("sb", "line sb.c:10 = 1", 2),
        ("sb", "line b.c:10", 0),
        ("sb", "line 17 from line 9", 2),
        ("sb", "event (2, 2) from event (1, 1)", 2),
        ("sb", "\"x\" from init", 2),
        ("sb", "rmw or fence", 0),
        ("two-writers", "write", 3),
        ("counter", "rmw write thread 3 = 1", 2),
        ("counter", "final count = 3", 6),
        ("counter", "final count thread 1", 2),
        ("deadlock", "blocked", 1),
        ("stack", "block", 6),
        ("stack", "inconsistent", 5),
        ("stack", "complete and malloc node", 10),
        ("stack", "complete and final node.next = &node", 6),
        ("stack", "complete and final node#1.next != NULL", 3),
        ("stack-bug", "error", 1),
        ("stack-bug", "error and complete", 0),
        ("optional", "superseded", 1),
    ] {
        assert_eq!(count(name, query), Ok(expected), "{query} in {name}");
    }
}

#[test]
fn inconsistent_graphs_match_only_on_request() {
    let found = find(&example("stack"), &"not complete".parse().unwrap()).unwrap();
    assert_eq!((found.steps.len(), found.executions), (6, 16));
    assert!(found.notes[0].contains("5 would match"), "{found:?}");
}

#[test]
fn a_mistake_is_named_and_placed() {
    for (query, at, words) in [
        ("", "", "expected a condition"),
        ("read x and", "", "the query ends"),
        ("read x or or read y", "or", "expected a condition"),
        ("(read x", "", "`)`"),
        ("read x)", ")", "the end of the query"),
        ("read x = one", "one", "a number"),
        ("read x y", "y", "`and` or `or`"),
        ("read x = 0 read y = 0", "read", "`and` or `or`"),
        ("thread 99999999999", "99999999999", "a thread"),
        ("line ten", "ten", "a line"),
        ("read \"x", "\"", "never closed"),
        ("x < &y", "<", "pointers"),
        ("write x from init", "write", "before `from`"),
        ("final read x", "read", "a write"),
        ("read é ∧ y", "∧", "found `∧`"),
        ("blokced", "blokced", "did you mean `blocked`"),
        ("read total", "total", "there are x, y"),
        ("thread third", "third", "first, second"),
    ] {
        let mistake = count("sb", query).unwrap_err();
        assert_eq!(&query[mistake.span.clone()], at, "{query}");
        assert!(mistake.message.contains(words), "{query}: {mistake}");
    }
}

#[test]
fn the_limits_are_exact() {
    let bracketed = |depth| format!("{}complete{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(count("sb", &bracketed(MAX_NESTING)), Ok(4));
    for too_deep in [bracketed(MAX_NESTING + 1), "!".repeat(MAX_QUERY_BYTES)] {
        let mistake = count("sb", &too_deep).unwrap_err();
        assert_eq!(mistake.span.start, MAX_NESTING, "{mistake}");
    }
    let longest = format!("{:MAX_QUERY_BYTES$}", ["x"; 800].join(" or "));
    assert_eq!(count("sb", &longest), Ok(4));
    let mistake = count("sb", &(longest + "é")).unwrap_err();
    assert!(mistake.message.contains("limit"), "{mistake}");
}

proptest! {
    #[test]
    fn any_mistake_lies_within_its_query(
        query in r#"(read|x|not|and|from|final|line|event|1|[ ()=&,"\\]|\PC){0,12}"#
    ) {
        if let Err(mistake) = query.parse::<Query>() {
            prop_assert!(query.get(mistake.span).is_some() && !mistake.message.is_empty());
        }
    }
}
