// Keeps the recorder's graph equal to GenMC's, which changes in many places that have no hook.
#ifndef GENMC_TRACE_MIRROR_HPP
#define GENMC_TRACE_MIRROR_HPP

#include "labels.hpp"

namespace genmc_trace {

class Mirror {
public:
	explicit Mirror(LabelReader &reader) : reader_(reader) {}

	// Starts over with a recorder that holds this graph already, but under another worker's serials.
	void adopt(Recorder &recorder, ExecutionGraph &graph);

	// After a revisit, which may change anything.
	void syncAll(ExecutionGraph &graph);

	// Between revisits, only the label last added and the ends of threads change.
	void syncTails(ExecutionGraph &graph, Event lastAdded);

	// A block that GenMC puts at this position on its own stands for this site.
	void expect(Event pos, const Site *site);

private:
	// A label never changes but for its rf or co, so two serials say whether an event did.
	struct Seen {
		uint64_t serial = 0;
		uint64_t link = 0;
	};
	struct Thread {
		std::vector<Seen> seen;
		int expectedIndex = -1;
		const Site *expectedSite = nullptr;
	};

	void matchThreadCount(const ExecutionGraph &graph);
	void matchLength(uint32_t thread, size_t length);
	uint64_t serialOf(EventLabel *label);
	bool sync(Seen &seen, EventLabel &label);
	bool sync(Seen &seen, EventLabel &label, EventLabel *link);
	void syncWrite(ExecutionGraph &graph, WriteLabel &write);
	void send(EventLabel &label, const EventLabel *link);

	LabelReader &reader_;
	Recorder *recorder_ = nullptr;
	std::vector<Thread> threads_;
	uint64_t lastSerial_ = 0;
};

} // namespace genmc_trace

#endif
