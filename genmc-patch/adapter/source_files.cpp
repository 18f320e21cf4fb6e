#include "source_files.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <filesystem>
#include <set>

using namespace llvm;
namespace fs = std::filesystem;

namespace genmc_trace {
namespace {

fs::path locationOf(const DIFile &file)
{
	return (fs::path(file.getDirectory().str()) / file.getFilename().str()).lexically_normal();
}

Owner ownerAt(const fs::path &path)
{
	std::error_code absent;
	if (fs::exists(path.parent_path() / "genmc_internal.h", absent))
		return Owner::GenMC;
	auto isUnder = [&](const char *root) { return path.string().starts_with(root); };
	return isUnder("/usr/include/") || isUnder("/usr/lib/") ? Owner::System : Owner::User;
}

SetVector<const DIFile *> filesWithCode(const Module &module)
{
	SetVector<const DIFile *> files;
	for (const auto &function : module) {
		if (const auto *info = function.getSubprogram())
			files.insert(info->getFile());
		for (const auto &instruction : instructions(function))
			for (const DILocation *at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
				files.insert(at->getFile());
	}
	files.remove(nullptr);
	return files;
}

} // namespace

// In a program of several parts, one file can go by two names, and two files by one.
SourceFiles::SourceFiles(const Module &module)
{
	std::map<fs::path, SourceFile> byLocation;
	std::set<std::string> taken;
	for (const auto *file : filesWithCode(module)) {
		auto directory = file->getDirectory().str(), name = file->getFilename().str();
		auto location = locationOf(*file);
		auto [known, isNew] = byLocation.try_emplace(location);
		if (isNew)
			known->second = {taken.insert(name).second ? name : location.string(), directory,
					 ownerAt(location)};
		files_[{directory, name}] = known->second;
	}
}

Owner ownerOf(const DIFile *file) { return file ? ownerAt(locationOf(*file)) : Owner::GenMC; }

const SourceFile &SourceFiles::of(const DIFile *file) const
{
	static const auto *none = new SourceFile;
	auto known = file ? files_.find({file->getDirectory().str(), file->getFilename().str()}) : files_.end();
	return known == files_.end() ? *none : known->second;
}

rust::Vec<ProgramFile> SourceFiles::recorded() const
{
	std::map<std::string, std::string> directories;
	for (const auto &[names, file] : files_)
		if (file.owner != Owner::GenMC)
			directories.emplace(file.path, file.directory);
	rust::Vec<ProgramFile> files;
	for (const auto &[path, directory] : directories)
		files.push_back({rust::String::lossy(path), rust::String::lossy(directory)});
	return files;
}

} // namespace genmc_trace
