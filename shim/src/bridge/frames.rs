//! Takes the frames of call stacks from a C++ host.

use super::ffi::{FrameInfo, FunctionFacts};
use super::shielded;
use crate::{FrameRecord, Session};
use cxx::CxxString;
use trace::{Facts, Ordering, SpinLoop};

pub fn frame_id(
    session: &Session,
    caller: u32,
    file: &CxxString,
    function: &CxxString,
    frame: &FrameInfo,
) -> u32 {
    let intern = || {
        let (file, function) = (file.to_string_lossy(), function.to_string_lossy());
        let mut record = FrameRecord::new(&file, frame.line, frame.column, &function);
        record.facts = facts(frame.facts);
        record.failure_ordering = Ordering::from_repr(frame.failure_ordering)
            .filter(|&ordering| ordering != Ordering::NotAtomic);
        record.spin_loop = SpinLoop::from_numbers(frame.spin_loop, frame.spin_depth);
        record.loop_carries_value = frame.loop_carries_value;
        session.frame(caller, record)
    };
    shielded(session, intern).unwrap_or(0)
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
