/* A cell is read after it was freed, in one thread. */
#include <stdlib.h>

int main(void)
{
	int *cell = malloc(sizeof(*cell));
	*cell = 1;
	free(cell);
	return *cell;
}
