/* Two rounds of a halo exchange on a ring, each closed by a barrier that orders nothing.
 * The datatype is never freed. */
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, size;
	double edge[2] = {0}, from_left[2], from_right[2], change = 0, total;
	MPI_Datatype pair;
	MPI_Request requests[4];
	MPI_Status statuses[4];

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	int left = (rank + size - 1) % size, right = (rank + 1) % size;
	MPI_Type_contiguous(2, MPI_DOUBLE, &pair);
	MPI_Type_commit(&pair);
	for (int round = 0; round < 2; round++) {
		MPI_Irecv(from_left, 1, pair, left, 0, MPI_COMM_WORLD, &requests[0]);
		MPI_Irecv(from_right, 1, pair, right, 1, MPI_COMM_WORLD, &requests[1]);
		MPI_Isend(edge, 1, pair, right, 0, MPI_COMM_WORLD, &requests[2]);
		MPI_Isend(edge, 1, pair, left, 1, MPI_COMM_WORLD, &requests[3]);
		MPI_Waitall(4, requests, statuses);
		MPI_Barrier(MPI_COMM_WORLD);
	}
	MPI_Allreduce(&change, &total, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
	MPI_Finalize();
	return 0;
}
