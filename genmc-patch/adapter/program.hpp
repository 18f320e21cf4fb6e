// What is known of the checked program as the compiler made it, before GenMC inlines its functions.
#ifndef GENMC_TRACE_PROGRAM_HPP
#define GENMC_TRACE_PROGRAM_HPP

#include "source_files.hpp"

#include <llvm/ADT/StringSet.h>

#include <tuple>

namespace llvm {
class DISubprogram;
}

namespace genmc_trace {

// It never changes, and holds nothing of the module, so all workers can ask it about their own copies.
class Program {
public:
	explicit Program(const llvm::Module &module);

	const SourceFiles &files() const { return files_; }

	// Readers tell wrappers by these; trace/src/stacks/facts.rs says what each means.
	FunctionFacts factsOf(const llvm::DISubprogram &function) const;

	// The names of the types that the program uses as it would use `atomic_int`.
	const llvm::StringSet<> &atomicTypes() const { return atomicTypes_; }

private:
	using FunctionKey = std::tuple<std::string, unsigned, std::string, std::string>;
	FunctionKey keyOf(const llvm::DISubprogram &function) const;

	SourceFiles files_;
	std::map<FunctionKey, FunctionFacts> facts_;
	llvm::StringSet<> atomicTypes_;
};

} // namespace genmc_trace

#endif
