/* A seqlock whose data is plain, as in many libraries, so it needs -disable-race-detection.
 * The reader lacks an acquire fence between the data and its second look at the version. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int version;
int left, right;

void *writer(void *unused)
{
	atomic_store_explicit(&version, 1, memory_order_relaxed);
	atomic_thread_fence(memory_order_release);
	left = 1;
	right = 1;
	atomic_store_explicit(&version, 2, memory_order_release);
	return NULL;
}

void *reader(void *unused)
{
	int before = atomic_load_explicit(&version, memory_order_acquire);
	int first = left;
	int second = right;

	int after = atomic_load_explicit(&version, memory_order_relaxed);
	assert(before % 2 == 1 || before != after || first == second);
	return NULL;
}

int main(void)
{
	pthread_t a, b;
	pthread_create(&a, NULL, writer, NULL);
	pthread_create(&b, NULL, reader, NULL);
	return 0;
}
