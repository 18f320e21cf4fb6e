#include "operations.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace genmc_trace {
namespace {

using Kind = Operation::Kind;

// No wrapper has so many, and without a limit each layer of calls could double the list.
constexpr size_t maxOperations = 64;

Kind kindOfExternal(std::string_view name)
{
	constexpr std::string_view prefix = "__VERIFIER_";
	bool isGenMCs = name.starts_with(prefix);
	name.remove_prefix(isGenMCs ? prefix.size() : 0);
	auto startsWithAny = [&](std::initializer_list<std::string_view> starts) {
		return any_of(starts, [&](auto start) { return name.starts_with(start); });
	};
	// `_Zn` and `_Zd` are C++'s `new` and `delete`.
	if (startsWithAny({"malloc", "calloc", "aligned_alloc", "_Znw", "_Zna"}))
		return Kind::Allocate;
	if (name == "free" || startsWithAny({"hazptr_retire", "_Zdl", "_Zda"}))
		return Kind::Free;
	if (isGenMCs && name != "thread_self" && startsWithAny({"thread_", "mutex_", "barrier_", "cond_", "hazptr_"}))
		return Kind::LibraryCall;
	return Kind::Incidental;
}

// Where an order is not a constant, the compiler switches over it, with one access for each case.
Inputs orderOf(const Instruction &instruction, const Body &body)
{
	const auto *before = instruction.getParent()->getUniquePredecessor();
	const auto *choice = before ? dyn_cast<SwitchInst>(before->getTerminator()) : nullptr;
	return choice ? body.inputsOf(*choice->getCondition()) : Inputs{};
}

Inputs inCaller(Inputs inputs, const CallBase &call, const Body &caller)
{
	Inputs result{0, inputs.hasUnknown, inputs.hasOwnNumber};
	for (unsigned index = 0; index < call.arg_size() && index < 64; index++)
		if (inputs.parameters >> index & 1)
			result.add(caller.inputsOf(*call.getArgOperand(index)));
	return result;
}

Address inCaller(Address address, const CallBase &call, const Body &caller)
{
	if (address.base != Address::Base::Parameter || address.parameter >= call.arg_size())
		return {Address::Base::Elsewhere, 0, address.picksField};
	auto result = caller.addressOf(*call.getArgOperand(address.parameter));
	result.picksField |= address.picksField;
	return result;
}

void noteGivenType(Operation &operation, const Body &body, bool isOwn)
{
	bool isWhole = operation.address.base == Address::Base::Parameter && !operation.address.picksField;
	const auto *type = isWhole ? body.userTypeBehind(operation.address.parameter) : nullptr;
	auto name = type ? type->getName() : "";
	operation.opensType = type && isOwn && name != operation.givenAs;
	operation.givenAs = name;
}

} // namespace

std::vector<Operation> Operations::of(const Function &function)
{
	// This stands while the function is being looked at, and so for a recursive call.
	auto [known, isNew] = known_.try_emplace(&function, std::vector<Operation>{{Kind::Unknown}});
	if (!isNew)
		return known->second;
	auto operations = of(Body(function, function.getSubprogram(), nullptr, files_, variables_));
	return known_[&function] = operations;
}

std::vector<Operation> Operations::of(const CallBase &call, const Body &body)
{
	const auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCasts());
	if (call.isInlineAsm() || (callee && callee->isIntrinsic()))
		return {};
	if (!callee)
		return {{Kind::Unknown}};
	if (callee->isDeclaration()) {
		Operation operation{kindOfExternal(callee->getName())};
		for (const auto &argument : call.args())
			if (operation.kind == Kind::Allocate || operation.kind == Kind::Free)
				operation.values.push_back(body.inputsOf(*argument));
		return {operation};
	}
	auto operations = of(*callee);
	for (auto &operation : operations) {
		operation.address = inCaller(operation.address, call, body);
		operation.order = inCaller(operation.order, call, body);
		for (auto &value : operation.values)
			value = inCaller(value, call, body);
	}
	return operations;
}

std::vector<Operation> Operations::of(const Instruction &instruction, const Body &body)
{
	auto access = [&](Kind kind, const Value *pointer, std::initializer_list<const Value *> values) {
		Operation operation{kind, instruction.isAtomic(), body.addressOf(*pointer)};
		for (const auto *value : values)
			operation.values.push_back(body.inputsOf(*value));
		return operation;
	};
	if (const auto *load = dyn_cast<LoadInst>(&instruction))
		return {access(Kind::Load, load->getPointerOperand(), {})};
	if (const auto *store = dyn_cast<StoreInst>(&instruction))
		return {access(Kind::Store, store->getPointerOperand(), {store->getValueOperand()})};
	if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
		bool counts = update->getOperation() == AtomicRMWInst::Add || update->getOperation() == AtomicRMWInst::Sub;
		return {access(counts ? Kind::Count : Kind::Exchange, update->getPointerOperand(), {update->getValOperand()})};
	}
	if (const auto *cas = dyn_cast<AtomicCmpXchgInst>(&instruction))
		return {access(Kind::CompareExchange, cas->getPointerOperand(),
			       {cas->getCompareOperand(), cas->getNewValOperand()})};
	if (const auto *copy = dyn_cast<MemTransferInst>(&instruction))
		return {access(Kind::Load, copy->getSource(), {}), access(Kind::Store, copy->getDest(), {copy->getSource()})};
	if (const auto *fill = dyn_cast<MemSetInst>(&instruction))
		return {access(Kind::Store, fill->getDest(), {fill->getValue()})};
	if (isa<FenceInst>(instruction))
		return {{Kind::Fence}};
	if (const auto *call = dyn_cast<CallBase>(&instruction))
		return of(*call, body);
	return {};
}

// GenMC's C headers define functions such as `pthread_barrier_wait`, which are always inlined.
const DILocation *Operations::libraryCallAround(const Instruction &instruction) const
{
	const DILocation *call = nullptr;
	for (const DILocation *at = instruction.getDebugLoc(); at; at = at->getInlinedAt()) {
		const auto &file = files_.of(at->getFile());
		if (file.owner != Owner::GenMC || !file.path.ends_with(".h"))
			break;
		call = at->getInlinedAt();
	}
	return call;
}

std::vector<Operation> Operations::of(const Body &body)
{
	std::vector<Operation> all;
	SmallPtrSet<const DILocation *, 4> libraryCalls;
	for (const auto *instruction : body.instructions()) {
		const auto *libraryCall = libraryCallAround(*instruction);
		for (auto &operation : of(*instruction, body)) {
			if (operation.isAccess() && !operation.isAtomic &&
			    (libraryCall || operation.address.base == Address::Base::Local))
				continue;
			if (libraryCall && operation.isAccess())
				operation = {Kind::LibraryCall};
			if (libraryCall && operation.callsLibrary() && !libraryCalls.insert(libraryCall).second)
				continue;
			if (operation.isAtomic) {
				operation.order.add(orderOf(*instruction, body));
				noteGivenType(operation, body, body.isOwn(*instruction));
			}
			if (operation.callsLibrary() || !is_contained(all, operation))
				all.push_back(operation);
			if (all.size() > maxOperations)
				return {{Kind::Unknown}};
		}
	}
	return all;
}

} // namespace genmc_trace
