/* Two rounds of a barrier. With -DCOUNT=3 the first never fills. */
#include <assert.h>
#include <pthread.h>

#ifndef COUNT
#define COUNT 2
#endif

pthread_barrier_t barrier;
int cells[2];

void *worker(void *arg)
{
	long me = (long)arg;
	cells[me] = 1;
	pthread_barrier_wait(&barrier);
	assert(cells[1 - me] == 1);
	pthread_barrier_wait(&barrier);
	return NULL;
}

int main(void)
{
	pthread_t t[2];
	pthread_barrier_init(&barrier, NULL, COUNT);
	for (long i = 0; i < 2; i++)
		pthread_create(&t[i], NULL, worker, (void *)i);
	for (long i = 0; i < 2; i++)
		pthread_join(t[i], NULL);
	return 0;
}
