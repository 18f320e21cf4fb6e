/* N threads each push, then pop. stack.h has the bugs to switch on. */
#include "stack.h"

#ifndef N
#define N 2
#endif

lifo_t stack;

void *worker(void *id)
{
	push(&stack, (long)id + 1);
	long value = pop(&stack);
	assert(value != 0);
	return NULL;
}

int main(void)
{
	for (int i = 0; i < N; i++)
		spawn(worker, i);
	return 0;
}
