/* The plain data that a host hands to the recorder. trace/src/record.rs is generated from this
 * file. The enums' numbers are stored in traces: add values at the end only.
 * Clang gives an enumerator without a comment the one before it, so comment all or none. */
#ifndef GENMC_TRACE_RECORD_H
#define GENMC_TRACE_RECORD_H

#include <stdint.h>

/** What an event does. */
enum GtKind : uint8_t {
	/** Known by its spelling alone. */
	GT_KIND_OTHER,
	/** A load. */
	GT_KIND_READ,
	/** The read of an exchange or a fetch-and-op. */
	GT_KIND_RMW_READ,
	/** The read of a compare-exchange, which a write follows if it succeeds. */
	GT_KIND_CAS_READ,
	/** The read of taking a mutex. */
	GT_KIND_LOCK_READ,
	/** The read of trying to take a mutex. */
	GT_KIND_TRYLOCK_READ,
	/** The read of counting a thread in at a barrier. */
	GT_KIND_BARRIER_ARRIVE_READ,
	/** The read that waits for the rest of a barrier round. */
	GT_KIND_BARRIER_WAIT,
	/** The read that waits on a condition variable. */
	GT_KIND_COND_WAIT,
	/** A store. */
	GT_KIND_WRITE,
	/** The write of an exchange or a fetch-and-op. */
	GT_KIND_RMW_WRITE,
	/** The write of a compare-exchange. */
	GT_KIND_CAS_WRITE,
	/** The write of taking a mutex. */
	GT_KIND_LOCK_WRITE,
	/** The write of a try that took the mutex. */
	GT_KIND_TRYLOCK_WRITE,
	/** The write that releases a mutex. */
	GT_KIND_UNLOCK,
	/** The write of counting a thread in at a barrier. */
	GT_KIND_BARRIER_ARRIVE_WRITE,
	/** Initialises a condition variable. */
	GT_KIND_COND_INIT,
	/** Wakes a waiter on a condition variable. */
	GT_KIND_COND_SIGNAL,
	/** Wakes all its waiters. */
	GT_KIND_COND_BROADCAST,
	/** Destroys a condition variable. */
	GT_KIND_COND_DESTROY,
	/** A thread fence. */
	GT_KIND_FENCE,
	/** Allocates on the heap. */
	GT_KIND_MALLOC,
	/** Frees heap memory. */
	GT_KIND_FREE,
	/** Makes room for a local variable. */
	GT_KIND_STACK_ALLOC,
	/** Ends a local variable's life. */
	GT_KIND_STACK_FREE,
	/** Frees memory once no hazard pointer protects it. */
	GT_KIND_RETIRE,
	/** Creates a thread. */
	GT_KIND_THREAD_CREATE,
	/** A created thread's event 0. */
	GT_KIND_THREAD_START,
	/** Joins a thread that has ended. */
	GT_KIND_THREAD_JOIN,
	/** A thread's last event. */
	GT_KIND_THREAD_END,
	/** The thread was cut off, as by `-unroll`. */
	GT_KIND_THREAD_KILL,
	/** Waits to join a thread. */
	GT_KIND_BLOCK_JOIN,
	/** Follows a spinning read; GenMC also uses it for a mutex that is held. */
	GT_KIND_BLOCK_SPIN,
	/** Follows the read of a mutex that is held. */
	GT_KIND_BLOCK_LOCK,
	/** Waits at a barrier. */
	GT_KIND_BLOCK_BARRIER,
	/** An assumption failed. */
	GT_KIND_BLOCK_ASSUME,
	/** Stands for a lock or compare-exchange that is put off until its location is written. */
	GT_KIND_BLOCK_READ,
	/** Blocked for the reason that its spelling gives. */
	GT_KIND_BLOCK_OTHER,
	/** Enters or skips an optional block. */
	GT_KIND_OPTIONAL,
	/** Comes before a loop that may spin. */
	GT_KIND_LOOP_BEGIN,
	/** Starts an iteration of such a loop. */
	GT_KIND_SPIN_START,
};

enum GtOrdering : uint8_t {
	GT_ORDERING_NOT_ATOMIC,
	GT_ORDERING_RELAXED,
	GT_ORDERING_ACQUIRE,
	GT_ORDERING_RELEASE,
	GT_ORDERING_ACQ_REL,
	GT_ORDERING_SEQ_CST,
};

/** How a step came from its parent. */
enum GtStepKind : uint8_t {
	/** Adds one event. */
	GT_STEP_KIND_EXTENSION,
	/** A forward revisit that gives a read another write. */
	GT_STEP_KIND_FORWARD_READ,
	/** A forward revisit that gives a write another place in coherence. */
	GT_STEP_KIND_FORWARD_WRITE,
	/** A revisit that makes an earlier read read from a new write. */
	GT_STEP_KIND_BACKWARD,
	/** A forward revisit that enters an optional block. */
	GT_STEP_KIND_OPTIONAL,
	/** A revisit known by its name alone. */
	GT_STEP_KIND_OTHER_REVISIT,
	/** A whole graph below the root; the steps that led to it are not known. */
	GT_STEP_KIND_WHOLE,
};

/** How a leaf ended. */
enum GtEnd : uint8_t {
	/** Every thread ran to its end. */
	GT_END_COMPLETE = 1,
	/** A thread cannot go on. */
	GT_END_BLOCKED,
	/** Given up by the explorer. */
	GT_END_MOOT,
	/** A revisit that the explorer rejected. */
	GT_END_INCONSISTENT,
	/** Blocked, and taken back by an optional revisit. */
	GT_END_SUPERSEDED,
};

enum GtLinkKind : uint8_t {
	GT_LINK_KIND_NONE,
	GT_LINK_KIND_INIT,
	GT_LINK_KIND_EVENT,
};

/** A pointer's value is the id of the name of what it points to. */
enum GtValueKind : uint8_t {
	GT_VALUE_KIND_NONE,
	GT_VALUE_KIND_SIGNED,
	GT_VALUE_KIND_UNSIGNED,
	GT_VALUE_KIND_POINTER,
};

/** A thread, and an index in its program order. */
struct GtPos {
	uint32_t thread;
	uint32_t index;
};

/** One event. Names and sources are ids that the session gave out, or 0 for none. */
struct GtEventRecord {
	/** Also an allocation's size, and the thread that is created, joined or waited for. */
	uint64_t value;
	struct GtPos pos;
	/** A read's rf, a write's immediate co predecessor, or the creation of a starting thread. */
	struct GtPos link;
	uint32_t location;
	/** The variable or allocation that holds the location. */
	uint32_t object;
	uint32_t source;
	/** How the kind is printed, if not in the usual way. */
	uint32_t spelling;
	enum GtKind kind;
	enum GtOrdering ordering;
	enum GtLinkKind link_kind;
	/** A pointer's value is the id of the name of what it points to. */
enum GtValueKind value_kind;
};

#endif
