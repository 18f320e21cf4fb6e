/* Each execution ends, but the run never does: the waiter counts its rounds, so GenMC tries every
 * number of them. The loop that fills the table is bounded, and is not to blame. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int ready, polls, table[80];

void *setter(void *arg)
{
	atomic_store(&ready, 1);
	return NULL;
}

void *waiter(void *arg)
{
	while (!atomic_load(&ready))
		atomic_fetch_add(&polls, 1);
	return NULL;
}

int main(void)
{
	pthread_t a, b;
	for (int i = 0; i < 80; i++)
		atomic_store(&table[i], i);
	pthread_create(&a, NULL, setter, NULL);
	pthread_create(&b, NULL, waiter, NULL);
	return 0;
}
