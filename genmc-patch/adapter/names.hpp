// Gives addresses the names that the user's program has for them.
#ifndef GENMC_TRACE_NAMES_HPP
#define GENMC_TRACE_NAMES_HPP

#include "sites.hpp"

#include <map>
#include <tuple>

namespace llvm {
class ExecutionEngine;
}

namespace genmc_trace {

// Ids of the session.
struct Place {
	uint32_t location = 0;
	uint32_t object = 0;
	// What a pointer to this address points to: the whole object, if it starts here.
	uint32_t target = 0;
	Scalar scalar = Scalar::Unknown;
};

// One allocation. Its name does not depend on other threads, nor on the order of exploration.
struct Allocation {
	const Site *site;
	uint32_t thread;
	// From 1, among its thread's allocations of this name.
	uint32_t ordinal;
	uint64_t size;
};

class Names {
public:
	Names(const Session &session, const llvm::Module &module, llvm::ExecutionEngine &engine);

	// In a global variable, or at a function; `location` is 0 if the address is neither.
	Place global(uint64_t address);
	Place within(const Allocation &allocation, uint64_t offset);
	// An address that nothing was allocated at.
	Place stray(uint64_t address);

private:
	struct Global {
		std::string name;
		const llvm::DIType *type;
		uint64_t size;
	};

	Place place(const std::string &object, const llvm::DIType *type, uint64_t size,
		    uint64_t offset);

	const Session &session_;
	std::map<uint64_t, Global> globals_;
	llvm::DenseMap<uint64_t, Place> globalPlaces_;
	llvm::DenseMap<std::tuple<const Site *, uint64_t, uint64_t>, Place> allocatedPlaces_;
};

} // namespace genmc_trace

#endif
