/* Mellor-Crummey and Scott's queue lock, in which each thread spins on a node of its own.
 * With -DBUG_HANDOVER the critical sections race. With -DBUG_LINK a waiter can miss its turn. */
#ifndef SYNC_MCS_LOCK_H
#define SYNC_MCS_LOCK_H

#include "atomics.h"
#include <stddef.h>

typedef struct {
	link_t next;
	word_t must_wait;
} mcs_node_t;

typedef struct {
	link_t tail;
} mcs_lock_t;

static inline void mcs_lock(mcs_lock_t *lock, mcs_node_t *node)
{
	link_write_rlx(&node->next, NULL);
	word_write_rlx(&node->must_wait, 1);
	mcs_node_t *ahead = link_swap(&lock->tail, node);
	if (!ahead)
		return;
#ifdef BUG_LINK
	link_write_rlx(&ahead->next, node);
#else
	link_write_rel(&ahead->next, node);
#endif
	word_await_acq(&node->must_wait, 0);
}

static inline void mcs_unlock(mcs_lock_t *lock, mcs_node_t *node)
{
	if (link_cas_rel(&lock->tail, node, NULL))
		return;
	mcs_node_t *behind = link_await_other_acq(&node->next, NULL);
#ifdef BUG_HANDOVER
	word_write_rlx(&behind->must_wait, 0);
#else
	word_write_rel(&behind->must_wait, 0);
#endif
}

#endif
