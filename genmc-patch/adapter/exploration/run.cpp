// The session, and the workers of each phase.
#include "../options.hpp"
#include "worker.hpp"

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
	Mode mode = Mode::Verification;
};
Run *run = nullptr;
const Program *program = nullptr;

RunInfo describeRun(const Config &config, const Input &input)
{
	RunInfo info{};
	info.tool = PACKAGE_NAME;
	info.version = PACKAGE_VERSION;
	for (const auto &argument : options().arguments)
		info.arguments.push_back(rust::String::lossy(argument));
	info.model = release::toString(config.model);
	info.program = rust::String::lossy(options().program.empty() ? input.file : options().program);
	info.workers = input.workers;
	info.unroll = input.unroll ? int64_t{*input.unroll} : -1;
	info.files = program->files().recorded();
	info.embed_sources = !options().omitSources;
	info.max_steps = options().maxSteps;
	return info;
}

// Not before the program has compiled, so that a failed command leaves an older trace alone.
void openSession(const Config &config, const Input &input)
{
	try {
		run = new Run{open_session(options().out, describeRun(config, input)), {}, {}, &config};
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
		if (is<InitLabel, BlockLabel>(label) || release::isHole(label))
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

Phase::Phase(Mode mode, const Config &config, const llvm::Module &module, const Input &input)
{
	// Without this function GenMC is about to give up, so an older trace should stay.
	const auto *entry = module.getFunction(input.entryFunction);
	if (!run && program && entry)
		openSession(config, input);
	if (run)
		run->mode = mode;
}

Phase::~Phase()
{
	if (!run)
		return;
	bool hasFailed = std::ranges::any_of(run->workers, [](auto &entry) { return entry.second->hasFailed(); });
	run->workers.clear();
	// After an error in estimation, GenMC does not verify.
	if (run->mode != Mode::Estimation || hasFailed)
		finish_session(*run->session);
}

Task::Task(llvm::Interpreter &interpreter, State state)
{
	if (!run || !run->session->is_recording())
		return;
	std::unique_lock guard(run->lock);
	uint32_t index = run->workers.size();
	auto &entry = run->workers[&interpreter];
	if (!entry)
		entry = std::make_unique<Worker>(*run->session, *program, interpreter, run->mode, index,
						 run->config->isDepTrackingModel);
	auto *worker = entry.get();
	guard.unlock();
	observer = worker;
	worker->beginTask(state);
}

Task::~Task()
{
	if (observer)
		static_cast<Worker *>(std::exchange(observer, nullptr))->endTask();
}

} // namespace genmc_trace
