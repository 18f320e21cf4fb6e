//! What the reader accepts, and how it refuses the rest.

use crate::program::seeded;
use crate::{example, verdict};
use litmus::limits::*;
use proptest::prelude::*;

/// The final state of a single thread, whose `x` starts as 5.
fn state(body: &str) -> String {
    let text = format!("C t {{ x = 5; }} P0(int *x, int *y) {{ {body} }} locations [0:r; x; y]");
    verdict(&text).lines().nth(2).unwrap().into()
}

#[track_caller]
fn refusal(text: &str) -> String {
    litmus::parse(text).map(drop).expect_err(text).to_string()
}

#[test]
fn expressions_mean_what_they_do_in_c() {
    let cases = [
        ("1 + 2 * 3 - 4", 3),
        ("10 - 3 - 2", 5),
        ("-7 / 2 + -7 % 2", -4),
        ("1 << 2 + 1 | 16 >> 4", 9),
        ("6 & 3 ^ 1", 3),
        ("1 < 2 == 2 >= 3", 0),
        ("(2 <= 2) + (3 > 2) + (1 != 1)", 2),
        ("!5 + ~0 - -(2)", 1),
        ("0 && 1 / 0 || 7", 1),
        ("0 ? 1 : *x ? 2 : 3", 2),
        ("0x10 + 010 + true", 25),
        ("2147483647 + 1 == -2147483648", 1),
        ("(*x) * *x", 25),
    ];
    for (expression, value) in cases {
        let state = state(&format!("int r = {expression};"));
        assert_eq!(state, format!("0:r={value}; [x]=5; [y]=0;"), "{expression}");
    }
}

#[test]
fn statements_mean_what_they_do_in_c() {
    let cases = [
        (
            "int a = 1, r; r = a; r += 2; r--; (*y)++; *x -= r;",
            (2, 3, 1),
        ),
        (
            "if (0) r = 1; else if (*x == 5) { r = 2; } else r = 3;",
            (2, 5, 0),
        ),
        ("r = 1; if (0) if (0) r = 2; else r = 3;;", (1, 5, 0)),
        (
            "r = atomic_exchange(x, 1); atomic_store(y, atomic_load(x));",
            (5, 1, 1),
        ),
        (
            "r = atomic_fetch_sub(x, 2); (void)atomic_fetch_or(y, 6);",
            (5, 3, 6),
        ),
        (
            "r = atomic_fetch_and(x, 6); atomic_fetch_xor(x, 1);",
            (5, 5, 0),
        ),
        ("r = atomic_compare_exchange_strong(x, y, 9);", (0, 5, 5)),
        (
            "*y = 5; r = atomic_compare_exchange_strong(x, y, 9);",
            (1, 9, 5),
        ),
        (
            "r = 1; atomic_compare_exchange_strong(x, &r, 9);",
            (5, 5, 0),
        ),
        (
            "r = 0 && atomic_fetch_add(x, 1); (* skipped *) // so is this\n",
            (0, 5, 0),
        ),
        (
            "atomic_load(x) && atomic_fetch_add(y, 1); r = 0;",
            (0, 5, 1),
        ),
    ];
    for (body, (r, x, y)) in cases {
        assert_eq!(state(body), format!("0:r={r}; [x]={x}; [y]={y};"), "{body}");
    }
}

