// What the lines inserted into GenMC call. Without -trace-out, `active` is always null.
#ifndef GENMC_TRACE_HOOKS_HPP
#define GENMC_TRACE_HOOKS_HPP

#include <cstdint>
#include <string>

class EventLabel;
class ExecutionGraph;
class Revisit;
class WorkList;
struct Config;
enum class VerificationError;
namespace llvm {
class Interpreter;
class Module;
namespace cl {
class OptionCategory;
}
} // namespace llvm

namespace genmc_trace {

class Worker;

// The worker that records on this thread.
extern constinit thread_local Worker *active;

// GenMC's current graph and queue, which a backward revisit replaces.
struct State {
	ExecutionGraph *graph;
	const WorkList *queue;
};

void addOptions(llvm::cl::OptionCategory &category, int argc, char **argv);

// Before GenMC inlines the program's functions and rewrites its loops.
void programCompiled(const llvm::Module &module);

// Lives as long as estimation, or verification.
class Phase {
public:
	Phase(const Config &config, const llvm::Module &module, bool isEstimation);
	Phase(const Phase &) = delete;
	~Phase();
};

// Lives as long as a driver explores one graph that it was given.
class Task {
public:
	Task(llvm::Interpreter &interpreter, State state);
	Task(const Task &) = delete;
	~Task();
};

// Runs `action` when its scope is left, if this thread records.
template <typename Action> class OnReturn {
public:
	explicit OnReturn(Action action) : action_(action) {}
	OnReturn(const OnReturn &) = delete;
	~OnReturn()
	{
		if (active)
			action_();
	}

private:
	Action action_;
};

// These are called only while `active` is set.
void labelComing(EventLabel &label);
void joinComing(EventLabel &label);
void blockComing(EventLabel &block);
void lastLabelGoing(int thread);
void linkComing(EventLabel &access, const EventLabel *write);
void revisitTaken(const Revisit &revisit);
void graphRestricted(State state);
void revisitApplied();
void revisitsDone(bool isHalting);
void executionStarted();
void executionEnded(bool isMoot, bool isBlocked, bool isHalting);
void errorFound(VerificationError kind, bool halts, const std::string &message, int thread,
		int index, const EventLabel *conflicting);
void errorFoundWhileHalting();
void taskGiven(const ExecutionGraph &graph);

} // namespace genmc_trace

#endif
