/* A spin loop in a helper with two callers, a spin loop around another, and an assumption. */
#include <genmc.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int first, second, lock, checked;

static void await(atomic_int *flag)
{
	while (!atomic_load_explicit(flag, memory_order_acquire))
		;
}

void *waiter(void *unused)
{
	await(&first);
	await(&second);
	int expected;
	do {
		while (atomic_load_explicit(&lock, memory_order_relaxed))
			;
		expected = 0;
	} while (!atomic_compare_exchange_strong_explicit(&lock, &expected, 1, memory_order_acq_rel,
							  memory_order_relaxed));
	return NULL;
}

void *assumer(void *unused)
{
	int seen = atomic_load_explicit(&checked, memory_order_relaxed);
	__VERIFIER_assume(seen == 1);
	return NULL;
}

int main(void)
{
	pthread_t threads[2];
	pthread_create(&threads[0], NULL, waiter, NULL);
	pthread_create(&threads[1], NULL, assumer, NULL);
	atomic_store_explicit(&first, 1, memory_order_release);
	atomic_store_explicit(&second, 1, memory_order_release);
	return 0;
}
