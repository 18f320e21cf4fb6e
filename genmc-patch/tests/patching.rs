//! Patches a skeleton that has the functions which the hooks go into, and nothing else.

use genmc_trace_patch::Plan;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const DRIVER: &str = "src/Verification/GenMCDriver.cpp";

fn functions(names: &str) -> String {
    let define = |name| {
        format!(
            "void {name}(int declared);\n\nvoid {name}(int a,\n\tint b)\n{{\n\trevisitRead(a);\n}}\n"
        )
    };
    names.split_whitespace().map(define).collect()
}

fn skeleton(edit: impl Fn(&str, String) -> String) -> TempDir {
    let in_driver = "handleExecutionStart handleExecutionEnd addLabelToGraph handleThreadJoin reportError restrictAndRevisit forwardRevisit backwardRevisit";
    let in_driver: String = in_driver
        .split(' ')
        .map(|name| format!("GenMCDriver::{name} "))
        .collect();
    let files = [
        ("CMakeLists.txt", "project(genmc VERSION 0.13.0)\n".into()),
        ("src/CMakeLists.txt", "# nothing\n".into()),
        ("src/Config/Config.cpp", functions("parseConfig")),
        (
            "src/ExecutionGraph/EventLabel.hpp",
            "struct A {\n\tint get() { return kind; }\n\tconst int kind;\n\tint ordering;\n\tbool revisitable = true;\n};\n".into(),
        ),
        (
            "src/Support/ThreadPool.cpp",
            functions("ThreadPool::submit"),
        ),
        (
            "src/ExecutionGraph/ExecutionGraph.cpp",
            functions("ExecutionGraph::removeLast"),
        ),
        (
            "src/ExecutionGraph/GraphUtils.cpp",
            functions("blockThread unblockThread"),
        ),
        (
            "src/ExecutionGraph/EventLabel.cpp",
            functions("ReadLabel::setRf WriteLabel::addCo"),
        ),
        (DRIVER, functions(&in_driver)),
        (
            "src/Verification/WorkList.hpp",
            "struct B {\n\tvoid add() {}\n};\n".into(),
        ),
        ("src/Runtime/Interpreter.h", "struct C {\n\tExecutionContext() {}\n};\n".into()),
        ("src/main.cpp", functions("transformInput rerun run estimate verify")),
    ];
    tree(files, edit)
}

/// v0.20 has other folders, and overloads of which only one makes the call that a hook goes before.
fn skeleton_of_v0_20() -> TempDir {
    let old = skeleton(|_, text| text);
    let read = |name: &str| fs::read_to_string(old.path().join("src").join(name)).unwrap();
    let calls = [
        ("handleNALoad", "inVerificationMode"),
        ("handleNAStore", "inVerificationMode"),
        ("handleMalloc", "addScoped"),
        ("handleFree", "addScoped"),
        ("handleRetire", "addScoped"),
        ("addLabelsToGraph", "isExecutionDrivenByGraph"),
        ("handleThreadJoin", "getChildId"),
        ("maybeCutGraph", "cutToView"),
    ];
    let overloads = calls.map(|(name, callee)| {
        format!("auto GenMCDriver::{name}()\n\t-> int\n{{\n\t{callee}();\n}}\n")
            + &functions(&format!("GenMCDriver::{name}"))
    });
    let moved = [
        (
            "genmc/genmc/Execution/EventLabel.hpp",
            "ExecutionGraph/EventLabel.hpp",
        ),
        (
            "genmc/genmc/Execution/EventLabel.cpp",
            "ExecutionGraph/EventLabel.cpp",
        ),
        (
            "genmc/genmc/Execution/ExecutionGraph.cpp",
            "ExecutionGraph/ExecutionGraph.cpp",
        ),
        (
            "genmc/genmc/Execution/GraphUtils.cpp",
            "ExecutionGraph/GraphUtils.cpp",
        ),
        (
            "genmc/genmc/Support/ThreadPool.cpp",
            "Support/ThreadPool.cpp",
        ),
        (
            "genmc/genmc/Verification/WorkList.hpp",
            "Verification/WorkList.hpp",
        ),
        ("lli/CMakeLists.txt", "CMakeLists.txt"),
        ("lli/Runtime/Interpreter.h", "Runtime/Interpreter.h"),
    ];
    let changed = [
        (
            "CMakeLists.txt",
            "project(genmc VERSION 0.20.0 LANGUAGES CXX)\n".into(),
        ),
        (
            "lli/main.cpp",
            read("main.cpp") + &functions("parseConfig sample"),
        ),
        (
            "genmc/genmc/Verification/GenMCDriver.cpp",
            read("Verification/GenMCDriver.cpp") + &overloads.concat(),
        ),
    ];
    let moved = moved.map(|(new, old)| (new, read(old)));
    tree(moved.into_iter().chain(changed), |_, text| text)
}

