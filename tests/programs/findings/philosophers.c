/* Each of three takes the left fork first. With -DORDERED they take the lower one first. */
#include <pthread.h>

pthread_mutex_t forks[3];

void *dine(void *arg)
{
	long first = (long)arg, second = (first + 1) % 3;
#ifdef ORDERED
	if (second < first)
		first = 0, second = 2;
#endif
	pthread_mutex_lock(&forks[first]);
	pthread_mutex_lock(&forks[second]);
	pthread_mutex_unlock(&forks[second]);
	pthread_mutex_unlock(&forks[first]);
	return NULL;
}

int main(void)
{
	pthread_t t[3];
	for (long i = 0; i < 3; i++)
		pthread_create(&t[i], NULL, dine, (void *)i);
	return 0;
}
