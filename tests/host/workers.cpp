// A stand-in for GenMC with four workers, to which things happen. `workers FILE SCENARIO [NUMBER]`
// prints a dot when it starts, and one for each 16 executions.
#include "genmc_trace_recorder.hpp"
#include "rust/cxx.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace genmc_trace;

namespace {

constexpr uint32_t workers = 4;
constexpr GtPos firstWrite{1, 1}, secondWrite{2, 1};

std::string scenario;
uint64_t number;
// Keeps the compiler from leaving an allocation out.
thread_local void *volatile allocated;

void printDot() { [[maybe_unused]] auto ignored = write(STDOUT_FILENO, ".", 1); }

void limitHeap(rlim_t bytes)
{
	rlimit limit;
	getrlimit(RLIMIT_DATA, &limit);
	limit.rlim_cur = std::min(bytes, limit.rlim_max);
	setrlimit(RLIMIT_DATA, &limit);
}

// Makes a step that writes `value` at `pos`: the first of a row of siblings, or the next.
void addWrite(const Session &session, Recorder &recorder, GtPos pos, uint64_t value, bool isFirst)
{
	uint32_t location = name_id(session, "x" + std::to_string(pos.thread) + "_" + std::to_string(value));
	uint32_t shape = shape_id(session, {value, pos, {}, location, location, 0, 0, GT_KIND_WRITE,
					    GT_ORDERING_RELAXED, GT_LINK_KIND_INIT, GT_VALUE_KIND_SIGNED});
	if (isFirst)
		recorder.extend(shape);
	else
		recorder.takeRevisit(pos.thread, GT_STEP_KIND_FORWARD_WRITE, pos, GT_LINK_KIND_INIT, {});
	recorder.queueRevisit(pos.thread);
	recorder.place({shape, PackedEvent::init});
	recorder.finishRevisit();
}

// The stack may run out in this function, in the allocator or in the recorder with its lock held.
uint64_t overflow(const Session &session, uint64_t depth)
{
	volatile char frame[1024];
	frame[0] = static_cast<char>(name_id(session, std::to_string(depth)));
	return depth == UINT64_MAX ? 0 : overflow(session, depth + 1) + frame[0];
}

void explore(const Session &session, Recorder &recorder, uint32_t worker)
{
	// Each new value costs the recorder memory.
	bool isGreedy = scenario.starts_with("starve");
	for (uint64_t done = 0; !recorder.hasStopped(); done++) {
		addWrite(session, recorder, secondWrite, isGreedy ? done : done % 500, done == 0);
		recorder.end(GT_END_COMPLETE, false);
		if (done % 16 == 15)
			printDot();
		// As GenMC does, it spends much of its time in its allocator, and its traces stay small.
		for (size_t bytes = 1; scenario == "endless" && bytes < 4000; bytes += 4)
			std::free(std::malloc(bytes));
		if (scenario == "starve")
			allocated = ::operator new(number);
		if (scenario == "finish" && done + 1 == number)
			return;
		if (done == 99 && worker == number % workers) {
			if (scenario == "overflow")
				overflow(session, 0);
			if (scenario == "exit")
				std::exit(17);
		}
	}
}

void exploreTogether(const Session &session)
{
	Recorder first(session, 0);
	std::vector<std::jthread> others;
	std::latch ready(workers);
	for (uint32_t worker = 1; worker < workers; worker++) {
		addWrite(session, first, firstWrite, worker, worker == 1);
		hand_over(first.journal(), worker);
		others.emplace_back([&, worker] {
			Recorder recorder(session, worker);
			take_over(recorder.journal(), worker);
			ready.arrive_and_wait();
			explore(session, recorder, worker);
		});
	}
	addWrite(session, first, firstWrite, 0, false);
	if (scenario == "finish")
		first.report({false, 0, {}, {}, 0}, "Long", std::string(400'000, 'w'), "");
	ready.arrive_and_wait();
	// Past the limit already, the process gets no more memory than its allocator has in store.
	if (scenario == "starve")
		limitHeap(1 << 20);
	explore(session, first, 0);
	others.clear();
}

} // namespace

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	scenario = argv[2];
	number = argc > 3 ? std::stoull(argv[3]) : 0;
	// A shell starts its background jobs with these ignored.
	std::signal(SIGINT, SIG_DFL);
	std::signal(SIGQUIT, SIG_DFL);
	rlimit noCore{0, 0};
	setrlimit(RLIMIT_CORE, &noCore);
	printDot();
	try {
		// The recorder's process inherits the limit, and keeps it.
		if (scenario == "starve-recorder")
			limitHeap(number << 20);
		auto session = open_session(argv[1], {"workers", "1", {}, "RC11", "workers.c", workers, -1, {}, true, 0});
		limitHeap(RLIM_INFINITY);
		exploreTogether(*session);
		finish_session(*session);
	} catch (const rust::Error &error) {
		std::fprintf(stderr, "%s\n", error.what());
		return 1;
	}
	std::puts("verified");
}
