/* Allocations that no variable gives a type, and pointers to the starts of several parts at once. */
#include <stdatomic.h>
#include <stdlib.h>

typedef struct { _Atomic(void *) raw; } link_t;
struct pair { int left, right; };
struct item { link_t next; struct pair pair; };
struct bucket { long size; struct entry *entries[2]; };
struct entry { long key, value; };
struct message { long tag; int body; };
struct parcel { long weight, height; };

static void *allocate(size_t size) { return malloc(size); }
static void link_write(link_t *link, void *value) { atomic_store(&link->raw, value); }
static void fill(struct message *message) { message->body = 7; }

struct bucket bucket;
_Atomic(struct parcel *) post;
struct item items[2];
link_t head;
struct pair *to_pair;
int *to_int;

int main(void)
{
	for (int i = 0; i < 2; i++)
		bucket.entries[i] = allocate(sizeof(struct entry));
	bucket.entries[1]->value = 5;
	fill(allocate(sizeof(struct message)));
	atomic_exchange(&post, allocate(sizeof(struct parcel)));
	link_write(&head, &items[0]);
	link_write(&items[0].next, &items[1]);
	to_pair = &items[1].pair;
	to_int = &items[1].pair.left;
	return 0;
}
