/* Rank 0 probes for three reports. If rank 3's comes first, it skips its team's broadcast. */
#include <mpi.h>

int main(int argc, char **argv)
{
	int rank, value = 0, first = 0;
	MPI_Comm team;
	MPI_Status status;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &team);
	if (rank == 0) {
		for (int report = 0; report < 3; report++) {
			MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
			MPI_Recv(&value, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD, &status);
			if (report == 0)
				first = status.MPI_SOURCE;
		}
	} else {
		MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
	}
	if (first != 3)
		MPI_Bcast(&value, 1, MPI_INT, 0, team);
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Comm_free(&team);
	MPI_Finalize();
	return 0;
}
