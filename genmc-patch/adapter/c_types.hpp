// Names the parts of an object, and types its allocations, from LLVM's debug information.
#ifndef GENMC_TRACE_C_TYPES_HPP
#define GENMC_TRACE_C_TYPES_HPP

#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <string>

namespace llvm {
class DIType;
class Instruction;
class Module;
} // namespace llvm

namespace genmc_trace {

enum class Scalar : uint8_t { Unknown, Signed, Unsigned, Pointer };

struct Part {
	// What follows the object's name: `.next`, `[2].value`, `+8` or nothing.
	std::string path;
	Scalar scalar = Scalar::Unknown;
};

// The innermost part at `offset` of an object of `size` bytes, which holds one `type` or an
// array of them. The type may be null.
Part partAt(const llvm::DIType *type, uint64_t size, uint64_t offset);

struct Allocated {
	// The variable's name, the name of the struct on the heap, or `heap`.
	std::string name;
	const llvm::DIType *type = nullptr;
};

class AllocationTypes {
public:
	explicit AllocationTypes(const llvm::Module &module);

	// What an `alloca`, or a call that allocates, is for.
	Allocated of(const llvm::Instruction &allocation) const;

private:
	const llvm::DIType *fromUses(const llvm::Instruction &allocation) const;

	llvm::StringMap<const llvm::DIType *> byName_;
};

} // namespace genmc_trace

#endif
