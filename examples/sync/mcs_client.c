/* N threads count under a queue lock. mcs_lock.h has the bugs to switch on. */
#include "mcs_lock.h"
#include "system.h"

#ifndef N
#define N 2
#endif

mcs_lock_t lock;
mcs_node_t nodes[N];
int count;

void *worker(void *id)
{
	mcs_lock(&lock, &nodes[(long)id]);
	count++;
	mcs_unlock(&lock, &nodes[(long)id]);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	for (int i = 0; i < N; i++)
		threads[i] = spawn(worker, i);
	for (int i = 0; i < N; i++)
		join(threads[i]);
	assert(count == N);
	return 0;
}
