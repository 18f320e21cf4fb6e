/* Two transfers between accounts with a mutex each. With -DBUG_ORDER they can deadlock. */
#include "system.h"

struct account {
	pthread_mutex_t mutex;
	int balance;
} accounts[2] = {{PTHREAD_MUTEX_INITIALIZER, 10}, {PTHREAD_MUTEX_INITIALIZER, 10}};

static void transfer(struct account *from, struct account *to)
{
#ifdef BUG_ORDER
	mutex_take(&from->mutex);
	mutex_take(&to->mutex);
#else
	mutex_take(&accounts[0].mutex);
	mutex_take(&accounts[1].mutex);
#endif
	from->balance--;
	to->balance++;
	mutex_give(&to->mutex);
	mutex_give(&from->mutex);
}

void *teller(void *from)
{
	transfer(&accounts[(long)from], &accounts[1 - (long)from]);
	return NULL;
}

int main(void)
{
	spawn(teller, 0);
	spawn(teller, 1);
	return 0;
}
