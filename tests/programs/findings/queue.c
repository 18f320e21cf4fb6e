/* The consumer does not acquire, so a node's allocation does not happen before its use. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct node {
	int value;
};

_Atomic(struct node *) head;
int seen;

void *producer(void *arg)
{
	struct node *n = malloc(sizeof(*n));
	n->value = 7;
	atomic_store_explicit(&head, n, memory_order_release);
	return NULL;
}

void *consumer(void *arg)
{
	struct node *n = atomic_load_explicit(&head, memory_order_relaxed);
	if (n)
		seen = n->value;
	return NULL;
}

int main(void)
{
	pthread_t t[2];
	pthread_create(&t[0], NULL, producer, NULL);
	pthread_create(&t[1], NULL, consumer, NULL);
	return 0;
}
