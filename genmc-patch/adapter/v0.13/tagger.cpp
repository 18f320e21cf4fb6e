#include "tagger.hpp"

#include "Runtime/Interpreter.h"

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
		return *llvm::cast<llvm::Function>((interpreter.*&InterpreterInsides::MI)->idInfo.IDV.at(id));
	}
};

const llvm::Instruction *running(const llvm::ExecutionContext &frame)
{
	bool hasStarted = frame.CurBB && frame.CurInst != frame.CurBB->begin();
	return hasStarted ? &*std::prev(frame.CurInst) : nullptr;
}

uint32_t shapeAt(const ExecutionGraph &graph, SAddr address, bool orEnd)
{
	const auto *allocation = allocationAt(graph, address, orEnd);
	return allocation ? allocation->traceShape : 0;
}

} // namespace

Tagger::Tagger(const Session &session, llvm::Interpreter &interpreter)
	: interpreter_(interpreter), sites_(session, InterpreterInsides::moduleOf(interpreter)),
	  session_(session), reader_(session, InterpreterInsides::moduleOf(interpreter), interpreter)
{}

inline FoundSite Tagger::currentSite(bool allocates)
{
	const auto &stack = interpreter_.ECStack();
	const auto *innermost = stack.empty() ? nullptr : running(stack.back());
	if (innermost)
		if (auto site = sites_.of(*innermost, allocates); site.hasLine || stack.size() == 1)
			return site;
	return siteFromCallers(allocates);
}

[[gnu::noinline]] FoundSite Tagger::siteFromCallers(bool allocates)
{
	const llvm::Instruction *innermost = nullptr;
	for (const auto &frame : llvm::reverse(interpreter_.ECStack())) {
		const auto *instruction = running(frame);
		if (!instruction)
			continue;
		if (innermost) {
			if (sites_.isInUserCode(*instruction))
				return sites_.of(*innermost, instruction, allocates);
		} else if (auto site = sites_.of(*instruction, allocates); site.hasLine) {
			return site;
		} else {
			innermost = instruction;
		}
	}
	return innermost ? sites_.of(*innermost, allocates) : FoundSite{};
}

[[gnu::always_inline]] inline SiteId Tagger::siteOfNew(const EventLabel &label, const ExecutionGraph &graph)
{
	if (const auto *start = dyn_cast<ThreadStartLabel>(&label)) [[unlikely]]
		return sites_.of(InterpreterInsides::function(interpreter_, start->getThreadInfo().funId)).id;
	auto before = graph.begin()[label.getThread()][label.getIndex() - 1]->traceSite;
	// The driver makes these on its own, whatever the interpreter last ran.
	if (isa<FaiWriteLabel, CasWriteLabel, FaiZNESpinEndLabel>(label))
		return before;
	// The calls that GenMC's passes insert have no line.
	auto site = currentSite(isa<MallocLabel>(label));
	return site.hasLine || isa<MallocLabel, ThreadFinishLabel>(label) ? site.id : before;
}

[[gnu::always_inline]] inline bool Tagger::addAccess(Key &key, const MemAccessLabel &access,
						     const ExecutionGraph &graph)
{
	auto address = access.getAddr();
	key.address = address.get();
	key.posAndKind |= uint64_t{access.getSize().get()} << 56 | static_cast<uint64_t>(access.getType()) << 52;
	if (address.isDynamic())
		key.holder = shapeAt(graph, address, false);
	const auto *write = dyn_cast<WriteLabel>(&access);
	key.value = write ? write->getVal().get() : 0;
	if (access.getSize().get() != sizeof(void *) || !reader_.mayPointToHeap(key.value, access, graph))
		return address.isStatic();
	key.target = shapeAt(graph, SAddr(key.value), true);
	return false;
}

[[gnu::noinline]] bool Tagger::addOperands(Key &key, const EventLabel &label, const ExecutionGraph &graph)
{
	if (const auto *allocation = dyn_cast<MallocLabel>(&label)) {
		key.address = allocation->getAllocAddr().get();
		key.value = allocation->getAllocSize();
		key.holder = reader_.ordinalOf(*allocation, graph);
		return false;
	}
	if (auto address = addressOf(label)) {
		key.address = address->get();
		key.holder = shapeAt(graph, *address, false);
		return false;
	}
	auto record = reader_.describe(label, graph);
	key.address = uint64_t{record.link.thread} << 32 | record.link.index;
	key.value = record.value;
	key.holder = record.spelling;
	// A creation is given its thread anew each time.
	return !isa<ThreadCreateLabel>(label);
}

[[gnu::noinline]] uint32_t Tagger::shapeOf(Key key, const EventLabel &label, const ExecutionGraph &graph)
{
	auto &shape = shapes_[key];
	return shape ? shape : shape = shape_id(session_, reader_.describe(label, graph));
}

[[gnu::flatten]] void Tagger::tag(EventLabel &label, const ExecutionGraph &graph)
{
	if (!label.traceSite)
		label.traceSite = siteOfNew(label, graph);
	// The recorder stops long before a thread or an index outgrows its bits.
	auto pos = posOf(label.getPos());
	Key key{label.traceSite, pos.index | uint64_t{pos.thread} << 24 | static_cast<uint64_t>(label.getKind()) << 40 |
				  static_cast<uint64_t>(label.getOrdering()) << 48};
	if (const auto *access = dyn_cast<MemAccessLabel>(&label)) {
		label.traceIsReusable = addAccess(key, *access, graph);
	} else if (isa<ThreadFinishLabel, SpinStartLabel, LoopBeginLabel, SpinloopBlockLabel, FenceLabel>(label)) {
		label.traceIsReusable = true;
	} else {
		// A copy, so that the usual key can stay in registers.
		auto whole = key;
		label.traceIsReusable = addOperands(whole, label, graph);
		key = whole;
	}
	auto &recent = recent_[KeyInfo::getHashValue(key) % recent_.size()];
	if (!KeyInfo::isEqual(recent.key, key)) [[unlikely]]
		recent = {key, shapeOf(key, label, graph)};
	label.traceShape = recent.shape;
}

} // namespace genmc_trace
