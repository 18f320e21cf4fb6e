#include "parts.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace genmc_trace {
namespace {

std::string subscript(uint64_t index) { return ("[" + Twine(index) + "]").str(); }

// The indices of the element at `offset`, which this makes relative to that element.
std::string enterArray(const DICompositeType &array, uint64_t &offset)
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
		indices = subscript(flat % count->getZExtValue()).append(indices);
		flat /= count->getZExtValue();
	}
	return subscript(flat).append(indices);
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

bool hasOneField(const DICompositeType &record)
{
	return count_if(record.getElements(), [](const DINode *element) {
		       return element && element->getTag() == dwarf::DW_TAG_member &&
			      !cast<DIDerivedType>(element)->isStaticMember();
	       }) == 1;
}

// By the struct's own name, or by that of a typedef for it.
bool isListed(const DIType *type, const StringSet<> &names)
{
	while (type != underlying(type) && !names.contains(type->getName()))
		type = cast<DIDerivedType>(type)->getBaseType();
	return names.contains(type->getName());
}

// In `lock.tail.value`, the last name says nothing. A struct that no wrapper shows to be an atomic type
// keeps its field's name unless it is a field itself: `stack.top` is clearer than `stack`.
bool onlyHoldsAtomic(const Part &part, const DIDerivedType &member, const StringSet<> &atomicTypes)
{
	bool isField = part.path.contains('.');
	return hasOneField(*cast<DICompositeType>(underlying(part.type))) &&
	       (isListed(part.type, atomicTypes) || (isField && isAtomic(member.getBaseType())));
}

// Each worker has its own copy of the types, and labels pass between workers.
bool areAlike(const DIType *a, const DIType *b)
{
	a = underlying(a), b = underlying(b);
	return a && b && a->getTag() == b->getTag() && a->getName() == b->getName() && a->getLine() == b->getLine() &&
	       a->getSizeInBits() == b->getSizeInBits();
}

bool isArray(const DIType *type)
{
	type = underlying(type);
	return type && type->getTag() == dwarf::DW_TAG_array_type;
}

} // namespace

StringRef keep(const Twine &text, Arena &memory)
{
	SmallString<64> joined;
	return text.toStringRef(joined).copy(memory);
}

ArrayRef<Part> partsAt(const DIType *type, uint64_t size, uint64_t offset, const StringSet<> &atomicTypes,
		       Arena &memory)
{
	SmallVector<Part, 8> parts{{"", type, offset == 0}};
	uint64_t stride = bytesOf(type);
	if (stride > 0 && size >= 2 * stride && !endsInFlexibleArray(type)) {
		parts[0].type = nullptr;
		parts.push_back({keep(subscript(offset / stride), memory), type, offset % stride == 0});
		offset %= stride;
	}
	while (const auto *composite = dyn_cast_or_null<DICompositeType>(underlying(parts.back().type))) {
		auto part = parts.back();
		if (isArray(composite) && bytesOf(composite->getBaseType()) > 0) {
			part.path = keep(part.path + enterArray(*composite, offset), memory);
			part.type = composite->getBaseType();
		} else if (const auto *member = memberAt(*composite, offset)) {
			if (!isHidden(*member) && !onlyHoldsAtomic(part, *member, atomicTypes))
				part.path = keep(part.path + "." + member->getName(), memory);
			offset -= member->getOffsetInBits() / 8;
			part.type = member->getBaseType();
		} else {
			break;
		}
		part.startsThere = offset == 0;
		parts.push_back(part);
	}
	if (offset != 0)
		parts.push_back({keep(parts.back().path + "+" + Twine(offset), memory), nullptr, true});
	return ArrayRef<Part>(parts).copy(memory);
}

const Part &targetAmong(ArrayRef<Part> parts, const DIType *pointee)
{
	auto first = std::ranges::find_if(parts, &Part::startsThere);
	auto typed = std::find_if(first, parts.end(), [&](const Part &part) { return areAlike(part.type, pointee); });
	if (typed != parts.end())
		return *typed;
	// A `void *` to the start of an array of structs most often means the first of them.
	bool holdsStructs = first + 1 != parts.end() && (!first->type || isArray(first->type)) &&
			    isa_and_nonnull<DICompositeType>(underlying(first[1].type));
	return first[holdsStructs];
}

Scalar scalarOf(const DIType *type)
{
	type = underlying(type);
	if (isPointer(type))
		return Scalar::Pointer;
	if (const auto *basic = dyn_cast_or_null<DIBasicType>(type))
		return basic->getSignedness() == DIBasicType::Signedness::Signed ? Scalar::Signed
										 : Scalar::Unsigned;
	return type && type->getTag() == dwarf::DW_TAG_enumeration_type ? Scalar::Signed
									: Scalar::Unknown;
}

} // namespace genmc_trace
