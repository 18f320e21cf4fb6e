#include "allocation_types.hpp"
#include "parts.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace genmc_trace {
namespace {

StringRef nameOf(const DIType *type) { return firstNamed(type) ? firstNamed(type)->getName() : ""; }

// Where `user` writes `value` to, if it does.
const Value *destinationOf(const Value &value, const User &user)
{
	if (const auto *store = dyn_cast<StoreInst>(&user); store && store->getValueOperand() == &value)
		return store->getPointerOperand();
	if (const auto *update = dyn_cast<AtomicRMWInst>(&user); update && update->getValOperand() == &value)
		return update->getPointerOperand();
	if (const auto *cas = dyn_cast<AtomicCmpXchgInst>(&user); cas && cas->getNewValOperand() == &value)
		return cas->getPointerOperand();
	return nullptr;
}

// The elements of an array all have one type, so an index that is not a constant counts as 0.
uint64_t offsetOf(const GEPOperator &indexing, const DataLayout &layout)
{
	SmallVector<Value *> indices;
	for (Value *index : make_range(indexing.idx_begin(), indexing.idx_end()))
		indices.push_back(isa<ConstantInt>(index) ? index : Constant::getNullValue(index->getType()));
	return layout.getIndexedOffsetInType(indexing.getSourceElementType(), indices);
}

uint64_t mostBytesOf(const Instruction &allocation)
{
	const auto *call = dyn_cast<CallBase>(&allocation);
	const auto *size = call && call->arg_size() == 1 ? dyn_cast<ConstantInt>(call->getArgOperand(0)) : nullptr;
	return size ? size->getZExtValue() : UINT64_MAX;
}

} // namespace

AllocationTypes::AllocationTypes(const Module &module, Variables &variables) : variables_(variables)
{
	DebugInfoFinder finder;
	finder.processModule(module);
	for (const auto *type : finder.types())
		if (isa_and_nonnull<DICompositeType>(underlying(type)) && bytesOf(type) > 0 && !type->getName().empty())
			byName_.try_emplace(type->getName(), type);
}

const DIType *AllocationTypes::structOf(const Type *type) const
{
	const auto *record = dyn_cast<StructType>(type);
	return record ? byName_.lookup(sourceNameOf(*record)) : nullptr;
}

// The type of an object that holds an address, and the offset into it.
std::pair<const DIType *, uint64_t> AllocationTypes::objectAt(const Value &address, const Function &function)
{
	if (const auto *indexing = dyn_cast<GEPOperator>(&address)) {
		auto offset = offsetOf(*indexing, function.getParent()->getDataLayout());
		if (const auto *record = structOf(indexing->getSourceElementType()))
			return {record, offset};
		auto [type, start] = objectAt(*indexing->getPointerOperand(), function);
		return {type, start + offset};
	}
	if (const auto *global = dyn_cast<GlobalVariable>(&address)) {
		SmallVector<DIGlobalVariableExpression *> infos;
		global->getDebugInfo(infos);
		return {infos.empty() ? nullptr : infos[0]->getVariable()->getType(), 0};
	}
	for (const auto &[variable, location, isAddress] : variables_.boundTo(address, function))
		if (const auto *type = isAddress ? variable->getType() : pointee(variable->getType()); bytesOf(type) > 0)
			return {type, 0};
	if (const auto *load = dyn_cast<LoadInst>(&address))
		return {pointeeAt(*load->getPointerOperand(), function), 0};
	if (isa<BitCastOperator, IntToPtrInst>(address))
		return objectAt(*cast<User>(address).getOperand(0), function);
	return {nullptr, 0};
}

// What the pointer that is kept at an address points to.
const DIType *AllocationTypes::pointeeAt(const Value &address, const Function &function)
{
	auto [type, offset] = objectAt(address, function);
	auto size = bytesOf(type);
	Arena memory;
	return size == 0 ? nullptr : pointee(partsAt(type, size, offset % size, {}, memory).back().type);
}

// Follows a pointer through casts and into the functions that it is passed to. Returns whether its
// own function returns it.
bool AllocationTypes::addUses(const Instruction &pointer, Candidates &candidates)
{
	bool isReturned = false;
	SetVector<const Value *> copies;
	copies.insert(&pointer);
	for (size_t next = 0; next < copies.size(); next++) {
		const auto &copy = *copies[next];
		const auto &function = isa<Argument>(copy) ? *cast<Argument>(copy).getParent()
							   : *cast<Instruction>(copy).getFunction();
		for (const auto &binding : variables_.boundTo(copy, function))
			if (!binding.isAddress)
				candidates.push_back({pointee(binding.variable->getType()), binding.variable});
		for (const auto &use : copy.uses()) {
			const auto *user = use.getUser();
			if (isa<CastInst, PHINode, SelectInst>(user)) {
				copies.insert(user);
			} else if (const auto *indexing = dyn_cast<GEPOperator>(user)) {
				candidates.push_back({structOf(indexing->getSourceElementType())});
			} else if (const auto *destination = destinationOf(copy, *user)) {
				candidates.push_back({pointeeAt(*destination, function)});
			} else if (isa<ReturnInst>(user)) {
				candidates.push_back({pointee(returnTypeOf(function.getSubprogram()))});
				isReturned |= &function == pointer.getFunction();
			} else if (const auto *call = dyn_cast<CallBase>(user)) {
				const auto *callee = call->getCalledFunction();
				if (callee && !callee->isDeclaration() && use.getOperandNo() < callee->arg_size())
					copies.insert(callee->getArg(use.getOperandNo()));
			}
		}
	}
	return isReturned;
}

Allocated AllocationTypes::of(const Instruction &allocation, ArrayRef<const Instruction *> calls)
{
	bool isLocal = isa<AllocaInst>(allocation);
	for (const auto &binding : variables_.boundTo(allocation, *allocation.getFunction()))
		if (isLocal && binding.isAddress && !binding.variable->getName().empty())
			return {binding.variable->getName().str(), binding.variable->getType()};

	Candidates candidates;
	for (const auto *pointer = &allocation; addUses(*pointer, candidates) && !calls.empty();
	     calls = calls.drop_front())
		pointer = calls.front();
	erase_if(candidates, [&](Candidate candidate) {
		return bytesOf(candidate.type) == 0 || bytesOf(candidate.type) > mostBytesOf(allocation);
	});
	// The largest, as a pointer to a struct also points to its first field. The rest of the rank
	// keeps the choice the same in each copy of the module, which has its uses in another order.
	auto rank = [](Candidate candidate) {
		const auto *variable = candidate.variable;
		return std::tuple(~bytesOf(candidate.type), !variable, variable && variable->isParameter(),
				  variable ? variable->getLine() : 0, nameOf(candidate.type));
	};
	const auto *type = candidates.empty() ? nullptr : std::ranges::min(candidates, {}, rank).type;

	// Inlining appends suffixes such as `.i`.
	if (auto name = allocation.getName().split('.').first; isLocal)
		return {name.empty() ? "local" : name.str(), type};
	bool isNamed = isa_and_nonnull<DICompositeType>(underlying(type)) && !nameOf(type).empty();
	return {isNamed ? nameOf(type).str() : "heap", type};
}

} // namespace genmc_trace
