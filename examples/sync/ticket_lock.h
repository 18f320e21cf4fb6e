/* A ticket lock. -DBUG_ACQUIRE and -DBUG_RELEASE each make one access relaxed. */
#ifndef SYNC_TICKET_LOCK_H
#define SYNC_TICKET_LOCK_H

#include "atomics.h"

typedef struct {
	word_t next;
	word_t serving;
} ticket_lock_t;

static inline unsigned ticket_lock(ticket_lock_t *lock)
{
	unsigned ticket = word_increment_rlx(&lock->next);
#ifdef BUG_ACQUIRE
	word_await_rlx(&lock->serving, ticket);
#else
	word_await_acq(&lock->serving, ticket);
#endif
	return ticket;
}

static inline void ticket_unlock(ticket_lock_t *lock, unsigned ticket)
{
#ifdef BUG_RELEASE
	word_write_rlx(&lock->serving, ticket + 1);
#else
	word_write_rel(&lock->serving, ticket + 1);
#endif
}

#endif
