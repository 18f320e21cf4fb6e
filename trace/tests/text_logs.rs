//! Reading and writing text logs, and the hash of a block.

use genmc_trace_model::text::TextWriter;
use genmc_trace_model::{Error, Input, StepKind, Trace, Warning, limits, stream};
use xxhash_rust::xxh64::xxh64;

const LB: &str = include_str!("../../tests/fixtures/lb.log");
const TWO_WRITERS: &str = include_str!("../../tests/fixtures/two-writers.log");

fn rewritten(log: impl AsRef<[u8]>) -> Result<String, Error> {
    let mut text = Vec::new();
    let mut writer = TextWriter::new(&mut text, false);
    stream(Input::from_reader(log.as_ref()), |visit| writer.step(visit))?;
    writer.finish()?;
    Ok(String::from_utf8(text).unwrap())
}

/// A log of blocks given as (lines, hash, parent's hash).
fn log(blocks: &[(&str, u64, u64)]) -> String {
    let block = |&(lines, hash, parent): &(&str, u64, u64)| {
        format!("ExecutionGraph:\n{lines}\nHash: {hash}\nParentHash: {parent}\n")
    };
    [("", 1, 0)].iter().chain(blocks).map(block).collect()
}

#[test]
fn logs_as_people_save_them_read_as_clean_ones() {
    let banner = "GenMC v0.13.0 (LLVM 19.1.4)\n\n*** Compilation complete.\n";
    let totals =
        "*** Verification complete.\nNo errors were detected.\nTotal wall-clock time: 0.04s\n";
    let utf16 = [0xFEFF]
        .into_iter()
        .chain(TWO_WRITERS.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let variants = [
        TWO_WRITERS.replace('\n', "\r\n"),
        format!("\u{FEFF}{TWO_WRITERS}"),
        TWO_WRITERS.replace('\n', " \t\n\n  "),
        format!("{banner}{TWO_WRITERS}{totals}"),
        TWO_WRITERS.trim_end().into(),
        format!("$ genmc-trace convert t.gtrace\n{TWO_WRITERS}ada@host:~$ "),
        format!("It prints:\n```text\n{TWO_WRITERS}```\nWhy?\n"),
        TWO_WRITERS
            .lines()
            .map(|line| format!("> {line}\n"))
            .collect(),
        TWO_WRITERS.replace(
            "y: [ (1, 2) (2, 1) ]",
            "y: [ (1, 2): Wsc ((G, 0, 4), 2) (2, 1): Wsc (y, 1) ]",
        ),
    ];
    for variant in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(rewritten(variant).unwrap(), rewritten(TWO_WRITERS).unwrap());
    }
}

#[test]
fn the_kind_of_a_revisit_is_inferred() {
    let revisits = |log: &str| {
        let tree = Trace::read(Input::from_reader(log.as_bytes()))
            .unwrap()
            .tree;
        tree.steps()
            .map(|step| tree.delta(step).kind)
            .filter(|kind| kind.is_revisit())
            .collect::<Vec<_>>()
    };
    assert_eq!(revisits(LB), [StepKind::ForwardRead, StepKind::Backward]);
    assert_eq!(revisits(TWO_WRITERS), [StepKind::ForwardWrite; 3]);
}

