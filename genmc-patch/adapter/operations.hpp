// Lists what a function does to shared memory, itself or through the functions that it calls.
#ifndef GENMC_TRACE_OPERATIONS_HPP
#define GENMC_TRACE_OPERATIONS_HPP

#include "body.hpp"

namespace llvm {
class CallBase;
}

namespace genmc_trace {

struct Operation {
	enum class Kind : uint8_t {
		Load,
		Store,
		// A fetch-and-add or a fetch-and-subtract.
		Count,
		// Any other read-modify-write but a compare-exchange.
		Exchange,
		CompareExchange,
		Fence,
		Allocate,
		Free,
		// Of threads, mutexes, barriers, condition variables or hazard pointers.
		LibraryCall,
		// An assertion, an assumption, a yield, or another call that touches no shared memory.
		Incidental,
		// A call through a pointer, or recursion.
		Unknown,
	};

	Kind kind;
	bool isAtomic = false;
	Address address = {};
	// What is written or expected, the size that is allocated, or the pointer that is freed.
	llvm::SmallVector<Inputs, 2> values = {};
	// What chooses the memory order.
	Inputs order = {};
	// The user's type that the location is all of, where a parameter points to it: an atomic type, or
	// a data structure of one word.
	llvm::StringRef givenAs = "";
	// This function is the one that looks inside that type, and does not just pass it on.
	bool opensType = false;

	bool isAccess() const { return kind < Kind::Fence; }
	bool callsLibrary() const { return kind >= Kind::Allocate && kind <= Kind::LibraryCall; }
	bool operator==(const Operation &) const = default;
};

class Operations {
public:
	Operations(const SourceFiles &files, Variables &variables) : files_(files), variables_(variables) {}

	// Accesses that are alike stand once, and plain ones to local variables not at all.
	std::vector<Operation> of(const Body &body);

private:
	std::vector<Operation> of(const llvm::Function &function);
	std::vector<Operation> of(const llvm::CallBase &call, const Body &body);
	std::vector<Operation> of(const llvm::Instruction &instruction, const Body &body);
	const llvm::DILocation *libraryCallAround(const llvm::Instruction &instruction) const;

	const SourceFiles &files_;
	Variables &variables_;
	llvm::DenseMap<const llvm::Function *, std::vector<Operation>> known_;
};

} // namespace genmc_trace

#endif
