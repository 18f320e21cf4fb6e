//! Calls the recorder's hooks as a journal's entries say.

use super::ffi::Op;
use crate::packed_event::TAG_SHIFT;
use crate::{PackedEvent, Recorder};
use std::collections::VecDeque;
use trace::file::wire::{unpack_link, unpack_pos};
use trace::{End, Leaf, Report, StepKind};

pub struct Reader {
    pub recorder: Recorder,
    /// Those whose entries have not been read yet, each with the id of its source.
    pub reports: VecDeque<(Report, u32)>,
    /// The host is between a revisit's first entry and its last.
    is_revisiting: bool,
}

#[inline(always)]
fn op_of(word: u64) -> Op {
    let repr = (word >> TAG_SHIFT) as u8;
    Op { repr }
}

impl Reader {
    pub fn new(recorder: Recorder) -> Self {
        Self {
            recorder,
            reports: VecDeque::new(),
            is_revisiting: false,
        }
    }

    /// Takes whole entries, and panics on any that the C++ header would not write.
    pub fn read(&mut self, mut words: &[u64]) {
        let recorder = &mut self.recorder;
        while let Some(&first) = words.split_off_first() {
            let (op, operand) = (op_of(first), first % (1 << TAG_SHIFT));
            let (low, high) = (operand as u32, (operand >> 32) as u8);
            let mut take = |count| words.split_off(..count).expect("a whole entry");
            match op {
                Op::Place => recorder.place(PackedEvent(operand)),
                // An access's link most often comes next, and one edit is cheaper than two.
                Op::Extend => {
                    let link = words
                        .first()
                        .filter(|&&next| op_of(next) == Op::Place && next as u32 == low);
                    words = &words[usize::from(link.is_some())..];
                    recorder.extend_by(PackedEvent(*link.unwrap_or(&operand)));
                }
                Op::Queue => recorder.queue_revisit(operand),
                Op::End => recorder.end(Leaf {
                    halted: high != 0,
                    ..End::from_repr(low as u8).expect("an end").into()
                }),
                Op::Revisit => {
                    let (kind, rest) =
                        (StepKind::from_repr(high).expect("a kind of step"), take(2));
                    let cause = unpack_link(rest[1]).expect("a cause");
                    recorder.take_revisit_from_parent(rest[0], kind, unpack_pos(low), cause);
                    self.is_revisiting = true;
                }
                Op::Tails => recorder.end_threads_in(bytemuck::cast_slice(take(low as usize))),
                Op::RevisitDone => self.is_revisiting = false,
                Op::NameRevisit => recorder.name_revisit(low),
                Op::Report => {
                    let (report, source) = self.reports.pop_front().expect("a report");
                    recorder.report_at(report, source);
                }
                Op::Sampled => recorder.mark_as_sampled(),
                Op::Cut => recorder.cut(unpack_pos(low)),
                Op::Remove => recorder.remove(unpack_pos(low)),
                _ => panic!("the journal has an entry of no known kind"),
            }
        }
        recorder.publish();
    }

    /// When the run ends: keeps the open step if it is whole.
    pub fn finish(&mut self) {
        self.recorder.drop_unfinished_step(self.is_revisiting);
        self.recorder.close_step();
        self.recorder.publish();
    }
}
