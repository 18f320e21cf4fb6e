// Gives GenMC's labels the recorder's shapes.
#ifndef GENMC_TRACE_LABELS_HPP
#define GENMC_TRACE_LABELS_HPP

#include "../hooks.hpp"
#include "../names.hpp"
#include "../shapes.hpp"
#include "genmc_trace_recorder.hpp"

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

inline Cell cellOf(const EventLabel &label) { return {label.traceTag.shape, label.traceTag.link}; }

inline uint32_t linkTo(const EventLabel *write) { return write ? write->traceTag.shape : Cell::unlinked; }

class LabelReader {
public:
	LabelReader(const Session &session, llvm::Interpreter &interpreter);

	// The site of the instruction that the interpreter is running.
	const Site &currentSite(bool allocates);

	// Fills in the tag of a label that is about to be added, but for a site that it has.
	void tag(EventLabel &label, const ExecutionGraph &graph);

private:
	const Site &siteOfNew(const EventLabel &label, const ExecutionGraph &graph);
	const Site &siteFromCallers(bool allocates);
	std::optional<Place> allocatedPlace(const ExecutionGraph &graph, SAddr address, bool orEnd);
	Place placeOf(const ExecutionGraph &graph, SAddr address);
	Place placeIn(const MallocLabel &allocation, uint64_t offset, const ExecutionGraph &graph);
	uint32_t shapeOfAccess(GtEventRecord record, const MemAccessLabel &access, const ExecutionGraph &graph);
	void setValue(GtEventRecord &record, uint64_t value, const MemAccessLabel &access, Scalar scalar,
		      const ExecutionGraph &graph);
	uint32_t shapeWithOperands(GtEventRecord record, const EventLabel &label, const ExecutionGraph &graph);
	uint32_t targetOf(const ExecutionGraph &graph, uint64_t value, bool isSurelyPointer);
	uint32_t spellingOf(const EventLabel &label);

	const Session &session_;
	llvm::Interpreter &interpreter_;
	const llvm::Module &module_;
	// Whether the label at hand could have another shape in another graph.
	bool dependsOnGraph_ = false;
	// By GenMC's kind, once one has been seen.
	std::array<std::optional<GtKind>, 256> kinds_{};
	Shapes shapes_;
	// By offset and the allocation's shape.
	llvm::DenseMap<uint64_t, Place> allocatedPlaces_;
	llvm::StringMap<uint32_t> spellings_;
	Sites sites_;
	Names names_;
};

} // namespace genmc_trace

#endif
