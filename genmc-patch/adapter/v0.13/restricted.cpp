#include "restricted.hpp"

namespace genmc_trace {

inline void sendThreadEnds(Recorder &recorder, ExecutionGraph &graph)
{
	recorder.endThreadsIn(graph, graph.getNumThreads(),
			      [](const auto &labels) { return packed(*labels.back()); });
}

void sendEverything(Recorder &recorder, ExecutionGraph &graph)
{
	recorder.endThreadsIn(graph, graph.getNumThreads(), [](const auto &labels) {
		auto isEvent = [](const auto &label) { return !llvm::isa<EmptyLabel>(*label); };
		return packed(**std::ranges::find_if(labels.rbegin(), labels.rend(), isEvent));
	});
	for (const auto &label : graph.labels()) {
		if (llvm::isa<EmptyLabel>(label))
			recorder.remove(posOf(label.getPos()));
		else if (const auto *read = llvm::dyn_cast<ReadLabel>(&label))
			recorder.place({label.traceShape, linkTo(read->getRf())});
		else if (!llvm::isa<InitLabel, WriteLabel>(label))
			recorder.place(packed(label));
	}
	for (auto location = graph.loc_begin(); location != graph.loc_end(); ++location) {
		uint32_t link = PackedEvent::init;
		for (const auto &write : location->second)
			recorder.place({write.traceShape, std::exchange(link, write.traceShape)});
	}
}

} // namespace genmc_trace
