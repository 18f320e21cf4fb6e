// Decides where one GenMC driver's steps begin and end.
#ifndef GENMC_TRACE_WORKER_HPP
#define GENMC_TRACE_WORKER_HPP

#include "tagger.hpp"

#include <optional>

namespace genmc_trace {

void printHbViews(const ExecutionGraph &graph);

// GenMC chooses rf and co after it adds a label, so a step lasts until the next begins, its
// execution ends or an error is found.
class Worker {
public:
	// With no index, it records estimation's samples.
	Worker(const Session &session, const Program &program, llvm::Interpreter &interpreter,
	       std::optional<uint32_t> index, bool mayHaveHoles);
	Worker(const Worker &) = delete;

	// Every step touches the worker and its journal, so they share a huge page.
	static void *operator new(size_t bytes) { return reinterpret_cast<void *>(lasting_memory(bytes)); }
	static void operator delete(void *) {}

	void beginTask(State state);
	void endTask();
	bool hasFailed() const { return hasFailed_; }

private:
	friend void labelComing(EventLabel &);
	friend void joinComing(EventLabel &);
	friend void blockComing(EventLabel &);
	friend void lastLabelGoing(int);
	friend void linkComing(EventLabel &, const EventLabel *);
	friend void revisitTaken(const Revisit &);
	friend void graphRestricted(State);
	friend void revisitApplied();
	friend void revisitsDone(bool);
	friend void executionStarted();
	friend void executionEnded(bool, bool, bool);
	friend void errorFound(VerificationError, bool, const std::string &, int, int, const EventLabel *);
	friend void errorFoundWhileHalting();
	friend void taskGiven(const ExecutionGraph &);

	void sendQueued();
	bool awaitsLink(const ExecutionGraph &graph) const;
	void endIfRejected();

	Recorder recorder_;
	// The graph whose changes are recorded. None while GenMC restricts one, or after an error.
	ExecutionGraph *watched_ = nullptr;
	State state_{};
	// How much of GenMC's queue the recorder has been told of.
	size_t queued_ = 0;
	Event lastAdded_ = Event::getInit();
	bool isSampling_;
	bool mayHaveHoles_;
	// A block is taking the place of its thread's last label.
	bool isReplacing_ = false;
	// A revisit was taken, and has led to neither an end nor a handover yet.
	bool isUndecided_ = false;
	// GenMC's replay for an error report alters the graph; the trace keeps it as it was.
	bool hasFailed_ = false;
	StackId joinStack_ = 0;
	const Session &session_;
	Tagger tagger_;
};

} // namespace genmc_trace

#endif
