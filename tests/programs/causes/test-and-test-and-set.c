/* A correct lock with one spin loop inside another. With -DSTUCK nobody unlocks it. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int lock;

void *worker(void *unused)
{
	for (;;) {
		int unlocked = 0;
		if (atomic_compare_exchange_strong(&lock, &unlocked, 1))
			break;
		while (atomic_load(&lock))
			;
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
