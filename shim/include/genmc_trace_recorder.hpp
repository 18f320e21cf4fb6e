// One worker's hooks, for a C++ host. To be quick, they only append words to a journal, which
// ../src/bridge/entries.rs reads in batches, in the recorder's own process. `Recorder` in
// ../src/recorder/ documents what they do.
#ifndef GENMC_TRACE_RECORDER_HPP
#define GENMC_TRACE_RECORDER_HPP

#include "genmc-trace-shim/src/bridge.rs.h"

#include <atomic>
#include <optional>

namespace genmc_trace {

// An event's `shape_id`, and that of the write which it reads from or follows in coherence.
struct PackedEvent {
	static constexpr uint32_t unlinked = static_cast<uint32_t>(Layout::Unlinked);
	static constexpr uint32_t init = static_cast<uint32_t>(Layout::Init);

	uint32_t shape;
	uint32_t link;
};

// Its name in release 0.1.
using Cell = PackedEvent;

class Recorder {
public:
	// With no worker, it records samples. Make it on the thread that will use it.
	Recorder(const Session &session, std::optional<uint32_t> worker)
		: journal_(open_journal(session, worker ? static_cast<int32_t>(*worker) : -1)),
		  window_(window(*journal_)), written_(*window_.written), limit_(written_)
	{}
	Recorder(const Recorder &) = delete;
	~Recorder() { close_journal(std::move(journal_)); }

	// Says that the steps are random executions, and no whole exploration. All are kept.
	void markSampled() { write(Op::Sampled, 0); }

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
		auto next = room(3);
		at(next) = wordOf(Op::Revisit, uint64_t{kind} << 32 | wordOf(event));
		at(next + 1) = token;
		at(next + 2) = causeKind + (causeKind == GT_LINK_KIND_EVENT ? wordOf(cause) : 0);
		publish(next + 3);
	}
	void nameRevisit(uint32_t name) { write(Op::NameRevisit, name); }

	// Cuts the graph down to `threads`, each of which ends in the packed event that `tailOf` gives.
	template <typename Threads, typename TailOf>
	void endThreadsIn(Threads &threads, uint32_t count, TailOf tailOf)
	{
		// The recorder refuses the events of so many threads, and has stopped.
		if (count > maxThreads)
			return;
		auto next = room(1 + count);
		at(next++) = wordOf(Op::Tails, count);
		for (auto &thread : threads)
			at(next++) = wordOf(tailOf(thread));
		publish(next);
	}

	// From now on, the revisit's step is kept if the process dies.
	void finishRevisit() { write(Op::RevisitDone, 0); }

	void end(GtEnd how, bool halted) { write(Op::End, uint64_t{halted} << 32 | how); }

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

	// Whether recording had stopped when the journal last made room.
	bool hasStopped() const { return hasStopped_; }

	// For the bridge's hooks that are too rare to need the journal.
	const Journal &journal() const { return *journal_; }

private:
	static constexpr uint32_t maxThreads = static_cast<uint32_t>(Layout::Threads);
	static constexpr uint32_t journalWords = static_cast<uint32_t>(Layout::JournalWords);
	static constexpr uint32_t opShift = static_cast<uint32_t>(Layout::OpShift);
	static constexpr uint32_t linkShift = static_cast<uint32_t>(Layout::LinkShift);

	static_assert(sizeof(GtEventRecord) == static_cast<size_t>(Layout::RecordBytes));
	static_assert(1 + maxThreads <= journalWords / 2, "The longest entry must fit in the room that is made");
	static_assert(static_cast<uint64_t>(Op::Sampled) >> (64 - opShift) == 0, "The last Op must fit in its bits");

	static uint64_t wordOf(Op op, uint64_t operand) { return static_cast<uint64_t>(op) << opShift | operand; }
	static uint64_t wordOf(PackedEvent packed) { return uint64_t{packed.link} << linkShift | packed.shape; }
	// As trace.proto packs a position.
	static uint64_t wordOf(GtPos pos) { return pos.index * maxThreads + pos.thread; }

	[[gnu::cold, gnu::noinline]] void makeRoom()
	{
		hasStopped_ = !read_journal(*journal_);
		limit_ = written_ + journalWords / 2;
	}

	uint64_t &at(uint64_t number) { return window_.words[number % journalWords]; }

	// Returns the number of the entry's first word.
	uint64_t room(uint32_t words)
	{
		if (written_ + words > limit_)
			makeRoom();
		// Entries are written so far apart in time that the processor does not prefetch by itself.
		__builtin_prefetch(&at(written_ + 16), 1);
		return written_;
	}

	void publish(uint64_t end) { __atomic_store_n(window_.written, written_ = end, __ATOMIC_RELEASE); }

	void write(Op op, uint64_t operand)
	{
		auto next = room(1);
		at(next) = wordOf(op, operand);
		publish(next + 1);
	}

	rust::Box<Journal> journal_;
	Window window_;
	uint64_t written_;
	// The journal has room until so many words are written.
	uint64_t limit_;
	bool hasStopped_ = false;
};

} // namespace genmc_trace

#endif
