/* Nothing at all orders the two accesses. */
#include <pthread.h>

int shared, seen;

void *writer(void *arg)
{
	shared = 1;
	return NULL;
}

void *reader(void *arg)
{
	seen = shared;
	return NULL;
}

int main(void)
{
	pthread_t t[2];
	pthread_create(&t[0], NULL, writer, NULL);
	pthread_create(&t[1], NULL, reader, NULL);
	return 0;
}
