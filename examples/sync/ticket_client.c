/* N threads count under a ticket lock. ticket_lock.h has the bugs to switch on. */
#include "system.h"
#include "ticket_lock.h"

#ifndef N
#define N 2
#endif

ticket_lock_t lock;
int count;

void *worker(void *unused)
{
	unsigned ticket = ticket_lock(&lock);
	count++;
	ticket_unlock(&lock, ticket);
	return NULL;
}

int main(void)
{
	for (int i = 0; i < N; i++)
		spawn(worker, i);
	return 0;
}
