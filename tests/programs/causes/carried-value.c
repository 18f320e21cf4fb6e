/* Both loops end. GenMC blocks each after a round that read the latest value, but went by an older
 * one, and -check-liveness takes that for a hang. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int counter, flag;

void *increment(void *unused)
{
	int old = atomic_load(&counter);
	while (!atomic_compare_exchange_strong(&counter, &old, old + 1))
		;
	return NULL;
}

void *await(void *unused)
{
	int seen = atomic_load(&flag);
	int expected = seen;
	atomic_compare_exchange_strong(&flag, &expected, seen);
	while (seen != 1)
		seen = atomic_load(&flag);
	return NULL;
}

int main(void)
{
	pthread_t threads[3];
	pthread_create(&threads[0], NULL, increment, NULL);
	pthread_create(&threads[1], NULL, increment, NULL);
	pthread_create(&threads[2], NULL, await, NULL);
	atomic_exchange(&flag, 1);
	return 0;
}
