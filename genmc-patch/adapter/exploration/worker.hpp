// Decides where one GenMC driver's steps begin and end.
#ifndef GENMC_TRACE_WORKER_HPP
#define GENMC_TRACE_WORKER_HPP

#include "tagger.hpp"

namespace genmc_trace {

void printHbViews(const ExecutionGraph &graph);

// GenMC chooses rf and co after it adds a label, so a step lasts until the next begins, its
// execution ends or an error is found.
class Worker final : public Observer {
public:
	Worker(const Session &session, const Program &program, llvm::Interpreter &interpreter, Mode mode,
	       uint32_t index, bool mayHaveHoles);
	Worker(const Worker &) = delete;

	void beginTask(State state);
	void endTask();
	bool hasFailed() const { return hasFailed_; }

	void labelComing(EventLabel &label) override;
	void blockComing(EventLabel &block) override;
	void lastLabelGoing(int thread) override;
	void linkChosen(EventLabel &access, const EventLabel *write) override;
	void pruningComing() override;
	void joinComing(EventLabel &join) override;
	void cachedLabelComing(const EventLabel &label) override;
	void revisitTaken(const Revisit &revisit) override;
	void graphRestricted(State state) override;
	void revisitApplied() override;
	void taskGiven(const ExecutionGraph &graph) override;
	void revisitsDone(bool isHalting) override;
	void executionStarted(State state) override;
	void executionEnded(bool isComplete, bool isBlocked, bool isHalting) override;
	void errorFound(const Error &error) override;
	void errorIgnored() override;

private:
	// Changes to the graph are recorded only while exploring.
	enum class Activity : uint8_t {
		Exploring,
		// GenMC is cutting or copying the graph for a revisit.
		Restricting,
		// GenMC runs an execution again to print a report. That is no step of the exploration.
		Replaying,
		// GenMC has dropped events, so the rest of this execution cannot be told.
		Pruned,
		// An error has ended this execution, and the trace keeps the graph as it was then.
		Failed,
	};

	struct Report {
		ReportInfo info;
		std::string kind;
		std::string message;
		uint32_t source;
	};

	bool isExploring() const { return activity_ == Activity::Exploring; }
	void sendQueued();
	void sendErrors();
	bool awaitsLink() const;
	void endIfRejected();
	void beginSample(const EventLabel &first);

	Recorder recorder_;
	State state_{};
	Activity activity_ = Activity::Exploring;
	const Mode mode_;
	const bool mayHaveHoles_;
	// A block is taking the place of its thread's last label.
	bool isReplacing_ = false;
	// A revisit was taken, and has led to neither an end nor a handover yet.
	bool isUndecided_ = false;
	// When sampling: the next label is the first of an execution, and whether there was one before.
	bool isAtRoot_ = false;
	bool hasSampled_ = false;
	// Whether this execution has had an error, and whether any has.
	bool isFailing_ = false;
	bool hasFailed_ = false;
	// How much of GenMC's queue the recorder has been told of.
	size_t queued_ = 0;
	Event lastAdded_ = Event::getInit();
	StackId joinStack_ = 0;
	// An error closes its step, so these wait until GenMC has done with that step.
	std::vector<Report> errors_;
	const Session &session_;
	Tagger tagger_;
};

} // namespace genmc_trace

#endif
