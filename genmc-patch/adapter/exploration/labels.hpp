// Reads GenMC's labels into the recorder's plain records.
#ifndef GENMC_TRACE_LABELS_HPP
#define GENMC_TRACE_LABELS_HPP

#include "../hooks.hpp"
#include "../names.hpp"
#include "release.hpp"

namespace genmc_trace {

// For labels and revisits.
template <typename... Kinds> bool is(const auto &object) { return (release::isa<Kinds>(&object) || ...); }
template <typename Kind> const Kind *as(const auto &object) { return release::dyn_cast<Kind>(&object); }

inline GtPos posOf(Event event)
{
	return {static_cast<uint32_t>(event.thread), static_cast<uint32_t>(event.index)};
}

inline GtLinkKind linkKindOf(Event event)
{
	return event.isInitializer() ? GT_LINK_KIND_INIT : GT_LINK_KIND_EVENT;
}

// An address just past an allocation counts if `orEnd`.
const MallocLabel *allocationAt(const ExecutionGraph &graph, SAddr address, bool orEnd);

// What a label that is no access frees or waits for.
std::optional<SAddr> addressOf(const EventLabel &label);

class LabelReader {
public:
	LabelReader(const Session &session, const Program &program, const llvm::Module &module,
		    llvm::Interpreter &interpreter);

	// For a label that has its stack. An access is described as if it were linked to INIT.
	GtEventRecord describe(const EventLabel &label, const ExecutionGraph &graph);

	// From 1, among its thread's allocations of the same name.
	uint32_t ordinalOf(const MallocLabel &allocation, const ExecutionGraph &graph);

	// For the value of an access of a pointer's size.
	bool mayPointToHeap(uint64_t value, const MemAccessLabel &access, const ExecutionGraph &graph);

	const Stack &stackOf(const EventLabel &label);

private:
	const Place &placeOf(const ExecutionGraph &graph, SAddr address);
	const Place &placeIn(const MallocLabel &allocation, SAddr address, const ExecutionGraph &graph);
	bool holdsPointer(const MemAccessLabel &access, const ExecutionGraph &graph);
	uint32_t targetOf(uint64_t value, const MemAccessLabel &access, const ExecutionGraph &graph);
	void describeAccess(GtEventRecord &record, const MemAccessLabel &access, const ExecutionGraph &graph);
	uint32_t spellingOf(const EventLabel &label);

	const Session &session_;
	llvm::Interpreter &interpreter_;
	Names names_;
	// By id, so that no step takes the lock of all stacks.
	std::vector<const Stack *> stacks_;
	llvm::StringMap<uint32_t> spellings_;
	// By the shape of an allocation, so that counting need not go back to the start of its thread.
	llvm::DenseMap<uint32_t, uint32_t> ordinals_;
};

} // namespace genmc_trace

#endif
