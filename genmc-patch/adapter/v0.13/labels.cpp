#include "labels.hpp"

#include "Runtime/Interpreter.h"

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

namespace genmc_trace {
namespace {

// A pointer to a protected member may be taken through a derived class.
struct InterpreterInsides : llvm::Interpreter {
	static const llvm::Module &moduleOf(llvm::Interpreter &interpreter)
	{
		return *(interpreter.*&InterpreterInsides::Modules).back();
	}

	static const llvm::Function &function(llvm::Interpreter &interpreter, unsigned id)
	{
		return *cast<llvm::Function>((interpreter.*&InterpreterInsides::MI)->idInfo.IDV.at(id));
	}
};

// An allocation or a free may also be of the stack.
[[gnu::cold]] GtKind kindOf(const EventLabel &label)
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
	case EventLabel::Malloc: return GT_KIND_MALLOC;
	case EventLabel::Free: return GT_KIND_FREE;
	case EventLabel::HpRetire: return GT_KIND_RETIRE;
	case EventLabel::ThreadCreate: return GT_KIND_THREAD_CREATE;
	case EventLabel::ThreadStart: return GT_KIND_THREAD_START;
	case EventLabel::ThreadJoin: return GT_KIND_THREAD_JOIN;
	case EventLabel::ThreadFinish: return GT_KIND_THREAD_END;
	case EventLabel::ThreadKill: return GT_KIND_THREAD_KILL;
	case EventLabel::JoinBlock: return GT_KIND_BLOCK_JOIN;
	case EventLabel::SpinloopBlock: return GT_KIND_BLOCK_SPIN;
	case EventLabel::LockNotAcqBlock: return GT_KIND_BLOCK_LOCK;
	case EventLabel::BarrierBlock: return GT_KIND_BLOCK_BARRIER;
	case EventLabel::UserBlock: return GT_KIND_BLOCK_ASSUME;
	case EventLabel::ReadOptBlock: return GT_KIND_BLOCK_READ;
	case EventLabel::Optional: return GT_KIND_OPTIONAL;
	case EventLabel::LoopBegin: return GT_KIND_LOOP_BEGIN;
	case EventLabel::SpinStart: return GT_KIND_SPIN_START;
	default: break;
	}
	if (isa<ReadLabel>(label))
		return isa<CasReadLabel>(label)	  ? GT_KIND_CAS_READ
		       : isa<FaiReadLabel>(label) ? GT_KIND_RMW_READ
						  : GT_KIND_READ;
	if (isa<WriteLabel>(label))
		return isa<CasWriteLabel>(label)   ? GT_KIND_CAS_WRITE
		       : isa<FaiWriteLabel>(label) ? GT_KIND_RMW_WRITE
						   : GT_KIND_WRITE;
	return isa<BlockLabel>(label) ? GT_KIND_BLOCK_OTHER : GT_KIND_OTHER;
}

// These need no more than their position, ordering and line.
constexpr uint64_t bareKinds = [](auto... kinds) { return ((uint64_t{1} << kinds) | ...); }(
	GT_KIND_FENCE, GT_KIND_THREAD_END, GT_KIND_BLOCK_SPIN, GT_KIND_BLOCK_LOCK, GT_KIND_BLOCK_ASSUME,
	GT_KIND_LOOP_BEGIN, GT_KIND_SPIN_START);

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

const llvm::Instruction *running(const llvm::ExecutionContext &frame)
{
	bool hasStarted = frame.CurBB && frame.CurInst != frame.CurBB->begin();
	return hasStarted ? &*std::prev(frame.CurInst) : nullptr;
}

} // namespace

LabelReader::LabelReader(const Session &session, llvm::Interpreter &interpreter)
	: session_(session), interpreter_(interpreter),
	  module_(InterpreterInsides::moduleOf(interpreter)), shapes_(session),
	  sites_(session, module_), names_(session, module_, interpreter)
{}

inline const Site &LabelReader::currentSite(bool allocates)
{
	const auto &stack = interpreter_.ECStack();
	const auto *innermost = stack.empty() ? nullptr : running(stack.back());
	if (innermost)
		if (const auto &site = sites_.of(*innermost, allocates); site.source || stack.size() == 1)
			return site;
	return siteFromCallers(allocates);
}

[[gnu::noinline]] const Site &LabelReader::siteFromCallers(bool allocates)
{
	const llvm::Instruction *innermost = nullptr;
	for (const auto &frame : llvm::reverse(interpreter_.ECStack())) {
		const auto *instruction = running(frame);
		if (!instruction)
			continue;
		if (innermost) {
			if (sites_.isInUserCode(*instruction))
				return sites_.of(*innermost, instruction, allocates);
		} else if (const auto &site = sites_.of(*instruction, allocates); site.source) {
			return site;
		} else {
			innermost = instruction;
		}
	}
	return innermost ? sites_.of(*innermost, allocates) : sites_.nowhere();
}

