/* A flag without release and acquire, store buffering without seq_cst, and a reference count
 * that frees too early. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

atomic_int flag, x, y, references = 2;
int message, saw_x, saw_y, *shared;

static void let_go(void)
{
	if (atomic_fetch_sub_explicit(&references, 1, memory_order_relaxed) == 1)
		free(shared);
}

void *first(void *unused)
{
	int copy = *shared;
	let_go();
	message = copy;
	atomic_store_explicit(&flag, 1, memory_order_relaxed);
	atomic_store_explicit(&x, 1, memory_order_relaxed);
	int seen = atomic_load_explicit(&y, memory_order_relaxed);
	saw_y = seen;
	return NULL;
}

void *second(void *unused)
{
	let_go();
	atomic_store_explicit(&y, 1, memory_order_relaxed);
	int seen = atomic_load_explicit(&x, memory_order_relaxed);
	saw_x = seen;
	return NULL;
}

void *third(void *unused)
{
	if (atomic_load_explicit(&flag, memory_order_relaxed))
		assert(message == 7);
	return NULL;
}

int main(void)
{
	pthread_t a, b, c;
	shared = malloc(sizeof(*shared));
	*shared = 7;
	pthread_create(&a, NULL, first, NULL);
	pthread_create(&b, NULL, second, NULL);
	pthread_create(&c, NULL, third, NULL);
	pthread_join(a, NULL);
	pthread_join(b, NULL);
	assert(saw_x || saw_y);
	return 0;
}
