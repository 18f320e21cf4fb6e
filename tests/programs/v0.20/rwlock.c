/* A reader and a writer. With -DBUG the writer only takes the lock for reading. */
#include <pthread.h>

pthread_rwlock_t lock;
int data;

void *reader(void *unused)
{
	pthread_rwlock_rdlock(&lock);
	long seen = data;
	pthread_rwlock_unlock(&lock);
	return (void *)seen;
}

void *writer(void *unused)
{
#ifdef BUG
	pthread_rwlock_rdlock(&lock);
#else
	pthread_rwlock_wrlock(&lock);
#endif
	data = 1;
	pthread_rwlock_unlock(&lock);
	return NULL;
}

int main(void)
{
	pthread_t threads[2];
	pthread_rwlock_init(&lock, NULL);
	pthread_create(&threads[0], NULL, reader, NULL);
	pthread_create(&threads[1], NULL, writer, NULL);
	return 0;
}
