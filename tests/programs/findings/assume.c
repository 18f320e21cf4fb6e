/* No execution satisfies the assumption, so the assertion is never tried. */
#include <assert.h>
#include <genmc.h>
#include <stdatomic.h>

atomic_int x;

int main(void)
{
	atomic_store(&x, 1);
	__VERIFIER_assume(atomic_load(&x) == 2);
	assert(0);
	return 0;
}
