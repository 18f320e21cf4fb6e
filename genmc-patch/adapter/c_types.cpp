#include "c_types.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace genmc_trace {
namespace {

bool isPointer(const DIType *type)
{
	return type && (type->getTag() == dwarf::DW_TAG_pointer_type ||
			type->getTag() == dwarf::DW_TAG_reference_type);
}

// Looks through typedefs and qualifiers.
const DIType *underlying(const DIType *type)
{
	while (isa_and_nonnull<DIDerivedType>(type) && !isPointer(type))
		type = cast<DIDerivedType>(type)->getBaseType();
	return type;
}

uint64_t bytesOf(const DIType *type)
{
	type = underlying(type);
	return type ? type->getSizeInBits() / 8 : 0;
}

const DIType *pointee(const DIType *type)
{
	type = underlying(type);
	return isPointer(type) ? cast<DIDerivedType>(type)->getBaseType() : nullptr;
}

Scalar scalarOf(const DIType *type)
{
	if (isPointer(type))
		return Scalar::Pointer;
	if (const auto *basic = dyn_cast_or_null<DIBasicType>(type))
		return basic->getSignedness() == DIBasicType::Signedness::Signed ? Scalar::Signed
										 : Scalar::Unsigned;
	return type && type->getTag() == dwarf::DW_TAG_enumeration_type ? Scalar::Signed
									: Scalar::Unknown;
}

// Appends the indices of the element at `offset`, and makes `offset` relative to it.
void enterArray(const DICompositeType &array, uint64_t &offset, std::string &path)
{
	uint64_t stride = bytesOf(array.getBaseType());
	std::string indices;
	uint64_t flat = offset / stride;
	offset %= stride;
	for (unsigned i = array.getElements().size(); i-- > 1;) {
		const auto *range = dyn_cast<DISubrange>(array.getElements()[i]);
		const auto *count = range ? range->getCount().dyn_cast<ConstantInt *>() : nullptr;
		if (!count || count->isZero())
			break;
		indices.insert(0, "[" + std::to_string(flat % count->getZExtValue()) + "]");
		flat /= count->getZExtValue();
	}
	path += "[" + std::to_string(flat) + "]" + indices;
}

// Of a union's members the first that reaches so far, since one address must have one name.
const DIDerivedType *memberAt(const DICompositeType &record, uint64_t offset)
{
	for (const auto *element : record.getElements()) {
		const auto *member = dyn_cast<DIDerivedType>(element);
		if (!member || member->isStaticMember() ||
		    (member->getTag() != dwarf::DW_TAG_member &&
		     member->getTag() != dwarf::DW_TAG_inheritance))
			continue;
		uint64_t start = member->getOffsetInBits() / 8;
		uint64_t size = bytesOf(member->getBaseType());
		bool isFlexible = size == 0;
		if (start <= offset && (offset < start + size || isFlexible))
			return member;
	}
	return nullptr;
}

bool endsInFlexibleArray(const DIType *type)
{
	const auto *record = dyn_cast_or_null<DICompositeType>(underlying(type));
	return record && memberAt(*record, bytesOf(type));
}

// A mutex or a std::atomic is one thing to its user, whatever its library keeps inside.
bool isHidden(const DIDerivedType &member)
{
	auto prefix = member.getName().take_front(2);
	return member.getName().empty() ||
	       (member.getOffsetInBits() == 0 && (prefix == "__" || prefix == "_M"));
}

// The source variable that holds an instruction's result, or that an `alloca` makes room for.
const DILocalVariable *variableOf(const Instruction &instruction)
{
	auto *value = const_cast<Instruction *>(&instruction);
	SmallVector<const DILocalVariable *> variables;
	auto consider = [&](const auto *use) {
		bool wantsAddress = isa<AllocaInst>(instruction);
		if (use->isAddressOfVariable() == wantsAddress &&
		    use->getExpression()->getNumElements() == 0)
			variables.push_back(use->getVariable());
	};
	SmallVector<DbgVariableIntrinsic *> intrinsics;
#if LLVM_VERSION_MAJOR >= 19
	SmallVector<DbgVariableRecord *> records;
	findDbgUsers(intrinsics, value, &records);
	for_each(records, consider);
#else
	findDbgUsers(intrinsics, value);
#endif
	for_each(intrinsics, consider);
	// The order of uses is not stable, and `void *` says nothing.
	auto rank = [](const DILocalVariable *variable) {
		return std::tuple(bytesOf(pointee(variable->getType())) == 0, variable->isParameter(),
				  variable->getLine(), variable->getName());
	};
	auto *best = std::min_element(variables.begin(), variables.end(),
				      [&](auto *a, auto *b) { return rank(a) < rank(b); });
	return best == variables.end() ? nullptr : *best;
}

} // namespace

