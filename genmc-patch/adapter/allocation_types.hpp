// Works out what an allocation holds, from the variables that point to it and from its uses.
#ifndef GENMC_TRACE_ALLOCATION_TYPES_HPP
#define GENMC_TRACE_ALLOCATION_TYPES_HPP

#include "debug_info.hpp"

#include <llvm/ADT/StringMap.h>

#include <string>

namespace llvm {
class Instruction;
class Module;
} // namespace llvm

namespace genmc_trace {

struct Allocated {
	// The variable's name, the name of the struct on the heap, or `heap`.
	std::string name;
	const llvm::DIType *type = nullptr;
};

class AllocationTypes {
public:
	AllocationTypes(const llvm::Module &module, Variables &variables);

	// For an `alloca` or a call that allocates. `calls` are the real calls around it, innermost first.
	Allocated of(const llvm::Instruction &allocation, llvm::ArrayRef<const llvm::Instruction *> calls);

private:
	struct Candidate {
		const llvm::DIType *type;
		// The variable that has a pointer to this type, if one does.
		const llvm::DILocalVariable *variable = nullptr;
	};
	using Candidates = llvm::SmallVector<Candidate>;

	bool addUses(const llvm::Instruction &pointer, Candidates &candidates);
	const llvm::DIType *structOf(const llvm::Type *type) const;
	std::pair<const llvm::DIType *, uint64_t> objectAt(const llvm::Value &address, const llvm::Function &function);
	const llvm::DIType *pointeeAt(const llvm::Value &address, const llvm::Function &function);

	Variables &variables_;
	llvm::StringMap<const llvm::DIType *> byName_;
};

} // namespace genmc_trace

#endif
