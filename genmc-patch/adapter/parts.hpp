// Names the parts of an object, from its type in LLVM's debug information.
#ifndef GENMC_TRACE_PARTS_HPP
#define GENMC_TRACE_PARTS_HPP

#include "debug_info.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/Twine.h>
#include <llvm/Support/Allocator.h>

namespace genmc_trace {

// For what is kept of each address. Smaller blocks of the heap would lie between GenMC's labels, and
// slow its passes over a large graph by some 4%.
using Arena = llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 256 << 10>;

llvm::StringRef keep(const llvm::Twine &text, Arena &memory);

struct Part {
	// What follows the object's name: `.next`, `[2].value`, `+8` or nothing.
	llvm::StringRef path;
	// Null if it is not known, and for an array that only the size of its allocation shows.
	const llvm::DIType *type = nullptr;
	// Whether the part begins at the offset that was asked for.
	bool startsThere = false;
};

// The object, and each part around `offset` from the outermost in; the last starts there. The object
// has `size` bytes, and holds one `type` or an array of them. The field of an atomic type has no name.
// The result and its paths lie in `memory`.
llvm::ArrayRef<Part> partsAt(const llvm::DIType *type, uint64_t size, uint64_t offset,
			     const llvm::StringSet<> &atomicTypes, Arena &memory);

// The one of these that a pointer to `pointee` points to.
const Part &targetAmong(llvm::ArrayRef<Part> parts, const llvm::DIType *pointee);

enum class Scalar : uint8_t { Unknown, Signed, Unsigned, Pointer };

Scalar scalarOf(const llvm::DIType *type);

} // namespace genmc_trace

#endif