Part partAt(const DIType *type, uint64_t size, uint64_t offset)
{
	Part part;
	uint64_t stride = bytesOf(type);
	if (stride > 0 && size >= 2 * stride && !endsInFlexibleArray(type)) {
		part.path = "[" + std::to_string(offset / stride) + "]";
		offset %= stride;
	}
	while (const auto *composite = dyn_cast_or_null<DICompositeType>(underlying(type))) {
		if (composite->getTag() == dwarf::DW_TAG_array_type &&
		    bytesOf(composite->getBaseType()) > 0) {
			enterArray(*composite, offset, part.path);
			type = composite->getBaseType();
		} else if (const auto *member = memberAt(*composite, offset)) {
			if (!isHidden(*member))
				part.path += "." + member->getName().str();
			offset -= member->getOffsetInBits() / 8;
			type = member->getBaseType();
		} else {
			break;
		}
	}
	if (offset == 0)
		part.scalar = scalarOf(underlying(type));
	else
		part.path += "+" + std::to_string(offset);
	return part;
}

AllocationTypes::AllocationTypes(const Module &module)
{
	DebugInfoFinder finder;
	finder.processModule(module);
	for (const auto *type : finder.types())
		if (isa_and_nonnull<DICompositeType>(underlying(type)) && bytesOf(type) > 0)
			byName_.try_emplace(type->getName(), type);
}

Allocated AllocationTypes::of(const Instruction &allocation) const
{
	const auto *variable = variableOf(allocation);
	if (isa<AllocaInst>(allocation)) {
		if (variable && !variable->getName().empty())
			return {variable->getName().str(), variable->getType()};
		// Inlining appends suffixes such as `.i`.
		auto name = allocation.getName().split('.').first;
		return {name.empty() ? "local" : name.str(), fromUses(allocation)};
	}
	const auto *type = variable ? pointee(variable->getType()) : nullptr;
	if (bytesOf(type) == 0)
		type = fromUses(allocation);
	if (!isa_and_nonnull<DICompositeType>(underlying(type)))
		return {"heap", type};
	const auto *named = type;
	while (named->getName().empty() && isa<DIDerivedType>(named))
		named = cast<DIDerivedType>(named)->getBaseType();
	return {named->getName().empty() ? "heap" : named->getName().str(), type};
}

// With no variable to ask: the struct that the memory is indexed as, or the global that points to it.
const DIType *AllocationTypes::fromUses(const Instruction &allocation) const
{
	const DIType *best = nullptr;
	auto consider = [&](const DIType *type) {
		if (bytesOf(type) > bytesOf(best))
			best = type;
	};
	for (const auto *user : allocation.users()) {
		if (const auto *indexing = dyn_cast<GetElementPtrInst>(user)) {
			const auto *record = dyn_cast<StructType>(indexing->getSourceElementType());
			// Such as `struct.node` or `class.queue::node.3`.
			if (record && record->hasName()) {
				auto name = record->getName().split('.').second.split('.').first;
				consider(byName_.lookup(name.substr(name.rfind(':') + 1)));
			}
		} else if (const auto *store = dyn_cast<StoreInst>(user)) {
			SmallVector<DIGlobalVariableExpression *> infos;
			if (const auto *global = dyn_cast<GlobalVariable>(store->getPointerOperand()))
				global->getDebugInfo(infos);
			for (const auto *info : infos)
				consider(pointee(info->getVariable()->getType()));
		}
	}
	return best;
}

} // namespace genmc_trace
