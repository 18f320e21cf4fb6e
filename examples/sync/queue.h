/* A ring for one producer and one consumer, which orders its slots with fences.
 * -DBUG_FENCE drops the producer's fence. With -DBUG_REUSE a slot is overwritten while it is read. */
#ifndef SYNC_QUEUE_H
#define SYNC_QUEUE_H

#include "atomics.h"

#define QUEUE_SLOTS 2

typedef struct {
	word_t head;
	word_t tail;
	int slots[QUEUE_SLOTS];
} queue_t;

static inline bool enqueue(queue_t *queue, int value)
{
	unsigned tail = word_read_rlx(&queue->tail);
	if (tail - word_read_acq(&queue->head) == QUEUE_SLOTS)
		return false;
	queue->slots[tail % QUEUE_SLOTS] = value;
#ifndef BUG_FENCE
	fence_rel();
#endif
	word_write_rlx(&queue->tail, tail + 1);
	return true;
}

static inline bool dequeue(queue_t *queue, int *value)
{
	unsigned head = word_read_rlx(&queue->head);
	if (word_read_rlx(&queue->tail) == head)
		return false;
	fence_acq();
	*value = queue->slots[head % QUEUE_SLOTS];
#ifdef BUG_REUSE
	word_write_rlx(&queue->head, head + 1);
#else
	word_write_rel(&queue->head, head + 1);
#endif
	return true;
}

#endif
