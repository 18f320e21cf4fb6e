//! The file format: what other tools see in it, and what becomes of damaged and foreign files.

use genmc_trace_tests::{edges, load, repository, run};
use prost::Message;
use proto::{Chunk, Compressor, FrameReader, Piece};
use std::process::Command;
use trace::{Cursor, End, Input, Kind, StepId, StepKind, Trace, Warning};

const VERSION_1: &str = "tests/fixtures/format-1/stack.gtrace";

const INDEXED: &str = "tests/fixtures/format-1/stack-indexed.gtrace";

fn read(bytes: &[u8]) -> Result<Trace, trace::Error> {
    Trace::read(Input::from_reader(bytes))
}

/// A trace of many chunks, each a restart, and where each frame starts.
fn chunked() -> (Trace, Vec<u8>, Vec<usize>) {
    let (trace, mut bytes, mut starts) = (
        load(&repository().join("examples/traces/lb.gtrace")),
        Vec::new(),
        Vec::new(),
    );
    trace::file::save_restarting_every(4, &trace, &mut bytes).unwrap();
    let mut frames = FrameReader::new(bytes.as_slice()).unwrap();
    while let Piece::Frame { offset, .. } = frames.next_piece().unwrap() {
        starts.push(offset as usize);
    }
    (trace, bytes, starts)
}

fn file_of(frames: &[&[u8]]) -> Vec<u8> {
    let (mut bytes, mut compressor) = (
        proto::preamble().as_ref().to_vec(),
        Compressor::new().unwrap(),
    );
    frames
        .iter()
        .for_each(|frame| compressor.write(&mut bytes, &[frame]).unwrap());
    bytes
}

fn file_with(chunk: Chunk) -> Vec<u8> {
    file_of(&[&proto::Trace {
        chunks: vec![chunk],
        end: Some(Default::default()),
        ..Default::default()
    }
    .encode_to_vec()])
}

/// One step that puts these events.
fn step_of(events: Vec<proto::Event>) -> Chunk {
    let changes = (0..events.len() as u64).map(|event| event << 2).collect();
    let deltas = vec![proto::Delta {
        changes,
        ..Default::default()
    }];
    Chunk {
        steps: vec![0],
        names: vec!["x".into()],
        events,
        deltas,
        ..Chunk::default()
    }
}

fn access(index: u32, kind: Kind, link: u64) -> proto::Event {
    proto::Event {
        position: index << 12,
        kind: kind as u32,
        link,
        location: 1,
        ..Default::default()
    }
}

fn link_to(index: u64) -> u64 {
    (index << 12) + 2
}

#[test]
fn a_trace_of_format_1_opens_whole() {
    for (file, workers) in [
        (VERSION_1, 1),
        ("tests/fixtures/format-1/stack-parallel.gtrace", 2),
        (INDEXED, 2),
    ] {
        let trace = load(&repository().join(file));
        let tally = trace.tree.total();
        assert_eq!(
            (tally.complete, tally.blocked, trace.run.header.workers),
            (10, 6, workers)
        );
        assert!(
            trace.run.is_finished()
                && trace.warnings.is_empty()
                && trace::check(&trace, 1).is_empty()
        );
        assert_eq!(trace.tree.reports()[0].1.kind, "Unfreed memory");
        assert!(
            trace
                .run
                .source_text("examples/stack.c")
                .unwrap()
                .contains("static void push")
        );
        assert!(trace.tree.tables().find_name("node#2.next").is_some());
    }
}

#[test]
fn an_index_of_format_1_is_used() {
    let path = repository().join(INDEXED);
    let input = Input::open(&path, &Default::default()).unwrap();
    let store = trace::Store::open(input, &Default::default()).unwrap();
    assert!(!store.was_scanned());
    assert_eq!(
        edges(&store.load_all().unwrap().tree),
        edges(&load(&path).tree)
    );
}

#[test]
fn zstd_and_protoc_decode_a_trace() {
    let pipeline =
        format!("zstd -dc {VERSION_1} | protoc --decode=genmc_trace.Trace proto/trace.proto");
    let decoded = run(Command::new("sh")
        .current_dir(repository())
        .args(["-c", &pipeline]))
    .succeeded()
    .stdout;
    assert!(
        decoded.contains("model: \"RC11\"") && decoded.contains("STOP_REASON_FINISHED"),
        "{decoded}"
    );
    assert_eq!(
        decoded.matches("  steps: ").count() + 1,
        load(&repository().join(VERSION_1)).tree.step_count()
    );
}

