//! The hooks of v0.12 and v0.13.

use crate::hooks::*;

#[rustfmt::skip]
pub const HOOKS: &[(&str, &[Hook])] = &[
    ("src/CMakeLists.txt", &[hook(Place::Bottom, &["add_subdirectory(genmc-trace)"])]),
    ("src/Config/Config.cpp", &[INCLUDE_HOOKS, OPTIONS]),
    ("src/ExecutionGraph/EventLabel.hpp", LABEL_MEMBERS),
    ("src/ExecutionGraph/EventLabel.cpp", &[
        INCLUDE_OBSERVER,
        hook(Place::In("ReadLabel::setRf"), &["if (genmc_trace::observer) genmc_trace::observer->linkChosen(*this, rfLab);"]),
        ADD_CO,
    ]),
    ("src/ExecutionGraph/ExecutionGraph.cpp", &[INCLUDE_OBSERVER, REMOVE_LAST]),
    ("src/ExecutionGraph/GraphUtils.cpp", &[INCLUDE_OBSERVER, BLOCK]),
    ("src/Runtime/Interpreter.h", &[FRAME_MEMBER]),
    ("src/Support/ThreadPool.cpp", &[
        INCLUDE_OBSERVER,
        hook(Place::In("ThreadPool::submit"), &["if (genmc_trace::observer) genmc_trace::observer->taskGiven(t->getGraph());"]),
    ]),
    ("src/Verification/GenMCDriver.cpp", &[
        INCLUDE_OBSERVER, EXECUTION_START, EXECUTION_END, ADD_LABEL, REVISIT, FORWARD, BACKWARD,
        hook(Place::In("GenMCDriver::handleThreadJoin"), JOIN_COMING),
        hook(Place::In("GenMCDriver::reportError"), &[
            "if (genmc_trace::observer && !inReplay() && !isHalting())",
            "\tgenmc_trace::observer->errorFound({static_cast<int>(details.type), details.shouldHalt, details.msg, details.pos.thread, details.pos.index, details.racyLab});",
            "else if (genmc_trace::observer && !inReplay() && details.shouldHalt) genmc_trace::observer->errorIgnored();",
        ]),
    ]),
    ("src/Verification/WorkList.hpp", &[QUEUE_ITEMS]),
    ("src/main.cpp", &[
        INCLUDE_HOOKS, COMPILED, TASK,
        hook(Place::In("estimate"), &["genmc_trace::Phase tracePhase(genmc_trace::Mode::Estimation, *conf, *mod, {conf->inputFile, conf->programEntryFun, conf->threads, conf->unroll});"]),
        hook(Place::In("verify"), &["genmc_trace::Phase tracePhase(genmc_trace::Mode::Verification, *conf, *mod, {conf->inputFile, conf->programEntryFun, conf->threads, conf->unroll});"]),
    ]),
];
