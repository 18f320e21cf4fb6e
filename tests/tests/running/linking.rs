//! Programs of several files. The live tests do the same with the real tools.

use crate::{Folder, PATCHED};
use genmc_trace_tests::run;
use serde_json::json;

/// Each stand-in for clang writes its arguments as its IR, and GenMC keeps the IR that it gets.
fn with_tools() -> Folder {
    let genmc = r#"if [ "$2" = -v ]; then
    echo " \"$PWD/my llvm/clang\" -cc1 -I /genmc/include -internal-isystem /usr/include" >&2; exit 5
fi
echo "$@" > arguments; cp "$argument" linked; cp "$sample" "$out""#;
    let folder = Folder::with_genmc(PATCHED, genmc);
    let last = "for out; do :; done";
    let clang = r#"case "$*" in *bad*) echo "error in $*" >&2; exit 1;; esac; echo "$@" > "$out""#;
    folder.script("my llvm/clang", &format!("{last}\n{clang}"));
    let link = r#"while [ "$1" != -S ]; do cat "$1"; shift; done > "$out""#;
    folder.script("my llvm/llvm-link", &format!("{last}\n{link}"));
    folder.write("src/lock.c", "");
    folder
}

/// Each file's own flags and its name.
fn compilations(folder: &Folder) -> Vec<String> {
    let root = folder.0.path().canonicalize().unwrap();
    let linked = folder
        .read("linked")
        .replace(root.to_str().unwrap(), "ROOT");
    let own_part = |line: &str| {
        let (_, rest) = line.split_once(" -g ").unwrap();
        rest.split_once(" -S")
            .unwrap()
            .0
            .replace("-I /genmc/include -emit-llvm ", "| ")
    };
    linked.lines().map(own_part).collect()
}

#[test]
fn files_are_compiled_with_genmcs_clang_and_headers_and_linked() {
    let folder = with_tools();
    let mut command =
        folder.cli("run main.c src/lock.c ./main.c -DN=3 -I src -- -unroll=2 -- -std=c11");
    run(&mut command).succeeded().said("recorded: main.gtrace");
    let flags = "-I src -UN -DN=3 -std=c11";
    assert_eq!(
        compilations(&folder),
        [format!("{flags} | main.c"), format!("{flags} | src/lock.c")]
    );
    let arguments = folder.read("arguments");
    assert!(arguments.contains("-trace-program=main.c") && arguments.contains("-unroll=2"));
    assert_eq!(folder.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn each_file_takes_the_meaningful_flags_of_its_command() {
    let folder = with_tools();
    folder.write("include/a.h", "");
    folder.write("build/flags.rsp", "-isystem ../include");
    let commands = json!([
        { "directory": folder.path("build"), "file": "../src/lock.c",
          "command": r#"gcc -O2 -Werror -fanalyzer -I../include -D "NAME=\"a b\"" -MF -Dep.d -std=gnu11 -o x.o -c ../src/lock.c"# },
        { "directory": ".", "file": folder.path("main.c"),
          "arguments": ["cc", "@flags.rsp", "-include", "stdint.h", "-funsigned-char", "-g0", "-c", "main.c"] },
    ]);
    folder.write(
        "build/compile_commands.json",
        &format!("\u{feff}{commands}"),
    );
    folder.write("client.cpp", "");
    let mut command = folder.cli("run client.cpp src/lock.c main.c --compile-commands build");
    run(&mut command)
        .succeeded()
        .said("no command for client.cpp, which gets the flags of ../src/lock.c");
    assert_eq!(
        compilations(&folder),
        [
            r#"-I ROOT/include -DNAME="a b" | client.cpp"#,
            r#"-I ROOT/include -DNAME="a b" -std=gnu11 | src/lock.c"#,
            "-isystem ROOT/include -include stdint.h -funsigned-char | main.c",
        ]
    );
}

#[test]
fn every_files_errors_are_shown_with_genmcs_status() {
    let folder = with_tools();
    folder.write("bad1.c", "");
    folder.write("bad2.c", "");
    let ran = run(&mut folder.cli("run bad1.c main.c bad2.c")).exited(5);
    ran.said("bad1.c").said("bad2.c").said("did not compile");
}

#[test]
fn bad_inputs_are_named() {
    let folder = with_tools();
    folder.copy_example("mp.litmus");
    folder.write("empty.json", "[]");
    folder.write("cut.json", "[\n{\"file\": ");
    folder.write("bare.json", r#"[{"directory": ".", "file": "main.c"}]"#);
    for (arguments, words) in [
        ("main.c absent.c", "absent.c: No such file"),
        ("main.c mp.litmus", "mp.litmus runs alone"),
        (
            "main.c src/lock.c -o src/lock.c",
            "src/lock.c is the program",
        ),
        (
            "main.c --compile-commands src",
            "src/compile_commands.json: No such file",
        ),
        (
            "main.c --compile-commands empty.json",
            "empty.json has no command for main.c",
        ),
        (
            "main.c --compile-commands empty.json -o empty.json",
            "is an input",
        ),
        ("main.c --compile-commands cut.json", "at line 2"),
        (
            "main.c --compile-commands bare.json",
            "the command for main.c is missing",
        ),
    ] {
        run(&mut folder.cli(&format!("run {arguments}")))
            .exited(2)
            .said(words);
    }
}
