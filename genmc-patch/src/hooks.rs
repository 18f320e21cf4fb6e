//! Our lines, and the kinds of place that they go. docs/internals/porting.md says what each is for.

pub enum Place {
    Top,
    Bottom,
    /// At the start of this function's body.
    In(&'static str),
    /// After this one-line member function, in its class.
    After(&'static str),
    /// After the first data member of this name.
    AfterMember(&'static str),
    /// Just before the first function first calls the second. Of overloads, only one may call it.
    BeforeCall(&'static str, &'static str),
}

pub struct Hook {
    pub place: Place,
    pub lines: &'static [&'static str],
}

pub const fn hook(place: Place, lines: &'static [&'static str]) -> Hook {
    Hook { place, lines }
}

// The hooks that are the same in every release.

pub const INCLUDE_OBSERVER: Hook = hook(Place::Top, &["#include \"genmc-trace/observer.hpp\""]);
pub const INCLUDE_HOOKS: Hook = hook(Place::Top, &["#include \"genmc-trace/hooks.hpp\""]);

#[rustfmt::skip]
mod shared {
    use super::{Hook, Place, hook};

    pub const OPTIONS: Hook = hook(Place::In("parseConfig"), &["genmc_trace::addOptions(clGeneral, argc, argv);"]);
    pub const COMPILED: Hook = hook(Place::In("transformInput"), &["genmc_trace::programCompiled(module);"]);
    pub const TASK: Hook = hook(Place::In("run"), &[
        "genmc_trace::Task traceTask(*EE, {&driver->getExec().getGraph(), &driver->getExec().getWorkqueue()});",
        "genmc_trace::OnReturn traceDone([&] { genmc_trace::observer->revisitsDone(driver->isHalting()); });",
    ]);

    // Each member fills a gap of padding. Labels that are 16 bytes larger slow GenMC down by 1%.
    pub const LABEL_MEMBERS: &[Hook] = &[
        hook(Place::AfterMember("kind"), &["public: uint32_t traceShape = 1; private:"]),
        hook(Place::AfterMember("ordering"), &["public: uint32_t traceLink = 0; private:"]),
        hook(Place::AfterMember("revisitable"), &["public: bool traceIsReusable = false; uint32_t traceSite = 0; private:"]),
    ];
    pub const FRAME_MEMBER: Hook = hook(Place::After("ExecutionContext"), &["uint32_t traceCaller = 0;"]);
    pub const QUEUE_ITEMS: Hook = hook(Place::After("add"), &["auto itemsForTrace() const -> const std::vector<ItemT> & { return wlist_; }"]);

    pub const ADD_CO: Hook = hook(Place::In("WriteLabel::addCo"), &["if (genmc_trace::observer) genmc_trace::observer->linkChosen(*this, predLab);"]);
    pub const REMOVE_LAST: Hook = hook(Place::In("ExecutionGraph::removeLast"), &["if (genmc_trace::observer) genmc_trace::observer->lastLabelGoing(thread);"]);
    pub const BLOCK: Hook = hook(Place::In("blockThread"), &["if (genmc_trace::observer) genmc_trace::observer->blockComing(*bLab);"]);
    pub const ADD_LABEL: Hook = hook(Place::In("GenMCDriver::addLabelToGraph"), &["if (genmc_trace::observer) genmc_trace::observer->labelComing(*lab);"]);
    pub const JOIN_COMING: &[&str] = &["if (genmc_trace::observer) genmc_trace::observer->joinComing(*lab);"];

    pub const EXECUTION_START: Hook = hook(Place::In("GenMCDriver::handleExecutionStart"), &[
        "if (genmc_trace::observer) genmc_trace::observer->executionStarted({&getExec().getGraph(), &getExec().getWorkqueue()});",
    ]);
    pub const EXECUTION_END: Hook = hook(Place::In("GenMCDriver::handleExecutionEnd"), &[
        "genmc_trace::OnReturn traceEnd([this, complete = result.explored, blocked = result.exploredBlocked, halting = isHalting()] {",
        "\tgenmc_trace::observer->executionEnded(result.explored != complete, result.exploredBlocked != blocked, halting); });",
    ]);

    pub const REVISIT: Hook = hook(Place::In("GenMCDriver::restrictAndRevisit"), &[
        "if (genmc_trace::observer) genmc_trace::observer->revisitTaken(*item);",
        "genmc_trace::OnReturn traceRevisit([] { genmc_trace::observer->revisitApplied(); });",
    ]);
    const GRAPH_RESTRICTED: &[&str] = &[
        "if (genmc_trace::observer) genmc_trace::observer->graphRestricted({&getExec().getGraph(), &getExec().getWorkqueue()});",
    ];
    pub const FORWARD: Hook = hook(Place::In("GenMCDriver::forwardRevisit"), GRAPH_RESTRICTED);
    pub const BACKWARD: Hook = hook(Place::BeforeCall("GenMCDriver::backwardRevisit", "revisitRead"), GRAPH_RESTRICTED);
}

pub use shared::*;
