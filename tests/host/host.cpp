// A stand-in for GenMC that drives the real bridge. `host FILE SCENARIO` explores a program in
// which one thread writes x, and others read it.
#include "genmc_trace_recorder.hpp"
#include "rust/cxx.h"

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>
#include <vector>

using namespace genmc_trace;

namespace {

constexpr GtPos theWrite{1, 1};

struct Explorer {
	const Session &session;
	Recorder &recorder;
	// By thread: its one event, of which main has none.
	std::vector<uint32_t> shapes;
	std::vector<Cell> tails{{Cell::init, Cell::unlinked}};

	Explorer(const Session &session, Recorder &recorder, uint32_t readers)
		: session(session), recorder(recorder), shapes{Cell::init}
	{
		uint32_t x = name_id(session, "x"), source = source_id(session, "host.c", 7, "reader");
		for (uint32_t thread = 1; thread < readers + 2; thread++) {
			bool writes = thread == theWrite.thread;
			shapes.push_back(shape_id(session, {writes, {thread, 1}, {}, x, x, source, 0,
							    writes ? GT_KIND_WRITE : GT_KIND_READ, GT_ORDERING_RELAXED,
							    GT_LINK_KIND_INIT, GT_VALUE_KIND_SIGNED}));
		}
	}

	void add(uint32_t thread, uint32_t link)
	{
		recorder.extend(shapes[thread]);
		recorder.place(tails.emplace_back(Cell{shapes[thread], link}));
	}

	void write() { add(theWrite.thread, Cell::init); }

	void readFromWrite(uint32_t thread)
	{
		add(thread, shapes[theWrite.thread]);
		recorder.queueRevisit(thread);
	}

	void beginRevisit(uint32_t thread)
	{
		recorder.takeRevisit(thread, GT_STEP_KIND_FORWARD_READ, {thread, 1}, GT_LINK_KIND_INIT, {});
		tails.resize(thread + 1);
		recorder.endThreadsIn(tails, tails.size(), [](Cell tail) { return tail; });
	}

	void readFromInit(uint32_t thread)
	{
		beginRevisit(thread);
		recorder.place(tails.back() = {shapes[thread], Cell::init});
		recorder.finishRevisit();
	}

	void explore(uint32_t thread)
	{
		if (thread == shapes.size())
			return recorder.end(GT_END_COMPLETE, false);
		readFromWrite(thread);
		explore(thread + 1);
		readFromInit(thread);
		explore(thread + 1);
	}
};

// The second worker takes the half of the tree in which the first reader reads from INIT.
void exploreInParallel(Explorer &first)
{
	first.readFromWrite(2);
	first.explore(3);
	first.readFromInit(2);
	hand_over(first.recorder.journal(), 42);
	std::thread([&] {
		Recorder recorder(first.session, 1);
		Explorer second(first.session, recorder, first.shapes.size() - 2);
		second.tails = first.tails;
		take_over(recorder.journal(), 42);
		second.explore(3);
	}).join();
}

// Counts its executions aloud. A signal is likely to find it in its allocator, or in the recorder.
[[noreturn]] void exploreForEver(Explorer &explorer)
{
	explorer.recorder.queueRevisit(1);
	for (uint64_t executions = 1;; executions++) {
		explorer.recorder.takeRevisit(1, GT_STEP_KIND_FORWARD_WRITE, theWrite, GT_LINK_KIND_INIT, {});
		explorer.recorder.queueRevisit(1);
		GtEventRecord write{executions % 5000, theWrite, {}, name_id(explorer.session, "x"), 0, 0, 0,
				    GT_KIND_WRITE, GT_ORDERING_RELAXED, GT_LINK_KIND_INIT, GT_VALUE_KIND_SIGNED};
		explorer.recorder.place({shape_id(explorer.session, write), Cell::init});
		explorer.recorder.finishRevisit();
		explorer.recorder.end(GT_END_COMPLETE, false);
		std::cout << executions << std::endl;
		for (size_t bytes = 1; bytes < 4000; bytes += 20)
			std::free(std::malloc(bytes));
	}
}

void play(const std::string &scenario, Explorer &explorer)
{
	const auto &journal = explorer.recorder.journal();
	explorer.write();
	if (scenario == "endless")
		exploreForEver(explorer);
	std::cout << hash(journal) << " " << parent_hash(journal) << std::endl;
	if (scenario == "parallel")
		return exploreInParallel(explorer);
	explorer.readFromWrite(2);
	if (scenario == "exit")
		std::exit(17);
	if (scenario.rfind("raise", 0) == 0)
		std::raise(std::stoi(scenario.substr(5)));
	if (scenario == "mid-access")
		explorer.recorder.extend(explorer.shapes[3]);
	if (scenario == "mid-revisit")
		explorer.beginRevisit(2);
	if (scenario.rfind("mid-", 0) == 0)
		std::raise(SIGINT);
	for (volatile bool hangs = scenario == "hang"; hangs;) {}
	if (scenario == "panic")
		explorer.recorder.end(GtEnd{}, false);
	if (scenario == "warn")
		explorer.recorder.report({false, 2, {2, 1}, theWrite, 0}, "Unordered writes", "why", "");
	explorer.explore(3);
	explorer.readFromInit(2);
	explorer.explore(3);
}

} // namespace

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	std::string scenario = argv[2];
	// A shell starts its background jobs with this ignored.
	std::signal(SIGINT, SIG_DFL);
	try {
		auto session = open_session(argv[1], {"host", "1", {}, "RC11", "host.c", scenario == "parallel" ? 2U : 1U,
						      -1, {}, true, scenario == "limit" ? 5U : 0U});
		{
			Recorder recorder(*session, 0);
			Explorer explorer(*session, recorder, scenario == "large" ? 20U : 3U);
			play(scenario, explorer);
		}
		finish_session(*session);
	} catch (const rust::Error &error) {
		std::cerr << error.what() << "\n";
		return 1;
	}
	std::cout << "verified\n";
}
