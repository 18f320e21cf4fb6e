/* Treiber's stack. With -DBUG_PUBLISH a pop races with a node's initialisation.
 * With -DBUG_FREE a pop frees its node while another pop may still read it. */
#ifndef SYNC_STACK_H
#define SYNC_STACK_H

#include "atomics.h"
#include "system.h"

struct node {
	link_t next;
	long value;
};

typedef struct {
	link_t top;
} lifo_t;

static inline void push(lifo_t *stack, long value)
{
	struct node *node = allocate(sizeof(*node));
	node->value = value;
	for (;;) {
		struct node *top = link_read_rlx(&stack->top);
		link_write_rlx(&node->next, top);
#ifdef BUG_PUBLISH
		if (link_cas_rlx(&stack->top, top, node))
#else
		if (link_cas_rel(&stack->top, top, node))
#endif
			return;
	}
}

/* Returns 0 if the stack is empty. */
static inline long pop(lifo_t *stack)
{
	for (;;) {
		struct node *top = link_read_acq(&stack->top);
		if (!top)
			return 0;
		if (link_cas_rlx(&stack->top, top, link_read_rlx(&top->next))) {
			long value = top->value;
#ifdef BUG_FREE
			deallocate(top);
#endif
			return value;
		}
	}
}

#endif