fn tree(
    files: impl IntoIterator<Item = (&'static str, String)>,
    edit: impl Fn(&str, String) -> String,
) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, edit(name, text)).unwrap();
    }
    root
}

/// Folders have no content.
fn snapshot(root: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let entries = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap);
    entries
        .map(|entry| (entry.path().into(), fs::read_to_string(entry.path()).ok()))
        .collect()
}

#[test]
fn a_patch_only_inserts_lines_and_reverts_to_the_byte() {
    let styles: [fn(String) -> String; 3] = [
        |text| text,
        |text| text.replace('\n', "\r\n"),
        |text| text.trim_end().into(),
    ];
    for style in styles {
        let root = skeleton(|_, text| style(text));
        let before = snapshot(root.path());
        let plan = Plan::install(root.path()).unwrap();
        assert!(plan.diff().contains("+\tgenmc_trace::Phase") && !plan.was_patched());
        assert_eq!(snapshot(root.path()), before);

        plan.apply().unwrap();
        let after = snapshot(root.path());
        for (path, old) in before
            .iter()
            .filter_map(|(path, text)| Some((path, text.as_ref()?)))
        {
            let kept = after[path]
                .as_ref()
                .unwrap()
                .lines()
                .filter(|line| !line.ends_with("genmc-trace hook"));
            assert!(kept.eq(old.lines()), "{}", path.display());
        }
        assert!(after.contains_key(&root.path().join("src/genmc-trace/rust/shim/src/bridge.rs")));
        assert!(Plan::install(root.path()).unwrap().is_empty());

        Plan::revert(root.path()).unwrap().apply().unwrap();
        assert_eq!(snapshot(root.path()), before);
    }
}

#[test]
fn v0_20_gets_its_own_hooks_and_folder() {
    let root = skeleton_of_v0_20();
    let before = snapshot(root.path());
    let plan = Plan::install(root.path()).unwrap();
    assert!(
        plan.diff()
            .contains("(*mallocProbeLab_); // genmc-trace hook\n \taddScoped();")
    );
    plan.apply().unwrap();
    assert!(
        root.path()
            .join("genmc/genmc-trace/v0.20/release.hpp")
            .exists()
    );
    assert!(!root.path().join("src").exists());
    Plan::revert(root.path()).unwrap().apply().unwrap();
    assert_eq!(snapshot(root.path()), before);
}

#[test]
fn an_older_patch_is_replaced() {
    let root = skeleton(|_, text| text);
    Plan::install(root.path()).unwrap().apply().unwrap();
    let current = snapshot(root.path());
    fs::write(root.path().join("src/genmc-trace/gone.cpp"), "").unwrap();
    let driver = fs::read_to_string(root.path().join(DRIVER)).unwrap();
    fs::write(
        root.path().join(DRIVER),
        driver.replace("labelComing", "olderName"),
    )
    .unwrap();
    Plan::install(root.path()).unwrap().apply().unwrap();
    assert_eq!(snapshot(root.path()), current);
}

#[test]
fn an_unknown_tree_is_refused_with_all_that_it_lacks() {
    let root = skeleton(|_, text| {
        text.replace("0.13.0", "0.17.0")
            .replace("reportError", "complain")
    });
    fs::remove_file(root.path().join("src/main.cpp")).unwrap();
    let message = Plan::install(root.path()).unwrap_err().to_string();
    for words in [
        "0.17.0",
        "GenMCDriver::reportError",
        "src/main.cpp",
        "v0.12.0, v0.13.0, v0.20.0",
    ] {
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn someone_elses_folder_is_left_alone() {
    let root = skeleton(|_, text| text);
    fs::create_dir(root.path().join("src/genmc-trace")).unwrap();
    assert!(
        Plan::revert(root.path())
            .unwrap_err()
            .to_string()
            .contains("in the way")
    );
}

#[test]
fn a_failure_midway_changes_nothing() {
    let root = skeleton(|_, text| text);
    let plan = Plan::install(root.path()).unwrap();
    // The last file to be written can no longer be.
    let last = root.path().join("src/main.cpp");
    fs::remove_file(&last)
        .and_then(|()| fs::create_dir(&last))
        .unwrap();
    let before = snapshot(root.path());
    assert!(plan.apply().unwrap_err().to_string().contains("main.cpp"));
    assert_eq!(snapshot(root.path()), before);
}
