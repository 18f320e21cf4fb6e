#include "tagger.hpp"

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

Tagger::Tagger(const Session &session, const Program &program, llvm::Interpreter &interpreter)
	: interpreter_(interpreter), stacks_(session, program, InterpreterInsides::moduleOf(interpreter)),
	  session_(session), reader_(session, program, InterpreterInsides::moduleOf(interpreter), interpreter)
{}

inline FoundStack Tagger::currentStack(bool allocates)
{
	auto &frames = interpreter_.ECStack();
	if (frames.empty())
		return {};
	if (frames.size() > 1 && !frames.back().traceCaller) [[unlikely]]
		noteCallers();
	auto caller = frames.back().traceCaller;
	const auto *instruction = running(frames.back());
	return instruction ? stacks_.of(*instruction, caller, allocates) : FoundStack{caller, caller != 0};
}

// A frame keeps its caller's stack from its first event on, so deep recursion costs no more for each step.
[[gnu::noinline]] void Tagger::noteCallers()
{
	auto &frames = interpreter_.ECStack();
	auto depth = frames.size() - 1;
	while (depth > 0 && !frames[depth].traceCaller)
		depth--;
	for (; depth + 1 < frames.size(); depth++) {
		auto caller = frames[depth].traceCaller;
		const auto *call = running(frames[depth]);
		frames[depth + 1].traceCaller = call ? stacks_.of(*call, caller, false).id : caller;
	}
}

StackId Tagger::stackOfBlockAfter(const EventLabel &last)
{
	const auto *read = as<ReadLabel>(last);
	auto assumption = read && read->getAnnot() ? reader_.stackOf(last).assumption : 0;
	return assumption ? assumption : last.traceSite;
}

[[gnu::always_inline]] inline StackId Tagger::stackOfNew(const EventLabel &label, const ExecutionGraph &graph)
{
	if (const auto *start = as<ThreadStartLabel>(label)) [[unlikely]]
		return stacks_.of(InterpreterInsides::function(interpreter_, start->getThreadInfo().funId));
	if (label.getPos() == expected_ && label.getKind() == expectedKind_)
		return expectedStack_;
	auto before = graph.begin()[label.getThread()][label.getIndex() - 1]->traceSite;
	// The driver may add these while the interpreter is elsewhere. They belong to the event before them.
	if (is<FaiWriteLabel, CasWriteLabel, FaiZNESpinEndLabel>(label))
		return before;
	auto stack = currentStack(is<MallocLabel>(label));
	return stack.hasLine || is<MallocLabel, ThreadFinishLabel>(label) ? stack.id : before;
}

[[gnu::always_inline]] inline bool Tagger::addAccess(Key &key, const MemAccessLabel &access,
						     const ExecutionGraph &graph)
{
	auto address = access.getAddr();
	key.address = address.get();
	key.posAndKind |= uint64_t{access.getSize().get()} << 56 | uint64_t{release::accessesPointer(access)} << 52;
	if (address.isDynamic())
		key.holder = shapeAt(graph, address, false);
	const auto *write = as<WriteLabel>(access);
	key.value = write ? write->getVal().get() : 0;
	if (access.getSize().get() != sizeof(void *) || !reader_.mayPointToHeap(key.value, access, graph))
		return address.isStatic();
	key.target = shapeAt(graph, SAddr(key.value), true);
	return false;
}

[[gnu::noinline]] bool Tagger::addOperands(Key &key, const EventLabel &label, const ExecutionGraph &graph)
{
	if (const auto *allocation = as<MallocLabel>(label)) {
		key.address = release::addressOf(*allocation).get();
		key.value = release::sizeOf(*allocation);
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
	// GenMC chooses the new thread's number each time that it adds the label.
	return !is<ThreadCreateLabel>(label);
}

[[gnu::noinline]] uint32_t Tagger::shapeOf(Key key, const EventLabel &label, const ExecutionGraph &graph)
{
	auto &shape = shapes_[key];
	return shape ? shape : shape = shape_id(session_, reader_.describe(label, graph));
}

[[gnu::flatten]] void Tagger::tag(EventLabel &label, const ExecutionGraph &graph)
{
	if (!label.traceSite)
		label.traceSite = stackOfNew(label, graph);
	// The recorder stops long before a thread or an index outgrows its bits.
	auto pos = posOf(label.getPos());
	Key key{label.traceSite, pos.index | uint64_t{pos.thread} << 24 | static_cast<uint64_t>(label.getKind()) << 40 |
				  static_cast<uint64_t>(label.getOrdering()) << 48};
	if (const auto *access = as<MemAccessLabel>(label)) {
		label.traceIsReusable = addAccess(key, *access, graph);
	} else if (is<ThreadFinishLabel, SpinStartLabel, LoopBeginLabel, SpinloopBlockLabel, FenceLabel>(label)) {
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
	// GenMC's work drives the entries out of the processor's cache, but it tends to repeat itself.
	std::exchange(latest_, &recent)->next = &recent;
	__builtin_prefetch(recent.next);
}

} // namespace genmc_trace
