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
	for (auto &label : graph.labels())
		label.traceTag.serial = 0;
	syncAll(graph);
}

void Mirror::expect(Event pos, const Site *site)
{
	if (static_cast<size_t>(pos.thread) < threads_.size()) {
		threads_[pos.thread].expectedIndex = pos.index;
		threads_[pos.thread].expectedSite = site;
	}
}

inline void Mirror::matchThreadCount(const ExecutionGraph &graph)
{
	if (threads_.size() == graph.getNumThreads())
		return;
	for (uint32_t thread = graph.getNumThreads(); thread < threads_.size(); thread++)
		cut(*recorder_, {thread, 0});
	threads_.resize(graph.getNumThreads());
}

inline void Mirror::matchLength(uint32_t thread, size_t length)
{
	auto &seen = threads_[thread].seen;
	if (seen.size() > length) {
		cut(*recorder_, {thread, static_cast<uint32_t>(length)});
		seen.erase(seen.begin() + length, seen.end());
	}
	while (seen.size() < length)
		seen.emplace_back();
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
	Seen now{serialOf(&label), serialOf(link)};
	if (now.serial == seen.serial && now.link == seen.link)
		return false;
	seen = now;
	send(label, link);
	return true;
}

// Leaves writes out, as only a walk along coherence finds their link.
inline bool Mirror::sync(Seen &seen, EventLabel &label)
{
	if (auto *read = dyn_cast<ReadLabel>(&label))
		return sync(seen, label, read->getRf());
	return !isa<WriteLabel>(label) && sync(seen, label, nullptr);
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

void Mirror::syncAll(ExecutionGraph &graph)
{
	matchThreadCount(graph);
	uint32_t thread = 0;
	for (auto &labels : graph) {
		matchLength(thread, labels.size());
		auto *seen = threads_[thread++].seen.data();
		for (auto &label : labels) {
			// The usual case, in few instructions: the same label, and one without rf.
			if (label->traceTag.serial != seen->serial || seen->serial == 0 || isa<ReadLabel>(*label))
				sync(*seen, *label);
			seen++;
		}
	}
	for (auto location = graph.loc_begin(); location != graph.loc_end(); ++location) {
		EventLabel *predecessor = graph.getInitLabel();
		for (auto &write : location->second) {
			sync(threads_[write.getThread()].seen[write.getIndex()], write, predecessor);
			predecessor = &write;
		}
	}
}

void Mirror::syncTails(ExecutionGraph &graph, Event lastAdded)
{
	matchThreadCount(graph);
	uint32_t thread = 0;
	for (auto &labels : graph) {
		auto &seen = threads_[thread].seen;
		size_t index = labels.size();
		matchLength(thread++, index);
		while (index > 0 && sync(seen[index - 1], *labels[index - 1]))
			index--;
	}
	// Under IMM it may have filled a hole in the middle of its thread.
	if (!graph.containsPos(lastAdded))
		return;
	auto &label = *graph.getEventLabel(lastAdded);
	if (auto *write = dyn_cast<WriteLabel>(&label))
		syncWrite(graph, *write);
	else
		sync(threads_[lastAdded.thread].seen[lastAdded.index], label);
}

} // namespace genmc_trace
