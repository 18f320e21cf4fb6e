/* Passes with no error, and has every way to synchronise, and to fail to: release sequences, fences
 * on both sides, a lock that is tried, and a creation and a join that GenMC takes for fences. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int x, y, z;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

void *idle(void *arg)
{
	return NULL;
}

void *first(void *arg)
{
	atomic_store_explicit(&x, 1, memory_order_release);
	atomic_store_explicit(&x, 2, memory_order_relaxed);
	atomic_thread_fence(memory_order_acq_rel);
	atomic_store_explicit(&y, 1, memory_order_relaxed);
	pthread_mutex_lock(&mutex);
	pthread_mutex_unlock(&mutex);
	return NULL;
}

void *second(void *arg)
{
	atomic_fetch_add_explicit(&x, 4, memory_order_relaxed);
	if (pthread_mutex_trylock(&mutex) == 0)
		pthread_mutex_unlock(&mutex);
	atomic_load_explicit(&z, memory_order_relaxed);
	atomic_thread_fence(memory_order_seq_cst);
	return NULL;
}

int main(void)
{
	pthread_t a, b, c;
	pthread_create(&a, NULL, first, NULL);
	pthread_create(&b, NULL, second, NULL);
	atomic_load_explicit(&x, memory_order_acquire);
	pthread_create(&c, NULL, idle, NULL);
	atomic_store_explicit(&z, 1, memory_order_relaxed);
	atomic_load_explicit(&y, memory_order_relaxed);
	pthread_join(c, NULL);
	return 0;
}
