/* Rank 0 waits for either of two answers and forgets the other request. Ranks 1 and 2 swap a
 * value first. */
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, values[2], index;
	MPI_Request requests[2];
	MPI_Status status;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank == 0) {
		MPI_Irecv(&values[0], 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
		MPI_Irecv(&values[1], 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[1]);
		MPI_Waitany(2, requests, &index, &status);
	} else {
		MPI_Sendrecv(&rank, 1, MPI_INT, 3 - rank, 1, values, 1, MPI_INT, 3 - rank, 1, MPI_COMM_WORLD, &status);
		MPI_Ssend(values, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
	}
	MPI_Finalize();
	return 0;
}
