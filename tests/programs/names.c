/* One of each thing that needs a name, a kind or a sign. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct node {
	char tag;
	long value;
	_Atomic(struct node *) next;
};

_Atomic(struct node *) head;
atomic_int balance;
atomic_uint mask;
int grid[2][3];
int *cell;
void (*callback)(void);
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_barrier_t barrier;

void nothing(void) {}

void *worker(void *arg)
{
	pthread_barrier_wait(&barrier);
	pthread_mutex_lock(&lock);
	atomic_store(&balance, -5);
	atomic_store(&mask, -1);
	pthread_mutex_unlock(&lock);
	return NULL;
}

int main(void)
{
	struct node *first = malloc(sizeof(*first));
	struct node *second = malloc(sizeof(*second));
	second->value = 16;
	atomic_store(&first->next, second);
	atomic_store(&head, first);
	grid[1][2] = 7;
	cell = &grid[1][2];
	callback = nothing;
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_t t;
	pthread_create(&t, NULL, worker, NULL);
	pthread_barrier_wait(&barrier);
	pthread_join(t, NULL);
	free(first);
	free(second);
	return 0;
}