#[test]
fn a_trace_cut_at_any_byte_keeps_its_whole_chunks() {
    let (_, bytes, starts) = chunked();
    for length in 1..bytes.len() {
        let trace = read(&bytes[..length]).unwrap();
        assert!(
            matches!(trace.warnings[..], [Warning::Cut { .. }]),
            "{length}: {:?}",
            trace.warnings
        );
        // The header and the source come first. The first chunk has three steps, and the others four.
        let chunks = starts
            .iter()
            .filter(|&&start| start <= length)
            .count()
            .saturating_sub(3);
        let whole = read(&bytes).unwrap().tree.step_count();
        assert_eq!(
            trace.tree.step_count(),
            (4 * chunks).clamp(1, whole),
            "{length}"
        );
    }
}

#[test]
fn any_flipped_byte_is_reported_with_its_place() {
    let (original, bytes, starts) = chunked();
    let index = starts[starts.len() - 2]..starts[starts.len() - 1];
    let true_edges: Vec<_> = edges(&original.tree)
        .into_iter()
        .map(|edge| (edge.0, edge.1))
        .collect();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        let trace = read(&damaged).unwrap();
        if index.contains(&at) {
            let place = format!(
                "index is damaged between offset {} and offset {}",
                index.start, index.end
            );
            assert!(
                matches!(&trace.warnings[..], [Warning::Note(note)] if note.contains(&place)),
                "{at}: {:?}",
                trace.warnings
            );
            assert_eq!(edges(&trace.tree), edges(&original.tree));
            continue;
        }
        assert!(
            matches!(&trace.warnings[..], [Warning::Damage(range)] if range.contains(&(at as u64))),
            "{at}: {:?}",
            trace.warnings
        );
        assert!(
            edges(&trace.tree)
                .iter()
                .all(|edge| true_edges.contains(&(edge.0, edge.1))),
            "{at}"
        );
    }
}

#[test]
fn decoding_can_begin_at_a_restart() {
    let (original, bytes, starts) = chunked();
    // The index and the end record follow it.
    let last_chunk = starts[starts.len() - 3];
    let trace = read(&[&bytes[..starts[2]], &bytes[last_chunk..]].concat()).unwrap();
    assert!(matches!(trace.warnings[..], [Warning::MissingChunk { .. }]));
    let last_leaf = |trace: &Trace| {
        let (step, mut cursor) = (trace.tree.steps().next_back().unwrap(), Cursor::default());
        (
            cursor.seek(&trace.tree, step).hash_of_all_events(),
            cursor.depth(),
            trace.tree.end(step),
        )
    };
    assert_eq!(last_leaf(&trace), last_leaf(&original));
    assert_eq!(last_leaf(&trace).2, Some(End::Complete));
}

#[test]
fn unknown_kinds_keep_their_printed_names() {
    let mut chunk = step_of(vec![
        proto::Event {
            kind: 900,
            spelling: 2,
            role: 1,
            ordering: 2,
            ..access(1, Kind::Other, 1)
        },
        proto::Event {
            position: 2 << 12,
            kind: 901,
            spelling: 3,
            ..Default::default()
        },
    ]);
    chunk
        .names
        .extend(["WCR", "OUTPUT", "weak CAS failure"].map(String::from));
    (chunk.deltas[0].kind, chunk.deltas[0].kind_name) = (77, 4);
    let mut saved = Vec::new();
    trace::file::save(&read(&file_with(chunk)).unwrap(), &mut saved).unwrap();
    let tree = read(&saved).unwrap().tree;
    let (tables, delta) = (tree.tables(), tree.delta(StepId(1)));
    assert_eq!(
        delta.puts().map(|id| tables.label(id)).collect::<Vec<_>>(),
        ["WCRacq (x, 0) [INIT]", "OUTPUT"]
    );
    assert_eq!(
        (delta.kind, tables.name(delta.kind_name)),
        (StepKind::OtherRevisit, "weak CAS failure")
    );
}

