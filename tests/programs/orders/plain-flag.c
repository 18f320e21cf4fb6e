/* Message passing with no atomics at all, as old code has it. Run it with -disable-race-detection;
 * GenMC then lets fences order these accesses. */
#include <assert.h>
#include <pthread.h>

int data, flag;

void *writer(void *unused)
{
	data = 1;
	flag = 1;
	return NULL;
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, writer, NULL);
	int is_ready = flag;
	int seen = data;
	assert(!is_ready || seen);
	return 0;
}
