//! `run` with the real compiler, and with awkward outputs.

use crate::genmc::command;
use genmc_trace_tests::{cli, cli_command, info, load, run};
use serde_json::json;
use std::fs;
use std::process::Command;

pub fn files_are_linked_with_the_flags_of_their_build() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("my project");
    for (name, text) in [
        ("include/flag.h", "void raise_flag(void);\nint is_raised(void);\n"),
        (
            "src/flag.c",
            "#include <stdatomic.h>\n#include \"flag.h\"\nstatic atomic_int flag;\n\
             void raise_flag(void) { atomic_store_explicit(&flag, 1, ORDER); }\n\
             int is_raised(void) { return atomic_load(&flag); }\n",
        ),
        (
            "client.c",
            "#include <pthread.h>\n#include \"flag.h\"\nint data;\n\
             void *writer(void *unused) { data = 1; raise_flag(); return 0; }\n\
             int main(void) { pthread_t t; pthread_create(&t, 0, writer, 0); return is_raised() && data; }\n",
        ),
        (
            "build/compile_commands.json",
            &json!([{
                "directory": root.join("build"),
                "file": "../src/flag.c",
                "command": "gcc -O3 -fanalyzer -I../include -DORDER=memory_order_relaxed -c ../src/flag.c",
            }])
            .to_string(),
        ),
    ] {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    let ran = |arguments: &str| {
        let arguments = arguments.split(' ').chain(["--compile-commands", "build"]);
        run(cli_command().current_dir(&root).args(arguments))
    };
    ran("run client.c src/flag.c").exited(42);
    let trace = root.join("client.gtrace");
    let recorded = load(&trace).run;
    assert_eq!(recorded.header.program, "client.c");
    assert!(
        ["client.c", "src/flag.c"]
            .iter()
            .all(|file| recorded.source_text(file).is_some())
    );
    let explained = cli(&[&"explain", &"--json", &trace]).json();
    assert_eq!(
        explained["findings"][0]["fixes"][0]["changes"][0]["file"],
        "src/flag.c"
    );

    ran("run client.c src/flag.c -D ORDER=memory_order_release").succeeded();
    let fixed = ran("fix client.c src/flag.c --json").succeeded().json();
    assert_eq!(
        (&fixed["changes"][0]["line"], &fixed["diff"]),
        (&json!(4), &json!(""))
    );
    fs::copy(root.join("client.c"), root.join("twin.c")).unwrap();
    ran("run client.c twin.c src/flag.c")
        .exited(5)
        .said("multiply defined");
}

pub fn a_pipe_works_and_a_busy_or_good_file_is_spared() {
    let folder = tempfile::tempdir().unwrap();
    let [pipe, copy, library] = ["pipe", "copy", "library.c"].map(|name| folder.path().join(name));
    run(Command::new("mkfifo").arg(&pipe)).succeeded();
    let genmc =
        |output, program| command("GENMC", Some(output), "-disable-estimation", "", program);
    let sb = std::path::Path::new("examples/sb.c");
    std::thread::scope(|scope| {
        scope.spawn(|| fs::write(&copy, fs::read(&pipe).unwrap()).unwrap());
        run(&mut genmc(&pipe, sb)).succeeded();
    });
    let claim = trace::file::claim(&copy).unwrap();
    run(&mut genmc(&copy, sb)).exited(17).said("another run");
    drop(claim);
    fs::write(&library, "int no_main;").unwrap();
    assert_ne!(run(&mut genmc(&copy, &library)).status, 0);
    assert_eq!(info(&copy)["complete"], 4);
}
