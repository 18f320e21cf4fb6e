//! Edits of a module written by hand. The live tests give clang's modules to GenMC.

use super::*;
use crate::site::{Edit, Operation, OperationOrders};
use trace::Ordering::{self, *};

/// `main` calls `put` on lines 5 and 6, and through a pointer on line 7. `put` stores on line 2.
const MODULE: &str = r#"define linkonce_odr void @put(ptr %release) comdat !dbg !2 {
  store atomic i32 1, ptr %release monotonic, align 4, !dbg !4
  ret void
}
define void @main(ptr %p, ptr %f) !dbg !3 {
  call void @put(ptr %p), !dbg !5
  invoke void @put(ptr %p)
          to label %next unwind label %pad, !dbg !6
next:                                             ; preds = %0
  call void %f(ptr %p), !dbg !7
  fence seq_cst, !dbg !8
  fence syncscope("singlethread") seq_cst, !dbg !8
  ret void
}
!1 = !DIFile(filename: "caf\C3\A9.c", directory: "/absent")
!2 = distinct !DISubprogram(name: "put", scope: !1, file: !1, line: 1)
!3 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 4)
!4 = !DILocation(line: 2, column: 3, scope: !2)
!5 = !DILocation(line: 5, column: 3, scope: !3)
!6 = !DILocation(line: 6, column: 3, scope: !3)
!7 = !DILocation(line: 7, column: 3, scope: !3)
!8 = !DILocation(line: 8, column: 3, scope: !3)
"#;

fn edit(lines: &[u32], kind: OperationKind, from: Ordering, to: Ordering) -> Edit {
    let place = |&line| Place {
        file: "/absent/café.c".into(),
        line,
        column: 3,
    };
    let [written, wanted] = [from, to].map(|order| OperationOrders {
        order,
        failure: None,
    });
    let operation = Operation {
        path: lines.iter().map(place).collect(),
        kind,
    };
    Edit {
        operation,
        written,
        wanted,
        fence_before: None,
        fence_after: None,
    }
}

/// The lines that the edit adds, and those that it removes.
fn changes(edit: Edit) -> (Vec<String>, Vec<String>) {
    let text = Module::parse(MODULE).with_edits(&[edit]);
    let only_in = |a: &str, b: &str| {
        a.lines()
            .filter(|line| !b.lines().any(|other| other == *line))
            .map(|line| line.trim().into())
            .collect()
    };
    (only_in(&text, MODULE), only_in(MODULE, &text))
}

#[test]
fn one_call_of_a_wrapper_gets_a_copy_with_its_own_debug_information() {
    let (added, removed) = changes(edit(&[5, 2], OperationKind::Store, Relaxed, Release));
    assert_eq!(removed, ["call void @put(ptr %p), !dbg !5"]);
    assert_eq!(
        added,
        [
            "call void @put.edited.1(ptr %p), !dbg !5",
            "define linkonce_odr void @put.edited.1(ptr %release) !dbg !9 {",
            "store atomic i32 1, ptr %release release, align 4, !dbg !10",
            "!10 = !DILocation(line: 2, column: 3, scope: !9)",
            r#"!9 = distinct !DISubprogram(name: "put", scope: !1, file: !1, line: 1)"#,
        ]
    );
}

#[test]
fn a_call_through_a_pointer_takes_the_copy_only_in_place_of_the_wrapper() {
    let (added, _) = changes(edit(&[7, 2], OperationKind::Store, Relaxed, SeqCst));
    assert_eq!(
        added[..3],
        [
            "%is.edited.2 = icmp eq ptr %f, @put",
            "%callee.edited.3 = select i1 %is.edited.2, ptr @put.edited.1, ptr %f",
            "call void %callee.edited.3(ptr %p), !dbg !7",
        ]
    );
}

#[test]
fn fences_come_and_go_but_a_signal_fence_stays() {
    let dropped = changes(edit(&[8], OperationKind::Fence, SeqCst, Relaxed));
    assert_eq!(dropped, (vec![], vec!["fence seq_cst, !dbg !8".into()]));
    let unchanged = edit(&[6, 2], OperationKind::Store, Relaxed, Relaxed);
    let text = Module::parse(MODULE).with_edits(&[Edit {
        fence_before: Some(Release),
        fence_after: Some(SeqCst),
        ..unchanged
    }]);
    assert!(
        text.contains("  fence release, !dbg !6\n  invoke")
            && text.contains("; preds = %0\n  fence seq_cst, !dbg !6\n"),
        "{text}"
    );
}

#[test]
fn an_operation_is_found_only_by_its_whole_path_and_kind() {
    let has =
        |lines, kind| Module::parse(MODULE).has(&edit(lines, kind, Relaxed, Relaxed).operation);
    assert!(has(&[5, 2], OperationKind::Store) && has(&[2], OperationKind::Store));
    assert!(
        !has(&[5], OperationKind::Store)
            && !has(&[5, 2], OperationKind::Load)
            && !has(&[8, 2], OperationKind::Store)
    );
}
