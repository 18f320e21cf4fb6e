// What a GenMC driver tells of its exploration. This knows nothing of the recorder, and a driver
// that has no observer pays one test of a pointer for each call.
#ifndef GENMC_TRACE_OBSERVER_HPP
#define GENMC_TRACE_OBSERVER_HPP

#include <string>

class EventLabel;
class ExecutionGraph;
class Revisit;
class WorkList;

namespace genmc_trace {

// The driver's current graph and queue, which a backward revisit replaces.
struct State {
	ExecutionGraph *graph;
	const WorkList *queue;
};

// An error, or a warning.
struct Error {
	// A `VerificationError`.
	int kind;
	bool halts;
	const std::string &message;
	// Negative for none.
	int thread;
	int index;
	const EventLabel *conflicting;
};

// A name that ends in `Coming` or `Going` is called just before the change.
class Observer {
public:
	virtual ~Observer() = default;

	// Changes to the graph.
	virtual void labelComing(EventLabel &label) = 0;
	virtual void blockComing(EventLabel &block) = 0;
	virtual void lastLabelGoing(int thread) = 0;
	// A read gets its rf, or a write its predecessor in coherence.
	virtual void linkChosen(EventLabel &access, const EventLabel *write) = 0;
	// The oldest events are about to be dropped from the graph, to bound its size.
	virtual void pruningComing() = 0;

	// Where labels come from. A join that must wait becomes a block without ever being added, and
	// the driver makes some labels anew instead of adding the copy in its instruction cache.
	virtual void joinComing(EventLabel &join) = 0;
	virtual void cachedLabelComing(const EventLabel &label) = 0;

	// A revisit, in this order. If the driver accepts it, an execution starts or a task is given.
	virtual void revisitTaken(const Revisit &revisit) = 0;
	virtual void graphRestricted(State state) = 0;
	virtual void revisitApplied() = 0;
	virtual void taskGiven(const ExecutionGraph &graph) = 0;
	virtual void revisitsDone(bool isHalting) = 0;

	// An execution that the driver counts as neither complete nor blocked is moot.
	virtual void executionStarted(State state) = 0;
	virtual void executionEnded(bool isComplete, bool isBlocked, bool isHalting) = 0;

	virtual void errorFound(const Error &error) = 0;
	// One that the driver does not report, as the run is halting already.
	virtual void errorIgnored() = 0;
};

// That of the driver on this thread, if it has one.
inline constinit thread_local Observer *observer = nullptr;

// Runs `action` when its scope is left, if this thread has an observer.
template <typename Action> class OnReturn {
public:
	explicit OnReturn(Action action) : action_(action) {}
	OnReturn(const OnReturn &) = delete;
	~OnReturn()
	{
		if (observer)
			action_();
	}

private:
	Action action_;
};

} // namespace genmc_trace

#endif
