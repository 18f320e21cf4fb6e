// A spin lock on std::atomic, with the default orders.
#include <atomic>
#include <pthread.h>

struct Lock {
	std::atomic<int> held{0};

	void lock()
	{
		for (int free = 0; !held.compare_exchange_strong(free, 1); free = 0)
			;
	}

	void unlock() { held.store(0); }
};

Lock lock;
int count;

void *worker(void *)
{
	lock.lock();
	count++;
	lock.unlock();
	return nullptr;
}

int main()
{
	pthread_t a, b;
	pthread_create(&a, nullptr, worker, nullptr);
	pthread_create(&b, nullptr, worker, nullptr);
	return 0;
}
