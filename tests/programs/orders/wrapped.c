/* Of two calls of one wrapper, only the second needs release. -DINLINED and -DINDIRECT change how
 * the wrapper is called. */
#include <pthread.h>
#include <stdatomic.h>

#ifdef INLINED
#define WRAPPER static inline __attribute__((always_inline))
#else
#define WRAPPER static inline
#endif

WRAPPER void put(atomic_int *p, int v) { atomic_store_explicit(p, v, memory_order_relaxed); }
WRAPPER void publish(atomic_int *p, int v) { atomic_store_explicit(p, v, memory_order_release); }

#ifdef INDIRECT
void (*putter)(atomic_int *, int) = put;
#define put putter
#endif

atomic_int ready, statistics;
int data;

void *producer(void *unused)
{
	put(&statistics, 1);
	data = 1;
	put(&ready, 1);
	return NULL;
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, producer, NULL);
	return atomic_load_explicit(&ready, memory_order_acquire) ? data : 0;
}