#[test]
fn a_bad_line_is_named_by_its_number() {
    let too_long = "x".repeat(limits::MAX_LINE_BYTES + 1);
    let cases = [
        (
            "ParentHash: 1\n",
            "ParentHash: 99\n",
            "line 7: the parent is missing",
        ),
        (
            "(1, 1): Racq (y, 0) [INIT]",
            "(1, 1): Racq (y, 0)",
            "line 5: expected `[INIT]`",
        ),
        (
            "(1, 1): Racq",
            "(1, 1): Raqc",
            "line 5: expected an ordering",
        ),
        (
            "(y, 0)",
            "(y, zero)",
            "line 5: expected `(location, value)`",
        ),
        (
            "(1, 2): Wrel",
            "(1, 1): Wrel",
            "line 10: the graph already has",
        ),
        (
            "(1, 1): Racq",
            "(5000, 1): Racq",
            "line 5: event (5000, 1) is past the limit",
        ),
        (
            "(1, 1): Racq",
            "(1, 4000000000): Racq",
            "line 5: event (1, 4000000000) is past the limit",
        ),
        (
            "Hash: 1\n",
            "Hash: -1\n",
            "line 2: expected a 64-bit number",
        ),
        ("Hash: 1\n", "", "line 1: this block lacks"),
        (
            "Revisit",
            "Revisited\tagain\u{1b}[0m",
            "found `Revisited\\tagain`",
        ),
        ("Revisit", &too_long, "past the limit"),
    ];
    for (old, new, words) in cases {
        let message = rewritten(LB.replacen(old, new, 1)).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_log_cut_at_any_byte_gives_its_whole_blocks() {
    for log in [LB, TWO_WRITERS] {
        let whole = rewritten(log).unwrap();
        let blocks = |text: &str| text.matches("ExecutionGraph:").count();
        for end in 1..log.len() {
            let cut = &log[..end];
            let kept = rewritten(cut).unwrap_or_else(|error| panic!("{end}: {error}"));
            // Nothing shows that a `Revisit` line was to follow.
            assert!(whole.starts_with(&kept), "cut at {end}");
            assert!(blocks(&kept) + 1 >= blocks(cut), "cut at {end}");
            let warnings = Trace::read(Input::from_reader(cut.as_bytes()))
                .unwrap()
                .warnings;
            let is_warned = matches!(warnings[..], [Warning::CutBlock { .. }]);
            assert!(is_warned || blocks(&kept) == blocks(cut), "cut at {end}");
        }
    }
}

#[test]
fn a_repeated_hash_names_its_latest_block_and_blocks_need_not_be_in_preorder() {
    let (a, b, ac) = ("(1, 1): Fsc", "(2, 1): Fsc", "(1, 1): Fsc\n(3, 1): Fsc");
    let depths = |log: String| {
        let mut depths = Vec::new();
        stream(Input::from_reader(log.as_bytes()), |visit| {
            depths.push(visit.depth);
            Ok(())
        })
        .unwrap();
        depths
    };
    assert_eq!(depths(log(&[(a, 5, 1), (b, 5, 1), (ac, 6, 5)])), [1, 1, 2]);
    assert_eq!(depths(log(&[(a, 5, 1), (b, 7, 1), (ac, 6, 5)])), [1, 2, 1]);
    let recurs = log(&[(a, 2, 1), (ac, 3, 2), (a, 4, 3), (b, 5, 2)]);
    assert!(
        rewritten(recurs)
            .unwrap_err()
            .to_string()
            .contains("recurs below itself")
    );
}

/// Computes the hash as docs/hash.md says, from the text alone, and compares that page's vectors.
#[test]
fn the_hash_is_as_specified() {
    let documented = include_str!("../../docs/hash.md");
    let mut vectors = 0;
    let blocks = [rewritten(TWO_WRITERS).unwrap(), rewritten(LB).unwrap()].concat();
    let examples = documented
        .split("```")
        .filter(|text| text.starts_with("\nExecutionGraph:"));
    for block in blocks
        .split("ExecutionGraph:\n")
        .skip(1)
        .chain(examples.inspect(|_| vectors += 1))
    {
        let mut terms: Vec<_> = block
            .lines()
            .filter(|line| line.starts_with('('))
            .map(String::from)
            .collect();
        for (location, writes) in block
            .lines()
            .filter_map(|line| line.strip_suffix(" ]")?.split_once(": [ "))
        {
            let writes: Vec<_> = writes.split_inclusive(')').map(str::trim).collect();
            terms.extend(
                writes
                    .windows(2)
                    .map(|pair| format!("{location}: {} {}", pair[0], pair[1])),
            );
        }
        let hash = terms
            .iter()
            .map(|term| xxh64(term.as_bytes(), 0))
            .fold(1, u64::wrapping_add)
            .max(1);
        assert!(block.contains(&format!("Hash: {hash}\n")), "{block}");
    }
    assert_eq!(vectors, 3);
}
