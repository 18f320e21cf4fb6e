/* Writes 7, and then uses up GenMC's heap or, with -DSTACK, a stack of a few hundred kilobytes. */
#include <pthread.h>
#include <stdatomic.h>

atomic_int x, y;

void *other(void *unused)
{
	atomic_store(&y, 1);
	return (void *)(long)atomic_load(&x);
}

/* The interpreter keeps its frames on the heap. */
int recurse(int depth)
{
	return recurse(depth + 1) + 1;
}

int main(void)
{
#ifdef STACK
	pthread_t thread;
	pthread_create(&thread, NULL, other, NULL);
	atomic_store(&x, 7);
	/* The consistency check follows these by recursion. */
	for (int i = 0; i < 3000; i++)
		atomic_thread_fence(memory_order_seq_cst);
	return atomic_load(&y);
#else
	atomic_store(&x, 7);
	return recurse(0);
#endif
}
