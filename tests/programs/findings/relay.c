/* A message passes through a counter and a flag. Each macro weakens one link. */
#include <pthread.h>
#include <stdatomic.h>

int payload, seen;
atomic_int count, flag;

void *sender(void *arg)
{
	payload = 1;
#ifndef NO_RELEASE_FENCE
	atomic_thread_fence(memory_order_release);
#endif
	atomic_store_explicit(&count, 1, memory_order_relaxed);
	return NULL;
}

void *bystander(void *arg)
{
	atomic_fetch_add_explicit(&count, 2, memory_order_relaxed);
	return NULL;
}

void *forwarder(void *arg)
{
	if (atomic_load_explicit(&count, memory_order_acquire) == 3)
		atomic_store_explicit(&flag, 1, memory_order_release);
	return NULL;
}

void *receiver(void *arg)
{
	if (!atomic_load_explicit(&flag, memory_order_relaxed))
		return NULL;
#ifndef NO_ACQUIRE_FENCE
	atomic_thread_fence(memory_order_acquire);
#endif
	seen = payload;
	return NULL;
}

int main(void)
{
	pthread_t t[4];
	pthread_create(&t[0], NULL, sender, NULL);
	pthread_create(&t[1], NULL, bystander, NULL);
	pthread_create(&t[2], NULL, forwarder, NULL);
	pthread_create(&t[3], NULL, receiver, NULL);
	return 0;
}
