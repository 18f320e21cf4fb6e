// Finds the line of the user's own source that an instruction stands for.
#ifndef GENMC_TRACE_SITES_HPP
#define GENMC_TRACE_SITES_HPP

#include "c_types.hpp"
#include "genmc-trace-shim/src/bridge.rs.h"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <deque>

namespace llvm {
class DIFile;
class DILocation;
class Function;
} // namespace llvm

namespace genmc_trace {

// Where an event comes from. Labels carry sites to other workers, so a site never changes.
struct Site {
	// The session's id; 0 if the line is not known.
	uint32_t source = 0;
	std::string file;
	uint32_t line = 0;
	// For an allocation: what it holds, and the session's id of that name.
	Allocated allocated;
	uint32_t allocatedName = 0;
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

	const Site &nowhere() const { return nowhere_; }

	// `caller` is the call that led here; it gives the line if the instruction has none of the user's.
	const Site &of(const llvm::Instruction &instruction, const llvm::Instruction *caller,
		       bool allocates);
	const Site &of(const llvm::Instruction &instruction, bool allocates)
	{
		auto &recent = recent_[reinterpret_cast<uintptr_t>(&instruction) * 0x9e3779b97f4a7c15 >> 56];
		if (recent.first != &instruction) [[unlikely]]
			recent = {&instruction, &of(instruction, nullptr, allocates)};
		return *recent.second;
	}
	bool isInUserCode(const llvm::Instruction &instruction);

	// Where a function is defined.
	const Site &of(const llvm::Function &function);

private:
	const Session &session_;
	AllocationTypes types_;
	UserCode userCode_;
	Site nowhere_;
	std::deque<Site> storage_;
	llvm::DenseMap<std::pair<const void *, const void *>, const Site *> known_;
	std::array<std::pair<const llvm::Instruction *, const Site *>, 256> recent_{};
};

} // namespace genmc_trace

#endif
