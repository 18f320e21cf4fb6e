#include "options.hpp"
#include "hooks.hpp"

#include <llvm/Support/CommandLine.h>

namespace genmc_trace {

static Options chosen;

const Options &options() { return chosen; }

// GenMC resets every option after parsing, so callbacks keep the values.
void addOptions(llvm::cl::OptionCategory &category, int argc, char **argv)
{
	namespace cl = llvm::cl;
	chosen.arguments.assign(argv + 1, argv + argc);
	static cl::opt<std::string> out(
		"trace-out", cl::value_desc("file"), cl::cat(category),
		cl::desc("Record the exploration for genmc-trace"),
		cl::callback([](const std::string &path) { chosen.out = path; }));
	static cl::opt<std::string> program(
		"trace-program", cl::value_desc("name"), cl::cat(category),
		cl::desc("What the trace calls the program, such as the source of an input in LLVM IR"),
		cl::callback([](const std::string &name) { chosen.program = name; }));
	static cl::opt<unsigned long long> maxSteps(
		"trace-max-steps", cl::value_desc("N"), cl::cat(category),
		cl::desc("Stop recording, but not verifying, after N steps (0: no limit)"),
		cl::callback([](const unsigned long long &steps) { chosen.maxSteps = steps; }));
	static cl::opt<bool> omitSources(
		"trace-no-sources", cl::cat(category),
		cl::desc("Leave the program's source files out of the trace"),
		cl::callback([](const bool &omit) { chosen.omitSources = omit; }));
	static cl::opt<bool> printHb(
		"trace-print-hb", cl::Hidden, cl::cat(category),
		cl::desc("While recording, print each execution's hb views, to test genmc-trace's own"),
		cl::callback([](const bool &print) { chosen.printHb = print; }));
}

} // namespace genmc_trace
