// Finds the line of the user's own source that an instruction stands for.
#ifndef GENMC_TRACE_SITES_HPP
#define GENMC_TRACE_SITES_HPP

#include "c_types.hpp"
#include "genmc-trace-shim/src/bridge.rs.h"

#include <llvm/ADT/DenseMap.h>

#include <array>

namespace llvm {
class DIFile;
class DILocation;
class Function;
} // namespace llvm

namespace genmc_trace {

// Where an event comes from.
struct Site {
	// The session's id; 0 if the line is not known.
	uint32_t source = 0;
	std::string file;
	uint32_t line = 0;
	// For an allocation: what it holds, and the session's id of that name.
	Allocated allocated;
	uint32_t allocatedName = 0;
};

// Labels carry these to other workers, so a site is the process's and never changes. 0 is nowhere.
using SiteId = uint32_t;

// Takes a lock.
const Site &siteOf(SiteId id);

struct FoundSite {
	SiteId id = 0;
	bool hasLine = false;
};

// Tells the user's files from GenMC's and the system's headers.
class UserCode {
public:
	// The innermost frame of an instruction, inlined or not, that is in a user's file.
	const llvm::DILocation *locationOf(const llvm::Instruction &instruction);

	// The files that any instruction's location is in.
	rust::Vec<ProgramFile> filesOf(const llvm::Module &module);

private:
	bool contains(const llvm::DIFile *file);

	llvm::DenseMap<const llvm::DIFile *, bool> verdicts_;
};

class Sites {
public:
	Sites(const Session &session, const llvm::Module &module)
		: session_(session), types_(module)
	{}

	// `caller` is the call that led here; it gives the line if the instruction has none of the user's.
	FoundSite of(const llvm::Instruction &instruction, const llvm::Instruction *caller, bool allocates);
	FoundSite of(const llvm::Instruction &instruction, bool allocates)
	{
		auto &recent = recent_[reinterpret_cast<uintptr_t>(&instruction) * 0x9e3779b97f4a7c15 >> 56];
		if (recent.first != &instruction) [[unlikely]]
			recent = {&instruction, of(instruction, nullptr, allocates)};
		return recent.second;
	}
	bool isInUserCode(const llvm::Instruction &instruction);

	// Where a function is defined.
	FoundSite of(const llvm::Function &function);

private:
	const Session &session_;
	AllocationTypes types_;
	UserCode userCode_;
	llvm::DenseMap<std::pair<const void *, const void *>, FoundSite> known_;
	std::array<std::pair<const llvm::Instruction *, FoundSite>, 256> recent_{};
};

} // namespace genmc_trace

#endif
