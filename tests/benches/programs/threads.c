/* One execution with N threads. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int slots[N];

void *fill(void *slot)
{
	atomic_store((atomic_int *)slot, 1);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	for (int i = 0; i < N; i++)
		pthread_create(&threads[i], NULL, fill, &slots[i]);
	return 0;
}