#[test]
fn reads_the_sections_as_generators_and_people_write_them() {
    let text = r#"(* a (* nested *) comment *)
        C a+b.c (alias) "What it shows"
        Cycle=Rfe PodRR
        { int x = -1; [y]=2; _Atomic(int) z = ATOMIC_VAR_INIT(3); 0:a=4; volatile int w }
        P0 (volatile int* x, const int * const y) { /* sum */ int b = a + *x + *y; }
        void P1(void) {}
        locations [w; 0:a;]
        forall ~(P0:b != 5) /\ ([z]=3 \/ false) /\ (x=0 => y=0);"#;
    let printed = verdict(text);
    assert!(printed.starts_with("Test a+b.c Required\nStates 1\n"));
    assert!(printed.contains("\n0:a=4; 0:b=5; [w]=0; [x]=-1; [y]=2; [z]=3;\nOk\n"));
    assert!(printed.contains(r"(not (not (0:b=5)) /\ ([z]=3 \/ false) /\ ([x]=0 => [y]=0))"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = example("MP");
    let saved = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("\n\n{}", clean.replace('\n', " \t\n\n")),
        clean.replace('\n', "\r"),
        clean.replace(' ', "\u{a0}"),
        clean.trim_end().replace("  ", "\t"),
    ];
    for text in saved {
        assert_eq!(verdict(&text), verdict(clean), "{text:?}");
    }
    assert!(verdict("C \x1b[2J {} P0() {}").starts_with(r"Test \u{1b}[2J "));
}

#[test]
fn a_condition_is_printed_with_the_grouping_that_herd_gives_it() {
    for (written, printed) in [
        (r"x=0 /\ x=0 => x=2", r"[x]=0 /\ ([x]=0 => [x]=2)"),
        (r"x=0 => x=1 \/ x=2", r"([x]=0 => [x]=1) \/ [x]=2"),
        (r"(x=0 /\ x=1) => x=010", r"([x]=0 /\ [x]=1) => [x]=10"),
        (r"~x=0 => x=1 => x=2", r"not ([x]=0) => ([x]=1 => [x]=2)"),
    ] {
        let verdict = verdict(&format!("C t {{}} P0(int *x) {{}} exists {written}"));
        assert!(
            verdict.contains(&format!("exists ({printed})\n")),
            "{verdict}"
        );
    }
}

#[test]
fn a_kernel_test_is_refused_as_one_whatever_fails_first() {
    for (rest, expected) in [
        ("{} P0(int *x) {\nWRITE_ONCE(*x, 1); }", "3:1: `WRITE_ONCE`"),
        ("{} P0(\nspinlock_t *l) {}", "3:1: `spinlock_t`"),
        (
            "{ p = y; } (* smp_mb() *) P0(int **p) {\nsmp_wmb(); }",
            "3:1: `smp_wmb`",
        ),
    ] {
        let said = refusal(&format!("C t\n{rest}"));
        assert!(
            said.starts_with(expected) && said.contains("Linux kernel"),
            "{said}"
        );
    }
}

#[test]
fn a_bad_statement_is_refused_by_name_and_place() {
    let cases = [
        ("for (;;) {}", "1: a `for` loop is not supported"),
        (
            "mtx_lock(x); // READ_ONCE(*x)",
            "1: the function `mtx_lock` is not supported",
        ),
        ("long r = 1;", "1: the type `long` is not supported"),
        ("int *p = x;", "1: a pointer in a register is not supported"),
        ("int a[2];", "6: an array is not supported"),
        ("*x++;", "1: this moves the pointer"),
        ("r = 1\n  r = 2;", "3: expected `;`, found `r`"),
        ("r = 1 +;", "8: expected an expression, found `;`"),
        ("r = é;", "5: `é` is not declared"),
        ("x = 1;", "1: `x` is a pointer; its location is `*x`"),
        ("*y = 1;", "2: `y` is not a parameter of P0"),
        ("r = 4294967296;", "5: `4294967296` is not a 32-bit int"),
        ("r = atomic_store(x, 1);", "5: this call has no value"),
        ("atomic_load_explicit(x);", "23: expected `,`, found `)`"),
        (
            "atomic_thread_fence(relaxed);",
            "21: expected an ordering such as",
        ),
        (
            "atomic_load_explicit(x, memory_order_release);",
            "25: a load cannot be",
        ),
        ("/* open", "1: this comment has no `*/`"),
        ("\x1b", r"1: expected a statement or `}`, found '\u{1b}'"),
    ];
    for (body, expected) in cases {
        let said = refusal(&format!("C t\n{{}}\nP0(int *x) {{\n{body}\n}}"));
        let line = 3 + body.lines().count();
        assert!(
            said.starts_with(&format!("{line}:{expected}")),
            "{body}: {said}"
        );
    }
}

#[test]
fn a_bad_section_is_refused_by_name_and_place() {
    let cases = [
        ("", "1:1: expected `C` and the test's name, found the end"),
        ("X86 SB\n{}", "1:1: `X86` tests are not supported"),
        ("C t\nP0() {}", "2:1: expected `{` and the initial state"),
        (
            "C t\n{ x = y; }",
            "2:7: an address as a value is not supported",
        ),
        (
            "C t\n{ x = 1; x = 2; }",
            "2:10: `x` has an initial value already",
        ),
        ("C t\n{ 1:r = 1; } P0() {}", "2:3: there is no thread P1"),
        ("C t {}\nP1() {}", "2:1: expected `P0`, found `P1`"),
        (
            "C t {}\nP0() {",
            "2:7: expected a statement or `}`, found the end",
        ),
        (
            "C t {} P0() {}\nfilter (true)",
            "2:1: `filter` is not supported",
        ),
        (
            "C t {} P0() {}\nexists (r=1)",
            "2:9: there is no location `r`",
        ),
        (
            "C t {} P0() {}\nexists (true) x",
            "2:15: expected the end of the test",
        ),
    ];
    for (text, expected) in cases {
        assert!(refusal(text).starts_with(expected), "{}", refusal(text));
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let thread = |body: &str| format!("C t {{}} P0(int *x) {{ r = 0; {body} }}");
    let nestings = [
        ("r = ", "(", "1", ")", ";"),
        ("r = ", "!", "1", "", ";"),
        ("r = ", "1 ? 1 : ", "1", "", ";"),
        ("r = ", "1||1&&1|1^1&1==1<1<<1+1*(", "1", ")", ";"),
        ("", "atomic_exchange(x, ", "1", ")", ";"),
        ("", "{", "", "}", ""),
        ("", "if (r) ", ";", "", ""),
        ("", "if (r) {", "", "}", ""),
        ("} exists ", "(", "true", ")", "//"),
        ("} exists ", "~", "true", "", "//"),
        ("} exists ", "true => ", "true", "", "//"),
    ];
    for (start, open, middle, close, end) in nestings {
        let nest = |n| thread(&[start, &open.repeat(n), middle, &close.repeat(n), end].concat());
        assert!(verdict(&nest(MAX_NESTING)).contains("States 1"));
        for depth in [MAX_NESTING + 1, 2000] {
            assert!(refusal(&nest(depth)).contains("nested more than"), "{open}");
        }
    }
    assert_eq!(
        state(&format!("r = 0{};", "+1".repeat(9000))),
        "0:r=9000; [x]=5; [y]=0;"
    );
    let chain = "if (r) r = 1; else ".repeat(1000);
    assert_eq!(
        state(&format!("r = 0; {chain} r = 2;")),
        "0:r=2; [x]=5; [y]=0;"
    );

    assert!(verdict(&thread(&"*x = 1;".repeat(MAX_EVENTS))).contains("Always 1 0"));
    assert!(refusal(&thread(&"*x = 1;".repeat(MAX_EVENTS + 1))).contains("at most 128 accesses"));
    let threads: String = (0..=MAX_THREADS).map(|n| format!("P{n}() {{}}")).collect();
    assert!(refusal(&format!("C t {{}} {threads}")).contains("at most 64 threads"));
    assert!(refusal(&thread(&"é".repeat(MAX_BYTES))).contains("at most 64 KiB"));
}

#[test]
fn a_damaged_test_runs_or_is_refused_with_a_reason() {
    let examples = prop::sample::select(runner::EXAMPLES);
    let edits = (
        examples,
        any::<prop::sample::Index>(),
        0..6usize,
        r"[ -~é\n]{0,2}",
    );
    let result = seeded(800).run(&edits, |(example, at, removed, inserted)| {
        let (mut text, at) = (example.text.to_owned(), at.index(example.text.len()));
        text.replace_range(at..(at + removed).min(text.len()), &inserted);
        match litmus::parse(&text) {
            Ok(_) => drop(crate::explore(&text, runner::Model::Rc11)),
            Err(error) => {
                prop_assert_ne!(&error.message, "syntax error", "{}", text);
                prop_assert!((1..=text.split('\n').count()).contains(&(error.line as usize)));
            }
        }
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));
}
