// Where GenMC v0.20 differs from other releases. docs/internals/porting.md explains each item.
#ifndef GENMC_TRACE_RELEASE_HPP
#define GENMC_TRACE_RELEASE_HPP

#include "Runtime/Interpreter.h"
#include "genmc/Execution/Consistency/ConsistencyChecker.hpp"
#include "genmc/Execution/ExecutionGraph.hpp"
#include "genmc/Execution/LabelVisitor.hpp"
#include "genmc/Support/Error.hpp"
#include "genmc/Verification/Config.hpp"
#include "genmc/Verification/VerificationError.hpp"
#include "genmc/Verification/WorkList.hpp"
#include "genmc/lli_config.h"

namespace genmc_trace::release {

using genmc::cast;
using genmc::dyn_cast;
using genmc::isa;

constexpr bool haltsAtOnce = false;
constexpr bool optionalUncountsBlocked = false;

inline bool isHole(const EventLabel &label) { return label.isSkeleton(); }
inline bool isFailedLock(const EventLabel &) { return false; }
inline bool orderingFollowsRf(const EventLabel &label) { return isa<CasReadLabel>(&label); }

inline SAddr addressOf(const MemLifecycleLabel &label) { return label.getAddr(); }
inline uint64_t sizeOf(const MallocLabel &label) { return label.getSize().get(); }
inline bool accessesPointer(const MemAccessLabel &) { return false; }

inline std::optional<SVal> initialValue(const MemAccessLabel &label, const ExecutionGraph &graph, llvm::Interpreter &)
{
	if (!graph.getState().isStatic(label.getAddr()))
		return {};
	return graph.getState().readStaticInitValue(label.getAccess());
}

inline bool isReplay(const Revisit &revisit) { return isa<ReplayForwardRevisit>(&revisit); }

inline std::optional<Event> spuriouslyFailsOn(const Revisit &revisit)
{
	const auto *failure = dyn_cast<WeakCasFailureRevisit>(&revisit);
	return failure ? std::optional(failure->getRev()) : std::nullopt;
}

std::string toString(const auto &printable) { return std::format("{}", printable); }

} // namespace genmc_trace::release

#endif
