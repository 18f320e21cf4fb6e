// Gives addresses the names that the user's program has for them.
#ifndef GENMC_TRACE_NAMES_HPP
#define GENMC_TRACE_NAMES_HPP

#include "parts.hpp"
#include "stacks.hpp"

#include <map>
#include <tuple>

namespace llvm {
class ExecutionEngine;
}

namespace genmc_trace {

struct Place {
	// Ids of the session.
	uint32_t location = 0;
	uint32_t object = 0;
	Scalar scalar = Scalar::Unknown;
	llvm::StringRef objectName = {};
	llvm::ArrayRef<Part> parts = {};

	bool startsObject() const { return !parts.empty() && parts.front().startsThere; }
	const llvm::DIType *type() const { return parts.empty() ? nullptr : parts.back().type; }
};

// One allocation. Its name does not depend on other threads, nor on the order of exploration.
struct Allocation {
	const Stack *stack;
	uint32_t thread;
	// From 1, among its thread's allocations of this name.
	uint32_t ordinal;
	uint64_t size;
};

class Names {
public:
	Names(const Session &session, const Program &program, const llvm::Module &module, llvm::ExecutionEngine &engine);

	// In a global variable, or at a function; `location` is 0 if the address is neither.
	const Place &global(uint64_t address);
	const Place &within(const Allocation &allocation, uint64_t offset);
	// An address that nothing was allocated at.
	const Place &stray(uint64_t address);

	// The session's id of what a pointer of this type points to; 0 if the place has no name.
	uint32_t target(const Place &place, const llvm::DIType *pointer);

private:
	struct Global {
		std::string name;
		const llvm::DIType *type;
		uint64_t size;
	};

	const Place &place(const llvm::Twine &object, const llvm::DIType *type, uint64_t size, uint64_t offset);

	const Session &session_;
	const Program &program_;
	std::map<uint64_t, Global> globals_;
	Arena memory_;
	llvm::DenseMap<uint64_t, const Place *> globalPlaces_;
	llvm::DenseMap<std::tuple<const Stack *, uint64_t, uint64_t>, const Place *> allocatedPlaces_;
	std::map<uint64_t, const Place *> strayPlaces_;
};

} // namespace genmc_trace

#endif
