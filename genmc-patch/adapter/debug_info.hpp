// Small questions about LLVM's debug information.
#ifndef GENMC_TRACE_DEBUG_INFO_HPP
#define GENMC_TRACE_DEBUG_INFO_HPP

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace llvm {
class Function;
class StructType;
} // namespace llvm

namespace genmc_trace {

// A null type stands for `void`, or for one that is not known.

// Looks through typedefs and qualifiers.
const llvm::DIType *underlying(const llvm::DIType *type);
uint64_t bytesOf(const llvm::DIType *type);
// The first that has a name, of a type and the qualifiers and typedefs that it is made of.
const llvm::DIType *firstNamed(const llvm::DIType *type);
// Whether it is declared `_Atomic`.
bool isAtomic(const llvm::DIType *type);
bool isPointer(const llvm::DIType *type);
const llvm::DIType *pointee(const llvm::DIType *type);
const llvm::DIType *returnTypeOf(const llvm::DISubprogram *function);

// The name that the source has for a struct of the IR: `node` for `class.queue::node.3`.
llvm::StringRef sourceNameOf(const llvm::StructType &record);

// Says that a value of the IR is a variable of the source.
struct Binding {
	const llvm::DILocalVariable *variable;
	const llvm::DILocation *location;
	// The value is the variable's address, as an `alloca` is.
	bool isAddress;
};

class Variables {
public:
	llvm::SmallVector<Binding, 2> boundTo(const llvm::Value &value, const llvm::Function &function);

private:
	llvm::DenseMap<const llvm::Function *, llvm::DenseMap<const llvm::Value *, llvm::SmallVector<Binding, 2>>>
		known_;
};

} // namespace genmc_trace

#endif
