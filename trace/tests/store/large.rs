//! Step numbers past 32 bits. No test can write so many steps in time, so the index alone says
//! that billions precede a real block. Nothing is decoded but the blocks that are asked for.

use super::{open, with_index_changed};
use genmc_trace_model::{
    Change, Delta, End, Event, Exploration, Kind, Origin, Pos, Run, StepId, StepKind, StoreOptions,
    Trace, TreeBuilder,
};

#[test]
fn steps_have_numbers_of_64_bits() {
    let mut builder = TreeBuilder::default();
    let pos = Pos::new(1, 1);
    let changes = vec![Change::Put(
        builder.tables.intern_event(Event::new(pos, Kind::Fence)),
    )];
    let delta = builder.tables.intern_delta(&Delta {
        changes,
        ..Delta::new(StepKind::Extension, pos)
    });
    for _ in 0..3 {
        let leaf = builder.push(StepId::ROOT, delta).unwrap();
        builder.set_leaf(leaf, End::Complete);
    }
    let (trace, mut bytes) = (
        Trace::new(
            builder.finish().unwrap(),
            Run::from_origin(Origin::Recorded),
        ),
        Vec::new(),
    );
    genmc_trace_model::file::save(&trace, &mut bytes).unwrap();
    let before = 3 * u64::from(u32::MAX);
    let bytes = with_index_changed(&bytes, |index| {
        for _ in 0..3 {
            index.blocks.push(Default::default());
            let (block, steps) = (index.blocks.len() as u32, u32::MAX);
            let filler = proto::latest::IndexPiece {
                block,
                steps,
                complete: steps,
                ..index.pieces[1]
            };
            index.pieces.insert(1, filler);
        }
    });

    let store = open(&bytes, &StoreOptions::default());
    assert_eq!(
        (store.step_count(), store.summary().tally.complete),
        (before + 4, before + 3)
    );
    let tree = &store.load_paths(&[before + 2]).unwrap().tree;
    let numbers: Vec<_> = tree.steps().map(|step| tree.number(step)).collect();
    assert_eq!(numbers, [0, 1, before + 2, before + 3]);
    assert_eq!(tree.unloaded_parts()[0].tally.complete, before + 1);
    assert_eq!(
        tree.end(tree.step(before + 2).unwrap()),
        Some(End::Complete)
    );
    assert!(
        store
            .load_all()
            .unwrap_err()
            .to_string()
            .contains("past the limit")
    );
}
