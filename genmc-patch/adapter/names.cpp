#include "names.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/ExecutionEngine/ExecutionEngine.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace genmc_trace {

Names::Names(const Session &session, const Program &program, const Module &module, ExecutionEngine &engine)
	: session_(session), program_(program)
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

const Place &Names::place(const Twine &object, const DIType *type, uint64_t size, uint64_t offset)
{
	auto name = keep(object, memory_);
	auto parts = partsAt(offset < size ? type : nullptr, size, offset, program_.atomicTypes(), memory_);
	return *new (memory_) Place{name_id(session_, (name + parts.back().path).str()), name_id(session_, name.str()),
				    scalarOf(parts.back().type), name, parts};
}

uint32_t Names::target(const Place &place, const DIType *pointer)
{
	if (!place.location)
		return 0;
	return name_id(session_, (place.objectName + targetAmong(place.parts, pointee(pointer)).path).str());
}

const Place &Names::global(uint64_t address)
{
	static constexpr Place nowhere;
	// DenseMap reserves the two largest keys.
	if (address >= ~uint64_t{1})
		return nowhere;
	if (const auto *known = globalPlaces_.lookup(address))
		return *known;
	auto after = globals_.upper_bound(address);
	if (after == globals_.begin())
		return nowhere;
	const auto &[start, global] = *std::prev(after);
	if (address - start >= global.size)
		return nowhere;
	return *(globalPlaces_[address] = &place(global.name, global.type, global.size, address - start));
}

const Place &Names::within(const Allocation &allocation, uint64_t offset)
{
	auto &known = allocatedPlaces_[{allocation.stack, uint64_t{allocation.thread} << 32 | allocation.ordinal,
					allocation.size << 32 | offset}];
	if (!known) {
		const auto &[name, type] = allocation.stack->allocated;
		auto object = (name.empty() ? "heap" : name) + "#" + std::to_string(allocation.thread);
		if (allocation.ordinal > 1)
			object += ("_" + Twine(allocation.ordinal)).str();
		known = &place(object, type, allocation.size, offset);
	}
	return *known;
}

const Place &Names::stray(uint64_t address)
{
	constexpr uint64_t pageBytes = 4096;
	auto &known = strayPlaces_[address];
	if (!known)
		known = address < pageBytes ? &place("NULL", nullptr, 0, address)
					    : &place("unallocated@0x" + utohexstr(address, true), nullptr, 0, 0);
	return *known;
}

} // namespace genmc_trace
