#include "sites.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <filesystem>
#include <map>
#include <mutex>

using namespace llvm;

namespace genmc_trace {
namespace {

struct AllSites {
	std::mutex lock;
	std::deque<Site> sites{Site{}};
};

// Never destroyed: exit() may run destructors while other workers still record.
AllSites &all()
{
	static auto *all = new AllSites;
	return *all;
}

FoundSite keep(Site site)
{
	std::lock_guard guard(all().lock);
	bool hasLine = all().sites.emplace_back(std::move(site)).source != 0;
	return {static_cast<SiteId>(all().sites.size() - 1), hasLine};
}

} // namespace

const Site &siteOf(SiteId id)
{
	std::lock_guard guard(all().lock);
	return all().sites[id];
}

bool UserCode::contains(const DIFile *file)
{
	auto [verdict, isNew] = verdicts_.try_emplace(file, false);
	if (isNew && file) {
		namespace fs = std::filesystem;
		auto path = (fs::path(file->getDirectory().str()) / file->getFilename().str())
				    .lexically_normal();
		auto isUnder = [&](const char *root) { return path.string().rfind(root, 0) == 0; };
		std::error_code absent;
		bool isGenMCs = fs::exists(path.parent_path() / "genmc_internal.h", absent);
		verdict->second = !isGenMCs && !isUnder("/usr/include/") && !isUnder("/usr/lib/");
	}
	return verdict->second;
}

const DILocation *UserCode::locationOf(const Instruction &instruction)
{
	const DILocation *location = instruction.getDebugLoc();
	while (location && (location->getLine() == 0 || !contains(location->getFile())))
		location = location->getInlinedAt();
	return location;
}

rust::Vec<ProgramFile> UserCode::filesOf(const Module &module)
{
	std::map<StringRef, StringRef> directories;
	for (const auto &function : module) {
		if (const auto *info = function.getSubprogram(); info && contains(info->getFile()))
			directories.emplace(info->getFilename(), info->getDirectory());
		for (const auto &instruction : instructions(function))
			if (const auto *location = locationOf(instruction))
				directories.emplace(location->getFilename(), location->getDirectory());
	}
	rust::Vec<ProgramFile> files;
	for (const auto &[path, directory] : directories)
		files.push_back({rust::String::lossy(path.str()), rust::String::lossy(directory.str())});
	return files;
}

bool Sites::isInUserCode(const Instruction &instruction)
{
	return userCode_.locationOf(instruction) != nullptr;
}

FoundSite Sites::of(const Instruction &instruction, const Instruction *caller, bool allocates)
{
	auto &known = known_[{&instruction, caller}];
	if (known.id)
		return known;
	Site site;
	const auto *location = userCode_.locationOf(instruction);
	if (!location && caller)
		location = userCode_.locationOf(*caller);
	if (location) {
		site.file = location->getFilename().str();
		site.line = location->getLine();
		site.source = source_id(session_, site.file, site.line,
					location->getScope()->getSubprogram()->getName().str());
	}
	if (allocates) {
		site.allocated = types_.of(instruction);
		if (!site.allocated.type && caller && site.allocated.name == "heap")
			site.allocated = types_.of(*caller);
		site.allocatedName = name_id(session_, site.allocated.name);
	}
	return known = keep(std::move(site));
}

FoundSite Sites::of(const Function &function)
{
	auto &known = known_[{&function, nullptr}];
	if (known.id)
		return known;
	Site site;
	auto name = function.getName();
	if (const auto *info = function.getSubprogram()) {
		site.file = info->getFilename().str();
		site.line = info->getLine();
		name = info->getName();
	}
	site.source = source_id(session_, site.file, site.line, name.str());
	return known = keep(std::move(site));
}

} // namespace genmc_trace
