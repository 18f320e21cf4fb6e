// Keeps the recorder's graph equal to GenMC's, which changes in many places that have no hook.
#ifndef GENMC_TRACE_MIRROR_HPP
#define GENMC_TRACE_MIRROR_HPP

#include "labels.hpp"

namespace genmc_trace {

class Mirror {
public:
	// Under IMM, a revisit can leave holes in the middle of a thread.
	Mirror(LabelReader &reader, bool mayHaveHoles) : reader_(reader), mayHaveHoles_(mayHaveHoles) {}

	// Starts over with a recorder that holds this graph already, but under another worker's serials.
	void adopt(Recorder &recorder, ExecutionGraph &graph);

	// After a revisit, which may cut any thread and change any write's place in coherence.
	void syncRevisit(ExecutionGraph &graph, bool movesWrite);

	// Between revisits, only the label last added and the ends of marked threads change.
	void syncStep(ExecutionGraph &graph, Event lastAdded);
	void mark(uint32_t thread) { marked_.push_back(thread); }

	// A block that GenMC puts at this position on its own stands for this site.
	void expect(Event pos, const Site *site)
	{
		if (static_cast<uint32_t>(pos.thread) < threadCount_) {
			threads_[pos.thread].expectedIndex = pos.index;
			threads_[pos.thread].expectedSite = site;
		}
	}

private:
	// A label never changes but for its rf or co, so two serials say whether an event did.
	struct Seen {
		uint64_t serial = 0;
		uint64_t link = 0;
		bool isWrite = false;
	};
	static constexpr uint64_t unsettled = ~uint64_t{1};
	struct Thread {
		// Only grows; the entries from `length` on are empty.
		std::vector<Seen> seen;
		uint32_t length = 0;
		// The serial of the last label, if that is known to be no read; else no label's.
		uint64_t settledEnd = unsettled;
		int expectedIndex = -1;
		const Site *expectedSite = nullptr;
	};

	void matchThreadCount(const ExecutionGraph &graph);
	void matchLength(uint32_t thread, uint32_t length);
	uint64_t serialOf(EventLabel *label);
	bool sync(Seen &seen, EventLabel &label);
	bool sync(Seen &seen, EventLabel &label, EventLabel *link);
	void syncTail(uint32_t thread, ExecutionGraph::Thread &labels);
	void syncEverything(ExecutionGraph &graph);
	void syncCoherence(ExecutionGraph &graph);
	void syncWrite(ExecutionGraph &graph, WriteLabel &write);
	void send(EventLabel &label, const EventLabel *link);

	LabelReader &reader_;
	bool mayHaveHoles_;
	Recorder *recorder_ = nullptr;
	std::vector<Thread> threads_;
	uint32_t threadCount_ = 0;
	std::vector<uint32_t> marked_;
	// A write has gone or come back, so others may have new links.
	bool isCoherenceStale_ = false;
	uint64_t lastSerial_ = 0;
};

} // namespace genmc_trace

#endif
