/* N threads each draw a number and store it: N! executions, all with different outcomes. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int next;
atomic_int drawn[N];

void *draw(void *slot)
{
	int ticket = atomic_fetch_add_explicit(&next, 1, memory_order_relaxed);
	atomic_store_explicit((atomic_int *)slot, ticket, memory_order_relaxed);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	for (int i = 0; i < N; i++)
		pthread_create(&threads[i], NULL, draw, &drawn[i]);
	return 0;
}
