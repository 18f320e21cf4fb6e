#include "worker.hpp"
#include "../options.hpp"

#include "Runtime/Interpreter.h"
#include "Verification/VerificationError.hpp"
#include "Verification/WorkList.hpp"

using llvm::dyn_cast;
using llvm::isa;

namespace genmc_trace {

constinit thread_local Worker *active = nullptr;

static uint64_t tokenOf(const void *object) { return reinterpret_cast<uintptr_t>(object); }

class Worker::Busy {
public:
	explicit Busy(Worker &worker) : flag_(worker.isUnsafe_), before_(flag_) { flag_ = true; }
	~Busy() { flag_ = before_; }

private:
	volatile bool &flag_;
	bool before_;
};

Worker::Worker(const Session &session, llvm::Interpreter &interpreter, std::optional<uint32_t> index,
	       bool mayHaveHoles)
	: session_(session), reader_(session, interpreter), mirror_(reader_, mayHaveHoles),
	  isSampling_(!index)
{
	recorder_.emplace(index ? new_recorder(session, *index) : new_sample_recorder(session));
}

Worker::~Worker() { drop_recorder(std::move(*recorder_)); }

void Worker::beginTask(State state)
{
	state_ = state;
	queued_ = 0;
	lastAdded_ = Event::getInit();
	take_over(recorder(), tokenOf(state.graph));
	mirror_.adopt(recorder(), *state.graph);
	isUnsafe_ = false;
}

void Worker::endTask()
{
	isUnsafe_ = true;
	endIfRejected();
	close_step(recorder());
}

void Worker::closeOpenStep()
{
	if (isUnsafe_)
		return;
	Busy busy(*this);
	sync();
	close_step(recorder());
}

// Whatever GenMC queued since the last call is another way of adding the open step's event.
inline void Worker::sync()
{
	if (hasFailed_)
		return;
	if (unread_)
		mirror_.syncRevisit(*state_.graph, isa<WriteForwardRevisit>(std::exchange(unread_, nullptr)));
	else
		mirror_.syncStep(*state_.graph, lastAdded_);
	const auto &queue = state_.queue->itemsForTrace();
	for (; queued_ < queue.size(); queued_++)
		queue_revisit(recorder(), tokenOf(queue[queued_].get()));
}

bool Worker::awaitsEdge()
{
	auto &graph = *state_.graph;
	auto *label = graph.containsPos(lastAdded_) ? graph.getEventLabel(lastAdded_) : nullptr;
	if (const auto *read = llvm::dyn_cast_or_null<ReadLabel>(label))
		return !read->getRf();
	const auto *write = llvm::dyn_cast_or_null<WriteLabel>(label);
	return write && std::ranges::none_of(graph.co(write->getAddr()),
					     [&](const auto &other) { return &other == write; });
}

// A revisit that GenMC rejects reaches no hook; the next revisit, or the task's end, shows it.
void Worker::endIfRejected()
{
	if (std::exchange(isUndecided_, false) && !hasFailed_)
		end(recorder(), GT_END_INCONSISTENT, false);
}

void Worker::startSample()
{
	drop_recorder(std::move(*recorder_));
	recorder_.emplace(new_sample_recorder(session_));
	mirror_.adopt(recorder(), *state_.graph);
}

void labelComing(EventLabel &label)
{
	auto &self = *active;
	Worker::Busy busy(self);
	auto &tag = label.traceTag;
	tag.serial = 0;
	if (!tag.site)
		tag.site = &self.reader_.siteOfNew(label, *self.state_.graph);
	// An access can wake a spinning thread before its own rf or co is chosen; that is one step.
	if (self.hasFailed_ || (isa<FaiZNESpinEndLabel>(label) && self.awaitsEdge()))
		return threadChanging(label.getThread());
	self.sync();
	self.lastAdded_ = label.getPos();
	self.mirror_.expect(label.getPos(), tag.site);
	extend(self.recorder(), posOf(label.getPos()));
}

// A join that must wait becomes a block without ever being added.
void joinComing(EventLabel &label)
{
	auto &self = *active;
	if (!label.traceTag.site)
		label.traceTag.site = &self.reader_.currentSite(false);
	self.mirror_.expect(label.getPos(), label.traceTag.site);
}

void threadChanging(int thread) { active->mirror_.mark(thread); }

void revisitTaken(const Revisit &revisit, State state)
{
	auto &self = *active;
	self.isUnsafe_ = true;
	self.endIfRejected();
	self.state_ = state;
	self.queued_ = state.queue->itemsForTrace().size();
	self.unread_ = &revisit;
	self.lastAdded_ = revisit.getPos();
	// Estimation only ever starts again from the empty graph.
	if (self.isSampling_)
		return;
	self.isUndecided_ = true;
	self.mirror_.expect(revisit.getPos(), state.graph->getEventLabel(revisit.getPos())->traceTag.site);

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
	take_revisit(self.recorder(), tokenOf(&revisit), kind, posOf(revisit.getPos()),
		     cause ? linkKindOf(*cause) : GT_LINK_KIND_NONE, posOf(cause.value_or(Event::getInit())));
	if (kind == GT_STEP_KIND_OTHER_REVISIT) {
		std::string name;
		llvm::raw_string_ostream(name) << revisit.getKind();
		name_revisit(self.recorder(), name_id(self.session_, name));
	}
}

void graphReplaced(State state)
{
	active->state_ = state;
	active->queued_ = 0;
}

void revisitApplied()
{
	auto &self = *active;
	if (self.isSampling_)
		self.startSample();
	self.sync();
	// Once the recording has stopped, the hooks cost no more than without it.
	if (!self.session_.is_recording())
		active = nullptr;
}

// With the run halting, GenMC may leave a revisit that it accepted unexplored.
void revisitsDone(bool isHalting)
{
	if (isHalting)
		active->isUndecided_ = false;
}

void executionStarted()
{
	active->isUndecided_ = false;
	active->isUnsafe_ = false;
}

void executionEnded(bool isMoot, bool isBlocked, bool isHalting)
{
	auto &self = *active;
	self.isUnsafe_ = true;
	self.sync();
	end(self.recorder(), isMoot ? GT_END_MOOT : isBlocked ? GT_END_BLOCKED : GT_END_COMPLETE, isHalting);
	if (!isMoot && options().printHb)
		printHbViews(*self.state_.graph);
}

void errorFound(VerificationError kind, bool halts, const std::string &message, int thread, int index,
		const EventLabel *conflicting)
{
	auto &self = *active;
	if (self.isSampling_ && !halts)
		return;
	Worker::Busy busy(self);
	ReportInfo info{};
	std::string name;
	llvm::raw_string_ostream(name) << kind;
	info.is_error = halts;
	info.kind = rust::String::lossy(name);
	info.message = rust::String::lossy(message);
	if (Event event(thread, index); !event.isBottom()) {
		info.event_count = conflicting ? 2 : 1;
		info.event = posOf(event);
		info.conflicting = posOf(conflicting ? conflicting->getPos() : event);
	}
	// The interpreter raises these at an instruction that makes no event.
	if (kind == VerificationError::VE_Safety || kind == VerificationError::VE_Allocation ||
	    kind == VerificationError::VE_InvalidCreate) {
		const auto &site = self.reader_.currentSite(false);
		info.file = rust::String::lossy(site.file);
		info.line = site.line;
	}
	// A warning comes in mid-step, before the write has its place in coherence.
	if (halts) {
		self.sync();
		self.hasFailed_ = true;
	}
	report(self.recorder(), info);
}

void taskGiven(const ExecutionGraph &graph)
{
	auto &self = *active;
	self.sync();
	self.isUndecided_ = false;
	hand_over(self.recorder(), tokenOf(&graph));
}

} // namespace genmc_trace
