// What GenMC's front end calls to set recording up. Without -trace-out, no driver gets an observer.
#ifndef GENMC_TRACE_HOOKS_HPP
#define GENMC_TRACE_HOOKS_HPP

#include "observer.hpp"

#include <optional>

struct Config;
namespace llvm {
class Interpreter;
class Module;
namespace cl {
class OptionCategory;
}
} // namespace llvm

namespace genmc_trace {

void addOptions(llvm::cl::OptionCategory &category, int argc, char **argv);

// Before GenMC inlines the program's functions and rewrites its loops.
void programCompiled(const llvm::Module &module);

enum class Mode {
	Verification,
	// Random executions before verification. One is kept only if the run ends in it.
	Estimation,
	// Random executions instead of verification. All are kept.
	Sampling,
};

// The options that releases keep in different places.
struct Input {
	std::string file;
	std::string entryFunction;
	unsigned workers;
	std::optional<unsigned> unroll;
};

// Lives as long as GenMC explores in one mode.
class Phase {
public:
	Phase(Mode mode, const Config &config, const llvm::Module &module, const Input &input);
	Phase(const Phase &) = delete;
	~Phase();
};

// Lives as long as a driver explores one graph that it was given, and sets this thread's observer.
class Task {
public:
	Task(llvm::Interpreter &interpreter, State state);
	Task(const Task &) = delete;
	~Task();
};

} // namespace genmc_trace

#endif
