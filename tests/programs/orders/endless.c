/* Passes as it is. With weaker orders the reader can see the flag before the count, and then
 * counts for ever, or with -DSPINS waits for ever. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int flag, count, never;

void *writer(void *unused)
{
	atomic_store_explicit(&count, 1, memory_order_relaxed);
	atomic_store(&flag, 1);
	return NULL;
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, writer, NULL);
	if (atomic_load(&flag) && !atomic_load_explicit(&count, memory_order_relaxed)) {
#ifdef SPINS
		while (!atomic_load_explicit(&never, memory_order_relaxed))
			;
#else
		for (int i = 0;; i++)
			atomic_store_explicit(&never, i, memory_order_relaxed);
#endif
	}
	return 0;
}
