/* examples/sb.c after edits that change no behaviour: the lines have moved, the memory orders are
 * stronger, and fences shift the events' indices.
 * -DSTRONG makes the fences forbid that both reads see 0, -DLOG adds a variable, and -DTWO stores
 * another value. */
#include <pthread.h>
#include <stdatomic.h>

#ifdef STRONG
#define FENCE memory_order_seq_cst
#else
#define FENCE memory_order_acq_rel
#endif
#ifdef TWO
#define VALUE 2
#else
#define VALUE 1
#endif

atomic_int x, y, entries;

void *first(void *arg)
{
#ifdef LOG
	atomic_store(&entries, 1);
#endif
	atomic_thread_fence(memory_order_release);
	atomic_store_explicit(&x, VALUE, memory_order_release);
	atomic_thread_fence(FENCE);
	atomic_load_explicit(&y, memory_order_acquire);
	return NULL;
}

void *second(void *arg)
{
	atomic_store_explicit(&y, 1, memory_order_release);
	atomic_thread_fence(FENCE);
	atomic_load_explicit(&x, memory_order_acquire);
	return NULL;
}

int main(void)
{
	pthread_t a, b;
	pthread_create(&a, NULL, first, NULL);
	pthread_create(&b, NULL, second, NULL);
	return 0;
}
