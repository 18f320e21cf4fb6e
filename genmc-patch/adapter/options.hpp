// The flags that a patched GenMC gains.
#ifndef GENMC_TRACE_OPTIONS_HPP
#define GENMC_TRACE_OPTIONS_HPP

#include <cstdint>
#include <string>
#include <vector>

namespace genmc_trace {

struct Options {
	std::string out;
	std::string program;
	uint64_t maxSteps = 0;
	bool omitSources = false;
	bool printHb = false;
	std::vector<std::string> arguments;
};

const Options &options();

} // namespace genmc_trace

#endif
