//! Takes the frames of call stacks from a C++ host.

use super::ffi::{FrameInfo, FunctionFacts};
use crate::FrameRecord;
use trace::{Facts, Ordering, SpinLoop};

pub fn frame_record<'a>(file: &'a str, function: &'a str, info: FrameInfo) -> FrameRecord<'a> {
    let mut record = FrameRecord::new(file, info.line, info.column, function);
    record.facts = facts(info.facts);
    record.failure_ordering = Ordering::from_repr(info.failure_ordering)
        .filter(|&ordering| ordering != Ordering::NotAtomic);
    record.spin_loop = SpinLoop::from_numbers(info.spin_loop, info.spin_depth);
    record.loop_carries_value = info.loop_carries_value;
    record
}

fn facts(found: FunctionFacts) -> Facts {
    let all = [
        (found.in_system_header, Facts::IN_SYSTEM_HEADER),
        (found.only_fences, Facts::ONLY_FENCES),
        (found.only_calls_library, Facts::ONLY_CALLS_LIBRARY),
        (found.forwards_allocation, Facts::FORWARDS_ALLOCATION),
        (found.one_given_location, Facts::ONE_GIVEN_LOCATION),
        (found.picks_field, Facts::PICKS_FIELD),
        (found.several_accesses, Facts::SEVERAL_ACCESSES),
        (found.given_value, Facts::GIVEN_VALUE),
        (found.own_value, Facts::OWN_VALUE),
        (found.given_order, Facts::GIVEN_ORDER),
    ];
    let holding = all.into_iter().filter(|&(holds, _)| holds);
    holding.map(|(_, fact)| fact).collect()
}