[[gnu::always_inline]] inline const Site &LabelReader::siteOfNew(const EventLabel &label, const ExecutionGraph &graph)
{
	if (const auto *start = dyn_cast<ThreadStartLabel>(&label)) [[unlikely]]
		return sites_.of(InterpreterInsides::function(interpreter_, start->getThreadInfo().funId));
	const auto *before = graph.begin()[label.getThread()][label.getIndex() - 1]->traceTag.site;
	if (!before)
		before = &sites_.nowhere();
	// The driver makes these on its own, whatever the interpreter last ran.
	if (isa<FaiWriteLabel, CasWriteLabel, FaiZNESpinEndLabel>(label))
		return *before;
	// The calls that GenMC's passes insert have no line.
	const auto &site = currentSite(isa<MallocLabel>(label));
	return site.source || isa<MallocLabel, ThreadFinishLabel>(label) ? site : *before;
}

// An address says which thread allocated it. One just past an allocation counts if `orEnd`.
static const MallocLabel *allocationAt(const ExecutionGraph &graph, SAddr address, bool orEnd)
{
	auto thread = (address.get() & SAddr::threadMask) >> SAddr::threadStartBit;
	if (thread >= graph.getNumThreads())
		return nullptr;
	for (const auto &label : llvm::reverse(graph.begin()[thread])) {
		const auto *allocation = dyn_cast<MallocLabel>(&*label);
		if (allocation && (allocation->contains(address) ||
				   (orEnd && address - allocation->getAllocAddr() == allocation->getAllocSize())))
			return allocation;
	}
	return nullptr;
}

static uint32_t ordinalOf(const MallocLabel &allocation, const ExecutionGraph &graph)
{
	uint32_t ordinal = 1;
	const auto &thread = graph.begin()[allocation.getThread()];
	for (int index = 1; index < allocation.getIndex(); index++)
		ordinal += isa<MallocLabel>(*thread[index]) &&
			   thread[index]->traceTag.site->allocatedName == allocation.traceTag.site->allocatedName;
	return ordinal;
}

Place LabelReader::placeIn(const MallocLabel &allocation, uint64_t offset, const ExecutionGraph &graph)
{
	return names_.within({allocation.traceTag.site, posOf(allocation.getPos()).thread,
			      ordinalOf(allocation, graph), allocation.getAllocSize()},
			     offset);
}

// An allocation in the graph has a shape, which tells its name.
[[gnu::noinline]] std::optional<Place> LabelReader::allocatedPlace(const ExecutionGraph &graph, SAddr address, bool orEnd)
{
	dependsOnGraph_ = true;
	const auto *allocation = allocationAt(graph, address, orEnd);
	if (!allocation)
		return {};
	uint64_t offset = address - allocation->getAllocAddr();
	auto [known, isNew] = allocatedPlaces_.try_emplace(offset << 32 | allocation->traceTag.shape);
	if (isNew)
		known->second = placeIn(*allocation, offset, graph);
	return known->second;
}

[[gnu::always_inline]] inline Place LabelReader::placeOf(const ExecutionGraph &graph, SAddr address)
{
	if (auto place = address.isDynamic() ? allocatedPlace(graph, address, false) : std::nullopt)
		return *place;
	auto place = names_.global(address.get());
	return place.location ? place : names_.stray(address.get());
}

// Atomic pointers are integers in the IR, and main's first allocations have addresses as small as
// 16. So a small value is taken for a pointer only where a type says so.
uint32_t LabelReader::targetOf(const ExecutionGraph &graph, uint64_t value, bool isSurelyPointer)
{
	if (value == 0 || (!isSurelyPointer && value <= SAddr::indexMask))
		return 0;
	if (auto place = SAddr(value).isDynamic() ? allocatedPlace(graph, SAddr(value), isSurelyPointer) : std::nullopt)
		return place->target;
	return names_.global(value).target;
}

[[gnu::always_inline]] inline void LabelReader::setValue(GtEventRecord &record, uint64_t value,
							 const MemAccessLabel &access, Scalar scalar,
							 const ExecutionGraph &graph)
{
	setNumber(record, value);
	uint64_t bytes = access.getSize().get();
	bool isPointer = scalar == Scalar::Pointer || access.getType() == AType::Pointer;
	if (auto target = bytes == sizeof(void *) ? targetOf(graph, value, isPointer) : 0) {
		record.value_kind = GT_VALUE_KIND_POINTER;
		record.value = target;
	} else if (bytes - 1 < 8 && (isPointer || scalar == Scalar::Unsigned)) {
		record.value &= llvm::maxUIntN(8 * bytes);
	} else if (bytes - 1 < 8) {
		record.value_kind = GT_VALUE_KIND_SIGNED;
		record.value = llvm::SignExtend64(value, 8 * bytes);
	}
}

