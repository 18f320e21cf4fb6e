#include "worker.hpp"
#include "../options.hpp"
#include "restricted.hpp"

#include "Runtime/Interpreter.h"
#include "Verification/VerificationError.hpp"
#include "Verification/WorkList.hpp"

using llvm::dyn_cast;
using llvm::isa;

namespace genmc_trace {

constinit thread_local Worker *active = nullptr;

static uint64_t tokenOf(const void *object) { return reinterpret_cast<uintptr_t>(object); }

Worker::Worker(const Session &session, const Program &program, llvm::Interpreter &interpreter,
	       std::optional<uint32_t> index, bool mayHaveHoles)
	: recorder_(session, index), isSampling_(!index), mayHaveHoles_(mayHaveHoles), session_(session),
	  tagger_(session, program, interpreter)
{}

void Worker::beginTask(State state)
{
	state_ = state;
	watched_ = state.graph;
	queued_ = 0;
	lastAdded_ = Event::getInit();
	take_over(recorder_.journal(), tokenOf(state.graph));
}

void Worker::endTask()
{
	endIfRejected();
	close_step(recorder_.journal());
}

// Whatever GenMC queued since the last call is another way of adding the open step's event.
inline void Worker::sendQueued()
{
	const auto &queue = state_.queue->itemsForTrace();
	for (; queued_ < queue.size(); queued_++)
		recorder_.queueRevisit(tokenOf(queue[queued_].get()));
}

bool Worker::awaitsLink(const ExecutionGraph &graph) const
{
	const auto *label = graph.containsPos(lastAdded_) ? graph.getEventLabel(lastAdded_) : nullptr;
	return llvm::isa_and_nonnull<MemAccessLabel>(label) && label->traceLink == PackedEvent::unlinked;
}

// A revisit that GenMC rejects reaches no hook; the next revisit, or the task's end, shows it.
inline void Worker::endIfRejected()
{
	if (std::exchange(isUndecided_, false) && !hasFailed_)
		recorder_.end(GT_END_INCONSISTENT, false);
}

void labelComing(EventLabel &label)
{
	auto &self = *active;
	if (!self.watched_)
		return;
	label.traceLink = PackedEvent::unlinked;
	if (!label.traceIsReusable)
		self.tagger_.tag(label, *self.watched_);
	// An access can wake a spinning thread before its own rf or co is chosen. The woken thread's
	// label joins the access's step, so that no step ends with an unlinked access.
	if (isa<FaiZNESpinEndLabel>(label) && self.awaitsLink(*self.watched_)) [[unlikely]]
		return self.recorder_.place(packed(label));
	self.sendQueued();
	self.lastAdded_ = label.getPos();
	self.recorder_.extend(label.traceShape);
}

// GenMC also links labels in graphs that it is preparing for a revisit. Those are not recorded
// now, but the label keeps its link for when they are.
void linkComing(EventLabel &access, const EventLabel *write)
{
	auto &self = *active;
	PackedEvent packed{access.traceShape, linkTo(write)};
	access.traceLink = packed.link;
	if (access.getParent() == self.watched_)
		self.recorder_.place(packed);
}

// A join that must wait becomes a block without ever being added.
void joinComing(EventLabel &label)
{
	auto &self = *active;
	if (!label.traceSite)
		label.traceSite = self.tagger_.currentStack(false).id;
	self.joinStack_ = label.traceSite;
}

// GenMC adds a block without `addLabelToGraph`, so it opens no step and joins the open one.
void blockComing(EventLabel &block)
{
	auto &self = *active;
	if (!self.watched_)
		return;
	const auto &last = *self.watched_->begin()[block.getThread()].back();
	self.isReplacing_ = last.getIndex() == block.getIndex();
	block.traceSite = isa<JoinBlockLabel>(block) ? self.joinStack_
			  : self.isReplacing_	     ? last.traceSite
						     : self.tagger_.stackOfBlockAfter(last);
	self.tagger_.tag(block, *self.watched_);
	self.recorder_.place(packed(block));
}

void lastLabelGoing(int thread)
{
	auto &self = *active;
	if (self.watched_ && !std::exchange(self.isReplacing_, false))
		self.recorder_.cut(posOf(self.watched_->begin()[thread].back()->getPos()));
}

void revisitTaken(const Revisit &revisit)
{
	auto &self = *active;
	self.watched_ = nullptr;
	self.endIfRejected();
	self.lastAdded_ = revisit.getPos();
	// Estimation only ever starts again from the empty graph.
	if (self.isSampling_) [[unlikely]]
		return start_sample(self.recorder_.journal());
	self.isUndecided_ = true;

	auto kind = GT_STEP_KIND_OTHER_REVISIT;
	std::optional<Event> cause;
	if (const auto *backward = dyn_cast<BackwardRevisit>(&revisit)) {
		kind = GT_STEP_KIND_BACKWARD;
		cause = backward->getRev();
	} else if (const auto *read = dyn_cast<ReadForwardRevisit>(&revisit)) {
		kind = GT_STEP_KIND_FORWARD_READ;
		cause = read->getRev();
	} else if (const auto *write = dyn_cast<WriteForwardRevisit>(&revisit)) {
		kind = GT_STEP_KIND_FORWARD_WRITE;
		cause = write->getPred();
	} else if (isa<OptionalForwardRevisit>(revisit)) {
		kind = GT_STEP_KIND_OPTIONAL;
	}
	self.recorder_.takeRevisit(tokenOf(&revisit), kind, posOf(revisit.getPos()),
				   cause ? linkKindOf(*cause) : GT_LINK_KIND_NONE,
				   posOf(cause.value_or(Event::getInit())));
	if (kind == GT_STEP_KIND_OTHER_REVISIT) [[unlikely]] {
		std::string name;
		llvm::raw_string_ostream(name) << revisit.getKind();
		self.recorder_.nameRevisit(name_id(self.session_, name));
	}
}

void graphRestricted(State state)
{
	auto &self = *active;
	self.state_ = state;
	self.watched_ = state.graph;
	self.queued_ = state.queue->itemsForTrace().size();
	if (self.mayHaveHoles_) [[unlikely]]
		sendEverything(self.recorder_, *state.graph);
	else
		sendThreadEnds(self.recorder_, *state.graph);
}

void revisitApplied()
{
	auto &self = *active;
	self.sendQueued();
	self.recorder_.finishRevisit();
	// Once the recording has stopped, the hooks cost no more than without it.
	if (self.recorder_.hasStopped())
		active = nullptr;
}

// With the run halting, GenMC may leave a revisit that it accepted unexplored.
void revisitsDone(bool isHalting)
{
	if (isHalting)
		active->isUndecided_ = false;
}

void executionStarted() { active->isUndecided_ = false; }

void executionEnded(bool isMoot, bool isBlocked, bool isHalting)
{
	auto &self = *active;
	self.sendQueued();
	self.recorder_.end(isMoot ? GT_END_MOOT : isBlocked ? GT_END_BLOCKED : GT_END_COMPLETE, isHalting);
	if (!isMoot && options().printHb)
		printHbViews(*self.state_.graph);
}

void errorFound(VerificationError kind, bool halts, const std::string &message, int thread, int index,
		const EventLabel *conflicting)
{
	auto &self = *active;
	if (self.isSampling_ && !halts)
		return;
	ReportInfo info{};
	std::string name;
	llvm::raw_string_ostream(name) << kind;
	info.is_error = halts;
	if (Event event(thread, index); !event.isBottom()) {
		info.event_count = conflicting ? 2 : 1;
		info.event = posOf(event);
		info.conflicting = posOf(conflicting ? conflicting->getPos() : event);
	}
	// The interpreter raises these at an instruction that makes no event.
	bool hasNoEvent = kind == VerificationError::VE_Safety || kind == VerificationError::VE_Allocation ||
			  kind == VerificationError::VE_InvalidCreate;
	auto source = hasNoEvent ? stackOf(self.tagger_.currentStack(false).id).source : 0;
	if (halts) {
		self.watched_ = nullptr;
		self.hasFailed_ = true;
	}
	self.recorder_.reportAt(info, name, message, source);
}

// GenMC reports no second error. It leaves the access without its rf or co, and may still add the
// thread's later labels from its cache, so the recorded execution ends at this step.
void errorFoundWhileHalting() { active->watched_ = nullptr; }

void taskGiven(const ExecutionGraph &graph)
{
	auto &self = *active;
	self.sendQueued();
	self.isUndecided_ = false;
	hand_over(self.recorder_.journal(), tokenOf(&graph));
}

} // namespace genmc_trace
