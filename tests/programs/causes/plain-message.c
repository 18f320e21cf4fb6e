/* A message behind a plain flag, so it needs -disable-race-detection. GenMC then lets fences
 * synchronise through the flag. The counter keeps GenMC from switching to SC. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

int data, flag;
atomic_int counter;

void *sender(void *unused)
{
	data = 1;
	flag = 1;
	return NULL;
}

void *receiver(void *unused)
{
	if (flag)
		assert(data == 1);
	return NULL;
}

int main(void)
{
	pthread_t a, b;
	atomic_store_explicit(&counter, 1, memory_order_relaxed);
	pthread_create(&a, NULL, sender, NULL);
	pthread_create(&b, NULL, receiver, NULL);
	return 0;
}
