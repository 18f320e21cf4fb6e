#include "debug_info.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace genmc_trace {

static bool hasPointerTag(const DIType &type)
{
	return type.getTag() == dwarf::DW_TAG_pointer_type || type.getTag() == dwarf::DW_TAG_reference_type;
}

const DIType *underlying(const DIType *type)
{
	while (isa_and_nonnull<DIDerivedType>(type) && !hasPointerTag(*type))
		type = cast<DIDerivedType>(type)->getBaseType();
	return type;
}

uint64_t bytesOf(const DIType *type)
{
	type = underlying(type);
	return type ? type->getSizeInBits() / 8 : 0;
}

const DIType *firstNamed(const DIType *type)
{
	while (type != underlying(type) && type->getName().empty())
		type = cast<DIDerivedType>(type)->getBaseType();
	return type && !type->getName().empty() ? type : nullptr;
}

bool isAtomic(const DIType *type)
{
	while (type != underlying(type) && type->getTag() != dwarf::DW_TAG_atomic_type)
		type = cast<DIDerivedType>(type)->getBaseType();
	return type != underlying(type);
}

bool isPointer(const DIType *type)
{
	type = underlying(type);
	return type && hasPointerTag(*type);
}

const DIType *pointee(const DIType *type)
{
	return isPointer(type) ? cast<DIDerivedType>(underlying(type))->getBaseType() : nullptr;
}

const DIType *returnTypeOf(const DISubprogram *function)
{
	if (!function || !function->getType() || function->getType()->getTypeArray().size() == 0)
		return nullptr;
	return function->getType()->getTypeArray()[0];
}

StringRef sourceNameOf(const StructType &record)
{
	auto name = record.hasName() ? record.getName().split('.').second.split('.').first : "";
	return name.substr(name.rfind(':') + 1);
}

SmallVector<Binding, 2> Variables::boundTo(const Value &value, const Function &function)
{
	auto [known, isNew] = known_.try_emplace(&function);
	auto &bindings = known->second;
	auto note = [&](const auto &use) {
		if (use.getExpression()->getNumElements() == 0 && use.getNumVariableLocationOps() == 1)
			bindings[use.getVariableLocationOp(0)].push_back(
				{use.getVariable(), use.getDebugLoc().get(), use.isAddressOfVariable()});
	};
	if (isNew) {
		for (const auto &instruction : instructions(function)) {
			if (const auto *intrinsic = dyn_cast<DbgVariableIntrinsic>(&instruction))
				note(*intrinsic);
#if LLVM_VERSION_MAJOR >= 19
			for (const DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
				note(record);
#endif
		}
	}
	return bindings.lookup(&value);
}

} // namespace genmc_trace
