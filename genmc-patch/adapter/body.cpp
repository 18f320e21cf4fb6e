#include "body.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace genmc_trace {
namespace {

// Whether it takes the address of a scalar that is all that its struct holds.
bool takesOnlyField(const GEPOperator &indexing)
{
	const auto *record = dyn_cast<StructType>(indexing.getSourceElementType());
	if (!record || !indexing.hasAllZeroIndices() || record->getNumElements() == 0)
		return false;
	auto isPadding = [](const Type *type) { return type->isArrayTy() && type->getArrayElementType()->isIntegerTy(8); };
	const auto *field = record->getElementType(0);
	const auto *inner = dyn_cast<StructType>(field);
	bool isScalar = !field->isAggregateType() || (inner && sourceNameOf(*inner) == "atomic");
	return isScalar && all_of(record->elements().drop_front(), isPadding);
}

bool addsConstant(const Instruction &instruction)
{
	return (instruction.getOpcode() == Instruction::Add || instruction.getOpcode() == Instruction::Sub) &&
	       isa<ConstantInt>(instruction.getOperand(1));
}

} // namespace

Body::Body(const Function &function, const DISubprogram *info, const DILocation *inlinedAt,
	   const SourceFiles &files, Variables &variables)
	: function_(function), info_(info), inlinedAt_(inlinedAt), files_(files), variables_(variables)
{
	for (const auto &instruction : llvm::instructions(function)) {
		const DILocation *location = instruction.getDebugLoc();
		while (location && !isHere(*location))
			location = location->getInlinedAt();
		if (location || !inlinedAt)
			instructions_.push_back(&instruction);

		if (const auto *store = dyn_cast<StoreInst>(&instruction))
			stored_[getUnderlyingObject(store->getPointerOperand())].push_back(store->getValueOperand());
		else if (const auto *copy = dyn_cast<MemTransferInst>(&instruction))
			stored_[getUnderlyingObject(copy->getDest())].push_back(copy->getSource());
	}
}

bool Body::isHere(const DILocation &location) const
{
	return location.getScope()->getSubprogram() == info_ && location.getInlinedAt() == inlinedAt_;
}

bool Body::isOwn(const Instruction &instruction) const
{
	return instruction.getDebugLoc() && isHere(*instruction.getDebugLoc());
}

bool Body::isInLibrary(const Value &value) const
{
	const auto *instruction = dyn_cast<Instruction>(&value);
	return instruction && instruction->getDebugLoc() &&
	       files_.of(instruction->getDebugLoc()->getFile()).owner != Owner::User;
}

// An inlined copy has no arguments, so the variables of its parameters stand for them.
std::optional<unsigned> Body::parameterOf(const Value &value) const
{
	constexpr unsigned last = 63;
	if (!inlinedAt_) {
		const auto *argument = dyn_cast<Argument>(&value);
		return argument ? std::optional(std::min(argument->getArgNo(), last)) : std::nullopt;
	}
	for (const auto &binding : variables_.boundTo(value, function_))
		if (binding.variable->isParameter() && binding.location && isHere(*binding.location))
			return std::min(binding.variable->getArg() - 1, last);
	return {};
}

// A pointer to a local variable, or one that is a parameter, also stands for the value that it points to.
Inputs Body::inputsOf(const Value &value) const
{
	Inputs inputs;
	SetVector<const Value *> sources;
	sources.insert(&value);
	for (size_t next = 0; next < sources.size(); next++) {
		const auto *source = sources[next];
		const auto *instruction = dyn_cast<Instruction>(source);
		if (auto parameter = parameterOf(*source)) {
			inputs.parameters |= uint64_t{1} << *parameter;
		} else if (isa<AllocaInst>(source)) {
			auto values = stored_.lookup(source);
			sources.insert(values.begin(), values.end());
		} else if (const auto *load = dyn_cast<LoadInst>(source)) {
			if (load->isAtomic() || addressOf(*load->getPointerOperand()).base == Address::Base::Elsewhere)
				inputs.hasUnknown = true;
			else
				sources.insert(load->getPointerOperand());
		} else if (const auto *number = dyn_cast<ConstantInt>(source)) {
			inputs.hasOwnNumber |= !number->isZero() && !number->isOne() && !number->isMinusOne();
		} else if (isa<AtomicRMWInst, Argument>(source)) {
			inputs.hasUnknown = true;
		} else if (instruction && !isa<AtomicCmpXchgInst>(source)) {
			// A failed compare-exchange overwrites its expected value, which is no less a constant for that.
			inputs.hasUnknown |= isa<CallBase>(source);
			inputs.hasOwnNumber |= addsConstant(*instruction);
			// The constants of these are such things as memory orders and the numbers of fields.
			bool skipsConstants = isa<CallBase, GetElementPtrInst>(source);
			for (const auto *operand : instruction->operand_values())
				if (!skipsConstants || !isa<Constant>(operand))
					sources.insert(operand);
		}
	}
	return inputs;
}

const DIType *Body::userTypeBehind(unsigned parameter) const
{
	if (!info_ || !info_->getType() || parameter + 1 >= info_->getType()->getTypeArray().size())
		return nullptr;
	const auto *type = firstNamed(pointee(info_->getType()->getTypeArray()[parameter + 1]));
	bool canHoldAtomic = isa_and_nonnull<DICompositeType>(underlying(type)) || isAtomic(type);
	return canHoldAtomic && ownerOf(type->getFile()) == Owner::User ? type : nullptr;
}

Address Body::addressOf(const Value &pointer, unsigned depth) const
{
	// Only code that cannot be reached, or a variable that is assigned itself, goes on for ever.
	constexpr unsigned maxDepth = 64;
	if (depth > maxDepth)
		return {};
	if (isa<AllocaInst, ConstantPointerNull>(pointer))
		return {Address::Base::Local};
	if (auto parameter = parameterOf(pointer))
		return {Address::Base::Parameter, *parameter};
	if (const auto *conversion = dyn_cast<CastInst>(&pointer))
		return addressOf(*conversion->getOperand(0), depth + 1);
	if (const auto *indexing = dyn_cast<GEPOperator>(&pointer)) {
		auto address = addressOf(*indexing->getPointerOperand(), depth + 1);
		address.picksField |= !isInLibrary(pointer) && !takesOnlyField(*indexing);
		return address;
	}
	const auto *load = dyn_cast<LoadInst>(&pointer);
	const auto *variable = load ? dyn_cast<AllocaInst>(load->getPointerOperand()->stripPointerCasts()) : nullptr;
	auto values = stored_.lookup(variable);
	if (!variable || values.size() != 1)
		return {};
	if (auto parameter = parameterOf(*variable))
		return {Address::Base::Parameter, *parameter};
	return addressOf(*values[0], depth + 1);
}

} // namespace genmc_trace
