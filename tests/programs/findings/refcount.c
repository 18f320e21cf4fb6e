/* The last reference frees the object, but the count does not order the other use before. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct object {
	atomic_int references;
	int value;
};

void *use(void *arg)
{
	struct object *object = arg;
	assert(object->value == 1);
	if (atomic_fetch_sub_explicit(&object->references, 1, memory_order_release) == 1)
		free(object);
	return NULL;
}

int main(void)
{
	pthread_t a, b;
	struct object *object = malloc(sizeof(*object));
	atomic_init(&object->references, 2);
	object->value = 1;
	pthread_create(&a, NULL, use, object);
	pthread_create(&b, NULL, use, object);
	return 0;
}
