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
	return loops_.lookup(instruction.getParent());
}

const Instruction *assumptionAfter(const Instruction &read)
{
	if (!isa<LoadInst, AtomicCmpXchgInst>(read))
		return nullptr;
	SetVector<const Instruction *> reached;
	reached.insert(read.getNextNode());
	for (size_t next = 0; next < reached.size(); next++) {
		const auto *instruction = reached[next];
		if (mayFailAssumption(*instruction))
			return instruction;
		if (instruction->isTerminator()) {
			for (const auto *block : successors(instruction))
				reached.insert(&block->front());
		} else if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
			reached.insert(instruction->getNextNode());
		}
	}
	return nullptr;
}

} // namespace genmc_trace
