// The session, and the workers of each phase.
#include "../options.hpp"
#include "worker.hpp"

#include "Config/Config.hpp"
#include "ExecutionGraph/Consistency/ConsistencyChecker.hpp"
#include "Support/Error.hpp"
#include "config.h"
#include "rust/cxx.h"

#include <llvm/IR/Module.h>

#include <mutex>

namespace genmc_trace {
namespace {

// Never destroyed: exit() may run destructors while other workers still record.
struct Run {
	rust::Box<Session> session;
	std::mutex lock;
	std::map<llvm::Interpreter *, std::unique_ptr<Worker>> workers;
	const Config *config = nullptr;
	bool isEstimating = false;
};
Run *run = nullptr;
const Program *program = nullptr;

RunInfo describeRun(const Config &config)
{
	RunInfo info{};
	info.tool = PACKAGE_NAME;
	info.version = PACKAGE_VERSION;
	for (const auto &argument : options().arguments)
		info.arguments.push_back(rust::String::lossy(argument));
	std::string model;
	llvm::raw_string_ostream(model) << config.model;
	info.model = model;
	info.program = rust::String::lossy(options().program.empty() ? config.inputFile : options().program);
	info.workers = config.threads;
	info.unroll = config.unroll ? int64_t{*config.unroll} : -1;
	info.files = program->files().recorded();
	info.embed_sources = !options().omitSources;
	info.max_steps = options().maxSteps;
	return info;
}

// Not before the program has compiled, so that a failed command leaves an older trace alone.
void openSession(const Config &config)
{
	try {
		run = new Run{open_session(options().out, describeRun(config)), {}, {}, &config};
	} catch (const rust::Error &error) {
		llvm::errs() << "ERROR: Cannot write the trace to " << options().out << ": " << error.what() << "\n";
		std::exit(EUSER);
	}
}

} // namespace

void printHbViews(const ExecutionGraph &graph)
{
	auto checker = ConsistencyChecker::create(run->config);
	std::string text;
	llvm::raw_string_ostream out(text);
	out << "hb-views:\n";
	for (const auto &label : graph.labels()) {
		// GenMC works out no views for these.
		if (llvm::isa<InitLabel, BlockLabel, EmptyLabel>(label))
			continue;
		out << "hb " << label.getThread() << " " << label.getIndex() << ":";
		for (auto thread : graph.thr_ids())
			out << " " << checker->getHbView(&label).getMax(thread);
		out << "\n";
	}
	llvm::errs() << out.str();
}

void programCompiled(const llvm::Module &module)
{
	if (!options().out.empty())
		program = new Program(module);
}

Phase::Phase(const Config &config, const llvm::Module &module, bool isEstimation)
{
	// Without this function GenMC is about to give up, so an older trace should stay.
	const auto *entry = module.getFunction(config.programEntryFun);
	if (!run && program && entry)
		openSession(config);
	if (run)
		run->isEstimating = isEstimation;
}

Phase::~Phase()
{
	if (!run)
		return;
	bool hasFailed = std::ranges::any_of(run->workers, [](auto &entry) { return entry.second->hasFailed(); });
	run->workers.clear();
	// After an error in estimation, GenMC does not verify.
	if (!run->isEstimating || hasFailed)
		finish_session(*run->session);
}

Task::Task(llvm::Interpreter &interpreter, State state)
{
	if (!run || !run->session->is_recording())
		return;
	{
		std::lock_guard guard(run->lock);
		std::optional<uint32_t> index;
		if (!run->isEstimating)
			index = run->workers.size();
		auto &worker = run->workers[&interpreter];
		if (!worker)
			worker = std::make_unique<Worker>(*run->session, *program, interpreter, index,
							  run->config->isDepTrackingModel);
		active = worker.get();
	}
	active->beginTask(state);
}

Task::~Task()
{
	if (active)
		active->endTask();
	active = nullptr;
}

} // namespace genmc_trace
