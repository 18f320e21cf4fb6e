/* The waiter spins for a value that is never written. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int flag;

void *setter(void *arg)
{
	atomic_store(&flag, 1);
	return NULL;
}

void *waiter(void *arg)
{
	while (atomic_load(&flag) != 2)
		;
	return NULL;
}

int main(void)
{
	pthread_t t[2];
	pthread_create(&t[0], NULL, setter, NULL);
	pthread_create(&t[1], NULL, waiter, NULL);
	return 0;
}
