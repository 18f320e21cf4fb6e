#include "mirror.hpp"

using llvm::dyn_cast;
using llvm::isa;

namespace genmc_trace {

// INIT is copied anew with each graph, and is no event to the recorder.
constexpr uint64_t initSerial = ~uint64_t{0};

void Mirror::adopt(Recorder &recorder, ExecutionGraph &graph)
{
	recorder_ = &recorder;
	threads_.clear();
	threadCount_ = 0;
	for (auto &label : graph.labels())
		label.traceTag.serial = 0;
	syncEverything(graph);
}



inline void Mirror::matchThreadCount(const ExecutionGraph &graph)
{
	if (threadCount_ == graph.getNumThreads())
		return;
	for (uint32_t thread = graph.getNumThreads(); thread < threadCount_; thread++)
		matchLength(thread, 0);
	threadCount_ = graph.getNumThreads();
	if (threads_.size() < threadCount_)
		threads_.resize(threadCount_);
}

[[gnu::always_inline]] inline void Mirror::matchLength(uint32_t thread, uint32_t length)
{
	auto &known = threads_[thread];
	if (known.length > length) {
		cut(*recorder_, {thread, length});
		for (uint32_t index = length; index < known.length; index++) {
			isCoherenceStale_ |= known.seen[index].isWrite;
			known.seen[index] = {};
		}
	} else if (known.seen.size() < length) {
		known.seen.resize(2 * length);
	}
	known.length = length;
	known.settledEnd = unsettled;
}

inline uint64_t Mirror::serialOf(EventLabel *label)
{
	if (!label)
		return 0;
	auto &serial = label->traceTag.serial;
	if (serial == 0)
		serial = isa<InitLabel>(label) ? initSerial : ++lastSerial_;
	return serial;
}

void Mirror::send(EventLabel &label, const EventLabel *link)
{
	if (isa<InitLabel>(label))
		return;
	if (isa<EmptyLabel>(label))
		return remove(*recorder_, posOf(label.getPos()));
	if (auto &site = label.traceTag.site; !site && label.getIndex() > 0) {
		const auto &thread = threads_[label.getThread()];
		site = thread.expectedIndex == label.getIndex()
			       ? thread.expectedSite
			       : label.getParent()->getEventLabel(label.getPos().prev())->traceTag.site;
	}
	put(*recorder_, reader_.describe(label, link));
}

// Returns whether the event had changed.
inline bool Mirror::sync(Seen &seen, EventLabel &label, EventLabel *link)
{
	auto serial = serialOf(&label);
	auto linkSerial = serialOf(link);
	if (serial == seen.serial && linkSerial == seen.link)
		return false;
	isCoherenceStale_ |= seen.isWrite && serial != seen.serial;
	seen = {serial, linkSerial, isa<WriteLabel>(label)};
	send(label, link);
	return true;
}

// Leaves writes out, as only a walk along coherence finds their link.
[[gnu::always_inline]] inline bool Mirror::sync(Seen &seen, EventLabel &label)
{
	if (auto *read = dyn_cast<ReadLabel>(&label))
		return sync(seen, label, read->getRf());
	if (!isa<WriteLabel>(label))
		return sync(seen, label, nullptr);
	bool isNew = serialOf(&label) != seen.serial;
	isCoherenceStale_ |= isNew;
	return isNew;
}

// Also its successor in coherence. A write that an error stopped is not in coherence at all.
void Mirror::syncWrite(ExecutionGraph &graph, WriteLabel &write)
{
	auto seenOf = [&](EventLabel &label) -> Seen & {
		return threads_[label.getThread()].seen[label.getIndex()];
	};
	auto order = graph.co(write.getAddr());
	WriteLabel *successor = nullptr;
	for (auto first = order.begin(), at = order.end(); at != first; successor = &*at) {
		if (&*--at != &write)
			continue;
		EventLabel *predecessor = graph.getInitLabel();
		sync(seenOf(write), write, at == first ? predecessor : &*std::prev(at));
		if (successor)
			sync(seenOf(*successor), *successor, &write);
		return;
	}
	sync(seenOf(write), write, nullptr);
}

void Mirror::syncCoherence(ExecutionGraph &graph)
{
	EventLabel *init = graph.getInitLabel();
	for (auto location = graph.loc_begin(); location != graph.loc_end(); ++location) {
		EventLabel *predecessor = init;
		for (auto &write : location->second) {
			sync(threads_[write.getThread()].seen[write.getIndex()], write, predecessor);
			predecessor = &write;
		}
	}
	isCoherenceStale_ = false;
}

void Mirror::syncEverything(ExecutionGraph &graph)
{
	matchThreadCount(graph);
	uint32_t thread = 0;
	for (auto &labels : graph) {
		matchLength(thread, labels.size());
		auto *seen = threads_[thread++].seen.data();
		for (auto &label : labels)
			sync(*seen++, *label);
	}
	syncCoherence(graph);
	marked_.clear();
}

// GenMC re-points only a read that ends its thread, or that just a block follows.
inline void Mirror::syncTail(uint32_t thread, ExecutionGraph::Thread &labels)
{
	uint32_t index = labels.size();
	matchLength(thread, index);
	auto *seen = threads_[thread].seen.data();
	while (index > 0 && sync(seen[index - 1], *labels[index - 1]))
		index--;
	if (!labels.empty() && !isa<ReadLabel>(*labels.back()))
		threads_[thread].settledEnd = labels.back()->traceTag.serial;
}

void Mirror::syncRevisit(ExecutionGraph &graph, bool movesWrite)
{
	if (mayHaveHoles_)
		return syncEverything(graph);
	matchThreadCount(graph);
	const auto *known = threads_.data();
	for (auto &labels : graph) {
		// Most threads end as they did, in an event that has no rf.
		const auto &last = *labels.back();
		if (last.traceTag.serial != known->settledEnd)
			syncTail(last.getThread(), labels);
		known++;
	}
	if (movesWrite || isCoherenceStale_)
		syncCoherence(graph);
	marked_.clear();
}

void Mirror::syncStep(ExecutionGraph &graph, Event lastAdded)
{
	// Only a thread's start, which is added at once, makes the graph gain a thread.
	if (lastAdded.index == 0)
		matchThreadCount(graph);
	auto &labels = graph.begin()[lastAdded.thread];
	matchLength(lastAdded.thread, labels.size());
	for (; !marked_.empty(); marked_.pop_back())
		syncTail(marked_.back(), graph.begin()[marked_.back()]);
	// It may have filled a hole in the middle of its thread, or be gone again.
	if (static_cast<size_t>(lastAdded.index) >= labels.size())
		return;
	auto &label = *labels[lastAdded.index];
	if (auto *write = dyn_cast<WriteLabel>(&label))
		syncWrite(graph, *write);
	else
		sync(threads_[lastAdded.thread].seen[lastAdded.index], label);
	if (isa<ThreadFinishLabel>(label))
		threads_[lastAdded.thread].settledEnd = label.traceTag.serial;
}

} // namespace genmc_trace
