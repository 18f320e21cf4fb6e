#include "program.hpp"
#include "operations.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace genmc_trace {
namespace {

using Kind = Operation::Kind;
using Copy = std::pair<const Function *, const DILocation *>;

// Each function's own body or, if the compiler has inlined it everywhere, its first copy.
MapVector<const DISubprogram *, Copy> bodiesIn(const Module &module)
{
	MapVector<const DISubprogram *, Copy> bodies;
	for (const auto &function : module)
		if (function.getSubprogram() && !function.isDeclaration())
			bodies.insert({function.getSubprogram(), {&function, nullptr}});
	for (const auto &function : module)
		for (const auto &instruction : instructions(function))
			for (const DILocation *at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
				bodies.insert({at->getScope()->getSubprogram(), {&function, at->getInlinedAt()}});
	return bodies;
}

// As for the expected value of a compare-exchange, which is read and written through a pointer.
bool passesValueByPointer(const Operation &operation)
{
	return operation.isAccess() && !operation.isAtomic && operation.address.base == Address::Base::Parameter &&
	       !operation.address.picksField &&
	       (operation.kind == Kind::Load || operation.values[0].parameters == 0);
}

bool buildsOrDestroys(const DISubprogram &function)
{
	const auto *type = dyn_cast_or_null<DICompositeType>(function.getScope());
	return type && function.getName().ltrim('~') == type->getName().split('<').first;
}

bool isLibraryCall(const Operation &operation) { return operation.kind == Kind::LibraryCall; }

bool isPlainAccessToThis(const Operation &operation)
{
	return operation.isAccess() && !operation.isAtomic && operation.address.base == Address::Base::Parameter &&
	       operation.address.parameter == 0;
}

// True of `check(ok)` and of `panic()`, but not of a function that works out what to assert.
bool decidesNothing(const Body &body)
{
	unsigned branches = 0;
	for (const auto *instruction : body.instructions()) {
		branches += instruction->isTerminator() && instruction->getNumSuccessors() > 1;
		const auto *comparison = dyn_cast<CmpInst>(instruction);
		const auto *other = comparison ? dyn_cast<Constant>(comparison->getOperand(1)) : nullptr;
		if (comparison && !(other && other->isNullValue() && comparison->isEquality()))
			return false;
	}
	return branches <= 1;
}

// Whether it masks or shifts a value that it has read, and so knows what the bits mean.
bool picksBits(const Body &body)
{
	return any_of(body.instructions(), [&](const Instruction *instruction) {
		bool isMask = instruction->isShift() || instruction->isIntDivRem() ||
			      instruction->getOpcode() == Instruction::And;
		return isMask && isa<ConstantInt>(instruction->getOperand(1)) &&
		       body.inputsOf(*instruction->getOperand(0)).hasUnknown;
	});
}

bool forwardsAllocation(const DISubprogram &function, ArrayRef<Operation> operations)
{
	auto isVoidPointer = [](const DIType *type) { return isPointer(type) && !underlying(pointee(type)); };
	auto isGivenItsOnly = [&](Kind kind) {
		auto isOfKind = [&](const Operation &operation) { return operation.kind == kind; };
		return count_if(operations, isOfKind) == 1 &&
		       any_of(find_if(operations, isOfKind)->values, [](Inputs value) { return value.parameters != 0; });
	};
	if (isVoidPointer(returnTypeOf(&function)))
		return isGivenItsOnly(Kind::Allocate);
	return function.getType() && any_of(function.getType()->getTypeArray(), isVoidPointer) &&
	       isGivenItsOnly(Kind::Free);
}

void addAccessFacts(FunctionFacts &facts, ArrayRef<Operation> accesses)
{
	const auto &first = accesses.front();
	facts.one_given_location = all_of(accesses, [&](const Operation &access) {
		return access.address.base == Address::Base::Parameter && access.address.parameter == first.address.parameter;
	});
	if (!facts.one_given_location)
		return;
	// A value that was read from the location depends on the parameter that points to it.
	auto isGiven = [&](Inputs inputs) { return (inputs.parameters & ~(uint64_t{1} << first.address.parameter)) != 0; };
	for (const auto &access : accesses) {
		facts.picks_field |= access.address.picksField;
		facts.several_accesses |= access.kind != first.kind;
		facts.given_value |= any_of(access.values, isGiven);
		facts.own_value |= any_of(access.values, [&](Inputs value) {
			return value.hasOwnNumber || (value.isConstant() && access.kind != Kind::Count);
		});
		facts.given_order |= isGiven(access.order);
	}
}

FunctionFacts factsFrom(const DISubprogram &function, const Body &body, std::vector<Operation> operations)
{
	FunctionFacts facts{};
	facts.forwards_allocation = forwardsAllocation(function, operations);
	auto remove = [&](Kind kind) {
		return std::erase_if(operations, [&](const Operation &operation) { return operation.kind == kind; }) > 0;
	};
	bool hasIncidental = remove(Kind::Incidental), hasFence = remove(Kind::Fence);
	if (any_of(operations, [](const Operation &operation) { return operation.isAtomic || operation.callsLibrary(); }))
		std::erase_if(operations, passesValueByPointer);
	// A C++ lock guard also keeps the address of its mutex.
	if (buildsOrDestroys(function) && any_of(operations, isLibraryCall))
		std::erase_if(operations, isPlainAccessToThis);

	if (operations.empty()) {
		facts.only_fences = hasFence;
		facts.only_calls_library = hasIncidental && !hasFence && decidesNothing(body);
	} else if (all_of(operations, std::mem_fn(&Operation::isAccess))) {
		addAccessFacts(facts, operations);
		facts.own_value |= facts.one_given_location && picksBits(body);
	} else {
		facts.only_calls_library = operations.size() == 1 && operations[0].callsLibrary() && !hasFence;
	}
	return facts;
}

// A type of one word may be an atomic type, or a lock or a counter. The functions that look inside
// it decide by majority: those of an atomic type do nothing but what their callers say.
void vote(StringMap<int> &votes, ArrayRef<Operation> operations, const FunctionFacts &facts)
{
	bool isAlgorithm = !facts.one_given_location || facts.picks_field || facts.own_value ||
			   (facts.several_accesses && !facts.given_value);
	StringSet<> opened;
	for (const auto &operation : operations)
		if (operation.opensType && opened.insert(operation.givenAs).second)
			votes[operation.givenAs] += isAlgorithm ? -1 : 1;
}

} // namespace

Program::Program(const Module &module) : files_(module)
{
	Variables variables;
	Operations lister(files_, variables);
	StringMap<int> votes;
	std::vector<std::pair<FunctionFacts *, StringRef>> givenTypes;
	for (const auto &[function, copy] : bodiesIn(module)) {
		if (files_.of(function->getFile()).owner != Owner::User)
			continue;
		auto [known, isNew] = facts_.try_emplace(keyOf(*function));
		if (!isNew)
			continue;
		Body body(*copy.first, function, copy.second, files_, variables);
		auto operations = lister.of(body);
		auto &facts = known->second = factsFrom(*function, body, operations);
		vote(votes, operations, facts);
		for (const auto &operation : operations)
			if (facts.one_given_location && !operation.givenAs.empty())
				givenTypes.emplace_back(&facts, operation.givenAs);
	}
	for (const auto &type : votes)
		if (type.getValue() > 0)
			atomicTypes_.insert(type.getKey());
	for (auto [facts, type] : givenTypes)
		facts->picks_field |= votes.count(type) && !atomicTypes_.contains(type);
}

Program::FunctionKey Program::keyOf(const DISubprogram &function) const
{
	return {files_.of(function.getFile()).path, function.getLine(), function.getName().str(),
		function.getLinkageName().str()};
}

FunctionFacts Program::factsOf(const DISubprogram &function) const
{
	auto known = facts_.find(keyOf(function));
	auto facts = known == facts_.end() ? FunctionFacts{} : known->second;
	facts.in_system_header = files_.of(function.getFile()).owner == Owner::System;
	return facts;
}

} // namespace genmc_trace
