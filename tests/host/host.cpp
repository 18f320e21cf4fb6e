// A stand-in for GenMC that drives the real bridge. `host FILE SCENARIO` explores a program in
// which one thread writes x, and others read it.
#include "genmc-trace-shim/src/bridge.rs.h"
#include "rust/cxx.h"

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

using namespace genmc_trace;

extern "C" void genmc_trace_before_dying(void (*closeOpenStep)());

namespace {

constexpr GtPos theWrite{1, 1};
Recorder *current = nullptr;

struct Explorer {
	const Session &session;
	Recorder &recorder;
	uint32_t readers;
	uint32_t x = name_id(session, "x");
	uint32_t source = source_id(session, "host.c", 7, "reader");

	GtEventRecord access(GtPos pos, GtKind kind, uint64_t value, GtLinkKind link) const
	{
		return {value, pos, theWrite, x, x, source, 0, kind, GT_ORDERING_RELAXED, link, GT_VALUE_KIND_SIGNED};
	}

	void write()
	{
		extend(recorder, theWrite);
		put(recorder, access(theWrite, GT_KIND_WRITE, 1, GT_LINK_KIND_INIT));
	}

	void readFromWrite(GtPos read)
	{
		extend(recorder, read);
		put(recorder, access(read, GT_KIND_READ, 1, GT_LINK_KIND_EVENT));
		queue_revisit(recorder, read.thread);
	}

	void readFromInit(GtPos read)
	{
		take_revisit(recorder, read.thread, GT_STEP_KIND_FORWARD_READ, read, GT_LINK_KIND_INIT, {});
		for (uint32_t later = read.thread + 1; later < readers + 2; later++)
			cut(recorder, {later, 0});
		put(recorder, access(read, GT_KIND_READ, 0, GT_LINK_KIND_INIT));
	}

	void explore(uint32_t thread)
	{
		if (thread == readers + 2)
			return end(recorder, GT_END_COMPLETE, false);
		readFromWrite({thread, 1});
		explore(thread + 1);
		readFromInit({thread, 1});
		explore(thread + 1);
	}
};

// The second worker takes the half of the tree in which the first reader reads from INIT.
void exploreInParallel(Explorer &first)
{
	first.readFromWrite({2, 1});
	first.explore(3);
	first.readFromInit({2, 1});
	hand_over(first.recorder, 42);
	std::thread([&] {
		auto recorder = new_recorder(first.session, 1);
		take_over(*recorder, 42);
		Explorer{first.session, *recorder, first.readers}.explore(3);
		drop_recorder(std::move(recorder));
	}).join();
}

void play(const std::string &scenario, Explorer &explorer)
{
	explorer.write();
	std::cout << explorer.recorder.hash() << " " << explorer.recorder.parent_hash() << std::endl;
	if (scenario == "parallel")
		return exploreInParallel(explorer);
	explorer.readFromWrite({2, 1});
	if (scenario == "exit")
		std::exit(17);
	if (scenario.rfind("raise", 0) == 0)
		std::raise(std::stoi(scenario.substr(5)));
	for (volatile bool hangs = scenario == "hang"; hangs;) {}
	if (scenario == "panic")
		drop_recorder(new_recorder(explorer.session, 99));
	if (scenario == "warn")
		report(explorer.recorder, {false, "Unordered writes", "why", 2, {2, 1}, theWrite, "", 0});
	explorer.explore(3);
	explorer.readFromInit({2, 1});
	explorer.explore(3);
}

} // namespace

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	std::string scenario = argv[2];
	RunInfo run{"host", "1", {}, "RC11", "host.c", scenario == "parallel" ? 2U : 1U, -1, {}, true, scenario == "limit" ? 5U : 0U};
	try {
		auto session = open_session(argv[1], run);
		auto recorder = new_recorder(*session, 0);
		current = &*recorder;
		genmc_trace_before_dying([] { close_step(*current); });
		Explorer explorer{*session, *recorder, scenario == "large" ? 20U : 3U};
		play(scenario, explorer);
		drop_recorder(std::move(recorder));
		finish_session(*session);
	} catch (const rust::Error &error) {
		std::cerr << error.what() << "\n";
		return 1;
	}
	std::cout << "verified\n";
}
