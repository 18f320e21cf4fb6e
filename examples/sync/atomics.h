/* Atomic types and their operations, wrapped as portable libraries wrap them: a function for each
 * operation and memory order. A name without an order, such as word_read, is seq_cst. */
#ifndef SYNC_ATOMICS_H
#define SYNC_ATOMICS_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct { _Atomic(unsigned) raw; } word_t;
typedef struct { _Atomic(void *) raw; } link_t;

/* The lower layer takes the order as an argument. */
#define DEFINE_CORE(name, type)                                                                    \
	static inline type name##_load(name##_t *a, memory_order order)                            \
	{                                                                                          \
		return atomic_load_explicit(&a->raw, order);                                       \
	}                                                                                          \
	static inline void name##_store(name##_t *a, type value, memory_order order)               \
	{                                                                                          \
		atomic_store_explicit(&a->raw, value, order);                                      \
	}

#define DEFINE_READS(name, type, suffix, order)                                                    \
	static inline type name##_read##suffix(name##_t *a) { return name##_load(a, order); }

#define DEFINE_WRITES(name, type, suffix, order)                                                   \
	static inline void name##_write##suffix(name##_t *a, type value)                           \
	{                                                                                          \
		name##_store(a, value, order);                                                     \
	}

#define DEFINE_UPDATES(name, type, suffix, order, on_failure)                                      \
	static inline type name##_swap##suffix(name##_t *a, type value)                            \
	{                                                                                          \
		return atomic_exchange_explicit(&a->raw, value, order);                            \
	}                                                                                          \
	static inline bool name##_cas##suffix(name##_t *a, type expected, type value)              \
	{                                                                                          \
		return atomic_compare_exchange_strong_explicit(&a->raw, &expected, value, order,   \
							       on_failure);                        \
	}

#define DEFINE_ATOMIC(name, type)                                                                  \
	DEFINE_CORE(name, type)                                                                    \
	DEFINE_READS(name, type, _rlx, memory_order_relaxed)                                       \
	DEFINE_READS(name, type, _acq, memory_order_acquire)                                       \
	DEFINE_READS(name, type, , memory_order_seq_cst)                                           \
	DEFINE_WRITES(name, type, _rlx, memory_order_relaxed)                                      \
	DEFINE_WRITES(name, type, _rel, memory_order_release)                                      \
	DEFINE_WRITES(name, type, , memory_order_seq_cst)                                          \
	DEFINE_UPDATES(name, type, _rlx, memory_order_relaxed, memory_order_relaxed)               \
	DEFINE_UPDATES(name, type, _acq, memory_order_acquire, memory_order_acquire)               \
	DEFINE_UPDATES(name, type, _rel, memory_order_release, memory_order_relaxed)               \
	DEFINE_UPDATES(name, type, , memory_order_seq_cst, memory_order_seq_cst)

DEFINE_ATOMIC(word, unsigned)
DEFINE_ATOMIC(link, void *)

static inline unsigned word_add_rlx(word_t *a, unsigned amount)
{
	return atomic_fetch_add_explicit(&a->raw, amount, memory_order_relaxed);
}

static inline unsigned word_increment_rlx(word_t *a) { return word_add_rlx(a, 1); }

static inline void word_await_rlx(word_t *a, unsigned value)
{
	while (word_read_rlx(a) != value)
		;
}

static inline void word_await_acq(word_t *a, unsigned value)
{
	while (word_read_acq(a) != value)
		;
}

static inline void *link_await_other_acq(link_t *a, void *value)
{
	void *seen;
	while ((seen = link_read_acq(a)) == value)
		;
	return seen;
}

static inline void fence_acq(void) { atomic_thread_fence(memory_order_acquire); }
static inline void fence_rel(void) { atomic_thread_fence(memory_order_release); }
static inline void fence(void) { atomic_thread_fence(memory_order_seq_cst); }

#endif
