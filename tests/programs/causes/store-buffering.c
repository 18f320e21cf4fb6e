/* Both reads may see 0. Under RC11 seq_cst forbids that; under RA nothing does. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int flags[2];
int seen[2];

void *side(void *id)
{
	long me = (long)id;
	atomic_store_explicit(&flags[me], 1, memory_order_release);
	seen[me] = atomic_load_explicit(&flags[1 - me], memory_order_acquire);
	return NULL;
}

int main(void)
{
	pthread_t a, b;
	pthread_create(&a, NULL, side, (void *)0);
	pthread_create(&b, NULL, side, (void *)1);
	pthread_join(a, NULL);
	pthread_join(b, NULL);
	assert(seen[0] || seen[1]);
	return 0;
}
