// One worker's hooks, for a C++ host. To be quick, they only append words to a journal, which
// ../src/bridge/entries.rs reads in batches. `Recorder` in ../src/recorder/ documents what they do.
#ifndef GENMC_TRACE_RECORDER_HPP
#define GENMC_TRACE_RECORDER_HPP

#include "genmc-trace-shim/src/bridge.rs.h"

#include <atomic>
#include <optional>

namespace genmc_trace {

// An event's `shape_id`, and that of the write which it reads from or follows in coherence.
struct PackedEvent {
	static constexpr uint32_t unlinked = 0;
	static constexpr uint32_t init = 1;

	uint32_t shape;
	uint32_t link;
};

// Its name in release 0.1.
using Cell = PackedEvent;

class Recorder {
public:
	// With no worker, it records samples.
	Recorder(const Session &session, std::optional<uint32_t> worker)
		: journal_(open_journal(session, worker ? static_cast<int32_t>(*worker) : -1,
					reinterpret_cast<uintptr_t>(&window_)))
	{}
	Recorder(const Recorder &) = delete;
	~Recorder() { close_journal(std::move(journal_)); }

	// Opens a step that adds this event, as yet unlinked.
	void extend(uint32_t shape) { write(Op::Extend, shape); }
	// Adds, replaces or links an event.
	void place(PackedEvent packed) { write(Op::Place, wordOf(packed)); }
	void cut(GtPos from) { write(Op::Cut, wordOf(from)); }
	void remove(GtPos pos) { write(Op::Remove, wordOf(pos)); }

	// A token has at most 60 bits, as an address does.
	void queueRevisit(uint64_t token) { write(Op::Queue, token); }

	// Opens the revisit's step, and takes the graph back to its parent's.
	void takeRevisit(uint64_t token, GtStepKind kind, GtPos event, GtLinkKind causeKind, GtPos cause)
	{
		auto *entry = room(3);
		entry[0] = wordOf(Op::Revisit, uint64_t{kind} << 32 | wordOf(event));
		entry[1] = token;
		entry[2] = causeKind + (causeKind == GT_LINK_KIND_EVENT ? wordOf(cause) : 0);
		publish(entry + 3);
	}
	void nameRevisit(uint32_t name) { write(Op::NameRevisit, name); }

	// Cuts the graph down to `threads`, each of which ends in the packed event that `tailOf` gives.
	template <typename Threads, typename TailOf>
	void endThreadsIn(Threads &threads, uint32_t count, TailOf tailOf)
	{
		// The recorder refuses the events of so many threads, and has stopped.
		if (count > maxThreads)
			return;
		auto *next = room(1 + count);
		*next++ = wordOf(Op::Tails, count);
		for (auto &thread : threads)
			*next++ = wordOf(tailOf(thread));
		publish(next);
	}

	// From now on, the revisit's step is kept if the process dies.
	void finishRevisit() { write(Op::RevisitDone, 0); }

	void end(GtEnd how, bool halted) { write(Op::End, uint64_t{halted} << 32 | how); }

	// It does not empty the journal, which takes time: until the host has halted, its other workers
	// may run into the same error.
	void report(const ReportInfo &info, const std::string &kind, const std::string &message,
		    const std::string &file)
	{
		prepare_report(*journal_, info, kind, message, file);
		write(Op::Report, 0);
	}

	// Like `report`, for an error that may have arisen at a source from `frame_id` and not at an event.
	void reportAt(const ReportInfo &info, const std::string &kind, const std::string &message, uint32_t source)
	{
		prepare_report_at(*journal_, info, kind, message, source);
		write(Op::Report, 0);
	}

	// Whether recording had stopped when the journal was last emptied.
	bool hasStopped() const { return hasStopped_; }

	// For the bridge's hooks that are too rare to need the journal.
	const Journal &journal() const { return *journal_; }

private:
	struct Window {
		std::atomic<uint64_t *> next;
		std::atomic<uint64_t *> limit;
	};
	static constexpr uint32_t maxThreads = 1 << 12;

	static uint64_t wordOf(Op op, uint64_t operand) { return static_cast<uint64_t>(op) << 60 | operand; }
	static uint64_t wordOf(PackedEvent packed) { return uint64_t{packed.link} << 32 | packed.shape; }
	// As trace.proto packs a position.
	static uint64_t wordOf(GtPos pos) { return pos.index * maxThreads + pos.thread; }

	[[gnu::cold, gnu::noinline]] uint64_t *emptied()
	{
		hasStopped_ = !read_journal(*journal_);
		return window_.next.load(std::memory_order_relaxed);
	}

	uint64_t *room(uint32_t words)
	{
		auto *next = window_.next.load(std::memory_order_relaxed);
		// Entries are written so far apart in time that the processor does not prefetch by itself.
		__builtin_prefetch(reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(next) + 128), 1);
		return window_.limit.load(std::memory_order_relaxed) - next >= words ? next : emptied();
	}

	void publish(uint64_t *end) { window_.next.store(end, std::memory_order_release); }

	void write(Op op, uint64_t operand)
	{
		auto *entry = room(1);
		*entry = wordOf(op, operand);
		publish(entry + 1);
	}

	Window window_{};
	rust::Box<Journal> journal_;
	bool hasStopped_ = false;
};

} // namespace genmc_trace

#endif
