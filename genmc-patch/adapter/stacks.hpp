// Interns the call stack of each instruction that makes an event, with inlined and real calls alike.
#ifndef GENMC_TRACE_STACKS_HPP
#define GENMC_TRACE_STACKS_HPP

#include "allocation_types.hpp"
#include "program.hpp"
#include "waiting.hpp"

#include <array>

namespace genmc_trace {

// Labels carry these to other workers, so a stack is the process's and never changes. 0 is the empty one.
using StackId = uint32_t;

// An instruction, and the calls that led to it.
struct Stack {
	// The session's id; 0 if no line is known.
	uint32_t source = 0;
	// Of the innermost frame.
	FrameInfo frame = {};
	// These two are for the worker that made the stack, whose module holds the instruction.
	const llvm::Instruction *instruction = nullptr;
	StackId caller = 0;
	// For a read: the stack of the assumption that its value decides, or 0.
	StackId assumption = 0;
	// For an allocation: what it holds, and the session's id of that name.
	Allocated allocated = {};
	uint32_t allocatedName = 0;
};

// Takes a lock.
const Stack &stackOf(StackId id);

struct FoundStack {
	StackId id = 0;
	bool hasLine = false;
};

class Stacks {
public:
	Stacks(const Session &session, const Program &program, const llvm::Module &module)
		: session_(session), program_(program), types_(module, variables_)
	{}

	// `caller` is the stack of the real call that the instruction runs in.
	FoundStack of(const llvm::Instruction &instruction, StackId caller, bool allocates)
	{
		auto &recent = recent_[(reinterpret_cast<uintptr_t>(&instruction) + caller) * 0x9e3779b97f4a7c15 >> 56];
		if (recent.instruction != &instruction || recent.caller != caller) [[unlikely]]
			recent = {&instruction, caller, intern(instruction, caller, allocates)};
		return recent.stack;
	}

	// One frame, where the function is defined.
	StackId of(const llvm::Function &function);

private:
	struct Recent {
		const llvm::Instruction *instruction;
		StackId caller;
		FoundStack stack;
	};

	FoundStack intern(const llvm::Instruction &instruction, StackId caller, bool allocates);
	const llvm::DILocation *locationOf(const llvm::Instruction &instruction);
	void addFrames(Stack &stack, const llvm::Instruction &instruction);

	const Session &session_;
	const Program &program_;
	Variables variables_;
	AllocationTypes types_;
	SpinLoops spinLoops_;
	llvm::DenseMap<std::pair<const void *, StackId>, FoundStack> known_;
	std::array<Recent, 256> recent_{};
};

} // namespace genmc_trace

#endif
