// Fills in the members that the patch gives every label, and that are copied with it: into other
// graphs, and into the instruction cache, which adds labels without running the interpreter.
//
//   traceSite              its call stack
//   traceShape, traceLink  its `PackedEvent`; INIT is never tagged, and keeps `PackedEvent::init`
//   traceIsReusable        whether the shape holds in any graph that a copy may be added to
//
// This runs at every step, so it only computes a small key for each label. `LabelReader` works out
// the names and the rest of the record once for each new key.
#ifndef GENMC_TRACE_TAGGER_HPP
#define GENMC_TRACE_TAGGER_HPP

#include "genmc_trace_recorder.hpp"
#include "labels.hpp"

#include <bit>

namespace genmc_trace {

inline PackedEvent packed(const EventLabel &label) { return {label.traceShape, label.traceLink}; }

inline uint32_t linkTo(const EventLabel *write) { return write ? write->traceShape : PackedEvent::unlinked; }

class Tagger {
public:
	Tagger(const Session &session, const Program &program, llvm::Interpreter &interpreter);

	// The stack of the instruction that the interpreter is running.
	FoundStack currentStack(bool allocates);

	// GenMC blocks a thread right after a read whose value would fail an assumption, without
	// running up to it. The block still gets the stack of that assumption, or else of `last`.
	StackId stackOfBlockAfter(const EventLabel &last);

	// A new label that is like this one from the instruction cache has its stack.
	void expect(const EventLabel &cached)
	{
		expected_ = cached.getPos();
		expectedKind_ = cached.getKind();
		expectedStack_ = cached.traceSite;
	}
	void expectNothing() { expected_ = Event::getInit(); }

	// For a label that is about to be added. One that has a stack keeps it.
	void tag(EventLabel &label, const ExecutionGraph &graph);

private:
	// All that a label's record depends on.
	struct Key {
		StackId stack = 0;
		uint64_t posAndKind = 0;
		uint64_t address = 0;
		uint64_t value = 0;
		// The shapes of the allocations that the address and the value lie in, which name them.
		uint32_t holder = 0;
		uint32_t target = 0;
	};
	struct KeyInfo {
		static Key getEmptyKey() { return {~StackId{0}, 0}; }
		static Key getTombstoneKey() { return {~StackId{0}, 1}; }
		static unsigned getHashValue(const Key &key)
		{
			constexpr uint64_t odd = 0x9e3779b97f4a7c15;
			uint64_t where = key.stack + key.posAndKind * odd;
			uint64_t what = key.address + key.holder + (key.value + key.target) * odd;
			return (std::rotl(where, 32) ^ what * odd) * odd >> 32;
		}
		static bool isEqual(const Key &a, const Key &b)
		{
			return a.stack == b.stack && a.posAndKind == b.posAndKind && a.address == b.address &&
			       a.value == b.value && a.holder == b.holder && a.target == b.target;
		}
	};
	struct alignas(64) Recent {
		Key key;
		uint32_t shape = 0;
		// The entry that was needed after this one, the last time.
		const Recent *next = nullptr;
	};

	StackId stackOfNew(const EventLabel &label, const ExecutionGraph &graph);
	void noteCallers();
	// These return whether the key would be the same in any graph.
	bool addAccess(Key &key, const MemAccessLabel &access, const ExecutionGraph &graph);
	bool addOperands(Key &key, const EventLabel &label, const ExecutionGraph &graph);
	uint32_t shapeOf(Key key, const EventLabel &label, const ExecutionGraph &graph);

	llvm::Interpreter &interpreter_;
	Event expected_ = Event::getInit();
	EventLabel::EventLabelKind expectedKind_{};
	StackId expectedStack_ = 0;
	llvm::DenseMap<Key, uint32_t, KeyInfo> shapes_;
	// A cache in front of `shapes_`, with one entry for each hash. A lookup in it never probes a second
	// entry, so the processor predicts its branch well.
	std::array<Recent, 1024> recent_;
	Recent *latest_ = recent_.data();
	Stacks stacks_;
	const Session &session_;
	LabelReader reader_;
};

} // namespace genmc_trace

#endif
