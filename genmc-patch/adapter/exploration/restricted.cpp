#include "restricted.hpp"

namespace genmc_trace {

inline void sendThreadEnds(Recorder &recorder, ExecutionGraph &graph)
{
	recorder.endThreadsIn(graph, graph.getNumThreads(),
			      [](const auto &labels) { return packed(*labels.back()); });
}

// A read can outlast a write of its own thread that it reads from. It is left out until that is back.
static bool isLeftOut(const EventLabel &label)
{
	const auto *read = as<ReadLabel>(label);
	return release::isHole(label) || (read && read->getRf() && release::isHole(*read->getRf()));
}

void sendEverything(Recorder &recorder, ExecutionGraph &graph)
{
	// The loop below then removes a thread's first label, if all are left out.
	recorder.endThreadsIn(graph, graph.getNumThreads(), [](const auto &labels) {
		auto isKept = [](const auto &label) { return !isLeftOut(*label); };
		return packed(**std::find_if(labels.rbegin(), labels.rend() - 1, isKept));
	});
	for (const auto &thread : graph) {
		for (const auto &label : thread) {
			if (isLeftOut(*label))
				recorder.remove(posOf(label->getPos()));
			else if (const auto *read = as<ReadLabel>(*label))
				recorder.place({label->traceShape, linkTo(read->getRf())});
			else if (!is<InitLabel, WriteLabel>(*label))
				recorder.place(packed(*label));
		}
	}
	for (auto location = graph.loc_begin(); location != graph.loc_end(); ++location) {
		uint32_t link = PackedEvent::init;
		for (const auto &write : location->second)
			recorder.place({write.traceShape, std::exchange(link, write.traceShape)});
	}
}

void sendReadersOfHole(Recorder &recorder, ExecutionGraph &graph, const EventLabel &label)
{
	const auto &thread = graph.begin()[label.getThread()];
	if (!is<WriteLabel>(label) || std::cmp_greater_equal(label.getIndex(), thread.size()))
		return;
	for (const auto &later : thread | std::views::drop(label.getIndex() + 1)) {
		const auto *read = as<ReadLabel>(*later);
		if (read && read->getRf() == thread[label.getIndex()].get()) {
			later->traceLink = label.traceShape;
			recorder.place(packed(*later));
		}
	}
}

} // namespace genmc_trace
