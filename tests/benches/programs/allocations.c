/* One execution with N allocations, in which every event is new to the recorder. */
#include <stdlib.h>

struct node {
	int value;
	struct node *next;
} *latest;

int main(void)
{
	for (int i = 0; i < N; i++) {
		struct node *node = malloc(sizeof *node);
		node->value = i;
		node->next = NULL;
		latest = node;
	}
	return 0;
}
