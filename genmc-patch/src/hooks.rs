//! Our lines, and where they go. docs/internals/porting.md says what each is for.

pub enum Place {
    Top,
    Bottom,
    /// At the start of this function's body.
    In(&'static str),
    /// After this one-line member function, in its class.
    After(&'static str),
    /// After the first data member of this name.
    AfterMember(&'static str),
    /// In the first function, just before it first calls the second.
    BeforeCall(&'static str, &'static str),
}

pub struct Hook {
    pub place: Place,
    pub lines: &'static [&'static str],
}

const fn hook(place: Place, lines: &'static [&'static str]) -> Hook {
    Hook { place, lines }
}

const INCLUDE: Hook = hook(Place::Top, &["#include \"genmc-trace/hooks.hpp\""]);

const GRAPH_RESTRICTED: &[&str] = &[
    "if (genmc_trace::active) genmc_trace::graphRestricted({&getExec().getGraph(), &getExec().getWorkqueue()});",
];

#[rustfmt::skip]
pub const HOOKS: &[(&str, &[Hook])] = &[
    ("src/CMakeLists.txt", &[hook(Place::Bottom, &["add_subdirectory(genmc-trace)"])]),
    ("src/Config/Config.cpp", &[
        INCLUDE,
        hook(Place::In("parseConfig"), &["genmc_trace::addOptions(clGeneral, argc, argv);"]),
    ]),
    ("src/ExecutionGraph/EventLabel.hpp", &[
        // These members go where the labels have padding, so that no label grows: 16 bytes more
        // would slow GenMC down by 1%.
        hook(Place::AfterMember("kind"), &["public: uint32_t traceShape = 1; private:"]),
        hook(Place::AfterMember("ordering"), &["public: uint32_t traceLink = 0; private:"]),
        hook(Place::AfterMember("revisitable"), &["public: bool traceIsReusable = false; uint32_t traceSite = 0; private:"]),
    ]),
    ("src/ExecutionGraph/EventLabel.cpp", &[
        INCLUDE,
        hook(Place::In("ReadLabel::setRf"), &["if (genmc_trace::active) genmc_trace::linkComing(*this, rfLab);"]),
        hook(Place::In("WriteLabel::addCo"), &["if (genmc_trace::active) genmc_trace::linkComing(*this, predLab);"]),
    ]),
    ("src/ExecutionGraph/ExecutionGraph.cpp", &[
        INCLUDE,
        hook(Place::In("ExecutionGraph::removeLast"), &["if (genmc_trace::active) genmc_trace::lastLabelGoing(thread);"]),
    ]),
    ("src/ExecutionGraph/GraphUtils.cpp", &[
        INCLUDE,
        hook(Place::In("blockThread"), &["if (genmc_trace::active) genmc_trace::blockComing(*bLab);"]),
    ]),
    ("src/Runtime/Interpreter.h", &[
        hook(Place::After("ExecutionContext"), &["uint32_t traceCaller = 0;"]),
    ]),
    ("src/Support/ThreadPool.cpp", &[
        INCLUDE,
        hook(Place::In("ThreadPool::submit"), &["if (genmc_trace::active) genmc_trace::taskGiven(t->getGraph());"]),
    ]),
    ("src/Verification/GenMCDriver.cpp", &[
        INCLUDE,
        hook(Place::In("GenMCDriver::handleExecutionStart"), &["if (genmc_trace::active) genmc_trace::executionStarted();"]),
        hook(Place::In("GenMCDriver::handleExecutionEnd"), &[
            "genmc_trace::OnReturn traceEnd([this, blocked = result.exploredBlocked, halting = isHalting()] {",
            "\tgenmc_trace::executionEnded(isMoot(), result.exploredBlocked != blocked, halting); });",
        ]),
        hook(Place::In("GenMCDriver::addLabelToGraph"), &["if (genmc_trace::active) genmc_trace::labelComing(*lab);"]),
        hook(Place::In("GenMCDriver::handleThreadJoin"), &["if (genmc_trace::active) genmc_trace::joinComing(*lab);"]),
        hook(Place::In("GenMCDriver::reportError"), &[
            "if (genmc_trace::active && !isHalting() && !inReplay())",
            "\tgenmc_trace::errorFound(details.type, details.shouldHalt, details.msg, details.pos.thread, details.pos.index, details.racyLab);",
            "else if (genmc_trace::active && details.shouldHalt && !inReplay()) genmc_trace::errorFoundWhileHalting();",
        ]),
        hook(Place::In("GenMCDriver::restrictAndRevisit"), &[
            "if (genmc_trace::active) genmc_trace::revisitTaken(*item);",
            "genmc_trace::OnReturn traceRevisit(genmc_trace::revisitApplied);",
        ]),
        hook(Place::In("GenMCDriver::forwardRevisit"), GRAPH_RESTRICTED),
        hook(Place::BeforeCall("GenMCDriver::backwardRevisit", "revisitRead"), GRAPH_RESTRICTED),
    ]),
    ("src/Verification/WorkList.hpp", &[
        hook(Place::After("add"), &["auto itemsForTrace() const -> const std::vector<ItemT> & { return wlist_; }"]),
    ]),
    ("src/main.cpp", &[
        INCLUDE,
        hook(Place::In("transformInput"), &["genmc_trace::programCompiled(module);"]),
        hook(Place::In("run"), &[
            "genmc_trace::Task traceTask(*EE, {&driver->getExec().getGraph(), &driver->getExec().getWorkqueue()});",
            "genmc_trace::OnReturn traceDone([&] { genmc_trace::revisitsDone(driver->isHalting()); });",
        ]),
        hook(Place::In("estimate"), &["genmc_trace::Phase tracePhase(*conf, *mod, true);"]),
        hook(Place::In("verify"), &["genmc_trace::Phase tracePhase(*conf, *mod, false);"]),
    ]),
];
