// A mangled name, and an access made inside a library header.
#include <atomic>

namespace bank {
std::atomic<int> balance;
}

int main()
{
	bank::balance.store(-3, std::memory_order_release);
	return 0;
}
