// As sites.c, for wrappers and algorithms that are classes.
#include <atomic>
#include <pthread.h>

template <typename T> class Atomic {
	std::atomic<T> value;

public:
	T load() const { return value.load(std::memory_order_acquire); }
	void store(T next) { value.store(next, std::memory_order_release); }
};

class Guard {
	pthread_mutex_t &mutex;

public:
	explicit Guard(pthread_mutex_t &mutex) : mutex(mutex) { pthread_mutex_lock(&mutex); }
	~Guard() { pthread_mutex_unlock(&mutex); }
};

class SpinLock {
	std::atomic<bool> held;

public:
	void lock() { while (held.exchange(true)); }                      /* site */
	void unlock() { held.store(false, std::memory_order_release); }   /* site */
};

Atomic<int> counter;
SpinLock spinLock;
pthread_mutex_t mutex;

static void count()
{
	Guard guard(mutex);                                               /* site */
	int seen = counter.load();                                        /* site */
	counter.store(seen + 1);                                          /* site */
}                                                                         /* site */

int main()
{
	count();
	spinLock.lock();
	spinLock.unlock();
	return 0;
}
