#include "worker.hpp"
#include "../options.hpp"
#include "restricted.hpp"

namespace genmc_trace {

static uint64_t tokenOf(const void *object) { return reinterpret_cast<uintptr_t>(object); }

Worker::Worker(const Session &session, const Program &program, llvm::Interpreter &interpreter, Mode mode,
	       uint32_t index, bool mayHaveHoles)
	: recorder_(session, mode == Mode::Estimation ? std::nullopt : std::optional(index)), mode_(mode),
	  mayHaveHoles_(mayHaveHoles), session_(session), tagger_(session, program, interpreter)
{
	if (mode == Mode::Sampling)
		recorder_.markSampled();
}

void Worker::beginTask(State state)
{
	state_ = state;
	activity_ = Activity::Exploring;
	queued_ = 0;
	lastAdded_ = Event::getInit();
	take_over(recorder_.journal(), tokenOf(state.graph));
}

void Worker::endTask()
{
	sendErrors();
	endIfRejected();
	close_step(recorder_.journal());
}

// Whatever GenMC queued since the last call is another way of adding the open step's event.
inline void Worker::sendQueued()
{
	const auto &queue = state_.queue->itemsForTrace();
	for (; queued_ < queue.size(); queued_++)
		if (mode_ != Mode::Sampling && !release::isReplay(*queue[queued_]))
			recorder_.queueRevisit(tokenOf(queue[queued_].get()));
}

[[gnu::noinline]] void Worker::sendErrors()
{
	for (const auto &error : std::exchange(errors_, {}))
		recorder_.reportAt(error.info, error.kind, error.message, error.source);
}

bool Worker::awaitsLink() const
{
	const auto *label = state_.graph->containsPos(lastAdded_) ? state_.graph->getEventLabel(lastAdded_) : nullptr;
	return label && is<MemAccessLabel>(*label) && label->traceLink == PackedEvent::unlinked;
}

// A revisit that GenMC rejects reaches no hook; the next revisit, or the task's end, shows it.
inline void Worker::endIfRejected()
{
	if (std::exchange(isUndecided_, false) && !isFailing_)
		recorder_.end(GT_END_INCONSISTENT, false);
}

// Each sample is a branch from the root, which the one before it queues as a revisit would be.
[[gnu::noinline]] void Worker::beginSample(const EventLabel &first)
{
	if (std::exchange(hasSampled_, true)) {
		recorder_.takeRevisit(tokenOf(this), GT_STEP_KIND_EXTENSION, posOf(first.getPos()), GT_LINK_KIND_NONE, {});
		recorder_.place(packed(first));
		recorder_.finishRevisit();
	} else {
		recorder_.extend(first.traceShape);
	}
	recorder_.queueRevisit(tokenOf(this));
	isAtRoot_ = false;
}

void Worker::labelComing(EventLabel &label)
{
	// A label that is not recorded now may go into the instruction cache, and be added again.
	if (!isExploring() && activity_ != Activity::Replaying) [[unlikely]]
		return;
	label.traceLink = PackedEvent::unlinked;
	if (!label.traceIsReusable)
		tagger_.tag(label, *state_.graph);
	if (!isExploring()) [[unlikely]]
		return;
	// An access can wake a spinning thread before its own rf or co is chosen. The woken thread's
	// label joins the access's step, so that no step ends with an unlinked access.
	if (is<FaiZNESpinEndLabel>(label) && awaitsLink()) [[unlikely]]
		return recorder_.place(packed(label));
	sendQueued();
	if (!errors_.empty()) [[unlikely]]
		sendErrors();
	lastAdded_ = label.getPos();
	if (isAtRoot_) [[unlikely]]
		return beginSample(label);
	recorder_.extend(label.traceShape);
	if (mayHaveHoles_) [[unlikely]]
		sendReadersOfHole(recorder_, *state_.graph, label);
}

// GenMC also links labels in graphs that it is preparing for a revisit. Those are not recorded
// now, but the label keeps its link for when they are.
void Worker::linkChosen(EventLabel &access, const EventLabel *write)
{
	if (release::orderingFollowsRf(access) && activity_ != Activity::Pruned)
		tagger_.tag(access, *access.getParent());
	access.traceLink = linkTo(write);
	if (isExploring() && access.getParent() == state_.graph)
		recorder_.place(packed(access));
}

void Worker::joinComing(EventLabel &join)
{
	if (!join.traceSite)
		join.traceSite = tagger_.currentStack(false).id;
	joinStack_ = join.traceSite;
}

void Worker::cachedLabelComing(const EventLabel &label) { tagger_.expect(label); }

// GenMC adds a block without `addLabelToGraph`, so it opens no step and joins the open one.
void Worker::blockComing(EventLabel &block)
{
	if (!isExploring() && activity_ != Activity::Replaying)
		return;
	const auto &last = *state_.graph->begin()[block.getThread()].back();
	bool replaces = last.getIndex() == block.getIndex();
	block.traceSite = is<JoinBlockLabel>(block) ? joinStack_
			  : replaces		    ? last.traceSite
						    : tagger_.stackOfBlockAfter(last);
	tagger_.tag(block, *state_.graph);
	if (isExploring()) {
		isReplacing_ = replaces;
		recorder_.place(packed(block));
	}
}

void Worker::lastLabelGoing(int thread)
{
	if (isExploring() && !std::exchange(isReplacing_, false))
		recorder_.cut(posOf(state_.graph->begin()[thread].back()->getPos()));
}

void Worker::pruningComing() { activity_ = Activity::Pruned; }

void Worker::revisitTaken(const Revisit &revisit)
{
	if (!errors_.empty()) [[unlikely]]
		sendErrors();
	endIfRejected();
	isFailing_ = false;
	lastAdded_ = revisit.getPos();
	activity_ = release::isReplay(revisit) ? Activity::Replaying : Activity::Restricting;
	if (activity_ == Activity::Replaying) [[unlikely]]
		return;
	// Random exploration only ever starts again from the empty graph.
	if (mode_ != Mode::Verification) [[unlikely]] {
		if (mode_ == Mode::Estimation)
			start_sample(recorder_.journal());
		return;
	}
	isUndecided_ = true;

	auto kind = GT_STEP_KIND_OTHER_REVISIT;
	const char *name = nullptr;
	std::optional<Event> cause;
	if (const auto *backward = as<BackwardRevisit>(revisit)) {
		kind = GT_STEP_KIND_BACKWARD;
		cause = backward->getRev();
	} else if (const auto *read = as<ReadForwardRevisit>(revisit)) {
		kind = GT_STEP_KIND_FORWARD_READ;
		cause = read->getRev();
	} else if (const auto *write = as<WriteForwardRevisit>(revisit)) {
		kind = GT_STEP_KIND_FORWARD_WRITE;
		cause = write->getPred();
	} else if (is<OptionalForwardRevisit>(revisit)) {
		// The recorder's own kind for this marks a blocked leaf as superseded.
		kind = release::optionalUncountsBlocked ? GT_STEP_KIND_OPTIONAL : kind;
		name = "optional revisit";
	} else if ((cause = release::spuriouslyFailsOn(revisit))) {
		name = "spurious failure";
	}
	recorder_.takeRevisit(tokenOf(&revisit), kind, posOf(revisit.getPos()),
			      cause ? linkKindOf(*cause) : GT_LINK_KIND_NONE, posOf(cause.value_or(Event::getInit())));
	if (kind == GT_STEP_KIND_OTHER_REVISIT) [[unlikely]]
		recorder_.nameRevisit(name_id(session_, name ? name : release::toString(revisit.getKind())));
}

void Worker::graphRestricted(State state)
{
	state_ = state;
	queued_ = state.queue->itemsForTrace().size();
	if (activity_ == Activity::Replaying) [[unlikely]]
		return;
	activity_ = Activity::Exploring;
	if (mode_ == Mode::Sampling) [[unlikely]]
		return;
	if (mayHaveHoles_) [[unlikely]]
		sendEverything(recorder_, *state.graph);
	else
		sendThreadEnds(recorder_, *state.graph);
}

void Worker::revisitApplied()
{
	if (activity_ == Activity::Replaying) [[unlikely]]
		return;
	sendQueued();
	recorder_.finishRevisit();
	// Once the recording has stopped, the hooks cost no more than without it.
	if (recorder_.hasStopped())
		observer = nullptr;
}

// With the run halting, GenMC may leave a revisit that it accepted unexplored.
void Worker::revisitsDone(bool isHalting)
{
	if (isHalting)
		isUndecided_ = false;
}

void Worker::taskGiven(const ExecutionGraph &graph)
{
	sendQueued();
	isUndecided_ = false;
	hand_over(recorder_.journal(), tokenOf(&graph));
}

void Worker::executionStarted(State state)
{
	isUndecided_ = false;
	tagger_.expectNothing();
	if (mode_ != Mode::Sampling || state.graph->getNumThreads() > 1 || state.graph->getThreadSize(0) > 1)
		return;
	// Random mode makes a new graph and queue for each execution, with no revisit.
	state_ = state;
	queued_ = state.queue->itemsForTrace().size();
	activity_ = Activity::Exploring;
	isAtRoot_ = true;
	isFailing_ = false;
}

void Worker::executionEnded(bool isComplete, bool isBlocked, bool isHalting)
{
	if (activity_ == Activity::Replaying) [[unlikely]]
		return;
	sendQueued();
	if (!errors_.empty()) [[unlikely]]
		sendErrors();
	if (activity_ == Activity::Pruned) [[unlikely]]
		return;
	auto end = isComplete ? GT_END_COMPLETE : isBlocked ? GT_END_BLOCKED : GT_END_MOOT;
	recorder_.end(end, isHalting || (isFailing_ && end == GT_END_MOOT));
	if (end != GT_END_MOOT && options().printHb)
		printHbViews(*state_.graph);
}

void Worker::errorFound(const Error &error)
{
	if (mode_ == Mode::Estimation && !error.halts)
		return;
	auto kind = static_cast<VerificationError>(error.kind);
	Report report{{}, release::toString(kind), error.message, 0};
	report.info.is_error = error.halts;
	Event event(error.thread, error.index);
	if (error.thread >= 0 && activity_ != Activity::Pruned) {
		report.info.event_count = error.conflicting ? 2 : 1;
		report.info.event = posOf(event);
		report.info.conflicting = posOf(error.conflicting ? error.conflicting->getPos() : event);
	}
	// The interpreter raises these at an instruction that is no access.
	if (kind == VerificationError::VE_Safety || kind == VerificationError::VE_Allocation ||
	    kind == VerificationError::VE_InvalidCreate || activity_ == Activity::Pruned)
		report.source = stackOf(tagger_.currentStack(false).id).source;
	if (!error.halts)
		return recorder_.reportAt(report.info, report.kind, report.message, report.source);
	isFailing_ = hasFailed_ = true;
	errors_.push_back(std::move(report));
	// A release that halts at once now replays the execution in its graph, and may crash doing so.
	if (release::haltsAtOnce) {
		activity_ = Activity::Failed;
		sendErrors();
	}
}

// GenMC leaves the access without its rf or co, and may still add the thread's later labels from
// its cache, so the recorded execution ends at this step.
void Worker::errorIgnored()
{
	if (isExploring())
		activity_ = Activity::Failed;
}

} // namespace genmc_trace
