// Traces the values and addresses in one function back to its parameters. The IR is as the compiler
// made it, so a variable is most often an `alloca` that is stored to and loaded from.
#ifndef GENMC_TRACE_BODY_HPP
#define GENMC_TRACE_BODY_HPP

#include "debug_info.hpp"
#include "source_files.hpp"

#include <optional>

namespace llvm {
class Instruction;
} // namespace llvm

namespace genmc_trace {

// What a value is computed from.
struct Inputs {
	// One bit for each.
	uint64_t parameters = 0;
	// Shared memory, or the result of a call.
	bool hasUnknown = false;
	// A constant that only an algorithm gives a meaning: one that is added, or any but 0, 1 and -1.
	bool hasOwnNumber = false;

	bool isConstant() const { return parameters == 0 && !hasUnknown; }
	void add(Inputs other)
	{
		parameters |= other.parameters;
		hasUnknown |= other.hasUnknown;
		hasOwnNumber |= other.hasOwnNumber;
	}
	bool operator==(const Inputs &) const = default;
};

struct Address {
	enum class Base : uint8_t { Local, Parameter, Elsewhere };

	Base base = Base::Elsewhere;
	unsigned parameter = 0;
	// It is one of several fields or elements of what the base points to.
	bool picksField = false;

	bool operator==(const Address &) const = default;
};

// A function, or one of its copies that the compiler has inlined into `function`.
class Body {
public:
	Body(const llvm::Function &function, const llvm::DISubprogram *info, const llvm::DILocation *inlinedAt,
	     const SourceFiles &files, Variables &variables);

	llvm::ArrayRef<const llvm::Instruction *> instructions() const { return instructions_; }
	// Whether the instruction is written in this function, and not in one inlined into it.
	bool isOwn(const llvm::Instruction &instruction) const;

	Inputs inputsOf(const llvm::Value &value) const;
	Address addressOf(const llvm::Value &pointer) const { return addressOf(pointer, 0); }

	// What a parameter points to, if the user has declared that as a struct, a union or an atomic.
	const llvm::DIType *userTypeBehind(unsigned parameter) const;

private:
	bool isHere(const llvm::DILocation &location) const;
	bool isInLibrary(const llvm::Value &value) const;
	std::optional<unsigned> parameterOf(const llvm::Value &value) const;
	Address addressOf(const llvm::Value &pointer, unsigned depth) const;

	const llvm::Function &function_;
	const llvm::DISubprogram *info_;
	const llvm::DILocation *inlinedAt_;
	const SourceFiles &files_;
	Variables &variables_;
	std::vector<const llvm::Instruction *> instructions_;
	// The values that are stored in each `alloca`.
	llvm::DenseMap<const llvm::Value *, llvm::SmallVector<const llvm::Value *, 2>> stored_;
};

} // namespace genmc_trace

#endif
