// Decides where one GenMC driver's steps begin and end.
#ifndef GENMC_TRACE_WORKER_HPP
#define GENMC_TRACE_WORKER_HPP

#include "mirror.hpp"

#include <optional>

namespace genmc_trace {

void printHbViews(const ExecutionGraph &graph);

// GenMC chooses rf and co after it adds a label, so a step is read only when the next begins,
// its revisit returns, its execution ends or an error is found.
class Worker {
public:
	// With no index, it records estimation's samples.
	Worker(const Session &session, llvm::Interpreter &interpreter, std::optional<uint32_t> index,
	       bool mayHaveHoles);
	Worker(const Worker &) = delete;
	~Worker();

	void beginTask(State state);
	void endTask();
	// For a process that exits or faults on this thread.
	void closeOpenStep();
	bool hasFailed() const { return hasFailed_; }

private:
	friend void labelComing(EventLabel &);
	friend void joinComing(EventLabel &);
	friend void threadChanging(int);
	friend void revisitTaken(const Revisit &, State);
	friend void revisitApplied();
	friend void revisitsDone(bool);
	friend void executionStarted();
	friend void graphReplaced(State);
	friend void executionEnded(bool, bool, bool);
	friend void errorFound(VerificationError, bool, const std::string &, int, int, const EventLabel *);
	friend void taskGiven(const ExecutionGraph &);
	class Busy;

	Recorder &recorder() { return **recorder_; }
	void sync();
	bool awaitsEdge();
	void endIfRejected();
	void startSample();

	const Session &session_;
	LabelReader reader_;
	Mirror mirror_;
	std::optional<rust::Box<Recorder>> recorder_;
	bool isSampling_;
	State state_{};
	// How much of GenMC's queue the recorder has been told of.
	size_t queued_ = 0;
	Event lastAdded_ = Event::getInit();
	// The revisit that GenMC is applying, until the graph has been read.
	const Revisit *unread_ = nullptr;
	// A revisit was taken, and has led to neither an end nor a handover yet.
	bool isUndecided_ = false;
	// GenMC's replay for an error report alters the graph; the trace keeps it as it was.
	bool hasFailed_ = false;
	// The graph may be in mid-change or gone, so a dying process must not read it.
	volatile bool isUnsafe_ = true;
};

} // namespace genmc_trace

#endif
