/* A weak compare-exchange that can fail spuriously, and a strong one that fails on its value. */
#include <genmc.h>
#include <stdatomic.h>

atomic_int x, y;

int main(void)
{
	int zero = 0, one = 1;
	if (!atomic_compare_exchange_weak_explicit(&x, &zero, 1, memory_order_acq_rel, memory_order_acquire))
		__VERIFIER_output("failed spuriously");
	atomic_compare_exchange_strong_explicit(&y, &one, 2, memory_order_acq_rel, memory_order_relaxed);
	return 0;
}
