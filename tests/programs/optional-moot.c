/* The execution that skips the optional block is moot, yet GenMC takes one off its blocked count. */
#include <genmc.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int ready, polls;

void *waiter(void *arg)
{
	while (!atomic_load(&ready)) {
		__VERIFIER_optional(atomic_fetch_add(&polls, 1););
	}
	return NULL;
}

void *starter(void *arg)
{
	atomic_store(&ready, 1);
	return NULL;
}

int main(void)
{
	pthread_t a, b;
	pthread_create(&a, NULL, waiter, NULL);
	pthread_create(&b, NULL, starter, NULL);
	return 0;
}
