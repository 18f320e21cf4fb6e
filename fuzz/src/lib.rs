//! What must hold for any input at all.

use trace::text::TextWriter;
use trace::{Cursor, Input, Trace};

/// Larger trees only make the fuzzer slow.
const MAX_STEPS: usize = 2000;

/// Reading gives an error or a trace; a trace can be checked, written as text, saved and read again.
pub fn read_anything(bytes: &[u8]) {
    let Ok(trace) = Trace::read(Input::from_reader(bytes)) else {
        return;
    };
    if trace.tree.step_count() > MAX_STEPS {
        return;
    }
    trace::check(&trace, 5);
    let mut writer = TextWriter::new(std::io::sink(), true);
    let _may_not_fit_the_format =
        trace::stream(Input::from_reader(bytes), |visit| writer.step(visit));
    let mut saved = Vec::new();
    trace::file::save_restarting_every(7, &trace, &mut saved).expect("a trace can be saved");
    let again =
        Trace::read(Input::from_reader(saved.as_slice())).expect("a saved trace can be read");
    assert_eq!(outline(&again), outline(&trace));
}

/// Frames `message` soundly, as the fuzzer would never guess a checksum.
pub fn read_records(message: &[u8]) {
    let mut file = proto::preamble().as_ref().to_vec();
    proto::write_uncompressed(&mut file, &[message]).expect("memory takes any write");
    read_anything(&file);
}

fn outline(Trace { tree, .. }: &Trace) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let mut cursor = Cursor::default();
    tree.steps()
        .map(|step| {
            (
                tree.parent(step),
                tree.leaf(step),
                cursor.seek(tree, step).hash_of_all_events(),
            )
        })
        .collect()
}
