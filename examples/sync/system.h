/* The allocator, mutexes and threads, behind functions that check for failure. */
#ifndef SYNC_SYSTEM_H
#define SYNC_SYSTEM_H

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

static inline void *allocate(size_t size)
{
	void *block = malloc(size);
	assert(block);
	return block;
}

static inline void deallocate(void *block) { free(block); }

static inline void mutex_take(pthread_mutex_t *mutex)
{
	int failed = pthread_mutex_lock(mutex);
	assert(!failed);
}

static inline void mutex_give(pthread_mutex_t *mutex) { pthread_mutex_unlock(mutex); }

static inline pthread_t spawn(void *(*function)(void *), long argument)
{
	pthread_t thread;
	pthread_create(&thread, NULL, function, (void *)argument);
	return thread;
}

static inline void join(pthread_t thread) { pthread_join(thread, NULL); }

#endif
