/* Mutual exclusion by two flags, which release and acquire are too weak for. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int wants[2], inside;

static void enter(int me)
{
	atomic_store_explicit(&wants[me], 1, memory_order_release);
	if (!atomic_load_explicit(&wants[1 - me], memory_order_acquire))
		assert(atomic_fetch_add_explicit(&inside, 1, memory_order_relaxed) == 0);
}

void *left(void *arg)
{
	enter(0);
	return NULL;
}

void *right(void *arg)
{
	enter(1);
	return NULL;
}

int main(void)
{
	pthread_t t[2];
	pthread_create(&t[0], NULL, left, NULL);
	pthread_create(&t[1], NULL, right, NULL);
	return 0;
}
