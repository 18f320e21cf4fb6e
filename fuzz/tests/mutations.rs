//! A short, seeded run of the fuzz targets, whose assertions are the test.

use genmc_trace_fuzz::{read_anything, read_records};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use prost::Message;
use proto::{FrameReader, Piece};

const TRACE: &[u8] = include_bytes!("../../tests/fixtures/format-1/stack-parallel.gtrace");
const LOG: &[u8] = include_bytes!("../../tests/fixtures/two-writers.log");
const ISP_LOG: &[u8] = include_bytes!("../../tests/programs/mpi/teams.log");

fn chunks() -> Vec<u8> {
    let (mut frames, mut chunks) = (FrameReader::new(TRACE).unwrap(), Vec::new());
    while let Piece::Frame { content, .. } = frames.next_piece().unwrap() {
        chunks.extend(content.chunks);
    }
    proto::Trace {
        chunks,
        ..Default::default()
    }
    .encode_to_vec()
}

fn mutated(mut bytes: Vec<u8>, edits: &[(Index, u8)]) -> Vec<u8> {
    edits
        .iter()
        .for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
    bytes
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn altered_records_are_read_or_refused(edits in prop::collection::vec((any::<Index>(), 0..40_u8), 1..4)) {
        read_records(&mutated(chunks(), &edits));
    }

    #[test]
    fn altered_text_is_read_or_refused(edits in prop::collection::vec((any::<Index>(), prop::sample::select(&b"0129(), []:\nRW"[..])), 1..4)) {
        read_anything(&mutated(LOG.to_vec(), &edits));
    }

    #[test]
    fn an_altered_log_of_isp_is_read_or_refused(edits in prop::collection::vec((any::<Index>(), prop::sample::select(&b"01239- \n"[..])), 1..4)) {
        read_anything(&mutated(ISP_LOG.to_vec(), &edits));
    }
}
