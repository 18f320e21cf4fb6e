//! What recording costs, and how fast traces are read. docs/internals/recorder-speed.md has the method.
//!
//! `GENMC` and `GENMC_UNPATCHED` name the two builds. Arguments choose among `time`,
//! `instructions` (needs valgrind), `memory` and `reading`; with none, all run.

use anyhow::{Context, Result, ensure};
use genmc_trace_tests::{cli_command, info, repository, run};
use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A program, the size to compare at, and one with about ten times the steps.
const PROGRAMS: [(&str, u32, u32); 5] = [
    ("counter", 8, 9),
    ("readers", 15, 18),
    ("stack", 4, 5),
    ("bank", 4, 5),
    ("ticket-lock", 7, 8),
];
/// Runs of other shapes, for `time` and `instructions`: a program, its size and the workers.
const OTHER_SHAPES: [(&str, u32, u32); 4] = [
    ("allocations", 3000, 1),
    ("threads", 1000, 1),
    ("counter", 8, 4),
    ("stack", 4, 4),
];
/// A program gets rounds until its unpatched runs have taken this much CPU time.
const SECONDS_OF_ROUNDS: f64 = 15.0;
const LEAST_ROUNDS: usize = 3;

#[derive(Clone, Copy)]
enum Setup<'a> {
    Unpatched,
    Idle,
    Recording(&'a Path),
}

fn all_shapes() -> impl Iterator<Item = (&'static str, u32, u32)> {
    let usual = PROGRAMS.map(|(program, size, _)| (program, size, 1));
    usual.into_iter().chain(OTHER_SHAPES)
}

fn genmc(setup: Setup, program: &str, size: u32, workers: u32) -> Result<Command> {
    let variable = if matches!(setup, Setup::Unpatched) {
        "GENMC_UNPATCHED"
    } else {
        "GENMC"
    };
    let mut command =
        Command::new(std::env::var_os(variable).with_context(|| format!("set {variable}"))?);
    if let Setup::Recording(path) = setup {
        command.arg(format!("-trace-out={}", path.display()));
    }
    command.args(["-disable-estimation", &format!("-nthreads={workers}")]);
    let files = ["examples", "tests/benches/programs"]
        .map(|folder| repository().join(format!("{folder}/{program}.c")));
    let file = files.iter().find(|file| file.exists());
    command.args(["--", &format!("-DN={size}")]);
    command.arg(file.context("no such program")?);
    Ok(command)
}

fn wrapped(wrapper: &[&str], command: &Command) -> Command {
    let words: Vec<OsString> = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(Into::into)
        .collect();
    let mut outer = Command::new(wrapper[0]);
    outer.args(&wrapper[1..]).args(words);
    outer
}

/// Of a process and the children that it waited for, as GenMC does for the recorder's.
#[derive(Clone, Copy, Default)]
struct Usage {
    seconds: f64,
    /// Without the children.
    own_seconds: f64,
    megabytes: f64,
}

fn start(command: &mut Command) -> Child {
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .expect("a program to measure")
}

fn usage(command: &mut Command) -> Usage {
    finish(start(command))
}

/// Waits until the child has ended, and leaves it to be reaped. Until then it has a clock.
fn own_seconds(child: &Child) -> f64 {
    // SAFETY: all zeroes is valid for these types, and the pointers are to live locals.
    let time = unsafe {
        let (mut info, mut clock, mut time) = std::mem::zeroed::<(_, _, libc::timespec)>();
        libc::waitid(
            libc::P_PID,
            child.id(),
            &mut info,
            libc::WEXITED | libc::WNOWAIT,
        );
        assert_eq!(libc::clock_getcpuclockid(child.id() as i32, &mut clock), 0);
        assert_eq!(libc::clock_gettime(clock, &mut time), 0);
        time
    };
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

fn finish(child: Child) -> Usage {
    let own_seconds = own_seconds(&child);
    // SAFETY: all zeroes is a valid rusage, and the pointers are to live locals.
    let usage = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Usage {
        seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        own_seconds,
        megabytes: usage.ru_maxrss as f64 / 1024.0,
    }
}

fn least_seconds(command: &mut Command) -> f64 {
    (0..3)
        .map(|_| usage(command).seconds)
        .fold(f64::MAX, f64::min)
}

/// Of GenMC and the recorder's process together.
fn instructions(command: &Command) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let counts = format!("--callgrind-out-file={}/%p", folder.path().display());
    // A fork would inherit the count so far, which a dump sets back to zero.
    let counter = [
        "valgrind",
        "--tool=callgrind",
        "--dump-before=fork",
        &counts,
    ];
    run(&mut wrapped(&counter, command)).succeeded();
    let mut sum = 0.0;
    for dump in folder.path().read_dir()? {
        let text = std::fs::read_to_string(dump?.path())?;
        let total = text.lines().find_map(|line| line.strip_prefix("totals: "));
        sum += total.map_or(Ok(0.0), str::parse)?;
    }
    Ok(sum)
}

