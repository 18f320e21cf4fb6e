// Finds the loops that GenMC cuts short, and the assumptions that loads decide, in the IR that it runs.
#ifndef GENMC_TRACE_WAITING_HPP
#define GENMC_TRACE_WAITING_HPP

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
} // namespace llvm

namespace genmc_trace {

struct SpinLoop {
	// The same in every copy of the module.
	unsigned number;
	// It starts from a value that was read before it, and hands it from iteration to iteration.
	bool carriesValue;
};

class SpinLoops {
public:
	// Those of its own function that are around an instruction, outermost first.
	llvm::SmallVector<SpinLoop, 2> around(const llvm::Instruction &instruction);

private:
	void findIn(const llvm::Function &function);

	llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<SpinLoop, 2>> loops_;
};

// The nearest assumption that follows a load or a compare-exchange, with no other access between them.
const llvm::Instruction *assumptionAfter(const llvm::Instruction &read);

} // namespace genmc_trace

#endif
