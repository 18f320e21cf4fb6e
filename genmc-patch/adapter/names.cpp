#include "names.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/ExecutionEngine/ExecutionEngine.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace genmc_trace {

Names::Names(const Session &session, const Module &module, ExecutionEngine &engine)
	: session_(session)
{
	for (const auto &variable : module.globals()) {
		SmallVector<DIGlobalVariableExpression *> infos;
		variable.getDebugInfo(infos);
		auto address = reinterpret_cast<uint64_t>(engine.getPointerToGlobalIfAvailable(&variable));
		auto name = variable.hasName() ? demangle(variable.getName().str())
					       : "global#" + std::to_string(globals_.size());
		const auto *type = infos.empty() ? nullptr : infos[0]->getVariable()->getType();
		uint64_t size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
		if (address != 0 && size != 0)
			globals_[address] = {name, type, size};
	}
	// The interpreter's pointer to a function is the address of its `Function`.
	for (const auto &function : module)
		globals_[reinterpret_cast<uint64_t>(&function)] = {demangle(function.getName().str()),
								   nullptr, 1};
}

Place Names::place(const std::string &object, const DIType *type, uint64_t size, uint64_t offset)
{
	auto part = offset < size ? partAt(type, size, offset) : partAt(nullptr, size, offset);
	Place place{name_id(session_, object + part.path), name_id(session_, object), 0, part.scalar};
	place.target = offset == 0 ? place.object : place.location;
	return place;
}

Place Names::global(uint64_t address)
{
	// DenseMap reserves the two largest keys.
	if (address >= ~uint64_t{1})
		return {};
	if (auto known = globalPlaces_.find(address); known != globalPlaces_.end())
		return known->second;
	auto after = globals_.upper_bound(address);
	if (after == globals_.begin())
		return {};
	const auto &[start, global] = *std::prev(after);
	if (address - start >= global.size)
		return {};
	return globalPlaces_[address] = place(global.name, global.type, global.size, address - start);
}

Place Names::within(const Allocation &allocation, uint64_t offset)
{
	auto [known, isNew] = allocatedPlaces_.try_emplace(
		{allocation.site, uint64_t{allocation.thread} << 32 | allocation.ordinal,
		 allocation.size << 32 | offset});
	if (isNew) {
		const auto &[name, type] = allocation.site->allocated;
		auto object = (name.empty() ? "heap" : name) + "#" + std::to_string(allocation.thread);
		if (allocation.ordinal > 1)
			object += "_" + std::to_string(allocation.ordinal);
		known->second = place(object, type, allocation.size, offset);
	}
	return known->second;
}

Place Names::stray(uint64_t address)
{
	constexpr uint64_t pageBytes = 4096;
	return address < pageBytes ? place("NULL", nullptr, 0, address)
				   : place("unallocated@0x" + utohexstr(address, true), nullptr, 0, 0);
}

} // namespace genmc_trace
