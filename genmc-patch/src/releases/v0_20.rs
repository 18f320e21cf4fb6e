//! The hooks of v0.20.

use crate::hooks::*;

#[rustfmt::skip]
pub const HOOKS: &[(&str, &[Hook])] = &[
    ("genmc/genmc/Execution/EventLabel.hpp", LABEL_MEMBERS),
    ("genmc/genmc/Execution/EventLabel.cpp", &[
        INCLUDE_OBSERVER,
        // On return, as this also gives a compare-exchange its order for success or for failure.
        hook(Place::In("ReadLabel::setRf"), &["genmc_trace::OnReturn traceRf([&] { genmc_trace::observer->linkChosen(*this, rfLab); });"]),
        ADD_CO,
    ]),
    ("genmc/genmc/Execution/ExecutionGraph.cpp", &[INCLUDE_OBSERVER, REMOVE_LAST]),
    ("genmc/genmc/Execution/GraphUtils.cpp", &[INCLUDE_OBSERVER, BLOCK]),
    ("genmc/genmc/Support/ThreadPool.cpp", &[
        INCLUDE_OBSERVER,
        hook(Place::In("ThreadPool::submit"), &["if (genmc_trace::observer) genmc_trace::observer->taskGiven(task->getGraph());"]),
    ]),
    ("genmc/genmc/Verification/GenMCDriver.cpp", &[
        INCLUDE_OBSERVER, EXECUTION_START, EXECUTION_END, ADD_LABEL, REVISIT, FORWARD, BACKWARD,
        // These five bypass `addLabelToGraph`. The first two must come before the label is cached.
        hook(Place::BeforeCall("GenMCDriver::handleNALoad", "inVerificationMode"), &["if (genmc_trace::observer) genmc_trace::observer->labelComing(*readProbeLab_);"]),
        hook(Place::BeforeCall("GenMCDriver::handleNAStore", "inVerificationMode"), &["if (genmc_trace::observer) genmc_trace::observer->labelComing(*writeProbeLab_);"]),
        hook(Place::BeforeCall("GenMCDriver::handleMalloc", "addScoped"), &["if (genmc_trace::observer) genmc_trace::observer->labelComing(*mallocProbeLab_);"]),
        hook(Place::BeforeCall("GenMCDriver::handleFree", "addScoped"), &["if (genmc_trace::observer) genmc_trace::observer->labelComing(*freeProbeLab_);"]),
        hook(Place::BeforeCall("GenMCDriver::handleRetire", "addScoped"), &["if (genmc_trace::observer) genmc_trace::observer->labelComing(*retireProbeLab_);"]),
        hook(Place::BeforeCall("GenMCDriver::addLabelsToGraph", "isExecutionDrivenByGraph"), &["if (genmc_trace::observer) genmc_trace::observer->cachedLabelComing(*vlab);"]),
        hook(Place::BeforeCall("GenMCDriver::handleThreadJoin", "getChildId"), JOIN_COMING),
        hook(Place::BeforeCall("GenMCDriver::maybeCutGraph", "cutToView"), &["if (genmc_trace::observer) genmc_trace::observer->pruningComing();"]),
        hook(Place::In("GenMCDriver::reportError"), &[
            "if (genmc_trace::observer && !getScheduler().inErrorReplay() && !isHalting())",
            "\tgenmc_trace::observer->errorFound({static_cast<int>(details.type), details.shouldHalt, details.msg, details.pos ? details.pos->thread : -1, details.pos ? details.pos->index : -1, details.racyLab});",
            "else if (genmc_trace::observer && isHalting() && details.shouldHalt) genmc_trace::observer->errorIgnored();",
        ]),
    ]),
    ("genmc/genmc/Verification/WorkList.hpp", &[QUEUE_ITEMS]),
    ("lli/CMakeLists.txt", &[hook(Place::Bottom, &["add_subdirectory(../genmc/genmc-trace genmc-trace)"])]),
    ("lli/Runtime/Interpreter.h", &[FRAME_MEMBER]),
    ("lli/main.cpp", &[
        INCLUDE_HOOKS, OPTIONS, COMPILED, TASK,
        hook(Place::In("estimate"), &[
            "genmc_trace::Phase tracePhase(conf->mode == ExplorationMode::estimate ? genmc_trace::Mode::Sampling : genmc_trace::Mode::Estimation,",
            "\t*conf, *mod, {lliConfig.inputFile, lliConfig.programEntryFun, lliConfig.threads, lliConfig.unroll});",
        ]),
        hook(Place::In("sample"), &["genmc_trace::Phase tracePhase(genmc_trace::Mode::Sampling, *conf, *mod, {lliConfig.inputFile, lliConfig.programEntryFun, 1, lliConfig.unroll});"]),
        hook(Place::In("verify"), &["genmc_trace::Phase tracePhase(genmc_trace::Mode::Verification, *conf, *mod, {lliConfig.inputFile, lliConfig.programEntryFun, lliConfig.threads, lliConfig.unroll});"]),
    ]),
];
