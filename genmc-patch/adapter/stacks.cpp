#include "stacks.hpp"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <mutex>

using namespace llvm;

namespace genmc_trace {
namespace {

struct AllStacks {
	std::mutex lock;
	std::deque<Stack> stacks{Stack{}};
	// By the source of the call that a loop runs in, its function, and its number there.
	std::map<std::tuple<uint32_t, std::string, unsigned>, uint32_t> spinLoops;
};

// Never destroyed: exit() may run destructors while other workers still record.
AllStacks &all()
{
	static auto *all = new AllStacks;
	return *all;
}

FoundStack keep(Stack stack)
{
	std::lock_guard guard(all().lock);
	bool hasLine = all().stacks.emplace_back(std::move(stack)).source != 0;
	return {static_cast<StackId>(all().stacks.size() - 1), hasLine};
}

uint32_t spinLoopId(uint32_t call, const Function &function, unsigned number)
{
	std::lock_guard guard(all().lock);
	auto &loops = all().spinLoops;
	return loops.try_emplace({call, function.getName().str(), number}, loops.size() + 1).first->second;
}

GtOrdering failureOrderingOf(const Instruction &instruction)
{
	const auto *cas = dyn_cast<AtomicCmpXchgInst>(&instruction);
	switch (cas ? cas->getFailureOrdering() : AtomicOrdering::NotAtomic) {
	case AtomicOrdering::Monotonic: return GT_ORDERING_RELAXED;
	case AtomicOrdering::Acquire: return GT_ORDERING_ACQUIRE;
	case AtomicOrdering::SequentiallyConsistent: return GT_ORDERING_SEQ_CST;
	default: return GT_ORDERING_NOT_ATOMIC;
	}
}

const DILocation *ownLocationOf(const Instruction &instruction)
{
	const DILocation *location = instruction.getDebugLoc();
	return location && (location->getLine() != 0 || location->getInlinedAt()) ? location : nullptr;
}

} // namespace

const Stack &stackOf(StackId id)
{
	std::lock_guard guard(all().lock);
	return all().stacks[id];
}

// An `alloca` has no line, and nor have some instructions that GenMC's passes insert.
const DILocation *Stacks::locationOf(const Instruction &instruction)
{
	if (isa<AllocaInst>(instruction)) {
		for (const auto &binding : variables_.boundTo(instruction, *instruction.getFunction()))
			if (binding.isAddress)
				return binding.location;
		return ownLocationOf(instruction);
	}
	for (const auto *before = &instruction; before; before = before->getPrevNode())
		if (const auto *location = ownLocationOf(*before))
			return location;
	for (const auto *after = &instruction; after; after = after->getNextNode())
		if (const auto *location = ownLocationOf(*after))
			return location;
	return nullptr;
}

// Adds the instruction's frames, one for each function that it was inlined through, to its caller's.
void Stacks::addFrames(Stack &stack, const Instruction &instruction)
{
	auto add = [&](const DIFile *where, unsigned line, unsigned column, const DISubprogram &function) {
		const auto &file = program_.files().of(where);
		if (line == 0 || file.owner == Owner::GenMC)
			return;
		stack.frame.line = line;
		stack.frame.column = column;
		stack.frame.facts = program_.factsOf(function);
		stack.source = frame_id(session_, stack.source, file.path, function.getName().str(), stack.frame);
	};
	SmallVector<const DILocation *> locations;
	for (const auto *at = locationOf(instruction); at; at = at->getInlinedAt())
		locations.push_back(at);
	for (const auto *at : reverse(locations))
		add(at->getFile(), at->getLine(), at->getColumn(), *at->getScope()->getSubprogram());
	if (const auto *function = instruction.getFunction()->getSubprogram(); function && locations.empty())
		add(function->getFile(), function->getLine(), 0, *function);
}

FoundStack Stacks::intern(const Instruction &instruction, StackId caller, bool allocates)
{
	if (auto known = known_.find({&instruction, caller}); known != known_.end())
		return known->second;
	const auto &call = stackOf(caller);
	Stack stack{call.source, call.frame, &instruction, caller};
	stack.frame.failure_ordering = failureOrderingOf(instruction);
	if (auto loops = spinLoops_.around(instruction); !loops.empty()) {
		stack.frame.spin_loop = spinLoopId(call.source, *instruction.getFunction(), loops.back().number);
		stack.frame.loop_carries_value = loops.back().carriesValue;
		stack.frame.spin_depth += loops.size();
	}
	addFrames(stack, instruction);
	if (const auto *assumption = assumptionAfter(instruction))
		stack.assumption = intern(*assumption, caller, false).id;
	if (allocates) {
		SmallVector<const Instruction *> calls;
		for (const auto *outer = &call; outer->instruction; outer = &stackOf(outer->caller))
			calls.push_back(outer->instruction);
		stack.allocated = types_.of(instruction, calls);
		stack.allocatedName = name_id(session_, stack.allocated.name);
	}
	return known_[{&instruction, caller}] = keep(std::move(stack));
}

StackId Stacks::of(const Function &function)
{
	auto &known = known_[{&function, 0}];
	if (known.id)
		return known.id;
	Stack stack;
	std::string file, name = function.getName().str();
	if (const auto *info = function.getSubprogram()) {
		name = info->getName().str();
		if (const auto &defined = program_.files().of(info->getFile()); defined.owner != Owner::GenMC) {
			file = defined.path;
			stack.frame.line = info->getLine();
			stack.frame.facts = program_.factsOf(*info);
		}
	}
	stack.source = frame_id(session_, 0, file, name, stack.frame);
	return (known = keep(std::move(stack))).id;
}

} // namespace genmc_trace