fn steps(trace: &Path) -> f64 {
    info(trace)["steps"].as_f64().unwrap_or(f64::NAN)
}

/// The mean of the rounds' overheads, and its standard error.
fn overhead(rounds: &[[Usage; 3]], setup: usize, seconds: fn(Usage) -> f64) -> String {
    let percents = (rounds.iter())
        .map(|round| 100.0 * (seconds(round[setup]) - seconds(round[0])) / round[0].seconds);
    let count = rounds.len() as f64;
    let mean = percents.clone().sum::<f64>() / count;
    let squares: f64 = percents.map(|percent| (percent - mean).powi(2)).sum();
    format!(
        "{mean:+.1}% ± {:.1}",
        (squares / (count - 1.0) / count).sqrt()
    )
}

/// What each command takes. A shared machine's speed drifts by a third within seconds, so they
/// take turns on one core, a time slice each, and all meet the same drift.
fn round(commands: [&Command; 3], number: usize) -> Result<[Usage; 3]> {
    // Where a program's file lies in memory changes its speed by about 1%, so each run has a new copy.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let order = [0, 1, 2].map(|turn| (turn + number) % 3);
    let copy = |index: usize| folder.path().join(index.to_string());
    for index in order {
        std::fs::copy(commands[index].get_program(), copy(index))?;
    }
    let children = order.map(|index| {
        let mut pinned = Command::new("taskset");
        pinned.args(["--cpu-list", "0"]).arg(copy(index));
        (index, start(pinned.args(commands[index].get_args())))
    });
    let mut usages = [Usage::default(); 3];
    for (index, child) in children {
        usages[index] = finish(child);
    }
    Ok(usages)
}

fn time(trace: &Path) -> Result<()> {
    println!(
        "| Program | Workers | Steps | Rounds | CPU seconds | Patched | Recording | Of that, in GenMC | Bytes a step |"
    );
    for (program, size, workers) in all_shapes() {
        let mut recording = genmc(Setup::Recording(trace), program, size, workers)?;
        let (plain, idle) = (
            genmc(Setup::Unpatched, program, size, workers)?,
            genmc(Setup::Idle, program, size, workers)?,
        );
        let (mut rounds, mut seconds) = (Vec::new(), 0.0);
        while seconds < SECONDS_OF_ROUNDS || rounds.len() < LEAST_ROUNDS {
            let round = round([&plain, &idle, &recording], rounds.len())?;
            seconds += round[0].seconds;
            rounds.push(round);
        }
        // Chunks are written by the clock, so the size is that of a run at full speed.
        usage(&mut recording);
        let (steps, bytes) = (steps(trace), trace.metadata()?.len() as f64);
        println!(
            "| {program} {size} | {workers} | {steps} | {} | {:.2} | {} | {} | {} | {:.3} |",
            rounds.len(),
            seconds / rounds.len() as f64,
            overhead(&rounds, 1, |usage| usage.seconds),
            overhead(&rounds, 2, |usage| usage.seconds),
            overhead(&rounds, 2, |usage| usage.own_seconds),
            bytes / steps
        );
    }
    Ok(())
}

fn count_instructions(trace: &Path) -> Result<()> {
    println!("| Program | Workers | Instructions | Patched | Recording |");
    for (program, size, workers) in all_shapes() {
        let count = |setup| instructions(&genmc(setup, program, size, workers)?);
        let plain = count(Setup::Unpatched)?;
        let percent = |setup| anyhow::Ok(100.0 * (count(setup)? / plain - 1.0));
        println!(
            "| {program} {size} | {workers} | {plain:.2e} | {:+.2}% | {:+.2}% |",
            percent(Setup::Idle)?,
            percent(Setup::Recording(trace))?
        );
    }
    Ok(())
}

