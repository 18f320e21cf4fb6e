/* Rank 1 trusts the barrier to keep rank 2's message from its first receive. But that receive
 * does not block, so it may still be open after the barrier. */
#include <assert.h>
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, first, second;
	MPI_Request request;
	MPI_Status status;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank == 0) {
		MPI_Isend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
		MPI_Barrier(MPI_COMM_WORLD);
		MPI_Wait(&request, &status);
	} else if (rank == 1) {
		MPI_Irecv(&first, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
		MPI_Barrier(MPI_COMM_WORLD);
		MPI_Wait(&request, &status);
		assert(first == 0);
		MPI_Recv(&second, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
	} else {
		MPI_Barrier(MPI_COMM_WORLD);
		MPI_Isend(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
		MPI_Wait(&request, &status);
	}
	MPI_Finalize();
	return 0;
}
