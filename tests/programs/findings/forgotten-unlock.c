/* An early return leaves the mutex locked. With -DDETACHED, main waits for nobody. */
#include <pthread.h>

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
int done;

void *careless(void *arg)
{
	pthread_mutex_lock(&mutex);
	if (!done)
		return NULL;
	pthread_mutex_unlock(&mutex);
	return NULL;
}

void *careful(void *arg)
{
	pthread_mutex_lock(&mutex);
	done = 1;
	pthread_mutex_unlock(&mutex);
	return NULL;
}

int main(void)
{
	pthread_t t[2];
	pthread_create(&t[0], NULL, careless, NULL);
	pthread_create(&t[1], NULL, careful, NULL);
#ifndef DETACHED
	pthread_join(t[0], NULL);
	pthread_join(t[1], NULL);
#endif
	return 0;
}
