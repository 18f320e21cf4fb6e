//! Edits of small texts, in which `@` stands before the site.

use super::*;
use crate::site::{OperationKind::*, OperationOrders};
use trace::Ordering::*;

/// Applies what `edit` finds at the site.
fn edited(
    marked: &str,
    edit: impl FnOnce(&Tokens, Place) -> Option<Vec<Replacement>>,
) -> Option<String> {
    let (before, text) = (marked.split('@').next().unwrap(), marked.replace('@', ""));
    let site = Place {
        file: PathBuf::new(),
        line: before.matches('\n').count() as u32 + 1,
        column: before.rsplit('\n').next().unwrap().len() as u32 + 1,
    };
    let replacements = edit(&Tokens::new(text.as_bytes()), site)?;
    String::from_utf8(apply(text.as_bytes(), replacements.into_iter().collect())).ok()
}

/// From seq_cst to acquire.
fn respelled(kind: OperationKind, marked: &str) -> Option<String> {
    let orders = |order| OperationOrders {
        order,
        failure: (kind == CompareExchange).then_some(order),
    };
    edited(marked, |tokens, site| {
        let operation = Operation {
            path: vec![site],
            kind,
        };
        let edit = Edit {
            operation,
            written: orders(SeqCst),
            wanted: orders(Acquire),
            fence_before: None,
            fence_after: None,
        };
        respell::arguments(tokens, &edit, true)
    })
}

#[test]
fn an_order_is_respelled_in_its_own_style() {
    for (kind, old, new) in [
        (
            Load,
            "@atomic_load_explicit(p, mo_seq_cst)",
            "atomic_load_explicit(p, memory_order_acquire)",
        ),
        (
            Load,
            "@__atomic_load_n(p, /* ) */\n __ATOMIC_SEQ_CST)",
            "__atomic_load_n(p, /* ) */\n __ATOMIC_ACQUIRE)",
        ),
        (
            Load,
            "x.@load(std::memory_order::seq_cst)",
            "x.load(std::memory_order::acquire)",
        ),
        (Load, "x->@load()", "x->load(std::memory_order_acquire)"),
        (
            Load,
            "@std::atomic_load(&x)",
            "std::atomic_load_explicit(&x, std::memory_order_acquire)",
        ),
        (
            Load,
            "@assert(atomic_load(f(a, \")\")) == 1)",
            "assert(atomic_load_explicit(f(a, \")\"), memory_order_acquire) == 1)",
        ),
        (
            Load,
            "@LOAD(x, memory_order_seq_cst)",
            "LOAD(x, memory_order_acquire)",
        ),
        (
            Update,
            "@atomic_exchange(&x, atomic_load(&y))",
            "atomic_exchange_explicit(&x, atomic_load(&y), memory_order_acquire)",
        ),
        (
            CompareExchange,
            "@atomic_compare_exchange_weak(p, &e, 1)",
            "atomic_compare_exchange_weak_explicit(p, &e, 1, memory_order_acquire, memory_order_acquire)",
        ),
        (
            CompareExchange,
            "x.@compare_exchange_weak(e, 1, std::memory_order_seq_cst)",
            "x.compare_exchange_weak(e, 1, std::memory_order_acquire)",
        ),
    ] {
        assert_eq!(respelled(kind, old).as_deref(), Some(new));
    }
}

#[test]
fn an_order_that_the_site_does_not_spell_gets_no_edit() {
    for text in [
        "@atomic_load_explicit(&x, ORDER)",
        "@atomic_load_explicit(&x, fast ? memory_order_relaxed : memory_order_seq_cst)",
        "@READ(x)",
        "@READ(x, mo_seq_cst)",
        "@READ(x, memory_order_relaxed)",
        "x.@load(order)",
        "y = @x;",
        "@atomic_load(&x",
    ] {
        assert_eq!(respelled(Load, text), None, "{text}");
    }
    assert_eq!(
        respelled(CompareExchange, "@cas(p, 0, 1, memory_order_seq_cst)"),
        None
    );
}

fn fenced(is_after: bool, marked: &str) -> Option<String> {
    let add = |tokens: &Tokens, site: Place| {
        Some(vec![fences::added(
            tokens,
            &site,
            is_after,
            SeqCst,
            [].iter(),
        )?])
    };
    edited(marked, add).map(|text| text.replace("__atomic_thread_fence(__ATOMIC_SEQ_CST)", "FENCE"))
}

#[test]
fn a_fence_becomes_a_statement_of_its_own() {
    for (is_after, old, new) in [
        (true, "{ r = @x; }", "{ r = x; FENCE; }"),
        (
            true,
            "{\n\tr = @get(p,\n\t\tq); // why\n}",
            "{\n\tr = get(p,\n\t\tq); // why\n\tFENCE;\n}",
        ),
        (
            false,
            "{\r\n  if (!@get(p)) { a(); }\r\n}",
            "{\r\n  FENCE;\r\n  if (!get(p)) { a(); }\r\n}",
        ),
        (
            true,
            "{ a(); @put(p); b(); }",
            "{ a(); put(p); FENCE; b(); }",
        ),
        (false, "{ return @get(p); }", "{ FENCE; return get(p); }"),
    ] {
        assert_eq!(fenced(is_after, old).as_deref(), Some(new));
    }
}

#[test]
fn a_fence_that_would_run_at_other_times_than_its_call_gets_no_edit() {
    for text in [
        "{ if (a) @put(p); }",
        "{ if (a) b(); else @put(p); }",
        "{ while (@get(p)); }",
        "{ for (i = 0; @get(p); i++) {} }",
        "{ r = a && @get(p); }",
        "{ put(q, @get(p)); }",
        "{ case 1: @put(p); }",
        "{ int a[] = { @get(p), 1 }; }",
    ] {
        assert_eq!(
            (fenced(false, text), fenced(true, text)),
            (None, None),
            "{text}"
        );
    }
    assert_eq!(fenced(true, "{ return @get(p); }"), None);
}

#[test]
fn a_fence_is_removed_only_as_a_whole_statement() {
    let removed = |text| {
        edited(text, |tokens, site| {
            Some(vec![fences::removed(tokens, &site)?])
        })
    };
    assert_eq!(
        removed("{\n  a();\n  @fence();\n}").as_deref(),
        Some("{\n  a();\n}")
    );
    assert_eq!(
        removed("{ @fence(); // why\n}").as_deref(),
        Some("{  // why\n}")
    );
    assert_eq!(removed("{\n  if (a)\n    @fence();\n  b();\n}"), None);
}
