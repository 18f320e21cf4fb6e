/* The assertion fails in the fifth round, which -unroll=2 never reaches. */
#include <assert.h>
#include <stdatomic.h>

atomic_int x;

int main(void)
{
	while (atomic_fetch_add(&x, 1) < 5)
		assert(atomic_load(&x) != 5);
	return 0;
}
