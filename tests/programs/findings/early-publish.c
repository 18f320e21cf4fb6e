/* A cell is initialised after its address is published, and the flag that says so is relaxed. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

_Atomic(atomic_int *) slot;
atomic_int ready;
int seen;

void *producer(void *arg)
{
	atomic_int *cell = malloc(sizeof(*cell));
	atomic_store_explicit(&slot, cell, memory_order_release);
	atomic_store_explicit(cell, 1, memory_order_relaxed);
	atomic_store_explicit(&ready, 1, memory_order_relaxed);
	return NULL;
}

void *consumer(void *arg)
{
	atomic_int *cell = atomic_load_explicit(&slot, memory_order_acquire);
	if (cell && atomic_load_explicit(&ready, memory_order_acquire))
		seen = atomic_load_explicit(cell, memory_order_relaxed);
	return NULL;
}

int main(void)
{
	pthread_t t[2];
	pthread_create(&t[0], NULL, producer, NULL);
	pthread_create(&t[1], NULL, consumer, NULL);
	return 0;
}
