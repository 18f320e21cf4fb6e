// Reads GenMC's labels into the recorder's plain records.
#ifndef GENMC_TRACE_LABELS_HPP
#define GENMC_TRACE_LABELS_HPP

#include "../hooks.hpp"
#include "../names.hpp"

#include "ExecutionGraph/ExecutionGraph.hpp"

namespace genmc_trace {

inline GtPos posOf(Event event)
{
	return {static_cast<uint32_t>(event.thread), static_cast<uint32_t>(event.index)};
}

inline GtLinkKind linkKindOf(Event event)
{
	return event.isInitializer() ? GT_LINK_KIND_INIT : GT_LINK_KIND_EVENT;
}

class LabelReader {
public:
	LabelReader(const Session &session, llvm::Interpreter &interpreter);

	// The site of the instruction that the interpreter is running.
	const Site &currentSite(bool allocates);

	// The site of a label that is about to be added, and that the cache has given none.
	const Site &siteOfNew(const EventLabel &label, const ExecutionGraph &graph);

	// `link` is a read's rf or a write's co predecessor, and may be null.
	GtEventRecord describe(const EventLabel &label, const EventLabel *link);

private:
	Place placeOf(const ExecutionGraph &graph, SAddr address, const MallocLabel *allocation);
	Place placeIn(const MallocLabel &allocation, SAddr address);
	void describeAccess(GtEventRecord &record, const MemAccessLabel &access, const EventLabel *link);
	uint32_t targetOf(const ExecutionGraph &graph, uint64_t value, bool isSurelyPointer);
	uint32_t spellingOf(const EventLabel &label);

	const Session &session_;
	llvm::Interpreter &interpreter_;
	const llvm::Module &module_;
	Sites sites_;
	Names names_;
	llvm::DenseMap<std::pair<uint64_t, uint64_t>, uint64_t> initialValues_;
	llvm::StringMap<uint32_t> spellings_;
};

} // namespace genmc_trace

#endif