#[test]
fn a_newer_major_version_is_refused_by_name() {
    let mut preamble = proto::preamble().as_ref().to_vec();
    preamble[12] = 2;
    let checksum = xxhash_rust::xxh64::xxh64(&preamble[..16], 0);
    preamble[16..].copy_from_slice(&checksum.to_le_bytes());
    assert!(
        read(&preamble)
            .unwrap_err()
            .to_string()
            .contains("format version 2.0")
    );
}

#[test]
fn well_framed_nonsense_is_refused_with_its_offset() {
    let far = |thread: u32| proto::Event {
        position: 900_000 << 12 | thread,
        ..Default::default()
    };
    let anchor = |base_step| proto::Anchor {
        next_step: 1,
        base_step,
        ..Default::default()
    };
    let cases = [
        (
            Chunk {
                steps: vec![8],
                ..Chunk::default()
            },
            "delta 4 is not defined",
        ),
        (
            Chunk {
                steps: vec![1],
                backtracks: vec![3],
                ..step_of(vec![])
            },
            "step 1 has no parent",
        ),
        (
            Chunk {
                ends: vec![9 << 8 | 1],
                ..step_of(vec![])
            },
            "step 9 is not defined",
        ),
        (
            Chunk {
                checks: vec![proto::Check { step: 1, hash: 5 }],
                ..step_of(vec![])
            },
            "stated hash",
        ),
        (
            Chunk {
                restart: true,
                ..step_of(vec![])
            },
            "lacks its anchor",
        ),
        (
            Chunk {
                worker: 1 << 20,
                ..Chunk::default()
            },
            "past the limit",
        ),
        (step_of(vec![far(1), far(2)]), "past the limit"),
    ];
    for (chunk, words) in cases {
        let message = read(&file_with(chunk)).unwrap_err().to_string();
        assert!(
            message.contains(words) && message.contains("offset 24"),
            "{message}"
        );
    }
    let own_parent = file_with(Chunk {
        anchors: vec![anchor(1)],
        ..step_of(vec![])
    });
    assert!(
        read(&own_parent)
            .unwrap_err()
            .to_string()
            .contains("own ancestors")
    );
}

#[test]
fn a_frame_past_the_limit_is_refused_before_it_is_unpacked() {
    let mut bytes = proto::preamble().as_ref().to_vec();
    proto::write_uncompressed(&mut bytes, &[&vec![0; proto::MAX_FRAME_BYTES + 1]]).unwrap();
    bytes.truncate(100);
    assert!(
        read(&bytes)
            .unwrap_err()
            .to_string()
            .contains("past the limit")
    );
}

#[test]
fn long_threads_that_never_meet_in_one_graph_still_count_towards_the_limit() {
    let block = |thread| {
        format!("ExecutionGraph:\n({thread}, 900000): Fsc\nHash: {thread}\nParentHash: 0\n")
    };
    let message = read((1..4000).map(block).collect::<String>().as_bytes())
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("line 5: event (2, 900000) is past the limit"),
        "{message}"
    );
}

#[test]
fn check_finds_graphs_that_are_not_well_formed() {
    let write = |index, link| access(index, Kind::Write, link);
    let cases = [
        (vec![access(1, Kind::Read, link_to(5))], "no write to x"),
        (vec![access(1, Kind::Read, 0)], "reads from nothing"),
        (
            vec![write(1, 1), write(2, 1)],
            "two writes come right after INIT",
        ),
        (vec![write(1, link_to(2)), write(2, link_to(1))], "cycle"),
        (
            vec![
                write(1, 1),
                proto::Event {
                    value: Some(proto::event::Value::Unsigned(3)),
                    ..access(2, Kind::Read, link_to(1))
                },
            ],
            "another value",
        ),
    ];
    for (events, words) in cases {
        let trace = read(&file_with(Chunk {
            ends: vec![1 << 8 | 1],
            ..step_of(events)
        }))
        .unwrap();
        let faults = trace::check(&trace, 5);
        assert!(
            faults.len() == 1 && faults[0].reason.contains(words),
            "{words}: {faults:?}"
        );
    }
}
