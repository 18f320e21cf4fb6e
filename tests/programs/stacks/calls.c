/* Calls that GenMC cannot inline: recursion, and a call through a pointer. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int x, y;
int sum;

static void descend(int depth)
{
	if (depth > 0)
		descend(depth - 1);
	atomic_fetch_add(&x, 1);
}

static void add_both(void) { sum = atomic_load(&x) + atomic_load(&y); }

void (*action)(void) = add_both;

static void act(void) { action(); }

void *climber(void *unused)
{
	descend(2);
	return NULL;
}

void *reader(void *unused)
{
	act();
	act();
	return NULL;
}

static void start(void *(*function)(void *))
{
	pthread_t thread;
	pthread_create(&thread, NULL, function, NULL);
}

int main(void)
{
	start(climber);
	start(reader);
	return 0;
}
