// The files that a program's code is in, and whose they are.
#ifndef GENMC_TRACE_SOURCE_FILES_HPP
#define GENMC_TRACE_SOURCE_FILES_HPP

#include "genmc-trace-shim/src/bridge.rs.h"

#include <map>
#include <string>

namespace llvm {
class DIFile;
class Module;
} // namespace llvm

namespace genmc_trace {

// GenMC's headers implement `malloc`, `pthread_create` and the like. Their frames are not recorded.
enum class Owner : uint8_t { User, System, GenMC };

// Also for a header that declares types and has no code. It asks the file system.
Owner ownerOf(const llvm::DIFile *file);

struct SourceFile {
	// What the trace calls it. No other file has the same.
	std::string path;
	std::string directory;
	Owner owner = Owner::GenMC;
};

class SourceFiles {
public:
	explicit SourceFiles(const llvm::Module &module);

	// For a file of the module, or of a copy of it.
	const SourceFile &of(const llvm::DIFile *file) const;

	// All but GenMC's.
	rust::Vec<ProgramFile> recorded() const;

private:
	// By directory and name, as the compiler gave them.
	std::map<std::pair<std::string, std::string>, SourceFile> files_;
};

} // namespace genmc_trace

#endif
