#include "labels.hpp"

namespace genmc_trace {
namespace {

GtKind kindOf(const EventLabel &label)
{
	switch (label.getKind()) {
	case EventLabel::BWaitRead: return GT_KIND_BARRIER_WAIT;
	case EventLabel::CondVarWaitRead: return GT_KIND_COND_WAIT;
	case EventLabel::LockCasRead:
	case EventLabel::AbstractLockCasRead: return GT_KIND_LOCK_READ;
	case EventLabel::TrylockCasRead: return GT_KIND_TRYLOCK_READ;
	case EventLabel::BIncFaiRead: return GT_KIND_BARRIER_ARRIVE_READ;
	case EventLabel::CondVarInitWrite: return GT_KIND_COND_INIT;
	case EventLabel::CondVarSignalWrite: return GT_KIND_COND_SIGNAL;
	case EventLabel::CondVarBcastWrite: return GT_KIND_COND_BROADCAST;
	case EventLabel::CondVarDestroyWrite: return GT_KIND_COND_DESTROY;
	case EventLabel::UnlockWrite:
	case EventLabel::AbstractUnlockWrite: return GT_KIND_UNLOCK;
	case EventLabel::LockCasWrite:
	case EventLabel::AbstractLockCasWrite: return GT_KIND_LOCK_WRITE;
	case EventLabel::TrylockCasWrite: return GT_KIND_TRYLOCK_WRITE;
	case EventLabel::BIncFaiWrite: return GT_KIND_BARRIER_ARRIVE_WRITE;
	case EventLabel::Fence: return GT_KIND_FENCE;
	case EventLabel::Malloc:
		return release::addressOf(*as<MallocLabel>(label)).isHeap() ? GT_KIND_MALLOC
									: GT_KIND_STACK_ALLOC;
	case EventLabel::Free:
		return release::addressOf(*as<FreeLabel>(label)).isHeap() ? GT_KIND_FREE
								      : GT_KIND_STACK_FREE;
	case EventLabel::HpRetire: return GT_KIND_RETIRE;
	case EventLabel::ThreadCreate: return GT_KIND_THREAD_CREATE;
	case EventLabel::ThreadStart: return GT_KIND_THREAD_START;
	case EventLabel::ThreadJoin: return GT_KIND_THREAD_JOIN;
	case EventLabel::ThreadFinish: return GT_KIND_THREAD_END;
	case EventLabel::ThreadKill: return GT_KIND_THREAD_KILL;
	case EventLabel::JoinBlock: return GT_KIND_BLOCK_JOIN;
	case EventLabel::SpinloopBlock: return GT_KIND_BLOCK_SPIN;
	case EventLabel::BarrierBlock: return GT_KIND_BLOCK_BARRIER;
	case EventLabel::UserBlock: return GT_KIND_BLOCK_ASSUME;
	case EventLabel::ReadOptBlock: return GT_KIND_BLOCK_READ;
	case EventLabel::Optional: return GT_KIND_OPTIONAL;
	case EventLabel::LoopBegin: return GT_KIND_LOOP_BEGIN;
	case EventLabel::SpinStart: return GT_KIND_SPIN_START;
	default: break;
	}
	if (is<ReadLabel>(label))
		return is<CasReadLabel>(label)	  ? GT_KIND_CAS_READ
		       : is<FaiReadLabel>(label) ? GT_KIND_RMW_READ
						  : GT_KIND_READ;
	if (is<WriteLabel>(label))
		return is<CasWriteLabel>(label)   ? GT_KIND_CAS_WRITE
		       : is<FaiWriteLabel>(label) ? GT_KIND_RMW_WRITE
						   : GT_KIND_WRITE;
	if (release::isFailedLock(label))
		return GT_KIND_BLOCK_LOCK;
	return is<BlockLabel>(label) ? GT_KIND_BLOCK_OTHER : GT_KIND_OTHER;
}

GtOrdering orderingOf(const EventLabel &label)
{
	switch (label.getOrdering()) {
	case MemOrdering::Relaxed: return GT_ORDERING_RELAXED;
	case MemOrdering::Acquire: return GT_ORDERING_ACQUIRE;
	case MemOrdering::Release: return GT_ORDERING_RELEASE;
	case MemOrdering::AcquireRelease: return GT_ORDERING_ACQ_REL;
	case MemOrdering::SequentiallyConsistent: return GT_ORDERING_SEQ_CST;
	default: return GT_ORDERING_NOT_ATOMIC;
	}
}

void setNumber(GtEventRecord &record, uint64_t number)
{
	record.value_kind = GT_VALUE_KIND_UNSIGNED;
	record.value = number;
}

void setLink(GtEventRecord &record, Event target)
{
	record.link_kind = linkKindOf(target);
	record.link = posOf(target);
}

} // namespace

// The bits of an address name the thread that allocated it, so only that thread is searched.
[[gnu::noinline]] const MallocLabel *allocationAt(const ExecutionGraph &graph, SAddr address, bool orEnd)
{
	auto thread = (address.get() & SAddr::threadMask) >> SAddr::threadStartBit;
	if (address.isStatic() || std::cmp_greater_equal(thread, graph.getNumThreads()))
		return nullptr;
	const auto &labels = graph.begin()[thread];
	// An array is often used again and again, however many labels have come since it was allocated.
	static thread_local size_t latestFound = 0;
	if (latestFound < labels.size())
		if (const auto *latest = as<MallocLabel>(*labels[latestFound]); latest && latest->contains(address))
			return latest;
	for (const auto &label : llvm::reverse(labels)) {
		const auto *allocation = as<MallocLabel>(*label);
		if (allocation && (allocation->contains(address) ||
				   (orEnd && address - release::addressOf(*allocation) == release::sizeOf(*allocation)))) {
			latestFound = allocation->getIndex();
			return allocation;
		}
	}
	return nullptr;
}

const Stack &LabelReader::stackOf(const EventLabel &label)
{
	while (stacks_.size() <= label.traceSite)
		stacks_.push_back(&genmc_trace::stackOf(stacks_.size()));
	return *stacks_[label.traceSite];
}

uint32_t LabelReader::ordinalOf(const MallocLabel &allocation, const ExecutionGraph &graph)
{
	const auto &thread = graph.begin()[allocation.getThread()];
	auto name = stackOf(allocation).allocatedName;
	const EventLabel *previous = nullptr;
	uint32_t before = 0;
	for (int index = allocation.getIndex() - 1; index > 0; index--) {
		const auto &label = *thread[index];
		if (!is<MallocLabel>(label) || stackOf(label).allocatedName != name)
			continue;
		previous = previous ? previous : &label;
		auto known = ordinals_.lookup(label.traceShape);
		before += known ? known : 1;
		if (known)
			break;
	}
	if (previous)
		ordinals_[previous->traceShape] = before;
	return before + 1;
}

std::optional<SAddr> addressOf(const EventLabel &label)
{
	if (const auto *freeing = as<FreeLabel>(label))
		return release::addressOf(*freeing);
	if (const auto *block = as<ReadOptBlockLabel>(label))
		return block->getAddr();
	return {};
}

LabelReader::LabelReader(const Session &session, const Program &program, const llvm::Module &module,
			 llvm::Interpreter &interpreter)
	: session_(session), interpreter_(interpreter), names_(session, program, module, interpreter)
{}

const Place &LabelReader::placeIn(const MallocLabel &allocation, SAddr address, const ExecutionGraph &graph)
{
	return names_.within({&stackOf(allocation), posOf(allocation.getPos()).thread,
			      ordinalOf(allocation, graph), release::sizeOf(allocation)},
			     address - release::addressOf(allocation));
}

const Place &LabelReader::placeOf(const ExecutionGraph &graph, SAddr address)
{
	if (const auto *allocation = allocationAt(graph, address, false))
		return placeIn(*allocation, address, graph);
	const auto &place = names_.global(address.get());
	return place.location ? place : names_.stray(address.get());
}

[[gnu::noinline]] bool LabelReader::holdsPointer(const MemAccessLabel &access, const ExecutionGraph &graph)
{
	return release::accessesPointer(access) || placeOf(graph, access.getAddr()).scalar == Scalar::Pointer;
}

// Atomic pointers are integers in the IR, and main's first allocations have addresses as small as
// 16. So a small value is taken for a pointer only where a type says so.
inline bool LabelReader::mayPointToHeap(uint64_t value, const MemAccessLabel &access, const ExecutionGraph &graph)
{
	return value != 0 && SAddr(value).isDynamic() && (value > SAddr::indexMask || holdsPointer(access, graph));
}

uint32_t LabelReader::targetOf(uint64_t value, const MemAccessLabel &access, const ExecutionGraph &graph)
{
	const auto *pointer = placeOf(graph, access.getAddr()).type();
	if (mayPointToHeap(value, access, graph))
		if (const auto *allocation = allocationAt(graph, SAddr(value), holdsPointer(access, graph)))
			return names_.target(placeIn(*allocation, SAddr(value), graph), pointer);
	return names_.target(names_.global(value), pointer);
}

void LabelReader::describeAccess(GtEventRecord &record, const MemAccessLabel &access, const ExecutionGraph &graph)
{
	auto address = access.getAddr();
	const auto &place = placeOf(graph, address);
	record.location = place.location;
	record.object = place.object;
	record.link_kind = GT_LINK_KIND_INIT;
	if (const auto *write = as<WriteLabel>(access))
		setNumber(record, write->getVal().get());
	else if (auto initial = address.isStatic() ? release::initialValue(access, graph, interpreter_) : std::nullopt)
		setNumber(record, initial->get());
	else
		return;

	uint64_t bytes = access.getSize().get();
	if (auto target = bytes == sizeof(void *) ? targetOf(record.value, access, graph) : 0) {
		record.value_kind = GT_VALUE_KIND_POINTER;
		record.value = target;
	} else if (bytes - 1 < 8 && (place.scalar == Scalar::Unsigned || holdsPointer(access, graph))) {
		record.value &= llvm::maxUIntN(8 * bytes);
	} else if (bytes - 1 < 8) {
		record.value_kind = GT_VALUE_KIND_SIGNED;
		record.value = llvm::SignExtend64(record.value, 8 * bytes);
	}
}

uint32_t LabelReader::spellingOf(const EventLabel &label)
{
	auto line = release::toString(label);
	auto spelling = llvm::StringRef(line).split(": ").second;
	auto [known, isNew] = spellings_.try_emplace(spelling);
	if (isNew)
		known->second = name_id(session_, spelling.str());
	return known->second;
}

[[gnu::noinline]] GtEventRecord LabelReader::describe(const EventLabel &label, const ExecutionGraph &graph)
{
	GtEventRecord record{};
	record.pos = posOf(label.getPos());
	record.kind = kindOf(label);
	record.ordering = orderingOf(label);
	record.source = stackOf(label).source;
	if (const auto *access = as<MemAccessLabel>(label)) {
		describeAccess(record, *access, graph);
	} else if (const auto *allocation = as<MallocLabel>(label)) {
		record.location = record.object = placeIn(*allocation, release::addressOf(*allocation), graph).object;
		setNumber(record, release::sizeOf(*allocation));
	} else if (auto address = addressOf(label)) {
		const auto &place = placeOf(graph, *address);
		record.location = is<FreeLabel>(label) && place.startsObject() ? place.object : place.location;
		record.object = place.object;
	}
	switch (record.kind) {
	case GT_KIND_THREAD_CREATE: setNumber(record, as<ThreadCreateLabel>(label)->getChildId()); break;
	case GT_KIND_THREAD_JOIN: setNumber(record, as<ThreadJoinLabel>(label)->getChildId()); break;
	case GT_KIND_BLOCK_JOIN: setNumber(record, as<JoinBlockLabel>(label)->getChildId()); break;
	case GT_KIND_THREAD_START: setLink(record, as<ThreadStartLabel>(label)->getCreateId()); break;
	case GT_KIND_OTHER:
	case GT_KIND_BLOCK_OTHER: record.spelling = spellingOf(label); break;
	default: break;
	}
	return record;
}

} // namespace genmc_trace
