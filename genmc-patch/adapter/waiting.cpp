#include "waiting.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace genmc_trace {
namespace {

// `GENMC_ASSUME_SPINLOOP` in GenMC's headers.
constexpr uint64_t spinloopAssumption = 2;

const Function *calleeOf(const Instruction &instruction)
{
	const auto *call = dyn_cast<CallBase>(&instruction);
	return call ? call->getCalledFunction() : nullptr;
}

bool calls(const Instruction &instruction, StringRef name)
{
	const auto *callee = calleeOf(instruction);
	return callee && callee->getName() == name;
}

bool mayFailAssumption(const Instruction &instruction)
{
	if (!calls(instruction, "__VERIFIER_assume_internal"))
		return false;
	const auto *condition = dyn_cast<ConstantInt>(instruction.getOperand(0));
	return !condition || condition->isZero();
}

bool startsIteration(const Instruction &instruction) { return calls(instruction, "__VERIFIER_spin_start"); }

bool marksSpinLoop(const Instruction &instruction)
{
	if (mayFailAssumption(instruction)) {
		const auto *type = dyn_cast<ConstantInt>(instruction.getOperand(1));
		return type && type->equalsInt(spinloopAssumption);
	}
	// A mark that is written by hand may be in a function of its own, which is not always inlined.
	const auto *callee = calleeOf(instruction);
	return startsIteration(instruction) || (callee && callee->size() == 1 && any_of(callee->front(), startsIteration));
}

bool carriesValue(const Loop &loop)
{
	for (const auto &phi : loop.getHeader()->phis())
		for (const auto &incoming : phi.incoming_values()) {
			const Value *value = incoming;
			while (const auto *cast = dyn_cast<CastInst>(value))
				value = cast->getOperand(0);
			if (!loop.contains(phi.getIncomingBlock(incoming)) && isa<LoadInst, ExtractValueInst, PHINode>(value))
				return true;
		}
	return false;
}

// Those that can be reached before the next access to memory, the nearest first.
SmallVector<const Instruction *> assumptionsAfter(const Instruction &start)
{
	SmallVector<const Instruction *> assumptions;
	SetVector<const Instruction *> reached;
	reached.insert(start.getNextNode());
	for (size_t next = 0; next < reached.size(); next++) {
		const auto *instruction = reached[next];
		if (mayFailAssumption(*instruction))
			assumptions.push_back(instruction);
		if (instruction->isTerminator()) {
			for (const auto *block : successors(instruction))
				reached.insert(&block->front());
		} else if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
			reached.insert(instruction->getNextNode());
		}
	}
	return assumptions;
}

} // namespace

void SpinLoops::findIn(const Function &function)
{
	// Neither analysis changes the function.
	DominatorTree dominators(const_cast<Function &>(function));
	LoopInfo loops(dominators);
	DenseMap<const Loop *, unsigned> numbers;
	for (const auto &instruction : instructions(function))
		if (marksSpinLoop(instruction))
			numbers.try_emplace(loops.getLoopFor(instruction.getParent()), numbers.size());
	for (const auto &block : function) {
		auto &around = loops_[&block];
		for (const auto *loop = loops.getLoopFor(&block); loop; loop = loop->getParentLoop())
			if (auto number = numbers.find(loop); number != numbers.end())
				around.insert(around.begin(), SpinLoop{number->second, carriesValue(*loop)});
	}
}

SmallVector<SpinLoop, 2> SpinLoops::around(const Instruction &instruction)
{
	if (!loops_.count(instruction.getParent()))
		findIn(*instruction.getFunction());
	auto loops = loops_.lookup(instruction.getParent());
	if (!mayFailAssumption(instruction))
		return loops;
	// If leaving a loop would only end a round of the loop around it, as in a test-and-test-and-set
	// lock, GenMC blocks the thread inside the inner one in either case. So it counts as the outer's.
	for (const auto *later : assumptionsAfter(instruction)) {
		auto outer = loops_.lookup(later->getParent());
		if (marksSpinLoop(*later) && !outer.empty() && outer.size() < loops.size() &&
		    outer.back().number == loops[outer.size() - 1].number)
			loops = outer;
	}
	return loops;
}

const Instruction *assumptionAfter(const Instruction &read)
{
	if (!isa<LoadInst, AtomicCmpXchgInst>(read))
		return nullptr;
	auto assumptions = assumptionsAfter(read);
	return assumptions.empty() ? nullptr : assumptions.front();
}

} // namespace genmc_trace
