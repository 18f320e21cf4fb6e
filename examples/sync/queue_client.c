/* Three values go through a ring of two slots. queue.h has the bugs to switch on. */
#include "queue.h"
#include "system.h"

queue_t queue;

void *producer(void *unused)
{
	enqueue(&queue, 1);
	enqueue(&queue, 2);
	enqueue(&queue, 3);
	return NULL;
}

void *consumer(void *unused)
{
	int first, second;
	if (dequeue(&queue, &first) && dequeue(&queue, &second))
		assert(first == 1 && second == 2);
	return NULL;
}

int main(void)
{
	spawn(producer, 0);
	spawn(consumer, 0);
	return 0;
}
