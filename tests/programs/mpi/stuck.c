/* Three ranks get stuck in the way that the argument names. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";
	int rank, values[2] = {0};
	MPI_Request requests[2];
	MPI_Status statuses[2];

	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (!strcmp(how, "root"))
		MPI_Bcast(values, 1, MPI_INT, rank % 2, MPI_COMM_WORLD);
	if ((!strcmp(how, "unreceived") || !strcmp(how, "probed")) && rank == 1)
		MPI_Send(&rank, 1, MPI_INT, 0, 3, MPI_COMM_WORLD);
	if (!strcmp(how, "probed") && rank == 0) {
		MPI_Probe(1, 3, MPI_COMM_WORLD, statuses);
		MPI_Recv(values, 1, MPI_INT, 1, 4, MPI_COMM_WORLD, statuses);
	}
	if (!strcmp(how, "receives")) {
		MPI_Recv(values, 1, MPI_INT, (rank + 1) % 3, 0, MPI_COMM_WORLD, statuses);
		MPI_Send(&rank, 1, MPI_INT, (rank + 2) % 3, 0, MPI_COMM_WORLD);
	}
	if (!strcmp(how, "wildcard") && rank == 0)
		MPI_Recv(values, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, statuses);
	if (!strcmp(how, "requests") && rank == 0) {
		MPI_Irecv(&values[0], 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
		MPI_Irecv(&values[1], 1, MPI_INT, 2, 0, MPI_COMM_WORLD, &requests[1]);
		MPI_Waitall(2, requests, statuses);
	} else if (!strcmp(how, "requests")) {
		MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
	}
	MPI_Finalize();
	return 0;
}
