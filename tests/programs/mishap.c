/* Writes 7, and then ends GenMC, or never ends, in the way that a macro chooses. */
#include <stdatomic.h>

atomic_int x, zero;
void no_such_function(void);
void abort(void);

int main(void)
{
	atomic_store(&x, 7);
#if defined(DIVIDE)
	return 1 / atomic_load(&zero);
#elif defined(ABORT)
	abort();
#elif defined(CALL_NULL)
	((void (*)(void))(long)atomic_load(&zero))();
#elif defined(UNKNOWN)
	no_such_function();
#elif defined(COUNT)
	for (;;)
		atomic_fetch_add(&x, 1);
#elif defined(HANG)
	atomic_store(&x, 8);
	for (unsigned i = 1; i; i = i * 3 | 1)
		;
#endif
	return 0;
}
