/* The reads of `busy` multiply the executions by 10. The read of `quiet` only triples them, though
 * it is the last choice of most. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int busy, quiet;

void *writer(void *arg)
{
	for (int i = 1; i <= 3; i++)
		atomic_store_explicit(&busy, i, memory_order_relaxed);
	for (int i = 1; i <= 2; i++)
		atomic_store_explicit(&quiet, i, memory_order_relaxed);
	return NULL;
}

void *reader(void *arg)
{
	for (int i = 0; i < 2; i++)
		atomic_load_explicit(&busy, memory_order_relaxed);
	atomic_load_explicit(&quiet, memory_order_relaxed);
	return NULL;
}

int main(void)
{
	pthread_t a, b;
	pthread_create(&a, NULL, writer, NULL);
	pthread_create(&b, NULL, reader, NULL);
	return 0;
}
