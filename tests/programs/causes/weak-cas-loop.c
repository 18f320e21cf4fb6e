/* A lock whose weak compare-exchange GenMC cannot turn into a strong one, as the loop has a second
 * exit. With -DSTUCK nobody unlocks it. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int lock, cancelled;

void *worker(void *unused)
{
	for (;;) {
		int unlocked = 0;
		if (atomic_compare_exchange_weak(&lock, &unlocked, 1))
			break;
		if (atomic_load(&cancelled))
			return NULL;
	}
#ifndef STUCK
	atomic_store(&lock, 0);
#endif
	return NULL;
}

int main(void)
{
	pthread_t first, second;
	pthread_create(&first, NULL, worker, NULL);
	pthread_create(&second, NULL, worker, NULL);
	return 0;
}