/// The memory of a process and its children that no file backs. A page that they share counts once.
fn megabytes_now(id: &str) -> f64 {
    let read = |file: &str| std::fs::read_to_string(format!("/proc/{id}/{file}"));
    let sizes = read("smaps_rollup").unwrap_or_default();
    let kilobytes = sizes.lines().filter_map(|line| {
        let size = line.strip_prefix("Pss_Anon:");
        let size = size.or(line.strip_prefix("Pss_Shmem:"))?;
        size.trim_end_matches("kB").trim().parse::<f64>().ok()
    });
    let children = read(&format!("task/{id}/children")).unwrap_or_default();
    kilobytes.sum::<f64>() / 1024.0 + children.split_whitespace().map(megabytes_now).sum::<f64>()
}

/// Looks a hundred times a second, and stops the command after `limit`.
fn peak_megabytes(command: &mut Command, limit: Duration) -> Result<f64> {
    let (mut child, started, mut peak) = (start(command), Instant::now(), 0.0);
    while child.try_wait()?.is_none() {
        peak = megabytes_now(&child.id().to_string()).max(peak);
        if started.elapsed() > limit {
            // SAFETY: the child has not been waited for, so the id is still its own.
            unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(peak)
}

/// GenMC's own memory hardly grows with the run, so its first seconds stand for it.
fn memory(trace: &Path) -> Result<()> {
    // The compiler that GenMC starts would be the peak, so the program is compiled beforehand.
    let compiled = tempfile::Builder::new().suffix(".ll").tempfile()?;
    println!(
        "| Program | Steps | Peak MB of GenMC | More when recording | `info`, s per 10 million steps |"
    );
    for (program, _, size) in PROGRAMS {
        let original = genmc(Setup::Idle, program, size, 1)?;
        let with_flags = |flags: &[String]| {
            let mut command = Command::new(original.get_program());
            command.args(flags);
            command
        };
        let mut compile =
            with_flags(&[format!("-output-llvm-before={}", compiled.path().display())]);
        run(&mut wrapped(
            &["timeout", "1"],
            compile.args(original.get_args()),
        ));
        let peak = |seconds, flags: &[String]| {
            let mut command = with_flags(flags);
            command.arg("-disable-estimation").arg(compiled.path());
            peak_megabytes(&mut command, Duration::from_secs(seconds))
        };
        let (alone, recording) = (
            peak(3, &[])?,
            peak(80, &[format!("-trace-out={}", trace.display())])?,
        );
        let (steps, info) = (
            steps(trace),
            least_seconds(cli_command().arg("info").arg(trace)),
        );
        println!(
            "| {program} {size} | {steps} | {alone:.1} | {:.1} | {:.2} |",
            recording - alone,
            info / steps * 1e7
        );
    }
    Ok(())
}

fn reading(trace: &Path) -> Result<()> {
    let packed = tempfile::NamedTempFile::new()?;
    println!("| Program | Text, MB | `convert`, s | Its peak MB | `zstd -dc`, s |");
    for (program, size, _) in PROGRAMS {
        run(&mut genmc(Setup::Recording(trace), program, size, 1)?);
        let mut convert = cli_command();
        convert.arg("convert").arg(trace);
        let pack = format!(
            "\"$@\" | zstd -3 -f -o '{0}' && zstd -dc '{0}' | wc -c",
            packed.path().display()
        );
        let text = run(&mut wrapped(&["sh", "-c", &pack, "sh"], &convert));
        ensure!(text.status == 0, "{}", text.stderr);
        let mut unpack = Command::new("zstd");
        unpack.arg("-dc").arg(packed.path());
        // In turn, so that both meet the same drift.
        let pairs = [(); 9].map(|()| (usage(&mut convert), usage(&mut unpack)));
        let (ours, zstds): (Vec<_>, Vec<_>) =
            pairs.iter().map(|(a, b)| (a.seconds, b.seconds)).unzip();
        let mean = |seconds: Vec<f64>| seconds.iter().sum::<f64>() / seconds.len() as f64;
        println!(
            "| {program} {size} | {:.0} | {:.3} | {:.1} | {:.3} |",
            text.stdout.trim().parse::<f64>()? / 1e6,
            mean(ours),
            pairs[0].0.megabytes,
            mean(zstds),
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    type Part = fn(&Path) -> Result<()>;
    let parts: [(&str, Part); 4] = [
        ("time", time),
        ("instructions", count_instructions),
        ("memory", memory),
        ("reading", reading),
    ];
    let chosen: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let trace = tempfile::NamedTempFile::new()?;
    let mut wanted = parts
        .into_iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name));
    wanted.try_for_each(|(_, part)| part(trace.path()))
}
