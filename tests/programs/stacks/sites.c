/* Wrappers of every kind, and small functions that are none. Each access, fence, lock, allocation and
 * free must have a line with the comment "site" as its site, and each of those lines must be one. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define DEFINE_STORE(name, order) \
	static void name(atomic_int *p, int v) { atomic_store_explicit(p, v, order); }

typedef struct { int counter; } count_t;
typedef struct { atomic_int held; } flag_lock_t;
typedef struct { atomic_int permits; } semaphore_t;
typedef struct { atomic_int next, owner; } ticket_t;
typedef union { atomic_int readers; } rwlock_t;
typedef atomic_int version_t;

DEFINE_STORE(store_release, memory_order_release)
static void store_layered(atomic_int *p, int v) { store_release(p, v); }
static int load_with(atomic_int *p, memory_order order) { return atomic_load_explicit(p, order); }
static int load_acquire(atomic_int *p) { return load_with(p, memory_order_acquire); }
static void await(atomic_int *p, int v) { while (load_acquire(p) != v); }
static bool cas(atomic_int *p, int *expected, int v) { return atomic_compare_exchange_strong(p, expected, v); }
static void add_by_cas(atomic_int *p, int v) { for (int old = load_acquire(p); !cas(p, &old, old + v);); }
static void full_fence(void) { atomic_thread_fence(memory_order_seq_cst); }
static void store_fenced(atomic_int *p, int v) { full_fence(); atomic_store(p, v); }
static int read_once(volatile int *p) { return *p; }
ALWAYS_INLINE void count_add(count_t *c, int v) { __atomic_fetch_add(&c->counter, v, __ATOMIC_RELAXED); }
ALWAYS_INLINE void count_increment(count_t *c) { count_add(c, 1); }
static void *checked_malloc(size_t size) { void *p = malloc(size); assert(p); return p; }
static void release_block(void *p) { if (p) free(p); }
static void take(pthread_mutex_t *m) { int failed = pthread_mutex_lock(m); assert(!failed); }
static void give(pthread_mutex_t *m) { pthread_mutex_unlock(m); }
static void unlock_with(flag_lock_t *l, memory_order order) { atomic_store_explicit(&l->held, 0, order); }

static void word_lock(atomic_int *l) { while (atomic_exchange(l, 1)); }                          /* site */
static void word_unlock(atomic_int *l) { store_release(l, 0); }                                  /* site */
static void flag_unlock(flag_lock_t *l) { atomic_store_explicit(&l->held, 0, memory_order_release); } /* site */
static bool is_held(flag_lock_t *l) { return atomic_load(&l->held); }                            /* site */
static void post(semaphore_t *s) { atomic_fetch_add(&s->permits, 1); }                           /* site */
static void pass_turn(ticket_t *t) { atomic_fetch_add(&t->owner, 1); }                           /* site */
static void advance(atomic_int *p) { store_release(p, load_acquire(p) + 1); }                    /* site */
ALWAYS_INLINE void inlined_unlock(atomic_int *l) { store_release(l, 0); }                        /* site */
static void write_unlock(rwlock_t *l) { atomic_fetch_add(&l->readers, 1024); }                   /* site */
static void read_unlock(rwlock_t *l) { atomic_fetch_add(&l->readers, 1); }                       /* site */
static int even_version(version_t *v) { return load_acquire(v) & ~1; }                           /* site */
static void end_version(version_t *v, int begun) { store_release(v, begun + 2); }                /* site */
static bool has_version(version_t *v, int begun) { return load_acquire(v) == begun; }            /* site */

static void pend(semaphore_t *s)
{
	int seen = atomic_load(&s->permits);                              /* site */
	atomic_compare_exchange_strong(&s->permits, &seen, seen - 1);     /* site */
}

static void take_both(pthread_mutex_t *a, pthread_mutex_t *b)
{
	take(a);                                                          /* site */
	take(b);                                                          /* site */
}

atomic_int x, word;
int plain;
count_t count;
flag_lock_t flag;
semaphore_t semaphore;
ticket_t ticket;
rwlock_t rwlock;
version_t version;
pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;

static void publish(int v) { store_release(&x, v); }                      /* site */

static void use_wrappers(void)
{
	store_layered(&x, 1);                                             /* site */
	await(&x, 1);                                                     /* site */
	add_by_cas(&x, 2);                                                /* site */
	full_fence();                                                     /* site */
	store_fenced(&x, 4);                                              /* site */
	read_once(&plain);                                                /* site */
	count_increment(&count);                                          /* site */
	void *block = checked_malloc(8);                                  /* site */
	release_block(block);                                             /* site */
	take_both(&first, &second);
	give(&first);                                                     /* site */
	unlock_with(&flag, memory_order_release);                         /* site */
}

int main(void)
{
	use_wrappers();
	word_lock(&word);
	word_unlock(&word);
	flag_unlock(&flag);
	is_held(&flag);
	post(&semaphore);
	pend(&semaphore);
	pass_turn(&ticket);
	advance(&x);
	inlined_unlock(&word);
	publish(5);
	write_unlock(&rwlock);
	read_unlock(&rwlock);
	end_version(&version, even_version(&version));
	has_version(&version, 2);
	return 0;
}
