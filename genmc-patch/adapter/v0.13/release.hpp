// Where GenMC v0.12 and v0.13 differ from other releases. docs/internals/porting.md explains each item.
#ifndef GENMC_TRACE_RELEASE_HPP
#define GENMC_TRACE_RELEASE_HPP

#include "Config/Config.hpp"
#include "ExecutionGraph/Consistency/ConsistencyChecker.hpp"
#include "ExecutionGraph/ExecutionGraph.hpp"
#include "Runtime/Interpreter.h"
#include "Support/Error.hpp"
#include "Verification/VerificationError.hpp"
#include "Verification/WorkList.hpp"
#include "config.h"

namespace genmc_trace::release {

using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;

constexpr bool haltsAtOnce = true;
constexpr bool optionalUncountsBlocked = true;

inline bool isHole(const EventLabel &label) { return isa<EmptyLabel>(&label); }
inline bool isFailedLock(const EventLabel &label) { return isa<LockNotAcqBlockLabel>(&label); }
inline bool orderingFollowsRf(const EventLabel &) { return false; }

inline SAddr addressOf(const MallocLabel &label) { return label.getAllocAddr(); }
inline uint64_t sizeOf(const MallocLabel &label) { return label.getAllocSize(); }
inline SAddr addressOf(const FreeLabel &label) { return label.getFreedAddr(); }
inline bool accessesPointer(const MemAccessLabel &label) { return label.getType() == AType::Pointer; }

inline std::optional<SVal> initialValue(const MemAccessLabel &label, const ExecutionGraph &,
					llvm::Interpreter &interpreter)
{
	if (!interpreter.isStaticallyAllocated(label.getAddr()))
		return {};
	return interpreter.getLocInitVal(label.getAccess());
}

inline bool isReplay(const Revisit &) { return false; }
inline std::optional<Event> spuriouslyFailsOn(const Revisit &) { return {}; }

std::string toString(const auto &printable)
{
	std::string text;
	llvm::raw_string_ostream(text) << printable;
	return text;
}

} // namespace genmc_trace::release

#endif
