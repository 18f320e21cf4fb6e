/* Two long loops end, and then a loop never does. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int table[60], laps;

void *runner(void *arg)
{
	for (int i = 0; i < 60; i++)
		atomic_load(&table[i]);
	for (;;) {
		int done = atomic_load(&laps);
		atomic_store(&laps, done + 1);
	}
}

int main(void)
{
	pthread_t t;
	for (int i = 0; i < 60; i++)
		atomic_store(&table[i], i);
	pthread_create(&t, NULL, runner, NULL);
	pthread_join(t, NULL);
	return 0;
}