[[gnu::always_inline]] inline uint32_t
LabelReader::shapeOfAccess(GtEventRecord record, const MemAccessLabel &access, const ExecutionGraph &graph)
{
	auto place = placeOf(graph, access.getAddr());
	record.location = place.location;
	record.object = place.object;
	record.link_kind = GT_LINK_KIND_INIT;
	if (const auto *write = dyn_cast<WriteLabel>(&access))
		setValue(record, write->getVal().get(), access, place.scalar, graph);
	else
		record.value = access.getSize().get();
	// A read's initial value is slow to find, and follows from its location and size.
	return shapes_.of(record, [&](GtEventRecord &whole) {
		if (!isa<ReadLabel>(access))
			return;
		whole.value = 0;
		if (access.getAddr().isStatic() && interpreter_.isStaticallyAllocated(access.getAddr()))
			setValue(whole, interpreter_.getLocInitVal(access.getAccess()).get(), access,
				 place.scalar, graph);
	});
}

[[gnu::noinline]] uint32_t LabelReader::spellingOf(const EventLabel &label)
{
	std::string line;
	llvm::raw_string_ostream(line) << label;
	auto spelling = llvm::StringRef(line).split(": ").second;
	auto [known, isNew] = spellings_.try_emplace(spelling);
	if (isNew)
		known->second = name_id(session_, spelling.str());
	return known->second;
}

[[gnu::noinline]] uint32_t LabelReader::shapeWithOperands(GtEventRecord record, const EventLabel &label, const ExecutionGraph &graph)
{
	switch (record.kind) {
	case GT_KIND_MALLOC: {
		const auto &allocation = cast<MallocLabel>(label);
		if (!allocation.getAllocAddr().isHeap())
			record.kind = GT_KIND_STACK_ALLOC;
		record.location = record.object = placeIn(allocation, 0, graph).object;
		dependsOnGraph_ = true;
		setNumber(record, allocation.getAllocSize());
		break;
	}
	case GT_KIND_FREE:
	case GT_KIND_RETIRE: {
		const auto &release = cast<FreeLabel>(label);
		if (record.kind == GT_KIND_FREE && !release.getFreedAddr().isHeap())
			record.kind = GT_KIND_STACK_FREE;
		auto place = placeOf(graph, release.getFreedAddr());
		record.location = place.target;
		record.object = place.object;
		break;
	}
	case GT_KIND_BLOCK_READ: {
		auto place = placeOf(graph, cast<ReadOptBlockLabel>(label).getAddr());
		record.location = place.location;
		record.object = place.object;
		break;
	}
	case GT_KIND_THREAD_CREATE:
		setNumber(record, cast<ThreadCreateLabel>(label).getChildId());
		dependsOnGraph_ = true;
		break;
	case GT_KIND_THREAD_JOIN: setNumber(record, cast<ThreadJoinLabel>(label).getChildId()); break;
	case GT_KIND_BLOCK_JOIN: setNumber(record, cast<JoinBlockLabel>(label).getChildId()); break;
	case GT_KIND_THREAD_START: setLink(record, cast<ThreadStartLabel>(label).getCreateId()); break;
	case GT_KIND_OTHER:
	case GT_KIND_BLOCK_OTHER: record.spelling = spellingOf(label); break;
	default: break;
	}
	return shapes_.of(record);
}

void LabelReader::tag(EventLabel &label, const ExecutionGraph &graph)
{
	auto &tag = label.traceTag;
	if (!tag.site)
		tag.site = &siteOfNew(label, graph);
	GtEventRecord record{};
	record.pos = posOf(label.getPos());
	auto &kind = kinds_[label.getKind()];
	record.kind = kind ? *kind : *(kind = kindOf(label));
	record.ordering = orderingOf(label);
	record.source = tag.site->source;
	dependsOnGraph_ = false;
	if (const auto *access = dyn_cast<MemAccessLabel>(&label))
		tag.shape = shapeOfAccess(record, *access, graph);
	else
		tag.shape = bareKinds >> record.kind & 1 ? shapes_.of(record) : shapeWithOperands(record, label, graph);
	tag.isReusable = !dependsOnGraph_;
}

} // namespace genmc_trace
